//! The places at which a caret can stand.

use std::ops::Range;

use floptle_render::Rect;
use glam::Vec2;
use unicode_segmentation::UnicodeSegmentation;

use super::Field;

/// A letter with its accents, or the end of the text. Its edges are as a cluster's.
#[derive(Clone, Copy, Default)]
pub(super) struct Stop {
    start: usize,
    pub(super) line: usize,
    pub(super) leading: f32,
    trailing: f32,
}

/// In the order of the text.
pub(super) struct Stops(Vec<Stop>);

impl Stops {
    /// The letters of a ligature share its width.
    pub(super) fn new(text: &str, field: &mut Field) -> Self {
        let clusters = (field.clusters)(text);
        let letters =
            text.grapheme_indices(true).map(|(start, letter)| start..start + letter.len());
        let stop = |letter: Range<usize>| {
            let edge = |within: usize, at: usize| {
                let index = clusters.partition_point(|it| it.start <= within).saturating_sub(1);
                let own = clusters.get(index)?;
                let length = clusters.get(index + 1).map_or(0, |next| next.start - own.start);
                let share = (at.saturating_sub(own.start) as f32 / length.max(1) as f32).min(1.0);
                Some((own.line, own.leading + (own.trailing - own.leading) * share))
            };
            let (line, leading) = edge(letter.start, letter.start)?;
            let (_, trailing) = edge(letter.end - 1, letter.end)
                .filter(|end| end.0 == line)
                .unwrap_or((line, leading));
            Some(Stop { start: letter.start, line, leading, trailing })
        };
        Self(letters.chain(std::iter::once(text.len()..text.len() + 1)).filter_map(stop).collect())
    }

    pub(super) fn at(&self, byte: usize) -> Stop {
        let index = self.0.partition_point(|stop| stop.start <= byte).saturating_sub(1);
        self.0.get(index).copied().unwrap_or_default()
    }

    pub(super) fn lines(&self) -> usize {
        self.0.last().map_or(1, |last| last.line + 1)
    }

    /// Its leftmost and its rightmost edge.
    pub(super) fn extent(&self) -> [f32; 2] {
        let edges = || self.0.iter().flat_map(|stop| [stop.leading, stop.trailing]);
        [edges().fold(0.0, f32::min), edges().fold(0.0, f32::max)]
    }

    /// The byte nearest to `x` on this line, or on the last.
    pub(super) fn nearest(&self, line: usize, x: f32) -> usize {
        let own = self.0.iter().filter(|stop| stop.line == line.min(self.lines() - 1));
        let gap = |stop: &Stop| (stop.leading - x).abs();
        own.min_by(|a, b| gap(a).total_cmp(&gap(b))).map_or(0, |stop| stop.start)
    }

    pub(super) fn edge_of_line(&self, byte: usize, is_end: bool) -> usize {
        let line = self.at(byte).line;
        let mut own = self.0.iter().filter(|stop| stop.line == line);
        if is_end { own.next_back() } else { own.next() }.map_or(byte, |stop| stop.start)
    }

    /// The boxes that some bytes fill: one for each line, and more where directions are mixed.
    pub(super) fn boxes(&self, bytes: Range<usize>, origin: Vec2, height: f32) -> Vec<Rect> {
        let mut boxes: Vec<Rect> = Vec::new();
        for stop in self.0.iter().filter(|stop| bytes.contains(&stop.start)) {
            let corner =
                origin + Vec2::new(stop.leading.min(stop.trailing), stop.line as f32 * height);
            let own = Rect::new(corner.x, corner.y, (stop.trailing - stop.leading).abs(), height);
            let touches = |last: &&mut Rect| {
                last.min.y == own.min.y
                    && own.min.x.max(last.min.x) - own.max.x.min(last.max.x) < 0.5
            };
            match boxes.last_mut().filter(touches) {
                Some(last) => {
                    *last = Rect { min: last.min.min(own.min), max: last.max.max(own.max) }
                }
                None => boxes.push(own),
            }
        }
        boxes
    }
}
