//! Finds the lines that assign to a component of a field, as in `node.pos.x = 5`.
//!
//! Reading `node.pos` makes a copy, so `local p = node.pos; p.x = 5` leaves the node alone. At run
//! time the two forms look the same. Only the source tells them apart, so the compiler notes the
//! first form, and a vector read on such a line carries the write back to its object.

use crate::expression::Expression;
use crate::tokens::{Kind, Token, bracketed, quoted_name};

/// The component writes of one file, sorted.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct ComponentWrites(pub(crate) Vec<ComponentWrite>);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ComponentWrite {
    /// A line that Luau may give for the reading of the field.
    pub(crate) read_on: u32,
    /// The line that Luau gives for the assignment: the first of its target.
    pub(crate) written_on: u32,
    pub(crate) field: String,
}

impl ComponentWrite {
    fn is_to(&self, field: &str) -> bool {
        self.field == field || self.field == ANY
    }
}

impl ComponentWrites {
    pub(crate) fn find(source: &str, tokens: &[Token<'_>]) -> Self {
        let mut writes = Vec::new();
        for at in 1..tokens.len() {
            let Some((field, after)) = index(tokens, at) else { continue };
            let after = after + wrappers_length(&tokens[after..]);
            let Some((component, end)) = index(tokens, after) else { continue };
            let is_component = matches!(component, ANY | "x" | "y" | "z" | "X" | "Y" | "Z");
            if is_component && is_assigned(&tokens[end..]) {
                let first = Expression::before(source, tokens, end).map_or(at - 1, |it| it.first);
                let written_on = tokens[first].line;
                let write = |token: &Token<'_>| ComponentWrite {
                    read_on: token.line,
                    written_on,
                    field: field.to_owned(),
                };
                writes.extend(tokens[first..after].iter().map(write));
            }
        }
        let mut found = Self::default();
        found.merge(Self(writes));
        found
    }

    pub(crate) fn merge(&mut self, other: Self) {
        // They come nearly in order, and a sort would add 10 KB to a page.
        for write in other.0 {
            if let Err(place) = self.0.binary_search(&write) {
                self.0.insert(place, write);
            }
        }
    }

    /// Whether any line may assign to a component of `field`.
    pub(crate) fn mentions(&self, field: &str) -> bool {
        self.0.iter().any(|write| write.is_to(field))
    }

    /// The line that assigns to a component of `field` as read on `line`, if one does.
    pub(crate) fn written_on(&self, line: u32, field: &str) -> Option<u32> {
        let from_line = &self.0[self.0.partition_point(|write| write.read_on < line)..];
        let on_line = from_line.iter().take_while(|write| write.read_on == line);
        on_line.filter(|write| write.is_to(field)).map(|write| write.written_on).last()
    }
}

/// Stands for a key that is worked out at run time, as in `node.pos[axis]`.
const ANY: &str = "*";

/// The key of the `.name` or `[key]` at `at`, and the place of the token after it.
fn index<'a>(tokens: &[Token<'a>], at: usize) -> Option<(&'a str, usize)> {
    match tokens.get(at..)? {
        [dot, name, ..] if dot.text == "." && name.kind == Kind::Name => Some((name.text, at + 2)),
        [open, key, close, ..] if (open.text, key.kind, close.text) == ("[", Kind::String, "]") => {
            Some((quoted_name(key.text).unwrap_or(ANY), at + 3))
        }
        rest @ [open, ..] if open.text == "[" => Some((ANY, at + bracketed(near(rest))?)),
        _ => None,
    }
}

/// How many tokens close the parentheses and casts round an operand, as `:: any)` does.
fn wrappers_length(rest: &[Token<'_>]) -> usize {
    let (rest, mut length) = (near(rest), 0);
    loop {
        let mut depth = 0;
        let closes = |token: &Token<'_>| {
            depth += token.nesting();
            depth < 0
        };
        let is_wrapper = rest.get(length).is_some_and(|next| matches!(next.text, ")" | "::"));
        match is_wrapper.then(|| rest[length..].iter().position(closes)).flatten() {
            Some(close) => length += close + 1,
            None => return length,
        }
    }
}

/// Whether `rest` is `= ...`, or further targets and then that, as in `, b.y = 1, 2`.
fn is_assigned(rest: &[Token<'_>]) -> bool {
    if rest.first().is_none_or(|next| next.text != ",") {
        return rest.first().is_some_and(Token::assigns);
    }
    let mut rest = near(rest);
    loop {
        let length = match rest {
            [equals, ..] if equals.text == "=" => return true,
            [lead, name, ..] if matches!(lead.text, "," | "." | ":") && name.kind == Kind::Name => {
                Some(2)
            }
            [comma, ..] if comma.text == "," => Some(1),
            _ => suffix_length(rest),
        };
        let Some(length) = length else { return false };
        rest = &rest[length..];
    }
}

/// How many tokens the index, the arguments or the `<<types>>` at the start of `rest` take.
fn suffix_length(rest: &[Token<'_>]) -> Option<usize> {
    match rest {
        [text, ..] if text.kind == Kind::String => Some(1),
        [first, second, ..] if first.nesting() > 0 || [first.text, second.text] == ["<"; 2] => {
            bracketed(rest)
        }
        _ => None,
    }
}

/// As much of `rest` as a search looks at, so that no file makes the searches quadratic.
fn near<'t, 'a>(rest: &'t [Token<'a>]) -> &'t [Token<'a>] {
    &rest[..rest.len().min(256)]
}
