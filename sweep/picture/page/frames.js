// Paints the two canvases and the scale, at most once in a frame.
"use strict";

class Frames {
  #due = new Set();

  constructor(camera, state) {
    Object.assign(this, { camera, state });
    this.map = new MapLayer(byId("map"), camera, state);
    this.overlay = new Pen(byId("overlay"), camera);
  }

  /** Repaints the overlay in the next frame, and has the map "paint" or "follow" too if asked. */
  request(need = "overlay") {
    if (!this.#due.size) requestAnimationFrame(() => this.#paint());
    this.#due.add(need);
  }

  #paint() {
    const [paint, follow] = ["paint", "follow"].map((need) => this.#due.has(need));
    this.#due.clear();
    if (paint) this.map.paint();
    else if (follow) this.map.follow();
    paintOverlay(this.overlay, this.state);
    const { length } = this.camera.roundLength(50);
    byId("scale").textContent = length;
    byId("scale").style.width = `${length / this.camera.unit}px`;
  }
}
