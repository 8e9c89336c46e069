//! The `fonts` part: TTF and OTF fonts, with Unicode's rules for direction and for breaking lines.

mod color;
mod colr;
mod outline;
mod shaping;

use std::collections::BTreeMap;
use std::hint::black_box;
use std::sync::Arc;

use swash::scale::ScaleContext;
use swash::shape::ShapeContext;
use swash::{FontRef, NormalizedCoord};

use super::Rect;
use super::atlas::Bitmap;
use super::fonts::{Font, FontFormat, FontShaper};
use super::typesetter::{Glyph, Paragraph, Pen};
use crate::Picture;

/// A colour glyph, and where it lies from the pen in pixels.
type Painted = Option<(Arc<Picture>, Rect)>;

/// Paints one glyph of a font, at a size in pixels.
type Paint = fn(&mut ScaleContext, &Font, u16, f32) -> Painted;

static FLOPTLE_PART_EMOJI: Option<Paint> = Some(color::paint);

/// Colour glyphs are all dropped once they hold this many bytes.
const MOST_PAINTED: usize = 32 << 20;

pub(super) struct OpenType;

impl FontFormat for OpenType {
    fn find_font(&self, file: &[u8]) -> Option<(u32, bool)> {
        let font = FontRef::from_index(file, 0)?;
        let has = |tag| font.table(swash::tag_from_bytes(tag)).is_some();
        let has_colors = [b"COLR", b"CBDT", b"sbix"].into_iter().any(has);
        let whole = [b"cmap", b"head", b"hhea", b"hmtx", b"maxp"].into_iter().all(has)
            && (has_colors || [b"glyf", b"CFF ", b"CFF2"].into_iter().any(has));
        (whole && font.metrics(&[]).units_per_em > 0).then_some((font.offset, has_colors))
    }

    fn shaper(&self) -> Box<dyn FontShaper> {
        Box::<Swash>::default()
    }
}

impl Font {
    /// The copyright and the licence that it states, a line each.
    pub fn notices(&self) -> Vec<String> {
        use swash::StringId::{Copyright, License, LicenseUrl};
        let strings = self.tables().localized_strings();
        let found = [Copyright, License, LicenseUrl].map(|id| strings.find_by_id(id, None));
        found
            .into_iter()
            .flatten()
            .map(|text| text.to_string())
            .filter(|text| !text.is_empty())
            .collect()
    }

    /// Whether it has a glyph for `character`.
    pub fn has(&self, character: char) -> bool {
        self.tables().charmap().map(character) != 0
    }

    /// Whether some of its glyphs are PNG files.
    pub fn has_pictures(&self) -> bool {
        [b"CBDT", b"sbix"]
            .iter()
            .any(|tag| self.tables().table(swash::tag_from_bytes(tag)).is_some())
    }

    fn tables(&self) -> FontRef<'_> {
        FontRef { data: &self.file, offset: self.offset, key: self.key }
    }

    /// Where `weight` is on each of its axes. A variable font's own default may be its thinnest.
    fn coordinates(&self, weight: f32) -> impl Iterator<Item = NormalizedCoord> {
        self.tables().variations().map(move |axis| match axis.tag() == WEIGHT {
            true => axis.normalize(weight),
            false => 0,
        })
    }
}

const WEIGHT: swash::Tag = swash::tag_from_bytes(b"wght");

#[derive(Default)]
struct Swash {
    shaping: ShapeContext,
    scaling: ScaleContext,
    /// By font, glyph and size.
    painted: BTreeMap<[u32; 3], Painted>,
    painted_bytes: usize,
}

impl FontShaper for Swash {
    fn shape(&mut self, paragraph: &Paragraph, glyphs: &mut Vec<Glyph>) -> bool {
        shaping::shape(&mut self.shaping, paragraph, glyphs)
    }

    fn reorder(&self, line: &mut [Glyph]) {
        shaping::reorder(line);
    }

    fn draw(&mut self, font: &Font, id: u32, pen: Pen) -> Bitmap {
        outline::draw(&mut self.scaling, font, id as u16, pen).unwrap_or_default()
    }

    fn paint(&mut self, font: &Font, id: u32, size: f32) -> Painted {
        let paint = (*black_box(&FLOPTLE_PART_EMOJI))?;
        if self.painted_bytes > MOST_PAINTED {
            (self.painted, self.painted_bytes) = Default::default();
        }
        let entry = self.painted.entry([font.identity(), id, size as u32]).or_insert_with(|| {
            let painted = paint(&mut self.scaling, font, id as u16, size);
            self.painted_bytes += 64 + painted.as_ref().map_or(0, |it| it.0.pixels().len());
            painted
        });
        entry.clone()
    }
}
