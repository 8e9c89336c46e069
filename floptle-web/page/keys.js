/** Left alone, these would scroll the page, or the one that frames it. */
const SCROLLING = /^(Arrow.*|Space|Page(Up|Down)|Home|End)$/;

/**
 * Passes keys on by position, until `signal` is aborted.
 * @param {Pick<import("./frames.js").Program, "key" | "focusLost">} program
 * @param {AbortSignal} signal
 */
export function forwardKeys(program, signal) {
  /** @param {KeyboardEvent} event */
  const forward = (event) => {
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (!isShortcut && SCROLLING.test(event.code)) event.preventDefault();
    if (!event.repeat) program.key(event.code, event.type === "keydown");
  };
  addEventListener("keydown", forward, { signal });
  addEventListener("keyup", forward, { signal });
  addEventListener("blur", () => program.focusLost(), { signal });
}
