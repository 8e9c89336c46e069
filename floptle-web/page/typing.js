import { rootOf } from "./canvas.js";

/** @import { Tell } from "./site.js" */

/** The field is never empty, since a phone reports no Backspace where there is nothing to delete. */
const PADDING = " ".repeat(64);

/** An unseen text field, which raises the on-screen keyboard and takes composed text. */
export class Typing {
  field = document.createElement("input");
  #canvas;
  #isWanted = false;
  #told = [...PADDING];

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

    // Keyboards rewrite whole words, so the change is found by comparing.
    const typed = () => {
      const now = [...field.value];
      const differs = this.#told.findIndex((letter, at) => letter !== now[at]);
      const kept = differs < 0 ? this.#told.length : differs;
      const text = "\b".repeat(this.#told.length - kept) + now.slice(kept).join("");
      this.#told = now;
      tell((program) => program.text(text));
      if (now.length === 0) this.#reset();
    };
    field.addEventListener("input", typed, { signal });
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

  #focus() {
    this.#reset();
    this.field.focus({ preventScroll: true });
  }

  #reset() {
    this.field.value = PADDING;
    this.#told = [...PADDING];
  }
}
