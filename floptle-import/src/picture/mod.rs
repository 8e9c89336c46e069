//! Pictures in formats that no player reads.

mod avif;
mod exr;
mod ktx2;
mod webp;

use floptle_model::{Picture, PictureError, radiance_file};

use crate::{Error, guarded};

/// Ends a PNG file that was made from a lossy one.
const LOSSY_MARK: &[u8] = b"FLOPLOSS";

enum Decoded {
    Pixels { size: [u32; 2], rgba: Vec<u8>, is_lossy: bool },
    Light { width: u32, rgb: Vec<[f32; 3]> },
}

type Decode = fn(&[u8], &mut Budget) -> Result<Decoded, Error>;

fn decoder(file: &[u8]) -> Option<(&'static str, Decode)> {
    Some(match file {
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => ("WebP", webp::decode),
        [0xAB, b'K', b'T', b'X', b' ', b'2', ..] => ("KTX2", ktx2::decode),
        [0x76, 0x2F, 0x31, 0x01, ..] => ("OpenEXR", exr::decode),
        _ if avif::is_avif(file) => ("AVIF", avif::decode),
        _ => return None,
    })
}

/// Whether [`picture`] converts a file that starts so.
pub fn is_foreign_picture(file: &[u8]) -> bool {
    decoder(file).is_some()
}

/// Converts a WebP, AVIF, KTX2 or OpenEXR picture to PNG, or to Radiance if it holds light past white.
/// Metadata is left out.
///
/// # Errors
/// If the file is of another kind, damaged, or past the limits of a [`Picture`].
pub fn picture(file: &[u8]) -> Result<Vec<u8>, Error> {
    Budget(Picture::MAX_PIXELS).convert(file)
}

/// Whether [`picture`] made this file from a lossy one, whose exact pixels are not worth their size.
pub fn was_lossy(file: &[u8]) -> bool {
    file.ends_with(LOSSY_MARK)
}

/// How many more pixels may be decoded.
pub(crate) struct Budget(u64);

impl Budget {
    /// As many as the loader allows.
    pub(crate) const OF_A_MODEL: Self = Self(1 << 28);

    /// Accounts for a picture before it is decoded, and gives its number of pixels.
    pub(crate) fn spend(&mut self, [width, height]: [u32; 2]) -> Result<usize, Error> {
        let pixels = u64::from(width) * u64::from(height);
        if !(1..=Picture::MAX_PIXELS).contains(&pixels) || width.max(height) > Picture::MAX_SIDE {
            return Err(PictureError::BadSize { width, height }.into());
        }
        let too_many =
            || Error::unusable("model", "has over 2²⁸ pixels of pictures", "resize them");
        self.0 = self.0.checked_sub(pixels).ok_or_else(too_many)?;
        Ok(pixels as usize)
    }

    pub(crate) fn convert(&mut self, file: &[u8]) -> Result<Vec<u8>, Error> {
        let unknown = || Error::unusable("picture", "is of no known format", "save it as PNG");
        let (format, decode) = decoder(file).ok_or_else(unknown)?;
        match guarded(format, || decode(file, self))? {
            Decoded::Light { width, rgb } => Ok(radiance_file(width, &rgb)),
            Decoded::Pixels { size, rgba, is_lossy } => to_png(size, &rgba, is_lossy),
        }
    }
}

/// Quickly, since export compresses it again.
pub(crate) fn to_png(size: [u32; 2], rgba: &[u8], is_lossy: bool) -> Result<Vec<u8>, Error> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size[0], size[1]);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(rgba)?;
        writer.finish()
    });
    written.map_err(|cause| Error::damaged("picture", cause))?;
    if is_lossy {
        file.extend(LOSSY_MARK);
    }
    Ok(file)
}
