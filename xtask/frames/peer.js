// three.js's copies of the scenes, written as its own examples would have them.

import * as THREE from "three";
import { CSMShadowNode } from "three/addons/csm/CSMShadowNode.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { WebGPURenderer } from "three/webgpu";
import { FOX_SCALE, TICK, eyeOf, meshesOf, objectsOf, stageOf } from "./scenes.js";

/** @import { Frame, Layout } from "./scenes.js" */

/** @param {Layout} layout */
function partsOf(layout) {
  /** @type {THREE.Material[]} */
  const materials = [];
  return meshesOf(layout).map(({ height, material, color }) => {
    const look = { color: new THREE.Color(...color), roughness: 0.8 };
    materials[material] ??= new THREE.MeshStandardMaterial(look);
    return [new THREE.BoxGeometry(1, height, 1), materials[material]];
  });
}

/** Each adds a layout's objects to a scene, and gives what moves them. */
const builders = {
  /** @type {(scene: THREE.Scene, layout: Layout) => Frame} */
  meshes(scene, layout) {
    const parts = partsOf(layout);
    const movers = objectsOf(layout).map(({ mesh, x, z, heading, speed }) => {
      const box = new THREE.Mesh(...parts[mesh]);
      box.position.set(x, 0, z);
      box.rotation.y = heading;
      scene.add(box);
      return { position: box.position, speed };
    });
    return (step) => {
      for (const { position, speed } of movers) position.y += speed * step;
    };
  },

  /** @type {(scene: THREE.Scene, layout: Layout) => Frame} */
  instanced(scene, layout) {
    const boxes = new THREE.InstancedMesh(...partsOf(layout)[0], layout.count);
    boxes.instanceMatrix.setUsage(THREE.DynamicDrawUsage);
    boxes.frustumCulled = false;
    scene.add(boxes);
    const movers = objectsOf(layout).map(({ x, z, heading, speed }) => ({
      position: new THREE.Vector3(x, 0, z),
      rotation: new THREE.Quaternion().setFromEuler(new THREE.Euler(0, heading, 0)),
      speed,
    }));
    const [matrix, scale] = [new THREE.Matrix4(), new THREE.Vector3(1, 1, 1)];
    return (step) => {
      for (let index = 0; index < movers.length; index++) {
        const { position, rotation, speed } = movers[index];
        position.y += speed * step;
        boxes.setMatrixAt(index, matrix.compose(position, rotation, scale));
      }
      boxes.instanceMatrix.needsUpdate = true;
    };
  },

  /** @type {(scene: THREE.Scene, layout: Layout) => Promise<Frame>} */
  async foxes(scene, layout) {
    const model = await new GLTFLoader().loadAsync("/Fox.glb");
    const run = THREE.AnimationClip.findByName(model.animations, "Run");
    const mixers = objectsOf(layout).map(({ x, z, heading, speed }) => {
      const fox = clone(model.scene);
      fox.position.set(x, 0, z);
      fox.rotation.y = heading;
      fox.scale.setScalar(FOX_SCALE);
      scene.add(fox);
      const mixer = new THREE.AnimationMixer(fox);
      mixer.clipAction(run).setEffectiveTimeScale(speed).play();
      return mixer;
    });
    return () => {
      for (const mixer of mixers) mixer.update(TICK);
    };
  },

  /** @type {(scene: THREE.Scene, layout: Layout) => Promise<Frame>} */
  async knights(scene, layout) {
    const model = await new GLTFLoader().loadAsync("/Knight.glb");
    // three.js has no masks. Each clip is cut to its half of the body, which is also the least work.
    const spine = model.scene.getObjectByName("spine");
    /** @type {(name: string, isUpper: boolean) => THREE.AnimationClip} */
    const half = (name, isUpper) => {
      const clip = THREE.AnimationClip.findByName(model.animations, name);
      clip.tracks = clip.tracks.filter(
        (track) => Boolean(spine.getObjectByName(track.name.split(".")[0])) === isUpper,
      );
      return clip;
    };
    const [walk, run] = [half("Walking_A", false), half("Running_A", false)];
    const chop = half("1H_Melee_Attack_Chop", true);
    const mixers = objectsOf(layout).map(({ x, z, heading, speed }) => {
      const knight = clone(model.scene);
      knight.position.set(x, 0, z);
      knight.rotation.y = heading;
      scene.add(knight);
      // `clone` gives each of the six meshes a skeleton of its own to update.
      const meshes = knight.getObjectsByProperty("isSkinnedMesh", true);
      for (const mesh of meshes) mesh.skeleton = meshes[0].skeleton;
      const [mixer, running] = [new THREE.AnimationMixer(knight), speed - 0.5];
      const cycle = walk.duration * (1 - running) + run.duration * running;
      mixer.clipAction(walk).setEffectiveWeight(1 - running).setDuration(cycle).play();
      mixer.clipAction(run).setEffectiveWeight(running).setDuration(cycle).play();
      mixer.clipAction(chop).setEffectiveTimeScale(speed).play();
      return mixer;
    });
    return () => {
      for (const mixer of mixers) mixer.update(TICK);
    };
  },
};

