use std::io::Cursor;

use super::{Budget, Decoded};
use crate::Error;

/// Of an animation, this is the first frame.
pub(super) fn decode(file: &[u8], budget: &mut Budget) -> Result<Decoded, Error> {
    let damaged = |cause| Error::damaged("WebP", cause);
    let stated = u32::from_le_bytes([file[4], file[5], file[6], file[7]]) as usize;
    // Some encoders count a byte of padding that they do not write.
    if file.len() + 1 < stated + 8 {
        return Err(Error::damaged("WebP", "it is cut short"));
    }
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(file)).map_err(damaged)?;
    let size = decoder.dimensions().into();
    let channels = if decoder.has_alpha() { 4 } else { 3 };
    let mut rgba = vec![0; budget.spend(size)? * channels];
    decoder.read_image(&mut rgba).map_err(damaged)?;
    if channels == 3 {
        rgba = rgba.as_chunks().0.iter().flat_map(|&[r, g, b]| [r, g, b, 255]).collect();
    }
    Ok(Decoded::Pixels { size, rgba, is_lossy: decoder.is_lossy() })
}
