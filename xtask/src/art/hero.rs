//! A small robot, with a skeleton and three clips.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::gltf::{Glb, Surface};
use super::mesh::Mesh;
use super::skeleton::Joint;

const HIPS: u8 = 0;
const HEAD: u8 = 1;
const ANTENNA: u8 = 2;
/// The left of each pair. The right is the next.
const ARM: u8 = 3;
const LEG: u8 = 5;

const JOINTS: [Joint; 7] = [
    ("hips", HIPS, [0.0, 0.42, 0.0]),
    ("head", HIPS, [0.0, 0.85, 0.0]),
    ("antenna", HEAD, [0.0, 1.36, 0.0]),
    ("arm.L", HIPS, [0.32, 0.76, 0.0]),
    ("arm.R", HIPS, [-0.32, 0.76, 0.0]),
    ("leg.L", HIPS, [0.14, 0.4, 0.0]),
    ("leg.R", HIPS, [-0.14, 0.4, 0.0]),
];

/// How far the hips rise, and each joint's pitch and roll.
type Stance = (f32, [[f32; 2]; 7]);

/// Each takes the sine and cosine of the way round its cycle.
fn idle(sin: f32, cos: f32) -> Stance {
    let arm = 0.18 + 0.05 * sin;
    let joints = [
        [0.0; 2],
        [0.04 * cos, 0.0],
        [0.0, 0.2 * sin],
        [0.0, arm],
        [0.0, -arm],
        [0.0; 2],
        [0.0; 2],
    ];
    (0.012 * sin, joints)
}

fn run(sin: f32, cos: f32) -> Stance {
    let (arm, leg) = (1.1 * sin, 0.95 * sin);
    let trunk = [[0.18, 0.05 * sin], [-0.12, -0.05 * sin], [-0.4 + 0.5 * sin * cos, 0.0]];
    (
        0.07 * sin * sin,
        [trunk[0], trunk[1], trunk[2], [arm, 0.3], [-arm, -0.3], [-leg, 0.0], [leg, 0.0]],
    )
}

fn jump(sin: f32, _: f32) -> Stance {
    let arm = 2.0 + 0.25 * sin;
    (
        0.0,
        [
            [0.0; 2],
            [-0.15, 0.0],
            [0.3 * sin, 0.0],
            [0.0, arm],
            [0.0, -arm],
            [-0.7, 0.1],
            [0.5, -0.1],
        ],
    )
}

fn body() -> [(Mesh, Surface); 2] {
    let (shell, trim, dark) = (0xf6f1e7, 0xff7a3d, 0x232a3d);
    let mut solid = vec![
        Mesh::blob([0.0, 0.6, 0.0], [0.3, 0.3, 0.25]).painted(trim).on_joint(HIPS),
        Mesh::blob([0.0, 0.58, 0.13], [0.18, 0.18, 0.14]).painted(shell).on_joint(HIPS),
        Mesh::blob([0.0, 0.66, -0.24], [0.19, 0.2, 0.12]).painted(dark).on_joint(HIPS),
        Mesh::blob([0.0, 1.11, 0.0], [0.38, 0.29, 0.32]).painted(shell).on_joint(HEAD),
        Mesh::blob([0.0, 1.11, 0.14], [0.29, 0.18, 0.21]).painted(dark).on_joint(HEAD),
        Mesh::blob([0.0, 1.47, 0.0], [0.02, 0.14, 0.02]).painted(dark).on_joint(ANTENNA),
    ];
    let mut lit = vec![Mesh::blob([0.0, 1.63, 0.0], [0.06; 3]).on_joint(ANTENNA)];
    for (pair, x) in [(0, 1.0), (1, -1.0)] {
        solid.extend([
            Mesh::blob([0.38 * x, 1.11, 0.0], [0.05, 0.11, 0.11]).painted(trim).on_joint(HEAD),
            Mesh::blob([0.34 * x, 0.62, 0.0], [0.065, 0.18, 0.065])
                .painted(dark)
                .on_joint(ARM + pair),
            Mesh::blob([0.35 * x, 0.44, 0.0], [0.095; 3]).painted(shell).on_joint(ARM + pair),
            Mesh::blob([0.14 * x, 0.26, 0.0], [0.07, 0.19, 0.07])
                .painted(dark)
                .on_joint(LEG + pair),
            Mesh::blob([0.14 * x, 0.08, 0.04], [0.11, 0.08, 0.17])
                .painted(shell)
                .on_joint(LEG + pair),
        ]);
        lit.push(Mesh::blob([0.11 * x, 1.12, 0.325], [0.04, 0.065, 0.025]).on_joint(HEAD));
    }
    let lit = Mesh::from_iter(lit).painted(0x104050);
    [(Mesh::from_iter(solid), Surface::Glossy), (lit, Surface::Glowing(0x7df3ff))]
}

pub(super) fn model() -> Vec<u8> {
    let mut glb = Glb::default();
    let hero = glb.skinned("hero", &JOINTS, &body());
    for (name, seconds, stance) in
        [("Idle", 2.0, idle as fn(_, _) -> _), ("Run", 0.5, run), ("Jump", 0.4, jump)]
    {
        glb.clip(name, seconds, &JOINTS, &|phase| {
            let at = Vec2::from_angle(phase * TAU);
            let (rise, joints) = stance(at.y, at.x);
            (Vec3::Y * rise, joints.map(|[pitch, roll]| [pitch, 0.0, roll]).into())
        });
    }
    glb.finish(&[0, hero])
}
