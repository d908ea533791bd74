// Paints the map on two canvases: the lines and the marks on one, and on an overlay what is
// selected or being drawn.

const GRID_PIXELS = 22;
const mapPen = new Pen(byId("map"));
const overlayPen = new Pen(byId("overlay"));
const frame = {
  due: new Set(), // what the next one is asked for
  painted: null, // the view of the map's last painting, and the milliseconds that it took
  timer: 0,
};

/** Paints the overlay in the next frame. The map may need to "paint" or to "follow" too. */
function requestFrame(need) {
  if (!frame.due.size) requestAnimationFrame(paintFrame);
  frame.due.add(need);
}

function paintFrame() {
  const { due, painted } = frame;
  frame.due = new Set();
  if (due.has("paint") || (due.has("follow") && painted.cost < 12)) paintMap();
  else if (due.has("follow")) slideMap(painted);
  paintOverlay(overlayPen);
  const { length } = camera.roundLength(50);
  byId("scale").textContent = input.inDegrees ? `${length}°` : length;
  byId("scale").style.width = `${length / camera.unit}px`;
}

/** Where painting is slow, the old picture slides until the camera rests. */
function slideMap({ centre, unit }) {
  const scale = unit / camera.unit;
  const [left, top] = camera.toScreen(centre).map((at, axis) => at - camera.centre[axis] * scale);
  byId("map").style.transform = `translate(${left}px, ${top}px) scale(${scale})`;
  clearTimeout(frame.timer);
  frame.timer = setTimeout(paintMap, 110);
}

function paintMap() {
  const { drawing, result, shown, selected, snap } = state;
  const start = performance.now();
  byId("map").style.transform = "";
  mapPen.clear();
  if (snap) paintGrid(mapPen);
  for (const row of shown.rows)
    if (result.isArea(row)) mapPen.fill(result.paths(row), result.mark(row).colour);
  const segmentsInSight = paintLines(mapPen);
  for (const [which, number] of selected.entries())
    mapPen.stroke([drawing.segment(number).xy], look.selected[which], { width: 2.6 });
  for (const [number, rows] of [...shown.rowsByMark.entries()].reverse())
    if (rows.length) paintMarks(mapPen, look.marks[number], rows);
  // The canvas does much of its work after this returns, so the amount drawn counts too.
  const cost = performance.now() - start + segmentsInSight / 1000;
  frame.painted = { centre: [camera.x, camera.y], unit: camera.unit, cost };
}

function paintGrid({ context, visible }) {
  const { length } = camera.roundLength(GRID_PIXELS);
  const places = (low, high) => {
    const count = Math.min((high - low) / length + 1, 1000);
    return Array.from({ length: count }, (_, i) => (Math.ceil(low / length) + i) * length);
  };
  context.fillStyle = shade(look.grid);
  for (const x of places(visible[0], visible[2]))
    context.fillRect(Math.round(camera.screenX(x) - 0.5), 0, 1, camera.height);
  for (const y of places(visible[1], visible[3]))
    context.fillRect(0, Math.round(camera.screenY(y) - 0.5), camera.width, 1);
}

/** A size that is `few` for up to 10 ** low things, `many` from 10 ** high, and blends between. */
function byCrowd(count, low, high, few, many) {
  return few + (many - few) * clamp((Math.log10(count + 1) - low) / (high - low), 0, 1);
}

/** Returns how many segments are in sight. */
function paintLines(pen) {
  const paths = state.drawing.paths.filter((path) => boxesMeet(path.box, pen.visible));
  const count = paths.reduce((sum, path) => sum + path.segmentCount, 0);
  // A canvas has a far quicker way to draw lines of at most one device pixel.
  const width = count > 20000 ? 1 / devicePixelRatio : byCrowd(count, 2, 4, 2, 1);
  const stroke = (some, style) => {
    for (const [file, own] of Map.groupBy(some, (path) => path.file))
      pen.stroke(linesOf(own), lineColour(file), style);
  };
  // What a search finds stands out from the rest.
  const { active, features } = state.search;
  const found = active ? paths.filter((path) => features.has(path.feature)) : [];
  stroke(paths, { width, opacity: active ? 0.25 : 1 });
  stroke(found, { width: count > 20000 && found.length > paths.length / 10 ? width : 2.4 });
  return count;
}

function paintMarks(pen, mark, rows) {
  const { pixels, count } = pixelsInSight(rows, mark.both_ends);
  const size = byCrowd(count, 1.8, 3.6, 1, 0.34);
  const width = mark.width * size;
  const dashes = mark.dashed ? [width, 3 * width] : [];
  const lines = width ? rows.flatMap((row) => state.result.paths(row)) : [];
  pen.stroke(lines, mark.colour, { width, dashes });
  if (mark.glyph) pen.stamp(pixels, mark, size);
}

/** Where the rows' glyphs go. Glyphs within 3 pixels would hide each other, so one is drawn. */
function pixelsInSight(rows, bothEnds) {
  const bySquare = new Map();
  let count = 0;
  const add = (points, i) => {
    const x = camera.screenX(points[2 * i]);
    const y = camera.screenY(points[2 * i + 1]);
    if (!(x > -9 && x < camera.width + 9 && y > -9 && y < camera.height + 9)) return;
    const square = (Math.floor(y / 3) << 14) + Math.floor(x / 3);
    if (!bySquare.has(square)) bySquare.set(square, [x, y]);
    count++;
  };
  for (const row of rows) {
    add(state.result.places, row);
    if (bothEnds) add(state.result.shape(row).subarray(-2), 0);
  }
  return { pixels: bySquare.values(), count };
}

// ---- The overlay

const [ACCENT] = look.selected;
const glow = (lines, opacity) => overlayPen.stroke(lines, ACCENT, { width: 9, opacity });

function paintOverlay(pen) {
  const { drawing, feature, row } = state;
  pen.clear();
  if (feature !== null) glow(linesOf(drawing.pathsOf(new Set([feature]))), 0.2);
  if (row !== null) paintRow(pen, state);
  editor?.paint(pen);
}

/** A glow on the row's features, stronger on its own segments. A gap gets none, to look open. */
function paintRow(pen, { drawing, result, row }) {
  const segments = [...result.segments(row)].flatMap((number) => drawing.segment(number) ?? []);
  glow(linesOf(drawing.pathsOf(new Set(result.features(row)))), 0.16);
  glow([...(result.mark(row).dashed ? [] : result.paths(row)), ...linesOf(segments)], 0.24);
  // Each part of an area is ringed, since it may be too small to see.
  const parts = result.shells(row);
  for (const point of parts.length > 1 ? parts : result.ends(row)) pen.circle(point, 13);
}
