/** The gamepads by number. A frame that may not use them has none. */
export function listGamepads() {
  try {
    return navigator.getGamepads();
  } catch {
    return [];
  }
}

/** Browsers send no events for buttons and sticks, so this looks for changes once a frame. */
export class Gamepads {
  #program;
  /** @type {Map<number, { buttons: number[], axes: number[] }>} */
  #known = new Map();

  /** @param {import("./frames.js").Program} program */
  constructor(program) {
    this.#program = program;
  }

  poll() {
    const pads = listGamepads();
    for (const number of this.#known.keys()) {
      if (!pads[number]) {
        this.#known.delete(number);
        this.#program.pad(number, false);
      }
    }
    pads.forEach((pad, number) => pad && this.#compare(number, pad));
  }

  /**
   * @param {number} number
   * @param {Gamepad} pad
   */
  #compare(number, pad) {
    const known = this.#known.get(number) ?? { buttons: [], axes: [] };
    if (!this.#known.has(number)) this.#program.pad(number, true);
    this.#known.set(number, known);

    pad.buttons.forEach(({ value }, button) => {
      if (value !== (known.buttons[button] ?? 0)) this.#program.padButton(number, button, value);
      known.buttons[button] = value;
    });
    pad.axes.forEach((value, axis) => {
      if (value !== (known.axes[axis] ?? 0)) this.#program.padAxis(number, axis, value);
      known.axes[axis] = value;
    });
  }
}
