//! JPEG decoding.

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::{bytestream::ZCursor, options::DecoderOptions};

use super::{Picture, PictureError, checked_length, extend_rgba};

/// Each 8×8 block costs at least a bit, so a byte cannot stand for more pixels than this.
const PIXELS_PER_BYTE: u64 = 8 * 64;

pub(super) fn decode(file: &[u8]) -> Result<Picture, PictureError> {
    // The size is judged below, where the refusal can say what to do.
    let any_side = usize::from(u16::MAX);
    let options = DecoderOptions::default().set_max_width(any_side).set_max_height(any_side);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options);
    decoder.decode_headers().map_err(damaged)?;
    let info = decoder.info().ok_or_else(|| damaged("it has no frame header"))?;
    let (width, height) = (info.width.into(), info.height.into());
    let length = checked_length(width, height)?;
    if (length / 4) as u64 > file.len() as u64 * PIXELS_PER_BYTE {
        return Err(damaged("the file is too short for the size it states"));
    }
    let samples = decoder.decode().map_err(damaged)?;
    let mut pixels = Vec::with_capacity(length);
    extend_rgba(&mut pixels, &samples, samples.len() / (length / 4));
    Picture::new(width, height, pixels).map_err(|_| damaged("rows are missing"))
}

fn damaged(cause: impl std::fmt::Display) -> PictureError {
    super::damaged("JPEG", cause)
}
