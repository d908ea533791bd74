// The mouse, pen and fingers: their pans, zooms, clicks and drags, and what lies under them.
// Distances here are in pixels, and decide nothing but a click.

// A press is still a click after it has slipped so many pixels.
const SLIP = { mouse: 7, pen: 9, touch: 12 };
const REACH = matchMedia("(pointer: coarse)").matches ? 14 : 9;

const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** A drag moves the camera, unless the editor finds a vertex to hold at its start. */
function watchGestures(surface) {
  const pointers = new Map();
  let press = null; // where the first pointer went down, until it has moved too far for a click
  let holding = false;

  const pixelOf = (event) => {
    const { left, top } = surface.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };

  surface.onpointerdown = (event) => {
    if (event.button > 1) return;
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(event));
    press = pointers.size === 1 && event.button === 0 ? pixelOf(event) : null;
    // A second finger means a pinch.
    if (holding) editor.cancel();
    holding = false;
  };

  surface.onpointermove = (event) => {
    const pixel = pixelOf(event);
    const before = pointers.get(event.pointerId);
    if (!before) return hover(pixel);
    if (press && apart(pixel, press) < (SLIP[event.pointerType] ?? SLIP.mouse)) return;
    if (press) holding = editor?.grab(press);
    press = null;
    pointers.set(event.pointerId, pixel);
    if (holding) return editor.drag(pixel);
    camera.pan((pixel[0] - before[0]) / pointers.size, (pixel[1] - before[1]) / pointers.size);
    const other = [...pointers.values()].find((each) => each !== pixel);
    if (!other) return;
    const middle = pixel.map((at, axis) => (at + other[axis]) / 2);
    camera.zoom((apart(pixel, other) + 1) / (apart(before, other) + 1), middle);
  };

  surface.onpointerup = surface.onpointercancel = (event) => {
    if (!pointers.delete(event.pointerId)) return;
    if (event.type === "pointercancel") editor?.cancel();
    else if (press) click(press);
    else if (holding) editor.drop();
    [press, holding] = [null, false];
  };

  surface.onpointerleave = () => hover(null);

  surface.onwheel = (event) => {
    event.preventDefault();
    // A pinch on a touchpad comes as a wheel with Ctrl, in small steps.
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    camera.zoom(2 ** (-clamp(pixels, -300, 300) / 300), pixelOf(event));
  };
}

function showPosition(point) {
  byId("position").textContent = point ? pointText(point) : "";
}

function hover(pixel) {
  showPosition(editor?.hover(pixel) ?? (pixel && camera.roundedPoint(pixel, 0.2)));
}

/** Clicks on one spot take what lies there in turn, so that nothing is out of reach. */
function click(pixel) {
  if (state.tool === "draw") return editor.draw(pixel);
  const { result, drawing, selected, clicked } = state;
  const choices = choicesAt(pixel);
  const isChosen = ({ row, segment }) =>
    row === undefined ? segment === selected.at(-1) : row === state.row;
  const again = clicked && apart(pixel, camera.toScreen(clicked)) < REACH / 2;
  const turn = again ? (choices.findIndex(isChosen) + 1) % choices.length : 0;
  const { row, segment } = choices[turn] ?? {};
  state.clicked = camera.toMap(pixel);
  if (row !== undefined) return (result.mark(row).close_up ? goToRow : chooseRow)(row);
  if (segment === undefined) return select({ feature: null });
  const others = editor ? selected.filter((each) => each !== segment) : [];
  listFeature(drawing.segment(segment).path.feature, [...others.slice(-1), segment]);
}

/** From a pixel to the straight line from the point at xy[i] to that at xy[j]. */
function pixelsTo([x, y], xy, i, j = i) {
  const x0 = camera.screenX(xy[i]);
  const y0 = camera.screenY(xy[i + 1]);
  const dx = camera.screenX(xy[j]) - x0;
  const dy = camera.screenY(xy[j + 1]) - y0;
  const along = clamp(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy) || 0, 0, 1);
  return Math.hypot(x0 + along * dx - x, y0 + along * dy - y);
}

/** From a pixel to some polylines as they are drawn. */
function pixelsToLines(pixel, lines) {
  let least = Infinity;
  for (const xy of lines)
    for (const curve of curvesOf(xy, camera.unit, camera.boxAround(pixel, REACH)))
      for (let i = 0; i + 2 < curve.length; i += 2)
        least = Math.min(least, pixelsTo(pixel, curve, i, i + 2));
  return least;
}

/** Of some choices, those within reach, the nearest first. */
function withinReach(choices, distanceTo) {
  const near = choices.filter((choice) => distanceTo(choice) < REACH);
  const measured = near.map((choice) => [distanceTo(choice), choice]);
  return measured.sort(([a], [b]) => a - b).map(([, choice]) => choice);
}

/** What a click may mean, the likeliest first: each is a `{ row }` or a `{ segment }`. */
function choicesAt(pixel) {
  const { result, shown, drawing } = state;
  const having = (part) => shown.rows.filter((row) => result.mark(row)[part]);
  const glyphs = withinReach(
    having("glyph"),
    (row) => pixelsTo(pixel, result.places, 2 * row) * 0.7,
  );
  const strokes = withinReach(having("width"), (row) => pixelsToLines(pixel, result.paths(row)));
  const rows = [...new Set([...glyphs, ...strokes])].map((row) => ({ row }));
  const segments = segmentsAt(drawing, pixel).map((segment) => ({ segment }));
  // On the canvas, segments come first where they lie wholly under a mark: a point, or an overlap.
  const points = segments.filter(({ segment }) => drawing.segment(segment).path.isPoint);
  if (editor && (points.length || !glyphs.length))
    return [...new Set([...points, ...segments]), ...rows];
  const inArea = (row) => result.isArea(row) && overlayPen.encloses(result.paths(row), pixel);
  const areas = shown.rows.filter((row) => inArea(row) && !strokes.includes(row));
  return [...rows, ...segments, ...areas.map((row) => ({ row }))];
}

/** The numbers of the segments within reach, the nearest first. */
function segmentsAt(drawing, pixel) {
  const box = camera.boxAround(pixel, REACH);
  const numbers = [];
  drawing.paths.forEach((path, p) => {
    if (!boxesMeet(path.box, box)) return;
    for (let i = 0; i < path.segmentCount; i++)
      if (pixelsToLines(pixel, [path.segment(i)]) < REACH)
        numbers.push(drawing.firstSegments[p] + i);
  });
  return withinReach(numbers, (number) => pixelsToLines(pixel, [drawing.segment(number).xy]));
}
