// The question and its summary, the filter by kind, the search box, and the list of results.
"use strict";

class Sidebar {
  #kinds = new Map(); // the button of each mark

  /** `onToggle(mark)` follows a press on a kind. */
  constructor(state, onToggle) {
    this.state = state;
    const names = input.files.map((file) => file.name).filter(Boolean);
    const title = names.length ? names : [payload.editable ? "Canvas" : "Segments"];
    byId("title").replaceChildren(...title.flatMap((name) => [", ", isolated(name)]).slice(1));
    document.title = `${title.join(", ")} · sweep`;
    byId("question").replaceChildren(payload.caption.question);
    // A saved result may have been filtered, so only the canvas can say that a kind has none.
    for (const mark of look.marks.keys()) {
      if (payload.editable ? mark > 3 : !state.result.counts[mark]) continue;
      const properties = { onclick: () => onToggle(mark), className: "bar", title: "Show or hide" };
      this.#kinds.set(mark, element("button", properties));
    }
    byId("kinds").replaceChildren(...this.#kinds.values());
  }

  show() {
    this.#showSummary();
    this.#showFiles();
    this.#showKinds();
    this.#showFinder();
  }

  #showSummary() {
    const { drawing, result } = this.state;
    const { summary } = payload.caption;
    const size = counted(payload.editable ? drawing.segmentCount : input.segmentCount, "segment");
    const parts = [size, payload.editable && `${payload.numbers} numbers`, summary];
    byId("summary").replaceChildren(parts.filter(Boolean).join(" · "));
    const notes = [...input.omissions, ...(result?.omissions ?? [])];
    byId("notes").replaceChildren(...notes.map((text) => element("li", {}, text)));
  }

  #showFiles() {
    const bar = { className: "bar" };
    const stroke = (file) => swatch(lineColour(file), { width: 2 });
    const entry = (_, file) => element("li", bar, stroke(file), isolated(fileName(file)));
    byId("files").replaceChildren(...(input.files.length > 1 ? input.files.map(entry) : []));
  }

  #showKinds() {
    const { result, hidden, search, shown } = this.state;
    for (const [number, button] of this.#kinds) {
      const mark = look.marks[number];
      const share = result && search.active && `${grouped(shown.found[number])}${result.scope} of `;
      const all = result ? counted(result.counts[number], mark.name, mark.plural) : mark.plural;
      button.replaceChildren(markSwatch(mark), (share || "") + all);
      button.ariaPressed = !hidden.has(number);
    }
  }

  #showFinder() {
    const { search, shown, feature, result } = this.state;
    const results = (count) => counted(count, "result") + (result?.scope ?? "");
    byId("matches").hidden = !search.active;
    byId("match-count").textContent =
      `${results(shown.matches)} · ${counted(search.features.size, "feature")} found`;
    byId("show-matches").disabled = !search.features.size;
    byId("chosen").hidden = feature === null;
    if (feature === null) return;
    const label = isolated(this.state.drawing.labelOf(feature));
    byId("chosen-name").replaceChildren(`${results(shown.of(feature).length)} of `, label);
  }
}

const ROW_HEIGHT = 44; // Firefox lays out 17.8 million pixels, which is just enough for 400,000.

/** The labels of a row's first few features. */
function labelsOf({ result, drawing }, row) {
  const features = result.features(row);
  const labels = [...features.subarray(0, 8)].flatMap((f) => [" · ", isolated(drawing.labelOf(f))]);
  return element("span", {}, ...labels.slice(1), features.length > 8 ? " …" : "");
}

/** It scrolls with the sidebar, and only the rows in sight are in the document. */
class List {
  rows = [];

  constructor(state, onChoose) {
    Object.assign(this, { state, onChoose, list: byId("list"), scroller: byId("sidebar") });
    this.scroller.addEventListener("scroll", () => this.#showRows());
    new ResizeObserver(() => this.reveal()).observe(this.scroller);
  }

  show() {
    const { shown, feature } = this.state;
    this.rows = feature === null ? shown.rows : shown.of(feature);
    byId("rows").style.height = `${this.rows.length * ROW_HEIGHT}px`;
    this.#showRows();
  }

  /** The listed row after the reader's place, or before it; undefined if there is none. */
  next(way) {
    const { feature, place: last } = this.state;
    // With one feature's results listed, start at the first, unless one was chosen already.
    const place = last === null || (feature !== null && !this.rows.includes(last)) ? -1 : last;
    return way > 0 ? this.rows.find((row) => row > place) : this.rows.findLast((r) => r < place);
  }

  /** Brings the chosen row into sight. */
  reveal() {
    const position = this.rows.indexOf(this.state.row);
    if (position >= 0) this.scrollTo(position);
    this.#showRows();
  }

  /** Scrolls just far enough to show a row and the next two below the search box. */
  scrollTo(position) {
    const { list, scroller } = this;
    const top = list.offsetTop + position * ROW_HEIGHT;
    const least = top + 3 * ROW_HEIGHT - scroller.clientHeight;
    scroller.scrollTop = clamp(scroller.scrollTop, least, top - byId("finder").offsetHeight);
  }

  #showRows() {
    const { list, scroller, state } = this;
    const first = Math.max(Math.floor((scroller.scrollTop - list.offsetTop) / ROW_HEIGHT) - 4, 0);
    const rows = this.rows.slice(first, first + Math.ceil(scroller.clientHeight / ROW_HEIGHT) + 9);
    const items = rows.map((row, i) => this.#item(row, first + i));
    if (state.result && !this.rows.length) items.push(block(faint(this.#whyEmpty())));
    byId("rows").replaceChildren(...items);
    list.setAttribute("aria-activedescendant", state.row === null ? "" : `row-${state.row}`);
  }

  #whyEmpty() {
    const { result, hidden } = this.state;
    if (!result.marks.length) return `No ${result.name}`;
    return `No ${result.name}${result.scope} match${hidden.size ? ", but kinds are hidden" : ""}`;
  }

  #item(row, position) {
    const { result, digits } = this.state;
    const point = Array.from(result.place(row), (value) => Number(value.toPrecision(digits)));
    const item = element(
      "div",
      { id: `row-${row}`, className: "row", role: "option", onclick: () => this.onChoose(row) },
      markSwatch(result.mark(row)),
      labelsOf(this.state, row),
      element("span", { className: "place faint" }, `${result.mark(row).name} ${pointText(point)}`),
    );
    Object.assign(item, { ariaSelected: row === this.state.row, ariaPosInSet: position + 1 });
    item.ariaSetSize = this.rows.length;
    Object.assign(item.style, { top: `${position * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` });
    return item;
  }
}
