//! Sampling and blending.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking, as the test does")]

use std::f32::consts::FRAC_1_SQRT_2;

use floptle_model::glam::{DVec3, Quat};
use floptle_model::*;

/// A chain of two nodes, whose first has one track with keys at 1 and 3 seconds.
fn animated(property: Property, interpolation: Interpolation, values: &[f32]) -> Model {
    let (times, values) = ([1.0, 3.0].into(), values.into());
    let transform = Transform { translation: [1.0, 0.0, 0.0], ..Transform::IDENTITY };
    let data = ModelData {
        nodes: vec![Node::default(), Node { parent: Some(0), transform, ..Node::default() }],
        clips: vec![Clip::new(
            "go",
            vec![Track { node: 0, property, interpolation, times, values }],
        )],
        ..ModelData::default()
    };
    Model::new(data).unwrap()
}

fn pose_at(model: &Model, time: f32) -> Pose {
    let mut pose = Pose::default();
    model.sample(0, time, &mut pose);
    pose
}

fn x_at(model: &Model, time: f32) -> f32 {
    pose_at(model, time).transforms()[0].translation[0]
}

const TWO_TO_SIX: [f32; 6] = [2.0, 0.0, 0.0, 6.0, 0.0, 0.0];
/// A quarter turn about Z, whose second key is written the long way round.
const QUARTER_TURN: [f32; 8] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, -FRAC_1_SQRT_2, -FRAC_1_SQRT_2];

#[test]
fn each_interpolation_joins_the_keys_in_its_own_way() {
    let step = animated(Property::Translation, Interpolation::Step, &TWO_TO_SIX);
    assert_eq!([2.9, 3.0].map(|time| x_at(&step, time)), [2.0, 6.0]);
    let linear = animated(Property::Translation, Interpolation::Linear, &TWO_TO_SIX);
    assert_eq!(x_at(&linear, 1.5), 3.0);

    // It leaves 2 at four units a second, and comes to rest at 6.
    let keys = [9.0, 2.0, 4.0, 0.0, 6.0, 9.0].map(|x| [x, 0.0, 0.0]);
    let cubic = animated(Property::Translation, Interpolation::CubicSpline, keys.as_flattened());
    assert_eq!([1.0, 2.0, 3.0].map(|time| x_at(&cubic, time)), [2.0, 5.0, 6.0]);
}

#[test]
fn the_end_keys_hold_at_any_time_outside_the_clip() {
    let model = animated(Property::Translation, Interpolation::Linear, &TWO_TO_SIX);
    assert_eq!(model.clips()[0].duration(), 3.0);
    let times = [f32::NEG_INFINITY, 0.0, f32::NAN, 9.0, f32::INFINITY];
    assert_eq!(times.map(|time| x_at(&model, time)), [2.0, 2.0, 2.0, 6.0, 6.0]);
}

#[test]
fn a_rotation_takes_the_short_way_at_an_even_speed_and_carries_its_child() {
    let model = animated(Property::Rotation, Interpolation::Linear, &QUARTER_TURN);
    let child = model.node_matrix(&pose_at(&model, 1.5), 1).unwrap().translation;
    let angle = 22.5_f64.to_radians();
    assert!(child.abs_diff_eq(DVec3::new(angle.cos(), angle.sin(), 0.0), 1e-6), "{child}");
}

#[test]
fn blending_moves_from_one_pose_to_the_other() {
    let model = animated(Property::Rotation, Interpolation::Linear, &QUARTER_TURN);
    let (start, end) = (pose_at(&model, 1.0), pose_at(&model, 3.0));
    let [none, third, all] = [0.0, 1.0 / 3.0, 1.0].map(|amount| {
        let mut pose = start.clone();
        pose.blend(&end, amount);
        pose
    });
    assert_eq!((none, all), (start, end));
    let rotation = Quat::from_array(third.transforms()[0].rotation);
    assert!(rotation.abs_diff_eq(Quat::from_rotation_z(30_f32.to_radians()), 1e-6));
}

/// Replays and digests rest on these bits, so this must pass unchanged on every processor.
#[test]
fn sampled_poses_keep_their_exact_bits() {
    let keys = [0.1, 0.2, 0.3, 0.927_361_8, -0.5, 0.5, 0.5, 0.5];
    let model = animated(Property::Rotation, Interpolation::Linear, &keys);
    let mut pose = pose_at(&model, 1.37);
    pose.blend(&pose_at(&model, 2.91), 0.43);
    assert_eq!(
        pose.transforms()[0].rotation.map(f32::to_bits),
        [3194665025, 1053229690, 1055013358, 1061584008]
    );
}
