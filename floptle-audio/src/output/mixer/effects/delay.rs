use super::super::flushed;
use super::{Processor, Values};
use crate::{Delay, EffectKind, Frame};

/// The time constant with which the delay follows its setting. That bends the pitch, as a tape does.
const SLIDE_SECONDS: f64 = 0.02;

pub(super) struct Echoes {
    ring: Vec<Frame>,
    next: usize,
    /// The delay in frames.
    length: Option<f64>,
}

impl Echoes {
    pub(super) fn new(rate: f32) -> Self {
        let longest = EffectKind::Delay.settings()[0].range.end() * f64::from(rate);
        Self { ring: vec![[0.0; 2]; longest as usize + 3], next: 0, length: None }
    }
}

impl Processor for Echoes {
    fn process(&mut self, frames: &mut [Frame], values: &Values, rate: f32, _: f32) {
        let Delay { time, feedback, wet, dry } = Delay::of(values);
        let (wanted, size) = ((time * f64::from(rate)).round().max(1.0), self.ring.len());
        let length = self.length.get_or_insert(wanted);
        for frame in frames {
            *length += (wanted - *length) / (SLIDE_SECONDS * f64::from(rate));
            let whole = *length as usize;
            let share = (*length - whole as f64) as f32;
            let [near, far] =
                [whole, whole + 1].map(|back| self.ring[(self.next + size - back) % size]);
            for side in 0..2 {
                let echo = near[side] + (far[side] - near[side]) * share;
                self.ring[self.next][side] = flushed(frame[side] + echo * feedback as f32);
                frame[side] = frame[side] * dry as f32 + echo * wet as f32;
            }
            self.next = (self.next + 1) % size;
        }
    }
}
