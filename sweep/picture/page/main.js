// The page's state, and the wiring between its parts.
"use strict";

const state = {
  drawing: Drawing.loaded(),
  result: payload.result && new Result(payload.result),
  hidden: new Set(), // the marks that are filtered out
  search: null,
  shown: null, // the rows that pass those two
  feature: null, // the one whose results alone are listed
  row: null, // the chosen result
  place: null, // the row that was chosen last, from which ↑ and ↓ go on
  selected: [], // the numbers of at most two segments, the newest last
  clicked: null, // the point of the map that was clicked last
  snap: false,
  anchor: null, // the start of the segment being drawn
  cursor: null, // where a click or a drag would act
  digits: 6, // of the coordinates in the list
};

const camera = new Camera(() => frames.request("follow"));
const frames = new Frames(camera, state);
const sidebar = new Sidebar(state, toggleKind);
const list = new List(state, goToRow);
const goToPart = (xy) => camera.jump(closeUp(camera, xy));
const card = new Card(state, { part: goToPart, feature: listFeature });
const repaint = () => frames.request("paint");
const listeners = { selection: selectionChanged, attributes: filterChanged, map: repaint };
const editor = payload.editable ? new Editor(state, camera, listeners) : null;
const engine = editor && new Engine(state, editor, resultChanged);

function resultChanged(result) {
  Object.assign(state, { result, row: null });
  filterChanged();
}

function filterChanged() {
  state.search = new Search(byId("search").value, state);
  filterRows();
}

function filterRows() {
  state.shown = new Shown(state);
  if (!state.shown.rows.includes(state.row)) state.row = null;
  selectionChanged();
  repaint();
}

function selectionChanged() {
  sidebar.show();
  list.show();
  card.show();
  list.reveal();
  editor?.showTools();
  engine?.follow();
  frames.request();
}

function toggleKind(mark) {
  if (!state.hidden.delete(mark)) state.hidden.add(mark);
  filterChanged();
}

function searchChanged() {
  Object.assign(state, { feature: null, row: null, selected: [] });
  filterChanged();
  if (!list.rows.includes(state.place)) state.place = null;
  list.scrollTo(0);
}

function select(changes) {
  const { feature, search, selected } = state;
  Object.assign(state, { row: null, selected: [], anchor: null }, changes);
  if (`${selected}` !== `${state.selected}`) repaint();
  if (search.active && feature !== state.feature) filterRows();
  else selectionChanged();
}

function listFeature(feature, selected = []) {
  select({ feature, selected });
  list.scrollTo(0);
}

function chooseRow(row) {
  const listed = state.feature !== null && state.result.involves(row, state.feature);
  select({ row, place: row, feature: listed ? state.feature : null });
}

function goToRow(row) {
  if (row === undefined) return;
  chooseRow(row);
  camera.jump(viewOfRow(camera, state, row));
}

function click(pixel) {
  if (editor?.tool === "draw") return editor.draw(pixel);
  const { row, segment } = pick(camera, state, pixel);
  state.clicked = camera.toMap(pixel);
  if (row !== undefined) return (state.result.mark(row).close_up ? goToRow : chooseRow)(row);
  if (segment === undefined) return select({ feature: null });
  const others = editor ? state.selected.filter((each) => each !== segment) : [];
  listFeature(state.drawing.segment(segment).path.feature, [...others.slice(-1), segment]);
}

function point(pixel, dragging) {
  if (editor && !dragging) byId("overlay").style.cursor = editor.hover(pixel);
  const place = state.cursor ?? (pixel && camera.roundedPoint(pixel, 0.2));
  byId("position").textContent = place ? pointText(place) : "";
  if (editor) frames.request();
}

/** Gives up the innermost thing: a drag or a first click, the card, then the chosen feature. */
function back() {
  if (editor?.cancel()) return;
  select(byId("details").hidden ? { feature: null } : {});
}

