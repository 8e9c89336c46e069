//! Translation: a game's string tables, and the language that it is played in.

mod csv;
mod language;
mod table;

use std::any::Any;
use std::rc::Rc;

use floptle_fs::GamePath;

pub use language::plural_forms;
pub(crate) use language::{best_match, is_right_to_left, normalised};
pub use table::{PLURAL_FORMS, Row, StringTable, TableError, placeholders};

/// What the world holds of this part.
#[derive(Clone, Default)]
pub(crate) struct Locale {
    /// The person's languages as their system lists them, the best first.
    pub(crate) preferred: Rc<[String]>,
    /// The [`Translations`], behind `dyn` so that a player without the part has none of their code.
    pub(crate) translations: Option<Rc<dyn Any>>,
}

#[derive(Clone, Default)]
pub(crate) struct Translations {
    /// Each with its file and a hash of that. A later one's rows hide an earlier one's.
    pub(crate) tables: Vec<(GamePath, u64, Rc<StringTable>)>,
    pub(crate) language: String,
}

impl Translations {
    /// In the order of their columns. The first is the one that the game was written in.
    pub(crate) fn languages(&self) -> Vec<&str> {
        let mut all = Vec::new();
        for language in self.tables.iter().flat_map(|(.., table)| &table.languages) {
            if !all.contains(&&language[..]) {
                all.push(&language[..]);
            }
        }
        all
    }

    /// From the present language, or else that without its region, or else the table's first.
    pub(crate) fn find(&self, key: &str, count: Option<f64>) -> Option<&str> {
        let tables = || self.tables.iter().rev().map(|(.., table)| table);
        (self.find_in(&self.language, key, count))
            .or_else(|| tables().find_map(|table| table.text(table.languages.first()?, key, count)))
    }

    pub(crate) fn find_in(&self, language: &str, key: &str, count: Option<f64>) -> Option<&str> {
        let mut wider = std::iter::successors(Some(language), |own| Some(own.rsplit_once('-')?.0));
        wider.find_map(|own| self.tables.iter().rev().find_map(|it| it.2.text(own, key, count)))
    }
}

/// Puts each value in the place of its `{name}`. A value is never searched for names of its own.
pub(crate) fn fill(pattern: &str, value_of: &dyn Fn(&str) -> Option<String>) -> String {
    let (mut text, mut done) = (String::new(), 0);
    for place in placeholders(pattern) {
        let Some(value) = value_of(&pattern[place.start + 1..place.end - 1]) else { continue };
        text += &pattern[done..place.start];
        // Isolated, a Hebrew name cannot draw the numbers after it into its own order.
        let is_isolated = may_read_leftward(&value) && !may_read_leftward(pattern);
        text.extend(is_isolated.then_some('\u{2068}'));
        text += &value;
        text.extend(is_isolated.then_some('\u{2069}'));
        done = place.end;
    }
    text + &pattern[done..]
}

fn may_read_leftward(text: &str) -> bool {
    text.contains(|it| matches!(it, '\u{590}'..='\u{8ff}' | '\u{200f}' | '\u{202b}' | '\u{202e}'))
}
