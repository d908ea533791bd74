// The page's state, and the actions that change it.

const state = {
  drawing: loaded,
  result: payload.result && new Result(payload.result),
  hidden: look.marks.map(() => false), // for each mark, whether it is filtered out
  text: "", // to search for
  feature: null, // the one whose results alone are listed
  row: null, // the chosen result
  place: -1, // the row that was chosen last, from which ↑ and ↓ go on
  selected: [], // the numbers of at most two segments, the newest last
  clicked: null, // the point of the map that was clicked last
  digits: 6, // of the coordinates in the list
  // Only the canvas has these.
  tool: null,
  snap: false,
  anchor: null, // the start of the segment being drawn
  pair: null, // the engine's verdict on the selected segments
  notice: "", // about the last edit
  // These follow from the others.
  search: null,
  shown: null, // the rows that pass the search and the filter
  listed: null, // those of them that involve `feature`
};
const editor = payload.editable ? new Editor() : null;

/** Changes the state, works out again what depends on the changes, and shows it all. */
function update(changes) {
  const before = { ...state };
  const changed = (...names) => names.some((name) => state[name] !== before[name]);
  const { drawing, result, feature } = Object.assign(state, changes);
  if (!state.search || changed("text", "result") || drawing.given !== before.drawing.given)
    state.search = searchFor(state);
  if (changed("search", "hidden") || (state.search.active && changed("feature")))
    state.shown = shownRows(state);
  const { rows } = state.shown;
  if (changed("shown", "feature"))
    state.listed = feature === null ? rows : rows.filter((row) => result.involves(row, feature));
  if (!rows.includes(state.row)) state.row = null;
  showCard(state);
  editor?.showTools(state);
  showSidebar(state);
  const reselected = `${state.selected}` !== `${before.selected}`;
  if (reselected || changed("row")) byId("card-body").scrollTop = 0;
  requestFrame(reselected || changed("shown", "drawing", "snap") ? "paint" : "overlay");
}

const select = (changes) => update({ row: null, selected: [], anchor: null, ...changes });

function listFeature(feature, selected = []) {
  select({ feature, selected });
  revealRow(0);
}

function chooseRow(row) {
  const feature = state.result.involves(row, state.feature) ? state.feature : null;
  select({ row, place: row, feature });
}

function goToRow(row) {
  if (row === undefined) return;
  chooseRow(row);
  camera.jump(viewOfRow(state.result, row));
}

function searchChanged() {
  select({ text: byId("search").value, feature: null });
  if (!state.listed.includes(state.place)) state.place = -1;
  revealRow(0);
}

function showMatches() {
  const found = new Drawing(state.drawing.pathsOf(state.search.features));
  if (found.segmentCount) camera.jump(camera.framing(found.box, closeUnit()));
}

/** Gives up the innermost thing: a search, a drag or a first click, the card, then the feature. */
function back() {
  const field = document.activeElement;
  if (isField(field)) field.blur();
  if (field.id === "search") update({ text: (field.value = "") });
  else if (!editor?.cancel()) select(byId("details").hidden ? { feature: null } : {});
}

// A button runs the action that has its id, and `actionFor` names those of the keys.
const actions = {
  "zoom-in": () => camera.zoom(2),
  "zoom-out": () => camera.zoom(1 / 2),
  fit: () => camera.jump(wholeView()),
  left: () => camera.pan(80, 0),
  right: () => camera.pan(-80, 0),
  up: () => camera.pan(0, 80),
  down: () => camera.pan(0, -80),
  next: () => goToRow(nextRow(1)),
  previous: () => goToRow(nextRow(-1)),
  first: () => goToRow(state.listed[0]),
  last: () => goToRow(state.listed.at(-1)),
  find: () => byId("search").select(),
  "show-matches": showMatches,
  "list-all": () => select({ row: state.row, feature: null }),
  close: () => select({}),
  back,
  ...editor?.actions,
};

/** While a vertex is held, the only action is to give it up. */
function run(name) {
  if (!byId(name)?.disabled && (!editor?.held || name === "back")) actions[name]();
}

const isField = (target) => target.matches("input, textarea, select");

const VIEW_KEYS = { "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", f: "fit", "/": "find" };
const LIST_KEYS = { arrowdown: "next", arrowup: "previous" };
const END_KEYS = { home: "first", end: "last" };
const PAN_KEYS = { arrowleft: "left", arrowright: "right", arrowup: "up", arrowdown: "down" };
const SEARCH_KEYS = { ...LIST_KEYS, enter: "show-matches" };
const EDIT_KEYS = { v: "select", d: "draw", s: "snap", delete: "delete", backspace: "delete" };

/** ↑ and ↓ step through the list. They pan only with Shift, or if the list is empty. */
function actionFor(event) {
  const key = event.key.toLowerCase();
  const typing = isField(event.target) && event.target.id !== "format";
  if (event.altKey || event.isComposing) return undefined;
  if (key === "escape") return "back";
  if (event.ctrlKey || event.metaKey) {
    const history = typing ? {} : { z: event.shiftKey ? "redo" : "undo", y: "redo" };
    return { ...history, s: "save" }[key];
  }
  if (event.target.id === "search") return SEARCH_KEYS[key];
  if (isField(event.target)) return undefined;
  if (event.shiftKey && EDIT_KEYS[key] === "delete") return "delete-whole";
  const listKeys = state.listed.length && !event.shiftKey ? { ...LIST_KEYS, ...END_KEYS } : {};
  return { ...VIEW_KEYS, ...PAN_KEYS, ...EDIT_KEYS, ...listKeys }[key];
}

function pressKey(event) {
  const name = actionFor(event);
  if (editor?.takesLetter(event) || !actions[name]) return;
  event.preventDefault();
  run(name);
}

function measure() {
  camera.width = byId("stage").clientWidth || 1;
  camera.height = byId("stage").clientHeight || 1;
  requestFrame("paint");
}

function applyTheme() {
  byId("stage").style.background = shade(look.paper);
  update({});
  requestFrame("paint");
}

measure();
camera.jump(wholeView());
// The list shows places to about a thousandth of a pixel of the whole view.
const farthest = Math.max(Math.abs(camera.x), Math.abs(camera.y), camera.unit * camera.width);
state.digits = clamp(Math.ceil(Math.log10(farthest / camera.unit)) + 3, 6, 17);
buildSidebar();
applyTheme();

for (const name of Object.keys(actions)) byId(name)?.addEventListener("click", () => run(name));
byId("search").oninput = searchChanged;
sidebar.onscroll = showRows;
darkScreen.onchange = applyTheme;
addEventListener("keydown", pressKey);
watchGestures(byId("overlay"));
new ResizeObserver(measure).observe(byId("stage"));
new ResizeObserver(() => revealRow()).observe(sidebar);
