/** @import { Tell } from "./site.js" */

/** What a screen reader's click on each of these should do is press it. */
const PRESSED = ["button", "switch", "tab", "spinbutton", "textbox"];
/** These take their name from their text. */
const NAMED_BY_TEXT = ["paragraph", "heading"];

let canvases = 0;

/**
 * Shows the game's menu to a screen reader, as the canvas's own children, which are never drawn. The
 * real focus stays on the canvas, and so the keys still reach the game.
 */
export class Reader {
  #canvas;
  #tell;
  #list = document.createElement("div");
  #prefix = `floptle-${canvases++}-`;
  /** @type {Map<string, { element: HTMLElement, line: string }>} */
  #shown = new Map();
  /** Whether the canvas's role is ours, and not one that its page gave it. */
  #ownsRole;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Tell} tell
   * @param {AbortSignal} signal
   */
  constructor(canvas, tell, signal) {
    this.#canvas = canvas;
    this.#tell = tell;
    // In an application, a screen reader leaves the arrows to the game.
    this.#ownsRole = !canvas.role;
    if (this.#ownsRole) canvas.role = "application";
    canvas.append(this.#list);
    signal.addEventListener("abort", () => {
      this.#list.remove();
      canvas.removeAttribute("aria-activedescendant");
      if (this.#ownsRole) canvas.role = null;
    });
  }

  /**
   * @param {string} text A line for each element, as `Page::describe_menu` has it.
   * @param {HTMLElement} field What has the real focus while the player types.
   */
  show(text, field) {
    const earlier = this.#shown;
    this.#shown = new Map();
    this.#canvas.removeAttribute("aria-activedescendant");
    let next = this.#list.firstChild;
    for (const line of text.split("\n").filter(Boolean)) {
      const [key, role, label, , flags] = line.split("\t");
      // One that stays keeps its element, so that a reader does not lose its place.
      const old = earlier.get(key);
      const element = old?.element ?? Object.assign(document.createElement("div"), { id: this.#prefix + key });
      if (old?.line !== line) this.#fill(element, line);
      earlier.delete(key);
      this.#shown.set(key, { element, line });
      if (element === next) next = next.nextSibling;
      else this.#list.insertBefore(element, next);
      if (flags.includes("f")) this.#canvas.setAttribute("aria-activedescendant", element.id);
      if (flags.includes("f") && role === "textbox") field.ariaLabel = label || "Text for the game";
    }
    earlier.forEach(({ element }) => element.remove());
  }

  /**
   * @param {HTMLElement} element
   * @param {string} line
   */
  #fill(element, line) {
    const [, role, label, value, flags, percent, x, y] = line.split("\t");
    const [isText, isChosen] = [NAMED_BY_TEXT.includes(role), String(flags.includes("c"))];
    const isRange = role === "slider" || role === "progressbar";
    Object.assign(element, {
      role,
      textContent: isText ? label : value,
      ariaLabel: isText ? null : label,
      ariaValueNow: isRange ? percent : null,
      ariaValueText: role === "textbox" ? null : value || null,
      ariaChecked: role === "switch" ? isChosen : null,
      ariaSelected: role === "tab" ? isChosen : null,
      ariaDisabled: flags.includes("d") ? "true" : null,
    });
    /** @param {import("./site.js").Program} program */
    const click = (program) => {
      program.mouse(Number(x), Number(y), 0, 0);
      program.key("MouseLeft", true);
      program.key("MouseLeft", false);
    };
    element.onclick = PRESSED.includes(role) && x ? () => this.#tell(click) : null;
  }
}
