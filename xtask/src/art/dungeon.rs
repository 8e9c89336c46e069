//! The dungeon template's art: a knight with clips, a sword, and a goblin with other bones and no clips.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Quat, Vec3};

use super::gltf::{Glb, Surface};
use super::mesh::Mesh;
use super::skeleton::{Joint, Stance};

// Both skeletons list these first. Each limb has three joints, and the right follows the left.
const HIPS: u8 = 0;
const SPINE: u8 = 1;
const CHEST: u8 = 2;
const HEAD: u8 = 3;
const ARM: u8 = 4;
const LEG: u8 = 10;
const PLUME: u8 = 16;

/// Named as in Blender, with the arms down.
const KNIGHT: [Joint; 18] = [
    ("hips", HIPS, [0.0, 0.92, 0.0]),
    ("spine", HIPS, [0.0, 1.02, 0.0]),
    ("chest", SPINE, [0.0, 1.2, 0.0]),
    ("head", CHEST, [0.0, 1.5, 0.0]),
    ("upperarm.L", CHEST, [0.3, 1.4, 0.0]),
    ("forearm.L", ARM, [0.32, 1.13, -0.01]),
    ("hand.L", ARM + 1, [0.32, 0.86, 0.0]),
    ("upperarm.R", CHEST, [-0.3, 1.4, 0.0]),
    ("forearm.R", ARM + 3, [-0.32, 1.13, -0.01]),
    ("hand.R", ARM + 4, [-0.32, 0.86, 0.0]),
    ("thigh.L", HIPS, [0.12, 0.88, 0.0]),
    ("shin.L", LEG, [0.12, 0.49, 0.02]),
    ("foot.L", LEG + 1, [0.12, 0.1, 0.0]),
    ("thigh.R", HIPS, [-0.12, 0.88, 0.0]),
    ("shin.R", LEG + 3, [-0.12, 0.49, 0.02]),
    ("foot.R", LEG + 4, [-0.12, 0.1, 0.0]),
    ("plume", HEAD, [0.0, 1.88, 0.0]),
    ("plume.end", PLUME, [0.0, 1.94, -0.24]),
];

/// Named as by Mixamo, in a T-pose, with short legs and long arms.
const GOBLIN: [Joint; 16] = [
    ("Hips", HIPS, [0.0, 0.6, 0.0]),
    ("Spine", HIPS, [0.0, 0.68, 0.0]),
    ("Spine1", SPINE, [0.0, 0.8, 0.0]),
    ("Head", CHEST, [0.0, 1.02, 0.02]),
    ("LeftArm", CHEST, [0.21, 0.95, 0.0]),
    ("LeftForeArm", ARM, [0.49, 0.95, -0.01]),
    ("LeftHand", ARM + 1, [0.77, 0.95, 0.0]),
    ("RightArm", CHEST, [-0.21, 0.95, 0.0]),
    ("RightForeArm", ARM + 3, [-0.49, 0.95, -0.01]),
    ("RightHand", ARM + 4, [-0.77, 0.95, 0.0]),
    ("LeftUpLeg", HIPS, [0.1, 0.57, 0.0]),
    ("LeftLeg", LEG, [0.1, 0.32, 0.015]),
    ("LeftFoot", LEG + 1, [0.1, 0.07, 0.0]),
    ("RightUpLeg", HIPS, [-0.1, 0.57, 0.0]),
    ("RightLeg", LEG + 3, [-0.1, 0.32, 0.015]),
    ("RightFoot", LEG + 4, [-0.1, 0.07, 0.0]),
];

/// An ellipsoid of a few flat faces, which keeps a crowd cheap.
fn lump(center: [f32; 3], radii: [f32; 3]) -> Mesh {
    let profile = [[0.0, -1.0], [0.7, -0.75], [1.0, 0.0], [0.7, 0.75], [0.0, 1.0]];
    Mesh::lathe(6, &profile)
        .moved(Affine3A::from_translation(center.into()) * Affine3A::from_scale(radii.into()))
}

/// A spike from one point to another.
fn spike(from: [f32; 3], to: [f32; 3], radius: f32) -> Mesh {
    let way = Vec3::from(to) - Vec3::from(from);
    let profile = [
        [0.0, -radius],
        [radius, 0.0],
        [radius * 0.8, way.length() * 0.8],
        [0.0, way.length() + radius],
    ];
    let turn = Quat::from_rotation_arc(Vec3::Y, way.normalize());
    Mesh::lathe(6, &profile).moved(Affine3A::from_rotation_translation(turn, from.into()))
}

