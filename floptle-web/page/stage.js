import { claimCanvas, sizeOf, watchCanvas } from "./canvas.js";
import { Fingers } from "./fingers.js";
import { Gamepads } from "./gamepads.js";
import { forwardKeys } from "./keys.js";
import { forwardPointers } from "./pointers.js";
import { Reader } from "./reader.js";
import { Requests } from "./requests.js";
import { Typing } from "./typing.js";

/** @import { Tell, Touch } from "./site.js" */

/** Reading the pixel ratio is slow, for something that so seldom changes. */
const FRAMES_PER_LOOK = 16;

/** A canvas with all that is wired to it, until `signal` is aborted. */
export class Stage {
  /** @type {[number, number]} */
  size;
  #insets = [0, 0, 0, 0];
  #tell;
  #ratio = devicePixelRatio;
  #frames = 0;
  #measure;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {{ isWholePage: boolean, touch: Touch, tell: Tell, warn(line: string): void }} game
   * @param {AbortSignal} signal
   */
  constructor(canvas, game, signal) {
    const { isWholePage, touch, tell } = game;
    claimCanvas(canvas, signal);
    this.#tell = tell;
    this.size = sizeOf(canvas);
    this.requests = new Requests(canvas, isWholePage ? document.documentElement : canvas, game, signal);
    this.typing = new Typing(canvas, tell, signal);
    this.reader = new Reader(canvas, tell, signal);
    this.gamepads = new Gamepads(tell, signal);
    const fingers = new Fingers(canvas, touch, signal);
    forwardKeys(isWholePage ? window : canvas, tell, this.typing, signal);
    forwardPointers(canvas, tell, fingers, signal);
    /** @type {Parameters<typeof watchCanvas>[1]} */
    const changed = (size, insets) => {
      [this.size, this.#insets] = [size, insets];
      fingers.placeStick(insets);
      this.tellInsets();
    };
    this.#measure = watchCanvas(canvas, changed, signal);
  }

  /** Moving to another screen changes the ratio, and may make no event at all. */
  followRatio() {
    if (this.#frames++ % FRAMES_PER_LOOK !== 0 || this.#ratio === devicePixelRatio) return;
    this.#ratio = devicePixelRatio;
    this.#measure();
  }

  tellInsets() {
    const [left, top, right, bottom] = this.#insets;
    this.#tell((program) => program.insets(left, top, right, bottom));
  }
}
