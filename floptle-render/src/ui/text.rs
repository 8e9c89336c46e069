//! Lays text out in lines.

use std::ops::Range;

use glam::Vec2;

use super::fonts::{Font, Shaper};
use super::{BoxStyle, Kind, Rect, Ui, built_in_font};
use crate::Color;

/// Larger text is drawn at this many pixels and then enlarged.
const LARGEST_DRAWN: f32 = 192.0;
/// A glyph that claims to be more than this many sizes across is damaged, and is not drawn.
pub(super) const WIDEST_GLYPH: f32 = 5.0;
/// How far below the middle of a line its baseline is, in sizes.
const BASELINE: f32 = 0.33;

/// Which point of each line lies at the text's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Align {
    /// Its left end.
    #[default]
    Left,
    /// Its middle.
    Center,
    /// Its right end.
    Right,
}

/// How text is set. The default is white, 20 units high, in the built-in font.
#[derive(Clone, Copy, Debug)]
pub struct TextStyle<'a> {
    /// Each character comes from the first of these that has it, or else from the built-in font,
    /// which covers ASCII and the accented letters of western Europe.
    pub fonts: &'a [Font],
    /// The font's size.
    pub size: f32,
    /// The distance from one line to the next, in sizes.
    pub line_height: f32,
    /// The colour.
    pub color: Color,
    /// How lines sit at the position.
    pub align: Align,
    /// The width past which a line breaks, at a space if it has one.
    pub wrap: Option<f32>,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Default for TextStyle<'_> {
    fn default() -> Self {
        let (color, align) = (Color::WHITE, Align::Left);
        Self {
            fonts: &[],
            size: 20.0,
            line_height: 1.25,
            color,
            align,
            wrap: None,
            _more: crate::More::NONE,
        }
    }
}

/// One glyph of a shaped paragraph. Lengths are in sizes.
#[derive(Clone, Copy, Default)]
pub(super) struct Glyph {
    /// An index into the style's fonts, or `None` for the built-in one.
    pub(super) font: Option<usize>,
    pub(super) id: u32,
    /// What takes its place where it reads leftward, as for a bracket.
    pub(super) mirrored: Option<u32>,
    pub(super) advance: f32,
    pub(super) offset: Vec2,
    pub(super) is_space: bool,
    /// Whether it belongs with the glyph before, as an accent does.
    pub(super) joined: bool,
    /// `None` where it takes its direction from its neighbours, as punctuation does.
    pub(super) right_to_left: Option<bool>,
    /// A number reads rightward, but does not decide how its paragraph reads.
    pub(super) is_digit: bool,
}

#[derive(Default)]
pub(super) struct Typesetter {
    shaper: Shaper,
    /// The whole text. Each line's part is in order from left to right.
    glyphs: Vec<Glyph>,
    lines: Vec<Range<usize>>,
}

impl Typesetter {
    /// Fills `glyphs` and `lines`, and gives the size of the whole.
    fn set(&mut self, text: &str, style: &TextStyle) -> Vec2 {
        self.glyphs.clear();
        self.lines.clear();
        let room = style.wrap.map_or(f32::INFINITY, |width| width / style.size);
        for paragraph in text.trim_start_matches('\u{feff}').lines() {
            let mut start = self.glyphs.len();
            self.shaper.shape(paragraph, style.fonts, &mut self.glyphs);
            let backward = reads_backward(&self.glyphs[start..]);
            loop {
                let (length, skipped) = first_line(&self.glyphs[start..], room);
                reorder(&mut self.glyphs[start..start + length], backward);
                self.lines.push(start..start + length);
                start += length + skipped;
                if start == self.glyphs.len() {
                    break;
                }
            }
        }
        let widest = self.lines.iter().map(|line| self.width(line)).fold(0.0, f32::max);
        Vec2::new(widest, self.lines.len() as f32 * style.line_height) * style.size
    }

    fn width(&self, line: &Range<usize>) -> f32 {
        self.glyphs[line.clone()].iter().map(|glyph| glyph.advance).sum()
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
    let after_space =
        glyphs[..overflow].iter().rposition(|glyph| glyph.is_space).map_or(0, |at| at + 1);
    match glyphs[..after_space].iter().rposition(|glyph| !glyph.is_space) {
        Some(last) => (last + 1, after_space - last - 1),
        None => (overflow, 0),
    }
}

/// A paragraph's first letter decides which way it reads.
fn reads_backward(paragraph: &[Glyph]) -> bool {
    paragraph.iter().filter(|it| !it.is_digit).find_map(|it| it.right_to_left).unwrap_or(false)
}

/// Puts a line in the order in which it is seen. Runs that read the other way keep their own order.
fn reorder(line: &mut [Glyph], backward: bool) {
    let mut at = 0;
    while let Some(skip) = line[at..].iter().position(|g| g.right_to_left == Some(!backward)) {
        let rest = &mut line[at + skip..];
        let stop =
            rest.iter().position(|g| g.right_to_left == Some(backward)).unwrap_or(rest.len());
        let length =
            rest[..stop].iter().rposition(|g| g.right_to_left.is_some()).map_or(1, |at| at + 1);
        reverse_clusters(&mut rest[..length]);
        at += skip + length;
    }
    if backward {
        reverse_clusters(line);
    }
}

fn reverse_clusters(glyphs: &mut [Glyph]) {
    glyphs.chunk_by_mut(|_, next| next.joined).for_each(<[Glyph]>::reverse);
    glyphs.reverse();
    for glyph in glyphs {
        glyph.mirrored = glyph.mirrored.map(|twin| std::mem::replace(&mut glyph.id, twin));
    }
}

impl Ui {
    /// The width and height that [`Ui::text`] would take.
    pub fn measure(&mut self, text: &str, style: &TextStyle) -> Vec2 {
        self.typesetter.set(text, style)
    }

