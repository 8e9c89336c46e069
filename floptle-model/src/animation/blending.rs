//! Turns a mixer's times and weights into a pose.

use glam::Vec4;

use super::mixer::Entry;
use super::motion::Member;
use super::rotation::{self, narrow, widen};
use crate::{Mask, Mixer, Model, Pose, Transform};

/// Memory for [`Mixer::pose`] to work in. Keep one, and use it for every model.
#[derive(Debug, Default)]
pub struct Scratch {
    sample: Pose,
    sum: Pose,
    /// For each node, the weight that is in `sum`.
    totals: Vec<f32>,
}

impl Mixer {
    /// Overwrites `pose` with the one that held `steps_ago`, which is from 0 for now to 1 for before the
    /// last step. The motions must be `model`'s.
    pub fn pose(&self, model: &Model, steps_ago: f64, pose: &mut Pose, scratch: &mut Scratch) {
        pose.clone_from(model.rest_pose());
        for entries in self.layers() {
            if let [entry] = entries
                && let ([member], None, None) =
                    (&entry.motion.members[..], &entry.motion.mask, &entry.motion.reference)
                && entry.weight_of(member, steps_ago) == 1.0
            {
                entry.apply(member, steps_ago, pose);
            } else {
                scratch.mix(model, entries, steps_ago, pose);
                scratch.add(model, entries, steps_ago, pose);
            }
        }
    }
}

impl Entry {
    #[inline(always)]
    fn weight_of(&self, member: &Member, steps_ago: f64) -> f32 {
        (self.share.at(steps_ago) * self.weight.at(steps_ago) * member.weight.at(steps_ago)) as f32
    }

    fn apply(&self, member: &Member, steps_ago: f64, pose: &mut Pose) {
        let offset = if self.how.is_looped { member.offset } else { 0.0 };
        member.clip.apply_phase(self.wrap(self.phase.at(steps_ago) + offset), pose);
    }
}

/// Each clip of a layer that shows, with its weight.
fn shown(entries: &[Entry], steps_ago: f64) -> impl Iterator<Item = (&Entry, &Member, f32)> {
    let all =
        entries.iter().flat_map(|entry| entry.motion.members.iter().map(move |it| (entry, it)));
    all.map(move |(entry, it)| (entry, it, entry.weight_of(it, steps_ago))).filter(|it| it.2 > 0.0)
}

#[inline(always)]
fn masked(mask: Option<&Mask>, node: usize, weight: f32) -> f32 {
    mask.map_or(weight, |mask| mask.weights().get(node).map_or(0.0, |share| weight * share))
}

impl Scratch {
    /// Replaces `pose` with a weighted mean of itself and the layer's clips. Unlike a chain of slerps,
    /// that does not depend on their order, which an interrupted fade changes.
    fn mix(&mut self, model: &Model, entries: &[Entry], steps_ago: f64, pose: &mut Pose) {
        let Self { sample, sum, totals } = self;
        totals.clear();
        for (entry, member, weight) in shown(entries, steps_ago) {
            if entry.motion.reference.is_some() {
                continue;
            }
            if totals.is_empty() {
                totals.resize(pose.transforms().len(), 0.0);
                sum.clone_from(pose);
            }
            // What a clip does not drive stays as the layers below have it.
            sample.clone_from(pose);
            entry.apply(member, steps_ago, sample);
            let mask = entry.motion.mask.as_ref();
            let (sums, samples) = (rows_mut(sum), rows(sample));
            for node in 0..totals.len() {
                let weight = masked(mask, node, weight);
                if weight > 0.0 {
                    accumulate(&mut sums[node], &mut totals[node], &samples[node], weight);
                }
            }
            add_weights(model, mask, weight, [sample, pose], sum);
        }
        if totals.is_empty() {
            return;
        }
        let (sums, below) = (rows_mut(sum), rows_mut(pose));
        for node in 0..totals.len() {
            let (total, row) = (&mut totals[node], &mut sums[node]);
            if *total > 0.0 {
                if *total < 1.0 {
                    accumulate(row, total, &below[node], 1.0 - *total);
                }
                [row[3], row[4], row[5], row[6]] =
                    rotation::normalize([row[3], row[4], row[5], row[6]]);
                below[node] = *row;
            }
        }
        pose.weights_mut().copy_from_slice(sum.weights());
    }

