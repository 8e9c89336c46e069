//! Takes a character's travel out of its clips, for the game to move it by.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::rotation::{about, of_matrix};
use crate::{Clip, Interpolation, Mixer, Model, Motion, Pose, Property, Track};

/// A clip that ends less than this many radians from its first heading only sways.
const LEAST_TURN: f64 = 0.1;
/// The most laps of a loop that one step is given the travel of.
const MOST_LAPS: f64 = 256.0;

/// How far a character has gone in one step, in its model's space as that was before the step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RootMotion {
    /// Along the ground. Its y is 0, since rising and falling stay in the pose.
    pub translation: DVec3,
    /// Radians about Y.
    pub yaw: f64,
}

impl Motion {
    /// The same, with its travel along the ground and its turning taken out.
    #[must_use]
    pub fn in_place(mut self, model: &Model) -> Self {
        for member in &mut self.members {
            let clip = &member.clip;
            if let Some(still) = clip.0.in_place.get_or_init(|| in_place(clip, model)).clone() {
                member.clip = still;
            }
        }
        self
    }

    /// As [`in_place`](Self::in_place), and [`Mixer::root_motion`] gives what was taken out.
    #[must_use]
    pub fn with_root_motion(self, model: &Model) -> Self {
        Self { moves_root: true, ..self.in_place(model) }
    }
}

impl Mixer {
    /// The travel in the last step, of the motions [that ask for it](Motion::with_root_motion), by their weights.
    pub fn root_motion(&self) -> RootMotion {
        let mut sum = RootMotion::default();
        for entry in self.entries.iter().filter(|it| it.motion.moves_root) {
            for member in entry.motion.members.iter().filter(|it| !it.clip.0.travel.is_empty()) {
                let offset = if entry.how.is_looped { member.offset } else { 0.0 };
                let [(from_lap, from), (to_lap, to)] =
                    [entry.phase.before, entry.phase.now].map(|it| {
                        let phase = entry.wrap(it + offset);
                        (libm::round(it + offset - phase), travelled(&member.clip, phase))
                    });
                let (laps, lap) = (to_lap - from_lap, travelled(&member.clip, 1.0));
                let round = if laps < 0.0 { matrix(lap).inverse() } else { matrix(lap) };
                let mut way = matrix(from).inverse();
                (0..laps.abs().min(MOST_LAPS) as u32).for_each(|_| way *= round);
                let weight = entry.share.now * entry.weight.now * member.weight.now;
                sum.translation += (way * matrix(to)).translation * weight;
                sum.yaw += (to[2] - from[2] + laps * lap[2]) * weight;
            }
        }
        sum
    }
}

/// A clip's travel from its start, as x, z and yaw.
fn travelled(clip: &Clip, phase: f64) -> [f64; 3] {
    let travel = &clip.0.travel;
    let place = phase * (travel.len() - 1) as f64;
    let at = (place as usize).min(travel.len() - 2);
    DVec3::from(travel[at]).lerp(travel[at + 1].into(), place - at as f64).into()
}

fn matrix([x, z, yaw]: [f64; 3]) -> DAffine3 {
    DAffine3::from_rotation_translation(about(DVec3::Y, yaw), DVec3::new(x, 0.0, z))
}

/// The nodes that might carry the whole character, the highest first.
fn roots(clip: &Clip, model: &Model) -> Vec<usize> {
    let mut sizes = vec![1; model.data().nodes.len()];
    for &(node, parent) in model.rig.order.iter().rev() {
        parent.into_iter().for_each(|parent| sizes[parent] += sizes[node]);
    }
    let mut is_root = vec![false; sizes.len()];
    let moving = clip.0.moving.iter().map(|it| &clip.tracks()[it.0]);
    let moving = moving.filter(|it| it.node < sizes.len() && it.property != Property::Weights);
    let largest = moving.clone().map(|track| sizes[track.node]).max().unwrap_or(0);
    for &Track { node, property, .. } in moving {
        is_root[node] |= sizes[node] == largest
            || property == Property::Translation && sizes[node] * 2 > largest;
    }
    model.rig.order.iter().map(|it| it.0).filter(|&node| is_root[node]).take(4).collect()
}

/// `None` if the clip goes nowhere.
fn in_place(clip: &Clip, model: &Model) -> Option<Clip> {
    let mut pose = model.rest_pose().clone();
    let mut travels =
        roots(clip, model).into_iter().map(|it| (it, travel(clip, model, it, &mut pose)));
    let (root, travel) = travels.find_map(|(root, travel)| Some((root, travel?)))?;

    let (mut translations, mut rotations) = (Vec::new(), Vec::new());
    for (phase, &gone) in clip.frames().zip(&travel) {
        pose.clone_from(model.rest_pose());
        clip.apply_phase(phase, &mut pose);
        let place = matrix(gone).inverse().transform_point3(model.joint_position(&pose, root));
        model.move_joint(&mut pose, root, place);
        model.turn_joint(&mut pose, root, about(DVec3::Y, -gone[2]));
        translations.extend(pose.transforms()[root].translation);
        rotations.extend(pose.transforms()[root].rotation);
    }
    let (mut tracks, times) = (clip.tracks().to_vec(), clip.frame_times());
    for (property, values) in
        [(Property::Translation, translations), (Property::Rotation, rotations)]
    {
        tracks.retain(|track| (track.node, track.property) != (root, property));
        let (interpolation, times) = (Interpolation::Linear, Arc::clone(&times));
        tracks.push(Track { node: root, property, interpolation, times, values: values.into() });
    }
    let mut still = model.bind(Clip::new(clip.name(), tracks)).ok()?;
    Arc::make_mut(&mut still.0).travel = travel;
    Some(still)
}

/// A node's travel at each of the clip's frames, or `None` if it ends as it began.
fn travel(clip: &Clip, model: &Model, root: usize, pose: &mut Pose) -> Option<Vec<[f64; 3]>> {
    let place = |phase| {
        clip.apply_phase(phase, pose);
        let matrix = model.node_matrix(pose, root).unwrap_or_default();
        (matrix.translation.with_y(0.0), of_matrix(&matrix))
    };
    let places: Vec<_> = clip.frames().map(place).collect();
    let ((start, heading), end) = (*places.first()?, places.last()?.0);
    let mut yaws = vec![0.0];
    for (_, rotation) in &places[1..] {
        let (turn, last) = (*rotation * heading.inverse(), yaws[yaws.len() - 1]);
        let yaw = 2.0 * libm::atan2(turn.y, turn.w);
        yaws.push(yaw - TAU * libm::round((yaw - last) / TAU));
    }
    let furthest = places.iter().map(|it| it.0.distance(start)).fold(0.0, f64::max);
    let (goes, turns) =
        (end.distance(start) > furthest / 20.0 + 1e-6, yaws.last()?.abs() > LEAST_TURN);
    let each = places.iter().zip(yaws).map(|(&(place, _), yaw)| {
        let yaw = if turns { yaw } else { 0.0 };
        let origin = place - about(DVec3::Y, yaw) * start;
        [origin.x, origin.z, yaw]
    });
    (goes || turns).then(|| each.collect())
}
