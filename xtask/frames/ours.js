// Floptle's copies of the scenes.

import { FOX_SCALE, eyeOf, meshesOf, objectsOf, stageOf } from "./scenes.js";

/** @import { Frame, Layout } from "./scenes.js" */

const { Played, Project, RendererAlone, sample_game } = window.probe;

const GLOW = `struct Params { glow: f32 }
fn surface(input: SurfaceInput, base: Surface) -> Surface {
    var result = base;
    result.emissive.r = saturate(params.glow) * 0.1;
    return result;
}`;

/** @param {string} url */
async function bytesAt(url) {
  return new Uint8Array(await (await fetch(url)).arrayBuffer());
}

/**
 * The renderer with no runtime.
 * @param {HTMLCanvasElement} canvas
 * @param {Layout} layout
 * @param {string} [_name]
 * @param {string} [twist] `glowing`, `split`, `streaming` or `bare`.
 * @returns {Promise<Frame>}
 */
export async function alone(canvas, layout, _name, twist) {
  const streams = twist === "streaming" || twist === "bare";
  const scene = await RendererAlone.open(canvas, streams ? [0, 1.5, 1] : eyeOf(layout));
  if (twist === "glowing") scene.glow(GLOW);
  if (twist === "split") scene.split();
  if (streams) scene.stream(twist === "bare");
  for (const { height, color } of meshesOf(layout)) scene.add_mesh(height, ...color);
  for (const { mesh, x, z, heading, speed } of objectsOf(layout)) {
    scene.add_object(mesh, x, z, heading, speed);
  }
  return (step) => {
    scene.frame(step);
    canvas.dataset.draws = scene.draw_calls();
  };
}

/**
 * A game, whose script is `game.luau`.
 * @param {HTMLCanvasElement} canvas
 * @param {Layout} layout
 * @param {string} [_name]
 * @param {string} [twist] `glowing`.
 * @returns {Promise<Frame>}
 */
export async function played(canvas, layout, _name, twist) {
  const [project, text] = [new Project(), new TextEncoder()];
  const { kind } = layout;
  const [eye, objects] = [eyeOf(layout), objectsOf(layout)];
  const scene = { kind, twist, eye, objects, foxScale: FOX_SCALE, stage: stageOf(layout) };
  project.add("glow.wgsl", text.encode(GLOW));
  project.add("floptle.toml", text.encode('vec3 = "fast"'));
  project.add("scene.json", text.encode(JSON.stringify(scene)));
  project.add("main.luau", await bytesAt("/frames/game.luau"));
  if (kind === "foxes") project.add("Fox.glb", await bytesAt("/Fox.glb"));
  if (kind === "knights") project.add("Knight.glb", await bytesAt("/Knight.glb"));
  const game = await Played.open(canvas, project);
  return () => game.frame();
}

/**
 * Milliseconds a tick of the sample game, whose files are under `/game`.
 * @param {string[]} paths
 */
export async function sampleGame(paths) {
  const project = new Project();
  for (const path of paths) project.add(path, await bytesAt(`/game/${path}`));
  return sample_game(project);
}
