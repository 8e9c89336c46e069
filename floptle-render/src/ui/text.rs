//! Text: its styles and spans, and painting its glyphs.

use glam::Vec2;

use super::fonts::Font;
use super::typesetter::{Face, Glyph, Pen};
use super::{BoxStyle, Kind, Rect, Ui, built_in_font};
use crate::{Color, Image};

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

impl Align {
    /// How much of a line lies left of the position.
    pub(super) fn share(self) -> f32 {
        f32::from(self as u8) / 2.0
    }
}

/// How text is set. The default is white, 20 units high, in the built-in font.
#[derive(Clone, Copy, Debug)]
pub struct TextStyle<'a> {
    /// Each character comes from the first of these that has it, or else from the built-in font,
    /// which covers Latin, Greek, Cyrillic and arrows.
    pub fonts: &'a [Font],
    /// The font's size.
    pub size: f32,
    /// The distance from one line to the next, in sizes.
    pub line_height: f32,
    /// The colour.
    pub color: Color,
    /// How lines sit at the position.
    pub align: Align,
    /// The width past which a line breaks.
    pub wrap: Option<f32>,
    /// From 100 to 900, where 400 is regular and 700 bold. A font with one weight is thickened from 600.
    pub weight: f32,
    /// The width of a line round each letter.
    pub outline: f32,
    /// That line's colour.
    pub outline_color: Color,
    /// How far the text's shadow lies from it, and its colour.
    pub shadow: Option<(Vec2, Color)>,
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
            weight: 400.0,
            outline: 0.0,
            outline_color: Color::BLACK,
            shadow: None,
            _more: crate::More::NONE,
        }
    }
}

/// What a [`Span`] holds.
#[derive(Clone, Copy, Debug)]
pub enum Inline<'a> {
    /// Text, in which no character is markup.
    Text(&'a str),
    /// A picture as high as the text's size, and this many times as wide. With none, the room is left.
    Picture(Option<&'a Image>, f32),
}

/// A piece of a text. What it leaves as `None` is as the text's [`TextStyle`] says.
#[derive(Clone, Copy, Debug)]
pub struct Span<'a> {
    /// Its text or its picture.
    pub content: Inline<'a>,
    /// The text's colour, or what multiplies the picture.
    pub color: Option<Color>,
    /// As [`TextStyle::fonts`].
    pub fonts: Option<&'a [Font]>,
    /// As [`TextStyle::weight`].
    pub weight: Option<f32>,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl<'a> Span<'a> {
    /// With no style of its own.
    pub fn new(content: Inline<'a>) -> Self {
        Self { content, color: None, fonts: None, weight: None, _more: crate::More::NONE }
    }

    /// In steps of ten, so that a weight which a script eases makes few pictures of each glyph.
    pub(super) fn weight_in(&self, style: &TextStyle) -> f32 {
        (self.weight.unwrap_or(style.weight) / 10.0).round().clamp(10.0, 100.0) * 10.0
    }
}

impl<'a> From<&'a str> for Span<'a> {
    fn from(text: &'a str) -> Self {
        Self::new(Inline::Text(text))
    }
}

/// One of the coats that a text is painted in.
#[derive(Clone, Copy)]
struct Coat {
    shift: Vec2,
    outline: f32,
    /// `None` for the last, which is in the text's own colours.
    color: Option<Color>,
}

impl Ui {
    /// The width and height that [`Ui::text`] would take.
    pub fn measure(&mut self, text: &str, style: &TextStyle) -> Vec2 {
        self.measure_spans(&[text.into()], style)
    }

    /// The same for [`Ui::spans`].
    pub fn measure_spans(&mut self, spans: &[Span], style: &TextStyle) -> Vec2 {
        self.typesetter.set(spans, style)
    }

    /// Adds text whose first line's top is at `position`, and gives its width and height.
    pub fn text(&mut self, position: Vec2, text: &str, style: &TextStyle) -> Vec2 {
        self.spans(position, &[text.into()], style)
    }

