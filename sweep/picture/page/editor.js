// Drawing on the page: the tools, what each gesture does, and the form for attributes.

const NOTICES = {
  restored: "This page holds unsaved edits from before. Save them, or press Reset.",
  restoredSaved: "This page holds the edits that you saved. Reset goes back to the input.",
  otherTab: "Another tab has changed the drawing. Undo takes its changes back.",
  collapse: "A vertex cannot go on its neighbour, or on another corner of its ring.",
  split: "No point of that line here can be stored exactly, so it has gained a vertex.",
};
const MOST_HANDLES = 1000;
const HANDLE_SPACING = 18; // pixels

class Editor {
  history = new EditHistory(() =>
    this.#show({ ...this.history.present, notice: NOTICES.otherTab }),
  );
  held = null; // the `vertex` being dragged, with the `drawing` and what was `selected` before
  #cursor = null; // where a click or a drag would act
  #typedIn = null; // the field of the form that made the last edit

  actions = {
    select: () => update({ tool: "select", anchor: null }),
    draw: () => update({ tool: "draw", anchor: null }),
    snap: () => update({ snap: !state.snap }),
    delete: () => this.#remove(wallCell(state)),
    "delete-whole": () => state.selected.length && this.#remove(null),
    undo: () => this.cancel() || this.#show(this.history.move(-1)),
    redo: () => this.#show(this.history.move(1)),
    reset: () => this.#commit(loaded, []),
    save: () => {
      save(state.drawing);
      this.history.amend({ saved: true });
      update({ notice: "" });
    },
  };

  constructor() {
    const { present, unsaved } = this.history;
    const tool = loaded.segmentCount ? "select" : "draw";
    Object.assign(state, { drawing: present.drawing, snap: true, tool });
    if (state.drawing !== loaded) state.notice = unsaved ? NOTICES.restored : NOTICES.restoredSaved;
    document.body.classList.add("editable");
    byId("attributes").oninput = ({ target }) => this.#setAttributes(target);
    addEventListener("beforeunload", (event) => this.history.unsaved && event.preventDefault());
  }

  showTools({ drawing, selected, snap, anchor, tool }) {
    for (const each of ["select", "draw"]) byId(each).ariaPressed = each === tool;
    byId("snap").ariaPressed = snap;
    byId("delete").disabled = !selected.length;
    byId("undo").disabled = !this.history.canMove(-1) && !anchor;
    byId("redo").disabled = !this.history.canMove(1);
    byId("reset").disabled = drawing === loaded;
    byId("save").disabled = !drawing.segmentCount;
    byId("welcome").hidden = Boolean(drawing.segmentCount || anchor);
    showForm(featureInForm(state));
    showLosses(drawing);
    QUESTIONS.forEach(ask);
    showAnswers();
  }

