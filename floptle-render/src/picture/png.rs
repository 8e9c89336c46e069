//! PNG decoding, a band of rows at a time.

use std::io::Cursor;

use super::{Picture, PictureError, checked_length, extend_rgba};

const BYTES_PER_STEP: usize = 1 << 20;
/// Deflate cannot shrink anything further than this.
const BEST_COMPRESSION: u64 = 1032;

pub(super) struct PngRows {
    reader: png::Reader<Cursor<Vec<u8>>>,
    length: usize,
    pixels: Vec<u8>,
}

impl PngRows {
    pub(super) fn new(file: Vec<u8>) -> Result<Self, PictureError> {
        let file_length = file.len() as u64;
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
        Ok(Self { reader, length, pixels: Vec::with_capacity(length) })
    }

    pub(super) fn step(&mut self) -> Result<Option<Picture>, PictureError> {
        let (width, height) = self.reader.info().size();
        let channels = self.reader.output_color_type().0.samples();
        if self.reader.info().interlaced {
            // Its passes each touch the whole picture, so there is no band to stop after.
            let mut samples = vec![0; self.length / 4 * channels];
            self.reader.next_frame(&mut samples).map_err(damaged)?;
            extend_rgba(&mut self.pixels, &samples, channels);
        }
        let stop = self.length.min(self.pixels.len() + BYTES_PER_STEP);
        while self.pixels.len() < stop {
            let row = self.reader.next_row().map_err(damaged)?;
            let row = row.ok_or_else(|| damaged("rows are missing"))?;
            extend_rgba(&mut self.pixels, row.data(), channels);
        }
        if self.pixels.len() < self.length {
            return Ok(None);
        }
        Picture::new(width, height, std::mem::take(&mut self.pixels)).map(Some)
    }
}

fn damaged(cause: impl std::fmt::Display) -> PictureError {
    super::damaged("PNG", cause)
}
