// Fingers, and the keys that a tap, a swipe or an on-screen stick stands in for.

/** @import { Program, Touch } from "./site.js" */

/** In CSS pixels: how far a finger goes to make a swipe, and the stick's radius and margin. */
const SWIPE = 30;
const RADIUS = 56;
const MARGIN = 28;
const LONGEST_TAP_MS = 400;
/** The part of the radius that presses a key, which leaves room for the diagonals. */
const DEAD_ZONE = 0.35;

export class Fingers {
  #keys;
  #canvas;
  /** @type {Map<number, PointerEvent>} Where each began that may yet be a tap or a swipe. */
  #open = new Map();
  #ring = document.createElement("div");
  #knob = document.createElement("div");
  /** @type {number | undefined} */
  #steering;
  #pushed = [false, false, false, false];

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Touch} keys
   * @param {AbortSignal} signal
   */
  constructor(canvas, keys, signal) {
    this.#canvas = canvas;
    this.#keys = keys;
    const round = "position:absolute;border-radius:50%;pointer-events:none;box-shadow:0 0 0 1px #0005";
    this.#ring.style.cssText = `${round};margin:0;padding:0;border:0;overflow:visible;background:#fff3;width:${2 * RADIUS}px;height:${2 * RADIUS}px`;
    this.#knob.style.cssText = `${round};background:#fffa;inset:30%`;
    this.#ring.append(this.#knob);
    signal.addEventListener("abort", () => this.#ring.remove());
  }

  /**
   * Puts the stick, if there is one, at the canvas's lower left, on a screen that is touched.
   * @param {number[]} insets
   */
  placeStick([left, , , bottom]) {
    if (!this.#keys.stick || !matchMedia("(any-pointer: coarse)").matches) return;
    const { offsetLeft, offsetTop, offsetHeight } = this.#canvas;
    this.#canvas.after(this.#ring);
    // Only the top layer shows over a canvas that fills the screen.
    const isOnTop = this.#canvas.matches(":fullscreen");
    this.#ring.popover = isOnTop ? "manual" : null;
    this.#ring.style.position = isOnTop ? "fixed" : "absolute";
    if (isOnTop) this.#ring.showPopover();
    this.#ring.style.left = `${offsetLeft + MARGIN + left / devicePixelRatio}px`;
    this.#ring.style.top = `${offsetTop + offsetHeight - MARGIN - 2 * RADIUS - bottom / devicePixelRatio}px`;
  }

  /**
   * @param {Program} program
   * @param {PointerEvent} event
   * @param {number} x
   * @param {number} y
   */
  forward(program, event, x, y) {
    const { type, pointerId } = event;
    const isDown = type === "pointerdown" || type === "pointermove";
    if (type === "pointerdown" && !program.hasInterfaceAt(x, y)) {
      const isOnStick = this.#ring.isConnected && Math.hypot(...this.#fromStick(event)) < 1.4;
      if (isOnStick) this.#steering ??= pointerId;
      else this.#open.set(pointerId, event);
    }
    if (pointerId === this.#steering) return this.#steer(program, isDown ? event : undefined);
    program.touch(pointerId, x, y, isDown);
    const key = this.#gesture(event);
    if (key) [true, false].forEach((down) => program.key(key, down));
    if (!isDown) this.#open.delete(pointerId);
  }

  /**
   * The key for the tap or swipe that this event completes.
   * @param {PointerEvent} event
   */
  #gesture(event) {
    const first = this.#open.get(event.pointerId);
    if (!first || event.type === "pointercancel") return null;
    const [across, down] = [event.clientX - first.clientX, event.clientY - first.clientY];
    if (Math.hypot(across, down) < SWIPE) {
      const isTap = event.type === "pointerup" && event.timeStamp - first.timeStamp < LONGEST_TAP_MS;
      return isTap ? this.#keys.tap : null;
    }
    this.#open.delete(event.pointerId);
    return this.#keys.swipes[Math.abs(across) > Math.abs(down) ? Number(across > 0) : 2 + Number(down > 0)];
  }

  /**
   * In radii.
   * @param {PointerEvent} event
   */
  #fromStick({ clientX, clientY }) {
    const { left, top } = this.#ring.getBoundingClientRect();
    return [(clientX - left) / RADIUS - 1, (clientY - top) / RADIUS - 1];
  }

  /**
   * @param {Program} program
   * @param {PointerEvent | undefined} event None lets go.
   */
  #steer(program, event) {
    const far = event ? this.#fromStick(event) : [0, 0];
    const [x, y] = far.map((part) => part / Math.max(Math.hypot(...far), 1));
    this.#knob.style.translate = `${x * RADIUS * 0.6}px ${y * RADIUS * 0.6}px`;
    const pushed = [-x, x, -y, y].map((part) => part > DEAD_ZONE);
    this.#keys.stick?.forEach((key, way) => pushed[way] !== this.#pushed[way] && program.key(key, pushed[way]));
    this.#pushed = pushed;
    this.#steering = event?.pointerId;
  }
}
