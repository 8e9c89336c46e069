//! A picture's file, decoded a band of rows at a time.

use std::sync::Arc;

use super::PictureError;
use super::jpeg::JpegBands;
use super::png::PngRows;

/// About how many pixels one band has.
pub(super) const BAND_PIXELS: u32 = 1 << 18;

/// A file that a picture and its decoders share.
#[derive(Clone)]
pub(super) struct File(pub(super) Arc<Vec<u8>>);

impl AsRef<[u8]> for File {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Decodes a [deferred](crate::PictureDecoder::deferring) picture, some rows at a time.
pub struct Bands(Format);

impl std::fmt::Debug for Bands {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Bands({:?})", self.size())
    }
}

enum Format {
    Png(Box<PngRows>),
    Jpeg(JpegBands),
}

impl Bands {
    /// The most pixels in one band of a deferred picture.
    pub const MAX_PIXELS: u32 = 1 << 20;

    /// Recognises the file by its content, and reads its header.
    pub(super) fn open(file: File) -> Result<Self, PictureError> {
        let found = match file.as_ref() {
            [0x89, b'P', b'N', b'G', ..] => {
                return Ok(Self(Format::Png(Box::new(PngRows::new(file)?))));
            }
            [0xFF, 0xD8, ..] => return Ok(Self(Format::Jpeg(JpegBands::new(file)?))),
            [] => "an empty file",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "a WebP picture",
            [0xAB, b'K', b'T', b'X', ..] => "a KTX texture",
            [b'D', b'D', b'S', b' ', ..] => "a DDS texture",
            [b'G', b'I', b'F', b'8', ..] => "a GIF picture",
            [b'B', b'M', ..] => "a BMP picture",
            other if other.starts_with(crate::GIT_LFS_POINTER) => "a Git LFS pointer",
            _ => "some other kind of file",
        };
        Err(PictureError::UnknownFormat { found })
    }

    /// The whole picture's width and height.
    pub(super) fn size(&self) -> [u32; 2] {
        match &self.0 {
            Format::Png(rows) => rows.size(),
            Format::Jpeg(bands) => bands.size,
        }
    }

    /// Whether no band is over [`Self::MAX_PIXELS`]. Some files decode only as a whole.
    pub(super) fn are_short(&self) -> bool {
        let rows = match &self.0 {
            Format::Png(rows) => rows.rows_a_band(),
            Format::Jpeg(bands) => bands.rows_a_band(),
        };
        rows.min(self.size()[1]) * self.size()[0] <= Self::MAX_PIXELS
    }

    /// How many times as long a pixel takes as one of a PNG.
    pub fn effort(&self) -> u32 {
        if matches!(self.0, Format::Jpeg(_)) { 3 } else { 1 }
    }

    /// Appends one or more whole rows of RGBA. Do not call it after the last.
    ///
    /// # Errors
    /// If the file is damaged.
    pub fn decode_next(&mut self, pixels: &mut Vec<u8>) -> Result<(), PictureError> {
        match &mut self.0 {
            Format::Png(rows) => rows.next(pixels),
            Format::Jpeg(bands) => bands.next(pixels),
        }
    }
}
