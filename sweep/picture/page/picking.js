// What lies under the pointer. Distances here are in pixels, and decide nothing but a click.
"use strict";

const REACH = 9;

/** From a pixel to the segment that starts at xy[i] and ends at xy[j]. */
function pixelsTo(camera, [x, y], xy, i, j) {
  const x0 = camera.screenX(xy[i]);
  const y0 = camera.screenY(xy[i + 1]);
  const dx = camera.screenX(xy[j]) - x0;
  const dy = camera.screenY(xy[j + 1]) - y0;
  const along = clamp(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy) || 0, 0, 1);
  return Math.hypot(x0 + along * dx - x, y0 + along * dy - y);
}

/** Of the choices that `offerAll` offers, the nearest within reach, or null. */
function nearest(offerAll) {
  let [best, least] = [null, REACH];
  offerAll((choice, distance) => {
    if (distance < least) [best, least] = [choice, distance];
  });
  return best;
}

/** Calls `visit(path, p, i, number)` for each segment of each path whose box is within reach. */
function segmentsAround(camera, drawing, pixel, visit) {
  const box = camera.boxAround(pixel, REACH);
  drawing.paths.forEach((path, p) => {
    if (!boxesMeet(path.box, box)) return;
    for (let i = 0; i < path.segmentCount; i++) visit(path, p, i, drawing.firstSegments[p] + i);
  });
}

/** A glyph wins over a line; `lines` says whether a row's line counts at all. */
function rowAt(camera, { result, hidden }, pixel, lines) {
  if (!result) return null;
  const { xy, offsets, marks } = result;
  return nearest((offer) => {
    marks.forEach((mark, row) => {
      if (hidden.has(mark)) return;
      const [start, last] = [2 * offsets[row], 2 * offsets[row + 1] - 2];
      if (look.marks[mark].glyph) offer(row, pixelsTo(camera, pixel, xy, start, start) * 0.7);
      for (let i = start; lines && i < last; i += 2) {
        offer(row, 4 + pixelsTo(camera, pixel, xy, i, i + 2));
      }
    });
  });
}

/** Where segments coincide, one that is not yet selected wins. */
function segmentAt(camera, { drawing, selected }, pixel) {
  return nearest((offer) => {
    segmentsAround(camera, drawing, pixel, (path, p, i, number) => {
      const handicap = 0.3 * (selected.indexOf(number) + 1);
      offer(number, pixelsTo(camera, pixel, path.xy, 2 * i, 2 * i + 2) + handicap);
    });
  });
}

/** Vertex i of path p, among those `allowed`. Where some coincide, a selected segment's wins. */
function vertexAt(camera, { drawing, selected }, pixel, allowed) {
  return nearest((offer) => {
    segmentsAround(camera, drawing, pixel, (path, p, first, number) => {
      for (let i = first; i <= first + 1; i++) {
        const distance = pixelsTo(camera, pixel, path.xy, 2 * i, 2 * i);
        if (distance > REACH || !allowed({ p, i }, number)) continue;
        offer({ p, i }, distance - 0.3 * (selected.indexOf(number) + 1));
      }
    });
  });
}
