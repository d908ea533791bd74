// Great-circle arcs as curves on a plain grid of longitude and latitude, as in shapes.py.

const RADIAN = Math.PI / 180;

/** Where the great circle through two points of different longitude has longitude x. */
function latitudeAt(x, [x1, y1, x2, y2]) {
  const share = (y, span) => Math.tan(y * RADIAN) * Math.sin(span * RADIAN);
  return Math.atan((share(y1, x2 - x) + share(y2, x - x1)) / Math.sin((x2 - x1) * RADIAN)) / RADIAN;
}

/** An arc, cut where it passes the date line or a pole. */
function withinTheMap([x1, y1, x2, y2]) {
  [x1, x2] = [x1, x2].map((x) => (Math.abs(x) > 180 ? x - 360 * Math.round(x / 360) : x));
  const edgeBy = (x) => (x < 0 ? -180 : 180);
  // A pole has no longitude of its own: an arc reaches it along a meridian.
  if (Math.abs(y1) === 90) x1 = x2;
  if (Math.abs(y2) === 90) x2 = x1;
  // An end on the date line goes to the side of the other end.
  if (Math.abs(x1) === 180) x1 = edgeBy(x2);
  if (Math.abs(x2) === 180) x2 = edgeBy(x1);
  const span = Math.abs(x2 - x1);
  if (span < 180) return [[x1, y1, x2, y2]];
  const edge = edgeBy(x1);
  const [leaves, returns, y] =
    span === 180
      ? [x1, x2, y1 + y2 < 0 ? -90 : 90]
      : [edge, -edge, latitudeAt(edge, [x1, y1, x2 + 2 * edge, y2])];
  return [
    [x1, y1, leaves, y],
    [returns, y, x2, y2],
  ];
}

/**
 * Appends the arc's vertices, except its first. Two points are tested against the chord, since an
 * arc that crosses the equator may be an S whose midpoint lies on it.
 */
function refine(curve, arc, tolerance, box) {
  const [x1, y1, x2, y2] = arc;
  const [dx, dy] = [x2 - x1, y2 - y1];
  const inSight = !box || (Math.max(x1, x2) >= box[0] && Math.min(x1, x2) <= box[2]);
  if (inSight && Math.abs(dx) > tolerance) {
    const [a, b] = [x1 + dx / 3, x2 - dx / 3].map((x) => [x, latitudeAt(x, arc)]);
    const offChord = ([x, y]) => Math.abs((y - y1) * dx - (x - x1) * dy) / Math.hypot(dx, dy);
    if (Math.max(offChord(a), offChord(b)) > tolerance / 2) {
      const thirds = [x1, y1, ...a, ...b, x2, y2];
      for (const i of [0, 2, 4]) refine(curve, thirds.slice(i, i + 4), tolerance, box);
      return;
    }
  }
  curve.push(x2, y2);
}

/**
 * The polylines that show one: itself in the plane, and curves on the sphere. Those are true to
 * the tolerance between the longitudes of the box, or everywhere if there is none.
 */
function curvesOf(xy, tolerance, box) {
  if (!payload.sphere || xy.length < 4) return [xy];
  const curves = [];
  // Latitudes have about 16 digits, and a finer tolerance would chase their noise.
  tolerance = Math.max(tolerance, 1e-12);
  for (let i = 0; i + 2 < xy.length; i += 2) {
    for (const arc of withinTheMap([xy[i], xy[i + 1], xy[i + 2], xy[i + 3]])) {
      const last = curves.at(-1);
      if (last?.at(-2) !== arc[0] || last.at(-1) !== arc[1]) curves.push([arc[0], arc[1]]);
      refine(curves.at(-1), arc, tolerance, box);
    }
  }
  return curves;
}

/** A box that holds a polyline as it is drawn. */
function drawnBox(xy) {
  const box = boxOf(xy);
  if (!payload.sphere) return box;
  const tolerance = Math.min(box[2] - box[0], 360) / 500;
  const [left, bottom, right, top] = boxOf(curvesOf(xy, tolerance).flatMap((curve) => [...curve]));
  return [left, bottom - tolerance, right, top + tolerance];
}
