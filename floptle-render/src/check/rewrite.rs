//! Respells valid WGSL that naga would misjudge, and maps naga's positions back to the author's.

use std::cmp::Reverse;

use super::fault::Span;

/// Replacements to make in the source. One that lies inside another is dropped.
#[derive(Debug, Default)]
pub(super) struct Edits(Vec<(Span, String)>);

impl Edits {
    pub(super) fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.0.push((span, text.into()));
    }

    pub(super) fn insert(&mut self, at: usize, text: &str) {
        self.replace(Span::new(at, at), text);
    }

    pub(super) fn apply(mut self, source: &str) -> (String, SourceMap) {
        // At one position, insertions go first and then the widest replacement.
        self.0.sort_by_key(|(span, _)| (span.start, span.start != span.end, Reverse(span.end)));
        let mut text = String::with_capacity(source.len());
        let mut pieces = Vec::with_capacity(self.0.len());
        let mut copied = 0;
        for (original, replacement) in self.0 {
            if original.start >= copied {
                text.push_str(&source[copied..original.start]);
                let rewritten = Span::new(text.len(), text.len() + replacement.len());
                text.push_str(&replacement);
                pieces.push(Piece { original, rewritten });
                copied = original.end;
            }
        }
        text.push_str(&source[copied..]);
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
