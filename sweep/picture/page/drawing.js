// The lines, as paths in reading order. An edit makes a new Drawing that shares the other paths.

/** Least x, least y, greatest x and greatest y of flat coordinates. */
function boxOf(xy) {
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  for (let i = 0; i < xy.length; i++) {
    const axis = i & 1;
    if (xy[i] < box[axis]) box[axis] = xy[i];
    if (xy[i] > box[axis + 2]) box[axis + 2] = xy[i];
  }
  return box;
}

const boxesMeet = (a, b) => a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];
const linesOf = (paths) => paths.map(({ xy }) => xy);
const isName = ([name]) => name.toLowerCase() === "name";
const samePoint = (a, b) => a[0] === b[0] && a[1] === b[1];

// A full vertex is x, y, Z, M, and 1 if only a junction put it there. NaN is a missing Z or M.
const FULL = 5;
const ADDED = 4;
const fullVertex = ([x, y]) => [x, y, NaN, NaN, 0];

class Path {
  /**
   * `origin` is the position of the loaded path that this one is, or was edited from; -1 if drawn.
   * `xy` is what is drawn and swept. It repeats no vertex, but a lone point is there twice.
   * `stored` has the full vertices, repeated ones too; it is dropped if `xy` tells all of that.
   */
  constructor({ feature, origin }, xy, stored) {
    const isPlain = (value, i) => i % FULL < 2 || (i % FULL === ADDED ? !value : isNaN(value));
    if (stored && stored.length / FULL <= xy.length / 2 && stored.every(isPlain)) stored = null;
    Object.assign(this, { feature, origin, xy, stored, file: fileOf(feature), box: drawnBox(xy) });
    this.segmentCount = xy.length / 2 - 1;
  }

  /** Of full vertices. `xy` drops repeats as the engine does, so both number the segments alike. */
  static through(like, vertices) {
    const stored = new Float64Array(FULL * vertices.length);
    vertices.forEach((vertex, i) => stored.set(vertex, FULL * i));
    // No end may be taken away with a junction.
    stored[ADDED] = stored[stored.length - 1] = 0;
    const distinct = vertices.filter((vertex, i) => !i || !samePoint(vertex, vertices[i - 1]));
    const ends = distinct.length > 1 ? distinct : [distinct[0], distinct[0]];
    const xy = new Float64Array(2 * ends.length).map((_, i) => ends[i >> 1][i & 1]);
    return new Path(like, xy, stored);
  }

  get closed() {
    return this.segmentCount > 1 && samePoint(this.xy, this.xy.subarray(-2));
  }

  get isPoint() {
    return this.segmentCount === 1 && samePoint(this.xy, this.xy.subarray(-2));
  }

  get hasAdded() {
    return Boolean(this.stored?.some((value, i) => i % FULL === ADDED && value));
  }

  vertex(i) {
    return [this.xy[2 * i], this.xy[2 * i + 1]];
  }

  segment(i) {
    return this.xy.subarray(2 * i, 2 * i + 4);
  }

  /** The full vertices, as they are saved. */
  vertices() {
    const { stored: s, xy } = this;
    const vertices = [];
    if (s) for (let i = 0; i < s.length; i += FULL) vertices.push([...s.subarray(i, i + FULL)]);
    else for (let i = 0; i < xy.length; i += 2) vertices.push([xy[i], xy[i + 1], NaN, NaN, 0]);
    return vertices;
  }

  /** The positions in `xy` of the vertices that are in a box. */
  verticesIn(box) {
    const { xy } = this;
    const found = [];
    for (let i = 0, any = boxesMeet(this.box, box); any && i < xy.length; i += 2)
      if (boxesMeet([xy[i], xy[i + 1], xy[i], xy[i + 1]], box)) found.push(i / 2);
    return found;
  }

  /** For each vertex of `xy`, the full vertices at it: several where the file repeats one. */
  runs() {
    const runs = [];
    for (const vertex of this.vertices()) {
      if (!runs.length || !samePoint(vertex, runs.at(-1)[0])) runs.push([]);
      runs.at(-1).push(vertex);
    }
    return this.isPoint ? [runs[0], runs[0].slice(-1)] : runs;
  }

  equals(other) {
    const same = (a, b) => a?.length === b?.length && (!a || a.every((v, i) => Object.is(v, b[i])));
    if (this === other || this.feature !== other?.feature) return this === other;
    return same(this.xy, other.xy) && same(this.stored, other.stored);
  }

  /**
   * The vertices that move as one with vertex i: the two ends of a ring, or of a point. The ends of
   * a line that only lie together can be pulled apart.
   */
  twins(i) {
    const last = this.segmentCount;
    const joined = (this.closed || this.isPoint) && roleOf(this) !== "line";
    return joined && i % last === 0 ? [0, last] : [i];
  }

  /** Whether vertex i would land on its neighbour, or on another vertex of its ring. */
  collapses(i, point) {
    const under = this.verticesIn([...point, ...point]);
    return under.some((k) => Math.abs(k - i) === 1 || (this.closed && roleOf(this) !== "line"));
  }

