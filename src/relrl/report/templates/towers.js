"use strict";

/** A canvas's context, cleared, in CSS pixels. */
function surface(canvas) {
  const { width, height } = canvas.getBoundingClientRect();
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return { pen, width, height };
}

/** What a style sheet's colour comes to, in the theme of the moment. */
function colour(variable, className = "") {
  const probe = document.body.appendChild(Object.assign(document.createElement("i"), { className }));
  probe.style.color = `var(${variable})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/** Blocks on a canvas. A place is [block, column, height, whether the goal wants it there], and column -1 is the hand. */
class Towers {
  static LABELLED = 40;

  constructor(canvas, { blocks, start, moves }) {
    Object.assign(this, { canvas, blocks, moves, places: [...start] });
    this.undo = moves.map((move) => move.map((place) => this.put(place)));
    this.places = [...start];
    this.extent = Towers.extentOf([start, ...moves].flat());
  }

  static extentOf(places) {
    const most = (field) => places.reduce((top, place) => Math.max(top, place[field]), 0) + 1;
    return { columns: most(1), rows: most(2) + 1.4 };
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
    // A few blocks keep one scale, so that they stay put. Many fill the picture.
    const few = this.blocks.length <= Towers.LABELLED;
    const { columns, rows } = few ? this.extent : Towers.extentOf([...this.places, ...move]);
    const across = Math.min(64, width / columns), up = Math.min(44, (height - 4) / rows);
    const wide = across > 6 ? Math.min(across * 0.84, Math.max(up * 1.5, 34)) : across, tall = up > 6 ? up - 2 : up;
    const left = (width - across * columns + across - wide) / 2, ground = height - 3;
    const corner = ([, column, level]) =>
      column < 0 ? [(width - wide) / 2, 1] : [left + column * across, ground - (level + 1) * up];
    const outline = (place, least = 0) => {
      pen.beginPath();
      pen.roundRect(...corner(place), Math.max(wide, least), Math.max(tall, least), up > 6 ? 4 : 0);
    };
    const fills = ["loose", "placed", "moving"].map((kind) => colour("--block", kind));
    const [ink, paper] = [colour("--ink"), colour("--paper")];
    pen.fillStyle = colour("--wire");
    pen.fillRect(0, ground, width, 2);
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    pen.font = `${Math.min(14, tall - 1)}px ${getComputedStyle(this.canvas).getPropertyValue("--mono")}`;
    const paint = (place, moving) => {
      pen.fillStyle = fills[moving ? 2 : place[3]];
      outline(place, moving ? 5 : 1);
      pen.fill();
      if (tall < 9 || wide < 14) return;
      const [x, y] = corner(place);
      pen.fillStyle = moving ? paper : ink;
      pen.fillText(this.blocks[place[0]], x + wide / 2, y + tall / 2 + 1, wide - 4);
    };
    for (const place of this.places) paint(place, false);
    pen.strokeStyle = fills[2];
    pen.lineWidth = 1.5;
    pen.setLineDash([4, 3]);
    for (const to of move) {
      const from = this.places[to[0]], [x0, y0] = corner(from), [x1, y1] = corner(to);
      outline(to, 5);
      const crest = Math.max(0, Math.min(y0, y1) - Math.max(up, 16) * 1.1);
      // The way leaves a tower upwards, and the hand downwards.
      const [[start, rise], [end, fall]] = [[from, y0], [to, y1]].map(
        ([place, y]) => (place[1] < 0 ? [y + tall, y + 3 * tall] : [y, crest]),
      );
      pen.moveTo(x0 + wide / 2, start);
      pen.bezierCurveTo(x0 + wide / 2, rise, x1 + wide / 2, fall, x1 + wide / 2, end);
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
