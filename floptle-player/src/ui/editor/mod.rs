//! The editor behind a text field: a caret, a selection, undo, and text that is being composed.
//!
//! It works from the keys of a tick and not from a host's own field, so it is alike on every platform.

mod keys;
mod stops;

use std::ops::Range;
use std::rc::Rc;

use floptle_render::{Cluster, Rect};
use glam::Vec2;
use unicode_segmentation::UnicodeSegmentation;

use self::keys::{Command, Motion, Repeat};
use self::stops::Stops;
use crate::input::Input;

/// What a pad can spell with.
const PAD_LETTERS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 ";
const MOST_UNDOS: usize = 200;
/// A second click within this many ticks selects a word, and a third a paragraph.
const DOUBLE_CLICK: u32 = 24;
/// The ticks for which the caret is lit, and then dark.
const BLINK: u32 = 32;
/// After this many it stays lit, so that a page can rest.
const BLINKING: u32 = BLINK * 16;
const CARET_WIDTH: f32 = 2.0;

/// The field that is being edited, as it is in this tick. Lengths are in units.
pub(crate) struct Field<'a> {
    /// In characters.
    pub(crate) limit: usize,
    pub(crate) is_multiline: bool,
    /// Whether it has only just taken the focus, perhaps by an arrow that is not meant for its caret.
    pub(crate) is_entered: bool,
    /// The size of the space for its text.
    pub(crate) room: Vec2,
    /// How much of a line lies left of its position: 0, a half or 1.
    pub(crate) alignment: f32,
    pub(crate) line_height: f32,
    /// Where a pointer is pressing, from the room's top left.
    pub(crate) pointer: Option<Vec2>,
    /// Whether that pointer is still down, and has not come up in this tick.
    pub(crate) is_held: bool,
    pub(crate) clusters: &'a mut dyn FnMut(&str) -> Vec<Cluster>,
}

/// What became of a tick, and what to paint. Places are from the room's top left.
#[derive(Default)]
pub(crate) struct Edited {
    pub(crate) is_confirmed: bool,
    pub(crate) copied: Option<String>,
    /// With what is being composed.
    pub(crate) shown: String,
    /// The position of that text.
    pub(crate) origin: Vec2,
    pub(crate) selection: Vec<Rect>,
    /// The caret while it is lit, and the line under what is being composed.
    pub(crate) marks: Vec<Rect>,
    pub(crate) caret: Vec2,
    /// Whether the caret has a line above it, and one below.
    pub(crate) has_lines_beyond: [bool; 2],
}

/// The text with its selection, which runs from the anchor to the caret.
#[derive(Clone, Default)]
struct Revision {
    text: Rc<str>,
    anchor: usize,
    caret: usize,
}

/// Changes of one kind that follow each other are undone together.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    Typing,
    Deleting,
}

#[derive(Clone, Default)]
pub(crate) struct Editor {
    now: Revision,
    undos: Vec<Revision>,
    redos: Vec<Revision>,
    last_change: Option<Change>,
    composing: String,
    /// Where the caret was across its line, before it began to move up or down.
    column: Option<f32>,
    scroll: Vec2,
    repeat: Repeat,
    /// How many clicks have come in a row, and whether the last is still held.
    clicks: u32,
    is_pressed: bool,
    /// Ticks since anything happened.
    idle: u32,
}

impl Editor {
    /// Takes a tick's input. `text` is the script's, which may have changed it.
    pub(crate) fn edit(&mut self, text: &mut String, field: &mut Field, input: &Input) -> Edited {
        self.follow(text);
        let mut edited = Edited::default();
        self.idle = self.idle.saturating_add(1);
        self.point(field, input.modifiers().shift);
        for command in self.repeat.commands(input, field.is_multiline) {
            self.obey(command, field, &mut edited);
            self.idle = 0;
        }
        if *text != *self.now.text {
            *text = self.now.text.to_string();
        }
        self.show(field, edited)
    }

    /// For a field that has lost the focus. What was being composed is kept, as in a browser.
    pub(crate) fn leave(&mut self, text: &mut String, limit: usize) {
        if !self.composing.is_empty() {
            self.follow(text);
            let composed = std::mem::take(&mut self.composing);
            self.replace(self.selection(), &composed, limit, None);
            *text = self.now.text.to_string();
        }
    }

    /// The caret keeps its distance from the end, so a script can filter what is typed.
    fn follow(&mut self, text: &str) {
        if *text != *self.now.text {
            let after = self.now.text.len() - self.now.caret;
            let caret = text.ceil_char_boundary(text.len().saturating_sub(after));
            self.now = Revision { text: text.into(), anchor: caret, caret };
        }
    }

    fn selection(&self) -> Range<usize> {
        self.now.anchor.min(self.now.caret)..self.now.anchor.max(self.now.caret)
    }

    fn select(&mut self, anchor: usize, caret: usize) {
        (self.now.anchor, self.now.caret, self.last_change, self.column) =
            (anchor, caret, None, None);
    }

