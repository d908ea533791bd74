// Drawing on the page: the tools, what each gesture does, and the form for attributes.
"use strict";

const NOTICES = {
  restored: "This page holds unsaved edits from before. Save them, or press Reset.",
  restoredSaved: "This page holds the edits that you saved. Reset goes back to the input.",
  otherTab: "Another tab has changed the drawing. Undo takes its changes back.",
  merged: "The vertex is on its neighbour, so the segment between them is gone.",
  collapsed: "The segment's ends are at one point. Drag from there to pull them apart.",
  corners: "A ring needs three corners, so this vertex cannot go there.",
  split: "No point of that line here can be stored exactly, so it has gained a vertex.",
};

class Editor {
  notice = ""; // about the last edit
  #beforeDrag = null; // the drawing and the selection, while a vertex is held
  #anchored = null; // the drawing, with any vertex that a segment's first click added to a line
  #justDrawn = false; // the last edit drew a segment, and nothing has been typed since
  #typedIn = null; // the field of the form that made the last edit

  /**
   * `on.selection()` follows a change of the lines or the selection, `on.attributes()` one of the
   * attributes, and `on.map()` one of the grid.
   */
  constructor(state, camera, on) {
    Object.assign(this, { state, camera, on, loaded: state.drawing });
    const { loaded } = this;
    this.history = new EditHistory(loaded, () =>
      this.#show({ ...this.history.present, notice: NOTICES.otherTab }),
    );
    this.saver = new Saver(state, loaded);
    this.form = new AttributeForm(state, (...change) => this.#setAttributes(...change));
    Object.assign(state, { drawing: this.history.present.drawing, snap: true });
    if (state.drawing !== loaded)
      this.notice = this.history.unsaved ? NOTICES.restored : NOTICES.restoredSaved;
    this.tool = loaded.segmentCount ? "select" : "draw";
    const remove = (stretch) => {
      const rest = state.drawing.withoutSegment(state.selected.at(-1), stretch);
      this.#commit(withoutStrayVertices(rest, loaded), []);
    };
    const actions = {
      select: () => this.#use("select"),
      draw: () => this.#use("draw"),
      snap: () => {
        state.snap = !state.snap;
        on.map();
      },
      delete: () => remove(wallCell(state)),
      "delete-whole": () => state.selected.length && remove(null),
      undo: () => this.cancel() || this.#travel(-1),
      redo: () => this.#travel(1),
      reset: () => this.#commit(loaded, []),
      save: () => {
        this.saver.save();
        this.history.amend({ saved: true });
        this.notice = "";
        on.selection();
      },
    };
    const guarded = (name) => () => {
      if (!byId(name)?.disabled && !this.#beforeDrag) actions[name]();
      this.showTools();
    };
    this.actions = Object.fromEntries(Object.keys(actions).map((name) => [name, guarded(name)]));
    document.body.classList.add("editable");
    addEventListener("beforeunload", (event) => this.history.unsaved && event.preventDefault());
  }

  showTools() {
    const { drawing, selected, snap, anchor } = this.state;
    for (const tool of ["select", "draw"]) byId(tool).ariaPressed = this.tool === tool;
    byId("snap").ariaPressed = snap;
    byId("delete").disabled = !selected.length;
    byId("undo").disabled = !this.history.canMove(-1) && !anchor;
    byId("redo").disabled = !this.history.canMove(1);
    byId("reset").disabled = drawing === this.loaded;
    byId("save").disabled = !drawing.segmentCount;
    byId("welcome").hidden = Boolean(drawing.segmentCount || anchor);
    this.form.show();
    this.saver.show();
  }

  /** With the pen, the first click sets a segment's start and the second its end. */
  draw(pixel) {
    const { state } = this;
    const { anchor, drawing, selected } = state;
    const base = anchor ? this.#anchored : drawing;
    const { point, between } = this.#snapped(pixel, base);
    const ready = between ? withJunction(base, between, point) : base;
    this.#anchored = ready;
    state.anchor = anchor ? null : point;
    if (!anchor || samePoint(anchor, point)) return this.on.selection();
    const made = withoutStrayVertices(ready.withSegment(anchor, point), this.loaded);
    // A new vertex in a line shifts the segments' numbers.
    const gained = made.segmentCount > drawing.segmentCount + 1;
    const [kept, notice] = gained ? [[], NOTICES.split] : [selected.slice(-1), ""];
    this.#commit(made, [...kept, made.segmentCount - 1], notice);
    this.#justDrawn = true;
  }

  /** A letter straight after drawing is the start of the line's name, and no shortcut. */
  startsName({ key, target, ctrlKey, metaKey }) {
    const isLetter = /^([\p{L}\p{N}]|Dead|Process)$/u.test(key) && !ctrlKey && !metaKey;
    if (!isLetter || !this.#justDrawn || this.state.anchor || featureInForm(this.state) === null)
      return false;
    if (!(target instanceof HTMLInputElement)) byId("fields").querySelector("input").focus();
    return true;
  }

  /** Gives up a drag, or a segment's first click. Returns whether there was one. */
  cancel() {
    const { state } = this;
    if (!this.#beforeDrag && !state.anchor) return false;
    const before = this.#beforeDrag ?? state;
    this.#beforeDrag = state.cursor = null;
    this.#show(before);
    return true;
  }

  /** Shows where a click would land, or which vertex a drag would take. Returns the cursor. */
  hover(pixel) {
    const { state } = this;
    const vertex = pixel && this.#handleAt(pixel);
    if (pixel && this.tool === "draw") state.cursor = this.#snapped(pixel, state.drawing).point;
    else state.cursor = vertex ? state.drawing.vertex(vertex) : null;
    return vertex ? "move" : this.tool === "draw" ? "crosshair" : "";
  }

  grab(pixel) {
    const { state } = this;
    const vertex = this.#handleAt(pixel);
    if (!vertex) {
      state.cursor = null;
      return null;
    }
    const { drawing, selected } = state;
    const start = String(drawing.vertex(vertex));
    let last = start;
    this.#beforeDrag = { drawing, selected };
    return {
      move: (to) => {
        const target = this.#snapped(to, drawing, vertex);
        if (!this.#beforeDrag || String(target.point) === last) return;
        last = String(target.point);
        state.cursor = target.point;
        this.#show(last === start ? this.#beforeDrag : this.#dragged(vertex, target));
      },
      drop: () => {
        if (this.#beforeDrag && state.drawing !== drawing)
          this.history.add(state.drawing, selected);
        this.#beforeDrag = null;
        this.on.selection();
      },
      cancel: () => this.cancel(),
    };
  }

  /** What to show with the held vertex at a new place. */
  #dragged(vertex, { point, between }) {
    const { drawing: before, selected } = this.#beforeDrag;
    const moved = before.withVertexAt(vertex, point);
    const [was, is] = [before, moved].map(({ paths }) => paths[vertex.p]);
    if (was.closed && roleOf(was) !== "line" && !hasThreeCorners(is) && hasThreeCorners(was))
      return { ...this.#beforeDrag, notice: NOTICES.corners };
    const joined = between ? withJunction(moved, between, point) : moved;
    const drawing = withoutStrayVertices(joined, this.loaded);
    // If a segment has come or gone, the others' numbers have shifted.
    if (moved.segmentCount < before.segmentCount)
      return { drawing, selected: [], notice: NOTICES.merged };
    if (drawing !== moved) {
      const notice = between && drawing.paths.some((path) => path.hasAdded) ? NOTICES.split : "";
      return { drawing, selected: [drawing.segmentEndingAt(vertex.p, point)], notice };
    }
    return { drawing, selected, notice: is.isPoint && !was.isPoint ? NOTICES.collapsed : "" };
  }

  /** Only a vertex that is painted with a handle can be grabbed. Any other drag pans. */
  #handleAt(pixel) {
    const { state, camera } = this;
    if (state.anchor || !state.selected.length) return null;
    return nearestVertex(camera, state.drawing, pixel, handlesOf(camera, state));
  }

  #snapped(pixel, drawing, dragged) {
    if (this.state.snap) return snapped(this.camera, drawing, pixel, dragged);
    return { point: this.camera.roundedPoint(pixel, 0.2) };
  }

  #use(tool) {
    this.tool = tool;
    this.#justDrawn = false;
    this.state.anchor = this.state.cursor = null;
    this.on.selection();
  }

  /** All that is typed into one field in a row is one step for Undo. */
  #setAttributes(feature, pairs, field) {
    const { drawing: before, selected } = this.state;
    const drawing = before.withAttributes(feature, pairs);
    if (field === this.#typedIn) this.history.amend({ drawing });
    else this.history.add(drawing, selected);
    this.#show({ drawing, selected });
    this.#typedIn = field;
  }

  #commit(drawing, selected, notice) {
    this.history.add(drawing, this.state.selected);
    this.state.feature = null;
    this.#show({ drawing, selected, notice });
  }

  #travel(way) {
    this.history.move(way, this.state.selected);
    this.state.feature = null;
    this.#show(this.history.present);
  }

  #show({ drawing, selected, notice = "" }) {
    const relabelled = drawing.given !== this.state.drawing.given;
    Object.assign(this.state, { drawing, selected, row: null, anchor: null });
    this.notice = notice;
    [this.#typedIn, this.#justDrawn] = [null, false];
    if (relabelled) this.on.attributes();
    else this.on.selection();
    this.on.map();
  }
}

const MOST_FIELDS = 8; // offered for the input's attributes; any other can be added by name

/** The feature of the segment selected last, if it was drawn; otherwise null. */
function featureInForm({ drawing, selected }) {
  const feature = selected.length ? drawing.segment(selected.at(-1)).path.feature : -1;
  return isDrawn(feature) ? feature : null;
}

/** Typed text as a number or a boolean, where the input has those under that name. */
function typedLike(name, text) {
  if (!/^(-?(0|[1-9]\d*)(\.\d+)?|true|false)$/.test(text)) return text;
  if (!attributeNames.includes(name)) return text;
  for (const feature of input.records.keys()) {
    const pair = loadedAttributes(feature)?.find(([each]) => each === name);
    if (pair) return Array.isArray(pair[1]) ? [text] : text;
  }
  return text;
}

class AttributeForm {
  #feature = null;
  #fields = new Map(); // by the name of their attribute
  #pairs; // the attributes that the fields hold

