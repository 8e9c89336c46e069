//! Finds the operand that ends or starts at a token: a name with its fields, indexes and calls.

use crate::tokens::{Kind, Token, bracketed};

pub(crate) struct Expression<'a> {
    /// As it is written.
    pub(crate) text: &'a str,
    /// The names of the `a.b.c` that it starts with.
    pub(crate) path: Vec<&'a str>,
    /// Whether it is nothing but that path.
    pub(crate) is_path: bool,
    /// The place of its first token.
    pub(crate) first: usize,
}

/// A longer operand is no help in a message, and the limit keeps each search short.
const MOST_TOKENS: usize = 64;

impl<'a> Expression<'a> {
    /// The operand whose last token is just before `end`.
    pub(crate) fn before(source: &'a str, tokens: &[Token<'a>], end: usize) -> Option<Self> {
        // The start found so far. A `(` is one unless what lies before it turns out to be a callee.
        let (mut first, mut start) = (end, None);
        while first > 0 && end - first < MOST_TOKENS {
            first -= 1;
            let named = tokens[first].kind == Kind::Name;
            if tokens[first].nesting() < 0 {
                let backwards = tokens[..=first].iter().rev().take(MOST_TOKENS);
                let Some(length) = bracketed(backwards) else { break };
                first -= length - 1;
            } else if !named && tokens[first].kind != Kind::String {
                break;
            }
            match first.checked_sub(1).map(|previous| &tokens[previous]) {
                Some(previous) if named && matches!(previous.text, "." | ":") => first -= 1,
                _ if named => return Some(Self::new(source, tokens, first, end)),
                previous => {
                    start = Some(first).filter(|_| tokens[first].text == "(").or(start);
                    if !previous.is_some_and(|it| ends_operand(it) || it.text == "}") {
                        break;
                    }
                }
            }
        }
        start.map(|first| Self::new(source, tokens, first, end))
    }

    /// The operand whose first token is at `first`.
    pub(crate) fn at(source: &'a str, tokens: &[Token<'a>], first: usize) -> Option<Self> {
        let start = tokens.get(first).filter(|t| t.kind == Kind::Name || t.text == "(")?;
        let mut end = first + usize::from(start.kind == Kind::Name);
        while end - first < MOST_TOKENS {
            end += match &tokens[end..] {
                [dot, name, ..] if matches!(dot.text, "." | ":") && name.kind == Kind::Name => 2,
                rest @ [open, ..] if open.nesting() > 0 => {
                    bracketed(rest.iter().take(MOST_TOKENS))?
                }
                [text, ..] if text.kind == Kind::String => 1,
                _ => return Some(Self::new(source, tokens, first, end)),
            };
        }
        None
    }

    fn new(source: &'a str, tokens: &[Token<'a>], first: usize, end: usize) -> Self {
        let own = &tokens[first..end];
        let plain = own.iter().take_while(|t| t.kind == Kind::Name || t.text == ".").count();
        Self {
            text: &source[tokens[first].start..tokens[end - 1].end()],
            path: own[..plain].iter().step_by(2).map(|name| name.text).collect(),
            is_path: plain == own.len(),
            first,
        }
    }
}

/// Whether a bracket or a string after this token can index or call something.
pub(crate) fn ends_operand(token: &Token<'_>) -> bool {
    matches!(token.kind, Kind::Name | Kind::String) || matches!(token.text, ")" | "]")
}
