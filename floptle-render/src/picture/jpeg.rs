//! JPEG decoding.

use jpeg_decoder::{Decoder, PixelFormat};

use super::{Picture, PictureError, checked_length, extend_rgba};

/// Each 8×8 block costs at least a bit, so a byte cannot stand for more pixels than this.
const PIXELS_PER_BYTE: u64 = 8 * 64;

pub(super) fn decode(file: &[u8]) -> Result<Picture, PictureError> {
    let mut decoder = Decoder::new(file);
    decoder.read_info().map_err(damaged)?;
    let info = decoder.info().ok_or_else(|| damaged("it has no frame header"))?;
    let (width, height) = (info.width.into(), info.height.into());
    let length = checked_length(width, height)?;
    if (length / 4) as u64 > file.len() as u64 * PIXELS_PER_BYTE {
        return Err(damaged("the file is too short for the size it states"));
    }
    let samples = decoder.decode().map_err(damaged)?;
    let mut pixels = Vec::with_capacity(length);
    match info.pixel_format {
        PixelFormat::L8 => extend_rgba(&mut pixels, &samples, 1),
        PixelFormat::RGB24 => extend_rgba(&mut pixels, &samples, 3),
        PixelFormat::CMYK32 => pixels.extend(samples.as_chunks().0.iter().flat_map(from_inks)),
        PixelFormat::L16 => return Err(damaged("it has more than 8 bits a sample")),
    }
    Picture::new(width, height, pixels).map_err(|_| damaged("rows are missing"))
}

fn from_inks(&[cyan, magenta, yellow, black]: &[u8; 4]) -> [u8; 4] {
    let paper = |ink: u8| ((u32::from(255 - ink) * u32::from(255 - black) + 127) / 255) as u8;
    [paper(cyan), paper(magenta), paper(yellow), 255]
}

fn damaged(cause: impl std::fmt::Display) -> PictureError {
    super::damaged("JPEG", cause)
}