    /// Adds the layer's additive clips to `pose`.
    fn add(&mut self, model: &Model, entries: &[Entry], steps_ago: f64, pose: &mut Pose) {
        let Self { sample, sum: base, .. } = self;
        for (entry, member, weight) in shown(entries, steps_ago) {
            let Some(reference) = &entry.motion.reference else { continue };
            base.clone_from(model.rest_pose());
            reference.apply_phase(0.0, base);
            sample.clone_from(base);
            entry.apply(member, steps_ago, sample);
            let (mask, pairs) =
                (entry.motion.mask.as_ref(), base.transforms().iter().zip(sample.transforms()));
            for (node, (own, (from, to))) in pose.transforms_mut().iter_mut().zip(pairs).enumerate()
            {
                let weight = masked(mask, node, weight);
                if weight > 0.0 && from != to {
                    add_difference(own, from, to, weight);
                }
            }
            add_weights(model, mask, weight, [sample, base], pose);
        }
    }
}

type Row = [f32; Transform::NUMBERS];

#[inline(always)]
fn rows(pose: &Pose) -> &[Row] {
    bytemuck::cast_slice(pose.transforms())
}

#[inline(always)]
fn rows_mut(pose: &mut Pose) -> &mut [Row] {
    bytemuck::cast_slice_mut(pose.transforms_mut())
}

/// Adds `row` to a running mean, whose rotation is not of unit length. Where all agree, the mean is exact.
#[inline(always)]
fn accumulate(mean: &mut Row, total: &mut f32, row: &Row, weight: f32) {
    if std::mem::replace(total, *total + weight) == 0.0 {
        *mean = *row;
        return;
    }
    // Three vectors that overlap cover the ten numbers. The rotation is written last.
    let load = |row: &Row, at: usize| Vec4::new(row[at], row[at + 1], row[at + 2], row[at + 3]);
    let (moved, turned, scaled, share) =
        (load(mean, 0), load(mean, 3), load(mean, 6), weight / *total);
    let turn = if rotation::dot(turned, load(row, 3)) < 0.0 { -load(row, 3) } else { load(row, 3) };
    [mean[0], mean[1], mean[2], mean[3]] = (moved + (load(row, 0) - moved) * share).to_array();
    [mean[6], mean[7], mean[8], mean[9]] = (scaled + (load(row, 6) - scaled) * share).to_array();
    [mean[3], mean[4], mean[5], mean[6]] = (turned + (turn - turned) * share).to_array();
}

fn add_difference(own: &mut Transform, from: &Transform, to: &Transform, weight: f32) {
    let turn = narrow(widen(from.rotation).inverse() * widen(to.rotation));
    own.rotation =
        narrow(widen(own.rotation) * widen(rotation::slerp(rotation::IDENTITY, turn, weight)));
    for axis in 0..3 {
        own.translation[axis] += (to.translation[axis] - from.translation[axis]) * weight;
        let ratio = to.scale[axis] / from.scale[axis];
        own.scale[axis] *= if ratio.is_finite() { 1.0 + (ratio - 1.0) * weight } else { 1.0 };
    }
}

/// Adds to `pose` how far the morph weights of `to` are from those of `from`.
fn add_weights(
    model: &Model,
    mask: Option<&Mask>,
    weight: f32,
    [to, from]: [&Pose; 2],
    pose: &mut Pose,
) {
    if pose.weights().is_empty() {
        return;
    }
    for (node, range) in model.rig.weights.iter().enumerate() {
        for at in range.clone() {
            pose.weights_mut()[at] +=
                (to.weights()[at] - from.weights()[at]) * masked(mask, node, weight);
        }
    }
}
