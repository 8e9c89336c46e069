// three.js's picture of a model under a panorama, for `xtask/src/bench/fidelity`.

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { HDRLoader } from "three/addons/loaders/HDRLoader.js";

/** From the model to the camera. */
const AWAY = new THREE.Vector3(0.25, 0.2, 1).normalize();

const renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true });

/** @type {Map<string, Promise<THREE.Texture>>} */
const skies = new Map();

/**
 * Puts the camera as near as shows all of a box.
 * @param {THREE.PerspectiveCamera} camera
 * @param {THREE.Box3} box
 */
function frame(camera, box) {
  const [center, size] = [box.getCenter(new THREE.Vector3()), box.getSize(new THREE.Vector3())];
  const back = new THREE.Matrix4().lookAt(AWAY, new THREE.Vector3(), camera.up).invert();
  const slope = Math.tan(THREE.MathUtils.degToRad(camera.fov / 2));
  let distance = 0;
  for (let corner = 0; corner < 8; corner++) {
    const signs = new THREE.Vector3(corner & 1, (corner >> 1) & 1, corner >> 2).subScalar(0.5);
    const { x, y, z } = signs.multiply(size).applyMatrix4(back);
    distance = Math.max(distance, z + Math.max(Math.abs(x), Math.abs(y)) / slope);
  }
  camera.position.copy(center).addScaledVector(AWAY, distance);
  camera.lookAt(center);
  [camera.near, camera.far] = [distance / 100, distance * 10];
  camera.updateProjectionMatrix();
  return { eye: camera.position.toArray(), target: center.toArray(), near: camera.near };
}

/**
 * @param {THREE.Scene} scene
 * @param {THREE.Camera} camera
 * @param {number} side
 */
function pixels(scene, camera, side) {
  renderer.render(scene, camera);
  const copy = new OffscreenCanvas(side, side).getContext("2d", { willReadFrequently: true });
  copy.drawImage(renderer.domElement, 0, 0);
  return [...copy.getImageData(0, 0, side, side).data];
}

/**
 * Gives the camera, the picture as RGBA, and the same with the model white on black.
 * @param {string} modelUrl
 * @param {string} skyUrl
 * @param {number} side
 * @param {number} fov In degrees.
 */
export async function draw(modelUrl, skyUrl, side, fov) {
  if (!skies.has(skyUrl)) skies.set(skyUrl, new HDRLoader().loadAsync(skyUrl));
  const sky = await skies.get(skyUrl);
  sky.mapping = THREE.EquirectangularReflectionMapping;
  const scene = new THREE.Scene().add((await new GLTFLoader().loadAsync(modelUrl)).scene);
  scene.traverse((node) => (node.visible = !node.isLight));
  const camera = new THREE.PerspectiveCamera(fov, 1);
  const view = frame(camera, new THREE.Box3().setFromObject(scene, true));

  // The middle of a panorama is at +X here, and at -Z in Floptle.
  scene.background = scene.environment = sky;
  scene.backgroundRotation.y = scene.environmentRotation.y = Math.PI / 2;
  renderer.setSize(side, side);
  const picture = pixels(scene, camera, side);
  scene.background = new THREE.Color(0, 0, 0);
  scene.overrideMaterial = new THREE.MeshBasicMaterial({ side: THREE.DoubleSide });
  return { view, picture, mask: pixels(scene, camera, side) };
}
