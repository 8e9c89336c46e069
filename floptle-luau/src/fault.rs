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
    /// How many times it has happened.
    pub count: u64,
}

impl Fault {
    /// A fault that has happened once, for [`Host::report`](crate::Host::report).
    pub fn new(kind: FaultKind, place: Location, message: impl Into<String>) -> Self {
        let Location { file, line } = place;
        let message = message.into();
        let raised = message.clone();
        Self { kind, file, line, column: None, message, raised, quote: None, count: 1 }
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
        match &self.quote {
            Some(quote) => write!(f, "\n{:>5} | {quote}", self.line),
            None => Ok(()),
        }
    }
}
