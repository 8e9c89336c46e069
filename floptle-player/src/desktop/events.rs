//! From winit's events to the game's.

use winit::event::{Ime, KeyEvent, MouseButton, MouseScrollDelta, TouchPhase, WindowEvent};
use winit::keyboard::{KeyCode, ModifiersState, PhysicalKey};

use crate::{Event, Key};

/// As browsers count a notch of the wheel.
const PIXELS_PER_NOTCH: f32 = 100.0;

pub(super) fn translate(event: &WindowEvent, modifiers: ModifiersState, events: &mut Vec<Event>) {
    let button = |code: &str, down| Key::named(code).map(|key| Event::Key { key, down });
    let translated = match event {
        // A page is not told of keys that were already down when it gained focus.
        WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
            let key = button(&code_of(event.physical_key), event.state.is_pressed());
            events.extend(key.filter(|_| !event.repeat));
            typed(event, modifiers)
        }
        WindowEvent::Ime(Ime::Preedit(text, _)) => Some(Event::Compose(text.clone())),
        WindowEvent::Ime(Ime::Commit(text)) => Some(Event::Text(text.clone())),
        WindowEvent::MouseInput { state, button: which, .. } => match which {
            MouseButton::Left => button("MouseLeft", state.is_pressed()),
            MouseButton::Middle => button("MouseMiddle", state.is_pressed()),
            MouseButton::Right => button("MouseRight", state.is_pressed()),
            _ => None,
        },
        WindowEvent::CursorMoved { position, .. } => Some(Event::Mouse((*position).into())),
        WindowEvent::MouseWheel { delta, .. } => Some(Event::Wheel(match delta {
            MouseScrollDelta::LineDelta(_, notches) => *notches,
            MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
        })),
        WindowEvent::Touch(touch) => Some(Event::Touch {
            finger: touch.id as u32,
            pos: touch.location.into(),
            down: matches!(touch.phase, TouchPhase::Started | TouchPhase::Moved),
        }),
        WindowEvent::Focused(false) => Some(Event::FocusLost),
        _ => None,
    };
    events.extend(translated);
}

/// winit names keys as the web does, but for the two beside the space bar.
pub(super) fn code_of(key: PhysicalKey) -> String {
    match key {
        PhysicalKey::Code(KeyCode::SuperLeft) => "MetaLeft".into(),
        PhysicalKey::Code(KeyCode::SuperRight) => "MetaRight".into(),
        PhysicalKey::Code(code) => format!("{code:?}"),
        PhysicalKey::Unidentified(_) => String::new(),
    }
}

/// Windows reports AltGr, which types, as Ctrl with Alt.
fn typed(event: &KeyEvent, modifiers: ModifiersState) -> Option<Event> {
    let is_shortcut = modifiers.super_key() || (modifiers.control_key() && !modifiers.alt_key());
    let text = event.text.as_ref().filter(|_| event.state.is_pressed() && !is_shortcut)?;
    Some(Event::Text(text.to_string()))
}
