//! Turns spans into glyphs, and glyphs into lines.

use std::ops::Range;

use glam::Vec2;

use super::built_in_font;
use super::fonts::{FontShaper, new_shaper};
use super::text::{Inline, Span, TextStyle};

/// Stands for a picture in the text, as Unicode intends.
const PICTURE: &str = "\u{fffc}";

/// Where a glyph's shape comes from.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Face {
    #[default]
    BuiltIn,
    /// An index into its span's fonts.
    #[cfg_attr(not(feature = "fonts"), expect(dead_code, reason = "the `fonts` part makes these"))]
    File(usize),
}

/// One glyph of a shaped paragraph. Lengths are in sizes.
#[derive(Clone, Copy, Default)]
pub(super) struct Glyph {
    pub(super) face: Face,
    pub(super) id: u32,
    pub(super) span: usize,
    /// The first byte of what it stands for, in the whole text.
    pub(super) start: usize,
    pub(super) advance: f32,
    pub(super) offset: Vec2,
    pub(super) is_space: bool,
    /// Whether it belongs with the glyph before, as an accent does.
    pub(super) joined: bool,
    pub(super) may_start_line: bool,
    /// Its embedding level, which is odd where it reads leftward.
    pub(super) level: u8,
}

/// How a glyph is drawn. Lengths are in pixels.
#[derive(Clone, Copy)]
pub(super) struct Pen {
    pub(super) size: f32,
    pub(super) weight: f32,
    /// How much it is grown all round.
    pub(super) outline: f32,
}

/// The text between two line feeds.
pub(super) struct Paragraph<'a> {
    pub(super) text: &'a str,
    /// Its first byte in the whole text.
    pub(super) start: usize,
    pub(super) spans: &'a [Span<'a>],
    /// Where each span ends in the whole text.
    span_ends: &'a [usize],
    #[cfg_attr(not(feature = "fonts"), expect(dead_code, reason = "the `fonts` part reads it"))]
    pub(super) style: &'a TextStyle<'a>,
}

impl Paragraph<'_> {
    /// A glyph that has only its place, which is this byte of the paragraph.
    pub(super) fn blank_at(&self, at: usize) -> Glyph {
        let start = self.start + at;
        let span = self.span_ends.partition_point(|&end| end <= start);
        Glyph { start, span, ..Glyph::default() }
    }

    /// Adds a character in the built-in font, or the picture that it stands for. The paragraph's
    /// own glyphs begin at `first`.
    pub(super) fn add(&self, character: char, blank: Glyph, glyphs: &mut Vec<Glyph>, first: usize) {
        match self.spans[blank.span].content {
            Inline::Picture(_, width) => glyphs.push(Glyph { advance: width.max(0.0), ..blank }),
            Inline::Text(_) => built_in_font::shape(character, blank, glyphs, first),
        }
    }

    /// With no font file, text reads rightward and breaks at spaces.
    fn shape_plainly(&self, glyphs: &mut Vec<Glyph>) {
        let first = glyphs.len();
        for (at, character) in self.text.char_indices() {
            let is_after_space = glyphs[first..].last().is_some_and(|last| last.is_space);
            let may_start_line = is_after_space && !is_breaking_space(character);
            self.add(character, Glyph { may_start_line, ..self.blank_at(at) }, glyphs, first);
        }
    }
}

pub(super) fn is_breaking_space(character: char) -> bool {
    character.is_whitespace() && !matches!(character, '\u{a0}' | '\u{2007}' | '\u{202f}')
}

pub(super) struct Line {
    /// From left to right. The spaces at which it broke come after these.
    pub(super) glyphs: Range<usize>,
    /// In sizes.
    pub(super) width: f32,
    /// Where its paragraph ends in the text, if it is the last line of that.
    pub(super) end: Option<usize>,
    pub(super) is_leftward: bool,
}

pub(super) struct Typesetter {
    pub(super) shaper: Option<Box<dyn FontShaper>>,
    pub(super) glyphs: Vec<Glyph>,
    pub(super) lines: Vec<Line>,
    text: String,
    span_ends: Vec<usize>,
}

