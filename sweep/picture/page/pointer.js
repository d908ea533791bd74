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

/** Calls `visit(path, p, i, number)` for each segment of each path whose box is within reach. */
function segmentsAround(camera, drawing, pixel, visit) {
  const box = camera.boxAround(pixel, REACH);
  drawing.paths.forEach((path, p) => {
    if (!boxesMeet(path.box, box)) return;
    for (let i = 0; i < path.segmentCount; i++) visit(path, p, i, drawing.firstSegments[p] + i);
  });
}

/** What a click may mean, the likeliest first: each is a `{ row }` or a `{ segment }`. */
function choicesAt(camera, state, pixel) {
  const { result, shown, drawing } = state;
  const rowsWithin = (distanceTo) =>
    withinReach((offer) => shown.rows.forEach((row) => offer(row, distanceTo(row))));
  const byGlyph = rowsWithin((row) =>
    result.mark(row).glyph ? pixelsTo(camera, pixel, result.places, 2 * row) * 0.7 : Infinity,
  );
  const byLine = rowsWithin((row) =>
    result.mark(row).width
      ? result
          .paths(row)
          .reduce((least, xy) => Math.min(least, pixelsToLine(camera, pixel, xy)), Infinity)
      : Infinity,
  );
  const areas = shown.rows
    .filter((row) => result.isArea(row) && encloses(result.paths(row), camera.toMap(pixel)))
    .map((row) => ({ row }));
  const rows = [...new Set([...byGlyph, ...byLine])].map((row) => ({ row }));
  const segments = segmentsAt(camera, state, pixel).map((segment) => ({ segment }));
  // A point lies wholly under its mark, so it cannot be clicked elsewhere as a line can.
  const points = segments.filter(({ segment }) => drawing.segment(segment).path.isPoint);
  const lines = segments.filter((choice) => !points.includes(choice));
  if (!payload.editable)
    return [...rows, ...points, ...(byGlyph.length ? [] : lines), ...(rows.length ? [] : areas)];
  // On the canvas, a click on an overlap selects the segments that make it.
  return [...points, ...(byGlyph.length ? [...rows, ...lines] : [...lines, ...rows])];
}

/** The segments within reach. Of two that coincide, one that is not yet selected comes first. */
function segmentsAt(camera, { drawing, selected }, pixel) {
  return withinReach((offer) => {
    segmentsAround(camera, drawing, pixel, (path, p, i, number) => {
      const penalty = 0.3 * (selected.indexOf(number) + 1);
      offer(number, pixelsToLine(camera, pixel, path.xy.subarray(2 * i, 2 * i + 4)) + penalty);
    });
  });
}

/** Vertex i of path p, among those `allowed`. Where some coincide, a selected segment's wins. */
function vertexAt(camera, { drawing, selected }, pixel, allowed) {
  return withinReach((offer) => {
    segmentsAround(camera, drawing, pixel, (path, p, first, number) => {
      for (let i = first; i <= first + 1; i++) {
        const distance = pixelsTo(camera, pixel, path.xy, 2 * i);
        if (distance > REACH || !allowed({ p, i })) continue;
        offer({ p, i }, distance - 0.3 * (selected.indexOf(number) + 1));
      }
    });
  })[0];
}

/** Clicks on one spot take what lies there in turn, so that nothing is out of reach. */
class Picker {
  #last = {};

  constructor(camera, state) {
    Object.assign(this, { camera, state });
  }

  pick(pixel) {
    const { camera, state } = this;
    const { choices, turn, spot, result, drawing, unit } = this.#last;
    const again =
      choices?.length > 1 &&
      result === state.result &&
      drawing === state.drawing &&
      unit === camera.unit &&
      pixelsTo(camera, pixel, spot, 0) < REACH / 2 &&
      (choices[turn].row === state.row || state.selected.includes(choices[turn].segment));
    this.#last = {
      choices: again ? choices : choicesAt(camera, state, pixel),
      turn: again ? (turn + 1) % choices.length : 0,
      spot: camera.toMap(pixel),
      result: state.result,
      drawing: state.drawing,
      unit: camera.unit,
    };
    return this.#last.choices[this.#last.turn] ?? {};
  }
}
