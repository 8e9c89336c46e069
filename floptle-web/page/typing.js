import { rootOf } from "./canvas.js";

/** @import { Tell } from "./site.js" */

/** The field is never empty, since a phone reports no Backspace where there is nothing to delete. */
const PADDING = " ".repeat(64);
/** Keys with which the game moves its caret, or begins a shortcut. */
const MOVING = /^(Arrow.*|Home|End|Delete|Enter|Tab|Control|Meta)$/;

/**
 * What to type to turn one text into another. A Backspace takes away a letter with all its accents.
 * @param {string} before
 * @param {string} after
 */
function difference(before, after) {
  if (after.startsWith(before)) return after.slice(before.length);
  const [old, now] = [before, after].map((text) => Array.from(new Intl.Segmenter().segment(text), (it) => it.segment));
  const kept = old.findIndex((letter, at) => letter !== now[at]);
  return "\b".repeat(old.length - kept) + now.slice(kept).join("");
}

/** An unseen text field, which raises the on-screen keyboard and takes composed text. */
export class Typing {
  field = document.createElement("input");
  #canvas;
  #isWanted = false;
  #told = PADDING;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Tell} tell
   * @param {AbortSignal} signal
   */
  constructor(canvas, tell, signal) {
    const { field } = this;
    this.#canvas = canvas;
    Object.assign(field, { autocomplete: "off", autocapitalize: "off", spellcheck: false });
    Object.assign(field, { tabIndex: -1, ariaLabel: "Text for the game" });
    // Safari zooms in on a field whose text is smaller than this.
    field.style.cssText = "position:fixed;top:0;left:0;width:1px;opacity:0;font-size:16px;pointer-events:none";
    document.body.append(field);
    signal.addEventListener("abort", () => field.remove());

    let composing = "";
    /** @param {string} text */
    const compose = (text) => text !== composing && ((composing = text), tell((program) => program.compose(text)));
    // Keyboards rewrite whole words, so the change is found by comparing.
    const typed = (/** @type {string} */ unfinished) => {
      const now = field.value.slice(0, field.value.length - unfinished.length);
      const text = difference(this.#told, now);
      this.#told = now;
      if (text) {
        compose("");
        tell((program) => program.text(text));
      }
      compose(unfinished);
      if (field.value === "") this.#reset();
    };
    const changed = (/** @type {Event} */ event) => {
      const { isComposing, data } = /** @type {InputEvent} */ (event);
      typed((isComposing && data) || "");
    };
    field.addEventListener("input", changed, { signal });
    field.addEventListener("compositionend", () => typed(""), { signal });
    const pasted = (/** @type {ClipboardEvent} */ event) => {
      const text = event.clipboardData?.getData("text/plain") ?? "";
      event.preventDefault();
      this.#reset();
      tell((program) => program.paste(text));
    };
    field.addEventListener("paste", pasted, { signal });
    // Once the caret may have moved, what was typed is no longer what stands before it.
    const moved = (/** @type {KeyboardEvent} */ event) => MOVING.test(event.key) && !composing && this.#reset();
    field.addEventListener("keydown", moved, { signal });
    // Safari raises the keyboard only from inside a gesture, and a click takes the focus away.
    canvas.addEventListener("click", () => this.#isWanted && this.#focus(), { signal });
  }

  /** @param {unknown} element */
  holdsFocus(element) {
    return element === this.field || element === this.#canvas;
  }

  /** @param {boolean} isWanted */
  show(isWanted) {
    this.#isWanted = isWanted;
    // A game in someone's page takes the focus from nothing but its own canvas.
    if (![document, rootOf(this.#canvas)].some((root) => this.holdsFocus(root.activeElement))) return;
    if (isWanted) this.#focus();
    else this.#canvas.focus({ preventScroll: true });
  }

  /**
   * Moves to the game's caret, beside which an input method shows its choices.
   * @param {number} x In the canvas's pixels, as the others are.
   * @param {number} y
   * @param {number} height
   */
  place(x, y, height) {
    const box = this.#canvas.getBoundingClientRect();
    const scale = box.height / this.#canvas.height;
    const [left, top] = [box.left + x * scale, box.top + y * scale];
    Object.assign(this.field.style, { left: `${left}px`, top: `${top}px`, height: `${height * scale}px` });
  }

  #focus() {
    this.#reset();
    this.field.focus({ preventScroll: true });
  }

  #reset() {
    this.field.value = PADDING;
    this.#told = PADDING;
  }
}
