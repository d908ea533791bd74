// Turns the mouse, pen and fingers into pans, zooms, clicks and drags.
"use strict";

/**
 * `on.click(pixel)` and `on.hover(pixel or null)` are told of those. `on.grab(pixel)` may return
 * an object with `move(pixel)` and `drop()`, which then takes the drag in place of the camera.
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
  });

  surface.addEventListener("pointermove", (event) => {
    const pixel = pixelOf(event);
    const before = pointers.get(event.pointerId);
    if (!before) return on.hover(pixel);
    if (press) {
      if (apart(pixel, press) < 4) return;
      held = on.grab(press);
      press = null;
    }
    pointers.set(event.pointerId, pixel);
    if (held) return held.move(pixel);
    camera.pan((pixel[0] - before[0]) / pointers.size, (pixel[1] - before[1]) / pointers.size);
    const other = [...pointers.values()].find((each) => each !== pixel);
    if (other) {
      const middle = pixel.map((at, axis) => (at + other[axis]) / 2);
      camera.zoom((apart(pixel, other) + 1) / (apart(before, other) + 1), middle);
    }
  });

  for (const type of ["pointerup", "pointercancel"]) {
    surface.addEventListener(type, (event) => {
      if (!pointers.delete(event.pointerId)) return;
      if (press && type === "pointerup") on.click(press);
      held?.drop();
      press = held = null;
    });
  }

  surface.addEventListener("pointerleave", () => on.hover(null));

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
