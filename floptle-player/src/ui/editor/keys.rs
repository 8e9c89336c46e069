//! From keys to the editor's commands. The shortcuts of Windows, Linux and macOS all work everywhere.

use crate::input::{Input, MOST_PASTED, Modifiers};
use crate::{Event, Key};

/// A key that is held acts again after this many ticks, and then every so many.
const REPEAT_DELAY: u32 = 28;
const REPEAT_PERIOD: u32 = 2;

/// Each goes onward if it holds `true`, and back if not.
#[derive(Clone, Copy)]
pub(super) enum Motion {
    Letter(bool),
    Word(bool),
    /// To the line below or above.
    Line(bool),
    /// To the end or the start of the line.
    Edge(bool),
    /// To the end or the start of the text.
    Text(bool),
}

pub(super) enum Command {
    Type(String),
    Paste(String),
    Compose(String),
    /// With whether it extends the selection.
    Move(Motion, bool),
    Delete(Motion),
    SelectAll,
    Copy,
    Cut,
    Undo,
    Redo,
    /// Changes the letter before the caret to the next or the last that a pad can spell.
    Turn(bool),
    Confirm,
}

/// The key that was last pressed, and for how many ticks it has been held. Hosts repeat only text.
#[derive(Clone, Default)]
pub(super) struct Repeat(Option<(Key, u32)>);

impl Repeat {
    /// A tick's commands, in order.
    pub(super) fn commands(&mut self, input: &Input, is_multiline: bool) -> Vec<Command> {
        let mut commands = Vec::new();
        for (event, held) in &input.keystrokes {
            match event {
                Event::Key { key, .. } => {
                    self.0 = Some((*key, 0));
                    commands.extend(of_key(*key, *held, input, is_multiline));
                }
                Event::Text(text) => add_typed(text, *held, &mut commands),
                Event::Paste(text) => {
                    commands
                        .push(Command::Paste(text[..text.floor_char_boundary(MOST_PASTED)].into()));
                }
                Event::Compose(text) => commands.push(Command::Compose(text.clone())),
                _ => {}
            }
        }
        // In a page, macOS tells of no release while Command is held.
        let held = input.modifiers();
        self.0
            .take_if(|(key, _)| !input.control(key.code()).is_ok_and(|it| it.is_down) || held.meta);
        if let Some((key, ticks)) = &mut self.0 {
            *ticks = ticks.wrapping_add(1);
            let is_due = *ticks > REPEAT_DELAY && ticks.is_multiple_of(REPEAT_PERIOD);
            let command = of_key(*key, held, input, is_multiline).filter(|_| is_due);
            commands.extend(command.filter(|it| !matches!(it, Command::Confirm)));
        }
        let of_pad = [
            (&["PadSouth"][..], Command::Type("A".into())),
            (&["PadEast"], Command::Delete(Motion::Letter(false))),
            (&["PadLeft", "LeftStickLeft"], Command::Turn(false)),
            (&["PadRight", "LeftStickRight"], Command::Turn(true)),
            (&["PadStart"], Command::Confirm),
        ];
        let between_lines = [
            (&["PadUp", "LeftStickUp"][..], Command::Move(Motion::Line(false), false)),
            (&["PadDown", "LeftStickDown"], Command::Move(Motion::Line(true), false)),
        ];
        let of_pad = of_pad.into_iter().chain(between_lines.into_iter().filter(|_| is_multiline));
        commands.extend(of_pad.filter(|it| input.any_pressed(it.0)).map(|it| it.1));
        commands
    }
}

/// A Backspace comes as text, since that is all that a phone tells of it. With a modifier, its key acts.
fn add_typed(text: &str, held: Modifiers, commands: &mut Vec<Command>) {
    for (index, piece) in text.split('\u{8}').enumerate() {
        if index > 0 && !(held.control || held.alt || held.meta) {
            commands.push(Command::Delete(Motion::Letter(false)));
        }
        let piece = piece.replace(char::is_control, "");
        if !piece.is_empty() {
            commands.push(Command::Type(piece));
        }
    }
}

fn of_key(key: Key, held: Modifiers, input: &Input, is_multiline: bool) -> Option<Command> {
    let Modifiers { shift, control, alt, meta } = held;
    let sideways = match held {
        _ if meta => Motion::Edge,
        _ if control || alt => Motion::Word,
        _ => Motion::Letter,
    };
    let vertical = if meta { Motion::Text } else { Motion::Line };
    let outermost = if control || meta { Motion::Text } else { Motion::Edge };
    // Windows reports AltGr, which types, as Ctrl with Alt.
    let is_shortcut = meta || (control && !alt);
    Some(match key.code() {
        "ArrowLeft" => Command::Move(sideways(false), shift),
        "ArrowRight" => Command::Move(sideways(true), shift),
        "ArrowUp" if is_multiline => Command::Move(vertical(false), shift),
        "ArrowDown" if is_multiline => Command::Move(vertical(true), shift),
        "Home" => Command::Move(outermost(false), shift),
        "End" => Command::Move(outermost(true), shift),
        "Backspace" if control || alt || meta => Command::Delete(sideways(false)),
        "Delete" if shift => Command::Cut,
        "Delete" => Command::Delete(sideways(true)),
        "Insert" if control => Command::Copy,
        "Enter" | "NumpadEnter" if is_multiline && !is_shortcut => Command::Type("\n".into()),
        "Enter" | "NumpadEnter" => Command::Confirm,
        _ => match input.layout.shortcut(key).filter(|_| is_shortcut)? {
            'a' => Command::SelectAll,
            'c' => Command::Copy,
            'x' => Command::Cut,
            'z' if !shift => Command::Undo,
            'z' | 'y' => Command::Redo,
            _ => return None,
        },
    })
}
