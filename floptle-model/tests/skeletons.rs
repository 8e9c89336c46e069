//! Humanoids, retargeting, IK and springs.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking, as the test does")]

use floptle_model::glam::{DAffine3, DVec3, Quat, Vec3};
use floptle_model::*;

/// The hips, chest and head, and the left arm and leg. `#` stands for the side.
type Names = ([&'static str; 9], [&'static str; 2]);

const MIXAMO: Names = (
    [
        "mixamorig:Hips",
        "mixamorig:Spine",
        "mixamorig:Head",
        "mixamorig:#Arm",
        "mixamorig:#ForeArm",
        "mixamorig:#Hand",
        "mixamorig:#UpLeg",
        "mixamorig:#Leg",
        "mixamorig:#Foot",
    ],
    ["Left", "Right"],
);
const BARE: Names = (
    ["hips", "spine", "head", "#_arm", "#_forearm", "#_hand", "#_upleg", "#_leg", "#_foot"],
    ["left", "right"],
);
const UNREAL: Names = (
    [
        "pelvis",
        "spine_01",
        "head",
        "upperarm_#",
        "lowerarm_#",
        "hand_#",
        "thigh_#",
        "calf_#",
        "foot_#",
    ],
    ["l", "r"],
);
const BIPED: Names = (
    [
        "Bip01 Pelvis",
        "Bip01 Spine",
        "Bip01 Head",
        "Bip01 # UpperArm",
        "Bip01 # Forearm",
        "Bip01 # Hand",
        "Bip01 # Thigh",
        "Bip01 # Calf",
        "Bip01 # Foot",
    ],
    ["L", "R"],
);

/// The first joint of each limb. Node 0 holds the hips, chest and head, which are 1 to 3.
const ARMS: [usize; 2] = [4, 10];
const LEGS: [usize; 2] = [7, 13];

/// A body whose legs are `leg` long, and whose left arm points along `arm`. `roll` turns every joint's own axes, and
/// `unit` is the scale of the node that holds them.
fn body((names, sides): Names, leg: f32, arm: Vec3, roll: f32, unit: f32) -> ModelData {
    let up = |y: f32| Vec3::Y * y;
    let mut joints = vec![
        (names[0].to_owned(), 0, up(leg)),
        (names[1].into(), 1, up(leg + 0.4)),
        (names[2].into(), 2, up(leg + 0.6)),
    ];
    for (side, x) in sides.into_iter().zip([1.0, -1.0]) {
        let knee = Vec3::new(0.0, -leg / 2.0, 0.0);
        for (first, parent, top, bone) in
            [(3, 2, Vec3::new(0.2, leg + 0.5, 0.0), arm), (6, 1, Vec3::new(0.1, leg, 0.0), knee)]
        {
            for at in 0..3 {
                let parent = if at == 0 { parent } else { joints.len() };
                joints.push((
                    names[first + at].replace('#', side),
                    parent,
                    (top + bone * at as f32) * Vec3::new(x, 1.0, 1.0),
                ));
            }
        }
    }
    let mut placed = vec![DAffine3::from_scale(DVec3::splat(unit.into()))];
    let mut nodes = vec![Node {
        name: "Armature".into(),
        transform: Transform::from_matrix(&placed[0]),
        ..Node::default()
    }];
    for (name, parent, place) in joints {
        let axes = Quat::from_axis_angle(Vec3::ONE.normalize(), roll * nodes.len() as f32)
            .as_dquat()
            .normalize();
        placed.push(DAffine3::from_scale_rotation_translation(
            DVec3::splat(unit.into()),
            axes,
            place.as_dvec3(),
        ));
        let transform = Transform::from_matrix(&(placed[parent].inverse() * placed[nodes.len()]));
        nodes.push(Node { name, parent: Some(parent), transform, ..Node::default() });
    }
    ModelData { nodes, ..Default::default() }
}

const T_POSE: Vec3 = Vec3::new(0.3, 0.0, 0.0);

fn plain() -> Model {
    Model::new(body(MIXAMO, 1.0, T_POSE, 0.0, 1.0)).unwrap()
}

