// Drawing on the page: the tools, snapping and undo.
"use strict";

const MOST_UNDOS = 500;

class Editor {
  #past = [];
  #future = [];
  #beforeDrag = null; // the drawing and the selection, while a vertex is held

  /** `on.selection()` follows a change of the lines or the selection; `on.map()`, of the grid. */
  constructor(state, camera, on) {
    Object.assign(this, { state, camera, on });
    const loaded = state.drawing;
    this.draft = new Draft(loaded);
    Object.assign(state, { drawing: this.draft.restored(), snap: true });
    if (state.drawing !== loaded) this.#past.push({ drawing: loaded, selected: [] });
    this.tool = loaded.segmentCount ? "select" : "draw";
    const formats = saveFormats();
    const actions = {
      select: () => this.#use("select"),
      draw: () => this.#use("draw"),
      snap: () => {
        state.snap = !state.snap;
        on.map();
      },
      delete: () => this.#commit(state.drawing.withoutSegment(state.selected.at(-1)), []),
      undo: () => this.cancel() || this.#travel(this.#past, this.#future),
      redo: () => this.#travel(this.#future, this.#past),
      save: () => {
        const { suffix, write } = formats[byId("format").selectedIndex];
        download(`drawing.${suffix}`, write(state.drawing, loaded));
      },
    };
    const guarded = (name) => () => {
      if (!byId(name).disabled && !this.#beforeDrag) actions[name]();
      this.showTools();
    };
    this.actions = Object.fromEntries(Object.keys(actions).map((name) => [name, guarded(name)]));
    byId("format").replaceChildren(...formats.map(({ name }) => element("option", {}, name)));
    document.body.classList.add("editable");
    // A page is never told whether its download was kept, so saving does not end this.
    addEventListener("beforeunload", (event) => {
      if (state.drawing !== loaded) event.preventDefault();
    });
  }

  showTools() {
    const { drawing, selected, snap, anchor } = this.state;
    for (const tool of ["select", "draw"]) byId(tool).ariaPressed = this.tool === tool;
    byId("snap").ariaPressed = snap;
    byId("delete").disabled = !selected.length;
    byId("delete").textContent = `Delete ${"AB"[selected.length - 1] ?? ""}`.trim();
    byId("undo").disabled = !this.#past.length && !anchor;
    byId("redo").disabled = !this.#future.length;
    byId("save").disabled = !drawing.segmentCount;
    byId("welcome").hidden = Boolean(drawing.segmentCount || anchor);
  }

  /** With the pen, the first click sets a segment's start and the second its end. */
  draw(pixel) {
    const { state } = this;
    const { anchor, drawing, selected } = state;
    const point = this.#snapped(pixel, drawing);
    state.anchor = anchor ? null : point;
    if (!anchor || String(anchor) === String(point)) return this.on.selection();
    this.#commit(drawing.withSegment(anchor, point), [...selected.slice(-1), drawing.segmentCount]);
  }

  /** Gives up a drag, or a segment's first click. Returns whether there was one. */
  cancel() {
    const { state } = this;
    if (!this.#beforeDrag && !state.anchor) return false;
    const { drawing, selected } = this.#beforeDrag ?? state;
    this.#beforeDrag = state.cursor = null;
    this.#show(drawing, selected);
    return true;
  }

  /** Shows where a click would land, or which vertex a drag would take. Returns the cursor. */
  hover(pixel) {
    const { state } = this;
    const vertex = pixel && this.#handleAt(pixel);
    if (pixel && this.tool === "draw") state.cursor = this.#snapped(pixel, state.drawing);
    else state.cursor = vertex ? state.drawing.paths[vertex.p].vertex(vertex.i) : null;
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
    const start = String(drawing.paths[vertex.p].vertex(vertex.i));
    let point = start;
    this.#beforeDrag = { drawing, selected };
    return {
      move: (to) => {
        const snapped = this.#snapped(to, drawing, vertex);
        if (!this.#beforeDrag || String(snapped) === point) return;
        point = String(snapped);
        const moved = point === start ? drawing : drawing.withVertexAt(vertex, snapped);
        state.cursor = snapped;
        // A vertex dropped on its neighbour takes a segment away, and the numbers shift.
        this.#show(moved, moved.segmentCount === drawing.segmentCount ? selected : []);
      },
      drop: () => {
        if (this.#beforeDrag && state.drawing !== drawing) this.#remember(this.#beforeDrag);
        this.#beforeDrag = null;
        this.on.selection();
      },
      cancel: () => this.cancel(),
    };
  }

  /** On a crowded map any drag would catch a vertex, so only selected features have handles. */
  #handleAt(pixel) {
    const { state, camera } = this;
    const features = selectedFeatures(state);
    if (state.anchor || !features.size) return null;
    return vertexAt(camera, state, pixel, ({ p }) => features.has(state.drawing.paths[p].feature));
  }

  /** A vertex within reach but the one being dragged, else the grid; or just the pixel. */
  #snapped(pixel, drawing, dragged) {
    const { camera, state } = this;
    if (!state.snap) return camera.roundedPoint(pixel, 0.2);
    const other = ({ p, i }) => p !== dragged?.p || !drawing.paths[p].twins(dragged.i).includes(i);
    const vertex = vertexAt(camera, { drawing, selected: [] }, pixel, other);
    return vertex
      ? drawing.paths[vertex.p].vertex(vertex.i)
      : camera.roundedPoint(pixel, GRID_PIXELS);
  }

  #use(tool) {
    this.tool = tool;
    this.state.anchor = this.state.cursor = null;
    this.on.selection();
  }

  #commit(drawing, selected) {
    const before = { drawing: this.state.drawing, selected: this.state.selected };
    Object.assign(this.state, { drawing, feature: null });
    this.#remember(before);
    this.#show(drawing, selected);
  }

  /** The step from which the present drawing was reached. */
  #remember(step) {
    this.#past = [...this.#past.slice(1 - MOST_UNDOS), step];
    this.#future = [];
    this.draft.keep(this.state.drawing);
  }

  #travel(from, to) {
    const { drawing, selected } = from.pop();
    to.push({ drawing: this.state.drawing, selected: this.state.selected });
    this.draft.keep(drawing);
    this.state.feature = null;
    this.#show(drawing, selected);
  }

  #show(drawing, selected) {
    Object.assign(this.state, { drawing, selected, row: null, anchor: null });
    this.on.selection();
  }
}
