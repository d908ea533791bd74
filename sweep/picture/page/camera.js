// Where the map is seen from. A canvas works in 32-bit floats, so it is only ever given pixels.

const finite = (value) => clamp(value, -Number.MAX_VALUE, Number.MAX_VALUE);

class Camera {
  x = 0;
  y = 0;
  unit = 1; // the length of a pixel on the map
  width = 1;
  height = 1;
  up = input.yDown ? 1 : -1;

  // Both are halved first, since the difference of two huge coordinates would overflow.
  screenX(x) {
    return this.width / 2 + ((x / 2 - this.x / 2) / this.unit) * 2;
  }

  screenY(y) {
    return this.height / 2 + ((y / 2 - this.y / 2) / this.unit) * 2 * this.up;
  }

  toScreen([x, y]) {
    return [this.screenX(x), this.screenY(y)];
  }

  toMap([left, top]) {
    return [
      this.x + (left - this.width / 2) * this.unit,
      this.y + (top - this.height / 2) * this.unit * this.up,
    ];
  }

  /** The box on the map that reaches so many pixels each way from a pixel. */
  boxAround(pixel, across, down = across) {
    const [x, y] = this.toMap(pixel);
    const [dx, dy] = [across * this.unit, down * this.unit];
    return [x - dx, y - dy, x + dx, y + dy];
  }

  get centre() {
    return [this.width / 2, this.height / 2];
  }

  /** The box on the map that is in sight, with a margin of 20 pixels. */
  get visible() {
    return this.boxAround(this.centre, this.width / 2 + 20, this.height / 2 + 20);
  }

  /** The least round length, 1, 2 or 5 times a power of ten, that spans so many pixels. */
  roundLength(pixels) {
    const least = Math.min(pixels * this.unit, 1e307);
    const exponent = Math.floor(Math.log10(least));
    const digit = [1, 2, 5].find((each) => Number(`${each}e${exponent}`) >= least) ?? 10;
    // Going through text gives the float nearest to the decimal, as 3 * 0.1 does not.
    const times = (count) => Number(`${BigInt(count) * BigInt(digit)}e${exponent}`);
    return { length: times(1), times };
  }

  /** The point under a pixel, on a grid of round lengths at least so many pixels wide. */
  roundedPoint(pixel, pixels) {
    const { length, times } = this.roundLength(pixels);
    return this.toMap(pixel).map((value) => finite(times(Math.round(finite(value) / length))));
  }

  /** The view that holds a box, with room around it. A box of no size keeps the given unit. */
  framing([left, bottom, right, top], unit) {
    const room = (pixels) => (pixels * 0.85) / 2;
    const needed = Math.max(
      (right / 2 - left / 2) / room(this.width),
      (top / 2 - bottom / 2) / room(this.height),
    );
    return { x: left / 2 + right / 2, y: bottom / 2 + top / 2, unit: needed || unit };
  }

  pan(dx, dy) {
    const [x, y] = this.toMap([this.width / 2 - dx, this.height / 2 - dy]);
    this.jump({ x, y, unit: this.unit });
  }

  /** Magnifies, keeping what is under the pixel where it is. */
  zoom(factor, [left, top] = this.centre) {
    const unit = this.#allowed(this.unit / factor, this);
    const x = this.x + (left - this.width / 2) * (this.unit - unit);
    const y = this.y + (top - this.height / 2) * (this.unit - unit) * this.up;
    this.jump({ x, y, unit });
  }

  /** Zoom stops where neighbouring floats are some tens of pixels apart. */
  #allowed(unit, { x, y }) {
    return clamp(unit, Math.max(Math.abs(x) * 1e-17, Math.abs(y) * 1e-17, 1e-322), 1e306);
  }

  jump(view) {
    const [x, y] = [view.x, view.y].map(finite);
    Object.assign(this, { x, y, unit: this.#allowed(view.unit, { x, y }) });
    requestFrame("follow");
  }
}

const camera = new Camera();

function wholeView() {
  const box = state.drawing.segmentCount ? state.drawing.box : [0, 0, 0, 0];
  return camera.framing(box, Math.max(1 / 36, Math.abs(box[0]) * 1e-9, Math.abs(box[1]) * 1e-9));
}

/** Near enough to tell a place from its surroundings, more so on a larger map. */
const closeUnit = () => wholeView().unit / Math.max(Math.sqrt(state.drawing.segmentCount) / 6, 1.5);

/** A gap, an area or one part of it fills a third of the map. */
function closeUp(xy) {
  const view = camera.framing(drawnBox(xy), 0);
  return { ...view, unit: 2.5 * view.unit || camera.unit };
}

/** For a row that needs no close-up, a zoom that is closer already stays. */
function viewOfRow(result, row) {
  const view = camera.framing(drawnBox(result.shape(row)), 0);
  if (!result.mark(row).close_up || !view.unit)
    return { ...view, unit: Math.max(2 * view.unit, Math.min(closeUnit(), camera.unit)) };
  // Parts that lie far apart would be specks in one view, so then the largest is shown alone.
  const whole = closeUp(result.shape(row));
  const parts = result.shells(row).map(closeUp);
  const largest = parts.sort((a, b) => b.unit - a.unit)[0] ?? whole;
  return largest.unit < whole.unit / 6 ? largest : whole;
}
