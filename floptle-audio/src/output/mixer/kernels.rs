//! The low-pass filters that keep a track from aliasing when it is read fast.

use std::f64::consts::PI;

/// The kernel is a sinc under a Kaiser window. It reaches this many frames each way, and is half way
/// down at this share of the rate.
const HALF_WIDTH: usize = 12;
const CUTOFF: f64 = 0.45;
const KAISER_BETA: f64 = 7.0;
const POINTS_A_FRAME: usize = 128;
/// It widens with the step, by eighths of an octave, to a pitch of 16 at twice the output's rate.
const OCTAVES: usize = 5;
const WIDTHS_AN_OCTAVE: usize = 8;

pub(super) const LONGEST_REACH: usize = HALF_WIDTH << OCTAVES;

/// The reach of all tracks' filters together, which is enough for 18 that are an octave up. Those
/// past it go unfiltered, since a crowd hides their aliasing and nothing hides a late block.
pub(super) const FILTER_BUDGET: usize = 448;

/// A polyphase filter.
pub(super) struct Kernel {
    /// The fastest step that it serves.
    width: f64,
    /// How many frames each way count towards one of the output's. It is even.
    pub(super) reach: usize,
    pub(super) phases: usize,
    /// A row of `2 * reach` for each phase from 0 to 1, both included.
    pub(super) weights: Vec<f32>,
}

pub(super) struct Kernels(Vec<Kernel>);

impl Kernels {
    pub(super) fn new() -> Self {
        let bessel = |x: f64| (1..24).rfold(1.0, |sum, k| 1.0 + sum * x * x / f64::from(4 * k * k));
        let point = |index: usize| {
            let distance = index as f64 / POINTS_A_FRAME as f64;
            let (angle, edge) = (2.0 * PI * CUTOFF * distance, distance / HALF_WIDTH as f64);
            let sinc = if index == 0 { 1.0 } else { libm::sin(angle) / angle };
            (sinc * bessel(KAISER_BETA * (1.0 - edge * edge).sqrt())) as f32
        };
        let curve: Vec<_> = (0..HALF_WIDTH * POINTS_A_FRAME).map(point).chain([0.0]).collect();
        let width = |number| libm::pow(2.0, number as f64 / WIDTHS_AN_OCTAVE as f64);
        Self((0..=OCTAVES * WIDTHS_AN_OCTAVE).map(|it| Kernel::new(&curve, width(it))).collect())
    }

    /// The filter for a track, where the cheaper cubic would alias. Its reach is taken from `budget`.
    pub(super) fn choose(&self, step: f64, pitch: f64, budget: &mut usize) -> Option<&Kernel> {
        if !(step > 1.0 || pitch > 1.0 && step < 1.0) {
            return None;
        }
        let kernel = self.0.iter().find(|kernel| kernel.width >= step).or(self.0.last())?;
        *budget = budget.checked_sub(kernel.reach)?;
        Some(kernel)
    }
}

impl Kernel {
    /// `curve` is one side of the narrowest.
    fn new(curve: &[f32], width: f64) -> Self {
        let reach = ((HALF_WIDTH as f64 * width).ceil() as usize).next_multiple_of(2);
        let spacing = POINTS_A_FRAME as f64 / width;
        let phases = spacing.ceil() as usize;
        let mut weights = vec![0.0; (phases + 1) * 2 * reach];
        for (phase, row) in weights.chunks_mut(2 * reach).enumerate() {
            let middle = (reach - 1) as f64 + phase as f64 / phases as f64;
            for (tap, weight) in row.iter_mut().enumerate() {
                let point = ((tap as f64 - middle).abs() * spacing) as f32;
                if let Some([here, next, ..]) = curve.get(point as usize..) {
                    *weight = here + (next - here) * (point - point as usize as f32);
                }
            }
            let total: f32 = row.iter().sum();
            row.iter_mut().for_each(|weight| *weight /= total);
        }
        Self { width, reach, phases, weights }
    }
}