fn place(model: &Model, pose: &Pose, joint: usize) -> DVec3 {
    model.node_matrix(pose, joint).unwrap().translation
}

/// The plain body, with a clip that turns each joint its own way and takes the hips a metre forward.
fn dancer() -> Model {
    let mut data = body(MIXAMO, 1.0, T_POSE, 0.0, 1.0);
    let track = |node, property, values: Vec<f32>| Track {
        node,
        property,
        interpolation: Interpolation::Linear,
        times: [0.0, 1.0].into(),
        values: values.into(),
    };
    let turn =
        |node: usize| Quat::from_scaled_axis(Vec3::new(0.5, node as f32 / 9.0, -0.3)).to_array();
    let mut tracks: Vec<_> = (1..16)
        .map(|node| track(node, Property::Rotation, [[0.0, 0.0, 0.0, 1.0], turn(node)].concat()))
        .collect();
    tracks.push(track(1, Property::Translation, vec![0.0, 1.0, 0.0, 0.0, 0.8, 1.0]));
    data.clips.push(Clip::new("dance", tracks));
    Model::new(data).unwrap()
}

#[test]
fn a_clip_points_every_bone_the_same_way_on_a_body_of_other_names_sizes_axes_and_units() {
    let (source, a_pose) = (dancer(), Vec3::new(0.3, -0.4, 0.1));
    for (data, matching) in [
        (body(UNREAL, 0.5, a_pose, 0.7, 0.01), Matching::Humanoid),
        (body(BIPED, 2.0, T_POSE, 0.0, 1.0), Matching::Humanoid),
        (body(BARE, 1.0, T_POSE, 0.7, 0.01), Matching::Names),
        (body(BARE, 0.5, a_pose, 0.0, 1.0), Matching::Names),
    ] {
        let target = Model::new(data).unwrap();
        let retarget = Retarget::new(&source, &target, None).unwrap();
        assert_eq!(retarget.matching(), matching);
        let (mut theirs, mut own) = (Pose::default(), target.rest_pose().clone());
        source.sample(0, 1.0, &mut theirs);
        retarget.clip(&source, &source.clips()[0], &target).unwrap().apply(1.0, &mut own);
        let bone = |model, pose, joint| place(model, pose, joint + 1) - place(model, pose, joint);
        for joint in ARMS.into_iter().chain(LEGS).flat_map(|top| [top, top + 1]) {
            let (way, at_rest) = (
                bone(&source, &theirs, joint).normalize(),
                bone(&target, target.rest_pose(), joint),
            );
            assert!(
                bone(&target, &own, joint).abs_diff_eq(way * at_rest.length(), 1e-4),
                "{matching:?} {joint}"
            );
        }
        // Its stride suits its legs.
        let leg = place(&target, target.rest_pose(), 1).y;
        assert!(
            place(&target, &own, 1).abs_diff_eq(DVec3::new(0.0, 0.8, 1.0) * leg, 1e-4),
            "{matching:?}"
        );
    }
}

#[test]
fn one_skeleton_that_was_saved_in_two_poses_takes_the_rotations_as_they_are() {
    let (source, mut data) = (dancer(), body(MIXAMO, 1.0, T_POSE, 0.0, 1.0));
    data.nodes[ARMS[0]].transform.rotation =
        Quat::from_scaled_axis(Vec3::new(1.0, 0.3, -1.0)).to_array();
    let target = Model::new(data).unwrap();
    let (mut theirs, mut own) = (Pose::default(), target.rest_pose().clone());
    source.sample(0, 0.5, &mut theirs);
    Retarget::new(&source, &target, None)
        .unwrap()
        .clip(&source, &source.clips()[0], &target)
        .unwrap()
        .apply(0.5, &mut own);
    assert!(own.numbers().iter().zip(theirs.numbers()).all(|(a, b)| (a - b).abs() < 1e-5));
    assert!(Retarget::new(&source, &Model::shape(Shape::Box, Material::default()), None).is_none());
}

