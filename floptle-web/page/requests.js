import { rootOf } from "./canvas.js";
import { messageOf } from "./failure.js";
import { listGamepads } from "./gamepads.js";
import { chooseText, downloadText } from "./save-file.js";

/** @import { Tell } from "./site.js" */

const [LOCK, FILL, FILE, COPY] = ["lock the pointer", "fill the screen", "hand over a file", "copy the text"];

/** What a program can ask of the screen, the pointer, the pads and the person's files. */
export class Requests {
  #canvas;
  #filler;
  #warn;
  #tell;
  /** @type {Map<string, () => unknown>} What waits for the person's next click or key. */
  #waiting = new Map();
  /** Whether they have acted since the browser last ended the lock or the full screen. */
  #hasActed = false;
  /** @type {Set<string>} */
  #refused = new Set();
  /** @type {Promise<WakeLockSentinel | undefined> | undefined} */
  #wakeLock;
  #isWakeRefused = false;
  /** Whether the browser has yet to answer a request for the pointer. */
  #isLocking = false;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Element} filler What fills the screen.
   * @param {{ tell: Tell, warn(line: string): void }} game
   * @param {AbortSignal} signal
   */
  constructor(canvas, filler, { tell, warn }, signal) {
    this.#canvas = canvas;
    this.#filler = filler;
    this.#warn = warn;
    this.#tell = tell;
    /** @param {Event} event */
    const acted = (event) => {
      // A browser counts a finger when it lifts, and never counts Escape.
      if (Reflect.get(event, "key") === "Escape") return;
      this.#hasActed = true;
      // Safari keeps the screen on only for a gesture.
      if (this.#isWakeRefused && this.#wakeLock) this.keepAwake(true);
      this.#grantWaiting();
    };
    for (const type of ["keydown", "pointerdown", "pointerup"]) filler.addEventListener(type, acted, { signal });

    let [wasLocked, wasFull] = [false, false];
    const changed = () => {
      const [isLocked, isFull] = [this.#isLocked, this.#isFull];
      this.#isLocking &&= !isLocked;
      if ((wasLocked && !isLocked) || (wasFull && !isFull)) this.#hasActed = false;
      if (isLocked !== wasLocked) tell((program) => program.pointerLocked(isLocked));
      if (isFull !== wasFull) tell((program) => program.fullscreen(isFull));
      [wasLocked, wasFull] = [isLocked, isFull];
    };
    document.addEventListener("pointerlockchange", changed, { signal });
    document.addEventListener("fullscreenchange", changed, { signal });
    // Just after Escape, even a click is refused the pointer.
    const refused = () => {
      if (!this.#isLocking) return;
      this.#hasActed = false;
      this.lockPointer(true);
    };
    document.addEventListener("pointerlockerror", refused, { signal });
    // A browser takes the wake lock away from a hidden tab, and does not give it back.
    document.addEventListener("visibilitychange", () => document.hidden || this.keepAwake(Boolean(this.#wakeLock)), { signal });
    signal.addEventListener("abort", () => {
      this.lockPointer(false);
      this.keepAwake(false);
    });
  }

  get #isLocked() {
    return rootOf(this.#canvas).pointerLockElement === this.#canvas;
  }

  get #isFull() {
    return rootOf(this.#canvas).fullscreenElement === this.#filler;
  }

  /** @param {boolean} isOn */
  setFullscreen(isOn) {
    const isNow = this.#isFull;
    this.#fromGesture(FILL, isOn && !isNow && (() => this.#filler.requestFullscreen()));
    if (isNow && !isOn) document.exitFullscreen();
  }

  /** @param {boolean} isLocked */
  lockPointer(isLocked) {
    const lock = () => {
      this.#isLocking = true;
      return this.#canvas.requestPointerLock();
    };
    this.#isLocking &&= isLocked;
    this.#fromGesture(LOCK, isLocked && !this.#isLocked && lock);
    if (!isLocked && this.#isLocked) document.exitPointerLock();
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  giveFile(name, text) {
    this.#fromGesture(FILE, () => {
      downloadText(name, text);
      this.#tell((program) => program.file(true, ""));
    });
  }

  /** @param {string} text */
  copy(text) {
    const fill = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    this.#fromGesture(COPY, () => {
      // The older way needs neither HTTPS nor leave from the page that frames the game.
      document.addEventListener("copy", fill, true);
      const isDone = document.execCommand("copy");
      document.removeEventListener("copy", fill, true);
      return isDone || navigator.clipboard.writeText(text);
    });
  }

  askForFile() {
    const chosen = (/** @type {string} */ text) => this.#tell((program) => program.file(true, text));
    const failed = (/** @type {unknown} */ error) => this.#tell((program) => program.file(false, messageOf(error)));
    this.#fromGesture(FILE, () => chooseText().then(chosen, failed));
  }

  /** @param {boolean} isOn */
  keepAwake(isOn) {
    this.#wakeLock?.then((lock) => lock?.release());
    this.#isWakeRefused = false;
    // A frame may not be allowed one, and a phone that is saving power refuses.
    const refused = () => void (this.#isWakeRefused = true);
    this.#wakeLock = isOn ? navigator.wakeLock?.request("screen").catch(refused) : undefined;
  }

  /**
   * Shakes one pad, or else every pad and the phone.
   * @param {number | undefined} only
   * @param {number} strength
   * @param {number} seconds
   */
  rumble(only, strength, seconds) {
    const effect = { duration: seconds * 1000, strongMagnitude: strength, weakMagnitude: strength };
    const pads = listGamepads();
    pads.forEach((pad, number) => {
      if ((only ?? number) !== number || !pad?.vibrationActuator) return;
      this.#attempt("shake a gamepad", () => pad.vibrationActuator.playEffect("dual-rumble", effect));
    });
    if (only === undefined && !pads.some(Boolean) && navigator.userActivation?.hasBeenActive) {
      navigator.vibrate?.(strength > 0 ? effect.duration : 0);
    }
  }

  /**
   * Does something now if the person has just acted, and otherwise when they next do.
   * @param {string} what
   * @param {false | (() => unknown)} action `false` takes an earlier wish back.
   */
  #fromGesture(what, action) {
    this.#waiting.delete(what);
    if (!action) return;
    this.#waiting.set(what, action);
    // After the frame, in case it asks for the other too.
    queueMicrotask(() => this.#grantWaiting());
  }

  #grantWaiting() {
    if (!this.#hasActed || navigator.userActivation?.isActive === false) return;
    // Filling the screen uses the gesture up, so it comes last.
    for (const what of [COPY, FILE, LOCK, FILL]) {
      const action = this.#waiting.get(what);
      if (action) this.#attempt(what, action);
    }
    this.#waiting.clear();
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
      if (!this.#refused.has(what)) this.#warn(`The browser would not ${what}: ${error}`);
      this.#refused.add(what);
    }
  }
}
