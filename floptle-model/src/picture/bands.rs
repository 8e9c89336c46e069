//! A picture's file, decoded a band of rows at a time.

use std::hint::black_box;
use std::sync::Arc;

use super::PictureError;
use super::jpeg::JpegBands;
use super::png::PngRows;
use super::radiance::RadianceRows;

type Open = fn(File) -> Result<Box<dyn Rows>, PictureError>;

static FLOPTLE_PART_PNG: Option<Open> = Some(|file| Ok(Box::new(PngRows::new(file)?)));
static FLOPTLE_PART_JPEG: Option<Open> = Some(|file| Ok(Box::new(JpegBands::new(file)?)));
static FLOPTLE_PART_HDR: Option<Open> = Some(|file| Ok(Box::new(RadianceRows::new(file)?)));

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
pub struct Bands(Box<dyn Rows>);

impl std::fmt::Debug for Bands {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Bands({:?})", self.size())
    }
}

/// The decoder of one format.
pub(super) trait Rows: Send + Sync {
    fn size(&self) -> [u32; 2];

    fn rows_a_band(&self) -> u32;

    /// As [`Bands::effort`].
    fn effort(&self) -> u32;

    /// As [`Bands::decode_next`].
    fn next(&mut self, pixels: &mut Vec<u8>) -> Result<(), PictureError>;

    /// The rows so far at their full range, for a format that goes past white.
    fn radiance(&mut self) -> Option<&mut Vec<u32>> {
        None
    }
}

impl Bands {
    /// The most pixels in one band of a deferred picture.
    pub const MAX_PIXELS: u32 = 1 << 20;

    /// Recognises the file by its content, and reads its header.
    pub(super) fn open(file: File) -> Result<Self, PictureError> {
        let decode = |part: &Option<Open>, format, file| {
            black_box(part).ok_or(PictureError::NoDecoder { format })?(file).map(Self)
        };
        let found = match file.as_ref() {
            [0x89, b'P', b'N', b'G', ..] => return decode(&FLOPTLE_PART_PNG, "PNG", file),
            [0xFF, 0xD8, ..] => return decode(&FLOPTLE_PART_JPEG, "JPEG", file),
            [b'#', b'?', ..] => return decode(&FLOPTLE_PART_HDR, "HDR", file),
            [] => "an empty file",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "a WebP picture",
            [0xAB, b'K', b'T', b'X', ..] => "a KTX texture",
            [b'D', b'D', b'S', b' ', ..] => "a DDS texture",
            [b'G', b'I', b'F', b'8', ..] => "a GIF picture",
            [0x76, 0x2F, 0x31, 0x01, ..] => "an OpenEXR picture",
            [b'B', b'M', ..] => "a BMP picture",
            other if other.starts_with(crate::GIT_LFS_POINTER) => "a Git LFS pointer",
            _ => "some other kind of file",
        };
        Err(PictureError::UnknownFormat { found })
    }

    /// The whole picture's width and height.
    pub(super) fn size(&self) -> [u32; 2] {
        self.0.size()
    }

    pub(super) fn radiance(&mut self) -> Option<&mut Vec<u32>> {
        self.0.radiance()
    }

    /// Whether no band is over [`Self::MAX_PIXELS`]. Some files decode only as a whole.
    pub(super) fn are_short(&self) -> bool {
        self.0.rows_a_band().min(self.size()[1]) * self.size()[0] <= Self::MAX_PIXELS
    }

    /// How many times as long a pixel takes as one of a PNG.
    pub fn effort(&self) -> u32 {
        self.0.effort()
    }

    /// Appends one or more whole rows of RGBA. Do not call it after the last.
    ///
    /// # Errors
    /// If the file is damaged.
    pub fn decode_next(&mut self, pixels: &mut Vec<u8>) -> Result<(), PictureError> {
        self.0.next(pixels)
    }
}
