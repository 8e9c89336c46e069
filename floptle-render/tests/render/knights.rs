//! 2,000 knights spread to the horizon, as an export would ship them. A test and a benchmark share it.

use std::path::Path;
use std::sync::Arc;

use floptle_render::glam::{DVec2, DVec3, Quat, Vec3};
use floptle_render::*;

pub(crate) fn build(scene: &mut Scene, samples: &Path) -> Camera {
    let (file, mut pictures) = (
        std::fs::read(samples.join("game-art/kaykit-adventurers/Knight.glb")).unwrap(),
        Vec::new(),
    );
    let place = |picture: ModelPicture, _| {
        if let ModelPicture::Embedded(bytes) = picture {
            pictures.push(bytes.to_vec());
        }
        Ok((pictures.len() - 1).to_string())
    };
    let exported =
        compress_model(&file, false, |_| Err("it has no buffer beside it"), place).unwrap();
    let picture = |name: &str| name.parse().map(|at: usize| pictures[at].clone());
    let (knight, mut pose) = (Arc::new(Model::load(exported, picture).unwrap()), Pose::default());

    let ground = Material { base_color: Color::srgb(0.4, 0.5, 0.3), ..Material::default() };
    let ground = scene.add(&Model::shape(Shape::Plane, ground).into());
    scene.set_transform(ground, DVec3::ZERO, Quat::IDENTITY, Vec3::splat(2000.0));
    // Evenly over the ground in sight, from 5 to 400 units away.
    for at in 0..2000 {
        let [across, turn, time, _] = ScatterSpot::new(DVec2::ZERO, at).random;
        let away = 5.0 + 395.0 * (at as f32 / 2000.0).sqrt();
        let id = scene.add(&knight);
        let position = Vec3::new((across * 2.0 - 1.0) * away * 0.9, 0.0, -away).as_dvec3();
        scene.set_transform(id, position, Quat::from_rotation_y(turn * 6.3), Vec3::ONE);
        knight.sample(knight.find_clip("Running_A").unwrap(), time, &mut pose);
        scene.set_pose(id, &pose);
    }
    Camera::looking_at(DVec3::Y * 6.0, DVec3::NEG_Z * 30.0)
}

/// The share of pixels that differ, and the mean difference, as `floptle compare` takes them.
pub(crate) fn difference(a: &Picture, b: &Picture) -> [f64; 2] {
    let pairs = a.pixels().chunks(4).zip(b.pixels().chunks(4));
    let apart = Vec::from_iter(pairs.map(|(a, b)| [0, 1, 2].map(|at| a[at].abs_diff(b[at]))));
    let differing = apart.iter().filter(|it| it.iter().any(|&it| it > 48)).count();
    let sum: f64 = apart.as_flattened().iter().copied().map(f64::from).sum();
    [differing as f64, sum / 3.0].map(|it| it / apart.len() as f64)
}
