//! Fonts from files, which the `fonts` part reads, and the gate to that part.

use std::fmt;
use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::Rect;
use super::atlas::Bitmap;
use super::typesetter::{Glyph, Paragraph, Pen};
use crate::Picture;

static FLOPTLE_PART_FONTS: Option<&dyn FontFormat> = cfg_select! {
    feature = "fonts" => Some(&super::opentype::OpenType),
    _ => None,
};

/// Reads font files.
pub(super) trait FontFormat: Sync {
    /// Where the first font starts in `file`, if it is whole, and whether it has colour glyphs.
    fn find_font(&self, file: &[u8]) -> Option<(u32, bool)>;

    fn shaper(&self) -> Box<dyn FontShaper>;
}

/// Shapes and draws text in fonts from files.
pub(super) trait FontShaper: Send + Sync {
    /// Appends the glyphs of a paragraph in the order in which they are read, and says whether it
    /// reads from right to left.
    fn shape(&mut self, paragraph: &Paragraph, glyphs: &mut Vec<Glyph>) -> bool;

    /// Puts a line in the order in which it is seen.
    fn reorder(&self, line: &mut [Glyph]);

    fn draw(&mut self, font: &Font, id: u32, pen: Pen) -> Bitmap;

    /// A glyph that has colours of its own, and where it lies from the pen, at `size` pixels.
    fn paint(&mut self, font: &Font, id: u32, size: f32) -> Option<(Arc<Picture>, Rect)>;
}

pub(super) fn new_shaper() -> Option<Box<dyn FontShaper>> {
    black_box(&FLOPTLE_PART_FONTS).map(FontFormat::shaper)
}

/// A TTF or OTF font. Clones share the file.
#[derive(Clone)]
#[cfg_attr(not(feature = "fonts"), expect(dead_code, reason = "the `fonts` part reads these"))]
pub struct Font {
    pub(super) file: Arc<Vec<u8>>,
    pub(super) offset: u32,
    pub(super) has_colors: bool,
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
        let (offset, has_colors) = format.find_font(&file).ok_or(FontError(
            "it is not a whole TTF or OTF font; if it is WOFF, convert it to one of those",
        ))?;
        Ok(Self {
            file: Arc::new(file),
            offset,
            has_colors,
            #[cfg(feature = "fonts")]
            key: swash::CacheKey::new(),
            identity: NEXT.fetch_add(1, Ordering::Relaxed),
        })
    }

    /// Whether it has glyphs in colours of their own, as emoji are.
    pub fn has_colors(&self) -> bool {
        self.has_colors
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
