//! Layers, fades, blend spaces, events and root motion.

#![cfg(not(target_family = "wasm"))]
#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking, as the test does")]

use std::f32::consts::{FRAC_PI_2, TAU};

use floptle_model::glam::{DQuat, DVec3, Quat};
use floptle_model::*;
use proptest::prelude::*;

const DT: f64 = 1.0 / 60.0;

fn track(node: usize, property: Property, times: &[f32], values: &[f32]) -> Track {
    Track {
        node,
        property,
        interpolation: Interpolation::Linear,
        times: times.into(),
        values: values.into(),
    }
}

/// Slides each of `nodes` along x, between two keys.
fn slide(name: &str, nodes: &[usize], times: [f32; 2], [from, to]: [f32; 2]) -> Clip {
    let each =
        |&node: &usize| track(node, Property::Translation, &times, &[from, 0.0, 0.0, to, 0.0, 0.0]);
    Clip::new(name, nodes.iter().map(each).collect())
}

struct Played {
    model: Model,
    mixer: Mixer,
}

impl Played {
    /// With nodes 1 and 2 inside 0.
    fn new(clips: Vec<Clip>) -> Self {
        let nodes =
            [None, Some(0), Some(0)].map(|parent| Node { parent, ..Node::default() }).into();
        Self {
            model: Model::new(ModelData { nodes, clips, ..Default::default() }).unwrap(),
            mixer: Mixer::default(),
        }
    }

    fn motion(&self, clip: usize) -> Motion {
        Motion::from(&self.model.clips()[clip])
    }

    fn blend(&self, points: &[[f64; 2]]) -> Motion {
        let clips: Vec<_> =
            self.model.clips().iter().cloned().zip(points.iter().copied()).collect();
        Motion::blend_space("blend", &self.model, &clips).unwrap()
    }

    fn pose(&self, steps_ago: f64) -> Pose {
        let mut pose = Pose::default();
        self.mixer.pose(&self.model, steps_ago, &mut pose, &mut Scratch::default());
        pose
    }

    fn xs(&self, steps_ago: f64) -> [f32; 3] {
        [0, 1, 2].map(|node| self.pose(steps_ago).transforms()[node].translation[0])
    }

    #[track_caller]
    fn is_at(&self, xs: [f32; 3]) {
        assert!(
            self.xs(0.0).iter().zip(xs).all(|(a, b)| (a - b).abs() < 1e-5),
            "{:?}",
            self.xs(0.0)
        );
    }
}

fn at_once() -> Playing {
    Playing { fade: Some(0.0), ..Playing::default() }
}

proptest! {
    /// Every pose is within 1 of every other, so a fade of half a second may move a node by 1/30 in a step.
    #[test]
    fn no_fade_pops_however_it_is_begun_or_interrupted(
        layers in 1_u8..=2,
        acts in prop::collection::vec((0_usize..4, 0_u8..2, any::<[bool; 4]>(), 1_usize..12), 1..80),
    ) {
        let still = |(name, x)| slide(name, &[0, 1, 2], [0.0, 0.1], [x, x]);
        let mut played = Played::new([("a", 1.0), ("b", 0.0), ("c", 0.6)].map(still).into());
        let mut last = played.xs(0.0);
        for (clip, layer, [is_looped, restarts, is_masked, is_half], steps) in acts {
            let (layer, weight) = (1 + layer % layers, if is_half && layers == 2 { 0.5 } else { 1.0 });
            let how = Playing { layer, fade: Some(0.5), is_looped, restarts, weight, ..Playing::default() };
            match clip {
                3 => played.mixer.stop(Some(layer), 0.5),
                _ if is_masked => played.mixer.play(played.motion(clip).masked(Mask::new(&played.model, &[(1, 1.0)])), how),
                _ => played.mixer.play(played.motion(clip), how),
            }
            // With two layers, each may be fading and changing its weight.
            let most = if layers == 1 { 1.0 } else { 4.0 } / 30.0 + 1e-5;
            for _ in 0..steps {
                played.mixer.advance(DT);
                let (before, now) = (played.xs(1.0), played.xs(0.0));
                for node in 0..3 {
                    prop_assert!((before[node] - last[node]).abs() < 1e-5, "{last:?} is drawn as {before:?}");
                    prop_assert!((now[node] - last[node]).abs() <= most, "{last:?} to {now:?}");
                }
                last = now;
            }
        }
    }
}

