//! Respells valid WGSL that naga would misjudge, and maps naga's positions back to the author's.

use std::cmp::Reverse;

use super::fault::Span;

/// Changes to make to the source.
#[derive(Debug, Default)]
pub(super) struct Edits {
    /// One that lies inside another is dropped.
    replacements: Vec<(Span, String)>,
    appendices: Vec<(Span, String)>,
}

impl Edits {
    pub(super) fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.replacements.push((span, text.into()));
    }

    pub(super) fn insert(&mut self, at: usize, text: &str) {
        self.replace(Span::new(at, at), text);
    }

    /// Adds `text` at the end. An error in it is reported at `blamed`.
    pub(super) fn append(&mut self, blamed: Span, text: String) {
        self.appendices.push((blamed, text));
    }

    pub(super) fn apply(mut self, source: &str) -> (String, SourceMap) {
        // At one position, insertions go first and then the widest replacement.
        self.replacements
            .sort_by_key(|(span, _)| (span.start, span.start != span.end, Reverse(span.end)));
        let mut text = String::with_capacity(source.len());
        let mut pieces = Vec::with_capacity(self.replacements.len());
        let mut add = |untouched: &str, original, replacement: &str| {
            text.push_str(untouched);
            let rewritten = Span::new(text.len(), text.len() + replacement.len());
            text.push_str(replacement);
            pieces.push(Piece { original, rewritten });
        };
        let mut copied = 0;
        for (original, replacement) in self.replacements {
            if original.start >= copied {
                add(&source[copied..original.start], original, &replacement);
                copied = original.end;
            }
        }
        add(&source[copied..], Span::new(source.len(), source.len()), "");
        self.appendices.iter().for_each(|(blamed, appendix)| add("", *blamed, appendix));
        (text, SourceMap(pieces))
    }
}

struct Piece {
    original: Span,
    rewritten: Span,
}

/// The replacements that were made, in order.
pub(super) struct SourceMap(Vec<Piece>);

impl SourceMap {
    /// The author's text for `span`. An end that falls in a replacement widens to all of it.
    pub(super) fn original(&self, span: naga::Span) -> Span {
        let range = span.to_range().unwrap_or_default();
        Span::new(self.offset(range.start, |it| it.start), self.offset(range.end, |it| it.end))
    }

    fn offset(&self, at: usize, edge: fn(Span) -> usize) -> usize {
        match self.0[..self.0.partition_point(|piece| piece.rewritten.start < at)].last() {
            None => at,
            Some(piece) if at < piece.rewritten.end => edge(piece.original),
            Some(piece) => piece.original.end + (at - piece.rewritten.end),
        }
    }
}
