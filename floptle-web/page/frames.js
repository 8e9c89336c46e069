import { watchSize } from "./canvas.js";

/**
 * The Rust side's `Program`.
 * @typedef {object} Program
 * @property {(now: number, width: number, height: number) => number} frame
 * @property {() => number} progress
 * @property {(code: string, down: boolean) => void} key
 * @property {() => void} focusLost
 * @property {() => string} digest
 */

/** What the result of `Program.frame` indexes. */
const STATES = /** @type {const} */ (["loading", "running", "still", "quit"]);

/** @typedef {(typeof STATES)[number]} State */

/**
 * Gives a program a frame whenever the browser will show one, until `signal` is aborted.
 * @param {Program} program
 * @param {HTMLCanvasElement} canvas
 * @param {{ reached: (state: State) => void, threw: (error: unknown) => void }} listener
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
