// The question and its summary, the filter by kind, the search box, and the list of results.

const ROW_HEIGHT = 44; // Firefox lays out 17.8 million pixels, which is just enough for 400,000.
const sidebar = byId("sidebar");

/** The parts that never change. */
function buildSidebar() {
  const names = input.files.map((file) => file.name).filter(Boolean);
  const title = names.length ? names : [editor ? "Canvas" : "Segments"];
  byId("title").append(...isolatedList(title, ", "));
  document.title = `${title.join(", ")} · sweep`;
  byId("question").textContent = payload.question;
  for (const mark of look.marks.keys()) {
    // A saved result may have been filtered, so only the canvas can say that a kind has none.
    if (editor ? mark > 3 : !state.result.counts[mark]) continue;
    const onclick = () => update({ hidden: state.hidden.with(mark, !state.hidden[mark]) });
    const properties = { onclick, value: mark, className: "bar", title: "Show or hide" };
    byId("kinds").append(element("button", properties));
  }
}

function showSidebar({ drawing, result, hidden, search, shown, feature }) {
  const size = counted(editor ? drawing.segmentCount : input.segmentCount, "segment");
  byId("summary").textContent = [size, payload.summary].filter(Boolean).join(" · ");
  const notes = [...input.omissions, ...(result?.omissions ?? [])];
  byId("notes").replaceChildren(...notes.map((text) => element("li", {}, text)));
  const stroke = (file) => swatch({ colour: lineColour(file), width: 2 });
  const entry = (_, i) => element("li", { className: "bar" }, stroke(i), isolated(fileName(i)));
  byId("files").replaceChildren(...(input.files.length > 1 ? input.files.map(entry) : []));

  for (const button of byId("kinds").children) {
    const number = button.value;
    const mark = look.marks[number];
    const share = result && search.active && `${grouped(shown.found[number])}${result.scope} of `;
    const all = result ? counted(result.counts[number], mark.name, mark.plural) : mark.plural;
    button.replaceChildren(swatch(mark), (share || "") + all);
    button.ariaPressed = !hidden[number];
  }

  const results = (count) => counted(count, "result") + (result?.scope ?? "");
  byId("matches").hidden = !search.active;
  byId("match-count").textContent =
    `${results(shown.matches)} · ${counted(search.features.size, "feature")} found`;
  byId("show-matches").disabled = !search.features.size;
  byId("chosen").hidden = feature === null;
  const label = feature === null ? "" : isolated(drawing.labelOf(feature));
  byId("chosen-name").replaceChildren(`${results(state.listed.length)} of `, label);
  revealRow();
}

/** The labels of a row's first few features. */
function labelsOf(row) {
  const features = state.result.features(row);
  const labels = Array.from(features.subarray(0, 8), (each) => state.drawing.labelOf(each));
  return element("span", {}, ...isolatedList(labels, " · "), features.length > 8 ? " …" : "");
}

// ---- The list. It scrolls with the sidebar, and only the rows in sight are in the document.

/** The listed row after the reader's place, or before it. It stops at the list's ends. */
function nextRow(way) {
  const { feature, listed } = state;
  // With one feature's results listed, start at the first, unless one was chosen already.
  const place = feature !== null && !listed.includes(state.place) ? -1 : state.place;
  if (way > 0) return listed.find((row) => row > place) ?? listed.at(-1);
  return listed.findLast((row) => row < place) ?? listed[0];
}

/** Scrolls just far enough to show a row, the chosen one by default, and the next two. */
function revealRow(position = state.listed.indexOf(state.row)) {
  byId("list").style.height = `${(state.listed.length || 1) * ROW_HEIGHT}px`;
  const top = byId("list").offsetTop + position * ROW_HEIGHT;
  const least = top + 3 * ROW_HEIGHT - sidebar.clientHeight;
  if (position >= 0)
    sidebar.scrollTop = clamp(sidebar.scrollTop, least, top - byId("finder").offsetHeight);
  showRows();
}

function showRows() {
  const { result, listed, hidden, row } = state;
  const list = byId("list");
  const first = Math.max(Math.floor((sidebar.scrollTop - list.offsetTop) / ROW_HEIGHT) - 4, 0);
  const rows = listed.slice(first, first + Math.ceil(sidebar.clientHeight / ROW_HEIGHT) + 9);
  list.replaceChildren(...rows.map((each, i) => listItem(each, first + i)));
  list.setAttribute("aria-activedescendant", row === null ? "" : `row-${row}`);
  if (!result || listed.length) return;
  const match = `${result.scope} match${hidden.includes(true) ? ", but kinds are hidden" : ""}`;
  list.append(block(faint(`No ${result.name}${result.marks.length ? match : ""}`)));
}

function listItem(row, position) {
  const { result, digits } = state;
  const point = Array.from(result.place(row), (value) => Number(value.toPrecision(digits)));
  const item = element(
    "div",
    { id: `row-${row}`, className: "row", role: "option", onclick: () => goToRow(row) },
    swatch(result.mark(row)),
    labelsOf(row),
    element("span", { className: "place faint" }, `${result.mark(row).name} ${pointText(point)}`),
  );
  Object.assign(item, { ariaSelected: row === state.row, ariaPosInSet: position + 1 });
  item.ariaSetSize = state.listed.length;
  Object.assign(item.style, { top: `${position * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` });
  return item;
}
