// Where a point snaps to, and the vertices that its junction needs.

/** The nearest within reach of some vertices. Of those that coincide, the first. */
const nearestVertex = (vertices, pixel) =>
  withinReach(vertices, ({ point }) => pixelsTo(pixel, point, 0))[0];

/**
 * The `point` for a pixel. If it lies on a line only once that line has a vertex there, `between`
 * holds the ends of the segment that needs one. The vertex being `dragged` attracts nothing.
 */
function snapped(drawing, pixel, dragged) {
  if (!state.snap) return { point: camera.roundedPoint(pixel, 0.2) };
  const moving = dragged ? drawing.paths[dragged.p].twins(dragged.i) : [];
  const still = ({ p, i }) => p !== dragged?.p || !moving.includes(i);
  const near = drawing.verticesIn(camera.boxAround(pixel, REACH)).filter(still);
  const vertex = nearestVertex(near, pixel);
  if (vertex) return vertex;
  const segment = segmentsAt(drawing, pixel)
    .map((number) => drawing.segment(number))
    .find(({ p, i }) => still({ p, i }) && still({ p, i: i + 1 }));
  const grid = camera.roundedPoint(pixel, GRID_PIXELS);
  if (!segment) return { point: grid };
  const { xy } = segment;
  const foot = footOn(xy, pixel);
  const candidates = [grid, [grid[0], xy[1]], [xy[0], grid[1]], foot];
  const point = candidates.find((each) => liesOn(xy, each));
  // A line that a junction has bent may be straightened again, so a point on it needs a vertex too.
  return { point: point ?? foot, between: point && !segment.path.hasAdded ? null : xy };
}

/**
 * A point of a segment within a few pixels of the nearest to a pixel. It lies a short decimal (or
 * binary) fraction of the way along, so a float holds it exactly unless the ends have many digits.
 */
function footOn(xy, pixel) {
  const [[x0, y0], [x1, y1]] = [xy, xy.subarray(2)].map((end) => camera.toScreen(end));
  const length = Math.hypot(x1 - x0, y1 - y0);
  const along = ((pixel[0] - x0) * (x1 - x0) + (pixel[1] - y0) * (y1 - y0)) / length / length;
  const base = payload.numbers === "decimal" ? 10 : 2;
  const steps = base ** Math.ceil(Math.log(length / 4) / Math.log(base));
  const share = clamp(Math.round(along * steps) / steps || 0, 0, 1);
  return [0, 1].map((axis) => {
    const [from, to] = [xy[axis], xy[axis + 2]];
    const value = from * (1 - share) + to * share;
    // Keeping 15 digits of the larger end sheds the error of the float arithmetic.
    const decimals = 14 - Math.floor(Math.log10(Math.max(Math.abs(from), Math.abs(to))));
    const rounds = base === 10 && decimals >= 0 && decimals <= 100;
    return rounds ? Number(value.toFixed(decimals)) : value;
  });
}

const liesOn = (xy, [x, y]) => boxesMeet(boxOf(xy), [x, y, x, y]) && isInLine(xy, [x, y]);

/** Whether a point lies exactly on a segment's line, in the reading that the engine will use. */
function isInLine([x0, y0, x1, y1], [x, y]) {
  const values = [x0, y0, x1, y1, x, y];
  const cross = (x0, y0, x1, y1, x, y) => (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0);
  // With coordinates up to M, each difference is off by under 2^-51 M, so in floats the cross
  // product is off by under 2^-46 M², or by under 1e-300 where it underflows.
  const size = Math.abs(cross(...values));
  const bound = 2 ** -46 * Math.max(...values.map(Math.abs)) ** 2 + 1e-300;
  return !(size > bound && size < Infinity) && cross(...values.map(scaledToWhole)) === 0n;
}

