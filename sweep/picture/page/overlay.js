// The upper canvas: what is selected, and what is being drawn.
"use strict";

const SELECTION_COLOURS = ["accent", "second"];
const MOST_HANDLES = 1000;
const HANDLE_SPACING = 18; // pixels

/**
 * The vertices `{ p, i }` that can be dragged: those of the selected features that are in sight,
 * and far enough from the feature's others to be told apart. A drag anywhere else pans.
 */
function handlesOf(camera, { drawing, selected }) {
  const features = selected.map((number) => drawing.segment(number).path.feature);
  const { visible } = camera;
  const inSight = drawing.paths.flatMap((path, p) =>
    (features.includes(path.feature) ? path.verticesIn(visible) : []).map((i) => ({ path, p, i })),
  );
  if (inSight.length > MOST_HANDLES) return [];
  for (const each of inSight) [each.x, each.y] = camera.toScreen(each.path.vertex(each.i));
  const crowds = (a, b) => {
    const squared = (a.x - b.x) ** 2 + (a.y - b.y) ** 2;
    return a.path.feature === b.path.feature && squared > 0 && squared < HANDLE_SPACING ** 2;
  };
  return inSight.filter((vertex) => !inSight.some((other) => crowds(vertex, other)));
}

function paintOverlay(pen, state) {
  pen.clear();
  if (state.feature !== null) glow(pen, 0.3, state.drawing.pathsOf(new Set([state.feature])));
  if (state.row !== null) paintRow(pen, state);
  if (payload.editable && state.selected.length) {
    state.selected.forEach((number, which) => paintSelected(pen, state, number, which));
    paintHandles(pen, state);
  }
  const accent = cssColour("accent");
  const { anchor, cursor } = state;
  if (anchor && cursor) pen.stroke(accent, 2, () => pen.trace([...anchor, ...cursor]));
  for (const point of [anchor, cursor]) if (point) pen.circle(point, 4, accent, shade(look.paper));
  if (state.row === null) return;
  // Each part of an area is ringed, since it may be too small to see.
  const parts = state.result.shells(state.row).map((xy) => xy.subarray(0, 2));
  for (const end of parts.length > 1 ? parts : state.result.ends(state.row))
    pen.circle(end, 13, accent);
}

/** Each of the lines has its coordinates in `xy`. */
function glow(pen, opacity, lines) {
  const traceAll = () => lines.forEach(({ xy }) => pen.trace(xy));
  pen.faded(opacity, () => pen.stroke(cssColour("accent"), 9, traceAll));
}

/** A glow on the row's features, stronger on its own segments. A gap gets none, to look open. */
function paintRow(pen, state) {
  const { drawing, result, row } = state;
  const segments = [...(result.segments?.(row) ?? [])].flatMap((n) => drawing.segment(n) ?? []);
  glow(pen, 0.16, state.drawing.pathsOf(new Set(result.features(row))));
  const own = result.mark(row).dashed ? [] : result.paths(row).map((xy) => ({ xy }));
  glow(pen, 0.24, [...own, ...segments]);
}

/** A dot on each vertex that can be dragged, and a glow on the part of a wall that Delete takes. */
function paintHandles(pen, state) {
  const colour = cssColour("accent");
  const cell = wallCell(state);
  if (cell) glow(pen, 0.5, [{ xy: cell }]);
  for (const { p, i } of handlesOf(pen.camera, state))
    pen.circle(state.drawing.paths[p].vertex(i), 3.5, colour, shade(look.paper));
}

/** The letters of a selected segment, and its line. The map draws it, so that marks lie on top. */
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
    const paintLine = () => pen.stroke(colour, 1, () => pen.trace(beyond.flat()));
    pen.faded(0.5, () => pen.dashed([2, 6], paintLine));
  }
  Object.assign(context, { font: "600 12px system-ui, sans-serif", textAlign: "center" });
  // The two segments are lettered on opposite sides, for when they coincide.
  const side = which ? -18 : 18;
  ends.forEach((end, i) => {
    const [x, y] = camera.toScreen(end);
    context.fillStyle = colour;
    Object.assign(context, { strokeStyle: shade(look.paper), lineWidth: 4 });
    const label = [`${"AB"[which]}${"₁₂"[i]}`, x + side * dy, y - side * dx + 4];
    context.strokeText(...label);
    context.fillText(...label);
  });
}
