//! Errors as the author reads them: with a line, a quotation and a cure.

use std::fmt;

use super::fault::{Fault, Span};
use super::syntax::is_line_break;

/// A minified shader is one long line, so a quotation keeps this many characters either side.
const CONTEXT: usize = 100;
/// Messages name identifiers, and nothing limits an identifier's length.
const MAX_MESSAGE: usize = 400;

/// Why a shader was refused: one or more [`Error`]s.
///
/// `Debug` prints what `Display` does, so a failed `unwrap` in a test is readable.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", .errors.iter().map(Error::to_string).collect::<Vec<_>>().join("\n\n"))]
pub struct Report {
    errors: Vec<Error>,
}

impl Report {
    pub(super) fn new(file: &str, source: &str, faults: impl Iterator<Item = Fault>) -> Self {
        let lines = Lines::new(source);
        let errors = faults.map(|fault| {
            let Note { line, column, message, quote } = lines.note(fault.span, &fault.message);
            let notes = fault.notes.iter().map(|(span, text)| lines.note(*span, text)).collect();
            let (kind, file, cure) = (fault.kind, file.to_owned(), fault.cure);
            Error { kind, file, line, column, message, notes, cure, quote }
        });
        Self { errors: errors.collect() }
    }

    pub(super) fn at(file: &str, source: &str, [line, column]: [u32; 2], message: &str) -> Self {
        let start = Lines::new(source).starts.get(line.saturating_sub(1) as usize).copied();
        let start = start.unwrap_or(0);
        let along = source[start..].char_indices().nth(column.saturating_sub(1) as usize);
        let at = start + along.map_or(0, |it| it.0);
        let fault = Fault::new(ErrorKind::Invalid, Span::new(at, at), message);
        Self::new(file, source, [fault].into_iter())
    }

    /// The errors: at least one, and at most twenty. Mending them may uncover more.
    pub fn errors(&self) -> &[Error] {
        &self.errors
    }

    /// The error to mend first.
    pub fn first(&self) -> &Error {
        &self.errors[0]
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "\n{self}")
    }
}

/// One reason for refusal. `Display` quotes the line, then gives the notes and the cure.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    /// The sort of rule that was broken.
    pub kind: ErrorKind,
    /// The name given to [`Shader::named`](super::Shader::named), or `wgsl`.
    pub file: String,
    /// The line, counted from 1.
    pub line: u32,
    /// The column in characters, counted from 1.
    pub column: u32,
    /// What is wrong, in one line.
    pub message: String,
    /// Other places that explain it, such as where a non-uniform value came from.
    pub notes: Vec<Note>,
    /// What to change, where the message does not already say.
    pub cure: Option<String>,
    quote: String,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { file, line, column, message, quote, .. } = self;
        write!(out, "{file}:{line}:{column}: {message}\n{quote}")?;
        for Note { line, column, message, quote } in &self.notes {
            write!(out, "\n{file}:{line}:{column}: note: {message}\n{quote}")?;
        }
        self.cure.iter().try_for_each(|cure| write!(out, "\nhelp: {cure}"))
    }
}

/// A second place in the same file that bears on an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The line, counted from 1.
    pub line: u32,
    /// The column in characters, counted from 1.
    pub column: u32,
    /// What happens here.
    pub message: String,
    quote: String,
}

/// The sort of rule that an [`Error`] breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not WGSL. This includes operators mixed without parentheses.
    Syntax,
    /// A name, type, layout or stage interface is wrong.
    Invalid,
    /// A loop never ends, a function may not return, or a `continue` skips a declaration.
    ControlFlow,
    /// A constant is out of range, or a constant expression has no value.
    Constant,
    /// A function is given two ways to reach a variable that it writes.
    Aliasing,
    /// A derivative or a barrier is reached by only some invocations.
    Uniformity,
    /// The shader needs native wgpu, or a feature that not every browser and device has.
    Unportable,
    /// The module compiles, but a device with default limits cannot make a pipeline of it.
    Pipeline,
    /// The shader is larger or more deeply nested than a browser, or this check, takes.
    TooLarge,
    /// A browser may accept the shader, but naga cannot read it, and so neither can native wgpu.
    NagaLimit,
}

/// Where each line starts, by WGSL's idea of a line break.
struct Lines<'a> {
    source: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    fn new(source: &'a str) -> Self {
        let source = &source[..source.floor_char_boundary(super::syntax::MAX_SOURCE_BYTES)];
        let breaks = source.match_indices(is_line_break);
        let breaks = breaks.filter(|(at, _)| !source[*at..].starts_with("\r\n"));
        let starts = breaks.map(|(at, text)| at + text.len());
        Self { source, starts: std::iter::once(0).chain(starts).collect() }
    }

    fn note(&self, span: Span, message: &str) -> Note {
        let at = self.source.floor_char_boundary(span.start);
        let line = self.starts.partition_point(|&start| start <= at);
        let before = &self.source[self.starts[line - 1]..at];
        let column = before.chars().count();

        let shown = |c: char| if c.is_control() { ' ' } else { c };
        let before: String = before.chars().skip(column.saturating_sub(CONTEXT)).collect();
        let after = self.source[at..].chars().take_while(|&c| !is_line_break(c)).take(CONTEXT);
        let after: String = after.collect();
        let marked = after.char_indices().take_while(|(offset, _)| at + offset < span.end).count();
        let text: String = before.chars().chain(after.chars()).map(shown).collect();
        let indent = " ".repeat(column.min(CONTEXT));
        let marks = "^".repeat(marked.max(1));
        Note {
            line: line as u32,
            column: column as u32 + 1,
            message: message.chars().take(MAX_MESSAGE).map(shown).collect(),
            quote: format!("{line:>7} | {}\n{:>7} | {indent}{marks}", text.trim_end(), ""),
        }
    }
}
