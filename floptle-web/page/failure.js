/** What each failure means to someone who only wants to play. */
export const HEADINGS = {
  "no-webgpu": "This game needs WebGPU, which this browser does not offer here.",
  "no-adapter": "This browser could not find a graphics card to use.",
  "device-failed": "The graphics card could not run this game.",
  "device-lost": "The graphics card stopped responding.",
  "no-scene": "Some of the game's files are missing or damaged.",
  "script-error": "The game stopped because of an error.",
};

/** @typedef {keyof typeof HEADINGS} Code */
/** @typedef {{ code: Code, message: string }} Failure */

/**
 * An error that carries its code as its name, as those from the Rust side do.
 * @param {Code} code
 * @param {string} message
 */
export function failure(code, message) {
  return Object.assign(new Error(message), { name: code });
}

/**
 * @param {unknown} thrown
 * @returns {Failure}
 */
export function classify(thrown) {
  if (thrown instanceof Error && Object.hasOwn(HEADINGS, thrown.name)) {
    return { code: /** @type {Code} */ (thrown.name), message: thrown.message };
  }
  return { code: "script-error", message: String(thrown) };
}
