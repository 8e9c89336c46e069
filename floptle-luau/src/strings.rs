//! Finds what a script spells out, such as the names of its files and of the calls that it makes.

use crate::tokens::{Kind, Token, tokenize};

/// A string written whole in a script.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Literal {
    /// The line, counted from 1.
    pub line: u32,
    /// Its value.
    pub text: String,
    /// The name of the function whose first argument it is, without any `table.` before it.
    pub callee: Option<String>,
}

/// The strings in single or double quotes that are not joined to anything with `..`. Those with
/// any escape but `\\` are left out.
pub fn string_literals(source: &str) -> Vec<Literal> {
    let tokens = tokenize(source);
    let is_join =
        |index: usize| tokens.get(index).is_some_and(|token| token.text.starts_with(".."));
    let whole = tokens.iter().enumerate().filter(|&(index, token)| {
        token.kind == Kind::String && !is_join(index.wrapping_sub(1)) && !is_join(index + 1)
    });
    whole
        .filter_map(|(index, token)| {
            let before = &tokens[..index];
            let name = before.iter().rev().take(2).find(|token| token.text != "(");
            let callee = name.filter(|name| name.kind == Kind::Name).map(|name| name.text.into());
            let quoted = token.text.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
            let text = quoted.replace(r"\\", r"\");
            (!quoted.replace(r"\\", "").contains('\\')).then_some(Literal {
                line: token.line,
                text,
                callee,
            })
        })
        .collect()
}

/// A name that stands for a variable, and not for a field.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct VariableRead<'a> {
    /// The line, counted from 1.
    pub line: u32,
    /// The `app` of `app.quit`.
    pub variable: &'a str,
    /// Its `quit`, if a field is read.
    pub field: Option<&'a str>,
}

/// Every place where a script may use a variable. Keywords and a table's keys are among them.
pub fn variable_reads(source: &str) -> Vec<VariableRead<'_>> {
    let tokens = tokenize(source);
    let text = |at: usize| tokens.get(at).map(|token| token.text);
    let names = tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Name);
    names
        .filter(|&(at, _)| !matches!(text(at.wrapping_sub(1)), Some("." | ":")))
        .map(|(at, token)| VariableRead {
            line: token.line,
            variable: token.text,
            field: text(at + 2).filter(|_| text(at + 1) == Some(".")),
        })
        .collect()
}

/// Whether a script finds modules as Roblox's do, from the global `script`.
pub fn uses_own_place(source: &str) -> bool {
    has_own_place(&tokenize(source))
}

pub(crate) fn has_own_place(tokens: &[Token<'_>]) -> bool {
    let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
    let mut uses = (0..tokens.len()).filter(|&at| {
        text(at) == "script" && !matches!(text(at.wrapping_sub(1)), "." | ":" | "local")
    });
    uses.any(|at| match text(at + 1) {
        "." | "[" => true,
        ":" => text(at + 3) == "(",
        _ => matches!(text(at.wrapping_sub(1)), "=") || text(at.wrapping_sub(2)) == "require",
    })
}