  /** The part of a wall that Delete takes, the selected ends' letters, the handles, a new line. */
  paint(pen) {
    const { drawing, selected, anchor } = state;
    const cell = wallCell(state);
    if (cell) glow([cell], 0.5);
    selected.forEach((number, which) => paintLetters(pen, drawing.segment(number).xy, which));
    if (anchor && this.#cursor)
      pen.stroke([[...anchor.point, ...this.#cursor]], ACCENT, { width: 2 });
    for (const point of [...handles(state).map(({ point }) => point), anchor?.point, this.#cursor])
      if (point) pen.circle(point, 3.5, shade(look.paper));
  }

  /** Shows where a click would land, or which vertex a drag would take, and returns that point. */
  hover(pixel) {
    const handle = pixel && handleAt(pixel);
    const drawing = pixel && state.tool === "draw";
    this.#cursor = drawing ? snapped(state.drawing, pixel).point : handle?.point;
    byId("overlay").style.cursor = handle ? "move" : drawing ? "crosshair" : "";
    requestFrame("overlay");
    return this.#cursor;
  }

  /** The first click is the `anchor`, whose drawing has any vertex that it added to a line. */
  draw(pixel) {
    const { anchor, drawing, selected } = state;
    const base = anchor?.drawing ?? drawing;
    const { point, between } = snapped(base, pixel);
    const ready = between ? withJunction(base, between, point) : base;
    if (!anchor) return update({ anchor: { point, drawing: ready } });
    if (samePoint(anchor.point, point)) return this.cancel();
    const made = withoutStrayVertices(ready.withSegment(anchor.point, point));
    // A new vertex in a line shifts the segments' numbers.
    const gained = made.segmentCount > drawing.segmentCount + 1;
    const [kept, notice] = gained ? [[], NOTICES.split] : [selected.slice(-1), ""];
    this.#commit(made, [...kept, made.segmentCount - 1], notice);
  }

  /** While a line just drawn has its card open, a letter goes to its name and is no shortcut. */
  takesLetter({ key, target, ctrlKey, metaKey }) {
    const isLetter = /^([\p{L}\p{N}]|Dead|Process)$/u.test(key) && !ctrlKey && !metaKey;
    const isNaming = state.tool === "draw" && !state.anchor && featureInForm(state) !== null;
    if (isLetter && isNaming && !isField(target)) byId("name").focus();
    return isLetter && isNaming;
  }

  /** Gives up a drag, or a segment's first click. Returns whether there was one. */
  cancel() {
    if (!this.held && !state.anchor) return false;
    const before = this.held ?? state;
    this.held = this.#cursor = null;
    this.#show(before);
    return true;
  }

  /** Returns whether there is a vertex to drag at this pixel. */
  grab(pixel) {
    const vertex = handleAt(pixel);
    this.#cursor = vertex?.point;
    this.held = vertex ? { vertex, drawing: state.drawing, selected: state.selected } : null;
    return Boolean(vertex);
  }

  drag(pixel) {
    if (!this.held) return;
    const { vertex, drawing: before, selected } = this.held;
    const { point, between } = snapped(before, pixel, vertex);
    if (samePoint(point, this.#cursor)) return;
    this.#cursor = point;
    showPosition(point);
    if (samePoint(point, vertex.point)) return this.#show(this.held);
    if (before.paths[vertex.p].collapses(vertex.i, point))
      return this.#show({ ...this.held, notice: NOTICES.collapse });
    const moved = before.withVertexAt(vertex, point);
    const drawing = withoutStrayVertices(between ? withJunction(moved, between, point) : moved);
    if (drawing === moved) return this.#show({ drawing, selected });
    // A junction's vertex has come or gone, so the segments' numbers have shifted.
    const notice = between && drawing.paths.some((path) => path.hasAdded) ? NOTICES.split : "";
    this.#show({ drawing, selected: [drawing.segmentEndingAt(vertex.p, point)], notice });
  }

  drop() {
    if (this.held && state.drawing !== this.held.drawing)
      this.history.add(state.drawing, this.held.selected);
    this.held = null;
    update({});
  }

  #remove(stretch) {
    const rest = state.drawing.withoutSegment(state.selected.at(-1), stretch);
    this.#commit(withoutStrayVertices(rest), []);
  }

  /** All that is typed into one field in a row is one step for Undo. */
  #setAttributes(field) {
    const drawing = state.drawing.withAttributes(featureInForm(state), attributesInForm());
    if (field === this.#typedIn) this.history.amend({ drawing });
    else this.history.add(drawing, state.selected);
    this.#show({ drawing, selected: state.selected });
    this.#typedIn = field;
  }

  #commit(drawing, selected, notice) {
    this.history.add(drawing, state.selected);
    this.#show({ drawing, selected, notice });
  }

  #show({ drawing, selected, notice = "" }) {
    this.#typedIn = null;
    select({ drawing, selected, notice, feature: this.held ? state.feature : null });
  }
}

/**
 * The vertices that can be dragged: those of the selected features that are in sight, and far
 * enough from the feature's others to be told apart. A drag anywhere else pans.
 */
function handles({ drawing, selected, anchor }) {
  const segments = selected.map((number) => drawing.segment(number));
  const isSelected = ({ feature }) => segments.some(({ path }) => path.feature === feature);
  const inSight = anchor || !selected.length ? [] : drawing.verticesIn(camera.visible, isSelected);
  if (inSight.length > MOST_HANDLES) return [];
  for (const vertex of inSight) [vertex.x, vertex.y] = camera.toScreen(vertex.point);
  const crowds = (a, b) => {
    const squared = (a.x - b.x) ** 2 + (a.y - b.y) ** 2;
    const isClose = squared > 0 && squared < HANDLE_SPACING ** 2;
    return isClose && drawing.paths[a.p].feature === drawing.paths[b.p].feature;
  };
  // Where handles coincide, a drag takes the first: an end of the segment selected last.
  const rank = ({ p, i }) => segments.findLastIndex((s) => s.p === p && [0, 1].includes(i - s.i));
  const alone = inSight.filter((vertex) => !inSight.some((other) => crowds(vertex, other)));
  return alone.sort((a, b) => rank(b) - rank(a));
}

const handleAt = (pixel) => nearestVertex(handles(state), pixel);

/** The letters of a selected segment's ends and, if it is one of two, its whole line. */
function paintLetters(pen, xy, which) {
  const colour = look.selected[which];
  const ends = [xy, xy.subarray(2)].map((end) => camera.toScreen(end));
  const [[x0, y0], [x1, y1]] = ends;
  const angle = Math.atan2(y1 - y0, x1 - x0);
  const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
  const far = camera.width + camera.height;
  const line = [-far, far].flatMap((way) => camera.toMap([x0 + way * dx, y0 + way * dy]));
  if (state.selected.length === 2) pen.stroke([line], colour, { width: 0.5, dashes: [2, 6] });
  const style = { font: "600 12px system-ui", textAlign: "center", fillStyle: shade(colour) };
  Object.assign(pen.context, style);
  // The two segments are lettered on opposite sides, for when they coincide.
  const side = which ? -18 : 18;
  for (const [i, [x, y]] of ends.entries())
    pen.context.fillText(endName(which, i), x + side * dy, y - side * dx + 4);
}

// ---- The form of a drawn line: its name, and other attributes as lines of NAME=VALUE

/** The feature of the segment selected last, if it was drawn; otherwise null. */
function featureInForm({ drawing, selected }) {
  const feature = selected.length ? drawing.segment(selected.at(-1)).path.feature : -1;
  return isDrawn(feature) ? feature : null;
}

/** An attribute spelt as in the input, and a number or a boolean if it is one there. */
function likeTheInput(typedName, text) {
  const name = attributeNames.find((each) => each.toLowerCase() === typedName.toLowerCase());
  if (!name || !/^(-?(0|[1-9]\d*)(\.\d+)?|true|false)$/.test(text))
    return [name ?? typedName, text];
  for (const feature of input.records.keys()) {
    const pair = loadedAttributes(feature).find(([each]) => each === name);
    if (pair) return [name, Array.isArray(pair[1]) ? [text] : text];
  }
  return [name, text];
}

function attributesInForm() {
  const name = byId("name").value.trim();
  const lines = [name && `name=${name}`, ...byId("others").value.split("\n")];
  const parted = lines.map((line) => line.match(/^\s*(.*?)\s*(?:=\s*(.*?)\s*)?$/));
  return parted
    .filter(([line]) => line.trim())
    .map(([, key, text]) => likeTheInput(key, text ?? ""));
}

/** The fields are filled in only if they are out of date, so that typing is not interrupted. */
function showForm(feature) {
  const pairs = state.drawing.given.get(feature) ?? [];
  byId("attributes").hidden = feature === null;
  if (JSON.stringify(pairs) === JSON.stringify(attributesInForm())) return;
  const named = pairs.find(isName);
  const others = pairs.filter((pair) => pair !== named);
  byId("name").value = named?.[1] ?? "";
  byId("others").value = others.map((pair) => pair.join("=")).join("\n");
}
