//! The text of a `.scene` file.
//!
//! It is a plain kind of TOML, whose values are also JSON. It is read a line at a time, so that a damaged
//! line costs only itself.

#[cfg(test)]
#[cfg(not(target_family = "wasm"))]
mod tests;

use std::collections::BTreeSet;
use std::fmt::{self, Write};
use std::sync::Arc;

use floptle_fs::GamePath;
use serde_json::Value as Json;

const VERSION_KEY: &str = "floptleScene";
const VERSION: u64 = 1;
/// A file with more problems than this is no scene, and the rest are not listed.
const MOST_PROBLEMS: usize = 100;
/// A list that would be wider is written with a line for each few items.
const WIDTH: usize = 100;

/// A scene, as it is written. Nothing in it is lost by reading it and writing it again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SceneFile {
    /// In the file's order. The first has no title, and holds what comes before any.
    pub sections: Vec<Arc<Section>>,
    /// Each line that could not be read, and why.
    pub problems: Vec<(u32, String)>,
}

/// What stands under one heading.
#[derive(Clone, Debug, Default)]
pub struct Section {
    /// `graphics`, `root`, or `node.` and an id. An id with a slash is of a node inside a prefab or a level.
    pub title: Arc<str>,
    /// That of its heading, from 1, or 0 if it has not been read from a file.
    pub line: u32,
    /// In the file's order.
    pub entries: Vec<Entry>,
}

/// A field, or with the key `#` a comment.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Such as `pos` or `light.color`.
    pub key: Box<str>,
    /// Its value.
    pub value: Json,
    /// As a section's.
    pub line: u32,
}

/// Lines do not count.
impl PartialEq for Section {
    fn eq(&self, other: &Self) -> bool {
        let same = |(a, b): (&Entry, &Entry)| a.key == b.key && a.value == b.value;
        self.title == other.title
            && self.entries.len() == other.entries.len()
            && self.entries.iter().zip(&other.entries).all(same)
    }
}

impl Section {
    /// The title of the fields of a scene's top node.
    pub const ROOT: &str = "root";
    /// That of the options for `graphics.set`.
    pub const GRAPHICS: &str = "graphics";

    /// One with no fields.
    pub fn new(title: &str) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// The id in a node's title.
    pub fn id(&self) -> Option<&str> {
        self.title.strip_prefix("node.")
    }

    /// A field's value.
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.entries.iter().find(|it| &*it.key == key).map(|it| &it.value)
    }

    /// The same, if it is a string.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// Changes a field where it stands, or adds it after the last of its component.
    pub fn set(&mut self, key: &str, value: Json) {
        let owner = |key: &str| key.split('.').next().map(String::from);
        match self.entries.iter_mut().find(|it| &*it.key == key) {
            Some(entry) => entry.value = value,
            None => {
                let kin = self.entries.iter().rposition(|it| owner(&it.key) == owner(key));
                let at = kin.map_or(self.entries.len(), |at| at + 1);
                self.entries.insert(at, Entry { key: key.into(), value, line: 0 });
            }
        }
    }

    /// Takes a field away, with all that is inside it.
    pub fn remove(&mut self, key: &str) {
        self.entries.retain(|it| !it.is_within(key));
    }
}

impl Entry {
    /// Whether it is `key`, or is inside it as `light.color` is inside `light`.
    pub fn is_within(&self, key: &str) -> bool {
        self.key.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }
}

impl SceneFile {
    /// Whether a file is named as a scene is.
    pub fn is_at(path: &GamePath) -> bool {
        path.extension().as_deref() == Some("scene")
    }

    /// Reads as much as it can. Of both sides of a merge conflict it takes the first.
    pub fn parse(bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        let mut reader = Reader { sections: vec![Section::default()], ..Reader::default() };
        let mut lines =
            (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim)).peekable();
        while let Some((number, line)) =
            lines.next().filter(|_| reader.problems.len() < MOST_PROBLEMS)
        {
            let outcome = if line.starts_with("<<<<<<<") {
                Err("this is a merge conflict; keep one side, and take out the marks".into())
            } else if line.starts_with("=======") || line.starts_with("|||||||") {
                lines.find(|it| it.1.starts_with(">>>>>>>"));
                Ok(())
            } else if line.ends_with('[') && !line.starts_with('#') {
                let mut whole = line.to_owned();
                while let Some((_, more)) =
                    lines.next_if(|it| !it.1.starts_with(['<', '=']) && !is_heading(it.1))
                {
                    whole += more;
                    if more == "]" {
                        break;
                    }
                }
                reader.read(
                    number,
                    &whole.strip_suffix(",]").map_or(whole.clone(), |items| format!("{items}]")),
                )
            } else {
                reader.read(number, line)
            };
            reader.problems.extend(outcome.err().map(|why| (number, why)));
        }
        if let Err(error) = str::from_utf8(bytes) {
            let line =
                bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count() + 1;
            reader.problems.push((line as u32, "this is not UTF-8; save the file as UTF-8".into()));
        }
        let Reader { mut sections, mut problems, .. } = reader;
        match sections[0].get(VERSION_KEY).map(Json::as_u64) {
            Some(Some(VERSION)) => {}
            None if text.trim_start_matches('\u{feff}').trim().is_empty() => {}
            Some(Some(VERSION..)) => {
                problems.insert(0, (1, "a later release wrote this scene; update Floptle".into()))
            }
            _ => problems.insert(
                0,
                (1, format!("a scene starts with the line `{VERSION_KEY} = {VERSION}`")),
            ),
        }
        sections[0].remove(VERSION_KEY);
        Self { sections: sections.into_iter().map(Arc::new).collect(), problems }
    }

    /// The section with this title.
    pub fn section(&self, title: &str) -> Option<&Arc<Section>> {
        self.sections.iter().find(|it| &*it.title == title)
    }
}

