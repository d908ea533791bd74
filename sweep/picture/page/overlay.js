// The upper canvas: what is selected, and what is being drawn.
"use strict";

const MOST_HANDLES = 1000;
const HANDLE_SPACING = 18; // pixels

/**
 * The vertices `{ p, i }` that can be dragged: those of the selected features that are in sight,
 * and far enough from the feature's others to be told apart. A drag anywhere else pans.
 */
function handlesOf(camera, { drawing, selected }) {
  const segments = selected.map((number) => drawing.segment(number));
  const isSelected = ({ feature }) => segments.some(({ path }) => path.feature === feature);
  const inSight = drawing.verticesIn(camera.visible, isSelected);
  if (inSight.length > MOST_HANDLES) return [];
  for (const vertex of inSight) [vertex.x, vertex.y] = camera.toScreen(drawing.vertex(vertex));
  const crowds = (a, b) => {
    const squared = (a.x - b.x) ** 2 + (a.y - b.y) ** 2;
    const isClose = squared > 0 && squared < HANDLE_SPACING ** 2;
    return isClose && drawing.paths[a.p].feature === drawing.paths[b.p].feature;
  };
  // Where handles coincide, a drag takes the first: an end of the segment selected last.
  const rank = ({ p, i }) => segments.findLastIndex((s) => s.p === p && [0, 1].includes(i - s.i));
  const apart = inSight.filter((vertex) => !inSight.some((other) => crowds(vertex, other)));
  return apart.sort((a, b) => rank(b) - rank(a));
}

function paintOverlay(pen, state) {
  pen.clear();
  if (state.feature !== null) glow(pen, 0.3, state.drawing.pathsOf(new Set([state.feature])));
  if (state.row !== null) paintRow(pen, state);
  if (payload.editable && state.selected.length) {
    state.selected.forEach((number, which) => paintSelected(pen, state, number, which));
    paintHandles(pen, state);
  }
  const accent = shade(look.selected[0]);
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
  pen.faded(opacity, () => pen.stroke(shade(look.selected[0]), 9, traceAll));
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
  const colour = shade(look.selected[0]);
  const cell = wallCell(state);
  if (cell) glow(pen, 0.5, [{ xy: cell }]);
  for (const vertex of handlesOf(pen.camera, state))
    pen.circle(state.drawing.vertex(vertex), 3.5, colour, shade(look.paper));
}

/** The letters of a selected segment, and its whole line. The map draws the segment itself. */
function paintSelected(pen, { drawing, selected }, number, which) {
  const { context, camera } = pen;
  const colour = shade(look.selected[which]);
  const { xy } = drawing.segment(number);
  const ends = [xy, xy.subarray(2)].map((end) => camera.toScreen(end));
  const [[x0, y0], [x1, y1]] = ends;
  const angle = Math.atan2(y1 - y0, x1 - x0);
  const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
  const far = camera.width + camera.height;
  const line = [-far, far].flatMap((way) => camera.toMap([x0 + way * dx, y0 + way * dy]));
  if (selected.length === 2) pen.stroke(colour, 0.5, () => pen.trace(line), [2, 6]);
  Object.assign(context, { font: "600 12px system-ui", textAlign: "center", fillStyle: colour });
  // The two segments are lettered on opposite sides, for when they coincide.
  const side = which ? -18 : 18;
  for (const [i, [x, y]] of ends.entries())
    context.fillText(endName(which, i), x + side * dy, y - side * dx + 4);
}

const endName = (which, end) => "AB"[which] + "₁₂"[end];
