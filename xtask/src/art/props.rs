//! The scenery, the pickups and the hazards.

use glam::{Affine3A, Quat, Vec3};

use super::gltf::Surface;
use super::mesh::{Mesh, around};
use super::noise;

pub(super) type Prop = Vec<(Mesh, Surface)>;

/// A floating rock whose lawn is level with the origin, and reaches `radius` from it.
pub(super) fn island(radius: f32) -> Prop {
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
    let lawn =
        [[0.0, -0.4], [radius, -0.4], [radius + 0.08, -0.12], [radius - 0.06, 0.0], [0.0, 0.0]];
    vec![
        (rock.shaded(0x5b5470, 0xb98a5e, [-depth, 0.0]), Surface::Matte),
        (Mesh::lathe(SIDES, &lawn), Surface::Tiled("grass.png", 3.0)),
    ]
}

pub(super) fn tree() -> Prop {
    let trunk = Mesh::lathe(6, &[[0.24, 0.0], [0.16, 0.9]]).painted(0x7a5236);
    let tiers = [(1.1, 0.7), (0.88, 1.45), (0.62, 2.15)].map(|(radius, base)| {
        let tier = Mesh::lathe(7, &[[0.0, base + 0.1], [radius, base], [0.0, base + 1.3]]);
        tier.shaded(0x1f7a5a, 0x6fcf7a, [base, base + 1.3])
    });
    vec![(tiers.into_iter().chain([trunk]).collect(), Surface::Matte)]
}

pub(super) fn gem() -> Prop {
    let gem = Mesh::lathe(6, &[[0.0, -0.38], [0.32, 0.08], [0.2, 0.28], [0.0, 0.28]]);
    vec![(gem.shaded(0xe0267e, 0xff9ad5, [-0.3, 0.3]), Surface::Glowing(0x8a2058))]
}

pub(super) fn cloud() -> Prop {
    let puffs = [[0.0, 0.0, 0.0, 1.6], [1.7, -0.3, 0.2, 1.1], [-1.6, -0.35, -0.2, 1.15]];
    let puffs = puffs.map(|[x, y, z, size]| Mesh::blob([x, y, z], [size, size * 0.62, size]));
    vec![(Mesh::from_iter(puffs).painted(0xc8c8d0), Surface::Glowing(0x9aa4b8))]
}

pub(super) fn crate_box() -> Prop {
    let profile = [
        [0.0, -0.45],
        [0.64, -0.45],
        [0.64, -0.3],
        [0.57, -0.3],
        [0.57, 0.3],
        [0.64, 0.3],
        [0.64, 0.45],
        [0.0, 0.45],
    ];
    let square = Affine3A::from_rotation_y(std::f32::consts::FRAC_PI_4);
    vec![(
        Mesh::lathe(4, &profile).moved(square).shaded(0xa8683a, 0xe0a860, [-0.45, 0.45]),
        Surface::Matte,
    )]
}

pub(super) fn urchin() -> Prop {
    let spine = Mesh::lathe(6, &[[0.13, 0.3], [0.0, 0.72]]).shaded(0x8a1f2b, 0xff5a4a, [0.3, 0.7]);
    let slanted = (0..12)
        .map(|side| (around(side, 12) + Vec3::Y * [0.7, 0.0, -0.7][side as usize % 3]).normalize());
    let turned =
        |way| spine.clone().moved(Affine3A::from_quat(Quat::from_rotation_arc(Vec3::Y, way)));
    let body = Mesh::blob([0.0; 3], [0.42; 3]).painted(0x2a2440);
    vec![(slanted.chain([Vec3::Y]).map(turned).chain([body]).collect(), Surface::Glossy)]
}

pub(super) fn ferry() -> Prop {
    let deck = Mesh::lathe(10, &[[0.0, -0.6], [1.2, -0.45], [1.7, -0.15], [1.7, 0.0], [0.0, 0.0]]);
    vec![(deck.shaded(0x4a5578, 0xf2c14e, [-0.4, -0.1]), Surface::Glossy)]
}

pub(super) fn beacon() -> Prop {
    let stone =
        Mesh::lathe(8, &[[1.3, 0.0], [1.2, 0.2], [0.45, 0.25], [0.3, 1.1], [0.5, 1.3], [0.0, 1.3]]);
    let crystal = Mesh::lathe(4, &[[0.0, 1.5], [0.5, 2.3], [0.0, 3.4]]).painted(0x60d8ff);
    vec![
        (stone.shaded(0x8d8aa3, 0xe8e4f0, [0.0, 1.3]), Surface::Matte),
        (crystal, Surface::Glowing(0x7df3ff)),
    ]
}