/// A list inside a list starts with a number, a string or a bracket.
fn is_heading(line: &str) -> bool {
    line.strip_prefix('[')
        .is_some_and(|rest| rest.starts_with(char::is_alphabetic) && !rest.starts_with(['t', 'f']))
}

#[derive(Default)]
struct Reader {
    sections: Vec<Section>,
    problems: Vec<(u32, String)>,
    titles: BTreeSet<String>,
    /// Those of the last section.
    keys: BTreeSet<String>,
    /// Whether the last heading was refused, so that its fields go to no other node.
    is_lost: bool,
}

impl Reader {
    fn read(&mut self, line: u32, text: &str) -> Result<(), String> {
        let (key, value) = if text.is_empty() {
            return Ok(());
        } else if let Some(comment) = text.strip_prefix('#') {
            ("#".into(), comment.into())
        } else if let Some(heading) = text.strip_prefix('[') {
            self.is_lost = true;
            let (title, rest) = read_name(heading)?;
            if !rest.strip_prefix(']').is_some_and(is_blank) {
                return Err("a heading ends with `]`".into());
            } else if !self.titles.insert(title.clone()) {
                return Err(format!("there is already a [{title}]; give this one another id"));
            }
            (self.is_lost, self.keys) = (false, BTreeSet::new());
            self.sections.push(Section { title: title.into(), line, entries: Vec::new() });
            return Ok(());
        } else {
            let (key, rest) = read_name(text)?;
            let wrong = || {
                format!("`{key}` needs `=` and a value, such as 1.5, true, \"text\" or [1, 2, 3]")
            };
            let (value, rest) = rest.strip_prefix('=').and_then(read_value).ok_or_else(wrong)?;
            if !is_blank(rest) {
                return Err(wrong());
            } else if !self.is_lost && !self.keys.insert(key.clone()) {
                return Err(format!("`{key}` is given twice; keep one"));
            }
            // A comment after a field moves above it.
            self.read(line, rest.trim())?;
            (key.into(), value)
        };
        self.sections
            .last_mut()
            .filter(|_| !self.is_lost)
            .into_iter()
            .zip([(key, value)])
            .for_each(|(section, (key, value))| {
                section.entries.push(Entry { key, value, line });
            });
        Ok(())
    }
}

fn is_blank(text: &str) -> bool {
    text.trim_start().chars().next().is_none_or(|first| first == '#')
}

fn is_bare(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_-".contains(letter)
}

/// Gives a value, and what follows it.
fn read_value(text: &str) -> Option<(Json, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    Some((values.next()?.ok()?, &text[values.byte_offset()..]))
}

/// Gives a name of words with dots between them, any of which may be quoted, and what follows it.
fn read_name(mut text: &str) -> Result<(String, &str), String> {
    let mut name = String::new();
    loop {
        text = text.trim_start();
        let length = text.find(|letter| !is_bare(letter)).unwrap_or(text.len());
        match text.starts_with('"').then(|| read_value(text)).flatten() {
            Some((Json::String(word), rest)) => (name, text) = (name + &word, rest),
            _ if length > 0 => (name, text) = (name + &text[..length], &text[length..]),
            _ => return Err("this is neither a [heading] nor `name = value`".into()),
        }
        match text.trim_start().strip_prefix('.') {
            Some(rest) => (name, text) = (name + ".", rest),
            None => return Ok((name, text.trim_start())),
        }
    }
}

fn write_name<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let word = |word: &str| match !word.is_empty() && word.chars().all(is_bare) {
        true => word.into(),
        false => Json::from(word).to_string(),
    };
    words.map(word).collect::<Vec<String>>().join(".")
}

fn write_value(value: &Json) -> String {
    match value {
        Json::Array(items) => {
            format!("[{}]", items.iter().map(write_value).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.title.is_empty() {
            writeln!(f, "\n[{}]", write_name(self.title.splitn(2, '.')))?;
        }
        for Entry { key, value, .. } in &self.entries {
            if let ("#", Json::String(comment)) = (&**key, value) {
                writeln!(f, "#{comment}")?;
                continue;
            }
            let (key, text) = (write_name(key.split('.')), write_value(value));
            let Some(items) = value.as_array().filter(|_| text.len() > WIDTH) else {
                writeln!(f, "{key} = {text}")?;
                continue;
            };
            // A fixed count to a line, so that changing one item moves no other.
            let count = match &items[0] {
                Json::Number(_) => 12,
                Json::String(first) if first.len() > 12 => 1,
                _ => 4,
            };
            writeln!(f, "{key} = [")?;
            for row in items.chunks(count) {
                f.write_str("   ")?;
                row.iter().try_for_each(|item| write!(f, " {},", write_value(item)))?;
                f.write_char('\n')?;
            }
            f.write_str("]\n")?;
        }
        Ok(())
    }
}

impl fmt::Display for SceneFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{VERSION_KEY} = {VERSION}")?;
        self.sections.iter().try_for_each(|section| section.fmt(f))
    }
}