    /// The same for pieces with styles of their own, which are wrapped and ordered as one text.
    pub fn spans(&mut self, position: Vec2, spans: &[Span], style: &TextStyle) -> Vec2 {
        let extent = self.typesetter.set(spans, style);
        let size = style.size * self.scale;
        if !(size >= 1.0 && size.is_finite()) {
            return extent;
        }
        let (shift, outline) = (Vec2::ZERO, (style.outline * self.scale).max(0.0));
        let coats = [
            style.shadow.map(|(shift, color)| Coat { shift, outline, color: Some(color) }),
            (outline > 0.0).then_some(Coat { shift, outline, color: Some(style.outline_color) }),
            Some(Coat { shift, outline: 0.0, color: None }),
        ];
        for coat in coats.into_iter().flatten() {
            let corner = (position + coat.shift) * self.scale;
            for index in 0..self.typesetter.lines.len() {
                let line = &self.typesetter.lines[index];
                let baseline = (index as f32 + 0.5) * style.line_height + BASELINE;
                let mut pen = Vec2::new(-line.width * style.align.share(), baseline);
                for at in line.glyphs.clone() {
                    let glyph = self.typesetter.glyphs[at];
                    let (span, place) = (&spans[glyph.span], corner + (pen + glyph.offset) * size);
                    self.add_glyph(glyph, place, coat, span, style);
                    pen.x += glyph.advance;
                }
            }
        }
        extent
    }

    fn add_glyph(&mut self, glyph: Glyph, at: Vec2, coat: Coat, span: &Span, style: &TextStyle) {
        let size = style.size * self.scale;
        let untinted = Color::WHITE.with_alpha(span.color.unwrap_or(style.color).a);
        if let Inline::Picture(image, width) = span.content {
            if let (Some(image), None) = (image, coat.color) {
                let rect = Rect::new(at.x, at.y - (BASELINE + 0.5) * size, width * size, size);
                self.add_inline(rect, image.clone(), span.color.unwrap_or(untinted));
            }
            return;
        }
        let reach = Rect { min: at - size * WIDEST_GLYPH, max: at + size * WIDEST_GLYPH };
        let shown = self.clip().overlap(reach);
        if !shown.min.cmplt(shown.max).all() {
            return;
        }
        // On whole pixels, and at the size that it was drawn, a glyph stays sharp.
        let (at, drawn) = (at.round(), size.round().min(LARGEST_DRAWN));
        let zoom = (size / LARGEST_DRAWN).max(1.0);
        let mut file = match (glyph.face, &mut self.typesetter.shaper) {
            (Face::File(index), Some(shaper)) => {
                Some((&span.fonts.unwrap_or(style.fonts)[index], shaper))
            }
            _ => None,
        };
        if let Some((font, shaper)) = file.as_mut().filter(|(font, _)| font.has_colors)
            && let Some((picture, rect)) = shaper.paint(font, glyph.id, drawn)
        {
            if coat.color.is_none() {
                let rect = Rect { min: at + rect.min * zoom, max: at + rect.max * zoom };
                self.add_inline(rect, Image::Picture(picture), untinted);
            }
            return;
        }

        let quarters = ((coat.outline / zoom).min(drawn / 4.0) * 4.0).ceil();
        let pen = Pen { size: drawn, weight: span.weight_in(style), outline: quarters / 4.0 };
        let look = drawn as u32 | (quarters as u32) << 8 | (pen.weight as u32) << 16;
        let key = (file.as_ref().map_or(0, |(font, _)| font.identity()), glyph.id, look);
        let placed = self.atlas.get(key, || match file {
            Some((font, shaper)) => shaper.draw(font, glyph.id, pen),
            None => built_in_font::draw(glyph.id, pen),
        });
        let Some((region, offset)) = placed else { return };
        let min = at + offset * zoom;
        let rect = Rect { min, max: min + (region.max - region.min) * zoom };
        let fill = coat.color.or(span.color).unwrap_or(style.color);
        self.add(rect, &BoxStyle { fill, region, ..BoxStyle::default() }, Kind::Glyph);
    }

    /// `rect` is in pixels.
    fn add_inline(&mut self, rect: Rect, image: Image, fill: Color) {
        self.show(
            rect.scaled(self.scale.recip()),
            image,
            &BoxStyle { fill, ..BoxStyle::default() },
        );
    }
}
