//! Keyframed animations.

use std::ops::Range;
use std::sync::Arc;

use super::pose::{Pose, Transform, mix};
use super::rotation;
use crate::ModelError;

/// What a [`Track`] drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// Three numbers a key.
    Translation,
    /// A quaternion a key.
    Rotation,
    /// Three numbers a key.
    Scale,
    /// One number a key for each morph target.
    Weights,
}

/// How a [`Track`] gets from one key to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpolation {
    /// It holds each key until the next.
    Step,
    /// It goes straight, or for a rotation along the shorter arc.
    #[default]
    Linear,
    /// It follows a Hermite spline. Each key is an in-tangent, a value and an out-tangent.
    CubicSpline,
}

/// The keys of one property of one node.
#[derive(Clone, Debug)]
pub struct Track {
    /// The node's index in the model.
    pub node: usize,
    /// What the keys drive.
    pub property: Property,
    /// How the keys are joined.
    pub interpolation: Interpolation,
    /// When each key falls, in seconds, rising. Tracks that share these are faster to sample.
    pub times: Arc<[f32]>,
    /// The numbers of each key in turn.
    pub values: Arc<[f32]>,
}

/// A named animation of one model.
#[derive(Clone, Debug)]
pub struct Clip {
    name: String,
    duration: f32,
    tracks: Vec<Track>,
    /// Which of a pose's numbers each track drives. Filled when the clip joins a model.
    targets: Vec<Range<usize>>,
}

impl Clip {
    /// A clip for [`ModelData::clips`](crate::ModelData::clips). It is checked, and starts to have
    /// an effect, once it is part of a model.
    pub fn new(name: impl Into<String>, tracks: Vec<Track>) -> Self {
        let ends = tracks.iter().filter_map(|track| track.times.last().copied());
        let duration = ends.fold(0.0, |longest, end| if end > longest { end } else { longest });
        Self { name: name.into(), duration, tracks, targets: Vec::new() }
    }

    /// The name its author gave it, or `animation_N` for the Nth of a file if there was none.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The time of the last key, in seconds.
    pub fn duration(&self) -> f32 {
        self.duration
    }

    /// The keys.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    /// Sets what the clip drives to its state at `time` seconds, and leaves the rest of the pose.
    ///
    /// The first and last keys hold outside the clip. To loop, pass `time % duration`.
    pub fn apply(&self, time: f32, pose: &mut Pose) {
        let mut shared: Option<(&Arc<[f32]>, Moment)> = None;
        for (track, target) in self.tracks.iter().zip(&self.targets) {
            let moment = match shared {
                Some((times, moment)) if Arc::ptr_eq(times, &track.times) => moment,
                _ => shared.insert((&track.times, Moment::find(&track.times, time))).1,
            };
            if let Some(numbers) = pose.numbers_mut().get_mut(target.clone()) {
                track.sample(moment, numbers);
            }
        }
    }

    /// Checks the tracks, and aims them at a model whose nodes own these morph weights.
    pub(crate) fn bind(&mut self, weights: &[Range<usize>]) -> Result<(), ModelError> {
        let targets = self.tracks.iter().enumerate().map(|(index, track)| {
            track.target(weights).map_err(|cause| {
                ModelError::invalid(format!("track {index} of animation `{}`", self.name), cause)
            })
        });
        self.targets = targets.collect::<Result<_, _>>()?;
        Ok(())
    }
}

/// A time, as a place among a track's keys.
#[derive(Clone, Copy)]
struct Moment {
    key: usize,
    /// How far towards the next key, from 0 to 1. It is 0 where there is no next key.
    amount: f32,
    /// Seconds to the next key.
    span: f32,
}

impl Moment {
    fn find(times: &[f32], time: f32) -> Self {
        let key = times.partition_point(|&key| key <= time).saturating_sub(1);
        match times[key..] {
            [from, to, ..] if from < time && time < to => {
                Self { key, amount: (time - from) / (to - from), span: to - from }
            }
            _ => Self { key, amount: 0.0, span: 0.0 },
        }
    }
}

impl Track {
    fn target(&self, weights: &[Range<usize>]) -> Result<Range<usize>, String> {
        let Some(own_weights) = weights.get(self.node) else {
            return Err(format!("it drives node {}, of {} nodes", self.node, weights.len()));
        };
        let node = self.node * Transform::NUMBERS;
        let (start, width) = match self.property {
            Property::Translation => (node, 3),
            Property::Rotation => (node + 3, 4),
            Property::Scale => (node + 7, 3),
            Property::Weights => {
                (weights.len() * Transform::NUMBERS + own_weights.start, own_weights.len())
            }
        };
        let parts = if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let (keys, found) = (self.times.len(), self.values.len());
        let needed = keys as u64 * width as u64 * parts;
        if keys == 0 {
            Err("it has no keys".into())
        } else if (found as u64) < needed {
            Err(format!("its {keys} keys need {needed} numbers, and it has {found}"))
        } else if !self.times.iter().chain(&*self.values).all(|number| number.is_finite()) {
            Err("a key is not a finite number".into())
        } else if !self.times.is_sorted() {
            Err("its keys are not in order of time".into())
        } else {
            Ok(start..start + width)
        }
    }

    fn sample(&self, Moment { key, amount, span }: Moment, out: &mut [f32]) {
        let width = out.len();
        let row = |index: usize| &self.values[index * width..][..width];
        let cubic = self.interpolation == Interpolation::CubicSpline;
        out.copy_from_slice(row(if cubic { key * 3 + 1 } else { key }));
        let moving = amount > 0.0 && self.interpolation != Interpolation::Step;
        if moving && cubic {
            let (square, cube) = (amount * amount, amount * amount * amount);
            let of_end = 3.0 * square - 2.0 * cube;
            let (of_out, of_in) = ((cube - 2.0 * square + amount) * span, (cube - square) * span);
            let (leaving, arriving, end) = (row(key * 3 + 2), row(key * 3 + 3), row(key * 3 + 4));
            for (i, value) in out.iter_mut().enumerate() {
                *value += (end[i] - *value) * of_end + (leaving[i] * of_out + arriving[i] * of_in);
            }
        }
        let straight = moving && !cubic;
        match (self.property, out.first_chunk_mut::<4>()) {
            (Property::Rotation, Some(own)) if straight => {
                let next = row(key + 1);
                *own = rotation::slerp(*own, [next[0], next[1], next[2], next[3]], amount);
            }
            (Property::Rotation, Some(own)) => *own = rotation::normalize(*own),
            _ if straight => mix(out, row(key + 1), amount),
            _ => {}
        }
    }
}
