//! Remakes one model's clips for another's skeleton.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, Vec3};

use super::humanoid::words;
use super::rotation::{about, arc, narrow, widen};
use crate::{Clip, Humanoid, Interpolation, Limb, Model, ModelError, Pose, Property, Track};

const FINGERS: [&[&str]; 5] =
    [&["thumb"], &["index"], &["middle"], &["ring"], &["pinky", "little"]];

/// The most keys in a clip that is remade: five minutes of 200 joints.
const MOST_KEYS: usize = 4_000_000;

/// How the joints of two models are paired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matching {
    /// By their names, in any letter case and without a prefix such as `mixamorig:`.
    Names,
    /// By the parts of a [`Humanoid`] that they are.
    Humanoid,
}

#[derive(Clone, Copy, Debug)]
struct Pair {
    source: usize,
    /// From the source joint's rotation in its model's space to the target's.
    offset: DQuat,
}

/// A way to play one model's clips on another, whose bones may have other lengths, axes and a rest pose of their own.
#[derive(Clone, Debug)]
pub struct Retarget {
    matching: Matching,
    /// For each of the target's nodes.
    pairs: Vec<Option<Pair>>,
    /// From the way that the source faces to the target's.
    facing: DQuat,
    /// The target's size, as a share of the source's.
    scale: f64,
}

impl Retarget {
    /// With no `matching`, names are used if most of the animated joints have a match, and otherwise humanoids if both
    /// are. `None` if nothing can be paired.
    pub fn new(source: &Model, target: &Model, matching: Option<Matching>) -> Option<Self> {
        let (named, coverage) = by_name(source, target).unzip();
        match matching {
            Some(Matching::Names) => named,
            Some(Matching::Humanoid) => as_humanoids(source, target),
            None if coverage.is_some_and(|it| it >= 0.8) => named,
            None => as_humanoids(source, target).or(named),
        }
    }

    /// How the joints were paired.
    pub fn matching(&self) -> Matching {
        self.matching
    }

    /// One of `source`'s clips, as a clip of `target`. They are the two that this was made for.
    ///
    /// # Errors
    /// If the clip would have over four million keys, or one that is not finite.
    ///
    /// # Panics
    /// It may, if they are other models.
    pub fn clip(&self, source: &Model, clip: &Clip, target: &Model) -> Result<Clip, ModelError> {
        let mut is_driven = vec![self.matching == Matching::Humanoid; source.data().nodes.len()];
        clip.tracks().iter().for_each(|it| is_driven[it.node] |= it.property != Property::Weights);
        let pairs: Vec<_> =
            self.pairs.iter().map(|it| it.filter(|it| is_driven[it.source])).collect();
        let (times, joints) = (clip.frame_times(), pairs.iter().flatten().count());
        if times.len().saturating_mul(joints) > MOST_KEYS {
            return Err(ModelError::TooLarge {
                what: "keys in a retargeted clip",
                limit: MOST_KEYS as u64,
            });
        }

        let (mut from, mut to) = (source.rest_pose().clone(), target.rest_pose().clone());
        let (morphs, mut keys) =
            (morph_pairs(source, clip, target), vec![[const { Vec::new() }; 4]; pairs.len()]);
        for phase in clip.frames() {
            clip.apply_phase(phase, &mut from);
            self.pose(&pairs, (source, &from), (target, &mut to));
            morphs.iter().for_each(|it| to.weights_mut()[it[2]] = from.weights()[it[1]]);
            for (node, [translations, rotations, scales, weights]) in keys.iter_mut().enumerate() {
                if pairs[node].is_some() {
                    translations.extend(to.transforms()[node].translation);
                    rotations.extend(to.transforms()[node].rotation);
                    scales.extend(to.transforms()[node].scale);
                }
                if morphs.iter().any(|it| it[0] == node) {
                    weights.extend(&to.weights()[target.weight_range(node)]);
                }
            }
        }
        let properties =
            [Property::Translation, Property::Rotation, Property::Scale, Property::Weights];
        let mut tracks = Vec::new();
        for (node, keys) in keys.into_iter().enumerate() {
            for (property, values) in properties.into_iter().zip(keys).filter(|it| !it.1.is_empty())
            {
                let (interpolation, times) = (Interpolation::Linear, Arc::clone(&times));
                tracks.push(Track { node, property, interpolation, times, values: values.into() });
            }
        }
        target.bind(Clip::new(clip.name(), tracks))
    }

