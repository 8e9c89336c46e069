//! PNG decoding, a band of rows at a time.

use std::io::Cursor;

use super::bands::{BAND_PIXELS, File, Rows};
use super::{PictureError, checked_length, extend_rgba};

/// Deflate cannot shrink anything further than this.
const BEST_COMPRESSION: u64 = 1032;

pub(super) const SIGNATURE_SIZE: usize = 8;

pub(super) struct Chunk<'a> {
    pub(super) kind: &'a [u8; 4],
    pub(super) body: &'a [u8],
    /// With its length, kind and checksum.
    #[cfg_attr(not(feature = "compress"), expect(dead_code, reason = "only tools copy chunks"))]
    pub(super) whole: &'a [u8],
}

/// A file's chunks, up to its last or the first that is cut short.
pub(super) fn chunks(file: &[u8]) -> impl Iterator<Item = Chunk<'_>> {
    let mut rest = file.get(SIGNATURE_SIZE..);
    std::iter::from_fn(move || {
        let length = u32::from_be_bytes(*rest?.first_chunk()?) as usize;
        let (whole, after) = rest?.split_at_checked(length.checked_add(12)?)?;
        let kind = whole[4..].first_chunk()?;
        rest = (kind != b"IEND").then_some(after);
        Some(Chunk { kind, body: &whole[8..8 + length], whole })
    })
}

pub(super) struct PngRows {
    reader: png::Reader<Cursor<File>>,
    rows_left: u32,
}

impl PngRows {
    pub(super) fn new(file: File) -> Result<Self, PictureError> {
        let file_length = file.as_ref().len() as u64;
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let info = decoder.read_header_info().map_err(damaged)?;
        let length = checked_length(info.width, info.height)?;
        let stored = (length / 4) as u64 * info.bits_per_pixel() as u64 / 8;
        if stored > file_length * BEST_COMPRESSION {
            return Err(damaged("the file is too short for the size it states"));
        }
        let reader = decoder.read_info().map_err(damaged)?;
        Ok(Self { rows_left: reader.info().height, reader })
    }
}

impl Rows for PngRows {
    fn effort(&self) -> u32 {
        1
    }

    fn size(&self) -> [u32; 2] {
        self.reader.info().size().into()
    }

    fn rows_a_band(&self) -> u32 {
        let [width, height] = self.size();
        // An interlaced file's passes each touch the whole picture.
        if self.reader.info().interlaced { height } else { BAND_PIXELS.div_ceil(width) }
    }

    fn next(&mut self, pixels: &mut Vec<u8>) -> Result<(), PictureError> {
        let channels = self.reader.output_color_type().0.samples();
        let rows = self.rows_a_band().min(self.rows_left);
        self.rows_left -= rows;
        if self.reader.info().interlaced {
            let mut samples = vec![0; (self.size()[0] * rows) as usize * channels];
            self.reader.next_frame(&mut samples).map_err(damaged)?;
            extend_rgba(pixels, &samples, channels);
            return Ok(());
        }
        for _ in 0..rows {
            let row = self.reader.next_row().map_err(damaged)?;
            extend_rgba(pixels, row.ok_or_else(|| damaged("rows are missing"))?.data(), channels);
        }
        Ok(())
    }
}

fn damaged(cause: impl std::fmt::Display) -> PictureError {
    super::damaged("PNG", cause)
}
