// The canvas's pixels, and the part of it that no notch or rounded corner covers.

/** Beyond this, more pixels cost much and show little. */
const LONGEST_SIDE = 4096;

/** What keeps a finger on the game from scrolling, zooming, selecting or calling up a menu. */
const GAME_STYLE = {
  "touch-action": "none",
  "user-select": "none",
  "-webkit-user-select": "none",
  "-webkit-touch-callout": "none",
  "-webkit-tap-highlight-color": "transparent",
  // Or a canvas with no size in CSS would grow with each change of its pixels.
  contain: "size",
};

/**
 * How many of the screen's own pixels a canvas covers.
 * @param {HTMLCanvasElement} canvas
 * @returns {[number, number]}
 */
export function sizeOf(canvas) {
  const { width, height } = canvas.getBoundingClientRect();
  const scale = Math.min(devicePixelRatio, LONGEST_SIDE / Math.max(width, height));
  return [Math.round(width * scale), Math.round(height * scale)];
}

/**
 * What knows whether a canvas has the focus, the pointer or the screen. The document names only the
 * host of one in a shadow tree.
 * @param {HTMLCanvasElement} canvas
 */
export const rootOf = (canvas) => /** @type {Document | ShadowRoot} */ (canvas.getRootNode());

/**
 * Makes a canvas fit for a game, until `signal` is aborted.
 * @param {HTMLCanvasElement} canvas
 * @param {AbortSignal} signal
 */
export function claimCanvas(canvas, signal) {
  const { style, width, height } = canvas;
  const [before, tabIndex] = [style.cssText, canvas.getAttribute("tabindex")];
  Object.entries(GAME_STYLE).forEach(([name, value]) => style.setProperty(name, value));
  style.setProperty("contain-intrinsic-size", `${width}px ${height}px`);
  canvas.tabIndex = Number(tabIndex);
  // Safari zooms on a pinch whatever the style says.
  for (const type of ["contextmenu", "gesturestart", "touchmove"]) {
    canvas.addEventListener(type, (event) => event.preventDefault(), { signal, passive: false });
  }
  signal.addEventListener("abort", () => {
    Object.assign(canvas, { width, height }).style.cssText = before;
    if (tabIndex === null) canvas.removeAttribute("tabindex");
  });
}

/**
 * A canvas keeps its last device, whose listener would keep the program's memory, so it is given an
 * empty one. Unconfiguring it can hang Chromium.
 * @param {HTMLCanvasElement} canvas
 */
export async function releaseCanvas(canvas) {
  const context = Object(canvas.getContext("webgpu"));
  const { device: old, format } = context.getConfiguration?.() ?? {};
  const device = old && (await (await Reflect.get(navigator, "gpu").requestAdapter())?.requestDevice());
  // Another game may have taken the canvas by now.
  if (device && context.getConfiguration()?.device === old) context.configure({ device, format });
  device?.destroy();
}

/**
 * Reports the canvas's size, and how many pixels are unsafe at its left, top, right and bottom.
 * Returns a function that does so again.
 * @param {HTMLCanvasElement} canvas
 * @param {(size: [number, number], insets: number[]) => void} changed
 * @param {AbortSignal} signal
 */
export function watchCanvas(canvas, changed, signal) {
  // Only CSS knows the safe area, so an element is stretched over it.
  const safe = document.createElement("div");
  const edges = ["top", "right", "bottom", "left"].map((edge) => `env(safe-area-inset-${edge})`);
  Object.assign(safe.style, { position: "fixed", inset: edges.join(" "), visibility: "hidden" });
  document.body.append(safe);

  const measure = () => {
    const [size, own, area] = [sizeOf(canvas), canvas.getBoundingClientRect(), safe.getBoundingClientRect()];
    const { clientWidth, clientHeight } = document.documentElement;
    const bars = [area.left, area.top, clientWidth - area.right, clientHeight - area.bottom];
    const gaps = [own.left, own.top, clientWidth - own.right, clientHeight - own.bottom];
    const covered = bars.map((bar, edge) => Math.max(bar - Math.max(gaps[edge], 0), 0));
    changed(size, covered.map((length) => Math.floor((length * size[0]) / own.width) || 0));
  };
  const observer = new ResizeObserver(measure);
  [canvas, safe].forEach((element) => observer.observe(element));
  // Turning a phone from one side to the other moves the notch and resizes nothing.
  screen.orientation?.addEventListener("change", measure, { signal });
  signal.addEventListener("abort", () => {
    observer.disconnect();
    safe.remove();
  });
  measure();
  return measure;
}
