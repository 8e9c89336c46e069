import { watchSize } from "./canvas.js";

/**
 * The Rust side's `Program`.
 * @typedef {object} Program
 * @property {(now: number, width: number, height: number) => number} frame
 * @property {() => number} progress
 * @property {(code: string, down: boolean) => void} key
 * @property {(text: string) => void} text
 * @property {(x: number, y: number, movedX: number, movedY: number) => void} mouse
 * @property {(notches: number) => void} wheel
 * @property {(finger: number, x: number, y: number, down: boolean) => void} touch
 * @property {(pad: number, connected: boolean) => void} pad
 * @property {(pad: number, button: number, value: number) => void} padButton
 * @property {(pad: number, axis: number, value: number) => void} padAxis
 * @property {(isLocked: boolean) => void} pointerLocked
 * @property {(isOn: boolean) => void} fullscreen
 * @property {() => void} focusLost
 * @property {() => string | undefined} recording
 * @property {() => string} digest
 */

/** What the result of `Program.frame` indexes. */
const STATES = /** @type {const} */ (["loading", "running", "still", "quit"]);

/** @typedef {(typeof STATES)[number]} State */

/**
 * @typedef {object} Listener
 * @property {(now: number) => boolean} prepare Says whether this frame is wanted.
 * @property {(state: State) => void} reached
 * @property {(error: unknown) => void} threw
 */

/**
 * Gives a program a frame whenever the browser will show one, until `signal` is aborted.
 * @param {Program} program
 * @param {HTMLCanvasElement} canvas
 * @param {Listener} listener
 * @param {AbortSignal} signal
 */
export function runFrames(program, canvas, listener, signal) {
  let [width, height] = [0, 0];
  let isRequested = false;

  const request = () => {
    if (!isRequested) requestAnimationFrame(frame);
    isRequested = true;
  };

  /** @param {number} now */
  const frame = (now) => {
    isRequested = false;
    if (signal.aborted) return;
    try {
      if (!listener.prepare(now)) return request();
      const state = STATES[program.frame(now, width, height)];
      listener.reached(state);
      if (state === "loading" || state === "running") request();
    } catch (error) {
      listener.threw(error);
    }
  };

  watchSize(canvas, (...size) => {
    [width, height] = size;
    request();
  });
}
