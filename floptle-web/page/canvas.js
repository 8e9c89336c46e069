/** Beyond this, more pixels cost much and show little. */
const LONGEST_SIDE = 4096;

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
 * @param {HTMLCanvasElement} canvas
 * @param {(width: number, height: number) => void} resized
 */
export function watchSize(canvas, resized) {
  const measure = () => resized(...sizeOf(canvas));
  // Zooming, or moving to another screen, changes the ratio and may leave the layout as it was.
  const watchRatio = () => {
    measure();
    const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    query.addEventListener("change", watchRatio, { once: true });
  };
  new ResizeObserver(measure).observe(canvas);
  watchRatio();
}
