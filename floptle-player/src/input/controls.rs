//! Keys, buttons and sticks by name, and the actions that stand for several of them.

use std::collections::BTreeMap;

use super::{Buttons, Input, Key, key, pads};
use floptle_sim::suggestion::suggest;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Control {
    Key(Key),
    /// An index into [`pads::NAMES`].
    Pad(u8),
}

impl Control {
    pub(crate) fn named(name: &str) -> Option<Self> {
        let on_pad = || pads::NAMES.iter().position(|&known| known == name);
        Key::named(name).map(Self::Key).or_else(|| on_pad().map(|index| Self::Pad(index as u8)))
    }

    /// What makes it read `value`, on the first pad.
    pub(crate) fn event(self, value: f32) -> super::Event {
        match self {
            Self::Key(key) => super::Event::Key { key, down: value > 0.0 },
            Self::Pad(index) => pads::event(index, value),
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Key(key) => key.code(),
            Self::Pad(index) => pads::NAMES[usize::from(index)],
        }
    }
}

/// How a control or an action stands during this tick.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Reading {
    /// From 0 to 1.
    pub value: f32,
    /// Whether it is held, or was tapped within the tick.
    pub is_down: bool,
    /// Whether it went down in this tick.
    pub was_pressed: bool,
    /// Whether it came up.
    pub was_released: bool,
}

impl Reading {
    fn of<B: Copy + PartialEq>(buttons: &Buttons<B>, button: B, value: Option<f32>) -> Self {
        let (is_down, was_pressed) = (buttons.is_down(button), buttons.was_pressed(button));
        let value = value.filter(|&value| value > 0.0).unwrap_or(u8::from(is_down).into());
        Self { value, is_down, was_pressed, was_released: buttons.was_released(button) }
    }

    fn or(self, other: Self) -> Self {
        Self {
            value: self.value.max(other.value),
            is_down: self.is_down || other.is_down,
            was_pressed: self.was_pressed || other.was_pressed,
            was_released: self.was_released || other.was_released,
        }
    }
}

pub(crate) type Actions = BTreeMap<String, Vec<Control>>;

impl Input {
    /// A key, a button or an action, by the name that scripts use.
    ///
    /// # Errors
    /// If there is none of that name.
    pub fn control(&self, name: &str) -> Result<Reading, floptle_sim::Error> {
        Ok(self.read(name, None)?)
    }

    /// Reads a control or an action. With a `pad`, only that pad counts; without, everything does.
    pub(crate) fn read(&self, name: &str, pad: Option<usize>) -> Result<Reading, String> {
        let own = Control::named(name);
        let action = || self.actions.get(name).map(Vec::as_slice);
        let controls = own.as_ref().map(std::slice::from_ref).or_else(action);
        let controls = controls.ok_or_else(|| self.unknown(name))?;
        let readings = controls.iter().map(|&control| self.read_control(control, pad));
        Ok(readings.fold(Reading::default(), Reading::or))
    }

    /// Whether any of these controls was pressed during this tick.
    pub(crate) fn any_pressed(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.read(name, None).is_ok_and(|reading| reading.was_pressed))
    }

    /// What went down first in this tick. With a `pad`, only that pad counts.
    pub(crate) fn first_pressed(&self, only: Option<usize>) -> Option<Control> {
        self.wants_every_key.set(only.is_none());
        let mut pads =
            self.pads.iter().enumerate().filter(|(at, _)| only.is_none_or(|it| it == *at));
        let key = self.keys.first_pressed().filter(|_| only.is_none()).map(Control::Key);
        key.or_else(|| pads.find_map(|(_, pad)| pad.buttons.first_pressed()).map(Control::Pad))
    }

    /// The controls that the game has asked about.
    pub(crate) fn used_controls(&self) -> Vec<Control> {
        let keys = Key::all().filter(|&key| self.is_used(key)).map(Control::Key);
        let on_pads =
            (0..pads::NAMES.len() as u8).filter(|index| self.used_on_pads.get() >> index & 1 == 1);
        keys.chain(on_pads.map(Control::Pad)).collect()
    }

    fn read_control(&self, control: Control, only: Option<usize>) -> Reading {
        if let Control::Pad(index) = control {
            self.used_on_pads.update(|used| used | 1 << index);
        }
        match control {
            Control::Key(_) if only.is_some() => Reading::default(),
            Control::Key(key) => {
                self.used_keys.update(|used| used | key.bit());
                Reading::of(&self.keys, key, None)
            }
            Control::Pad(index) => (self.pads.iter().enumerate())
                .filter(|(number, _)| only.is_none_or(|only| only == *number))
                .map(|(_, pad)| {
                    Reading::of(&pad.buttons, index, Some(pad.values[usize::from(index)]))
                })
                .fold(Reading::default(), Reading::or),
        }
    }

    pub(crate) fn unknown(&self, name: &str) -> String {
        let names = Key::all().map(Key::code).chain(pads::NAMES);
        let names =
            self.actions.keys().map(String::as_str).chain(names.map(|name| -> &str { name }));
        let hint = match suggest(key::with_prefix(name).unwrap_or(name), names) {
            hint if hint.is_empty() => "; keys are named by position, as KeyW or Space".into(),
            hint => hint,
        };
        format!("there is no key, button or action `{name}`{hint}")
    }
}
