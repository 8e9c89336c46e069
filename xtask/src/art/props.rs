//! The scenery and the pickups.

use glam::Vec3;

use super::gltf::{Glb, Surface};
use super::mesh::{Mesh, around};
use super::noise;

/// A floating rock whose lawn is level with the origin, and `radius` across from it.
fn island_parts(radius: f32) -> [(Mesh, Surface); 2] {
    const SIDES: u32 = 14;
    const ROCK: [[f32; 2]; 5] =
        [[0.0, -1.0], [0.35, -0.72], [0.68, -0.42], [0.93, -0.18], [0.96, 0.0]];
    let depth = radius * 0.9 + 0.8;
    let rock = Mesh::grid(5, SIDES, |ring, side| {
        let [width, height] = ROCK[ring as usize];
        let rough = if (1..4).contains(&ring) { noise(ring, side) - 0.5 } else { 0.0 };
        around(side, SIDES) * radius * width * (1.0 + 0.25 * rough)
            + Vec3::Y * (depth * (height + 0.12 * rough) - 0.3)
    });
    let lawn = Mesh::lathe(
        SIDES,
        &[[0.0, -0.4], [radius, -0.4], [radius + 0.08, -0.12], [radius - 0.06, 0.0], [0.0, 0.0]],
    );
    [
        (rock.shaded(0x5b5470, 0xb98a5e, [-depth, 0.0]), Surface::Matte),
        (lawn, Surface::Tiled("grass.png", 3.0)),
    ]
}

fn tree_parts() -> [(Mesh, Surface); 1] {
    let trunk = Mesh::lathe(6, &[[0.24, 0.0], [0.16, 0.9]]).painted(0x7a5236);
    let tiers = [(1.1, 0.7), (0.88, 1.45), (0.62, 2.15)].map(|(radius, base)| {
        let tier = Mesh::lathe(7, &[[0.0, base + 0.1], [radius, base], [0.0, base + 1.3]]);
        tier.shaded(0x1f7a5a, 0x6fcf7a, [base, base + 1.3])
    });
    [(tiers.into_iter().chain([trunk]).collect(), Surface::Matte)]
}

pub(super) fn island() -> Vec<u8> {
    Glb::of("island", &island_parts(8.0))
}

pub(super) fn tree() -> Vec<u8> {
    Glb::of("tree", &tree_parts())
}

pub(super) fn gem() -> Vec<u8> {
    let gem = Mesh::lathe(6, &[[0.0, -0.38], [0.32, 0.08], [0.2, 0.28], [0.0, 0.28]]);
    Glb::of("gem", &[(gem.shaded(0xe0267e, 0xff9ad5, [-0.3, 0.3]), Surface::Glowing(0x8a2058))])
}