/// The four limbs, in a colour for their upper bones, their lower, and their ends.
fn limbs(joints: &[Joint], thickness: f32, colors: [u32; 3]) -> Vec<Mesh> {
    let (at, mut parts) = (|joint: u8| joints[usize::from(joint)].2, Vec::new());
    for top in [ARM, ARM + 3, LEG, LEG + 3] {
        let (radius, [x, y, z]) =
            (if top < LEG { thickness } else { thickness * 1.25 }, at(top + 2));
        let end = if top < LEG {
            lump([x, y, z], [radius; 3])
        } else {
            lump([x, y * 0.7, y * 0.6], [radius, y * 0.7, y * 1.7])
        };
        let bones = [0, 1].map(|bone| spike(at(top + bone), at(top + bone + 1), radius));
        let all = bones.into_iter().chain([end]).zip(colors).zip(top..);
        parts.extend(all.map(|((mesh, color), joint)| mesh.painted(color).on_joint(joint)));
    }
    parts
}

pub(super) fn goblin() -> Vec<u8> {
    let (skin, rags) = (0x6fa843, 0x6b4a2e);
    let mut body = limbs(&GOBLIN, 0.055, [skin, skin, 0x4c7a2c]);
    body.extend([
        lump([0.0, 0.6, 0.0], [0.2, 0.14, 0.16]).painted(rags).on_joint(HIPS),
        lump([0.0, 0.85, 0.0], [0.23, 0.2, 0.18]).painted(rags).on_joint(CHEST),
        lump([0.0, 1.18, 0.04], [0.22, 0.18, 0.2]).painted(skin).on_joint(HEAD),
        spike([0.0, 1.16, 0.2], [0.0, 1.12, 0.3], 0.035).painted(skin).on_joint(HEAD),
    ]);
    body.extend([1.0, -1.0].map(|x| {
        spike([0.17 * x, 1.2, 0.0], [0.34 * x, 1.29, -0.04], 0.045).painted(skin).on_joint(HEAD)
    }));
    let eyes =
        [0.08, -0.08].map(|x| lump([x, 1.23, 0.2], [0.035; 3]).painted(0x401000).on_joint(HEAD));
    let (mut glb, eyes) = (Glb::default(), (Mesh::from_iter(eyes), Surface::Glowing(0xffc020)));
    let goblin = glb.skinned("goblin", &GOBLIN, &[(Mesh::from_iter(body), Surface::Matte), eyes]);
    glb.finish(&[0, goblin])
}

/// It points along +Z from its grip.
pub(super) fn sword() -> Vec<u8> {
    let blade = spike([0.0, 0.0, 0.16], [0.0, 0.0, 0.95], 0.06)
        .moved(Affine3A::from_scale(Vec3::new(0.4, 1.0, 1.0)));
    let (guard, grip) = (
        lump([0.0, 0.0, 0.12], [0.04, 0.16, 0.035]),
        spike([0.0, 0.0, -0.12], [0.0, 0.0, 0.1], 0.03),
    );
    let parts = [blade.painted(0xf2f6ff), guard.painted(0xe0b040), grip.painted(0x4a3020)];
    Glb::of("sword", &[(Mesh::from_iter(parts), Surface::Glossy)])
}

pub(super) fn knight() -> Vec<u8> {
    let (steel, cloth, red) = (0xc9d1dc, 0x2f5fc4, 0xe03a30);
    let mut body = limbs(&KNIGHT, 0.08, [0x59616e, steel, 0x4a3a30]);
    body.extend([
        lump([0.0, 0.93, 0.0], [0.25, 0.19, 0.19]).painted(cloth).on_joint(HIPS),
        lump([0.0, 1.27, 0.0], [0.29, 0.27, 0.22]).painted(cloth).on_joint(CHEST),
        lump([0.0, 1.69, 0.0], [0.2, 0.21, 0.21]).painted(steel).on_joint(HEAD),
        lump([0.0, 1.7, 0.14], [0.15, 0.035, 0.08]).painted(0x10131c).on_joint(HEAD),
        lump([0.31, 1.43, 0.0], [0.13, 0.1, 0.14]).painted(steel).on_joint(ARM),
        lump([-0.31, 1.43, 0.0], [0.13, 0.1, 0.14]).painted(steel).on_joint(ARM + 3),
        spike(KNIGHT[16].2, KNIGHT[17].2, 0.06).painted(red).on_joint(PLUME),
        spike(KNIGHT[17].2, [0.0, 1.8, -0.44], 0.06).painted(red).on_joint(PLUME + 1),
    ]);
    let mut glb = Glb::default();
    let knight = glb.skinned("knight", &KNIGHT, &[(Mesh::from_iter(body), Surface::Glossy)]);
    glb.clip("Idle", 2.0, &KNIGHT, &idle);
    glb.clip("Walk", 1.0, &KNIGHT, &|phase| stride(phase, 0.46));
    glb.clip("Run", 0.6, &KNIGHT, &|phase| stride(phase, 0.9));
    glb.clip("Swing", 0.5, &KNIGHT, &swing);
    glb.clip("Lunge", 0.9, &KNIGHT, &lunge);
    glb.clip("Flinch", 0.3, &KNIGHT, &flinch);
    glb.finish(&[0, knight])
}

