// Holds the contenders of one race. `xtask/src/bench/frames.rs` runs their frames and times them.

import { alone, played } from "./ours.js";
import { peer } from "./peer.js";
import { TICK } from "./scenes.js";

/** @import { Frame, Layout } from "./scenes.js" */

/** Small, since a software GPU shares the processor. */
const SIDE = 128;
const WHOLE_SIDE = 720;

/** @type {{ canvas: HTMLCanvasElement, frame: Frame, frames: number }[]} */
const contenders = [];

/**
 * @param {Layout} layout
 * @param {string} how `alone` or `played` and perhaps a twist, or one of the peer's builders and an API.
 */
export async function enter(layout, how) {
  const side = layout.lamps === undefined ? SIDE : WHOLE_SIDE;
  const canvas = Object.assign(document.createElement("canvas"), { width: side, height: side });
  const words = how.split(" ");
  const open = { alone, played }[words[0]] ?? peer;
  contenders.push({ canvas, frame: await open(canvas, layout, ...words), frames: 0 });
}

/**
 * The draw calls in the last frame of the renderer alone.
 * @param {number} index
 */
export const draws = (index) => Number(contenders[index].canvas.dataset.draws);

/** @param {number} index */
function advance(index) {
  const contender = contenders[index];
  contender.frame(contender.frames++ % 40 < 20 ? TICK : -TICK);
}

/**
 * Runs one frame in a task of its own, which is what the browser counts as script time.
 * @param {number} index
 * @returns {Promise<void>}
 */
export function frame(index) {
  return new Promise((resolve, reject) => {
    setTimeout(() => {
      try {
        resolve(advance(index));
      } catch (error) {
        reject(error);
      }
    });
  });
}

/**
 * Waits until the GPU has drawn all that it was given.
 * @param {number} index
 */
export async function finish(index) {
  const { canvas } = contenders[index];
  const gl = canvas.getContext("webgl2");
  if (gl) gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  else await canvas.getContext("webgpu").getConfiguration().device.queue.onSubmittedWorkDone();
}

/**
 * The milliseconds from the start of a frame until the GPU has drawn it.
 * @param {number} index
 */
export async function whole(index) {
  const start = performance.now();
  advance(index);
  await finish(index);
  return performance.now() - start;
}

/**
 * One more frame, as red, green and blue for each pixel.
 * @param {number} index
 */
export function picture(index) {
  advance(index);
  const copy = new OffscreenCanvas(SIDE, SIDE).getContext("2d", { willReadFrequently: true });
  copy.drawImage(contenders[index].canvas, 0, 0, SIDE, SIDE);
  return [...copy.getImageData(0, 0, SIDE, SIDE).data].filter((_, at) => at % 4 < 3);
}
