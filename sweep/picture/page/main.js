// The page's state, and the wiring between its parts.
"use strict";

const state = {
  drawing: Drawing.loaded(),
  result: payload.result && new Result(payload.result),
  hidden: new Set(), // the marks that are filtered out
  row: null, // the chosen result
  selected: [], // the numbers of at most two segments, the newest last
  snap: false,
  anchor: null, // the start of the segment being drawn
  cursor: null, // where a click or a drag would act
  busy: false, // the result is of an earlier drawing
  failure: null,
  digits: 6, // of the coordinates in the list
};

const camera = new Camera(() => repaint("follow"));
const mapLayer = new MapLayer(byId("map"), camera, state);
const overlay = new Pen(byId("overlay"), camera);
const sidebar = new Sidebar(state, filterChanged, flyToRow);
const editor = payload.editable
  ? new Editor(state, camera, {
      drawing: drawingChanged,
      selection: selectionChanged,
      grid: () => repaint("paint"),
    })
  : null;

const due = new Set();

/** Repaints the overlay in the next frame, and has the map "paint" or "follow" too if asked. */
function repaint(need = "overlay") {
  if (!due.size) requestAnimationFrame(paintFrame);
  due.add(need);
}

function paintFrame() {
  const [paint, follow] = [due.has("paint"), due.has("follow")];
  due.clear();
  if (paint) mapLayer.paint();
  else if (follow) mapLayer.follow();
  paintOverlay(overlay, state);
  const { length } = camera.roundLength(60);
  byId("scale").textContent = length;
  byId("scale").style.width = `${length / camera.unit}px`;
}

const askIntersections = asker("intersections", {
  answer: (answer, latest) =>
    resultChanged({ result: new Result(answer), busy: !latest, failure: null }),
  failure: (failure) => resultChanged({ result: null, busy: false, failure }),
});

const askPair = asker("pair", {
  answer: (pair) => showPair(state.selected.length === 2 ? pair : null),
  failure: () => showPair(null),
});

function drawingChanged() {
  state.busy = true;
  askIntersections(() => state.drawing.packed());
  sidebar.showStatus();
  repaint("paint");
}

function resultChanged(changes) {
  Object.assign(state, changes, { row: null });
  sidebar.show();
  showDetails(state, deselect);
  repaint("paint");
}

function filterChanged() {
  if (state.row !== null && state.hidden.has(state.result.marks[state.row])) deselect();
  repaint("paint");
}

function selectionChanged() {
  const ends = state.selected.flatMap((number) => [...state.drawing.segment(number).xy]);
  if (ends.length === 8) askPair(() => ({ vertices: pack(Float64Array.from(ends)) }));
  else showPair(null);
  showDetails(state, deselect);
  sidebar.reveal();
  editor?.showTools();
  repaint();
}

function select(row, selected) {
  Object.assign(state, { row, selected, anchor: null });
  selectionChanged();
}

function deselect() {
  select(null, []);
}

function click(pixel) {
  if (editor?.tool === "draw") return editor.draw(pixel);
  // On the canvas, a click on an overlap selects the segments that make it.
  const row = rowAt(camera, state, pixel, !editor);
  const segment = row === null ? segmentAt(camera, state, pixel) : null;
  if (segment === null) return select(row, []);
  const others = editor ? state.selected.filter((each) => each !== segment) : [];
  select(null, [...others.slice(-1), segment]);
}

function hover(pixel) {
  byId("overlay").style.cursor = editor?.hover(pixel) ?? "";
  const point = state.cursor ?? (pixel && camera.roundedPoint(pixel, 0.2));
  byId("position").textContent = point ? pointText(point) : "";
  if (editor) repaint();
}

function wholeView() {
  const box = state.drawing.segmentCount ? state.drawing.box : [0, 0, 0, 0];
  return camera.framing(box, Math.max(1 / 36, Math.abs(box[0]) * 1e-9, Math.abs(box[1]) * 1e-9));
}

/** Comes near enough to tell the row from its surroundings, more so on a larger map. */
function flyToRow(row) {
  select(row, []);
  const near = wholeView().unit / Math.max(Math.sqrt(state.drawing.segmentCount) / 6, 1.5);
  const view = camera.framing(boxOf(state.result.shape(row)), 0);
  camera.fly({ ...view, unit: Math.max(2 * view.unit, Math.min(near, camera.unit)) });
}

const viewActions = {
  "zoom-in": () => camera.zoom(2),
  "zoom-out": () => camera.zoom(1 / 2),
  fit: () => camera.fly(wholeView()),
};

const viewKeys = {
  "+": viewActions["zoom-in"],
  "=": viewActions["zoom-in"],
  "-": viewActions["zoom-out"],
  f: viewActions.fit,
  escape: () => (state.anchor ? select(null, state.selected) : deselect()),
  arrowleft: () => camera.pan(80, 0),
  arrowright: () => camera.pan(-80, 0),
  arrowup: () => camera.pan(0, 80),
  arrowdown: () => camera.pan(0, -80),
};

function pressKey(event) {
  if (event.defaultPrevented || event.altKey) return;
  const key = event.key.toLowerCase();
  const command = event.ctrlKey || event.metaKey;
  const edits = command
    ? { z: event.shiftKey ? "redo" : "undo", y: "redo", s: "save" }
    : { v: "select", d: "draw", s: "snap", delete: "delete", backspace: "delete" };
  if (editor && edits[key]) editor.run(edits[key]);
  else if (!command && viewKeys[key]) viewKeys[key]();
  else return;
  event.preventDefault();
}

function measure() {
  camera.width = byId("stage").clientWidth || 1;
  camera.height = byId("stage").clientHeight || 1;
  repaint("paint");
}

function applyTheme() {
  document.body.style.setProperty("--paper", shade(look.paper));
  sidebar.show();
  showDetails(state, deselect);
  repaint("paint");
}

measure();
camera.jump(wholeView());
// The list shows places to about a thousandth of a pixel of the whole view.
const farthest = Math.max(Math.abs(camera.x), Math.abs(camera.y), camera.unit * camera.width);
state.digits = clamp(Math.ceil(Math.log10(farthest / camera.unit)) + 3, 6, 17);
applyTheme();
editor?.showTools();
if (editor) drawingChanged();

for (const [id, action] of Object.entries(viewActions)) byId(id).onclick = action;
watchGestures(byId("overlay"), camera, { click, hover, grab: (pixel) => editor?.grab(pixel) });
addEventListener("keydown", pressKey);
darkScreen.addEventListener("change", applyTheme);
new ResizeObserver(measure).observe(byId("stage"));
