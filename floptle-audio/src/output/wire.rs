//! Commands as numbers, for a page's sound thread, which shares no memory with the program.

use super::{Command, Routing, Steering, TrackId};
use crate::{BusId, Effect, EffectKind};

/// Stands for `None`.
const NONE: f64 = -1.0;

/// Commands in order: the fields of each, and apart from those the samples of all.
#[derive(Default)]
pub(super) struct Message {
    pub(super) numbers: Vec<f64>,
    pub(super) samples: Vec<f32>,
}

impl Message {
    fn add(&mut self, numbers: &[f64]) {
        self.numbers.extend_from_slice(numbers);
    }

    fn add_steering(
        &mut self,
        Steering { gains: [left, right], pitch, paused, shadow, bus }: Steering,
    ) {
        self.add(&[left.into(), right.into(), pitch, paused.into(), shadow.into(), bus.0 as f64]);
    }

    pub(super) fn write(&mut self, command: &Command) {
        match *command {
            Command::Start { track, sample_rate, steering, ease_in } => {
                self.add(&[0.0, track.0.into(), sample_rate.into(), ease_in.into()]);
                self.add_steering(steering);
            }
            Command::Feed { track, ref frames, is_last } => {
                self.add(&[1.0, track.0.into(), is_last.into(), frames.len() as f64]);
                self.samples.extend_from_slice(frames.as_flattened());
            }
            Command::Steer { track, steering } => {
                self.add(&[2.0, track.0.into()]);
                self.add_steering(steering);
            }
            Command::Schedule { track, leader, seconds, catches_up } => {
                let leader = leader.map_or(NONE, |leader| leader.0.into());
                self.add(&[3.0, track.0.into(), leader, seconds, catches_up.into()]);
            }
            Command::Stop { track } => self.add(&[4.0, track.0.into()]),
            Command::Route { bus, routing: Routing { parent, gain, sidechain } } => {
                let sidechain = sidechain.map_or(NONE, |heard| heard.0 as f64);
                self.add(&[5.0, bus.0 as f64, parent.0 as f64, gain.into(), sidechain]);
            }
            Command::SetEffect { bus, effect } => {
                self.add(&[6.0, bus.0 as f64, (effect.kind as u8).into()]);
                self.add(&effect.values);
            }
            Command::RemoveEffect { bus, kind } => {
                self.add(&[7.0, bus.0 as f64, (kind as u8).into()])
            }
        }
    }

    pub(super) fn read(&self) -> impl Iterator<Item = Command> {
        let (mut numbers, mut samples) = (&self.numbers[..], &self.samples[..]);
        std::iter::from_fn(move || {
            let (&[code, subject], rest) = numbers.split_first_chunk()?;
            numbers = rest;
            let mut next = || numbers.split_off_first().copied().unwrap_or_default();
            let (track, bus) = (TrackId(subject as u32), BusId(subject as usize));
            let maybe = |number: f64| (number != NONE).then_some(number);
            Some(match code as u8 {
                0 => {
                    let (sample_rate, ease_in) = (next() as u32, next() != 0.0);
                    Command::Start { track, sample_rate, ease_in, steering: steering(&mut next) }
                }
                1 => {
                    let (is_last, own) = (next() != 0.0, samples.split_off(..2 * next() as usize)?);
                    Command::Feed { track, is_last, frames: own.as_chunks().0.into() }
                }
                2 => Command::Steer { track, steering: steering(&mut next) },
                3 => {
                    let leader = maybe(next()).map(|leader| TrackId(leader as u32));
                    Command::Schedule { track, leader, seconds: next(), catches_up: next() != 0.0 }
                }
                4 => Command::Stop { track },
                5 => {
                    let (parent, gain) = (BusId(next() as usize), next() as f32);
                    let sidechain = maybe(next()).map(|heard| BusId(heard as usize));
                    Command::Route { bus, routing: Routing { parent, gain, sidechain } }
                }
                6 => {
                    let kind = *EffectKind::ALL.get(next() as usize)?;
                    Command::SetEffect {
                        bus,
                        effect: Effect { kind, values: std::array::from_fn(|_| next()) },
                    }
                }
                _ => Command::RemoveEffect { bus, kind: *EffectKind::ALL.get(next() as usize)? },
            })
        })
    }
}

fn steering(next: &mut dyn FnMut() -> f64) -> Steering {
    Steering {
        gains: [next() as f32, next() as f32],
        pitch: next(),
        paused: next() != 0.0,
        shadow: next() as f32,
        bus: BusId(next() as usize),
    }
}

#[test]
fn every_command_comes_back_as_it_was_sent() {
    let (track, bus, other) = (TrackId(u32::MAX), BusId(3), BusId(2));
    let steering = Steering { gains: [0.1, 0.2], pitch: 1.3, paused: true, shadow: 0.4, bus };
    let commands = [
        Command::Start { track, sample_rate: 44_100, steering, ease_in: true },
        Command::Feed { track, frames: vec![[0.5, -0.25]; 3], is_last: false },
        Command::Feed { track, frames: vec![[0.75, 1.0]], is_last: true },
        Command::Steer { track, steering },
        Command::Schedule { track, leader: Some(TrackId(0)), seconds: 0.1, catches_up: true },
        Command::Schedule { track, leader: None, seconds: f64::INFINITY, catches_up: false },
        Command::Route { bus, routing: Routing { parent: other, gain: 0.3, sidechain: Some(bus) } },
        Command::Route { bus, routing: Routing { parent: other, gain: 0.3, sidechain: None } },
        Command::SetEffect { bus, effect: Effect::new(EffectKind::Compressor) },
        Command::RemoveEffect { bus, kind: EffectKind::Duck },
        Command::Stop { track },
    ];
    let mut message = Message::default();
    commands.iter().for_each(|command| message.write(command));
    assert_eq!(Vec::from_iter(message.read()), commands);
}
