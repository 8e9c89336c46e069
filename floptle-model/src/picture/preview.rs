//! A few pixels that stand for a picture until it has been decoded and uploaded.

use super::{LOGICAL_SIZE_MARK, Picture};

/// Ends a preview in a file, after its pixels, width and height.
const MARK: &[u8; 8] = b"FLOPMINI";
const SIDE: u32 = 32;

/// Each of a preview's pixels is the mean of this many each way.
const SAMPLES: u32 = 4;

/// Where a file's preview would end.
fn end_of(file: &[u8]) -> usize {
    file.strip_suffix(LOGICAL_SIZE_MARK).map_or(file.len(), |rest| rest.len().saturating_sub(8))
}

fn stored_in(file: &[u8]) -> Option<Picture> {
    let (rest, &[width, height]) = file[..end_of(file)].strip_suffix(MARK)?.split_last_chunk()?;
    let start = rest.len().checked_sub(usize::from(width) * usize::from(height) * 4)?;
    Picture::new(width.into(), height.into(), rest[start..].into()).ok()
}

impl Picture {
    /// The picture at up to 32 pixels a side, in a moment. One that is
    /// [deferred](super::PictureDecoder::deferring) has it only if its file does, by `with_preview`.
    pub fn preview(&self) -> Option<Self> {
        let Some(pixels) = self.pixels.get() else {
            return stored_in(self.file.as_ref()?.as_ref());
        };
        let ([width, height], pixels) =
            ([self.width.min(SIDE), self.height.min(SIDE)], pixels.as_chunks::<4>().0);
        // Uneven steps keep the samples out of step with a pattern.
        let place = |at: u32, sample: u32, small: u32, large: u32| {
            let steps = SAMPLES * SAMPLES;
            ((at * steps + sample % steps) * large / (small * steps)) as usize
        };
        let mean = |at: u32| {
            let mut sums = [0; 4];
            for sample in 0..SAMPLES * SAMPLES {
                let x = place(at % width, sample, width, self.width);
                let y = place(at / width, sample * 7, height, self.height);
                let pixel = pixels[y * self.width as usize + x];
                sums.iter_mut().zip(pixel).for_each(|(sum, value)| *sum += u32::from(value));
            }
            sums.map(|sum| (sum / (SAMPLES * SAMPLES)) as u8)
        };
        Some(Self::from_checked(width, height, (0..width * height).flat_map(mean).collect()))
    }
}

/// A PNG or JPEG file with its [preview](Picture::preview) at its end, where that adds under a
/// sixteenth. Other programs ignore it.
///
/// # Errors
/// If the file is of another kind, damaged, or past the size limits.
#[cfg(feature = "compress")]
pub fn with_preview(mut file: Vec<u8>) -> Result<Vec<u8>, super::PictureError> {
    if file.len() >= (SIDE * SIDE * 4 * 16) as usize
        && file[0] != b'#'
        && stored_in(&file).is_none()
        && let Some(preview) =
            super::PictureDecoder::new(file.clone())?.unturned().finish()?.preview()
    {
        let (size, at) = ([preview.width as u8, preview.height as u8], end_of(&file));
        file.splice(at..at, [preview.pixels(), &size, MARK].concat());
    }
    Ok(file)
}