#[test]
fn a_slow_fade_that_restarts_in_every_step_stays_smooth_and_small() {
    let mut played = Played::new(vec![
        slide("a", &[0], [0.0, 1.0], [1.0; 2]),
        slide("b", &[0], [0.0, 1.0], [0.0; 2]),
    ]);
    for step in 0..600 {
        let (last, how) =
            (played.xs(0.0)[0], Playing { fade: Some(4.0), restarts: true, ..Playing::default() });
        played.mixer.play(played.motion(step % 2), how);
        played.mixer.advance(DT);
        assert!((played.xs(0.0)[0] - last).abs() <= 1.001 / 240.0);
    }
    let mut numbers = 0;
    played.mixer.digest(&mut |_| numbers += 1);
    assert!(numbers <= 32 * 7, "{numbers}");
}

#[test]
fn a_cycle_that_is_keyed_from_a_later_frame_never_stands_still() {
    let mut played = Played::new(vec![slide("a", &[0], [1.0 / 24.0, 25.0 / 24.0], [0.0, 1.0])]);
    played.mixer.play(played.motion(0), at_once());
    for step in 1..200 {
        played.mixer.advance(DT);
        let gap = (played.xs(0.0)[0] - step as f32 / 60.0).rem_euclid(1.0);
        assert!(gap.min(1.0 - gap) < 1e-5, "step {step}");
    }
}

#[test]
fn a_layer_moves_only_what_it_drives_and_its_mask_lets_through_and_then_fades_away() {
    let still = |(name, nodes, x)| slide(name, nodes, [0.0, 1.0], [x, x]);
    let mut played = Played::new(
        [("all", &[0, 1, 2][..], 1.0), ("over", &[0, 1, 2], 5.0), ("one", &[2], 9.0)]
            .map(still)
            .into(),
    );
    played.mixer.play(played.motion(0), at_once());
    let mask = Mask::new(&played.model, &[(0, 0.5), (2, 0.0)]);
    played.mixer.play(
        played.motion(1).masked(mask),
        Playing { layer: 2, is_looped: false, ..Playing::default() },
    );
    assert_eq!(played.mixer.advance(0.5), 0);
    played.is_at([3.0, 3.0, 1.0]);
    played.mixer.play(played.motion(2), Playing { layer: 3, weight: 0.25, ..at_once() });
    played.is_at([3.0, 3.0, 3.0]);
    assert_eq!(played.mixer.advance(0.5), 0b10);
    played.mixer.advance(0.075);
    played.is_at([2.0, 2.0, 3.0]);
    played.mixer.advance(0.075);
    played.is_at([1.0, 1.0, 3.0]);
}

