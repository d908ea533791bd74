// Paints the map: the grid, the lines and the marks on one canvas, under that of overlay.js.
"use strict";

const GRID_PIXELS = 22;

/** A size that is `few` for up to 10 ** low things, `many` from 10 ** high, and blends between. */
function byCrowd(count, low, high, few, many) {
  return few + (many - few) * clamp((Math.log10(count + 1) - low) / (high - low), 0, 1);
}

class MapLayer {
  #painted = null; // the view of the last painting, and the milliseconds that it took
  #timer = 0;

  constructor(canvas, camera, state) {
    this.pen = new Pen(canvas, camera);
    this.camera = camera;
    this.state = state;
  }

  /** Follows the camera. If painting is slow, the old picture slides until the camera rests. */
  follow() {
    const { camera } = this;
    if (!this.#painted || this.#painted.cost < 12) return this.paint();
    const { centre, unit } = this.#painted;
    const scale = unit / camera.unit;
    const [left, top] = camera.toScreen(centre).map((at, axis) => at - camera.centre[axis] * scale);
    this.pen.canvas.style.transform = `translate(${left}px, ${top}px) scale(${scale})`;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.paint(), 110);
  }

  paint() {
    const { pen, camera } = this;
    const start = performance.now();
    clearTimeout(this.#timer);
    pen.canvas.style.transform = "";
    pen.clear();
    if (this.state.snap) this.#grid();
    pen.faded(look.fillOpacity, () => this.#areas());
    const segmentsInSight = this.#lines();
    this.state.selected.forEach((number, which) => {
      const { xy } = this.state.drawing.segment(number);
      pen.stroke(shade(look.selected[which]), 2.6, () => pen.trace(xy));
    });
    if (this.state.result) this.#marks();
    // The canvas does much of its work after this returns, so the amount drawn counts too.
    const cost = performance.now() - start + segmentsInSight / 1000;
    this.#painted = { centre: [camera.x, camera.y], unit: camera.unit, cost };
  }

  #grid() {
    const { camera } = this;
    const { context, visible } = this.pen;
    const { length } = camera.roundLength(GRID_PIXELS);
    const places = (low, high) => {
      const count = Math.min((high - low) / length + 1, 1000);
      return Array.from({ length: count }, (_, i) => (Math.ceil(low / length) + i) * length);
    };
    context.fillStyle = shade(look.grid);
    for (const x of places(visible[0], visible[2]))
      context.fillRect(Math.round(camera.screenX(x) - 0.5), 0, 1, camera.height);
    for (const y of places(visible[1], visible[3]))
      context.fillRect(0, Math.round(camera.screenY(y) - 0.5), camera.width, 1);
  }

  #areas() {
    const { result, shown } = this.state;
    for (const row of shown.rows)
      if (result.isArea(row)) this.pen.fill(shade(result.mark(row).colour), result.paths(row));
  }

  #lines() {
    const { pen } = this;
    const paths = this.state.drawing.paths.filter((path) => boxesMeet(path.box, pen.visible));
    const count = paths.reduce((sum, path) => sum + path.segmentCount, 0);
    // A canvas has a far quicker way to draw lines of at most one device pixel.
    const width = count > 20000 ? 1 / devicePixelRatio : byCrowd(count, 2, 4, 2, 1);
    const stroke = (some, width) => {
      for (const [file, own] of Map.groupBy(some, (path) => path.file))
        pen.stroke(lineColour(file), width, () => own.forEach((path) => pen.trace(path.xy)));
    };
    // What a search finds stands out from the rest.
    const { active, features } = this.state.search;
    const found = active ? paths.filter((path) => features.has(path.feature)) : [];
    pen.faded(active ? 0.25 : 1, () => stroke(paths, width));
    stroke(found, count > 20000 && found.length > paths.length / 10 ? width : 2.4);
    return count;
  }

  #marks() {
    const { pen } = this;
    const { result, shown } = this.state;
    for (const [number, mark] of [...look.marks.entries()].reverse()) {
      const rows = shown.rowsByMark[number];
      if (!rows.length) continue;
      const { pixels, count } = this.#pixelsInSight(rows, mark.both_ends);
      const size = byCrowd(count, 1.8, 3.6, 1, 0.34);
      if (mark.width) {
        const width = mark.width * size;
        const traceAll = () =>
          rows.forEach((row) => result.paths(row).forEach((xy) => pen.trace(xy)));
        const dashes = mark.dashed ? [width, 3 * width] : [];
        pen.stroke(shade(mark.colour), width, traceAll, dashes);
      }
      if (mark.glyph) this.#stamp(mark, size, pixels);
    }
  }

  /** Where the rows' glyphs go. Glyphs within 3 pixels would hide each other, so one is drawn. */
  #pixelsInSight(rows, bothEnds) {
    const { camera } = this;
    const { result } = this.state;
    const columns = Math.ceil(camera.width / 3) + 8;
    const taken = new Uint8Array(columns * (Math.ceil(camera.height / 3) + 8));
    const pixels = [];
    let count = 0;
    const add = (points, i) => {
      const x = camera.screenX(points[2 * i]);
      const y = camera.screenY(points[2 * i + 1]);
      if (!(x > -9 && x < camera.width + 9 && y > -9 && y < camera.height + 9)) return;
      const square = Math.floor(y / 3 + 3) * columns + Math.floor(x / 3 + 3);
      if (!taken[square]) pixels.push([x, y]);
      taken[square] = 1;
      count++;
    };
    for (const row of rows) {
      add(result.places, row);
      if (bothEnds) add(result.shape(row).subarray(-2), 0);
    }
    return { pixels, count };
  }

  #stamp(mark, size, pixels) {
    const side = 2 * Math.ceil(11 * size * devicePixelRatio);
    const sprite = new OffscreenCanvas(side, side);
    const brush = sprite.getContext("2d");
    const scale = 0.65 * size * devicePixelRatio;
    const glyph = new Path2D(mark.glyph);
    brush.setTransform(scale, 0, 0, scale, side / 2, side / 2);
    Object.assign(brush, { lineWidth: 4 * size, lineJoin: "round" });
    Object.assign(brush, { strokeStyle: shade(look.paper), fillStyle: shade(mark.colour) });
    brush.stroke(glyph);
    brush.fill(glyph);
    const image = sprite.transferToImageBitmap();
    const { context } = this.pen;
    const corner = (at) => Math.round(at * devicePixelRatio) - side / 2;
    context.save();
    context.resetTransform();
    for (const [x, y] of pixels) context.drawImage(image, corner(x), corner(y));
    context.restore();
    image.close();
  }
}

/** Paints the two canvases and the scale, at most once in a frame. */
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
    byId("scale").textContent = input.inDegrees ? `${length}°` : length;
    byId("scale").style.width = `${length / this.camera.unit}px`;
  }
}
