/** Blocks on a canvas. A place is [block, column, height, whether the goal wants it there], and column -1 is the hand. */
class Towers {
  static LABELLED = 40;

  constructor(canvas, { blocks, start, moves }) {
    Object.assign(this, { canvas, blocks, moves, places: [...start] });
    this.undo = moves.map((move) => move.map((place) => this.put(place)));
    this.places = [...start];
    // A few blocks keep one scale, so that they stay put.
    this.scale = blocks.length <= Towers.LABELLED && Towers.scaleOf([start, ...moves].flat(), () => 1);
  }

  /** How many rows some places need, and where each column begins and the last ends, given a tower's breadth. */
  static scaleOf(places, breadth) {
    const heights = [], edges = [0];
    for (const [, column, level] of places) if (column >= 0) heights[column] = Math.max(heights[column] ?? 0, level + 1);
    for (const height of heights) edges.push(edges.at(-1) + breadth(height ?? 0));
    return { edges, rows: heights.reduce((top, height) => Math.max(top, height), 1) + 1.4 };
  }

  put(place) {
    const old = this.places[place[0]];
    this.places[place[0]] = place;
    return old;
  }

  apply(step, forward) {
    for (const place of (forward ? this.moves : this.undo)[step]) this.put(place);
  }

  /** The state before a step, with an arrow for each block that the step moves. */
  draw(step) {
    const { pen, width, height } = surface(this.canvas);
    const move = this.moves[step] ?? [];
    // Among many, a tall tower is also broad, or the single blocks on the table would crowd it out.
    const { edges, rows } = this.scale || Towers.scaleOf([...this.places, ...move], (blocks) => blocks ** 0.8);
    const across = Math.min(64, width / (edges.at(-1) || 1)), left = (width - across * edges.at(-1)) / 2;
    const up = Math.min(44, (height - 4) / rows), tall = up > 6 ? up - 2 : up + 0.5, ground = height - 3;
    const box = ([, column, level]) => {
      const room = across * (column < 0 ? 1 : edges[column + 1] - edges[column]);
      const wide = room > 3 ? Math.min(room * 0.84, Math.max(up * 1.5, 34)) : Math.max(room, 1);
      const centre = column < 0 ? width / 2 : left + across * edges[column] + room / 2;
      return { centre, top: column < 0 ? 1 : ground - (level + 1) * up, wide };
    };
    const outline = ({ centre, top, wide }, least) => {
      pen.beginPath();
      pen.roundRect(centre - Math.max(wide, least) / 2, top, Math.max(wide, least), Math.max(tall, least), up > 6 ? 4 : 0);
    };
    const fills = ["loose", "placed", "moving"].map((kind) => colour("--block", kind));
    const [ink, paper] = [colour("--ink"), colour("--paper")];
    pen.fillStyle = colour("--wire");
    pen.fillRect(0, ground, width, 2);
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    pen.font = `${Math.min(14, tall - 1)}px ${getComputedStyle(this.canvas).getPropertyValue("--mono")}`;
    const paint = (place, moving) => {
      const { centre, top, wide } = box(place);
      pen.fillStyle = fills[moving ? 2 : place[3]];
      outline(box(place), moving ? 5 : 1);
      pen.fill();
      pen.fillStyle = moving ? paper : ink;
      if (tall >= 9 && wide >= 14) pen.fillText(this.blocks[place[0]], centre, top + tall / 2 + 1, wide - 4);
    };
    for (const place of this.places) paint(place, false);
    pen.strokeStyle = fills[2];
    pen.lineWidth = 1.5;
    pen.setLineDash([4, 3]);
    for (const to of move) {
      const from = this.places[to[0]], crest = Math.max(0, Math.min(box(from).top, box(to).top) - Math.max(up, 16) * 1.1);
      // The way leaves a tower upwards, and the hand downwards.
      const [[x0, y0, rise], [x1, y1, fall]] = [from, to].map((place) => {
        const { centre, top } = box(place);
        return place[1] < 0 ? [centre, top + tall, top + 3 * tall] : [centre, top, crest];
      });
      outline(box(to), 5);
      pen.moveTo(x0, y0);
      pen.bezierCurveTo(x0, rise, x1, fall, x1, y1);
      pen.stroke();
      paint(from, true);
    }
    this.canvas.setAttribute("aria-label", this.describe());
  }

  describe() {
    if (this.blocks.length > Towers.LABELLED) return `${this.blocks.length} blocks in towers`;
    const columns = new Map();
    for (const [block, column] of [...this.places].sort((a, b) => a[1] - b[1] || a[2] - b[2])) {
      columns.set(column, [...(columns.get(column) ?? []), this.blocks[block]]);
    }
    const towers = [...columns].map(([column, names]) => (column < 0 ? "held: " : "") + names.join(" "));
    return `Towers, each from the bottom up: ${towers.join("; ")}`;
  }
}
