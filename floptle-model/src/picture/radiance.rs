//! Radiance's `.hdr` files, whose pixels are three bytes and a shared exponent.

use super::bands::{BAND_PIXELS, File, Rows};
use super::{PictureError, checked_length, damaged};

/// Every device takes a texture of this side.
const MAX_SIDE: u32 = 8192;

/// Rows narrower than this are never run-length encoded.
const MIN_ENCODED_WIDTH: usize = 8;

fn fault(cause: &str) -> PictureError {
    damaged("HDR", cause)
}

/// The size, and the bytes after the header.
pub(super) fn header(file: &[u8]) -> Result<([u32; 2], &[u8]), PictureError> {
    let mut lines = file.split_inclusive(|&byte| byte == b'\n');
    let mut length = 0;
    let mut next = || {
        let line = lines.next().ok_or_else(|| fault("its header is cut short"))?;
        length += line.len();
        Ok(line.trim_ascii())
    };
    loop {
        match next()? {
            [] => break,
            b"FORMAT=32-bit_rle_xyze" => return Err(fault("its colours are XYZ, and not RGB")),
            _ => {}
        }
    }
    let mut words = str::from_utf8(next()?).unwrap_or_default().split_ascii_whitespace();
    let mut side = |axis| words.next().filter(|it| *it == axis).and(words.next())?.parse().ok();
    let (height, width) = (side("-Y"), side("+X"));
    let (width, height) =
        width.zip(height).ok_or_else(|| fault("its size is not `-Y rows +X columns`"))?;
    checked_length(width, height)?;
    match width.max(height) <= MAX_SIDE {
        true => Ok(([width, height], &file[length..])),
        false => Err(fault("it has over 8192 pixels a side")),
    }
}

pub(super) struct RadianceRows {
    file: File,
    size: [u32; 2],
    /// How many of the file's bytes are left.
    left: usize,
    texels: Vec<u32>,
    /// From 12 bits of light to sRGB.
    curve: Vec<u8>,
}

impl RadianceRows {
    pub(super) fn new(file: File) -> Result<Self, PictureError> {
        let (size, left) = header(file.as_ref()).map(|(size, rest)| (size, rest.len()))?;
        let curve = (0..=4096_u16).map(|light| match f32::from(light) / 4096.0 {
            light @ ..=0.003_130_8 => light * 12.92,
            light => 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055,
        });
        let curve = curve.map(|value| (value * 255.0 + 0.5) as u8).collect();
        Ok(Self { file, size, left, texels: Vec::new(), curve })
    }
}

/// Fills `row`, and gives what follows it.
fn read_row<'a>(bytes: &'a [u8], row: &mut [[u8; 4]]) -> Option<&'a [u8]> {
    let [high, low] = (row.len() as u16).to_be_bytes();
    let encoded = bytes.strip_prefix(&[2, 2, high, low]).filter(|_| row.len() >= MIN_ENCODED_WIDTH);
    let Some(mut rest) = encoded else {
        let (own, rest) = bytes.split_at_checked(row.len() * 4)?;
        row.as_flattened_mut().copy_from_slice(own);
        return Some(rest);
    };
    for channel in 0..4 {
        let mut unfilled = &mut row[..];
        while !unfilled.is_empty() {
            let code = usize::from(*rest.split_off_first().filter(|code| **code > 0)?);
            let (count, given) = if code > 128 { (code - 128, 1) } else { (code, code) };
            let (run, values) = (unfilled.split_off_mut(..count)?, rest.split_off(..given)?);
            run.iter_mut().zip(values.iter().cycle()).for_each(|(to, from)| to[channel] = *from);
        }
    }
    Some(rest)
}

/// As [`Picture::radiance`](super::Picture::radiance) has it. That is exact from about 0.00002 to
/// 65,000. Brighter light keeps its hue.
fn packed([red, green, blue, exponent]: [u8; 4]) -> u32 {
    let exponent = i32::from(exponent) - 113;
    let mantissa = |byte| (u32::from(byte) << 1).unbounded_shr((-exponent).max(0) as u32);
    mantissa(red)
        | mantissa(green) << 9
        | mantissa(blue) << 18
        | (exponent.clamp(0, 31) as u32) << 27
}

