//! What is printed on each key and button.

use serde::{Deserialize, Serialize};

use super::{Control, Event, Input, Key};

/// The maker whose names a pad's buttons have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PadFamily {
    /// A, B, X and Y, as most pads have them.
    #[default]
    Xbox,
    /// Cross, Circle, Square and Triangle.
    PlayStation,
    /// B, A, Y and X.
    Nintendo,
}

impl PadFamily {
    /// From a pad's USB vendor id.
    pub fn of_vendor(id: u16) -> Self {
        match id {
            0x054c => Self::PlayStation,
            0x057e => Self::Nintendo,
            _ => Self::Xbox,
        }
    }

    /// Of the first twelve buttons, in their standard order.
    fn labels(self) -> &'static str {
        match self {
            Self::Xbox => "A B X Y LB RB LT RT View Menu LS RS",
            Self::PlayStation => "Cross Circle Square Triangle L1 R1 L2 R2 Share Options L3 R3",
            Self::Nintendo => "B A Y X L R ZL ZR - + LS RS",
        }
    }
}

/// The keys other than letters that a layout gives a sign, and the one that a US layout gives.
#[rustfmt::skip]
const SIGNS: [(&str, char); 14] = [
    ("Backquote", '`'), ("Backslash", '\\'), ("BracketLeft", '['), ("BracketRight", ']'),
    ("Comma", ','), ("Equal", '='), ("IntlBackslash", '<'), ("IntlRo", '_'), ("IntlYen", '¥'),
    ("Minus", '-'), ("Period", '.'), ("Quote", '\''), ("Semicolon", ';'), ("Slash", '/'),
];

/// Keyboards for scripts past Cyrillic have Latin letters on their keys too.
const LAST_LABEL: char = '\u{52f}';

impl Key {
    /// What it types in a US layout, if layouts differ in that. The digits are on every keyboard.
    pub(crate) fn us_character(self) -> Option<char> {
        match self.code().strip_prefix("Key") {
            Some(letter) => letter.chars().next().map(|letter| letter.to_ascii_lowercase()),
            None => SIGNS.iter().find(|sign| sign.0 == self.code()).map(|sign| sign.1),
        }
    }
}

/// What a host has told its game of the keyboard's layout.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout(Vec<(Key, char)>);

impl Layout {
    /// What `key` types with no modifier, if layouts differ in that.
    pub(crate) fn character(&self, key: Key) -> Option<char> {
        self.0.iter().find(|own| own.0 == key).map(|own| own.1).or(key.us_character())
    }

    /// The letter that `key` stands for with Ctrl. In a layout of another script, that is by position.
    pub(crate) fn shortcut(&self, key: Key) -> Option<char> {
        self.character(key).filter(char::is_ascii).or(key.us_character())
    }

    /// Notes that `key` types `text`. Gives the event for the game, if that is news.
    pub(crate) fn learn(&mut self, key: Key, text: &str) -> Option<Event> {
        let mut characters = text.chars();
        let label = characters.next()?.to_ascii_lowercase();
        let is_label = characters.next().is_none() && ('!'..=LAST_LABEL).contains(&label);
        (is_label && self.character(key)? != label).then(|| {
            self.0.retain(|own| own.0 != key);
            self.0.push((key, label));
            Event::KeyLabel { key, label }
        })
    }
}

impl Input {
    /// For an action, that of its first control on the `pad`, or else on the device last used.
    pub(crate) fn label(&self, name: &str, pad: Option<u8>) -> Result<String, String> {
        let pad = pad.or(self.last_pad);
        let control = match (Control::named(name), self.actions.get(name)) {
            (Some(control), _) => Some(control),
            (_, Some(all)) => {
                let suits =
                    |control: &&Control| matches!(control, Control::Pad(_)) == pad.is_some();
                all.iter().find(suits).or(all.first()).copied()
            }
            _ => return Err(self.unknown(name)),
        };
        Ok(match control {
            Some(Control::Key(key)) => self.key_label(key),
            Some(control @ Control::Pad(index)) => {
                let connected = self.pads.iter().find(|pad| pad.is_connected);
                let pad = pad.and_then(|number| self.pads.get(usize::from(number))).or(connected);
                let labels = pad.map_or(PadFamily::Xbox, |pad| pad.family).labels();
                match (labels.split(' ').nth(index.into()), control.name().strip_prefix("Pad")) {
                    (Some(label), _) => label.into(),
                    (_, Some("Home")) => "Home".into(),
                    (_, Some(direction)) => format!("D-pad {direction}"),
                    _ => spaced(control.name()),
                }
            }
            None => String::new(),
        })
    }

    fn key_label(&self, key: Key) -> String {
        if let Some(own) = self.layout.character(key) {
            // The capital of ß is two letters, and that of ς is on another key.
            let is_kept = own.to_uppercase().len() > 1 || own == 'ς';
            return if is_kept { own.into() } else { own.to_uppercase().collect() };
        }
        let code = key.code().replace("Control", "Ctrl").replace("Digit", "");
        let side = ["Left", "Right", "Middle", "Up", "Down"]
            .into_iter()
            .find_map(|side| Some((side, code.strip_suffix(side).filter(|&rest| rest != "Page")?)));
        match side {
            Some((side, rest)) => format!("{side} {rest}"),
            None if code.starts_with('F') => code,
            None => spaced(&code),
        }
    }
}

/// `Page Up` from `PageUp`.
fn spaced(name: &str) -> String {
    let mut words = String::new();
    for letter in name.chars() {
        if !letter.is_ascii_lowercase() && !words.is_empty() {
            words.push(' ');
        }
        words.push(letter);
    }
    words
}
