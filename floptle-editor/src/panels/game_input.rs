//! From egui's events to the game's.

use egui::{CursorGrab, Event as Heard, Key, PointerButton, Response, Ui, ViewportCommand};
use floptle_player::Event;

use crate::editor::Play;

/// As a page names it.
fn code_of(key: Key) -> String {
    let name = format!("{key:?}");
    match (key, name.strip_prefix("Num")) {
        (_, Some(digit)) => format!("Digit{digit}"),
        _ if name.len() == 1 => format!("Key{name}"),
        (Key::Equals, _) => "Equal".into(),
        (Key::Backtick, _) => "Backquote".into(),
        (Key::OpenBracket, _) => "BracketLeft".into(),
        (Key::CloseBracket, _) => "BracketRight".into(),
        _ => name,
    }
}

impl Play {
    /// Gives the game what is done to the viewport, whose picture has this many pixels.
    pub(super) fn hear(&mut self, ui: &Ui, response: &Response, pixels: [u32; 2]) {
        let escapes = ui.input(|it| it.key_pressed(Key::Escape) || !it.focused);
        let is_locked = self.has_input()
            && self.wants_lock
            && !escapes
            && (self.is_locked || response.clicked());
        if std::mem::replace(&mut self.is_locked, is_locked) != is_locked {
            self.input.push(Event::PointerLocked(is_locked));
            ui.send_viewport_cmd(ViewportCommand::CursorGrab(if is_locked {
                CursorGrab::Locked
            } else {
                CursorGrab::None
            }));
        }
        if !self.has_input() {
            return;
        }
        if self.size.replace(pixels) != Some(pixels) {
            self.input.push(Event::Resized(pixels));
        }
        let (is_over, has_keys) =
            (response.contains_pointer() || is_locked, !ui.ctx().egui_wants_keyboard_input());
        let key = |code: &str, down| Some(Event::Key { key: code.parse().ok()?, down });
        let translate = |event: &Heard| match *event {
            Heard::Key { key: own, physical_key, pressed, repeat: false, .. }
                if has_keys || !pressed =>
            {
                key(&code_of(physical_key.unwrap_or(own)), pressed)
            }
            Heard::Text(ref text) if has_keys => Some(Event::Text(text.clone())),
            Heard::PointerButton { button, pressed, .. } if is_over || !pressed => match button {
                PointerButton::Primary => key("MouseLeft", pressed),
                PointerButton::Secondary => key("MouseRight", pressed),
                _ => key("MouseMiddle", pressed),
            },
            Heard::PointerMoved(pos) if is_over => {
                Some(Event::Mouse(((pos - response.rect.min) * ui.pixels_per_point()).into()))
            }
            Heard::MouseMoved(motion) if is_over => Some(Event::Motion(motion.into())),
            Heard::MouseWheel { unit, delta, .. } if is_over => Some(Event::Wheel(
                delta.y / if unit == egui::MouseWheelUnit::Point { 100.0 } else { 1.0 },
            )),
            Heard::WindowFocused(false) => Some(Event::FocusLost),
            _ => None,
        };
        self.input.extend(ui.input(|it| it.events.clone()).iter().filter_map(translate));
        // Otherwise Tab and the arrows would walk the editor's widgets, and Space would press them.
        if has_keys {
            ui.memory_mut(|it| it.move_focus(egui::FocusDirection::None));
        }
        if is_locked {
            ui.set_cursor_icon(egui::CursorIcon::None);
        }
    }
}