    fn point(&mut self, field: &mut Field, extends: bool) {
        let was_pressed =
            std::mem::replace(&mut self.is_pressed, field.pointer.is_some() && field.is_held);
        let Some(pointer) = field.pointer else { return };
        let stops = Stops::new(&self.now.text, field);
        let point = pointer - self.origin(&stops, field);
        let at = stops.nearest((point.y / field.line_height) as usize, point.x);
        if !was_pressed {
            let is_again = self.idle <= DOUBLE_CLICK
                && (self.selection().start..=self.selection().end).contains(&at);
            self.clicks = if is_again { self.clicks % 3 + 1 } else { 1 };
        }
        match self.clicks {
            1 => self.select(if was_pressed || extends { self.now.anchor } else { at }, at),
            _ if was_pressed => {}
            clicks => {
                let is_part = |it| if clicks == 2 { is_in_word(it) } else { it != '\n' };
                let (before, after) = self.now.text.split_at(at);
                let end = self.now.text.len() - after.trim_start_matches(is_part).len();
                self.select(before.trim_end_matches(is_part).len(), end);
            }
        }
        self.idle = 0;
    }

    fn obey(&mut self, command: Command, field: &mut Field, edited: &mut Edited) {
        let (selection, limit) = (self.selection(), field.limit);
        match command {
            Command::Type(text) => {
                self.composing.clear();
                // Undo takes back a word at a time.
                self.last_change.take_if(|_| text.starts_with(char::is_whitespace));
                self.replace(selection, &text, limit, Some(Change::Typing));
            }
            Command::Paste(text) => {
                self.replace(selection, &cleaned(&text, field.is_multiline), limit, None);
            }
            Command::Compose(text) => {
                if !text.is_empty() {
                    self.replace(selection, "", limit, Some(Change::Typing));
                }
                self.composing = cleaned(&text, false);
            }
            Command::Move(Motion::Line(_), _) if field.is_entered => {}
            Command::Move(motion, extends) => {
                let to = match self.in_reading_order(motion) {
                    Motion::Letter(is_onward) if !extends && !selection.is_empty() => {
                        if is_onward {
                            selection.end
                        } else {
                            selection.start
                        }
                    }
                    motion => self.reach(motion, field),
                };
                let column = self.column.filter(|_| matches!(motion, Motion::Line(_)));
                self.select(if extends { self.now.anchor } else { to }, to);
                self.column = column;
            }
            Command::Delete(motion) if selection.is_empty() => {
                let (from, to) = (self.now.caret, self.reach(motion, field));
                self.replace(from.min(to)..from.max(to), "", limit, Some(Change::Deleting));
            }
            Command::Delete(_) => self.replace(selection, "", limit, None),
            Command::SelectAll => self.select(0, self.now.text.len()),
            Command::Copy | Command::Cut if selection.is_empty() => {}
            Command::Copy => edited.copied = Some(self.now.text[selection].into()),
            Command::Cut => {
                edited.copied = Some(self.now.text[selection.clone()].into());
                self.replace(selection, "", limit, None);
            }
            Command::Undo | Command::Redo => {
                let (from, to) = match command {
                    Command::Undo => (&mut self.undos, &mut self.redos),
                    _ => (&mut self.redos, &mut self.undos),
                };
                to.extend(from.pop().map(|revision| std::mem::replace(&mut self.now, revision)));
                (self.last_change, self.column) = (None, None);
            }
            Command::Turn(is_onward) => {
                let last = self.reach(Motion::Letter(false), field)..self.now.caret;
                if !last.is_empty() {
                    let index = PAD_LETTERS.find(&self.now.text[last.clone()].to_ascii_uppercase());
                    let turn = if is_onward { 1 } else { PAD_LETTERS.len() - 1 };
                    let next = (index.unwrap_or(0) + turn) % PAD_LETTERS.len();
                    self.replace(last, &PAD_LETTERS[next..=next], limit, Some(Change::Typing));
                }
            }
            Command::Confirm => edited.is_confirmed = true,
        }
    }

    /// Puts as many whole letters of `new` as the limit allows in the place of `old`.
    fn replace(&mut self, old: Range<usize>, new: &str, limit: usize, change: Option<Change>) {
        let (before, after) = (&self.now.text[..old.start], &self.now.text[old.end..]);
        let mut count = before.chars().count() + after.chars().count();
        let overflow = new.grapheme_indices(true).find(|(_, letter)| {
            count += letter.chars().count();
            count > limit
        });
        let new = overflow.map_or(new, |(end, _)| &new[..end]);
        if new.is_empty() && old.is_empty() {
            return;
        }
        let (text, caret) = ([before, new, after].concat().into(), old.start + new.len());
        let earlier = std::mem::replace(&mut self.now, Revision { text, anchor: caret, caret });
        if change.is_none() || change != self.last_change {
            self.undos.drain(..self.undos.len().saturating_sub(MOST_UNDOS));
            self.undos.push(earlier);
        }
        self.redos.clear();
        (self.last_change, self.column) = (change, None);
    }

