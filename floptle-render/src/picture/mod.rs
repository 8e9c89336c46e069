//! Pictures as RGBA pixels, and their decoding from PNG and JPEG.

#[cfg(feature = "encode")]
mod encode;
mod jpeg;
mod png;

use std::fmt;

use self::png::PngRows;

/// Why a picture could not be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PictureError {
    /// The bytes are neither PNG nor JPEG.
    #[error("it is {found}, not a PNG or JPEG picture; save it as one of those")]
    UnknownFormat {
        /// What the bytes look like instead.
        found: &'static str,
    },
    /// The file starts as a picture does, but cannot be read to its end.
    #[error("the {format} data is damaged ({cause}); save the picture again")]
    Damaged {
        /// `PNG` or `JPEG`.
        format: &'static str,
        /// What the decoder met.
        cause: String,
    },
    /// The picture is empty, or past [`Picture::MAX_SIDE`] or [`Picture::MAX_PIXELS`].
    #[error(
        "the picture measures {width}×{height}; it needs at least one pixel, and may have \
         32768 a side and as many in all as 8192×8192. Resize it"
    )]
    BadSize {
        /// The stated width.
        width: u32,
        /// The stated height.
        height: u32,
    },
    /// [`Picture::new`] was given too many bytes or too few.
    #[error("{found} bytes were given where {expected} are needed, four for each pixel")]
    WrongLength {
        /// Width × height × 4.
        expected: usize,
        /// The length given.
        found: usize,
    },
}

/// Rows of 8-bit red, green, blue and straight alpha, from the top down.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    width: u32,
    height: u32,
    fingerprint: u64,
    pixels: Vec<u8>,
}

impl Picture {
    /// The most pixels along one side.
    pub const MAX_SIDE: u32 = 1 << 15;
    /// The most pixels in all.
    pub const MAX_PIXELS: u64 = 1 << 26;

    /// Wraps raw pixels.
    ///
    /// # Errors
    /// If the size is zero or past the limits, or `pixels` is not four bytes for each pixel.
    pub fn new(width: u32, height: u32, pixels: Vec<u8>) -> Result<Self, PictureError> {
        let expected = checked_length(width, height)?;
        if pixels.len() != expected {
            return Err(PictureError::WrongLength { expected, found: pixels.len() });
        }
        Ok(Self::from_checked(width, height, pixels))
    }

    /// Decodes a PNG or JPEG file. Gamma and colour profiles are ignored, as glTF asks.
    ///
    /// # Errors
    /// If the file is of another kind, damaged, or past the size limits.
    pub fn decode(file: &[u8]) -> Result<Self, PictureError> {
        let mut decoder = PictureDecoder::new(file.to_vec())?;
        loop {
            if let Some(picture) = decoder.step()? {
                return Ok(picture);
            }
        }
    }

    /// The magenta and black squares that stand in for a picture that could not be read.
    pub fn checker() -> Self {
        const SIDE: u32 = 64;
        let pixels = (0..SIDE * SIDE).flat_map(|at| match (at % SIDE / 8 + at / SIDE / 8) % 2 {
            0 => [255, 0, 255, 255],
            _ => [24, 24, 24, 255],
        });
        Self::from_checked(SIDE, SIDE, pixels.collect())
    }

    pub(crate) fn from_checked(width: u32, height: u32, pixels: Vec<u8>) -> Self {
        let fingerprint = twox_hash::XxHash64::oneshot(width.into(), &pixels);
        Self { width, height, fingerprint, pixels }
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Four bytes for each pixel, row after row.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// The pixel `x` from the left and `y` from the top.
    ///
    /// # Panics
    /// If that is outside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        assert!(x < self.width && y < self.height, "({x}, {y}) is outside {self:?}");
        self.pixels.as_chunks().0[(y * self.width + x) as usize]
    }

    /// The mean of each channel, from 0 to 255.
    pub fn mean_rgba(&self) -> [f64; 4] {
        let pixels = self.pixels.as_chunks::<4>().0;
        let mut sums = [0_u64; 4];
        for pixel in pixels {
            for (sum, value) in sums.iter_mut().zip(pixel) {
                *sum += u64::from(*value);
            }
        }
        sums.map(|sum| sum as f64 / pixels.len() as f64)
    }

    /// A hash of the size and pixels, by which identical pictures share one texture.
    pub(crate) fn fingerprint(&self) -> u64 {
        self.fingerprint
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Picture({}×{})", self.width, self.height)
    }
}

/// Decodes a picture in steps: a PNG about a megabyte of pixels at a time, a JPEG all at once.
pub struct PictureDecoder(Decoding);

enum Decoding {
    Png(Box<PngRows>),
    Jpeg(Vec<u8>),
}

impl PictureDecoder {
    /// Recognises the file by its content, whatever it is called.
    ///
    /// # Errors
    /// If the file is of another kind, or its header is damaged or past the size limits.
    pub fn new(file: Vec<u8>) -> Result<Self, PictureError> {
        let found = match file.as_slice() {
            [0x89, b'P', b'N', b'G', ..] => {
                return Ok(Self(Decoding::Png(Box::new(PngRows::new(file)?))));
            }
            [0xFF, 0xD8, ..] => return Ok(Self(Decoding::Jpeg(file))),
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

    /// Does one step, and gives the picture after the last.
    ///
    /// # Errors
    /// If the file is damaged or past the size limits.
    pub fn step(&mut self) -> Result<Option<Picture>, PictureError> {
        match &mut self.0 {
            Decoding::Png(rows) => rows.step(),
            Decoding::Jpeg(file) => jpeg::decode(file).map(Some),
        }
    }
}

/// How many bytes a picture of this size holds, if the size is allowed.
pub(crate) fn checked_length(width: u32, height: u32) -> Result<usize, PictureError> {
    let pixels = u64::from(width) * u64::from(height);
    if pixels == 0 || pixels > Picture::MAX_PIXELS || width.max(height) > Picture::MAX_SIDE {
        return Err(PictureError::BadSize { width, height });
    }
    Ok(pixels as usize * 4)
}

fn damaged(format: &'static str, cause: impl fmt::Display) -> PictureError {
    PictureError::Damaged { format, cause: cause.to_string().trim().to_owned() }
}

/// Appends grey, grey and alpha, RGB or RGBA samples as RGBA.
fn extend_rgba(pixels: &mut Vec<u8>, samples: &[u8], channels: usize) {
    match channels {
        1 => pixels.extend(samples.iter().flat_map(|&v| [v, v, v, 255])),
        2 => pixels.extend(samples.as_chunks().0.iter().flat_map(|&[v, a]| [v, v, v, a])),
        3 => pixels.extend(samples.as_chunks().0.iter().flat_map(|&[r, g, b]| [r, g, b, 255])),
        _ => pixels.extend_from_slice(samples),
    }
}
