// The title, the filter by kind, the notes, and the list of results.
"use strict";

const ROW_HEIGHT = 46;

class Sidebar {
  #rows = [];

  /** `onFilter()` follows a change to state.hidden; `onChoose(row)`, a choice in the list. */
  constructor(state, onFilter, onChoose) {
    Object.assign(this, { state, onFilter, onChoose, list: byId("list") });
    const names = input.files.map((file) => file.name).filter(Boolean);
    const title = names.join(", ") || (payload.editable ? "Canvas" : "Segments");
    byId("title").textContent = byId("title").title = title;
    document.title = `${title} · sweep`;
    this.list.addEventListener("scroll", () => this.showRows());
    this.list.addEventListener("keydown", (event) => this.#step(event));
    new ResizeObserver(() => this.showRows()).observe(this.list);
  }

  show() {
    const { result, hidden } = this.state;
    this.#rows = result?.rows(hidden) ?? [];
    this.showStatus();
    this.#showKinds();
    this.#showFiles();
    this.showRows();
  }

  showStatus() {
    const { drawing, result, busy, failure } = this.state;
    const count = payload.editable ? drawing.segmentCount : input.segmentCount;
    const summary = [counted(count, "segment", "segments")];
    if (payload.editable)
      summary.push(busy && count > 5000 ? "sweeping…" : `${payload.numbers} numbers`);
    byId("summary").textContent = summary.join(" · ");
    this.list.ariaBusy = busy;
    const warnings = [failure ?? [], input.omissions, result?.omissions ?? []].flat();
    byId("notes").replaceChildren(
      ...warnings.map((text) => element("li", { className: "warning" }, text)),
      ...input.notes.map((text) => element("li", {}, text)),
    );
  }

  /** A saved result may have been filtered, so only the canvas can say that a kind has none. */
  #showKinds() {
    const { result, hidden } = this.state;
    const buttons = look.marks.flatMap((mark, number) => {
      const count = result?.counts[number];
      if (payload.editable ? number > 3 : !count) return [];
      const onclick = (event) => {
        if (!hidden.delete(number)) hidden.add(number);
        event.currentTarget.ariaPressed = !hidden.has(number);
        this.#rows = this.state.result?.rows(hidden) ?? [];
        this.showRows();
        this.onFilter();
      };
      const caption = result ? counted(count, mark.name, mark.plural) : mark.plural;
      const properties = { onclick, ariaPressed: !hidden.has(number), title: "Show or hide" };
      return element("button", properties, markSwatch(mark), caption);
    });
    byId("kinds").replaceChildren(...buttons);
  }

  #showFiles() {
    const entry = ({ name }, file) =>
      element(
        "li",
        {},
        swatch(lineColour(file), { width: 2 }),
        element("span", {}, name || `input ${file + 1}`),
      );
    byId("files").replaceChildren(...(input.files.length > 1 ? input.files.map(entry) : []));
  }

  /** Only the rows in sight are in the document. */
  showRows() {
    const { list } = this;
    const { result } = this.state;
    byId("rows").style.height = `${this.#rows.length * ROW_HEIGHT}px`;
    const first = Math.max(Math.floor(list.scrollTop / ROW_HEIGHT) - 4, 0);
    const rows = this.#rows.slice(first, first + Math.ceil(list.clientHeight / ROW_HEIGHT) + 9);
    const items = rows.map((row, i) => this.#item(row, first + i));
    if (result && !items.length) {
      items.push(
        element("p", {}, result.marks.length ? "Every kind is hidden" : `No ${result.name}`),
      );
    }
    byId("rows").replaceChildren(...items);
    list.setAttribute("aria-activedescendant", `row-${this.state.row}`);
  }

  #item(row, position) {
    const { result } = this.state;
    const { items, more } = result.features(row);
    const labels = items.map(labelOf).join(" · ") + (more ? " …" : "");
    const place = Array.from(result.shape(row).subarray(0, 2), (value) =>
      Number(value.toPrecision(this.state.digits)),
    );
    const item = element(
      "div",
      { id: `row-${row}`, className: "row", role: "option", onclick: () => this.onChoose(row) },
      markSwatch(result.mark(row)),
      element("span", {}, labels),
      element("span", { className: "place" }, `${result.mark(row).name} ${pointText(place)}`),
    );
    Object.assign(item, { ariaSelected: row === this.state.row, ariaPosInSet: position + 1 });
    item.ariaSetSize = this.#rows.length;
    Object.assign(item.style, { top: `${position * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` });
    return item;
  }

  /** Scrolls just far enough to show the chosen row. */
  reveal() {
    const { list } = this;
    const top = this.#rows.indexOf(this.state.row) * ROW_HEIGHT;
    if (top >= 0) list.scrollTop = clamp(list.scrollTop, top + ROW_HEIGHT - list.clientHeight, top);
    this.showRows();
  }

  #step(event) {
    const at = this.#rows.indexOf(this.state.row);
    const last = this.#rows.length - 1;
    const next = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: last }[event.key];
    if (next === undefined || last < 0) return;
    event.preventDefault();
    this.onChoose(this.#rows[clamp(next, 0, last)]);
  }
}
