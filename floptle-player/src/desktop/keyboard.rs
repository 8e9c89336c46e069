//! The keyboard's layout, and the clipboard.

use winit::event::KeyEvent;
use winit::keyboard::{Key as Logical, ModifiersState, NamedKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

use super::events::code_of;
use crate::input::{Layout, MOST_PASTED};
use crate::{Event, Key};

#[cfg_attr(target_os = "linux", path = "layout/x11.rs")]
#[cfg_attr(not(target_os = "linux"), path = "layout/unknown.rs")]
mod system_layout;

#[derive(Default)]
pub(super) struct Keyboard {
    /// Whether a text field has the focus. Only then is the clipboard read.
    pub(super) is_typing: bool,
    layout: Layout,
    /// On X11, what was copied can be pasted only while this lives.
    clipboard: Option<arboard::Clipboard>,
}

impl Keyboard {
    /// Tells of every key whose label the system gives without a press.
    pub(super) fn read_layout(&mut self, events: &mut Vec<Event>) {
        for (key, label) in system_layout::labels().unwrap_or_default() {
            events.extend(self.layout.learn(key, label.encode_utf8(&mut [0; 4])));
        }
    }

    /// Adds what a press shows of the layout, and what it pastes.
    pub(super) fn press(
        &mut self,
        event: &KeyEvent,
        held: ModifiersState,
        events: &mut Vec<Event>,
    ) {
        let Some(key) = Key::named(&code_of(event.physical_key)) else { return };
        let plain = event.key_without_modifiers();
        events.extend(plain.to_text().and_then(|text| self.layout.learn(key, text)));
        let is_shortcut = held.super_key() || (held.control_key() && !held.alt_key());
        let is_paste = is_shortcut && self.layout.shortcut(key) == Some('v')
            || held.shift_key() && plain == Logical::Named(NamedKey::Insert);
        if is_paste
            && self.is_typing
            && let Some(mut text) = self.clipboard().and_then(|it| it.get_text().ok())
        {
            text.truncate(text.floor_char_boundary(MOST_PASTED));
            events.push(Event::Paste(text));
        }
    }

    /// Says whether the system took it.
    pub(super) fn copy(&mut self, text: String) -> bool {
        self.clipboard().is_some_and(|clipboard| clipboard.set_text(text).is_ok())
    }

    fn clipboard(&mut self) -> Option<&mut arboard::Clipboard> {
        self.clipboard = self.clipboard.take().or_else(|| arboard::Clipboard::new().ok());
        self.clipboard.as_mut()
    }
}
