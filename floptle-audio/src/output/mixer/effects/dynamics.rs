//! The effects that turn a bus down by a level: its own, or another's.

use super::super::flushed;
use super::{Processor, STRIDE, Values, from_decibels};
use crate::{Compressor, Duck, Frame};

/// The share of the way that is gone in each frame, for a time constant.
fn pace(seconds: f64, rate: f32) -> f32 {
    1.0 / (seconds as f32 * rate).max(1.0)
}

#[derive(Default)]
pub(super) struct Compression {
    /// The last peak, falling at the pace of the release, and that again as slowed by the attack.
    peak: f32,
    level: f32,
    gain: Option<f32>,
}

impl Processor for Compression {
    fn process(&mut self, frames: &mut [Frame], values: &Values, rate: f32, _: f32) {
        let Compressor { threshold, ratio, attack, release, gain } = Compressor::of(values);
        let (threshold, made_up) = (from_decibels(threshold), from_decibels(gain));
        let (attack, release) = (pace(attack, rate), pace(release, rate));
        let gain = self.gain.get_or_insert(made_up);
        for frames in frames.chunks_mut(STRIDE) {
            for [left, right] in &*frames {
                self.peak = (self.peak * (1.0 - release)).max(left.abs()).max(right.abs());
                self.level += (self.peak - self.level) * attack;
            }
            let over = f64::from((self.level / threshold).max(1.0));
            let slope =
                (made_up * libm::pow(over, 1.0 / ratio - 1.0) as f32 - *gain) / frames.len() as f32;
            for frame in frames {
                *gain += slope;
                *frame = frame.map(|sample| sample * *gain);
            }
        }
        (self.peak, self.level) = (flushed(self.peak), flushed(self.level));
    }
}

#[derive(Default)]
pub(super) struct Ducking {
    /// From 0 to 1.
    depth: f32,
}

impl Processor for Ducking {
    fn process(&mut self, frames: &mut [Frame], values: &Values, rate: f32, heard: f32) {
        let Duck { volume, threshold, attack, release } = Duck::of(values);
        let is_sounding = heard > from_decibels(threshold);
        let pace = pace(if is_sounding { attack } else { release }, rate);
        for frame in frames {
            self.depth += (f32::from(is_sounding) - self.depth) * pace;
            *frame = frame.map(|sample| sample * (1.0 + (volume as f32 - 1.0) * self.depth));
        }
        self.depth = flushed(self.depth);
    }
}
