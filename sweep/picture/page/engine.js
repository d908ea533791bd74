// Asks the Python engine about the drawing. The page itself works out no intersection.
"use strict";

// An answer that comes within so many milliseconds follows a drag, and is not called late.
const PATIENCE = 300;

/** Asks one kind of question, one at a time. While it waits, only the newest is kept. */
class Asker {
  busy = false; // the last answer is to an earlier question
  late = false; // and has been for long enough to mislead
  failure = null;
  #waiting = null;

  /** `onAnswer` gets an answer, or null after a failure. `onStatus` follows the three above. */
  constructor(route, onAnswer, onStatus) {
    Object.assign(this, { route, onAnswer, onStatus });
  }

  async ask(makeQuestion) {
    this.#waiting = makeQuestion;
    if (this.busy) return;
    this.#report({ busy: true });
    while (this.#waiting) {
      const body = JSON.stringify(this.#waiting());
      this.#waiting = null;
      const timer = setTimeout(() => this.#report({ late: true }), PATIENCE);
      const { answer = null, failure = null } = await this.#post(body);
      clearTimeout(timer);
      this.#report({ failure });
      this.onAnswer(answer);
    }
    this.#report({ busy: false, late: false });
  }

  #report(changes) {
    Object.assign(this, changes);
    this.onStatus();
  }

  async #post(body) {
    try {
      const headers = { "Content-Type": "application/json" };
      const response = await fetch(this.route, { method: "POST", headers, body });
      if (response.ok) return { answer: await response.json() };
      return { failure: `No answer: ${await response.text()}.` };
    } catch {
      return { failure: "No answer: sweep view has stopped. You can still save the drawing." };
    }
  }
}

/** What the canvas adds to the page: an editor, and the answers to what it draws. */
class Live {
  #askedPaths = null;
  #askedPair = "";

  /** `on.result(result)` takes an answer; the rest of `on` is for the editor. */
  constructor(state, camera, on) {
    Object.assign(this, { state, on });
    this.editor = new Editor(state, camera, on);
    const showStatus = () => this.#showStatus();
    const showResult = (answer) => on.result(answer && new Result(answer));
    this.sweeps = new Asker("intersections", showResult, showStatus);
    this.pairs = new Asker("pair", (pair) => showPair(this.#askedPair && pair), showStatus);
  }

  /** Asks about whatever has changed since it last did. */
  follow() {
    const { drawing, selected } = this.state;
    const ends = selected.length < 2 ? [] : selected.flatMap((n) => [...drawing.segment(n).xy]);
    if (`${ends}` !== this.#askedPair) {
      this.#askedPair = `${ends}`;
      if (ends.length) this.pairs.ask(() => ({ vertices: pack(Float64Array.from(ends)) }));
      else showPair(null);
    }
    if (drawing.paths !== this.#askedPaths) {
      this.#askedPaths = drawing.paths;
      this.sweeps.ask(() => this.state.drawing.packed());
      this.on.map();
    }
    this.editor.showTools();
    this.#showStatus();
  }

  #showStatus() {
    const { state, sweeps, pairs, editor } = this;
    byId("list").ariaBusy = sweeps.busy;
    byId("sidebar").classList.toggle("late", sweeps.late);
    byId("pair").classList.toggle("late", pairs.late);
    if (state.late !== sweeps.late) this.on.map();
    state.late = sweeps.late;
    const waiting = state.result ? "Out of date: waiting for sweep view…" : "Sweeping…";
    const failure = sweeps.failure ?? (this.#askedPair ? pairs.failure : null);
    const messages = [
      failure ?? ((sweeps.late || pairs.late) && waiting),
      editor.notice,
      editor.history.lost && "This browser cannot keep the drawing across a reload. Save it.",
    ];
    const text = messages.filter(Boolean).join(" ");
    if (byId("status").textContent !== text) byId("status").textContent = text;
  }
}
