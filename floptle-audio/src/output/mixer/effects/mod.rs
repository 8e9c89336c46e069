//! A bus's effects, which are the `dsp` part of a web player.

mod delay;
mod dynamics;
mod filter;
mod reverb;

use crate::mix::effect::Values;
use crate::{Effect, EffectKind, Frame};

/// The time constant with which settings change, and in which an effect comes or goes.
const CHANGE_SECONDS: f32 = 0.03;
/// Settings that are changing take a step after this many frames.
const STRIDE: usize = 16;

pub(super) trait Rack: Send {
    fn set(&mut self, effect: Effect, rate: f32);

    fn remove(&mut self, kind: EffectKind);

    /// `heard` is the level of the sidechain. After a silence, changes need no smoothing.
    fn process(&mut self, frames: &mut [Frame], rate: f32, heard: f32, is_waking: bool);
}

/// What an effect keeps from one frame to the next.
trait Processor: Send {
    fn process(&mut self, frames: &mut [Frame], values: &Values, rate: f32, heard: f32);
}

struct Slot {
    processor: Box<dyn Processor>,
    values: Values,
    wanted: Values,
    /// From 0, where the sound goes round it, to 1.
    presence: f32,
    is_removed: bool,
}

/// By kind.
struct Slots([Option<Slot>; EffectKind::ALL.len()]);

pub(super) fn new_rack() -> Box<dyn Rack> {
    Box::new(Slots(Default::default()))
}

impl Rack for Slots {
    fn set(&mut self, Effect { kind, values }: Effect, rate: f32) {
        let slot = self.0[kind as usize].get_or_insert_with(|| Slot {
            processor: match kind {
                EffectKind::Highpass | EffectKind::Lowpass | EffectKind::Peak => {
                    Box::new(filter::Filter::new(kind))
                }
                EffectKind::Delay => Box::new(delay::Echoes::new(rate)),
                EffectKind::Reverb => Box::new(reverb::Room::new(rate)),
                EffectKind::Compressor => Box::new(dynamics::Compression::default()),
                EffectKind::Duck => Box::new(dynamics::Ducking::default()),
            },
            values,
            wanted: values,
            presence: 0.0,
            is_removed: false,
        });
        (slot.wanted, slot.is_removed) = (values, false);
    }

    fn remove(&mut self, kind: EffectKind) {
        self.0[kind as usize].iter_mut().for_each(|slot| slot.is_removed = true);
    }

    fn process(&mut self, frames: &mut [Frame], rate: f32, heard: f32, is_waking: bool) {
        for place in &mut self.0 {
            let Some(slot) = place else { continue };
            if is_waking {
                (slot.values, slot.presence) = (slot.wanted, f32::from(!slot.is_removed));
            }
            if slot.values == slot.wanted && slot.presence == 1.0 && !slot.is_removed {
                slot.processor.process(frames, &slot.values, rate, heard);
            } else {
                frames.chunks_mut(STRIDE).for_each(|frames| slot.change(frames, rate, heard));
                place.take_if(|slot| slot.is_removed && slot.presence == 0.0);
            }
        }
    }
}

impl Slot {
    fn change(&mut self, frames: &mut [Frame], rate: f32, heard: f32) {
        let step = 1.0 / (CHANGE_SECONDS * rate);
        let share = f64::from(step * frames.len() as f32).min(1.0);
        for (value, wanted) in self.values.iter_mut().zip(self.wanted) {
            let is_near = (wanted - *value).abs() < 1e-4 * wanted.abs().max(0.1);
            *value = if is_near { wanted } else { *value + (wanted - *value) * share };
        }
        let mut processed = [[0.0; 2]; STRIDE];
        let processed = &mut processed[..frames.len()];
        processed.copy_from_slice(frames);
        self.processor.process(processed, &self.values, rate, heard);
        for (frame, processed) in frames.iter_mut().zip(processed) {
            self.presence =
                (self.presence + if self.is_removed { -step } else { step }).clamp(0.0, 1.0);
            *frame = [0, 1].map(|at| frame[at] + (processed[at] - frame[at]) * self.presence);
        }
    }
}

fn from_decibels(decibels: f64) -> f32 {
    libm::pow(10.0, decibels / 20.0) as f32
}
