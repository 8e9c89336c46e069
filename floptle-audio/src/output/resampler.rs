//! Reads a run of frames at any speed. `page/mixer.js` does the same sums.

use std::f64::consts::PI;

use crate::Frame;

/// The low-pass kernel is a sinc under a Kaiser window. It reaches this many frames each way, and
/// is half way down at this share of the rate.
const HALF_WIDTH: usize = 12;
const CUTOFF: f64 = 0.45;
const KAISER_BETA: f64 = 7.0;
const POINTS_A_FRAME: usize = 128;
/// The kernel widens with the step, up to this: a pitch of 16, at twice the output's rate.
const WIDEST: f64 = 32.0;
/// The frames that are kept. It is a power of two, and over the widest kernel's length.
const HISTORY: usize = 1024;

/// The reach of all tracks' filters together, which is enough for 16 that are an octave up. Those
/// past it go unfiltered, since a crowd hides their aliasing and nothing hides a late block.
pub(super) const FILTER_BUDGET: usize = 384;

/// One side of the low-pass kernel, as a table.
#[derive(Debug)]
pub(super) struct Kernel(Vec<f32>);

impl Kernel {
    pub(super) fn new() -> Self {
        let bessel = |x: f64| (1..24).rfold(1.0, |sum, k| 1.0 + sum * x * x / f64::from(4 * k * k));
        let point = |index: usize| {
            let distance = index as f64 / POINTS_A_FRAME as f64;
            let (angle, edge) = (2.0 * PI * CUTOFF * distance, distance / HALF_WIDTH as f64);
            let sinc = if index == 0 { 1.0 } else { libm::sin(angle) / angle };
            (sinc * bessel(KAISER_BETA * (1.0 - edge * edge).sqrt())) as f32
        };
        // The zeros let a frame just out of reach be looked up like any other.
        Self((0..HALF_WIDTH * POINTS_A_FRAME).map(point).chain([0.0; 2 * POINTS_A_FRAME]).collect())
    }

    fn at(&self, point: f32) -> f32 {
        let index = point as u32;
        let (here, next) = (self.0[index as usize], self.0[index as usize + 1]);
        here + (next - here) * (point - index as f32)
    }
}

/// How fast a track is read, and so how it must be filtered.
#[derive(Clone, Copy)]
pub(super) struct Speed {
    /// The track's frames to one of the output's.
    pub(super) step: f64,
    /// How many frames each way count towards one of the output's.
    pub(super) reach: usize,
    /// The kernel's points to one of the track's frames, where the cheaper cubic would alias.
    spacing: Option<f32>,
}

impl Speed {
    /// `ratio` is the track's rate over the output's. A filter's reach is taken from `budget`.
    pub(super) fn new(ratio: f64, pitch: f64, budget: &mut usize) -> Self {
        let step = ratio * pitch;
        let width = step.clamp(1.0, WIDEST);
        let reach = (HALF_WIDTH as f64 * width).ceil() as usize;
        if (step > 1.0 || pitch > 1.0 && step < 1.0) && reach <= *budget {
            *budget -= reach;
            return Self { step, reach, spacing: Some((POINTS_A_FRAME as f64 / width) as f32) };
        }
        Self { step, reach: 2, spacing: None }
    }
}

/// A place in a track, and the frames around it.
#[derive(Debug)]
pub(super) struct Resampler {
    history: [Frame; HISTORY],
    /// How many frames have been taken in.
    read: u64,
    /// The place is `phase` of the way from this frame to the next.
    frame: u64,
    phase: f64,
}

impl Resampler {
    pub(super) fn new() -> Self {
        Self { history: [[0.0; 2]; HISTORY], read: 0, frame: 0, phase: 0.0 }
    }

    /// The place, in frames from the start.
    pub(super) fn position(&self) -> f64 {
        self.frame as f64 + self.phase
    }

    /// The frame at this place, and a step on. `source` gives the track's frames in turn.
    pub(super) fn next(
        &mut self,
        speed: Speed,
        kernel: &Kernel,
        mut source: impl FnMut() -> Frame,
    ) -> Frame {
        while self.read <= self.frame + speed.reach as u64 {
            self.history[self.read as usize % HISTORY] = source();
            self.read += 1;
        }
        let value = match speed.spacing {
            Some(spacing) => self.filtered(kernel, speed.reach, spacing),
            None => self.cubic(),
        };
        self.phase += speed.step;
        let whole = self.phase as u64;
        (self.frame, self.phase) = (self.frame + whole, self.phase - whole as f64);
        value
    }

    fn near(&self, offset: isize) -> Frame {
        self.history[(self.frame as usize).wrapping_add_signed(offset) % HISTORY]
    }

    /// The Catmull-Rom curve through the four nearest frames.
    fn cubic(&self) -> Frame {
        let ([a, b, c, d], t) = ([-1, 0, 1, 2].map(|at| self.near(at)), self.phase as f32);
        [0, 1].map(|side| {
            let (a, b, c, d) = (a[side], b[side], c[side], d[side]);
            b + 0.5
                * t
                * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
        })
    }

    fn filtered(&self, kernel: &Kernel, reach: usize, spacing: f32) -> Frame {
        let (mut left, mut right, mut total) = (0.0, 0.0, 0.0);
        for offset in 1 - reach as isize..=reach as isize {
            let weight = kernel.at((offset as f32 - self.phase as f32).abs() * spacing);
            let frame = self.near(offset);
            (left, right, total) =
                (left + frame[0] * weight, right + frame[1] * weight, total + weight);
        }
        [left / total, right / total]
    }
}