    /// Poses the paired joints of the target as the source's are.
    fn pose(
        &self,
        pairs: &[Option<Pair>],
        (source, from): (&Model, &Pose),
        (target, to): (&Model, &mut Pose),
    ) {
        let (places, turns) = (source.node_matrices(from), rotations(source, from));
        // Each node's matrix and rotation, and whether it or one above it is paired.
        let top = (DAffine3::IDENTITY, DQuat::IDENTITY, false);
        let mut placed = vec![top; pairs.len()];
        for &(node, parent) in &target.rig.order {
            let (outer, outer_turn, is_carried) = parent.map_or(top, |it| placed[it]);
            let (rest, own) =
                (target.rest_pose().transforms()[node], &mut to.transforms_mut()[node]);
            if let Some(Pair { source: joint, offset }) = pairs[node] {
                own.rotation = narrow(outer_turn.inverse() * self.facing * turns[joint] * offset);
                let (now, then) =
                    (from.transforms()[joint], source.rest_pose().transforms()[joint]);
                let slide = (Vec3::from(now.translation) - Vec3::from(then.translation)).as_dvec3();
                let shift = match source.data().nodes[joint].parent {
                    // Bones keep their own lengths.
                    _ if is_carried && self.matching == Matching::Humanoid => DVec3::ZERO,
                    Some(above) if is_carried => places[above].transform_vector3(slide),
                    _ => places[joint].translation - source.rest_matrices()[joint].translation,
                };
                let shift =
                    outer.inverse().transform_vector3(self.facing * shift * self.scale).as_vec3();
                if shift.is_finite() {
                    own.translation = (Vec3::from(rest.translation) + shift).into();
                }
                let stretch = Vec3::from(now.scale) / Vec3::from(then.scale);
                if self.matching == Matching::Names && stretch.is_finite() {
                    own.scale = (Vec3::from(rest.scale) * stretch).into();
                }
            }
            placed[node] = (
                outer * own.to_matrix(),
                outer_turn * widen(own.rotation),
                is_carried || pairs[node].is_some(),
            );
        }
    }
}

/// Each node's rotation in the model's space.
fn rotations(model: &Model, pose: &Pose) -> Vec<DQuat> {
    let mut all: Vec<_> = pose.transforms().iter().map(|it| widen(it.rotation)).collect();
    for (node, parent) in model.rig.order.iter().filter_map(|it| Some((it.0, it.1?))) {
        all[node] = all[parent] * all[node];
    }
    all
}

/// From one node to another, in the model's space at rest.
fn bone(model: &Model, from: usize, to: usize) -> DVec3 {
    model.rest_matrices()[to].translation - model.rest_matrices()[from].translation
}

fn ratio(target: f64, source: f64) -> f64 {
    Some(target / source).filter(|it| it.is_normal()).unwrap_or(1.0)
}

/// With the share of the source's animated joints that it pairs.
fn by_name(source: &Model, target: &Model) -> Option<(Retarget, f64)> {
    let key = |name: &str| {
        let name = name.rsplit([':', '|']).next().unwrap_or(name).to_ascii_lowercase();
        let name = name.strip_prefix("mixamorig").unwrap_or(&name);
        name.chars().filter(|it| !" ._-".contains(*it)).collect::<String>()
    };
    let (mut animated, mut has_morphs) = (BTreeMap::new(), false);
    let mut is_animated = vec![false; source.data().nodes.len()];
    for track in source.clips().iter().flat_map(Clip::tracks) {
        has_morphs |= track.property == Property::Weights;
        if track.property != Property::Weights
            && !std::mem::replace(&mut is_animated[track.node], true)
        {
            animated.entry(key(&source.data().nodes[track.node].name)).or_insert(track.node);
        }
    }
    let (count, nodes) = (animated.len(), &target.data().nodes);
    animated.remove("");
    let matches: Vec<_> = nodes.iter().map(|node| animated.remove(&key(&node.name))).collect();

    // How alike the two skeletons' bones point: in their joints' own axes, and in the models' space.
    let (source_turns, target_turns) =
        (rotations(source, source.rest_pose()), rotations(target, target.rest_pose()));
    let (mut lengths, mut in_joints, mut in_models) = ([0.0; 2], 0.0, 0.0);
    let (mut swings, mut children) = (vec![DQuat::IDENTITY; nodes.len()], vec![0; nodes.len()]);
    for (node, parent) in target.rig.order.iter().filter_map(|it| Some((it.0, it.1?))) {
        let Some((joint, above)) = matches[node].zip(matches[parent]) else { continue };
        let (own, theirs) = (bone(target, parent, node), bone(source, above, joint));
        lengths = [lengths[0] + own.length(), lengths[1] + theirs.length()];
        let (own, theirs) = (own.normalize_or_zero(), theirs.normalize_or_zero());
        in_models += own.distance(theirs);
        in_joints +=
            (target_turns[parent].inverse() * own).distance(source_turns[above].inverse() * theirs);
        children[parent] += 1;
        swings[parent] =
            if children[parent] == 1 { arc(own, theirs, 1.0) } else { DQuat::IDENTITY };
    }
    // One skeleton, saved in two poses, needs its rotations as they are. Any other is posed as the source is at rest.
    let has_same_axes = in_joints < in_models / 2.0;
    let mut pairs = vec![None; nodes.len()];
    for &(node, parent) in &target.rig.order {
        if let Some(parent) = parent.filter(|_| children[node] == 0) {
            swings[node] = swings[parent];
        }
        pairs[node] = matches[node].map(|source| {
            let offset = source_turns[source].inverse() * swings[node] * target_turns[node];
            Pair { source, offset: if has_same_axes { DQuat::IDENTITY } else { offset } }
        });
    }
    let paired = matches.iter().flatten().count();
    // A stride must suit the legs, if there are any.
    let legs = [target, source].map(|model| Some(Humanoid::find(model)?.legs[0].length(model)));
    let (own, theirs) = legs[0].zip(legs[1]).unwrap_or(lengths.into());
    let (facing, scale) = (DQuat::IDENTITY, ratio(own, theirs));
    let retarget = Retarget { matching: Matching::Names, pairs, facing, scale };
    (paired > 0 || has_morphs && count == 0)
        .then_some((retarget, paired as f64 / count.max(1) as f64))
}

