//! From gilrs's gamepads to the standard layout.

use gilrs::ff::{BaseEffect, BaseEffectType, Effect, EffectBuilder, Repeat, Ticks};
use gilrs::{Axis, Button, EventType, GamepadId, Gilrs};

use crate::{Event, MAX_PADS, PadFamily};

/// In the standard order.
const BUTTONS: [Button; 17] = [
    Button::South,
    Button::East,
    Button::West,
    Button::North,
    Button::LeftTrigger,
    Button::RightTrigger,
    Button::LeftTrigger2,
    Button::RightTrigger2,
    Button::Select,
    Button::Start,
    Button::LeftThumb,
    Button::RightThumb,
    Button::DPadUp,
    Button::DPadDown,
    Button::DPadLeft,
    Button::DPadRight,
    Button::Mode,
];
const AXES: [Axis; 4] = [Axis::LeftStickX, Axis::LeftStickY, Axis::RightStickX, Axis::RightStickY];

/// The system's gamepads, for a host with a window of its own.
pub struct Gamepads {
    gilrs: Gilrs,
    /// A pad keeps its number while others come and go.
    slots: [Option<GamepadId>; MAX_PADS],
    /// An effect stops when it is dropped.
    rumbles: [Option<Effect>; MAX_PADS],
}

impl std::fmt::Debug for Gamepads {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Gamepads").finish_non_exhaustive()
    }
}

impl Gamepads {
    /// Gives `None` on a system that has no gamepad support.
    pub fn open(events: &mut Vec<Event>) -> Option<Self> {
        let mut pads = Self {
            gilrs: Gilrs::new().ok()?,
            slots: Default::default(),
            rumbles: Default::default(),
        };
        for id in pads.gilrs.gamepads().map(|(id, _)| id).collect::<Vec<_>>() {
            pads.tell(id, EventType::Connected, events);
        }
        Some(pads)
    }

    /// Adds what they have done since the last call.
    pub fn poll(&mut self, events: &mut Vec<Event>) {
        while let Some(gilrs::Event { id, event, .. }) = self.gilrs.next_event() {
            self.tell(id, event, events);
        }
    }

    fn tell(&mut self, id: GamepadId, event: EventType, events: &mut Vec<Event>) {
        let event = self.translate(id, event);
        events.extend(event.clone());
        if let Some(Event::Pad { pad, connected: true }) = event {
            let family = self.gilrs.gamepad(id).vendor_id().map(PadFamily::of_vendor);
            events.extend(family.map(|family| Event::PadFamily { pad, family }));
        }
    }

    fn translate(&mut self, id: GamepadId, event: EventType) -> Option<Event> {
        let slot_of = |wanted| self.slots.iter().position(|&slot| slot == wanted);
        let slot = slot_of(Some(id)).or(slot_of(None).filter(|_| event == EventType::Connected))?;
        let pad = slot as u8;
        Some(match event {
            EventType::Connected | EventType::Disconnected => {
                let connected = event == EventType::Connected;
                self.slots[slot] = connected.then_some(id);
                Event::Pad { pad, connected }
            }
            EventType::ButtonChanged(which, value, _) => Event::PadButton {
                pad,
                button: BUTTONS.iter().position(|&known| known == which)? as u8,
                value,
            },
            EventType::AxisChanged(which, value, _) => {
                let axis = AXES.iter().position(|&known| known == which)? as u8;
                // For gilrs, up is positive.
                Event::PadAxis { pad, axis, value: if axis % 2 == 1 { -value } else { value } }
            }
            _ => return None,
        })
    }

    /// A pad that cannot shake is left alone.
    pub(super) fn rumble(&mut self, only: Option<u8>, strength: f32, seconds: f32) {
        let magnitude = (strength * f32::from(u16::MAX)) as u16;
        for (number, (slot, rumble)) in (0..).zip(self.slots.iter().zip(&mut self.rumbles)) {
            let Some(id) = slot.filter(|_| only.is_none_or(|only| only == number)) else {
                continue;
            };
            let mut effect = EffectBuilder::new();
            for kind in [BaseEffectType::Strong { magnitude }, BaseEffectType::Weak { magnitude }] {
                effect.add_effect(BaseEffect { kind, ..BaseEffect::default() });
            }
            effect.gamepads(&[id]).repeat(Repeat::For(Ticks::from_ms((seconds * 1000.0) as u32)));
            *rumble = effect.finish(&mut self.gilrs).ok().filter(|effect| effect.play().is_ok());
        }
    }
}