#[test]
fn a_limb_reaches_what_it_can_with_its_elbow_to_the_pole_and_points_at_the_rest() {
    let mut mirrored = body(UNREAL, 1.0, T_POSE, 0.7, 0.01);
    mirrored.nodes[0].transform.scale[0] *= -1.0;
    for model in [plain(), Model::new(mirrored).unwrap()] {
        let limb = Limb::ending_at(&model, ARMS[0] + 2).unwrap();
        let top = place(&model, model.rest_pose(), limb.upper);
        for (way, end) in [
            (DVec3::Z * 0.36, DVec3::Z * 0.36),
            (DVec3::Z * 9.0, DVec3::Z * 0.6),
            (DVec3::ZERO, DVec3::ZERO),
        ] {
            let mut pose = model.rest_pose().clone();
            model.reach(&mut pose, limb, top + way, Some(top - DVec3::Y), 1.0);
            assert!(place(&model, &pose, limb.end).abs_diff_eq(top + end, 1e-4), "{way}");
            if way.z == 0.36 {
                assert!(
                    place(&model, &pose, limb.lower)
                        .abs_diff_eq(top + DVec3::new(0.0, -0.24, 0.18), 1e-4)
                );
            }
        }
    }
}

#[test]
fn feet_meet_uneven_ground_with_the_knees_forward() {
    let (model, normal) = (plain(), DVec3::new(0.0, 0.8, 0.6));
    let ([left, right], mut pose) =
        (Humanoid::find(&model).unwrap().legs, model.rest_pose().clone());
    model.plant_feet(
        &mut pose,
        &[
            (left, Ground { height: 0.2, normal }),
            (right, Ground { height: -0.1, normal: DVec3::Y }),
        ],
    );
    assert!(place(&model, &pose, left.end).abs_diff_eq(DVec3::new(0.1, 0.2, 0.0), 1e-4));
    assert!(place(&model, &pose, right.end).abs_diff_eq(DVec3::new(-0.1, -0.1, 0.0), 1e-4));
    assert!(place(&model, &pose, left.lower).z > 0.3);
    assert!(model.node_matrix(&pose, left.end).unwrap().y_axis.abs_diff_eq(normal, 1e-4));
}

#[test]
fn a_head_faces_its_target_up_to_its_limit_and_never_snaps_round() {
    let model = Model::new(body(UNREAL, 1.0, T_POSE, 0.7, 0.01)).unwrap();
    let rest = model.node_matrix(model.rest_pose(), 3).unwrap();
    let mut last = 0.0;
    for step in 0..=628 {
        let (angle, mut pose) = (f64::from(step) / 100.0, model.rest_pose().clone());
        let target = rest.translation + DVec3::new(angle.sin(), 0.0, angle.cos());
        model.aim(&mut pose, 3, target, &Aim { chain: 2, ..Aim::default() }, 1.0);
        let forward = (model.node_matrix(&pose, 3).unwrap() * rest.inverse()).z_axis;
        let yaw = forward.x.atan2(forward.z);
        assert!(
            (yaw - last).abs() < 0.02 && (angle > 2.0 || (yaw - angle.min(1.4)).abs() < 1e-4),
            "{angle} {yaw}"
        );
        last = yaw;
    }
}

#[test]
fn a_spring_lags_swings_back_and_settles_at_any_stiffness() {
    let model = plain();
    for stiffness in [150.0, 1e6] {
        let (mut chain, how) = (
            SpringChain::new(&model, ARMS[0]),
            Springiness { stiffness, ..Springiness::default() },
        );
        let lags: Vec<_> = (0..300)
            .map(|step: i32| {
                let (mut pose, z) = (model.rest_pose().clone(), f64::from(step.min(10)) * 0.03);
                chain.step(
                    &model,
                    &mut pose,
                    &DAffine3::from_translation(DVec3::Z * z),
                    &how,
                    1.0 / 60.0,
                    1.0,
                );
                place(&model, &pose, ARMS[0] + 2).z
            })
            .collect();
        assert!(lags[0].abs() < 1e-6 && lags[299].abs() < 1e-4);
        let (least, most) = lags.iter().fold((0.0, 0.0), |(a, b), &it| (it.min(a), it.max(b)));
        assert_eq!(
            (least < -0.05, most > 0.02),
            (stiffness < 1e6, stiffness < 1e6),
            "{least} {most}"
        );
    }
}
