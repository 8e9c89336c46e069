//! A script's plain data, owned by Rust.

use std::cmp::Ordering;

use glam::DVec3;

use crate::convert::plain_nan;
use crate::{FromScript, ScriptError, ScriptResult, Value};

/// A copy of a script's value that can be stored or sent, and given back exactly.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Data {
    /// `nil`
    #[default]
    Nil,
    /// `true` or `false`
    Bool(bool),
    /// Any number, NaN and the infinities too.
    Number(f64),
    /// A string, which need not be UTF-8.
    Text(Vec<u8>),
    /// A vector of either kind.
    Vector(DVec3),
    /// Keys and values, sorted by key when read from a script. A key is a boolean, a number other
    /// than NaN, or a string. Metatables are left behind.
    ///
    /// Text under the key nil is a note. No script sees it, and it stays with the table for
    /// [`Noted`] to read. A note that names one of the host's [kinds of table](crate::Host::add_table_kind)
    /// is always read, and gives the table that kind's metatable.
    Table(Vec<(Data, Data)>),
}

/// Reads a value as [`Data`] does, with the note of each table that has one as its last entry.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Noted(pub Data);

/// One reading of a script's value.
struct Copying {
    text_left: usize,
    keeps_notes: bool,
}

impl Data {
    /// How deeply tables may nest. A table that holds itself reaches this.
    pub const MAX_DEPTH: usize = 64;

    /// How many bytes of strings one value may hold.
    pub const MAX_TEXT: usize = 64 << 20;

    /// A table of `items`, numbered from 1.
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::Table((1..).map(|index: u32| Self::Number(index.into())).zip(items).collect())
    }

    /// A table with these names as its keys.
    pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Table(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }

    /// Whether it can be a key of [`Data::Table`].
    pub fn is_key(&self) -> bool {
        matches!(self, Self::Bool(_) | Self::Text(_))
            || matches!(self, Self::Number(n) if !n.is_nan())
    }

    fn copy(value: Value<'_>, depth: usize, copying: &mut Copying) -> ScriptResult<Self> {
        if let Some(bytes) = value.as_bytes() {
            let too_long = || ScriptError::new("it holds over 64 MiB of strings");
            copying.text_left = copying.text_left.checked_sub(bytes.len()).ok_or_else(too_long)?;
            return Ok(Self::Text(bytes.into()));
        }
        let simple = (value.is_nil().then_some(Self::Nil))
            .or_else(|| value.as_bool().map(Self::Bool))
            .or_else(|| value.as_number().map(plain_nan).map(Self::Number))
            .or_else(|| value.as_vector().map(|vector| Self::Vector(vector.map(plain_nan))));
        if let Some(simple) = simple {
            return Ok(simple);
        }

        let entries = value.entries("a number, string, boolean, vector or table")?;
        if depth == Self::MAX_DEPTH {
            return Err(ScriptError::new("its tables nest over 64 deep, or one holds itself"));
        }
        let mut table = Vec::with_capacity(entries.len());
        for (key, item) in entries {
            let copied = Self::copy(key, Self::MAX_DEPTH, copying).ok().filter(Self::is_key);
            let copied = copied.ok_or_else(|| key.mismatch("numbers or strings as keys"))?;
            table.push((copied, Self::copy(item, depth + 1, copying)?));
        }
        table.sort_by(|a, b| a.0.key_order(&b.0));
        if let Some(note) = value.note(copying.keeps_notes)? {
            table.push((Self::Nil, Self::copy(note, depth, copying)?));
        }
        Ok(Self::Table(table))
    }

    fn key_order(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.total_cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Number(_), _) | (_, Self::Bool(_)) => Ordering::Less,
            _ => Ordering::Greater,
        }
    }
}

impl From<&str> for Data {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl FromScript<'_> for Data {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        Self::copy(value, 0, &mut Copying { text_left: Self::MAX_TEXT, keeps_notes: false })
    }
}

impl FromScript<'_> for Noted {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        Data::copy(value, 0, &mut Copying { text_left: Data::MAX_TEXT, keeps_notes: true })
            .map(Self)
    }
}
