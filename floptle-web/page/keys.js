/** @import { Tell } from "./site.js" */

/** Left alone, these would scroll the page, or the one that frames it. */
const SCROLLING = /^(Arrow.*|Space|Page(Up|Down)|Home|End)$/;
/** Reloading, filling the screen and the developer's tools stay the browser's. */
const BROWSERS_OWN = /^(F5|F11|F12|Escape)$/;

/** With Ctrl or Command these edit the game's field, and would edit the unseen one too. */
const EDITING = /^(Arrow.*|Home|End|Backspace|Delete|Insert|[acxyz])$/i;

/**
 * Tells what each key types, in a browser that says so before it is pressed.
 * @param {Tell} tell
 */
export async function tellLayout(tell) {
  /** @type {Map<string, string> | undefined} A frame may be refused it. */
  const layout = await Reflect.get(navigator, "keyboard")?.getLayoutMap?.().catch(() => undefined);
  layout?.forEach((label, code) => tell((program) => program.keyLabel(code, label)));
}

/**
 * Passes on keys by position and the text that they type, until `signal` is aborted.
 * @param {EventTarget} target
 * @param {Tell} tell
 * @param {{ field: HTMLElement, holdsFocus(element: unknown): boolean }} typing
 * @param {AbortSignal} signal
 */
export function forwardKeys(target, tell, typing, signal) {
  /** @param {KeyboardEvent} event */
  const forward = (event) => {
    const { code, key } = event;
    const [isDown, isInField] = [event.type === "keydown", event.target === typing.field];
    const isOnControl = event.target instanceof Element && event.target.matches("button, select, summary");
    // The keys that work an input method are its own. Safari gives the last only this code.
    if (isDown && (isOnControl || (isInField && (event.isComposing || event.keyCode === 229)))) return;
    // Windows reports AltGr, which types, as Ctrl with Alt.
    const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey);
    const isText = [...key].length === 1 || key === "Backspace";
    const isPaste = event.shiftKey && key === "Insert";
    const isLeftAlone = isShortcut || event.altKey || event.isComposing || (isInField && (isText || isPaste));
    const letter = /^[ -~]+$/.test(key) ? key : code.replace("Key", "");
    const isEditing = isInField && (isShortcut || (event.altKey && key.length > 1)) && EDITING.test(letter);
    if (isEditing) event.preventDefault();
    tell((program) => {
      if (isDown && isText && !event.shiftKey && !event.altKey && !event.getModifierState("AltGraph")) {
        program.keyLabel(code, key.toLowerCase());
      }
      const isWanted = SCROLLING.test(code) || isInField || program.usesKey(code);
      if (isWanted && !isLeftAlone && !BROWSERS_OWN.test(code)) event.preventDefault();
      // An on-screen keyboard has no positions.
      if (!event.repeat) program.key(code || key, isDown);
      if (isDown && isText && !isShortcut && !isInField) program.text(key === "Backspace" ? "\b" : key);
      // macOS tells of no release while Command is held.
      if (!isDown && key === "Meta") program.focusLost();
    });
  };
  /** @param {FocusEvent} event */
  const leave = (event) => {
    if (!typing.holdsFocus(event.relatedTarget)) tell((program) => program.focusLost());
  };
  // On the window, the field's events arrive by bubbling.
  for (const own of /** @type {HTMLElement[]} */ (target === window ? [target] : [target, typing.field])) {
    own.addEventListener("keydown", forward, { signal });
    own.addEventListener("keyup", forward, { signal });
    own.addEventListener("blur", leave, { signal });
  }
}
