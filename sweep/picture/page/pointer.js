// The mouse, pen and fingers: their pans, zooms, clicks and drags, and what lies under them.
// Distances here are in pixels, and decide nothing but a click.
"use strict";

// A press is still a click after it has slipped so many pixels.
const SLIP = { mouse: 7, pen: 9, touch: 12 };

/**
 * `on.click(pixel)` is told of a click, and `on.point(pixel or null, dragging)` of where the
 * pointer is. `on.grab(pixel)` may return an object with `move(pixel)`, `drop()` and `cancel()`,
 * which then takes the drag in place of the camera.
 */
function watchGestures(surface, camera, on) {
  const pointers = new Map();
  let press = null; // where the first pointer went down, until it has moved too far for a click
  let held = null;

  const pixelOf = (event) => {
    const { left, top } = surface.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

  surface.addEventListener("pointerdown", (event) => {
    if (event.button > 1) return;
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(event));
    press = pointers.size === 1 && event.button === 0 ? pixelOf(event) : null;
    // A second finger means a pinch.
    held?.cancel();
    held = null;
  });

  surface.addEventListener("pointermove", (event) => {
    const pixel = pixelOf(event);
    const before = pointers.get(event.pointerId);
    if (!before) return on.point(pixel, false);
    if (press) {
      if (apart(pixel, press) < (SLIP[event.pointerType] ?? SLIP.mouse)) return;
      held = on.grab(press);
      press = null;
    }
    pointers.set(event.pointerId, pixel);
    if (held) held.move(pixel);
    else moveCamera(before, pixel);
    on.point(pixel, true);
  });

  function moveCamera(before, pixel) {
    camera.pan((pixel[0] - before[0]) / pointers.size, (pixel[1] - before[1]) / pointers.size);
    const other = [...pointers.values()].find((each) => each !== pixel);
    if (!other) return;
    const middle = pixel.map((at, axis) => (at + other[axis]) / 2);
    camera.zoom((apart(pixel, other) + 1) / (apart(before, other) + 1), middle);
  }

  for (const type of ["pointerup", "pointercancel"]) {
    surface.addEventListener(type, (event) => {
      if (!pointers.delete(event.pointerId)) return;
      if (type === "pointercancel") held?.cancel();
      else if (press) on.click(press);
      else held?.drop();
      press = held = null;
    });
  }

  surface.addEventListener("pointerleave", () => on.point(null, false));

  surface.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      // A pinch on a touchpad comes as a wheel with Ctrl, in small steps.
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
      camera.zoom(2 ** (-clamp(pixels, -300, 300) / 300), pixelOf(event));
    },
    { passive: false },
  );
}

const REACH = matchMedia("(pointer: coarse)").matches ? 14 : 9;

/** From a pixel to the straight line from the point at xy[i] to that at xy[j]. */
function pixelsTo(camera, [x, y], xy, i, j = i) {
  const x0 = camera.screenX(xy[i]);
  const y0 = camera.screenY(xy[i + 1]);
  const dx = camera.screenX(xy[j]) - x0;
  const dy = camera.screenY(xy[j + 1]) - y0;
  const along = clamp(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy) || 0, 0, 1);
  return Math.hypot(x0 + along * dx - x, y0 + along * dy - y);
}

/** From a pixel to a polyline as it is drawn. */
function pixelsToLine(camera, pixel, xy) {
  let least = Infinity;
  for (const curve of curvesOf(xy, camera.unit, camera.boxAround(pixel, REACH))) {
    for (let i = 0; i + 2 < curve.length; i += 2)
      least = Math.min(least, pixelsTo(camera, pixel, curve, i, i + 2));
  }
  return least;
}

/** Whether a point is inside some rings, by the even-odd rule. */
function encloses(rings, [x, y]) {
  let inside = false;
  for (const xy of rings) {
    for (let i = 0; i + 2 < xy.length; i += 2) {
      if (xy[i + 1] > y === xy[i + 3] > y) continue;
      const along = (y - xy[i + 1]) / (xy[i + 3] - xy[i + 1]);
      if (xy[i] + along * (xy[i + 2] - xy[i]) > x) inside = !inside;
    }
  }
  return inside;
}

/** Of the choices that `offerAll` offers, those within reach, the nearest first. */
function withinReach(offerAll) {
  const offers = [];
  offerAll((choice, distance) => distance < REACH && offers.push({ choice, distance }));
  return offers.sort((a, b) => a.distance - b.distance).map(({ choice }) => choice);
}

/** What a click may mean, the likeliest first: each is a `{ row }` or a `{ segment }`. */
function choicesAt(camera, state, pixel) {
  const { result, shown, drawing } = state;
  const rowsWithin = (distanceTo) =>
    withinReach((offer) => shown.rows.forEach((row) => offer(row, distanceTo(row))));
  const toLines = (paths) =>
    paths.reduce((least, xy) => Math.min(least, pixelsToLine(camera, pixel, xy)), Infinity);
  const glyphs = rowsWithin((row) =>
    result.mark(row).glyph ? pixelsTo(camera, pixel, result.places, 2 * row) * 0.7 : Infinity,
  );
  const strokes = rowsWithin((row) => (result.mark(row).width ? toLines(result.paths(row)) : NaN));
  const rows = [...new Set([...glyphs, ...strokes])].map((row) => ({ row }));
  const segments = segmentsAt(camera, state, pixel).map((segment) => ({ segment }));
  // On the canvas, segments come first where they lie wholly under a mark: a point, or an overlap.
  const points = segments.filter(({ segment }) => drawing.segment(segment).path.isPoint);
  if (payload.editable && (points.length || !glyphs.length))
    return [...new Set([...points, ...segments]), ...rows];
  const inArea = (row) => result.isArea(row) && encloses(result.paths(row), camera.toMap(pixel));
  const areas = shown.rows.filter((row) => inArea(row) && !strokes.includes(row));
  return [...rows, ...segments, ...areas.map((row) => ({ row }))];
}

/** Clicks on one spot take what lies there in turn, so that nothing is out of reach. */
function pick(camera, state, pixel) {
  const choices = choicesAt(camera, state, pixel);
  const isChosen = ({ row, segment }) =>
    row === undefined ? segment === state.selected.at(-1) : row === state.row;
  const again = state.clicked && pixelsTo(camera, pixel, state.clicked, 0) < REACH / 2;
  return choices[again ? (choices.findIndex(isChosen) + 1) % choices.length : 0] ?? {};
}

/** The numbers of the segments within reach, the nearest first. */
function segmentsAt(camera, { drawing }, pixel) {
  return withinReach((offer) => {
    const box = camera.boxAround(pixel, REACH);
    drawing.paths.forEach((path, p) => {
      if (!boxesMeet(path.box, box)) return;
      for (let i = 0; i < path.segmentCount; i++) {
        const xy = path.xy.subarray(2 * i, 2 * i + 4);
        offer(drawing.firstSegments[p] + i, pixelsToLine(camera, pixel, xy));
      }
    });
  });
}

/** The nearest within reach of some vertices `{ p, i }`. Of those that coincide, the first. */
function nearestVertex(camera, drawing, pixel, vertices) {
  const distanceTo = ({ p, i }) => pixelsTo(camera, pixel, drawing.paths[p].xy, 2 * i);
  return withinReach((offer) => vertices.forEach((vertex) => offer(vertex, distanceTo(vertex))))[0];
}