impl Default for Typesetter {
    fn default() -> Self {
        let (glyphs, lines, text, span_ends) = Default::default();
        Self { shaper: new_shaper(), glyphs, lines, text, span_ends }
    }
}

impl Typesetter {
    /// Fills `glyphs` and `lines`, and gives the size of the whole.
    pub(super) fn set(&mut self, spans: &[Span], style: &TextStyle) -> Vec2 {
        let Self { shaper, glyphs, lines, text: whole, span_ends } = self;
        glyphs.clear();
        lines.clear();
        whole.clear();
        span_ends.clear();
        for span in spans {
            whole.push_str(if let Inline::Text(text) = span.content { text } else { PICTURE });
            span_ends.push(whole.len());
        }
        let has_fonts = spans.iter().any(|span| !span.fonts.unwrap_or(style.fonts).is_empty());
        let mut shaper = shaper.as_mut().filter(|_| has_fonts);
        let room = style.wrap.map_or(f32::INFINITY, |width| width / style.size);
        let (mut start, mut widest) = (0, 0.0_f32);
        for piece in whole.split_inclusive('\n') {
            let text = piece.trim_end_matches(['\r', '\n']);
            let paragraph = Paragraph { text, start, spans, span_ends, style };
            let (mut first, mut is_leftward) = (glyphs.len(), false);
            match &mut shaper {
                Some(shaper) => is_leftward = shaper.shape(&paragraph, glyphs),
                None => paragraph.shape_plainly(glyphs),
            }
            loop {
                let (length, skipped) = first_line(&glyphs[first..], room);
                let own = first..first + length;
                let width = glyphs[own.clone()].iter().map(|glyph| glyph.advance).sum();
                shaper.iter().for_each(|shaper| shaper.reorder(&mut glyphs[own.clone()]));
                first += length + skipped;
                let end = (first == glyphs.len()).then_some(start + text.len());
                lines.push(Line { glyphs: own, width, end, is_leftward });
                widest = widest.max(width);
                if end.is_some() {
                    break;
                }
            }
            start += piece.len();
        }
        Vec2::new(widest, lines.len() as f32 * style.line_height) * style.size
    }
}

/// How many glyphs fit on a line, and how many spaces after them are dropped.
fn first_line(glyphs: &[Glyph], room: f32) -> (usize, usize) {
    let mut width = 0.0;
    let overflow = glyphs.iter().enumerate().position(|(index, glyph)| {
        width += glyph.advance;
        // The margin lets text fit the width that it was measured at.
        width > room + 1e-3 && index > 0 && !glyph.is_space && !glyph.joined
    });
    let Some(overflow) = overflow else { return (glyphs.len(), 0) };
    let next = glyphs[..=overflow].iter().rposition(|glyph| glyph.may_start_line).unwrap_or(0);
    match glyphs[..next].iter().rposition(|glyph| !glyph.is_space) {
        Some(last) => (last + 1, next - last - 1),
        None => (overflow, 0),
    }
}

#[cfg(test)]
#[cfg(not(target_family = "wasm"))]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn wrapping_loses_only_spaces_and_keeps_to_the_width(
            text in "[a-zÅéЖ❤ \t\r\n]{0,60}",
            wrap in 30.0..200.0_f32,
        ) {
            let mut typesetter = Typesetter::default();
            let style = TextStyle { wrap: Some(wrap), ..TextStyle::default() };
            typesetter.set(&[text[..].into()], &style);
            let mut marks = 0;
            for line in &typesetter.lines {
                let glyphs = &typesetter.glyphs[line.glyphs.clone()];
                let end = glyphs.iter().rposition(|glyph| !glyph.is_space).map_or(0, |at| at + 1);
                let width: f32 = glyphs[..end].iter().map(|glyph| glyph.advance).sum();
                prop_assert!(width * 20.0 <= wrap + 0.1);
                marks += glyphs.iter().filter(|glyph| !glyph.is_space).count();
            }
            prop_assert_eq!(marks, text.chars().filter(|c| !c.is_whitespace()).count());
        }
    }
}
