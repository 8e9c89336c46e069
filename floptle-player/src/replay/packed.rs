//! The events that come often, as whole numbers that a model can predict.

use crate::input::{HEARD_STEPS, PAD_STEPS, PIXEL_STEPS};
use crate::{Event, Key};

pub(super) const SYMBOL_BITS: u32 = 9;
/// The tick has no more events.
pub(super) const END: usize = 0;
/// The event is the next in the tick's line of JSON.
pub(super) const IN_JSON: usize = 1;
const KEY: usize = 2;
const TEXT: usize = 3;
const WHEEL: usize = 4;
const MOUSE: usize = 5;
const MOTION: usize = 6;
/// Plus the finger's last three bits, plus 8 if it is down.
const TOUCH: usize = 16;
/// Plus the count of voices, less one.
const HEARD: usize = 32;
/// Plus 4 for each pad, plus the axis.
const AXIS: usize = 36;
const UNUSED: usize = 52;
/// Plus 32 for each pad, plus the button; then the same for buttons at exactly 0 and 1.
const BUTTON: usize = 128;
const BUTTON_UP: usize = 256;
const BUTTON_DOWN: usize = 384;

pub(super) const LENGTH_BITS: u32 = 4;
pub(super) const MAX_NUMBERS: usize = 8;

/// An event's `symbol` says which control it is of. Its `bytes` are likely to have come before,
/// and its `numbers` to follow smoothly from that symbol's last.
#[derive(Default)]
pub(super) struct Packed {
    pub(super) symbol: usize,
    pub(super) bytes: Vec<u8>,
    pub(super) numbers: [i32; MAX_NUMBERS],
}

/// Whether events with this symbol have bytes, and how many numbers they have.
pub(super) fn layout(symbol: usize) -> (bool, usize) {
    match symbol {
        KEY | TEXT | WHEEL => (true, 0),
        MOUSE | MOTION => (true, 2),
        TOUCH..HEARD => (true, 3),
        HEARD..AXIS => (false, (symbol - HEARD + 1) * 2),
        AXIS..UNUSED | BUTTON..BUTTON_UP => (false, 1),
        _ => (false, 0),
    }
}

/// Music is stored by how far it is from the ticks' own clock, which hardly changes.
fn clock_at(tick: u64) -> i32 {
    (tick as i32).wrapping_mul(HEARD_STEPS as i32 / 60)
}

impl Packed {
    pub(super) fn bare(symbol: usize) -> Self {
        Self { symbol, ..Self::default() }
    }

    /// `None` if the event would not come back exactly.
    pub(super) fn new(event: &Event, tick: u64) -> Option<Self> {
        let mut packed = Self::default();
        let pad_steps = |value: f32| (f64::from(value) * PAD_STEPS) as i32;
        packed.symbol = match *event {
            Event::Key { key, down } => {
                // By name, so that a later release may know more keys.
                packed.bytes.extend_from_slice(key.code().as_bytes());
                packed.bytes.push(down.into());
                KEY
            }
            Event::Text(ref text) => {
                packed.bytes.extend_from_slice(text.as_bytes());
                TEXT
            }
            Event::Wheel(notches) => {
                packed.bytes.extend_from_slice(&notches.to_le_bytes());
                WHEEL
            }
            Event::Mouse(pos) => {
                packed.set_pixels(pos);
                MOUSE
            }
            Event::Motion(by) => {
                packed.set_pixels(by);
                MOTION
            }
            Event::Touch { finger, pos, down } => {
                packed.set_pixels(pos);
                packed.numbers[2] = (finger / 8) as i32;
                TOUCH + finger as usize % 8 + usize::from(down) * 8
            }
            Event::Heard(ref voices) if (1..=MAX_NUMBERS / 2).contains(&voices.len()) => {
                for (pair, &(voice, seconds)) in packed.numbers.chunks_mut(2).zip(voices) {
                    pair[0] = voice as i32;
                    pair[1] = ((seconds * HEARD_STEPS + 0.5) as i32).wrapping_sub(clock_at(tick));
                }
                HEARD + voices.len() - 1
            }
            Event::PadAxis { pad: pad @ ..4, axis: axis @ ..4, value } => {
                packed.numbers[0] = pad_steps(value);
                AXIS + usize::from(pad * 4 + axis)
            }
            Event::PadButton { pad: pad @ ..4, button: button @ ..32, value } => {
                packed.numbers[0] = pad_steps(value);
                let first = match value {
                    0.0 => BUTTON_UP,
                    1.0 => BUTTON_DOWN,
                    _ => BUTTON,
                };
                first + usize::from(pad * 32 + button)
            }
            _ => return None,
        };
        let is_exact = packed.event(tick).as_ref() == Some(event);
        (is_exact && packed.bytes.len() < 1 << LENGTH_BITS).then_some(packed)
    }

    /// `None` if it stands for no event.
    pub(super) fn event(&self, tick: u64) -> Option<Event> {
        let (symbol, value) = (self.symbol, (f64::from(self.numbers[0]) / PAD_STEPS) as f32);
        let button = |value| Event::PadButton {
            pad: (symbol / 32 % 4) as u8,
            button: (symbol % 32) as u8,
            value,
        };
        Some(match symbol {
            KEY => {
                let (&down, name) = self.bytes.split_last()?;
                Event::Key { key: Key::named(str::from_utf8(name).ok()?)?, down: down != 0 }
            }
            TEXT => Event::Text(str::from_utf8(&self.bytes).ok()?.into()),
            WHEEL => Event::Wheel(f32::from_le_bytes(self.bytes[..].try_into().ok()?)),
            MOUSE => Event::Mouse(self.pixels()?),
            MOTION => Event::Motion(self.pixels()?),
            TOUCH..HEARD => Event::Touch {
                finger: (self.numbers[2] as u32) << 3 | (symbol % 8) as u32,
                pos: self.pixels()?,
                down: symbol >= TOUCH + 8,
            },
            HEARD..AXIS => {
                let mut voices = Vec::with_capacity(symbol - HEARD + 1);
                for pair in self.numbers[..layout(symbol).1].chunks(2) {
                    let steps = pair[1].wrapping_add(clock_at(tick));
                    voices.push((pair[0] as u64, f64::from(steps) / HEARD_STEPS));
                }
                Event::Heard(voices)
            }
            AXIS..UNUSED => {
                let index = (symbol - AXIS) as u8;
                Event::PadAxis { pad: index / 4, axis: index % 4, value }
            }
            BUTTON..BUTTON_UP => button(value),
            BUTTON_UP..BUTTON_DOWN => button(0.0),
            BUTTON_DOWN.. => button(1.0),
            _ => return None,
        })
    }

    /// The fractions go in a byte, where they cost nothing if a mouse gives only whole pixels.
    fn set_pixels(&mut self, pixels: [f32; 2]) {
        let [x, y] = pixels.map(|length| (f64::from(length) * PIXEL_STEPS) as i32);
        (self.numbers[0], self.numbers[1]) = (x >> 3, y >> 3);
        self.bytes.push(((x & 7) << 3 | y & 7) as u8);
    }

    fn pixels(&self) -> Option<[f32; 2]> {
        let fractions = i32::from(*self.bytes.first()?);
        let steps = [self.numbers[0] << 3 | fractions >> 3, self.numbers[1] << 3 | fractions & 7];
        Some(steps.map(|steps| (f64::from(steps) / PIXEL_STEPS) as f32))
    }
}
