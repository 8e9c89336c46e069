//! What went wrong in a script, as a value for the host to show.

use std::fmt;

/// A line of a script.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Location {
    /// The name that the script or module was loaded under.
    pub file: String,
    /// The line, counted from 1, or 0 where no line is to blame.
    pub line: u32,
}

/// One call on the way to a [`Fault`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct StackFrame {
    /// The line that the function had reached.
    pub place: Location,
    /// The function's name, which is empty if it has none.
    pub function: String,
}

/// The kinds of [`Fault`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// The file is neither valid Luau nor bytecode that this host can run.
    Load,
    /// A callback raised an error. It will be called again.
    Error,
    /// A callback ran past [`Limits::call_time`](crate::Limits::call_time).
    Timeout,
    /// The heap reached [`Limits::heap_bytes`](crate::Limits::heap_bytes).
    Memory,
    /// Calls nested past [`Limits::call_depth`](crate::Limits::call_depth).
    Recursion,
    /// Nothing failed, but the author should know.
    Warning,
}

/// A fault in a script. Its `Display` is ready for a terminal:
///
/// ```text
/// main.luau:7: `node.postion` is nil, and `.x` was read from it; did you mean `pos`?
///     7 | local x = node.postion.x
///     in steer, at main.luau:7
///     in update, at main.luau:12
/// ```
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct Fault {
    /// What kind of fault it is.
    pub kind: FaultKind,
    /// The script or module.
    pub file: String,
    /// The line, counted from 1, or 0 where no line is to blame.
    pub line: u32,
    /// The column in characters, counted from 1. Only a [`FaultKind::Load`] has one.
    pub column: Option<u32>,
    /// The cause, and the cure where it is known.
    pub message: String,
    /// The message as it was raised, before any explaining. Unlike [`Self::message`] it is the same
    /// from source and from bytecode, so it is the one to pass on to a script.
    pub raised: String,
    /// The text of the line, if the host has the source.
    pub quote: Option<String>,
    /// The calls that first led to it, from the innermost, across coroutines. Of a very deep stack
    /// there are both ends, with a frame of no file between them.
    pub stack: Vec<StackFrame>,
    /// How many times it has happened.
    pub count: u64,
}

impl Fault {
    /// A fault that has happened once, for [`Host::report`](crate::Host::report).
    pub fn new(kind: FaultKind, place: Location, message: impl Into<String>) -> Self {
        let Location { file, line } = place;
        let message = message.into();
        let raised = message.clone();
        Self {
            kind,
            file,
            line,
            column: None,
            message,
            raised,
            quote: None,
            stack: Vec::new(),
            count: 1,
        }
    }

    /// Whether the script did nothing wrong, so that a run may still count as a success.
    pub fn is_warning(&self) -> bool {
        self.kind == FaultKind::Warning
    }

    /// Quotes the fault's line from `source`.
    pub(crate) fn quoting(mut self, source: &str) -> Self {
        /// A minified script is all one line.
        const LONGEST_QUOTE: usize = 160;

        let text = self.line.checked_sub(1).and_then(|index| source.lines().nth(index as usize));
        self.quote = text.map(str::trim).filter(|text| !text.is_empty()).map(|text| {
            match text.char_indices().nth(LONGEST_QUOTE) {
                Some((end, _)) => format!("{}...", &text[..end]),
                None => text.to_owned(),
            }
        });
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, self.column) {
            _ if self.file.is_empty() => {}
            (0, _) => write!(f, "{}: ", self.file)?,
            (line, None) => write!(f, "{}:{line}: ", self.file)?,
            (line, Some(column)) => write!(f, "{}:{line}:{column}: ", self.file)?,
        }
        if self.is_warning() {
            f.write_str("warning: ")?;
        }
        f.write_str(&self.message)?;
        if self.count > 1 {
            write!(f, " ({} times)", self.count)?;
        }
        if let Some(quote) = &self.quote {
            write!(f, "\n{:>5} | {quote}", self.line)?;
        }
        let is_here = |it: &StackFrame| it.place.line == self.line && it.place.file == self.file;
        if matches!(&self.stack[..], [only] if is_here(only)) {
            return Ok(());
        }
        self.stack.iter().try_for_each(|StackFrame { place: Location { file, line }, function }| {
            match (file.is_empty(), function.is_empty()) {
                (true, _) => f.write_str("\n    and more calls"),
                (_, true) => write!(f, "\n    at {file}:{line}"),
                _ => write!(f, "\n    in {function}, at {file}:{line}"),
            }
        })
    }
}
