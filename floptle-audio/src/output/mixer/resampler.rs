//! Reads a run of frames at any speed.

use std::collections::VecDeque;

use glam::Vec4;

use super::kernels::{Kernel, LONGEST_REACH};
use crate::Frame;

pub(super) const USUAL_CHUNKS: usize = 64;

/// The frames that are kept at hand: over twice the longest reach.
const WINDOW: usize = 1536;
/// A whole frame, in the fixed-point numbers that places are counted in.
const ONE: u64 = 1 << 32;

/// A place in a track, and the frames around it.
pub(super) struct Resampler {
    queue: VecDeque<Vec<Frame>>,
    /// How much of the queue's first chunk has been read.
    index: usize,
    /// Left and right apart, so that a kernel's samples lie side by side.
    window: Box<[[f32; WINDOW]; 2]>,
    filled: usize,
    /// The track's frame at the start of the window. Before the first, there is silence.
    base: i64,
    /// From the start of the window, in fixed point.
    place: u64,
}

impl Resampler {
    pub(super) fn new() -> Self {
        let (queue, window) = (VecDeque::with_capacity(USUAL_CHUNKS), Box::new([[0.0; WINDOW]; 2]));
        let mut resampler = Self { queue, index: 0, window, filled: 0, base: 0, place: 0 };
        resampler.reset(&mut Vec::new());
        resampler
    }

    /// Makes it ready for another track.
    pub(super) fn reset(&mut self, spent: &mut Vec<Vec<Frame>>) {
        spent.extend(self.queue.drain(..));
        self.window.iter_mut().for_each(|side| side[..LONGEST_REACH].fill(0.0));
        (self.index, self.filled) = (0, LONGEST_REACH);
        (self.base, self.place) = (-(LONGEST_REACH as i64), LONGEST_REACH as u64 * ONE);
    }

    pub(super) fn feed(&mut self, frames: Vec<Frame>) {
        self.queue.push_back(frames);
    }

    /// The place, in frames from the start.
    pub(super) fn position(&self) -> f64 {
        self.base as f64 + self.place as f64 / ONE as f64
    }

    pub(super) fn skip(&mut self, frames: f64) {
        self.place += (frames.min(1e9) * ONE as f64) as u64;
    }

    /// Fills `output`, going on by `step` of the track's frames for each.
    pub(super) fn read(
        &mut self,
        mut output: &mut [Frame],
        step: f64,
        kernel: Option<&Kernel>,
        spent: &mut Vec<Vec<Frame>>,
    ) {
        let step = ((step.min(1e6) * ONE as f64).round() as u64).max(1);
        let reach = kernel.map_or(2, |kernel| kernel.reach);
        while !output.is_empty() {
            let span = (output.len() as u64 - 1) * step;
            let end = |place: u64| ((place + span) / ONE) as usize + reach + 1;
            if end(self.place) > WINDOW {
                self.slide(spent);
            }
            self.take_in(end(self.place).min(WINDOW).saturating_sub(self.filled), spent);
            let room = ((self.filled - reach) as u64 * ONE - self.place).div_ceil(step);
            let (now, later) = output.split_at_mut(room.min(output.len() as u64) as usize);
            match kernel {
                Some(kernel) => self.filter(now, step, kernel),
                None if step == ONE && self.place.is_multiple_of(ONE) => self.copy(now),
                None => self.interpolate(now, step),
            }
            self.place += now.len() as u64 * step;
            output = later;
        }
    }

    /// Drops the frames that no kernel can reach any more.
    fn slide(&mut self, spent: &mut Vec<Vec<Frame>>) {
        let mut past = (self.place / ONE) as usize - LONGEST_REACH;
        (self.base, self.place) = (self.base + past as i64, self.place - past as u64 * ONE);
        while past > self.filled {
            past -= std::mem::take(&mut self.filled);
            self.take_in(past.min(WINDOW), spent);
        }
        self.window.iter_mut().for_each(|side| side.copy_within(past..self.filled, 0));
        self.filled -= past;
    }

    /// Moves frames from the queue to the window, or silence once that is empty.
    fn take_in(&mut self, count: usize, spent: &mut Vec<Vec<Frame>>) {
        let ([left, right], end) = (&mut *self.window, self.filled + count);
        while self.filled < end {
            let (left, right) = (&mut left[self.filled..end], &mut right[self.filled..end]);
            let Some(chunk) = self.queue.front() else {
                [left, right].into_iter().for_each(|side| side.fill(0.0));
                break;
            };
            let count = left.len().min(chunk.len() - self.index);
            for (side, samples) in [left, right].into_iter().enumerate() {
                let pairs = samples.iter_mut().zip(&chunk[self.index..]);
                pairs.for_each(|(sample, frame)| *sample = frame[side]);
            }
            (self.filled, self.index) = (self.filled + count, self.index + count);
            if self.index == chunk.len() {
                spent.extend(self.queue.pop_front());
                self.index = 0;
            }
        }
        self.filled = end;
    }

    fn copy(&self, output: &mut [Frame]) {
        let [left, right] = self.window.each_ref().map(|side| &side[(self.place / ONE) as usize..]);
        for ((frame, left), right) in output.iter_mut().zip(left).zip(right) {
            *frame = [*left, *right];
        }
    }

    /// By the Catmull-Rom curve through the four nearest frames.
    fn interpolate(&self, output: &mut [Frame], step: u64) {
        const CUBED: Vec4 = Vec4::new(-0.5, 1.5, -1.5, 0.5);
        const SQUARED: Vec4 = Vec4::new(1.0, -2.5, 2.0, -0.5);
        const LINEAR: Vec4 = Vec4::new(-0.5, 0.0, 0.5, 0.0);
        let ([left, right], mut place) = (&*self.window, self.place);
        for frame in output {
            let (first, t) = ((place / ONE) as usize - 1, fraction(place));
            let weights = ((CUBED * t + SQUARED) * t + LINEAR) * t;
            // From the nearest frame, so that a steady level stays exact.
            let value = |side: &[f32; WINDOW]| {
                let near = Vec4::from_slice(&side[first..first + 4]);
                near.y + weights.dot(near - near.y)
            };
            *frame = [value(left), value(right)];
            place += step;
        }
    }

    fn filter(&self, output: &mut [Frame], step: u64, kernel: &Kernel) {
        let ([left, right], taps, mut place) = (&*self.window, 2 * kernel.reach, self.place);
        for frame in output {
            let first = (place / ONE) as usize + 1 - kernel.reach;
            let phase = place % ONE * kernel.phases as u64;
            let (share, row) = (fraction(phase), &kernel.weights[(phase / ONE) as usize * taps..]);
            let (row, next) = (row[..taps].as_chunks().0, row[taps..2 * taps].as_chunks().0);
            let (left, right) =
                (left[first..][..taps].as_chunks().0, right[first..][..taps].as_chunks().0);
            let mut sums = [Vec4::ZERO; 2];
            for at in 0..taps / 4 {
                let here = Vec4::from_array(row[at]);
                let weights = here + (Vec4::from_array(next[at]) - here) * share;
                sums[0] += weights * Vec4::from_array(left[at]);
                sums[1] += weights * Vec4::from_array(right[at]);
            }
            *frame = [sums[0].element_sum(), sums[1].element_sum()];
            place += step;
        }
    }
}

#[inline(always)]
fn fraction(fixed: u64) -> f32 {
    (fixed as u32 >> 8) as i32 as f32 / (ONE >> 8) as f32
}