    /// Adds text whose first line's top is at `position`, and gives its width and height.
    pub fn text(&mut self, position: Vec2, text: &str, style: &TextStyle) -> Vec2 {
        let extent = self.typesetter.set(text, style);
        let (corner, size) = (position * self.scale, style.size * self.scale);
        if !(size >= 1.0 && size.is_finite()) {
            return extent;
        }
        let anchor = match style.align {
            Align::Left => 0.0,
            Align::Center => 0.5,
            Align::Right => 1.0,
        };
        for index in 0..self.typesetter.lines.len() {
            let line = self.typesetter.lines[index].clone();
            let baseline = (index as f32 + 0.5) * style.line_height + BASELINE;
            let mut pen = Vec2::new(-self.typesetter.width(&line) * anchor, baseline);
            for at in line {
                let glyph = self.typesetter.glyphs[at];
                self.add_glyph(glyph, corner + (pen + glyph.offset) * size, size, style);
                pen.x += glyph.advance;
            }
        }
        extent
    }

    fn add_glyph(&mut self, glyph: Glyph, pen: Vec2, size: f32, style: &TextStyle) {
        let reach = Rect { min: pen - size * WIDEST_GLYPH, max: pen + size * WIDEST_GLYPH };
        let shown = self.clip().overlap(reach);
        if !shown.min.cmplt(shown.max).all() {
            return;
        }
        let drawn = size.round().min(LARGEST_DRAWN);
        let font = glyph.font.map(|index| &style.fonts[index]);
        let key = (font.map_or(0, Font::identity), glyph.id, drawn as u32);
        let placed = self.atlas.get(key, || match font {
            Some(font) => self.typesetter.shaper.draw(font, glyph.id, drawn),
            None => built_in_font::draw(glyph.id, drawn),
        });
        let Some((region, offset)) = placed else { return };
        // On whole pixels, and at the size that it was drawn, a glyph stays sharp.
        let zoom = (size / LARGEST_DRAWN).max(1.0);
        let min = pen.round() + offset * zoom;
        let rect = Rect { min, max: min + (region.max - region.min) * zoom };
        self.add(rect, &BoxStyle { fill: style.color, region, ..BoxStyle::default() }, Kind::Glyph);
    }
}

#[cfg(test)]
#[cfg(not(target_family = "wasm"))]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Capitals stand for letters that read from right to left.
    fn seen(text: &str) -> String {
        let glyph = |letter: char| Glyph {
            id: letter.into(),
            joined: letter == '^',
            is_digit: letter.is_numeric(),
            mirrored: built_in_font::glyph(letter).unwrap().mirrored,
            right_to_left: (letter.is_alphanumeric() || letter == '^')
                .then(|| !letter.is_lowercase() && !letter.is_numeric()),
            ..Glyph::default()
        };
        let mut line: Vec<_> = text.chars().map(glyph).collect();
        let backward = reads_backward(&line);
        reorder(&mut line, backward);
        line.iter().filter_map(|glyph| char::from_u32(glyph.id)).collect()
    }

    #[test]
    fn runs_that_read_leftward_are_turned_round() {
        assert_eq!(seen("say AB^ CD, ok"), "say DC B^A, ok");
        assert_eq!(seen("AB 123 CD!"), "!DC 123 BA");
        assert_eq!(seen("3 AB (CD) E"), "E (DC) BA 3");
        assert_eq!(seen("say (AB) ok"), "say (BA) ok");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn wrapping_loses_only_spaces_and_keeps_to_the_width(
            text in "[a-zÅé❤ \t\r\n]{0,60}",
            wrap in 30.0..200.0_f32,
        ) {
            let mut typesetter = Typesetter::default();
            typesetter.set(&text, &TextStyle { wrap: Some(wrap), ..TextStyle::default() });
            let mut marks = 0;
            for line in &typesetter.lines {
                let glyphs = &typesetter.glyphs[line.clone()];
                let end = glyphs.iter().rposition(|glyph| !glyph.is_space).map_or(0, |at| at + 1);
                prop_assert!(typesetter.width(&(line.start..line.start + end)) * 20.0 <= wrap + 0.1);
                marks += glyphs.iter().filter(|glyph| !glyph.is_space).count();
            }
            prop_assert_eq!(marks, text.chars().filter(|c| !c.is_whitespace()).count());
        }
    }
}
