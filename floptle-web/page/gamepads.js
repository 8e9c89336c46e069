/** A stick at rest trembles within this, which must not keep a game awake. */
const DRIFT = 0.08;
/** Asking is slow, so with no pad it is done after this many frames, or when one is announced. */
const REST_WITH_NONE = 15;

/** Sony's and Nintendo's USB ids. Safari gives only a pad's name. */
const VENDORS = /** @type {const} */ ([
  [0x054c, /(^|Vendor: )0?54c|DualS/i],
  [0x057e, /(^|Vendor: )0?57e|Joy-Con|^Pro Controller/i],
]);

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
  #tell;
  /** @type {Map<number, { buttons: number[], axes: number[] }>} */
  #known = new Map();
  #rest = 0;

  /**
   * @param {import("./site.js").Tell} tell
   * @param {AbortSignal} signal
   */
  constructor(tell, signal) {
    this.#tell = tell;
    addEventListener("gamepadconnected", () => (this.#rest = 0), { signal });
  }

  /** Says whether any is connected. */
  poll() {
    if (this.#known.size === 0 && this.#rest-- > 0) return false;
    this.#rest = REST_WITH_NONE;
    const pads = listGamepads();
    for (const number of this.#known.keys()) {
      if (!pads[number]) {
        this.#known.delete(number);
        this.#tell((program) => program.pad(number, false));
      }
    }
    pads.forEach((pad, number) => pad && this.#compare(number, pad));
    return this.#known.size > 0;
  }

  /**
   * @param {number} number
   * @param {Gamepad} pad
   */
  #compare(number, pad) {
    const known = this.#known.get(number) ?? { buttons: [], axes: [] };
    if (!this.#known.has(number)) {
      this.#tell((program) => program.pad(number, true));
      const vendor = VENDORS.find(([, name]) => name.test(pad.id))?.[0];
      if (vendor) this.#tell((program) => program.padVendor(number, vendor));
    }
    this.#known.set(number, known);

    pad.buttons.forEach(({ value }, button) => {
      if (value === (known.buttons[button] ?? 0)) return;
      known.buttons[button] = value;
      this.#tell((program) => program.padButton(number, button, value));
    });
    // In a layout that the browser does not know, any later axis may be a trigger that rests at -1.
    pad.axes.slice(0, pad.mapping === "standard" ? 4 : 2).forEach((raw, axis) => {
      // Both axes of the stick count, or a slight turn would snap to one of them.
      const value = Math.hypot(raw, pad.axes[axis ^ 1] ?? 0) < DRIFT ? 0 : raw;
      if (value === (known.axes[axis] ?? 0)) return;
      known.axes[axis] = value;
      this.#tell((program) => program.padAxis(number, axis, value));
    });
  }
}