  /** The vertex keeps its Z and M, and so do its repeats. */
  withVertexAt(i, point) {
    const [xy, stored] = [this.xy.slice(), this.stored?.slice()];
    const moved = this.twins(i);
    for (const k of moved) xy.set(point, 2 * k);
    // The full vertex that starts at `at` is vertex k of `xy`.
    for (let at = 0, k = 0; at < stored?.length; at += FULL) {
      if (this.isPoint) k = Math.min(at, 1);
      else if (stored[at] !== this.xy[2 * k] || stored[at + 1] !== this.xy[2 * k + 1]) k++;
      if (moved.includes(k)) stored.set([...point, stored[at + 2], stored[at + 3], 0], at);
    }
    return new Path(this, xy, stored);
  }

  /** What is left without a stretch of segment i: a ring opens there, and any other path parts. */
  without(i, [x0, y0, x1, y1]) {
    const runs = this.runs();
    const cut = (point, k) => (samePoint(point, this.vertex(k)) ? [] : [[fullVertex(point)]]);
    const before = [...runs.slice(0, i + 1), ...cut([x0, y0], i)];
    const after = [...cut([x1, y1], i + 1), ...runs.slice(i + 1)];
    const parts = this.closed ? [[...after, ...before.slice(1)]] : [before, after];
    return parts.map((own) => Path.through(this, own.flat())).filter((path) => !path.isPoint);
  }
}

class Drawing {
  /** `given` maps a drawn feature to the attributes that the user gave it. */
  constructor(paths, given = new Map()) {
    this.paths = paths;
    this.given = given;
    this.firstSegments = offsetsOf(paths.map((path) => path.segmentCount));
    this.segmentCount = this.firstSegments[paths.length];
  }

  static loaded() {
    const xy = unpackLists(input.paths, 2);
    const stored = payload.saving?.stored && unpackLists(payload.saving.stored, FULL);
    const path = (feature, p) => new Path({ feature, origin: p }, xy(p), stored?.(p));
    return new Drawing(Array.from(unpack(input.features, Uint32Array), path));
  }

  equals(other) {
    const given = ({ given }, { feature }) => JSON.stringify(given.get(feature) ?? []);
    const same = (path, p) =>
      path.equals(other.paths[p]) && (path.origin >= 0 || given(this, path) === given(other, path));
    return this.paths.length === other.paths.length && this.paths.every(same);
  }

  get box() {
    return boxOf(this.paths.flatMap((path) => path.box));
  }

  labelOf(feature) {
    if (!isDrawn(feature)) return input.records[feature][0];
    const named = this.attributesOf(feature).find(isName);
    return `${named?.[1] ?? `drawn ${feature - input.records.length + 1}`}`;
  }

  /** In the form that `loadedAttributes` gives. */
  attributesOf(feature) {
    return isDrawn(feature) ? (this.given.get(feature) ?? []) : loadedAttributes(feature);
  }

  /** The paths of a set of features. */
  pathsOf(features) {
    return this.paths.filter((path) => features.has(path.feature));
  }

  /** Each vertex in a box, of the paths that pass a test: its `point` is vertex `i` of path `p`. */
  verticesIn(box, wanted = () => true) {
    return this.paths.flatMap((path, p) =>
      wanted(path) ? path.verticesIn(box).map((i) => ({ p, i, point: path.vertex(i) })) : [],
    );
  }

  /** A segment's path, that path's position p, its own place i in it, and its coordinates. */
  segment(number) {
    let [p, after] = [0, this.firstSegments.length];
    while (after - p > 1) {
      const middle = (p + after) >> 1;
      if (this.firstSegments[middle] <= number) p = middle;
      else after = middle;
    }
    const path = this.paths[p];
    const i = number - this.firstSegments[p];
    return path && { path, p, i, xy: path.segment(i) };
  }

  /** The number of a segment of path p that ends at this point. */
  segmentEndingAt(p, point) {
    const i = this.paths[p].verticesIn([...point, ...point])[0] ?? 0;
    return this.firstSegments[p] + Math.max(i - 1, 0);
  }

  withSegment(start, end) {
    const feature = Math.max(input.records.length, (this.paths.at(-1)?.feature ?? -1) + 1);
    const path = Path.through({ feature, origin: -1 }, [start, end].map(fullVertex));
    // The number may have been that of a line that was deleted, with attributes of its own.
    const given = new Map(this.given);
    given.delete(feature);
    return new Drawing([...this.paths, path], given);
  }

  withAttributes(feature, pairs) {
    return new Drawing(this.paths, new Map(this.given).set(feature, pairs));
  }

  withVertexAt({ p, i }, point) {
    return new Drawing(this.paths.with(p, this.paths[p].withVertexAt(i, point)), this.given);
  }

  /** With each path changed by a function. If it changes none, this is the same drawing. */
  map(change) {
    const paths = this.paths.map(change);
    return paths.every((path, p) => path === this.paths[p]) ? this : new Drawing(paths, this.given);
  }

  /** Without a segment, or only a stretch of it. */
  withoutSegment(number, stretch) {
    const { path, p, i, xy } = this.segment(number);
    return new Drawing(this.paths.toSpliced(p, 1, ...path.without(i, stretch ?? xy)), this.given);
  }

  /** The form in which the server takes a drawing. */
  packed() {
    const xy = new Float64Array(2 * (this.segmentCount + this.paths.length));
    this.paths.forEach((path, p) => xy.set(path.xy, 2 * (this.firstSegments[p] + p)));
    return {
      vertices: pack(xy),
      counts: pack(Uint32Array.from(this.paths, (path) => path.segmentCount + 1)),
      features: pack(Uint32Array.from(this.paths, (path) => path.feature)),
    };
  }
}

const loaded = Drawing.loaded();
