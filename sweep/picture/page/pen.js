// Draws on one canvas, in the map's coordinates.

/** The vertices of a ring, cut down to a box one side at a time (Sutherland and Hodgman). */
function clipped(xy, box) {
  if (!boxesMeet(boxOf(xy), box)) return [];
  const ring = Array.from({ length: xy.length / 2 }, (_, i) => [xy[2 * i], xy[2 * i + 1]]);
  return box.reduce((points, limit, side) => {
    const axis = side % 2;
    const inside = (point) => (side < 2 ? point[axis] >= limit : point[axis] <= limit);
    return points.flatMap((to, i) => {
      const from = points.at(i - 1);
      if (inside(from) === inside(to)) return inside(to) ? [to] : [];
      const share = (limit - from[axis]) / (to[axis] - from[axis]);
      const cut = from.map((at, each) => (each === axis ? limit : at + share * (to[each] - at)));
      return inside(to) ? [cut, to] : [cut];
    });
  }, ring);
}

class Pen {
  // A canvas strokes many short paths faster than one long one.
  static BATCH = 400;
  #traced = 0;

  constructor(canvas) {
    this.context = canvas.getContext("2d");
  }

  clear() {
    const { context } = this;
    // Setting the size clears it.
    context.canvas.width = Math.round(camera.width * devicePixelRatio);
    context.canvas.height = Math.round(camera.height * devicePixelRatio);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.lineCap = context.lineJoin = "round";
    this.visible = camera.visible;
  }

  stroke(lines, colour, { width, opacity = 1, dashes = [] }) {
    const { context } = this;
    context.save();
    context.setLineDash(dashes);
    Object.assign(context, { strokeStyle: shade(colour), lineWidth: width, globalAlpha: opacity });
    context.beginPath();
    for (const xy of lines)
      for (const curve of curvesOf(xy, camera.unit / 3, this.visible)) this.#trace(curve);
    context.stroke();
    context.restore();
  }

  /** Fills what some rings enclose, by the even-odd rule. */
  fill(rings, colour) {
    Object.assign(this.context, { fillStyle: shade(colour), globalAlpha: look.fillOpacity });
    this.#outline(rings);
    this.context.fill("evenodd");
    this.context.globalAlpha = 1;
  }

  encloses(rings, [x, y]) {
    this.#outline(rings);
    return this.context.isPointInPath(x * devicePixelRatio, y * devicePixelRatio, "evenodd");
  }

  #outline(rings) {
    this.context.beginPath();
    for (const ring of rings)
      for (const [i, point] of clipped(ring, this.visible).entries())
        this.context[i ? "lineTo" : "moveTo"](...camera.toScreen(point));
  }

  /** Adds a polyline, without the parts out of sight and the steps too small to see. */
  #trace(xy) {
    const { context } = this;
    const stop = xy.length;
    let [x0, y0] = [camera.screenX(xy[0]), camera.screenY(xy[1])];
    let sides0 = this.#sides(x0, y0);
    let penDown = false;
    for (let i = Math.min(2, stop - 2); i < stop; i += 2) {
      const x = camera.screenX(xy[i]);
      const y = camera.screenY(xy[i + 1]);
      const tiny = Math.abs(x - x0) + Math.abs(y - y0) < 1;
      if (tiny && i + 2 < stop) continue;
      const sides = this.#sides(x, y);
      if (sides | sides0) {
        if (!(sides & sides0)) this.#traceCut(x0, y0, x, y);
        penDown = false;
      } else {
        if (!penDown) context.moveTo(x0, y0);
        // A step of no length would draw nothing.
        context.lineTo(tiny ? x + 0.1 : x, y);
        penDown = true;
      }
      x0 = x;
      y0 = y;
      sides0 = sides;
      if (++this.#traced % Pen.BATCH === 0) {
        context.stroke();
        context.beginPath();
        penDown = false;
      }
    }
  }

  /** One bit for each side of the screen that a pixel is well beyond. */
  #sides(x, y) {
    const { width, height } = camera;
    return (x < -20) | ((x > width + 20) << 1) | ((y < -20) << 2) | ((y > height + 20) << 3);
  }

  /** A segment with an end off the screen, perhaps too far off for the canvas, is cut short. */
  #traceCut(x0, y0, x1, y1) {
    const [cx, cy] = camera.centre;
    // Measuring from the nearer end loses fewer digits.
    if (Math.hypot(x0 - cx, y0 - cy) > Math.hypot(x1 - cx, y1 - cy))
      [x0, y0, x1, y1] = [x1, y1, x0, y0];
    const length = Math.hypot(x1 - x0, y1 - y0);
    const [dx, dy] = [(x1 - x0) / length, (y1 - y0) / length];
    const middle = (cx - x0) * dx + (cy - y0) * dy;
    const [from, to] = [-1, 1].map((way) => clamp(middle + way * (cx + cy + 40), 0, length));
    this.context.moveTo(x0 + from * dx, y0 + from * dy);
    this.context.lineTo(x0 + to * dx, y0 + to * dy);
  }

  circle(point, radius, fill = "transparent") {
    const { context } = this;
    Object.assign(context, { strokeStyle: shade(ACCENT), lineWidth: 2, fillStyle: fill });
    context.beginPath();
    context.arc(...camera.toScreen(point), radius, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }

  /** Draws a mark's glyph once, and copies it to each of some pixels. */
  stamp(pixels, mark, size) {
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
    const corner = (at) => Math.round(at * devicePixelRatio) - side / 2;
    this.context.save();
    this.context.resetTransform();
    for (const [x, y] of pixels) this.context.drawImage(image, corner(x), corner(y));
    this.context.restore();
    image.close();
  }
}
