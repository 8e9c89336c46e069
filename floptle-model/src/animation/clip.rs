//! Keyframed animations.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::DVec3;

use super::pose::{Pose, Transform, mix};
use super::rotation;
use crate::ModelError;

/// A clip that is made from another has keys further apart once it is five minutes long.
const MOST_FRAMES: f64 = 18_000.0;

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

/// A named animation of one model. Clones share their keys.
#[derive(Clone, Debug)]
pub struct Clip(pub(super) Arc<ClipData>);

#[derive(Clone, Debug, Default)]
pub(super) struct ClipData {
    pub(super) name: Arc<str>,
    start: f32,
    duration: f32,
    tracks: Vec<Track>,
    /// Each of a pose's numbers that a track holds at one value. Most of a character's tracks do.
    constants: Vec<(u32, f32)>,
    /// Each other track, and which of a pose's numbers it drives.
    pub(super) moving: Vec<(usize, Range<usize>)>,
    /// The root motion that has been taken out of it: x, z and yaw, at even steps.
    pub(super) travel: Vec<[f64; 3]>,
    pub(super) in_place: OnceLock<Option<Clip>>,
    /// Where its feet are through a cycle.
    pub(super) gait: OnceLock<Vec<DVec3>>,
}

impl Clip {
    /// A clip for [`ModelData::clips`](crate::ModelData::clips). It is checked, and starts to have
    /// an effect, once it is part of a model or has been through [`Model::bind`](crate::Model::bind).
    pub fn new(name: impl Into<String>, tracks: Vec<Track>) -> Self {
        let ends = tracks.iter().filter_map(|track| track.times.last().copied());
        let duration = ends.fold(0.0, |longest, end| if end > longest { end } else { longest });
        let starts = tracks.iter().filter_map(|track| track.times.first().copied());
        let start = starts.fold(duration, f32::min).max(0.0);
        let name = name.into().into();
        Self(Arc::new(ClipData { name, start, duration, tracks, ..ClipData::default() }))
    }

    /// The name its author gave it, or `animation_N` for the Nth of a file if there was none. The
    /// second of a file with one name has `_2` after it, and so on.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The time of the first key, in seconds. Blender puts it one frame in.
    pub fn start(&self) -> f32 {
        self.0.start
    }

    /// The time of the last key, in seconds.
    pub fn duration(&self) -> f32 {
        self.0.duration
    }

    /// Seconds from the first key to the last, which is what a [`Mixer`](crate::Mixer) plays.
    pub fn length(&self) -> f64 {
        f64::from(self.0.duration) - f64::from(self.0.start)
    }

    /// The keys.
    pub fn tracks(&self) -> &[Track] {
        &self.0.tracks
    }

    /// Sets what the clip drives to its state at `time` seconds, and leaves the rest of the pose.
    ///
    /// The first and last keys hold outside the clip. To loop, pass `start + time % length`.
    pub fn apply(&self, time: f32, pose: &mut Pose) {
        let (ClipData { tracks, constants, moving, .. }, numbers) = (&*self.0, pose.numbers_mut());
        for &(at, value) in constants {
            if let Some(number) = numbers.get_mut(at as usize) {
                *number = value;
            }
        }
        let mut shared: Option<(&Arc<[f32]>, Moment)> = None;
        for (track, target) in moving {
            let track = &tracks[*track];
            let moment = match shared {
                Some((times, moment)) if Arc::ptr_eq(times, &track.times) => moment,
                _ => shared.insert((&track.times, Moment::find(&track.times, time))).1,
            };
            if let Some(numbers) = numbers.get_mut(target.clone()) {
                track.sample(moment, numbers);
            }
        }
    }

    /// As [`apply`](Self::apply), at a `phase` from 0 at the first key to 1 at the last.
    pub(super) fn apply_phase(&self, phase: f64, pose: &mut Pose) {
        self.apply((f64::from(self.0.start) + phase * self.length()) as f32, pose);
    }

    /// Even steps through it, about 60 to a second, as phases. A clip that is made from it has its keys there.
    pub(super) fn frames(&self) -> impl Iterator<Item = f64> + Clone + use<> {
        let steps = libm::round(self.length() * 60.0).clamp(1.0, MOST_FRAMES);
        (0..=steps as u32).map(move |step| f64::from(step) / steps)
    }

    /// The times of its [frames](Self::frames).
    pub(super) fn frame_times(&self) -> Arc<[f32]> {
        let time = |phase| (f64::from(self.0.start) + phase * self.length()) as f32;
        self.frames().map(time).collect()
    }

    /// Checks the tracks, and aims them at a model whose nodes own these morph weights.
    pub(crate) fn bind(&mut self, weights: &[Range<usize>]) -> Result<(), ModelError> {
        let (mut constants, mut moving, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
        for (index, track) in self.tracks().iter().enumerate() {
            let target = track.target(weights).map_err(|cause| {
                ModelError::invalid(format!("track {index} of animation `{}`", self.name()), cause)
            })?;
            let (width, values) = (target.len(), &track.values);
            let is_constant = track.interpolation != Interpolation::CubicSpline
                && values[width..] == values[..values.len() - width];
            if is_constant {
                numbers.resize(width, 0.0);
                track.sample(Moment { key: 0, amount: 0.0, span: 0.0 }, &mut numbers);
                constants.extend(target.map(|at| at as u32).zip(numbers.iter().copied()));
            } else {
                moving.push((index, target));
            }
        }
        let data = Arc::make_mut(&mut self.0);
        (data.constants, data.moving) = (constants, moving);
        (data.in_place, data.gait) = Default::default();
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

    #[inline]
    fn sample(&self, moment: Moment, out: &mut [f32]) {
        // Nearly every track of a character takes one of these two ways.
        if moment.amount > 0.0 && self.interpolation == Interpolation::Linear {
            let keys = &self.values[moment.key * out.len()..];
            match (self.property, &mut *out, keys) {
                (Property::Rotation, [x, y, z, w], &[a, b, c, d, e, f, g, h, ..]) => {
                    [*x, *y, *z, *w] = rotation::slerp([a, b, c, d], [e, f, g, h], moment.amount);
                    return;
                }
                (_, [x, y, z], &[a, b, c, d, e, f, ..]) => {
                    let amount = moment.amount;
                    [*x, *y, *z] =
                        [a + (d - a) * amount, b + (e - b) * amount, c + (f - c) * amount];
                    return;
                }
                _ => {}
            }
        }
        self.sample_any(moment, out);
    }

    fn sample_any(&self, Moment { key, amount, span }: Moment, out: &mut [f32]) {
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
        match (self.property, out.first_chunk_mut::<4>()) {
            (Property::Rotation, Some(own)) => *own = rotation::normalize(*own),
            _ if moving && !cubic => mix(out, row(key + 1), amount),
            _ => {}
        }
    }
}
