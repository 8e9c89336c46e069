import { listGamepads } from "./gamepads.js";

/** Frames come a little early or late, which must not cost one under a cap. */
const JITTER_MS = 2;

/** What a program can ask of the browser. */
export class Requests {
  #canvas;
  #period = 0;
  #nextFrame = 0;
  /** @type {Set<string>} */
  #refused = new Set();

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
  }

  /** @param {boolean} isOn */
  setFullscreen(isOn) {
    if (isOn) this.#attempt("fill the screen", () => document.documentElement.requestFullscreen());
    else if (document.fullscreenElement) document.exitFullscreen();
  }

  /** @param {boolean} isLocked */
  lockPointer(isLocked) {
    if (isLocked) this.#attempt("lock the pointer", () => this.#canvas.requestPointerLock());
    else document.exitPointerLock();
  }

  /** @param {string} name */
  setCursor(name) {
    this.#canvas.style.cursor = name;
  }

  /** @param {number | undefined} cap */
  setFrameCap(cap) {
    this.#period = cap ? 1000 / cap : 0;
  }

  /** @param {number} now */
  allowsFrame(now) {
    if (now + JITTER_MS < this.#nextFrame) return false;
    this.#nextFrame = Math.max(this.#nextFrame + this.#period, now);
    return true;
  }

  /**
   * @param {number | undefined} only
   * @param {number} strength
   * @param {number} seconds
   */
  rumble(only, strength, seconds) {
    const effect = { duration: seconds * 1000, strongMagnitude: strength, weakMagnitude: strength };
    listGamepads().forEach((pad, number) => {
      if ((only ?? number) !== number || !pad?.vibrationActuator) return;
      this.#attempt("shake a gamepad", () => pad.vibrationActuator.playEffect("dual-rumble", effect));
    });
  }

  /**
   * Says once why the browser would not do something.
   * @param {string} what
   * @param {() => unknown} action
   */
  async #attempt(what, action) {
    try {
      await action();
    } catch (error) {
      if (!this.#refused.has(what)) console.warn(`The browser would not ${what}: ${error}`);
      this.#refused.add(what);
    }
  }
}
