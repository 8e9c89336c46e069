//! The level, as a modelling tool would export it: custom properties attach scripts and colliders.

use serde_json::{Value, json};

use super::gltf::Glb;
use super::mesh::around;
use super::{noise, props};

/// Each island's middle and radius, in the order of the way.
const ISLANDS: [([f32; 3], f32); 7] = [
    ([0.0, 0.0, 0.0], 5.0),
    ([0.0, 0.5, -10.5], 3.2),
    ([7.0, 1.2, -17.0], 3.5),
    ([7.0, 1.5, -36.0], 4.5),
    ([-1.0, 2.2, -41.5], 2.7),
    ([-7.0, 2.9, -47.0], 2.7),
    ([-7.0, 3.5, -57.3], 5.0),
];

/// An island, and an offset from its middle.
type Spot = (usize, [f32; 3]);

const TREES: [Spot; 9] = [
    (0, [-3.6, 0.0, -1.8]),
    (0, [3.5, 0.0, -2.2]),
    (0, [-2.4, 0.0, -3.4]),
    (1, [-2.1, 0.0, -0.9]),
    (2, [2.4, 0.0, -0.8]),
    (3, [3.3, 0.0, -2.0]),
    (6, [-3.4, 0.0, -2.0]),
    (6, [3.2, 0.0, -2.6]),
    (6, [0.4, 0.0, -4.0]),
];

const GEMS: [Spot; 12] = [
    (0, [0.0, 0.9, -2.5]),
    (0, [0.0, 2.2, -6.2]),
    (1, [0.0, 0.9, 0.0]),
    (1, [3.4, 2.3, -3.2]),
    (2, [0.0, 0.9, 0.0]),
    (2, [0.0, 0.9, -9.0]),
    (3, [0.0, 0.9, 0.0]),
    (3, [-3.4, 0.9, 0.0]),
    (4, [0.0, 0.9, 0.0]),
    (5, [0.0, 0.9, 0.0]),
    (6, [3.2, 0.9, 1.2]),
    (6, [-3.2, 0.9, 1.2]),
];

const CRATES: [Spot; 3] = [(0, [2.9, 0.45, 0.6]), (0, [3.2, 0.45, 1.6]), (0, [3.05, 1.36, 1.1])];

/// Each circles its spot, at this radius and this many radians a second.
const URCHINS: [(Spot, f32, f32); 3] = [
    ((3, [0.0, 0.6, 0.0]), 1.9, 2.0),
    ((3, [0.0, 0.6, 0.0]), -1.9, 2.0),
    ((6, [0.0, 0.6, -0.5]), 2.4, -1.4),
];

fn at((island, offset): Spot) -> [f32; 3] {
    [0, 1, 2].map(|axis| ISLANDS[island].0[axis] + offset[axis])
}

pub(super) fn model() -> Vec<u8> {
    let mut glb = Glb::default();
    let [tree, gem, crate_box, urchin, ferry, beacon, cloud] = [
        props::tree,
        props::gem,
        props::crate_box,
        props::urchin,
        props::ferry,
        props::beacon,
        props::cloud,
    ]
    .map(|prop| glb.mesh(&prop(), false));
    let mut nodes: Vec<Value> = Vec::new();
    let mut add =
        |name: &str, mesh: Option<usize>, place: [f32; 3], scale: [f32; 3], extras: Value| {
            let mut node =
                json!({ "name": name, "translation": place, "scale": scale, "extras": extras });
            mesh.inspect(|&mesh| node["mesh"] = mesh.into());
            nodes.push(node);
        };

    for (middle, radius) in ISLANDS {
        let mesh = glb.mesh(&props::island(radius), false);
        add(
            "island",
            Some(mesh),
            middle,
            [1.0; 3],
            json!({ "collider": "mesh", "tags": "ground" }),
        );
    }
    for (number, spot) in (0..).zip(TREES) {
        add("tree", Some(tree), at(spot), [0.8 + 0.45 * noise(number, 7); 3], json!({}));
        add("trunk", None, at(spot), [0.8, 5.0, 0.8], json!({ "collider": "capsule" }));
    }
    let trigger = |script: &str| json!({ "collider": "sphere", "body": "kinematic", "trigger": true, "script": script });
    for spot in GEMS {
        let extras = json!({ "script": "things/gem.luau" });
        add("gem", Some(gem), at(spot), [1.15; 3], extras);
    }
    for (spot, radius, speed) in URCHINS {
        let mut extras = trigger("things/urchin.luau");
        (extras["radius"], extras["speed"]) = (radius.into(), speed.into());
        add("urchin", Some(urchin), at(spot), [0.8; 3], extras);
    }
    for spot in CRATES {
        add(
            "crate",
            Some(crate_box),
            at(spot),
            [1.0; 3],
            json!({ "collider": "box", "body": "dynamic" }),
        );
    }
    let crossing = json!({ "collider": "hull", "body": "kinematic", "script": "things/ferry.luau", "travel": -5.4 });
    add("ferry", Some(ferry), at((2, [0.0, 0.0, -6.2])), [1.0; 3], crossing);
    add("beacon", Some(beacon), at((6, [0.0, 0.0, -0.5])), [1.0; 3], trigger("things/beacon.luau"));
    for number in 0..16 {
        let (way, far) = (around(number, 16), 20.0 + 18.0 * noise(number, 1));
        let place = [way.x * far, -11.0 + 9.0 * noise(number, 2), way.z * far * 1.6 - 30.0];
        add(
            "cloud",
            Some(cloud),
            place,
            [1.5 + 1.5 * noise(number, 3); 3],
            json!({ "tags": "cloud" }),
        );
    }

    let roots: Vec<usize> = nodes.into_iter().map(|node| glb.add("nodes", node)).collect();
    glb.finish(&roots)
}