/** A float's exact value times 10 ** 400, or in the binary reading times 2 ** 1074. */
function scaledToWhole(value) {
  if (payload.numbers === "decimal") {
    const [, whole, decimals, exponent] = value.toExponential().match(/(-?\d)\.?(\d*)e(.+)/);
    return BigInt(whole + decimals) * 10n ** BigInt(400 + Number(exponent) - decimals.length);
  }
  let shift = 1074n;
  for (; !Number.isInteger(value); value *= 2) shift--;
  return BigInt(value) << shift;
}

/**
 * With a vertex at a point that is a hair beside the segment `host`. That bends the segment, so it
 * also gains each vertex that touches it now. So do neighbours along it, or a sliver would open.
 */
function withJunction(drawing, host, point) {
  const axis = +(Math.abs(host[3] - host[1]) > Math.abs(host[2] - host[0]));
  const share = (xy, at) => (at[axis] - xy[axis]) / (xy[axis + 2] - xy[axis]);
  const spans = (xy, at) =>
    Math.min(xy[axis], xy[axis + 2]) < at[axis] && at[axis] < Math.max(xy[axis], xy[axis + 2]);
  const addedTo = (xy, from, to) => {
    const near = drawing.verticesIn(boxOf(xy)).map((vertex) => vertex.point);
    const points = [point, ...near.filter((at) => spans(xy, at) && isInLine(xy, at))];
    const ordinate = (k, at) => from[k] + share(xy, at) * (to[k] - from[k]);
    return [...new Map(points.map((at) => [at[axis], at])).values()]
      .sort((a, b) => (a[axis] - b[axis]) * Math.sign(xy[axis + 2] - xy[axis]))
      .map((at) => [at[0], at[1], ordinate(2, at), ordinate(3, at), 1]);
  };
  return drawing.map((path) => {
    if (!boxesMeet(path.box, boxOf(host))) return path;
    let runs = null;
    for (let i = 0; i < path.segmentCount; i++) {
      const xy = path.segment(i);
      if (!spans(xy, point) || !isInLine(host, xy) || !isInLine(host, xy.subarray(2))) continue;
      runs ??= path.runs();
      runs[i].push(...addedTo(xy, runs[i].at(-1), runs[i + 1][0]));
    }
    return runs ? Path.through(path, runs.flat()) : path;
  });
}

/** Without the added vertices that no junction needs any more. */
function withoutStrayVertices(drawing) {
  const isJunction = ([x, y]) =>
    drawing.paths.some((path) =>
      path.verticesIn([x, y, x, y]).some((i) => !path.hasAdded || !path.runs()[i][0][ADDED]),
    );
  const tidy = drawing.map((path) => {
    if (!path.hasAdded) return path;
    const [kept, junctions] = [[], []]; // the junctions are those since the last vertex of its own
    for (const vertex of path.vertices()) {
      if (vertex[ADDED]) {
        if (isJunction(vertex)) junctions.push(vertex);
        continue;
      }
      const onChord = (at) => liesOn([...kept.at(-1).slice(0, 2), vertex[0], vertex[1]], at);
      kept.push(...(junctions.every(onChord) ? [] : junctions), vertex);
      junctions.length = 0;
    }
    const made = Path.through(path, kept);
    return [loaded.paths[path.origin], path].find((same) => made.equals(same)) ?? made;
  });
  return tidy.equals(loaded) ? loaded : tidy;
}

/**
 * A maze's reader joins the walls of neighbouring cells into one segment. Of the segment selected
 * last, this is the wall of the cell that was clicked; null if it is no such segment.
 */
function wallCell({ drawing, selected, clicked }) {
  if (!selected.length || !clicked) return null;
  const { path, xy } = drawing.segment(selected.at(-1));
  const axis = [0, 1].find((along) => xy[1 - along] === xy[3 - along]);
  if (isDrawn(path.feature) || !payload.saving.files[path.file].isMaze || axis === undefined)
    return null;
  const [low, high] = [xy[axis], xy[axis + 2]].sort((a, b) => a - b);
  const start = clamp(Math.floor(clicked[axis]), Math.floor(low), Math.ceil(high) - 1);
  return xy.map((value, i) => (i % 2 === axis ? clamp(value, start, start + 1) : value));
}
