//! A string table: a row for each key, and a column for each language.

use std::collections::BTreeMap;
use std::ops::Range;

use super::csv::{self, Record};
use super::language::{normalised, plural_form};

/// What may follow the last dot of a key, to make it one of a plural's forms.
pub const PLURAL_FORMS: [&str; 6] = ["zero", "one", "two", "few", "many", "other"];

/// Those that Excel's plain "CSV" holds whole, in Windows-1252.
const WESTERN: [&str; 19] = [
    "af", "ca", "da", "de", "en", "es", "eu", "fi", "fr", "gl", "id", "is", "it", "ms", "nb", "nl",
    "no", "pt", "sv",
];

/// A file of translations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StringTable {
    /// The codes at the heads of its columns.
    pub languages: Vec<String>,
    /// By key.
    pub rows: BTreeMap<String, Row>,
}

/// One key's translations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// Where it starts in the file, counted from 1.
    pub line: u32,
    /// For each language. One that is missing is empty, or past the end.
    pub texts: Vec<String>,
}

/// A mistake in a string table.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}: {message}")]
pub struct TableError {
    /// Counted from 1.
    pub line: u32,
    /// The cause and the cure.
    pub message: String,
}

impl TableError {
    pub(super) fn new(line: u32, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }
}

impl StringTable {
    /// Reads a file. A column whose heading is no language's code is left out, as notes are.
    ///
    /// # Errors
    /// At the first row that cannot be read, or repeats a key.
    pub fn parse(file: &[u8]) -> Result<Self, TableError> {
        let (text, is_guessed) = csv::decode(file);
        let mut records = csv::records(&text)?.into_iter();
        let header = records.next().unwrap_or(Record { line: 1, cells: Vec::new() });
        let mut table = Self { languages: Vec::new(), rows: BTreeMap::new() };
        let mut is_language = Vec::new();
        for (column, heading) in header.cells.iter().enumerate() {
            let language = language_of(heading).filter(|_| column > 0);
            if let Some(twice) = language.as_ref().filter(|it| table.languages.contains(it)) {
                let message = format!("two columns are for `{twice}`; remove or rename one");
                return Err(TableError::new(header.line, message));
            }
            is_language.push(language.is_some());
            table.languages.extend(language);
        }
        let is_western = |code: &String| WESTERN.contains(&code.split('-').next().unwrap_or(code));
        if is_guessed && (table.languages.is_empty() || !table.languages.iter().all(is_western)) {
            return Err(TableError::new(1, "this is not Unicode; save it as \"CSV UTF-8\""));
        } else if table.languages.is_empty() {
            let cure =
                "no column is headed by a language's code; begin with a row such as key,en,fr";
            return Err(TableError::new(header.line, cure));
        }

        for Record { line, cells } in records {
            let key = cells[0].trim().to_string();
            if key.is_empty() || key.starts_with('#') {
                continue;
            } else if cells.iter().skip(is_language.len()).any(|cell| !cell.is_empty()) {
                let cure =
                    "this row has more cells than the first; put a text with a comma in quotes";
                return Err(TableError::new(line, cure));
            } else if let Some(Row { line: first, .. }) = table.rows.get(&key) {
                let message =
                    format!("the key `{key}` is on line {first} too; remove or rename one");
                return Err(TableError::new(line, message));
            }
            let texts = cells.into_iter().zip(&is_language).filter(|(_, is_kept)| **is_kept);
            table.rows.insert(key, Row { line, texts: texts.map(|(text, _)| text).collect() });
        }
        Ok(table)
    }

    /// One cell, unless it is empty.
    pub fn cell(&self, language: &str, key: &str) -> Option<&str> {
        let column = self.languages.iter().position(|own| own == language)?;
        Some(&self.rows.get(key)?.texts.get(column)?[..]).filter(|text| !text.is_empty())
    }

    /// With a `count`, the form that it takes comes first. Any language may have one for zero.
    pub(super) fn text(&self, language: &str, key: &str, count: Option<f64>) -> Option<&str> {
        let form = |form: &str| self.cell(language, &format!("{key}.{form}"));
        let Some(count) = count else { return self.cell(language, key).or_else(|| form("other")) };
        (form("zero").filter(|_| count == 0.0))
            .or_else(|| form(plural_form(language, count)))
            .or_else(|| form("other"))
            .or_else(|| form("many"))
            .or_else(|| self.cell(language, key))
    }
}

/// From `fr`, or `French (fr)`. `Id` heads a column of numbers, and `id` one of Indonesian.
fn language_of(heading: &str) -> Option<String> {
    let bracketed = heading.trim().strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    normalised(bracketed.map_or(heading, |(_, code)| code)).filter(|_| heading.trim() != "Id")
}

/// Where each `{name}` is in a text, with its braces.
pub fn placeholders(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices('{').filter_map(|(start, _)| {
        let rest = &text[start + 1..];
        let length = rest.find(|it: char| !it.is_ascii_alphanumeric() && it != '_')?;
        (length > 0 && rest[length..].starts_with('}')).then_some(start..start + length + 2)
    })
}