/** Floptle's default sun and ambient light. An intensity of 1 there is π here. */
function litScene() {
  const sun = new THREE.DirectionalLight(new THREE.Color(1, 0.96, 0.88), 0.8 * Math.PI);
  sun.position.set(0.45, 0.75, 0.48);
  const [above, below] = [new THREE.Color(0.4, 0.45, 0.54), new THREE.Color(0.22, 0.2, 0.18)];
  return new THREE.Scene().add(sun, new THREE.HemisphereLight(above, below, Math.PI));
}

/**
 * Gives a scene what `game.luau` gives a whole picture.
 * @param {WebGPURenderer} renderer
 * @param {THREE.Scene} scene
 * @param {NonNullable<ReturnType<typeof stageOf>>} stage
 */
function finish(renderer, scene, { floor, lamps }) {
  renderer.shadowMap.enabled = true;
  renderer.toneMapping = THREE.NeutralToneMapping;
  const grey = new THREE.MeshStandardMaterial({ color: "#888", roughness: 0.8 });
  scene.add(new THREE.Mesh(new THREE.PlaneGeometry(floor, floor).rotateX(-Math.PI / 2), grey));
  scene.traverse((object) => Object.assign(object, { castShadow: true, receiveShadow: true }));
  scene.getObjectByProperty("isHemisphereLight", true).castShadow = false;
  const sun = scene.getObjectByProperty("isDirectionalLight", true);
  sun.shadow.mapSize.set(1024, 1024);
  sun.shadow.normalBias = 0.05;
  sun.shadow.shadowNode = new CSMShadowNode(sun, { cascades: 3, maxFar: 30 });
  for (const place of lamps) {
    const lamp = new THREE.PointLight("#f80", 0.5 * Math.PI, 3);
    lamp.position.set(...place);
    scene.add(lamp);
  }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Layout} layout
 * @param {keyof typeof builders} builder
 * @param {"WebGL" | "WebGPU"} api
 * @returns {Promise<Frame>}
 */
export async function peer(canvas, layout, builder, api) {
  const stage = stageOf(layout);
  const options = { canvas, antialias: Boolean(stage) };
  const renderer = api === "WebGL" ? new THREE.WebGLRenderer(options) : new WebGPURenderer(options);
  await renderer.init?.();
  const camera = new THREE.PerspectiveCamera(60, canvas.width / canvas.height, 1, 5000);
  camera.position.set(...eyeOf(layout));
  camera.lookAt(0, 0, 0);
  const scene = litScene();
  const move = await builders[builder](scene, layout);
  if (stage) finish(renderer, scene, stage);

  // Left to itself, WebGPURenderer counts frames by the display, and skins once for each count.
  renderer.frameAutoUpdate = false;
  return (step) => {
    renderer.updateFrame?.();
    move(step);
    renderer.render(scene, camera);
  };
}
