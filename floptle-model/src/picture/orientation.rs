//! Exif's orientation, by which a camera says how its stored rows are to be shown.

use super::{jpeg, png};

/// Starts the body of a JPEG's Exif segment.
pub(super) const EXIF: &[u8] = b"Exif\0\0";
pub(super) const APP1: u8 = 0xE1;
pub(super) const TAG: u16 = 0x0112;

/// The tag's value, from 2 to 8. An upright picture has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Orientation(pub(super) u8);

impl Orientation {
    /// That of a PNG or JPEG file, unless it is stored upright.
    pub(super) fn of(file: &[u8]) -> Option<Self> {
        let tiff = if file.starts_with(b"\xFF") {
            let mut bodies = jpeg::segments(file).filter(|segment| segment.0 == APP1);
            bodies.find_map(|segment| segment.2.strip_prefix(EXIF))?
        } else {
            let body = png::chunks(file).find(|chunk| chunk.kind == b"eXIf")?.body;
            body.strip_prefix(EXIF).unwrap_or(body)
        };
        let number = |at: usize, length: usize| {
            let bytes = tiff.get(at..)?.get(..length)?.iter();
            let add = |sum: usize, byte: &u8| sum << 8 | usize::from(*byte);
            Some(if tiff[0] == b'I' { bytes.rfold(0, add) } else { bytes.fold(0, add) })
        };
        let directory = number(4, 4)?;
        let mut entries = (0..number(directory, 2)?).map(|index| directory + 2 + 12 * index);
        let entry = entries.find(|&at| number(at, 2) == Some(TAG.into()))?;
        // The value should be a short, but some programs write a long.
        let value = number(entry + 8, if number(entry + 2, 2)? == 4 { 4 } else { 2 })?;
        (2..=8).contains(&value).then_some(Self(value as u8))
    }

    /// The upright size of a picture that is stored at this one.
    pub(super) fn size(self, [width, height]: [u32; 2]) -> [u32; 2] {
        if self.0 >= 5 { [height, width] } else { [width, height] }
    }

    /// The upright rows of RGBA `pixels` that are stored at `size`.
    pub(super) fn apply(self, pixels: &[u8], size: [u32; 2]) -> Vec<u8> {
        let ([across, down], stored) = (self.size(size), pixels.as_chunks::<4>().0);
        let mut upright = Vec::with_capacity(pixels.len());
        for row in 0..down {
            for column in 0..across {
                let (x, y) = if self.0 >= 5 { (row, column) } else { (column, row) };
                let x = if matches!(self.0, 2 | 3 | 7 | 8) { size[0] - 1 - x } else { x };
                let y = if matches!(self.0, 3 | 4 | 6 | 7) { size[1] - 1 - y } else { y };
                upright.extend_from_slice(&stored[(y * size[0] + x) as usize]);
            }
        }
        upright
    }
}
