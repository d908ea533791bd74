// Drawing on the page: the tools, snapping, undo, and saving.
"use strict";

const MOST_UNDOS = 500;

class Editor {
  #past = [];
  #future = [];
  #dragging = false;
  #saved;

  /** `on.drawing()` follows a change of the lines, `on.selection()` one of what is selected. */
  constructor(state, camera, on) {
    Object.assign(this, { state, camera, on });
    this.#saved = state.drawing;
    this.tool = state.drawing.segmentCount ? "select" : "draw";
    state.snap = true;
    this.actions = {
      select: () => this.#use("select"),
      draw: () => this.#use("draw"),
      snap: () => {
        state.snap = !state.snap;
        on.grid();
      },
      delete: () => this.#commit(state.drawing.withoutSegment(state.selected.at(-1)), []),
      undo: () => this.#travel(this.#past, this.#future),
      redo: () => this.#travel(this.#future, this.#past),
      save: () => this.#save(),
    };
    for (const name in this.actions) byId(name).onclick = () => this.run(name);
    byId("tools").hidden = false;
    addEventListener("beforeunload", (event) => {
      if (state.drawing !== this.#saved) event.preventDefault();
    });
  }

  run(name) {
    if (!byId(name).disabled && !this.#dragging) this.actions[name]();
    this.showTools();
  }

  showTools() {
    const { drawing, selected, snap, anchor } = this.state;
    for (const tool of ["select", "draw"]) byId(tool).ariaPressed = this.tool === tool;
    byId("snap").ariaPressed = snap;
    byId("delete").disabled = !selected.length;
    byId("delete").textContent = `Delete ${"AB"[selected.length - 1] ?? ""}`.trim();
    byId("undo").disabled = !this.#past.length;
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

  /** Shows where a click would land, or which vertex a drag would take. Returns the cursor. */
  hover(pixel) {
    const { state } = this;
    const vertex = pixel && this.#handleAt(pixel);
    if (pixel && this.tool === "draw") state.cursor = this.#snapped(pixel, state.drawing);
    else state.cursor = vertex && state.drawing.paths[vertex.p].vertex(vertex.i);
    return vertex ? "move" : this.tool === "draw" ? "crosshair" : "";
  }

  grab(pixel) {
    const { state } = this;
    const vertex = this.#handleAt(pixel);
    if (!vertex) return null;
    const { drawing, selected } = state;
    const start = String(drawing.paths[vertex.p].vertex(vertex.i));
    let point = start;
    this.#dragging = true;
    return {
      move: (to) => {
        const snapped = this.#snapped(to, drawing, vertex);
        if (String(snapped) === point) return;
        point = String(snapped);
        const moved = point === start ? drawing : drawing.withVertexAt(vertex, snapped);
        state.cursor = snapped;
        // A vertex dropped on its neighbour takes a segment away, and the numbers shift.
        this.#show(moved, moved.segmentCount === drawing.segmentCount ? selected : []);
      },
      drop: () => {
        this.#dragging = false;
        if (state.drawing !== drawing) this.#remember({ drawing, selected });
        this.showTools();
      },
    };
  }

  /** On a crowded map every drag would catch some vertex, so short segments are selected first. */
  #handleAt(pixel) {
    const { state, camera } = this;
    if (state.anchor) return null;
    return vertexAt(camera, state, pixel, ({ p }, number) => {
      const i = 2 * (number - state.drawing.firstSegments[p]);
      const { xy } = state.drawing.paths[p];
      const pixels = Math.hypot(xy[i + 2] - xy[i], xy[i + 3] - xy[i + 1]) / camera.unit;
      return pixels > REACH || state.selected.includes(number);
    });
  }

  /** A vertex within reach but the one being dragged, else the grid; or just the pixel. */
  #snapped(pixel, drawing, dragged) {
    const { camera, state } = this;
    if (!state.snap) return camera.roundedPoint(pixel, 0.2);
    const other = ({ p, i }) => p !== dragged?.p || i !== dragged.i;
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
    this.#remember({ drawing: this.state.drawing, selected: this.state.selected });
    this.#show(drawing, selected);
  }

  #remember(step) {
    this.#past = [...this.#past.slice(1 - MOST_UNDOS), step];
    this.#future = [];
  }

  #travel(from, to) {
    const { drawing, selected } = from.pop();
    to.push({ drawing: this.state.drawing, selected: this.state.selected });
    this.#show(drawing, selected);
  }

  #show(drawing, selected) {
    Object.assign(this.state, { drawing, selected, row: null, anchor: null });
    this.on.drawing();
    this.on.selection();
  }

  #save() {
    this.#saved = this.state.drawing;
    const href = URL.createObjectURL(new Blob([this.#saved.wkt()]));
    element("a", { href, download: "drawing.wkt" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  }
}
