/**
 * A cell for each step, under a bar for each call that it is a part of. `cellsOf(step)` lists them from the top down,
 * each with its `hue` and a `label`. Neighbours with the same `id` are one bar. A line runs from the `loop`'s first
 * step to the end.
 */
function drawTimeline(canvas, steps, cellsOf, loop) {
  const { pen, width, height } = surface(canvas);
  const fills = {}, fill = (hue) => (fills[hue] ??= hue ? colour("--hue", hue) : colour("--accent"));
  const count = Math.min(steps.length, Math.floor(width)), across = width / count, ink = colour("--ink");
  // Where steps outnumber pixels, an even sample would make bands out of actions that alternate.
  const sample = (column) => steps[Math.floor(((column + ((column * 0.618) % 1)) * steps.length) / count)];
  const columns = Array.from({ length: count }, (_, column) => cellsOf(sample(column)));
  const row = height / Math.max(...columns.map((cells) => cells.length));
  pen.font = `11px ${getComputedStyle(canvas).getPropertyValue("--mono")}`;
  pen.textBaseline = "middle";
  columns.forEach((cells, column) => cells.forEach(({ id, hue, label }, depth) => {
    const isSame = (other) => columns[other]?.[depth]?.id === id;
    if (isSame(column - 1)) return;
    let end = column + 1;
    while (isSame(end)) end++;
    const isCall = depth < cells.length - 1, wide = (end - column) * across;
    pen.fillStyle = fill(hue);
    pen.globalAlpha = isCall ? 0.35 : 0.75;
    pen.fillRect(column * across, depth * row, wide > 5 ? wide - (isCall ? 2 : 1) : wide, isCall ? row - 1 : height);
    pen.globalAlpha = 1;
    pen.fillStyle = ink;
    if (label && row > 12 && pen.measureText(label).width < wide - 12) pen.fillText(label, column * across + 6, (depth + 0.5) * row);
  }));
  if (!loop) return;
  const start = ((loop - 1) * width) / steps.length;
  pen.fillStyle = colour("--bad");
  pen.fillRect(Math.min(start, width - 3), height - 5, width, 5);
}