#[test]
fn an_additive_clip_adds_how_far_it_is_from_its_reference() {
    let [a, b, c] = [0.3, 0.5, 0.9].map(|angle| Quat::from_rotation_y(angle).to_array());
    let mut played = Played::new(vec![
        Clip::new(
            "base",
            vec![
                track(1, Property::Rotation, &[0.0], &a),
                track(0, Property::Translation, &[0.0], &[7.0; 3]),
            ],
        ),
        Clip::new(
            "nod",
            vec![
                track(1, Property::Rotation, &[0.0, 1.0], &[b, c].concat()),
                track(0, Property::Translation, &[0.0, 1.0], &[2.0, 0.0, 0.0, 4.0, 0.0, 0.0]),
            ],
        ),
    ]);
    played.mixer.play(played.motion(0), at_once());
    for (reference, x, angle) in
        [(None, 7.5, 0.4), (Some(played.model.clips()[0].clone()), 5.0, 0.5)]
    {
        let how = Playing { layer: 2, weight: 0.5, time: Some(0.5), ..at_once() };
        played.mixer.play(played.motion(1).additive(reference.as_ref()), how);
        played.is_at([x, 0.0, 0.0]);
        let rotation = Quat::from_array(played.pose(0.0).transforms()[1].rotation);
        assert!(rotation.abs_diff_eq(Quat::from_rotation_y(angle), 1e-5), "{rotation}");
    }
}

#[test]
fn a_blend_space_is_exact_on_its_clips_and_even_between_them() {
    let still = |(name, x)| slide(name, &[0], [0.0, 1.0], [x, x]);
    let mut played =
        Played::new([("a", 0.0), ("b", 10.0), ("c", 20.0), ("d", 50.0)].map(still).into());
    let (line, square) =
        ([[0.0, 0.0], [1.0, 0.0], [5.0, 0.0]], [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]);
    let on_line = [
        ([-3.0, 0.0], 0.0),
        ([0.25, 0.0], 2.5),
        ([1.0, 0.0], 10.0),
        ([4.0, 0.0], 17.5),
        ([99.0, 0.0], 20.0),
    ];
    let on_square = [([0.0, 1.0], 20.0), ([0.5, 0.5], 20.0), ([0.5, 0.0], 5.0), ([9.0, 9.0], 50.0)];
    for (points, places) in [(&line[..], &on_line[..]), (&square, &on_square)] {
        played.mixer.play(played.blend(points), at_once());
        for &(at, x) in places {
            played.mixer.steer("blend", at, 0.0);
            played.is_at([x, 0.0, 0.0]);
        }
    }
    played.mixer.advance(DT);
    played.mixer.steer("blend", [0.0, 0.0], 1.0);
    for x in [37.5, 25.0, 12.5, 0.0, 0.0] {
        played.mixer.advance(0.25);
        played.is_at([x, 0.0, 0.0]);
    }
}

#[test]
fn a_blend_space_keeps_feet_in_step_whatever_the_lengths_and_the_first_foot() {
    let gait = |name, seconds: f32, start: f32, way: f32| {
        let times: Vec<_> = (0..=32).map(|key| key as f32 / 32.0 * seconds).collect();
        let foot = |node: usize| {
            let angles =
                times.iter().map(|time| (time / seconds + start + node as f32 / 2.0) * TAU);
            let places: Vec<_> =
                angles.flat_map(|it| [0.0, it.sin().max(0.0), way * it.cos()]).collect();
            track(node, Property::Translation, &times, &places)
        };
        Clip::new(name, vec![foot(1), foot(2)])
    };
    for (start, way) in [(0.0, 1.0), (0.5, 1.0), (0.25, 1.0), (0.5, -1.0)] {
        let mut played =
            Played::new(vec![gait("walk", 1.0, 0.0, 1.0), gait("run", 0.6, start, way)]);
        played.mixer.play(played.blend(&[[-1.0, 0.0], [1.0, 0.0]]), at_once());
        for step in 1..100 {
            played.mixer.advance(0.8 / 32.0);
            let height = played.pose(0.0).transforms()[2].translation[1];
            assert!(
                (height - (step as f32 / 32.0 * TAU).sin().max(0.0)).abs() < 1e-3,
                "{start} {way} {step}"
            );
        }
    }
}

