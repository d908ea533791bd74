// The drawings that Undo and Redo step through. The present one is kept in the browser's storage,
// so that it outlives the tab.

const MOST_UNDOS = 500;
const DRAFT_KEY = `sweep ${payload.fingerprint}`;

/**
 * A loaded map may be far larger than the storage, so a drawing is stored as runs of path numbers.
 * The loaded paths have the first numbers. Only the edited ones, which follow, are written out.
 */
function draftOf(drawing) {
  const [runs, paths] = [[], {}];
  let next = loaded.paths.length;
  for (const path of drawing.paths) {
    const { feature, origin, xy, stored } = path;
    const number = path === loaded.paths[origin] ? origin : next++;
    if (number !== origin)
      paths[number] = { feature, origin, xy: pack(xy), stored: stored && pack(stored) };
    if (runs.at(-1)?.[1] === number) runs.at(-1)[1]++;
    else runs.push([number, number + 1]);
  }
  return { paths, steps: [{ runs, given: [...drawing.given] }], at: 0 };
}

function drawingOf({ paths, steps, at }) {
  const all = [...loaded.paths];
  const floats = (text) => (text ? unpack(text, Float64Array) : null);
  for (const [number, path] of Object.entries(paths))
    all[number] = new Path(path, floats(path.xy), floats(path.stored));
  const own = steps[at].runs.flatMap(([start, stop]) => all.slice(start, stop));
  return new Drawing(own, new Map(steps[at].given));
}

class EditHistory {
  lost = false; // the browser would not keep the latest edit
  // Each step has a drawing, whether it was saved, and what was selected when it was last shown.
  #steps = [{ drawing: loaded, selected: [] }];
  #at = 0;
  #draft = null; // the text that this tab last read or wrote

  /**
   * All tabs on one input show one drawing. A change in another tab becomes a step of this history,
   * so it never takes this tab's work beyond the reach of Undo. `onChange()` follows it.
   */
  constructor(onChange) {
    this.#follow();
    // A page that the Back button brings back has had no events while it was away.
    for (const type of ["storage", "pageshow"])
      addEventListener(type, () => this.#follow() && onChange());
  }

  get present() {
    return this.#steps[this.#at];
  }

  get unsaved() {
    return this.present.drawing !== loaded && !this.present.saved;
  }

  /** `way` is -1 for Undo and 1 for Redo. */
  canMove(way) {
    return this.#at + way in this.#steps;
  }

  move(way) {
    this.present.selected = state.selected;
    this.#at += way;
    this.#keep();
    return this.present;
  }

  /** Adds an edit. `selected` is the selection before it, which Undo brings back. */
  add(drawing, selected) {
    this.present.selected = selected;
    this.#append(drawing);
    this.#keep();
  }

  /** Changes the present step: to mark it as saved, or for each further letter of a word. */
  amend(changes) {
    Object.assign(this.present, { saved: false }, changes);
    this.#keep();
  }

  #append(drawing) {
    const past = this.#steps.slice(0, this.#at + 1).slice(-MOST_UNDOS);
    this.#steps = [...past, { drawing, selected: [] }];
    this.#at = past.length;
  }

  #keep() {
    const { drawing, saved } = this.present;
    try {
      // An older drawing must not come back in place of one that does not fit.
      localStorage.removeItem(DRAFT_KEY);
      this.#draft = null;
      const text = JSON.stringify({ ...draftOf(drawing), saved });
      localStorage.setItem(DRAFT_KEY, text);
      [this.#draft, this.lost] = [text, false];
    } catch {
      this.lost = drawing !== loaded;
    }
  }

  /** Takes up what was kept since this tab last looked. Returns whether it is another drawing. */
  #follow() {
    try {
      const text = localStorage.getItem(DRAFT_KEY);
      if (!text || text === this.#draft) return false;
      const draft = JSON.parse((this.#draft = text));
      const drawing = drawingOf(draft);
      const changed = !drawing.equals(this.present.drawing);
      if (changed) this.#append(drawing.equals(loaded) ? loaded : drawing);
      this.present.saved = draft.saved;
      return changed;
    } catch {
      return false; // Storage is switched off, which `#keep` will report.
    }
  }
}
