//! A feedback delay network of eight lines, behind allpass filters that thicken its first echoes.

use super::super::flushed;
use super::{Processor, Values, from_decibels};
use crate::{Frame, Reverb};

/// In frames at 48,000 Hz. They are primes, so that the echoes seldom fall together.
const LINES: [u32; 8] = [809, 983, 1187, 1409, 1627, 1879, 2141, 2447];
const DIFFUSERS: [[u32; 5]; 2] = [[37, 97, 151, 379, 607], [43, 83, 173, 281, 557]];
const DIFFUSION: f32 = 0.65;

struct Line {
    ring: Vec<f32>,
    next: usize,
}

impl Line {
    fn new(length: u32, rate: f32) -> Self {
        Self { ring: vec![0.0; (length as f32 * rate / 48_000.0) as usize | 1], next: 0 }
    }

    #[inline]
    fn oldest(&self) -> f32 {
        self.ring[self.next]
    }

    #[inline]
    fn push(&mut self, sample: f32) {
        self.ring[self.next] = flushed(sample);
        self.next = if self.next + 1 == self.ring.len() { 0 } else { self.next + 1 };
    }

    #[inline]
    fn allpass(&mut self, sample: f32) -> f32 {
        let (oldest, fed) = (self.oldest(), sample + DIFFUSION * self.oldest());
        self.push(fed);
        oldest - DIFFUSION * fed
    }
}

pub(super) struct Room {
    diffusers: [[Line; 5]; 2],
    lines: [Line; 8],
    /// What each line last gave, less some treble.
    damped: [f32; 8],
    /// The decay that these were worked out for: how much of a sound outlasts each line.
    survival: (f64, [f32; 8]),
}

impl Room {
    pub(super) fn new(rate: f32) -> Self {
        Self {
            diffusers: DIFFUSERS.map(|side| side.map(|length| Line::new(length, rate))),
            lines: LINES.map(|length| Line::new(length, rate)),
            damped: [0.0; 8],
            survival: (0.0, [0.0; 8]),
        }
    }
}

impl Processor for Room {
    fn process(&mut self, frames: &mut [Frame], values: &Values, rate: f32, _: f32) {
        let Reverb { decay, damping, wet, dry } = Reverb::of(values);
        if self.survival.0 != decay {
            let outlasting = |length| from_decibels(-60.0 * f64::from(length) / 48_000.0 / decay);
            self.survival = (decay, LINES.map(outlasting));
        }
        let gains = self.survival.1.map(|share| share / 8_f32.sqrt());
        // So that a long decay is no louder than a short one.
        let wet = wet as f32 * (1.0 - self.survival.1[3] * self.survival.1[3]).sqrt() / 2.0;
        let kept = 0.8 * damping as f32 * (rate / 48_000.0).min(1.0);
        for frame in frames {
            let mut input = *frame;
            for (sample, diffusers) in input.iter_mut().zip(&mut self.diffusers) {
                *sample = diffusers.iter_mut().fold(*sample, |sample, line| line.allpass(sample));
            }
            let mut fed = [0.0; 8];
            for at in 0..8 {
                self.damped[at] = self.damped[at] * kept + self.lines[at].oldest() * (1.0 - kept);
                fed[at] = self.damped[at] * gains[at];
            }
            let [a, b, c, d, e, f, g, h] = self.damped;
            let room = [a - c + e - g, b - d + f - h];
            // A Hadamard matrix, which spreads each line over all and loses nothing.
            for _ in 0..3 {
                let [a, b, c, d, e, f, g, h] = fed;
                fed = [a + b, c + d, e + f, g + h, a - b, c - d, e - f, g - h];
            }
            for (at, line) in self.lines.iter_mut().enumerate() {
                line.push(fed[at] + input[at % 2]);
            }
            *frame = [frame[0] * dry as f32 + room[0] * wet, frame[1] * dry as f32 + room[1] * wet];
        }
        self.damped = self.damped.map(flushed);
    }
}
