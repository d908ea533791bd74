// Draws on one canvas, in the map's coordinates.
"use strict";

const boxesMeet = (a, b) => a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];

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

  constructor(canvas, camera) {
    this.canvas = canvas;
    this.camera = camera;
    this.context = canvas.getContext("2d");
  }

  clear() {
    const { canvas, context, camera } = this;
    // Setting the size clears it.
    canvas.width = Math.round(camera.width * devicePixelRatio);
    canvas.height = Math.round(camera.height * devicePixelRatio);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.lineCap = context.lineJoin = "round";
    this.visible = camera.visible;
  }

  faded(opacity, paint) {
    this.context.globalAlpha = opacity;
    paint();
    this.context.globalAlpha = 1;
  }

  /** Strokes whatever `traceAll` traces, solid or with this pattern of dashes. */
  stroke(colour, width, traceAll, dashes = []) {
    this.context.setLineDash(dashes);
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width });
    this.context.beginPath();
    traceAll();
    this.context.stroke();
  }

  /** Fills what some rings enclose, by the even-odd rule. */
  fill(colour, rings) {
    const { context, camera } = this;
    context.fillStyle = colour;
    context.beginPath();
    for (const ring of rings) {
      const points = clipped(ring, this.visible);
      points.forEach((point, i) => context[i ? "lineTo" : "moveTo"](...camera.toScreen(point)));
    }
    context.fill("evenodd");
  }

  /** Adds a polyline, without the parts out of sight and the steps too small to see. */
  trace(xy) {
    for (const curve of curvesOf(xy, this.camera.unit / 3, this.visible))
      this.#traceStraight(curve);
  }

  #traceStraight(xy) {
    const { camera, context } = this;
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
    const { width, height } = this.camera;
    return (x < -20) | ((x > width + 20) << 1) | ((y < -20) << 2) | ((y > height + 20) << 3);
  }

  /** A segment with an end off the screen, perhaps too far off for the canvas, is cut short. */
  #traceCut(x0, y0, x1, y1) {
    const [cx, cy] = this.camera.centre;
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

  circle(point, radius, colour, fill = "transparent") {
    this.stroke(colour, 2, () => {
      this.context.arc(...this.camera.toScreen(point), radius, 0, 2 * Math.PI);
      this.context.fillStyle = fill;
      this.context.fill();
    });
  }
}