/// Standing with the elbows bent, and then with these joints turned.
fn stance(shift: Vec3, turns: &[(u8, [f32; 3])]) -> Stance {
    let mut all = vec![[0.0; 3]; KNIGHT.len()];
    for &(joint, turn) in
        [(ARM + 1, [-0.4, 0.0, 0.0]), (ARM + 4, [-0.4, 0.0, 0.0])].iter().chain(turns)
    {
        all[usize::from(joint)] = turn;
    }
    (shift, all)
}

/// Eases from each value to the next, evenly spaced through a clip.
fn through(phase: f32, values: &[f32]) -> f32 {
    let place = phase * (values.len() - 1) as f32;
    let at = (place as usize).min(values.len() - 2);
    values[at] + (values[at + 1] - values[at]) * (1.0 - ((place - at as f32) * PI).cos()) / 2.0
}

fn idle(phase: f32) -> Stance {
    let breath = 0.03 * (phase * TAU).sin();
    stance(
        Vec3::ZERO,
        &[
            (CHEST, [breath, 0.0, 0.0]),
            (ARM, [0.0, 0.0, 0.1 + breath]),
            (ARM + 3, [0.0, 0.0, -0.1 - breath]),
        ],
    )
}

/// A walk or a run, whose thighs swing by `reach`.
fn stride(phase: f32, reach: f32) -> Stance {
    let (sin, cos) = (phase * TAU).sin_cos();
    let mut turns = vec![(SPINE, [0.3 * reach * reach, 0.15 * reach * sin, 0.0])];
    for (right, sign) in [(0, 1.0), (3, -1.0)] {
        let knee = 1.7 * reach * (sign * cos).max(0.0);
        turns.extend([
            (LEG + right, [-reach * sign * sin - knee * 0.3, 0.0, 0.0]),
            (LEG + right + 1, [knee, 0.0, 0.0]),
            (ARM + right, [0.8 * reach * sign * sin, 0.0, 0.15 * sign]),
            (ARM + right + 1, [-1.2 * reach, 0.0, 0.0]),
        ]);
    }
    stance(Vec3::Y * -0.1 * reach * sin * sin, &turns)
}

/// The blow lands halfway through.
fn swing(phase: f32) -> Stance {
    let key = |values: [f32; 5]| through(phase, &values);
    let turns = [
        (SPINE, [key([0.0, -0.15, 0.25, 0.3, 0.1]), key([0.0, -0.7, 0.3, 0.7, 0.2]), 0.0]),
        (ARM + 3, [key([-0.5, -2.7, -1.3, -0.5, -0.2]), 0.0, key([-0.2, -0.5, 0.0, 0.3, -0.1])]),
        (ARM + 4, [key([-0.8, -0.9, -0.1, -0.2, -0.4]), 0.0, 0.0]),
        (ARM + 5, [key([0.0, 0.0, 1.1, 1.0, 0.2]), 0.0, 0.0]),
    ];
    stance(Vec3::ZERO, &turns)
}

/// A crouch, and a leap of one metre with both arms out. The blow lands halfway through.
fn lunge(phase: f32) -> Stance {
    let key = |values: [f32; 5]| through(phase, &values);
    let (crouch, arms) = (key([0.0, 0.8, 0.3, 0.5, 0.0]), key([0.0, -2.8, -1.7, -0.9, 0.0]));
    let mut turns = vec![(SPINE, [key([0.0, 0.1, 0.6, 0.4, 0.0]), 0.0, 0.0])];
    for right in [0, 3] {
        turns.extend(
            [
                (ARM + right, arms),
                (LEG + right, -crouch),
                (LEG + right + 1, 2.0 * crouch),
                (LEG + right + 2, -crouch),
            ]
            .map(|(joint, pitch)| (joint, [pitch, 0.0, 0.0])),
        );
    }
    stance(
        Vec3::new(0.0, key([0.0, -0.23, 0.15, -0.09, 0.0]), key([0.0, 0.0, 0.7, 1.0, 1.0])),
        &turns,
    )
}

/// To be added to another clip.
fn flinch(phase: f32) -> Stance {
    let back = through(phase, &[0.0, -0.5, -0.2, 0.0]);
    stance(Vec3::ZERO, &[(SPINE, [back, 0.0, 0.0]), (HEAD, [back, 0.0, 0.0])])
}
