use std::str::FromStr;

use crate::suggestion::suggest;

/// Sorted, for searching.
#[rustfmt::skip]
const CODES: [&str; 109] = [
    "AltLeft", "AltRight", "ArrowDown", "ArrowLeft", "ArrowRight", "ArrowUp", "Backquote",
    "Backslash", "Backspace", "BracketLeft", "BracketRight", "CapsLock", "Comma", "ContextMenu",
    "ControlLeft", "ControlRight", "Delete", "Digit0", "Digit1", "Digit2", "Digit3", "Digit4",
    "Digit5", "Digit6", "Digit7", "Digit8", "Digit9", "End", "Enter", "Equal", "Escape", "F1",
    "F10", "F11", "F12", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9", "Home", "Insert",
    "IntlBackslash", "IntlRo", "IntlYen", "KeyA", "KeyB", "KeyC", "KeyD", "KeyE", "KeyF", "KeyG",
    "KeyH", "KeyI", "KeyJ", "KeyK", "KeyL", "KeyM", "KeyN", "KeyO", "KeyP", "KeyQ", "KeyR", "KeyS",
    "KeyT", "KeyU", "KeyV", "KeyW", "KeyX", "KeyY", "KeyZ", "MetaLeft", "MetaRight", "Minus",
    "NumLock", "Numpad0", "Numpad1", "Numpad2", "Numpad3", "Numpad4", "Numpad5", "Numpad6",
    "Numpad7", "Numpad8", "Numpad9", "NumpadAdd", "NumpadComma", "NumpadDecimal", "NumpadDivide",
    "NumpadEnter", "NumpadEqual", "NumpadMultiply", "NumpadSubtract", "PageDown", "PageUp",
    "Pause", "Period", "PrintScreen", "Quote", "ScrollLock", "Semicolon", "ShiftLeft",
    "ShiftRight", "Slash", "Space", "Tab",
];

/// A key by its position, whatever the layout prints on it. Parse one from a name as in
/// `KeyboardEvent.code`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u8);

/// A name that is not that of a [`Key`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no key `{0}`{hint}", hint = hint(.0))]
pub struct UnknownKey(String);

impl Key {
    /// Every key.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..CODES.len() as u8).map(Self)
    }

    /// Its name, as in `KeyboardEvent.code`.
    pub fn code(self) -> &'static str {
        CODES[usize::from(self.0)]
    }
}

impl FromStr for Key {
    type Err = UnknownKey;

    fn from_str(code: &str) -> Result<Self, UnknownKey> {
        let found = CODES.binary_search(&code).map(|index| Self(index as u8));
        found.map_err(|_| UnknownKey(code.into()))
    }
}

fn hint(wrong: &str) -> String {
    let prefixed = ["Key", "Digit", "Arrow"].map(|prefix| format!("{prefix}{wrong}"));
    let meant = prefixed.iter().find(|name| CODES.iter().any(|c| c.eq_ignore_ascii_case(name)));
    match suggest(meant.map_or(wrong, String::as_str), CODES) {
        hint if hint.is_empty() => "; keys are named by position, as KeyW or Space".into(),
        hint => hint,
    }
}