    /// In a paragraph that reads leftward, the left arrow goes onward.
    fn in_reading_order(&self, motion: Motion) -> Motion {
        let start = self.now.text[..self.now.caret].rfind('\n').map_or(0, |at| at + 1);
        let first = self.now.text[start..].chars().find(|it| it.is_alphabetic() || *it == '\n');
        let is_leftward = matches!(first, Some('\u{590}'..='\u{8ff}'));
        match motion {
            Motion::Letter(is_right) => Motion::Letter(is_right != is_leftward),
            Motion::Word(is_right) => Motion::Word(is_right != is_leftward),
            other => other,
        }
    }

    /// Where a motion would take the caret.
    fn reach(&mut self, motion: Motion, field: &mut Field) -> usize {
        let Revision { text, caret, .. } = &self.now;
        let (before, after) = text.split_at(*caret);
        let is_between = |it| !is_in_word(it);
        match motion {
            Motion::Letter(false) => caret - before.graphemes(true).next_back().map_or(0, str::len),
            Motion::Letter(true) => caret + after.graphemes(true).next().map_or(0, str::len),
            Motion::Word(false) => {
                before.trim_end_matches(is_between).trim_end_matches(is_in_word).len()
            }
            Motion::Word(true) => {
                text.len()
                    - after.trim_start_matches(is_between).trim_start_matches(is_in_word).len()
            }
            Motion::Text(is_onward) => usize::from(is_onward) * text.len(),
            Motion::Edge(is_onward) => Stops::new(text, field).edge_of_line(*caret, is_onward),
            Motion::Line(is_down) => {
                let stops = Stops::new(text, field);
                let here = stops.at(*caret);
                let column = *self.column.get_or_insert(here.leading);
                let line = here.line.checked_add_signed(if is_down { 1 } else { -1 });
                match line.filter(|&line| line < stops.lines()) {
                    Some(line) => stops.nearest(line, column),
                    None => usize::from(is_down) * text.len(),
                }
            }
        }
    }

    /// A single line is in the middle of the room's height.
    fn origin(&self, stops: &Stops, field: &Field) -> Vec2 {
        let spare = field.room.y - field.line_height * stops.lines() as f32;
        let top = if field.is_multiline { 0.0 } else { spare / 2.0 };
        Vec2::new(field.room.x * field.alignment, top) - self.scroll
    }

    /// Scrolls no further than it takes to show the caret.
    fn scroll_to(&mut self, caret: Vec2, stops: &Stops, field: &Field) {
        let position = Vec2::X * field.room.x * field.alignment;
        let (near, size) = (caret + position, Vec2::new(CARET_WIDTH, field.line_height));
        let [left, right] = stops.extent();
        let end = Vec2::new(right + CARET_WIDTH, field.line_height * stops.lines() as f32);
        let least = (position + Vec2::X * left).min(Vec2::ZERO);
        let most = (position + end - field.room).max(Vec2::ZERO);
        let scroll = self.scroll.max(near + size - field.room).min(near).min(most).max(least);
        self.scroll = scroll * if field.is_multiline { Vec2::Y } else { Vec2::X };
    }

    fn show(&mut self, field: &mut Field, edited: Edited) -> Edited {
        let (before, after) = self.now.text.split_at(self.now.caret);
        let shown = [before, &self.composing, after].concat();
        let composed = before.len()..before.len() + self.composing.len();
        let stops = Stops::new(&shown, field);
        let stop = stops.at(composed.end);
        let caret = Vec2::new(stop.leading, stop.line as f32 * field.line_height);
        self.scroll_to(caret, &stops, field);

        let (origin, height) = (self.origin(&stops, field), field.line_height);
        let caret = caret + origin;
        let selection = if composed.is_empty() { self.selection() } else { 0..0 };
        let mut marks = stops.boxes(composed, origin, height);
        marks.iter_mut().for_each(|under| under.min.y = under.max.y - CARET_WIDTH);
        if selection.is_empty() && (self.idle >= BLINKING || (self.idle / BLINK).is_multiple_of(2))
        {
            marks.push(Rect::new(caret.x, caret.y, CARET_WIDTH, height));
        }
        let selection = stops.boxes(selection, origin, height);
        let has_lines_beyond = [stop.line > 0, stop.line + 1 < stops.lines()];
        Edited { shown, origin, selection, marks, caret, has_lines_beyond, ..edited }
    }
}

/// Anything but a space or ASCII's punctuation, so that an accent never parts from its letter.
fn is_in_word(character: char) -> bool {
    !character.is_whitespace() && (!character.is_ascii_punctuation() || "_'".contains(character))
}

/// On one line, each line's end becomes a space, but for those at either end.
fn cleaned(text: &str, is_multiline: bool) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\t', " ");
    let text = if is_multiline { text } else { text.trim_matches('\n').replace('\n', " ") };
    text.replace(|it: char| it.is_control() && it != '\n', "")
}
