//! Fonts from files, which the `fonts` part reads, and the choice between it and the built-in font.

use std::fmt;
use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::atlas::Bitmap;
use super::built_in_font;
use super::text::Glyph;

static FLOPTLE_PART_FONTS: Option<&dyn FontFormat> = cfg_select! {
    feature = "fonts" => Some(&super::opentype::OpenType),
    _ => None,
};

/// Reads font files.
pub(super) trait FontFormat: Sync {
    /// Where the first font starts in `file`, if it is whole.
    fn find_font(&self, file: &[u8]) -> Option<u32>;

    fn shaper(&self) -> Box<dyn FontShaper>;
}

/// Shapes and draws text in fonts from files.
pub(super) trait FontShaper: Send + Sync {
    /// As [`Shaper::shape`].
    fn shape(&mut self, text: &str, fonts: &[Font], glyphs: &mut Vec<Glyph>);

    /// As [`Shaper::draw`].
    fn draw(&mut self, font: &Font, id: u32, size: f32) -> Bitmap;
}

/// A TTF or OTF font. Clones share the file.
#[derive(Clone)]
#[cfg_attr(not(feature = "fonts"), expect(dead_code, reason = "the `fonts` part reads these"))]
pub struct Font {
    pub(super) file: Arc<Vec<u8>>,
    pub(super) offset: u32,
    /// What the shaper keeps this font's tables under.
    #[cfg(feature = "fonts")]
    pub(super) key: swash::CacheKey,
    identity: u32,
}

/// Why a font cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct FontError(&'static str);

impl Font {
    /// Reads a font file, or the first font of a collection.
    ///
    /// # Errors
    /// If the file is of another kind or lacks the tables that every font has, or if the `fonts`
    /// feature is off.
    pub fn new(file: Vec<u8>) -> Result<Self, FontError> {
        // The built-in font is 0.
        static NEXT: AtomicU32 = AtomicU32::new(1);
        let format = black_box(&FLOPTLE_PART_FONTS).ok_or(FontError(
            "this build cannot read font files; turn on floptle-render's `fonts` feature",
        ))?;
        let offset = format.find_font(&file).ok_or(FontError(
            "it is not a whole TTF or OTF font; if it is WOFF, convert it to one of those",
        ))?;
        Ok(Self {
            file: Arc::new(file),
            offset,
            #[cfg(feature = "fonts")]
            key: swash::CacheKey::new(),
            identity: NEXT.fetch_add(1, Ordering::Relaxed),
        })
    }

    pub(super) fn identity(&self) -> u32 {
        self.identity
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Font({} bytes)", self.file.len())
    }
}

pub(super) struct Shaper(Option<Box<dyn FontShaper>>);

impl Default for Shaper {
    fn default() -> Self {
        Self(black_box(&FLOPTLE_PART_FONTS).map(FontFormat::shaper))
    }
}

impl Shaper {
    /// Appends the glyphs of a paragraph, in the order in which they are read.
    pub(super) fn shape(&mut self, text: &str, fonts: &[Font], glyphs: &mut Vec<Glyph>) {
        match &mut self.0 {
            Some(shaper) if !fonts.is_empty() => shaper.shape(text, fonts, glyphs),
            _ => glyphs.extend(text.chars().filter_map(built_in_font::glyph)),
        }
    }

    /// Draws a glyph at `size` pixels.
    pub(super) fn draw(&mut self, font: &Font, id: u32, size: f32) -> Bitmap {
        self.0.as_mut().map(|shaper| shaper.draw(font, id, size)).unwrap_or_default()
    }
}