  /** Gives a drawn line attributes. `onInput(feature, pairs, field)` follows each change. */
  constructor(state, onInput) {
    Object.assign(this, { state, onInput });
    byId("attributes").addEventListener("submit", (event) => {
      event.preventDefault();
      const name = byId("new-attribute").value.trim();
      if (name) this.#field(name).focus();
      byId("new-attribute").value = "";
    });
  }

  /** The fields are made anew only if they are out of date, so that typing is not interrupted. */
  show() {
    const feature = featureInForm(this.state);
    const { given } = this.state.drawing;
    byId("attributes").hidden = feature === null;
    if (feature === this.#feature && given.get(feature) === this.#pairs) return;
    [this.#feature, this.#pairs] = [feature, given.get(feature)];
    this.#fields.clear();
    byId("fields").replaceChildren();
    const label = attributeNames.find((name) => folded(name) === "NAME") ?? "name";
    const used = [...given.values()].flat().map(([name]) => name);
    for (const name of [label, ...attributeNames.slice(0, MOST_FIELDS), ...used]) this.#field(name);
    this.#field(label).placeholder = "Type to name it";
    for (const [name, value] of this.#pairs ?? []) this.#field(name).value = value;
  }

  /** The field for an attribute, which is added if there is none. Letter case does not count. */
  #field(name) {
    const same = (other) => other.toLowerCase() === name.toLowerCase();
    const known = [...this.#fields.keys(), ...attributeNames].find(same) ?? name;
    if (this.#fields.has(known)) return this.#fields.get(known);
    const field = element("input", { dir: "auto" });
    field.addEventListener("input", () => {
      const texts = Array.from(this.#fields, ([each, { value }]) => [each, value.trim()]);
      this.#pairs = texts.flatMap(([each, text]) => (text ? [[each, typedLike(each, text)]] : []));
      this.onInput(this.#feature, this.#pairs, field);
    });
    this.#fields.set(known, field);
    byId("fields").append(element("label", {}, isolated(known), field));
    return field;
  }
}
