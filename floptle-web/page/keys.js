/** Left alone, these would scroll the page, or the one that frames it. */
const SCROLLING = /^(Arrow.*|Space|Page(Up|Down)|Home|End)$/;

/**
 * Passes on keys by position and the text that they type, until `signal` is aborted.
 * @param {import("./frames.js").Program} program
 * @param {AbortSignal} signal
 */
export function forwardKeys(program, signal) {
  /** @param {KeyboardEvent} event */
  const forward = (event) => {
    const isDown = event.type === "keydown";
    // Windows reports AltGr, which types, as Ctrl with Alt.
    const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey);
    if (!isShortcut && !event.altKey && SCROLLING.test(event.code)) event.preventDefault();
    if (!event.repeat) program.key(event.code, isDown);

    // A key that types nothing has a name in place of one character.
    const text = event.key === "Backspace" ? "\b" : event.key;
    if (isDown && !isShortcut && [...text].length === 1) program.text(text);
  };
  addEventListener("keydown", forward, { signal });
  addEventListener("keyup", forward, { signal });
  addEventListener("blur", () => program.focusLost(), { signal });
}