pub(super) fn unpacked(texel: u32) -> [f32; 3] {
    let unit = f32::from_bits(((texel >> 27) + 127 - 24) << 23);
    [0, 9, 18].map(|shift| (texel >> shift & 511) as f32 * unit)
}

impl Rows for RadianceRows {
    fn size(&self) -> [u32; 2] {
        self.size
    }

    fn rows_a_band(&self) -> u32 {
        BAND_PIXELS / self.size[0]
    }

    fn effort(&self) -> u32 {
        1
    }

    fn next(&mut self, pixels: &mut Vec<u8>) -> Result<(), PictureError> {
        let (file, [width, height]) = (self.file.as_ref(), self.size);
        let (mut rest, mut row) = (&file[file.len() - self.left..], vec![[0; 4]; width as usize]);
        for _ in 0..self.rows_a_band().min(height - self.texels.len() as u32 / width) {
            rest =
                read_row(rest, &mut row).ok_or_else(|| fault("a row is cut short or garbled"))?;
            for texel in row.iter().copied().map(packed) {
                let shown = unpacked(texel).map(|it| self.curve[(it.min(1.0) * 4096.0) as usize]);
                pixels.extend([shown[0], shown[1], shown[2], 255]);
                self.texels.push(texel);
            }
        }
        self.left = rest.len();
        Ok(())
    }

    fn radiance(&mut self) -> Option<&mut Vec<u32>> {
        Some(&mut self.texels)
    }
}

#[cfg(feature = "compress")]
pub(super) fn bare_header([width, height]: [u32; 2]) -> Vec<u8> {
    format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n").into_bytes()
}

/// A `.hdr` file of linear light, given row after row from the top. What is not above zero is black.
#[cfg(feature = "compress")]
pub fn radiance_file(width: u32, light: &[[f32; 3]]) -> Vec<u8> {
    let shared = |light: &[f32; 3]| {
        let light = light.map(|it| if it > 0.0 { it.min(1e30) } else { 0.0 });
        let exponent = libm::frexpf(light.into_iter().fold(1e-30, f32::max)).1;
        let [red, green, blue] = light.map(|it| (libm::ldexpf(it, 8 - exponent) + 0.5) as u8);
        [red, green, blue, (exponent + 128) as u8]
    };
    let rows = light.chunks_exact(width.max(1) as usize);
    let mut file = bare_header([width, rows.len() as u32]);
    for row in rows.map(|row| Vec::from_iter(row.iter().map(shared))) {
        if row.len() < MIN_ENCODED_WIDTH {
            file.extend(row.as_flattened());
            continue;
        }
        file.extend([[2, 2], (width as u16).to_be_bytes()].as_flattened());
        for channel in 0..4 {
            // The server's compression finds the shorter runs.
            for piece in row.chunks(127) {
                match piece.iter().all(|it| it[channel] == piece[0][channel]) {
                    true => file.extend([128 + piece.len() as u8, piece[0][channel]]),
                    false => file.extend(
                        [piece.len() as u8].into_iter().chain(piece.iter().map(|it| it[channel])),
                    ),
                }
            }
        }
    }
    file
}

/// The file of a picture that has been scaled down by a whole factor, until neither side is over
/// `max_side`.
#[cfg(feature = "compress")]
pub(super) fn shrunk(texels: &[u32], [width, height]: [u32; 2], max_side: u32) -> Vec<u8> {
    let factor = width.max(height).div_ceil(max_side.max(1));
    let across = width.div_ceil(factor);
    let mut sums = vec![glam::Vec4::ZERO; (across * height.div_ceil(factor)) as usize];
    for (at, &texel) in (0..).zip(texels) {
        let to = at / width / factor * across + at % width / factor;
        sums[to as usize] += glam::Vec3::from(unpacked(texel)).extend(1.0);
    }
    radiance_file(across, &Vec::from_iter(sums.iter().map(|sum| (sum.truncate() / sum.w).into())))
}