fn as_humanoids(source: &Model, target: &Model) -> Option<Retarget> {
    let (from, to) = (Humanoid::find(source)?, Humanoid::find(target)?);
    let heading = |model, body: &Humanoid| {
        let across = bone(model, body.legs[1].upper, body.legs[0].upper);
        libm::atan2(-across.z, across.x)
    };
    let facing = about(DVec3::Y, heading(target, &to) - heading(source, &from));
    let (source_turns, target_turns) =
        (rotations(source, source.rest_pose()), rotations(target, target.rest_pose()));
    let mut pairs = vec![None; target_turns.len()];
    // `swing` turns the target's bone to lie as the source's does at rest, as from an A-pose to a T-pose.
    let mut pair = |source: usize, node: usize, swing: DQuat| {
        let offset = (facing * source_turns[source]).inverse() * swing * target_turns[node];
        pairs[node] = Some(Pair { source, offset });
    };

    pair(from.hips, to.hips, DQuat::IDENTITY);
    for (theirs, own) in [(&from.spine, &to.spine), (&from.neck, &to.neck)] {
        for (at, &node) in own.iter().enumerate().filter(|_| !theirs.is_empty()) {
            pair(theirs[((at + 1) * theirs.len()).div_ceil(own.len()) - 1], node, DQuat::IDENTITY);
        }
    }
    let (source_children, target_children) = (source.children(), target.children());
    for side in 0..2 {
        let mut limb = |theirs: Limb, own: Limb| {
            let upper = arc(
                bone(target, own.upper, own.lower),
                facing * bone(source, theirs.upper, theirs.lower),
                1.0,
            );
            let lower = upper * bone(target, own.lower, own.end);
            let lower = arc(lower, facing * bone(source, theirs.lower, theirs.end), 1.0) * upper;
            pair(theirs.upper, own.upper, upper);
            pair(theirs.lower, own.lower, lower);
            lower
        };
        let ((their_arm, arm), (their_leg, leg)) =
            ((from.arms[side], to.arms[side]), (from.legs[side], to.legs[side]));
        let (hand, _) = (limb(their_arm, arm), limb(their_leg, leg));
        // Both stand flat at rest, while a hand goes on from its forearm.
        pair(their_leg.end, leg.end, DQuat::IDENTITY);
        pair(their_arm.end, arm.end, hand);
        if let ([theirs], [own]) =
            (&source_children[their_leg.end][..], &target_children[leg.end][..])
        {
            pair(*theirs, *own, DQuat::IDENTITY);
        }
        if let Some((theirs, own)) = shoulder(source, &from, side).zip(shoulder(target, &to, side))
        {
            pair(theirs, own, DQuat::IDENTITY);
        }
        for names in FINGERS {
            let joints = finger(source, their_arm.end, names)
                .into_iter()
                .zip(finger(target, arm.end, names));
            joints.for_each(|(theirs, own)| pair(theirs, own, hand));
        }
    }
    let scale = ratio(to.legs[0].length(target), from.legs[0].length(source));
    Some(Retarget { matching: Matching::Humanoid, pairs, facing, scale })
}

fn shoulder(model: &Model, body: &Humanoid, side: usize) -> Option<usize> {
    let chest = body.spine.last().unwrap_or(&body.hips);
    model.data().nodes[body.arms[side].upper].parent.filter(|it| it != chest)
}

/// The joints of one finger, from the hand outwards.
fn finger(model: &Model, hand: usize, names: &[&str]) -> Vec<usize> {
    let within = model.families(&|node| node == hand);
    let is_named = |&node: &usize| {
        let words = words(&model.data().nodes[node].name);
        words.iter().any(|word| names.contains(&&word[..]))
            && !words.iter().any(|word| word == "metacarpal")
    };
    model.rig.order.iter().map(|it| it.0).filter(|&node| within[node]).filter(is_named).collect()
}

/// For each morph target that a clip drives and the target has by name: the target's node, the source's weight and the target's.
fn morph_pairs(source: &Model, clip: &Clip, target: &Model) -> Vec<[usize; 3]> {
    let mut driven = BTreeMap::new();
    for track in clip.tracks().iter().filter(|it| it.property == Property::Weights) {
        for (name, weight) in source.morphs_of(track.node) {
            driven.insert(name, weight);
        }
    }
    let own = (0..target.data().nodes.len())
        .flat_map(|node| target.morphs_of(node).map(move |it| (node, it)));
    own.filter_map(|(node, (name, weight))| Some([node, *driven.get(&name)?, weight])).collect()
}
