// Turns the mouse, pen and fingers into pans, zooms, clicks and drags.
"use strict";

// A press is still a click after it has slipped so many pixels.
const SLIP = { mouse: 7, pen: 9, touch: 12 };

/**
 * `on.click(pixel)` is told of a click, and `on.point(pixel or null, dragging)` of where the
 * pointer is. `on.grab(pixel)` may return an object with `move(pixel)`, `drop()` and `cancel()`,
 * which then takes the drag in place of the camera.
 */
function watchGestures(surface, camera, on) {
  const pointers = new Map();
  let press = null; // where the first pointer went down, until it has moved too far for a click
  let held = null;

  const pixelOf = (event) => {
    const { left, top } = surface.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

  surface.addEventListener("pointerdown", (event) => {
    if (event.button > 1) return;
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(event));
    press = pointers.size === 1 && event.button === 0 ? pixelOf(event) : null;
    // A second finger means a pinch.
    held?.cancel();
    held = null;
  });

  surface.addEventListener("pointermove", (event) => {
    const pixel = pixelOf(event);
    const before = pointers.get(event.pointerId);
    if (!before) return on.point(pixel, false);
    if (press) {
      if (apart(pixel, press) < (SLIP[event.pointerType] ?? SLIP.mouse)) return;
      held = on.grab(press);
      press = null;
    }
    pointers.set(event.pointerId, pixel);
    if (held) held.move(pixel);
    else moveCamera(before, pixel);
    on.point(pixel, true);
  });

  function moveCamera(before, pixel) {
    camera.pan((pixel[0] - before[0]) / pointers.size, (pixel[1] - before[1]) / pointers.size);
    const other = [...pointers.values()].find((each) => each !== pixel);
    if (!other) return;
    const middle = pixel.map((at, axis) => (at + other[axis]) / 2);
    camera.zoom((apart(pixel, other) + 1) / (apart(before, other) + 1), middle);
  }

  for (const type of ["pointerup", "pointercancel"]) {
    surface.addEventListener(type, (event) => {
      if (!pointers.delete(event.pointerId)) return;
      if (type === "pointercancel") held?.cancel();
      else if (press) on.click(press);
      else held?.drop();
      press = held = null;
    });
  }

  surface.addEventListener("pointerleave", () => on.point(null, false));

  surface.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      // A pinch on a touchpad comes as a wheel with Ctrl, in small steps.
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
      camera.zoom(2 ** (-clamp(pixels, -300, 300) / 300), pixelOf(event));
    },
    { passive: false },
  );
}
