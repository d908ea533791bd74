// The upper canvas: what is selected, and what is being drawn.
"use strict";

const SELECTION_COLOURS = ["accent", "second"];

function paintOverlay(pen, state) {
  pen.clear();
  if (state.row !== null) paintRow(pen, state);
  state.selected.forEach((number, which) => paintSelected(pen, state, number, which));
  const accent = cssColour("accent");
  const { anchor, cursor } = state;
  eraseOverMarks(pen, state);
  if (anchor && cursor) pen.stroke(accent, 2, () => pen.trace([...anchor, ...cursor]));
  for (const point of [anchor, cursor]) if (point) pen.circle(point, 4, accent, shade(look.paper));
  if (state.row !== null) {
    const shape = state.result.shape(state.row);
    for (const end of [shape.subarray(0, 2), shape.subarray(-2)]) pen.circle(end, 13, accent);
  }
}

/** A glow on the row's features, stronger on its own segments. */
function paintRow(pen, { drawing, result, row }) {
  const accent = cssColour("accent");
  const features = new Set(result.features(row).items);
  const paths = drawing.paths.filter((path) => features.has(path.feature));
  const segments = (result.segments?.(row).items ?? []).flatMap((n) => drawing.segment(n) ?? []);
  const shape = result.shape(row);
  for (const [alpha, lines] of [
    [0.16, paths.map((path) => path.xy)],
    [0.24, [shape, ...segments.map((segment) => segment.xy)]],
  ]) {
    pen.context.globalAlpha = alpha;
    pen.stroke(accent, 9, () => lines.forEach((xy) => pen.trace(xy)));
  }
  pen.context.globalAlpha = 1;
}

function paintSelected(pen, state, number, which) {
  const { context, camera } = pen;
  const colour = cssColour(SELECTION_COLOURS[which]);
  const { xy } = state.drawing.segment(number);
  const ends = [xy.subarray(0, 2), xy.subarray(2)];
  const [[x0, y0], [x1, y1]] = ends.map((end) => camera.toScreen(end));
  const length = Math.hypot(x1 - x0, y1 - y0);
  const [dx, dy] = length ? [(x1 - x0) / length, (y1 - y0) / length] : [1, 0];
  if (state.selected.length === 2 && length) {
    // The whole line, on which t or u is measured.
    const far = camera.width + camera.height;
    const beyond = [
      camera.toMap([x0 - far * dx, y0 - far * dy]),
      camera.toMap([x1 + far * dx, y1 + far * dy]),
    ];
    context.save();
    context.globalAlpha = 0.5;
    context.setLineDash([2, 6]);
    pen.stroke(colour, 1, () => pen.trace(beyond.flat()));
    context.restore();
  }
  pen.stroke(colour, 2.6, () => pen.trace(xy));
  if (!payload.editable) return;
  Object.assign(context, { font: "600 12px system-ui, sans-serif", textAlign: "center" });
  // The two segments are lettered on opposite sides, for when they coincide.
  const side = which ? -18 : 18;
  ends.forEach((end, i) => {
    pen.circle(end, 4.5, colour, shade(look.paper));
    const [x, y] = camera.toScreen(end);
    context.fillStyle = colour;
    Object.assign(context, { strokeStyle: shade(look.paper), lineWidth: 4 });
    const label = [`${"AB"[which]}${"₁₂"[i]}`, x + side * dy, y - side * dx + 4];
    context.strokeText(...label);
    context.fillText(...label);
  });
}

/** A selected segment must not hide the marks on it, which lie on the canvas below. */
function eraseOverMarks(pen, { result, row, selected, hidden }) {
  const segments = row === null ? selected : result.segments?.(row).items;
  if (!result || !segments?.length) return;
  pen.context.globalCompositeOperation = "destination-out";
  for (const marked of result.rowsThrough(segments, hidden)) {
    const shape = result.shape(marked);
    if (shape.length > 2) pen.stroke("#000", 3, () => pen.trace(shape));
    else if (boxesMeet(boxOf(shape), pen.visible)) pen.circle(shape, 6, "#000", "#000");
  }
  pen.context.globalCompositeOperation = "source-over";
}
