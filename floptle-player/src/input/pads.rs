//! Gamepads, in the layout that browsers call standard.

use super::Buttons;

/// How many pads are told apart.
pub const MAX_PADS: usize = 4;

/// The buttons in their standard order, then each half of each axis.
pub(super) const NAMES: [&str; 25] = [
    "PadSouth",
    "PadEast",
    "PadWest",
    "PadNorth",
    "PadLeftBumper",
    "PadRightBumper",
    "PadLeftTrigger",
    "PadRightTrigger",
    "PadSelect",
    "PadStart",
    "PadLeftStick",
    "PadRightStick",
    "PadUp",
    "PadDown",
    "PadLeft",
    "PadRight",
    "PadHome",
    "LeftStickLeft",
    "LeftStickRight",
    "LeftStickUp",
    "LeftStickDown",
    "RightStickLeft",
    "RightStickRight",
    "RightStickUp",
    "RightStickDown",
];
const BUTTONS: u8 = 17;

/// A stick at rest never reads exactly zero.
const DEAD_ZONE: f32 = 0.15;

/// A control goes down past the first and up below the second, so that it cannot flutter.
const THRESHOLDS: [f32; 2] = [0.5, 0.35];

#[derive(Debug, Default)]
pub(crate) struct Pad {
    pub(crate) is_connected: bool,
    pub(super) values: [f32; NAMES.len()],
    pub(super) buttons: Buttons<u8>,
}

impl Pad {
    pub(super) fn set_button(&mut self, button: u8, value: f32) {
        if button < BUTTONS {
            self.set(button, value);
        }
    }

    pub(super) fn set_axis(&mut self, axis: u8, value: f32) {
        if axis < 4 {
            let beyond = |value: f32| (value - DEAD_ZONE) / (1.0 - DEAD_ZONE);
            self.set(BUTTONS + axis * 2, beyond(-value));
            self.set(BUTTONS + axis * 2 + 1, beyond(value));
        }
    }

    pub(super) fn release_all(&mut self) {
        self.values = Default::default();
        self.buttons.release_all();
    }

    fn set(&mut self, control: u8, value: f32) {
        let value = if value > 0.0 { value.min(1.0) } else { 0.0 };
        self.values[usize::from(control)] = value;
        if !(THRESHOLDS[1]..THRESHOLDS[0]).contains(&value) {
            self.buttons.set(control, value >= THRESHOLDS[0]);
        }
    }
}
