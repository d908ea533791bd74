// Asks the Python engine about the drawing. The page itself works out no intersection.
"use strict";

// An answer that comes within so many milliseconds follows a drag, and is not called late.
const PATIENCE = 300;

/** Asks one question at a time, each about the drawing as it is by then. */
class Engine {
  #askedPaths = null;
  #askedPair = "";
  #busy = false; // an answer on the page is to an earlier question
  #late = false; // and has been for long enough to mislead
  #failures = {}; // by route

  /** `onResult` gets each answer, or null after a failure. */
  constructor(state, editor, onResult) {
    Object.assign(this, { state, editor, onResult });
  }

  /** Asks about whatever has changed since it last did. */
  async follow() {
    if (!this.#pair.length) showPair(null);
    this.#showStatus();
    if (this.#busy) return;
    this.#busy = true;
    const { state } = this;
    while (`${this.#pair}` !== this.#askedPair || state.drawing.paths !== this.#askedPaths) {
      if (`${this.#pair}` !== this.#askedPair) {
        this.#askedPair = `${this.#pair}`;
        const vertices = pack(Float64Array.from(this.#pair));
        const answer = vertices && (await this.#ask("pair", { vertices }));
        showPair(this.#pair.length && answer);
      }
      if (state.drawing.paths !== this.#askedPaths) {
        this.#askedPaths = state.drawing.paths;
        const answer = await this.#ask("intersections", state.drawing.packed());
        this.onResult(answer && new Result(answer));
      }
    }
    this.#busy = this.#late = false;
    this.#showStatus();
  }

  /** The coordinates of the selected segments, if there are two. */
  get #pair() {
    const { drawing, selected } = this.state;
    return selected.length < 2 ? [] : selected.flatMap((n) => [...drawing.segment(n).xy]);
  }

  async #ask(route, question) {
    this.#showStatus();
    const timer = setTimeout(() => {
      this.#late = true;
      this.#showStatus();
    }, PATIENCE);
    try {
      const response = await fetch(route, { method: "POST", body: JSON.stringify(question) });
      this.#failures[route] = response.ok ? "" : `No answer: ${await response.text()}.`;
      return response.ok ? await response.json() : null;
    } catch {
      this.#failures[route] = "No answer: sweep view has stopped. You can still save the drawing.";
      return null;
    } finally {
      clearTimeout(timer);
    }
  }

  #showStatus() {
    byId("list").ariaBusy = this.#busy;
    document.body.classList.toggle("late", this.#late);
    const { notice, history } = this.editor;
    const messages = [
      Object.values(this.#failures).find(Boolean) ?? (this.#late && "Waiting for sweep view…"),
      notice,
      history.lost && "This browser cannot keep the drawing across a reload. Save it.",
    ];
    const text = messages.filter(Boolean).join(" ");
    if (byId("status").textContent !== text) byId("status").textContent = text;
  }
}
