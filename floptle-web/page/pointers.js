/** In the order of the bits of `PointerEvent.buttons`. */
const BUTTONS = ["MouseLeft", "MouseRight", "MouseMiddle"];

/** How far a notch of the wheel scrolls, for each `WheelEvent.deltaMode`. */
const NOTCH = [100, 3, 1];

/**
 * Passes on the mouse and the fingers, until `signal` is aborted.
 * @param {import("./frames.js").Program} program
 * @param {HTMLCanvasElement} canvas
 * @param {AbortSignal} signal
 */
export function forwardPointers(program, canvas, signal) {
  let held = 0;

  /** @param {PointerEvent} event */
  const forward = (event) => {
    const box = canvas.getBoundingClientRect();
    const scale = canvas.width / box.width;
    const [x, y] = [(event.clientX - box.left) * scale, (event.clientY - box.top) * scale];
    if (event.pointerType === "touch") {
      const isDown = event.type === "pointerdown" || event.type === "pointermove";
      return program.touch(event.pointerId, x, y, isDown);
    }
    program.mouse(x, y, event.movementX * scale, event.movementY * scale);
    // A second button makes no event of its own, so the set is compared.
    BUTTONS.forEach((code, bit) => {
      if (((held ^ event.buttons) >> bit) & 1) program.key(code, Boolean((event.buttons >> bit) & 1));
    });
    held = event.buttons;
  };
  // On the window, so that a drag that ends off the canvas is still seen to end.
  addEventListener("pointerdown", forward, { signal });
  addEventListener("pointermove", forward, { signal });
  addEventListener("pointerup", forward, { signal });
  addEventListener("pointercancel", forward, { signal });

  /** @param {WheelEvent} event */
  const scroll = (event) => {
    if (event.ctrlKey) return;
    event.preventDefault();
    program.wheel(-event.deltaY / NOTCH[event.deltaMode]);
  };
  canvas.addEventListener("wheel", scroll, { signal, passive: false });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });

  const locked = () => program.pointerLocked(document.pointerLockElement === canvas);
  const filled = () => program.fullscreen(Boolean(document.fullscreenElement));
  document.addEventListener("pointerlockchange", locked, { signal });
  document.addEventListener("fullscreenchange", filled, { signal });
}
