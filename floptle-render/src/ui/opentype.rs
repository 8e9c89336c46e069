//! TTF and OTF fonts: choosing one for each character, shaping, and drawing glyphs.

use glam::Vec2;
use swash::FontRef;
use swash::scale::{Render, ScaleContext, Source};
use swash::shape::{Direction, ShapeContext};
use swash::text::{BidiClass, Codepoint, Script};

use super::atlas::Bitmap;
use super::built_in_font;
use super::fonts::{Font, FontFormat, FontShaper};
use super::text::{Glyph, WIDEST_GLYPH};

pub(super) struct OpenType;

impl FontFormat for OpenType {
    fn find_font(&self, file: &[u8]) -> Option<u32> {
        let font = FontRef::from_index(file, 0)?;
        let has = |tag| font.table(swash::tag_from_bytes(tag)).is_some();
        let whole = [b"cmap", b"head", b"hhea", b"hmtx", b"maxp"].into_iter().all(has)
            && [b"glyf", b"CFF ", b"CFF2"].into_iter().any(has);
        (whole && font.metrics(&[]).units_per_em > 0).then_some(font.offset)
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

    fn tables(&self) -> FontRef<'_> {
        FontRef { data: &self.file, offset: self.offset, key: self.key }
    }
}

/// What the characters that are shaped together have in common.
#[derive(Clone, Copy, PartialEq)]
struct Run {
    font: Option<usize>,
    script: Script,
}

#[derive(Default)]
struct Swash {
    shaping: ShapeContext,
    scaling: ScaleContext,
}

impl FontShaper for Swash {
    fn shape(&mut self, text: &str, fonts: &[Font], glyphs: &mut Vec<Glyph>) {
        let (mut run, mut start) = (Run { font: None, script: Script::Latin }, 0);
        for (at, character) in text.char_indices() {
            let has = |font: &Font| font.tables().charmap().map(character) != 0;
            let next = match character.script() {
                // An accent stays with its letter if it can.
                Script::Inherited if run.font.is_some_and(|font| has(&fonts[font])) => run,
                Script::Inherited | Script::Common => {
                    Run { font: fonts.iter().position(has), ..run }
                }
                script => Run { font: fonts.iter().position(has), script },
            };
            if next != run {
                self.shape_run(&text[start..at], run, fonts, glyphs);
                (run, start) = (next, at);
            }
        }
        self.shape_run(&text[start..], run, fonts, glyphs);
    }

    fn draw(&mut self, font: &Font, id: u32, size: f32) -> Bitmap {
        let mut scaler = self.scaling.builder(font.tables()).size(size).build();
        let sane = scaler.scale_outline(id as u16).is_some_and(|outline| {
            let bounds = outline.bounds();
            bounds.width().max(bounds.height()) < size * WIDEST_GLYPH
        });
        let image = sane.then(|| Render::new(&[Source::Outline]).render(&mut scaler, id as u16));
        image.flatten().map_or_else(Bitmap::default, |image| Bitmap {
            offset: Vec2::new(image.placement.left as f32, -image.placement.top as f32),
            width: image.placement.width as usize,
            pixels: image.data,
        })
    }
}

impl Swash {
    fn shape_run(&mut self, text: &str, run: Run, fonts: &[Font], glyphs: &mut Vec<Glyph>) {
        let Some(index) = run.font else {
            return glyphs.extend(text.chars().filter_map(built_in_font::glyph));
        };
        let leftward = text.chars().any(|character| reads_leftward(character) == Some(true));
        let direction = if leftward { Direction::RightToLeft } else { Direction::LeftToRight };
        let builder = self.shaping.builder(fonts[index].tables());
        let mut shaper = builder.script(run.script).direction(direction).size(1.0).build();
        shaper.add_str(text);
        let letters = fonts[index].tables().charmap();
        shaper.shape_with(|cluster| {
            let first = text.get(cluster.source.to_range()).and_then(|own| own.chars().next());
            let mirrored = first.and_then(Codepoint::mirror).map(|twin| letters.map(twin).into());
            glyphs.extend(cluster.glyphs.iter().enumerate().map(|(at, glyph)| Glyph {
                font: run.font,
                id: glyph.id.into(),
                mirrored: mirrored.filter(|&twin| at == 0 && twin != 0),
                is_digit: first.is_some_and(char::is_numeric),
                advance: glyph.advance,
                offset: Vec2::new(glyph.x, -glyph.y),
                is_space: first.is_some_and(|first| first.is_whitespace() && first != '\u{a0}'),
                joined: at > 0,
                right_to_left: first.and_then(reads_leftward),
            }));
        });
    }
}

fn reads_leftward(character: char) -> Option<bool> {
    match character.bidi_class() {
        BidiClass::R | BidiClass::AL => Some(true),
        BidiClass::L | BidiClass::EN | BidiClass::AN => Some(false),
        _ => None,
    }
}