#[test]
fn a_moment_is_passed_once_a_lap_either_way_and_at_either_end() {
    let mut played = Played::new(vec![slide("a", &[0], [0.25, 0.75], [0.0, 1.0])]);
    for (speed, is_looped, seconds, steps) in [
        (1.0, true, 0.25, &[15, 45][..]),
        (1.0, true, 0.0, &[1, 30, 60]),
        (-1.0, true, 0.1, &[24, 54]),
        (1.0, false, 0.5, &[30]),
        (1.0, false, 0.0, &[1]),
        (-2.0, false, 0.0, &[15]),
        (0.0, true, 0.0, &[]),
    ] {
        played.mixer.play(
            played.motion(0),
            Playing { speed, is_looped, restarts: true, ..Playing::default() },
        );
        let passes = |_: &i32| (played.mixer.advance(DT), played.mixer.has_passed("a", seconds)).1;
        assert_eq!(
            (1..=60).filter(passes).collect::<Vec<_>>(),
            steps,
            "{speed} {is_looped} {seconds}"
        );
    }
}

#[test]
fn root_motion_goes_round_a_circle_and_leaves_the_pose_in_place() {
    // A quarter of a circle of radius 1, to the left, with a hop in it.
    let times: Vec<_> = (0..=60).map(|key| key as f32 / 60.0).collect();
    let angles = times.iter().map(|time| time * FRAC_PI_2);
    let places: Vec<_> =
        angles.clone().flat_map(|it: f32| [1.0 - it.cos(), (it * 2.0).sin(), it.sin()]).collect();
    let turns: Vec<_> = angles.flat_map(|it| Quat::from_rotation_y(it).to_array()).collect();
    let tracks = vec![
        track(0, Property::Translation, &times, &places),
        track(0, Property::Rotation, &times, &turns),
    ];
    let mut played = Played::new(vec![Clip::new("turn", tracks)]);
    for speed in [1.0, -1.0] {
        played.mixer.play(
            played.motion(0).with_root_motion(&played.model),
            Playing { speed, restarts: true, ..at_once() },
        );
        let (mut place, mut yaw) = (DVec3::ZERO, 0.0_f64);
        for _ in 0..50 {
            played.mixer.advance(0.05);
            let step = played.mixer.root_motion();
            (place, yaw) = (place + DQuat::from_rotation_y(yaw) * step.translation, yaw + step.yaw);
        }
        let angle = speed * 2.5 * std::f64::consts::FRAC_PI_2;
        assert!(
            (yaw - angle).abs() < 1e-4
                && place.abs_diff_eq(DVec3::new(1.0 - angle.cos(), 0.0, angle.sin()), 1e-3),
            "{place}"
        );
        let root = played.model.node_matrix(&played.pose(0.0), 0).unwrap();
        assert!(root.abs_diff_eq(glam::DAffine3::from_translation(DVec3::Y), 1e-4), "{root}");
    }
}

#[test]
fn keys_that_are_close_together_are_joined_at_an_even_speed() {
    let keys = [0.0, 0.6].map(|angle| Quat::from_rotation_x(angle).to_array()).concat();
    let played =
        Played::new(vec![Clip::new("a", vec![track(0, Property::Rotation, &[0.0, 1.0], &keys)])]);
    let mut pose = Pose::default();
    for time in [0.1, 0.25, 0.8] {
        played.model.sample(0, time, &mut pose);
        assert!(
            Quat::from_array(pose.transforms()[0].rotation)
                .abs_diff_eq(Quat::from_rotation_x(0.6 * time), 5e-7)
        );
    }
}

#[test]
fn each_clip_of_a_file_gets_a_name_of_its_own() {
    let file = r#"{ "asset": { "version": "2.0" }, "animations": [
        { "name": "a" }, { "name": "a" }, { "name": "a_2" }, { "name": "a" }, { "name": "animation_5" }, {} ] }"#;
    let model = Model::load(Vec::from(file), |_| Err("no files")).unwrap();
    let names: Vec<_> = model.clips().iter().map(Clip::name).collect();
    assert_eq!(names, ["a", "a_3", "a_2", "a_4", "animation_5", "animation_5_2"]);
}
