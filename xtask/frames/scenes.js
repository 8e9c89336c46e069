// The scenes that both engines draw, and what a contender is.

/**
 * @typedef {object} Layout
 * @property {"boxes" | "foxes" | "knights"} kind
 * @property {number} count How many objects there are.
 * @property {number} meshes How many different boxes they show.
 * @property {number} materials How many different colours those have.
 * @property {number} [lamps] Makes it a whole picture: a floor, three cascades of shadow, MSAA, tone
 *   mapping, and this many point lights.
 */

/**
 * One engine's copy of a scene.
 * @typedef {(step: number) => void} Frame Lifts each box by its speed times `step`, or takes the
 *   models on by a tick, and submits the drawing.
 */

export const TICK = 1 / 60;
export const FOX_SCALE = 0.012;
const SPACING = 2;

/** @param {Layout} layout */
const sideOf = (layout) => Math.ceil(Math.sqrt(layout.count));

/**
 * Where the camera is. It looks at the origin, and sees every object.
 * @param {Layout} layout
 */
export function eyeOf(layout) {
  const width = sideOf(layout) * SPACING;
  return [0, width * 1.1, width * 0.6];
}

/**
 * Each object's place on a square grid. A fox's speed is that of its clip, a knight's is 0.5 more than
 * its share of running, and no two are alike.
 * @param {Layout} layout
 */
export function objectsOf(layout) {
  const side = sideOf(layout);
  return Array.from({ length: layout.count }, (_, index) => ({
    mesh: index % layout.meshes,
    x: ((index % side) - side / 2) * SPACING,
    z: (Math.floor(index / side) - side / 2) * SPACING,
    heading: (index % 13) / 4,
    speed: layout.kind !== "boxes" ? 0.5 + index / layout.count : (index % 7) - 3.5,
  }));
}

/**
 * Each box's height, its material, and that material's linear colour. A lone one is a white cube.
 * @param {Layout} layout
 */
export function meshesOf(layout) {
  return Array.from({ length: layout.meshes }, (_, index) => {
    const material = index % layout.materials;
    const color = [1 - (material % 10) / 10, 1 - Math.floor(material / 10) / 10, 1];
    return { height: 1 + index / layout.meshes, material, color };
  });
}

/**
 * The floor's side and the lamps' places, if the layout is a whole picture.
 * @param {Layout} layout
 */
export function stageOf(layout) {
  if (layout.lamps === undefined) return undefined;
  const width = sideOf(layout) * SPACING;
  const along = (/** @type {number} */ share) => ((share % 1) - 0.5) * width;
  const lamps = Array.from({ length: layout.lamps }, (_, index) => [
    along(index * 0.7549),
    1,
    along(index * 0.5698),
  ]);
  return { floor: width * 1.3, lamps };
}
