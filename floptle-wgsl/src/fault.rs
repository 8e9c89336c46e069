//! Errors as the passes raise them: by byte offset, before lines are counted.

use super::ErrorKind;

/// More than this would bury the first one, and make a broken module slow to report.
const MAX_FAULTS: usize = 20;

/// A range of bytes in the author's text. A [`naga::Span`] is one in the rewritten text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub(super) fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub(super) fn len(self) -> usize {
        self.end - self.start
    }

    pub(super) fn text(self, source: &str) -> &str {
        source.get(self.start..self.end).unwrap_or_default()
    }
}

impl From<Span> for naga::Span {
    fn from(span: Span) -> Self {
        Self::from(span.start..span.end)
    }
}

#[derive(Debug)]
pub(super) struct Fault {
    pub kind: ErrorKind,
    pub span: Span,
    pub message: String,
    pub notes: Vec<(Span, String)>,
    pub cure: Option<String>,
}

impl Fault {
    pub(super) fn new(kind: ErrorKind, span: Span, message: impl Into<String>) -> Self {
        Self { kind, span, message: message.into(), notes: Vec::new(), cure: None }
    }

    pub(super) fn note(mut self, span: Span, message: impl Into<String>) -> Self {
        self.notes.push((span, message.into()));
        self
    }

    pub(super) fn cure(mut self, cure: impl Into<String>) -> Self {
        self.cure = Some(cure.into());
        self
    }
}

/// What one pass has found. As an `Err` it is never empty.
#[derive(Debug, Default)]
pub(super) struct Faults(Vec<Fault>);

impl Faults {
    pub(super) fn push(&mut self, fault: Fault) {
        let is_repeat = |old: &Fault| old.span == fault.span && old.message == fault.message;
        if !self.is_full() && !self.0.iter().any(is_repeat) {
            self.0.push(fault);
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.0.len() >= MAX_FAULTS
    }

    /// Withdraws the latest faults, as far back as they lie within `span`.
    pub(super) fn withdraw(&mut self, span: Span) {
        while self.0.pop_if(|fault| (span.start..span.end).contains(&fault.span.start)).is_some() {}
    }

    pub(super) fn finish(self) -> Result<(), Self> {
        if self.0.is_empty() { Ok(()) } else { Err(self) }
    }
}

impl From<Fault> for Faults {
    fn from(fault: Fault) -> Self {
        Self(vec![fault])
    }
}

impl IntoIterator for Faults {
    type Item = Fault;
    type IntoIter = std::vec::IntoIter<Fault>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
