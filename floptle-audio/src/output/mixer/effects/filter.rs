//! A state-variable filter by the trapezoidal rule, which stays stable however fast it is swept.

use super::super::flushed;
use super::{Processor, Values, from_decibels};
use crate::{EffectKind, Frame, Highpass, Lowpass, Peak};

pub(super) struct Filter {
    kind: EffectKind,
    /// The two integrators of each side.
    states: [[f32; 2]; 2],
}

impl Filter {
    pub(super) fn new(kind: EffectKind) -> Self {
        Self { kind, states: [[0.0; 2]; 2] }
    }

    /// The frequency, the damping, and how much of the input, the band and the bass is given out.
    fn shape(&self, values: &Values) -> (f64, f32, [f32; 3]) {
        match self.kind {
            EffectKind::Highpass => {
                let Highpass { frequency, resonance } = Highpass::of(values);
                let damping = 1.0 / resonance as f32;
                (frequency, damping, [1.0, -damping, -1.0])
            }
            EffectKind::Lowpass => {
                let Lowpass { frequency, resonance } = Lowpass::of(values);
                (frequency, 1.0 / resonance as f32, [0.0, 0.0, 1.0])
            }
            _ => {
                let Peak { frequency, resonance, gain } = Peak::of(values);
                let root = from_decibels(gain / 2.0);
                let damping = 1.0 / (resonance as f32 * root);
                (frequency, damping, [1.0, damping * (root * root - 1.0), 0.0])
            }
        }
    }
}

impl Processor for Filter {
    fn process(&mut self, frames: &mut [Frame], values: &Values, rate: f32, _: f32) {
        let (frequency, damping, shares) = self.shape(values);
        let slope =
            libm::tan(std::f64::consts::PI * (frequency / f64::from(rate)).min(0.49)) as f32;
        let scale = 1.0 / (1.0 + slope * (slope + damping));
        for frame in frames {
            for (sample, [first, second]) in frame.iter_mut().zip(&mut self.states) {
                let band = scale * (*first + slope * (*sample - *second));
                let bass = *second + slope * band;
                (*first, *second) = (2.0 * band - *first, 2.0 * bass - *second);
                *sample = shares[0] * *sample + shares[1] * band + shares[2] * bass;
            }
        }
        self.states = self.states.map(|side| side.map(flushed));
    }
}
