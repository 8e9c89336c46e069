// A dungeon to build a navmesh of, find paths in and walk a crowd across, for Floptle and for Recast.

import { Crowd, NavMeshQuery, init } from "@recast-navigation/core";
import { generateSoloNavMesh } from "@recast-navigation/generators";
import { Matrix4, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const { Headless, Project } = window.probe;

/** Rooms each way, and the 4 m tiles across one. */
const [ROOMS, TILES] = [6, 5];
const [AGENTS, PATHS] = [500, 1000];
const FURNITURE = ["barrel_large", "crates_stacked", "table_long_decorated_A"];

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

/** Rooms with a door in each inner wall, four pillars and some furniture; and trips between them. */
function makeLayout() {
  const [pieces, width] = [[], 4 * TILES];
  const put = (name, x, z, turn = 0) => pieces.push({ name, x, z, turn });
  for (let line = 0; line <= ROOMS; line++) {
    for (let room = 0; room < ROOMS; room++) {
      for (const turn of [0, Math.PI / 2]) {
        const door = line % ROOMS === 0 ? -1 : 1 + Math.floor(random() * (TILES - 2));
        for (let tile = 0; tile < TILES; tile++) {
          const [along, across] = [room * width + 4 * tile + 2, line * width];
          if (tile !== door) put("wall", ...(turn ? [across, along] : [along, across]), turn);
        }
      }
    }
  }
  const places = [];
  for (let x = 0; x < ROOMS * TILES; x++) {
    for (let z = 0; z < ROOMS * TILES; z++) {
      const [at, own] = [[4 * x + 2, 4 * z + 2], [x % TILES, z % TILES]];
      put("floor_tile_large", ...at);
      if (own.every((it) => it % 2 === 1)) put("pillar", ...at);
      else if (own.every((it) => it === 2)) put(FURNITURE[(x + z) % 3], ...at, random() * 6);
      else for (const dx of [-0.9, 0.9]) for (const dz of [-0.9, 0.9]) places.push([at[0] + dx, at[1] + dz]);
    }
  }
  const take = () => places.splice(Math.floor(random() * places.length), 1)[0];
  return { pieces, agents: AGENTS, trips: Array.from({ length: PATHS }, () => [...take(), ...take()]) };
}

const layout = makeLayout();
const bytesAt = async (url) => new Uint8Array(await (await fetch(url)).arrayBuffer());
const files = new Map();
for (const { name } of layout.pieces) {
  if (!files.has(name)) files.set(name, await bytesAt(`/dungeon/${name}.glb`));
}
const script = await bytesAt("/frames/dungeon.luau");

/** Every piece's triangles, in the world. */
async function triangles() {
  const [meshes, positions, indices, point] = [new Map(), [], [], new Vector3()];
  for (const [name, file] of files) {
    const { scene } = await new GLTFLoader().parseAsync(file.buffer, "");
    scene.updateMatrixWorld();
    meshes.set(name, scene.getObjectsByProperty("isMesh", true));
  }
  for (const { name, x, z, turn } of layout.pieces) {
    for (const { geometry, matrixWorld } of meshes.get(name)) {
      const matrix = new Matrix4().makeRotationY(turn).setPosition(x, 0, z).multiply(matrixWorld);
      for (const index of geometry.index.array) indices.push(positions.length / 3 + index);
      for (let at = 0; at < geometry.attributes.position.count; at++) {
        positions.push(...point.fromBufferAttribute(geometry.attributes.position, at).applyMatrix4(matrix));
      }
    }
  }
  return [new Float32Array(positions), new Uint32Array(indices)];
}

await init();
const soup = await triangles();
export const triangleCount = soup[1].length / 3;

/**
 * Floptle's side, with its bodies made and no navmesh yet.
 * @param {Uint8Array} [baked] Tiles, as an export carries them.
 */
export function ours(baked) {
  const [project, text] = [new Project(), new TextEncoder()];
  project.add("floptle.toml", text.encode('physics = true\nvec3 = "fast"'));
  project.add("layout.json", text.encode(JSON.stringify(layout)));
  project.add("main.luau", script);
  if (baked) project.add("floptle.navmesh", baked);
  for (const [name, file] of files) project.add(`${name}.glb`, file);
  const game = new Headless(project);
  game.tick("");
  return {
    build: () => game.tick("build"),
    baked: () => game.baked_navmesh(),
    paths: () => Number(game.tick("paths")),
    crowd: () => game.tick("crowd"),
    /** @param {number} ticks */
    walk(ticks) {
      while (ticks--) game.tick("");
    },
    count: () => JSON.parse(game.tick("count")),
    free: () => game.free(),
  };
}

/** Recast's side, with the same cell, radius, height, step and slope. */
export function peer() {
  const settings = { cs: 0.2, ch: 0.15, walkableRadius: 2, walkableHeight: 12, walkableClimb: 3, walkableSlopeAngle: 45 };
  const trips = layout.trips.map(([x, z, toX, toZ]) => [{ x, y: 0, z }, { x: toX, y: 0, z: toZ }]);
  let navMesh, query, crowd, agents;
  const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
  return {
    build() {
      ({ navMesh } = generateSoloNavMesh(...soup, settings));
      query = new NavMeshQuery(navMesh);
    },
    paths() {
      let length = 0;
      for (const [from, to] of trips) {
        const { path } = query.computePath(from, to);
        for (let at = 1; at < path.length; at++) length += apart(path[at], path[at - 1]);
      }
      return length;
    },
    crowd() {
      crowd = new Crowd(navMesh, { maxAgents: AGENTS, maxAgentRadius: 0.4 });
      const agent = { radius: 0.4, height: 1.8, maxSpeed: 3.5, maxAcceleration: 24, collisionQueryRange: 2.2 };
      agents = trips.slice(0, AGENTS).map(([from]) => crowd.addAgent(from, agent));
      agents.forEach((it, at) => it.requestMoveTarget(trips[at][1]));
    },
    /** @param {number} ticks */
    walk(ticks) {
      while (ticks--) crowd.update(1 / 60);
    },
    count: () => [agents.filter((it, at) => apart(it.position(), trips[at][1]) > 1).length, 0],
    free: () => navMesh.destroy(),
  };
}
