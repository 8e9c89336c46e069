//! Splits text into tokens, and decides which `<` and `>` enclose template lists.

use super::numbers;
use crate::ErrorKind;
use crate::fault::{Fault, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Word,
    Number,
    Symbol,
    TemplateStart,
    TemplateEnd,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    start: u32,
}

impl Token<'_> {
    pub(super) fn span(self) -> Span {
        Span::new(self.start as usize, self.start as usize + self.text.len())
    }
}

pub(crate) fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\u{200e}' | '\u{200f}') || is_line_break(c)
}

/// Which characters beyond ASCII may stand in a name is left for naga to say.
fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !(c.is_ascii() || is_blank(c))
}

/// Returns the tokens of `source`, the last of them [`TokenKind::End`].
pub(super) fn tokenize(source: &str) -> Result<Vec<Token<'_>>, Fault> {
    let fault = |at, message: &str| Fault::new(ErrorKind::Syntax, Span::new(at, at + 1), message);
    if let Some(at) = source.find('\0') {
        return Err(fault(at, "a shader cannot hold a null character"));
    }
    let mut tokens = Vec::with_capacity(source.len() / 4);
    let mut templates = Templates::default();
    let mut rest = source;
    loop {
        rest = rest.trim_start_matches(is_blank);
        let at = source.len() - rest.len();
        let (kind, length) = match rest.as_bytes() {
            [] => break,
            [b'/', b'/', ..] => {
                rest = rest.trim_start_matches(|c| !is_line_break(c));
                continue;
            }
            [b'/', b'*', ..] => {
                rest = after_comment(rest).ok_or_else(|| fault(at, "this comment has no `*/`"))?;
                continue;
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                (TokenKind::Number, numbers::length(rest))
            }
            [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => {
                (TokenKind::Word, rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()))
            }
            [b'>', ..] if templates.close(&mut tokens) => (TokenKind::TemplateEnd, 1),
            symbol => (TokenKind::Symbol, symbol_length(symbol)),
        };
        let (text, after) = rest.split_at(length);
        if kind == TokenKind::Symbol {
            templates.pass(text, &tokens);
        }
        tokens.push(Token { kind, text, start: at as u32 });
        rest = after;
    }
    let start = tokens.last().map_or(0, |last| last.span().end as u32);
    tokens.push(Token { kind: TokenKind::End, text: "", start });
    Ok(tokens)
}

fn symbol_length(text: &[u8]) -> usize {
    match text {
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [first @ (b'<' | b'>' | b'&' | b'|' | b'+' | b'-'), second, ..] if first == second => 2,
        [first, b'=', ..] if b"<>=!+-*/%&|^".contains(first) => 2,
        [b'-', b'>', ..] => 2,
        _ => 1,
    }
}

/// What follows the block comment that opens `text`. Block comments nest.
fn after_comment(text: &str) -> Option<&str> {
    let (mut depth, mut at) = (1_usize, 2);
    while depth > 0 {
        (depth, at) = match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth + 1, at + 2),
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(&text[at..])
}

/// Each `<` that follows a name and may yet meet its `>`.
#[derive(Default)]
struct Templates {
    /// The token's index, and how many brackets were open around it.
    candidates: Vec<(usize, usize)>,
    brackets: usize,
}

impl Templates {
    fn pass(&mut self, symbol: &str, before: &[Token]) {
        match symbol.as_bytes() {
            b"<" => {
                let is_name = |last: &Token| {
                    last.kind == TokenKind::Word && !matches!(last.text, "true" | "false")
                };
                if before.last().is_some_and(is_name) {
                    self.candidates.push((before.len(), self.brackets));
                }
            }
            b"(" | b"[" => self.brackets += 1,
            b")" | b"]" => {
                self.abandon_innermost();
                self.brackets = self.brackets.saturating_sub(1);
            }
            b"&&" | b"||" => self.abandon_innermost(),
            b"==" | b"!=" | b"<=" | b">=" => {}
            b";" | b"{" | b":" | [.., b'='] => {
                self.candidates.clear();
                self.brackets = 0;
            }
            _ => {}
        }
    }

    fn abandon_innermost(&mut self) {
        while self.candidates.pop_if(|(_, brackets)| *brackets >= self.brackets).is_some() {}
    }

    /// Pairs a `>` with its `<`, if it has one.
    fn close(&mut self, tokens: &mut [Token]) -> bool {
        let opener = self.candidates.pop_if(|(_, brackets)| *brackets == self.brackets);
        opener.inspect(|&(index, _)| tokens[index].kind = TokenKind::TemplateStart).is_some()
    }
}