function showMatches() {
  const { features } = state.search;
  if (features.size) camera.jump(viewOfFeatures(camera, state.drawing, features));
}

function stopSearch() {
  byId("search").value = "";
  byId("search").blur();
  filterChanged();
}

// A button runs the action that has its id, and `actionFor` names those of the keys.
const actions = {
  "zoom-in": () => camera.zoom(2),
  "zoom-out": () => camera.zoom(1 / 2),
  fit: () => camera.jump(wholeView(camera, state.drawing)),
  left: () => camera.pan(80, 0),
  right: () => camera.pan(-80, 0),
  up: () => camera.pan(0, 80),
  down: () => camera.pan(0, -80),
  next: () => goToRow(list.next(1) ?? list.rows.at(-1)),
  previous: () => goToRow(list.next(-1) ?? list.rows[0]),
  first: () => goToRow(list.rows[0]),
  last: () => goToRow(list.rows.at(-1)),
  find: () => byId("search").select(),
  "show-matches": showMatches,
  "stop-search": stopSearch,
  "stop-typing": () => document.activeElement.blur(),
  "list-all": () => select({ row: state.row, feature: null }),
  close: () => select({}),
  back,
  ...editor?.actions,
};

const VIEW_KEYS = { "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", f: "fit", "/": "find" };
const LIST_KEYS = { arrowdown: "next", arrowup: "previous" };
const END_KEYS = { home: "first", end: "last" };
const PAN_KEYS = { arrowleft: "left", arrowright: "right", arrowup: "up", arrowdown: "down" };
const SEARCH_KEYS = { ...LIST_KEYS, enter: "show-matches", escape: "stop-search" };
const EDIT_KEYS = { v: "select", d: "draw", s: "snap", delete: "delete", backspace: "delete" };

/** ↑ and ↓ step through the list. They pan only with Shift, or if the list is empty. */
function actionFor(event, hasRows) {
  const key = event.key.toLowerCase();
  const typing = event.target instanceof HTMLInputElement;
  if (event.altKey || event.isComposing) return undefined;
  if (event.ctrlKey || event.metaKey) {
    const history = typing ? {} : { z: event.shiftKey ? "redo" : "undo", y: "redo" };
    return { ...history, s: "save" }[key];
  }
  if (event.target.id === "search") return SEARCH_KEYS[key];
  if (typing || event.target.id === "format") return key === "escape" ? "stop-typing" : undefined;
  if (event.shiftKey && EDIT_KEYS[key] === "delete") return "delete-whole";
  const listKeys = hasRows && !event.shiftKey ? { ...LIST_KEYS, ...END_KEYS } : {};
  return { ...VIEW_KEYS, ...PAN_KEYS, ...EDIT_KEYS, ...listKeys, escape: "back" }[key];
}

function pressKey(event) {
  if (editor?.startsName(event)) return;
  const action = actions[actionFor(event, list.rows.length > 0)];
  if (!action) return;
  event.preventDefault();
  action();
}

function measure() {
  camera.width = byId("stage").clientWidth || 1;
  camera.height = byId("stage").clientHeight || 1;
  repaint();
}

function applyTheme() {
  byId("stage").style.background = shade(look.paper);
  filterChanged();
}

measure();
camera.jump(wholeView(camera, state.drawing));
// The list shows places to about a thousandth of a pixel of the whole view.
const farthest = Math.max(Math.abs(camera.x), Math.abs(camera.y), camera.unit * camera.width);
state.digits = clamp(Math.ceil(Math.log10(farthest / camera.unit)) + 3, 6, 17);
applyTheme();

for (const [id, action] of Object.entries(actions)) byId(id)?.addEventListener("click", action);
byId("search").addEventListener("input", searchChanged);
watchGestures(byId("overlay"), camera, { click, point, grab: (at) => editor?.grab(at) });
addEventListener("keydown", pressKey);
darkScreen.addEventListener("change", applyTheme);
new ResizeObserver(measure).observe(byId("stage"));
