//! Keeps a loop that joins smoothly from clicking once it is encoded.
//!
//! Vorbis errs by a little that changes smoothly from frame to frame. But the errors on the two
//! sides of a loop's seam are unrelated, so their difference is a step, and no quality setting
//! removes it. A tool therefore notes the error at those frames after the last page, and the
//! decoder takes it away again, fading the correction in and out.

use crate::{Error, Samples};

/// Ends the corrections, after their number.
const MARK: &[u8; 8] = b"FLOPSEAM";

/// A frame's number, and what to add to its left and right samples.
type Correction = [[u8; 4]; 3];

/// How many frames each way a correction fades over.
const REACH: u32 = 256;

/// Gives `encoded`, an Ogg Vorbis file made from `original`, what it needs to play exactly as that
/// does at its last frame and at each of `loop_starts`. Those are in seconds, and in order.
///
/// # Errors
/// If either file is of another kind, damaged or empty.
pub fn close_seams(
    original: Vec<u8>,
    mut encoded: Vec<u8>,
    loop_starts: &[f64],
) -> Result<Vec<u8>, Error> {
    let original = Samples::open(original)?;
    let (last, rate) = ((original.frames() - 1) as u32, f64::from(original.sample_rate()));
    let mut frames: Vec<u32> =
        loop_starts.iter().map(|start| (start * rate).round() as u32).collect();
    // Corrections that overlapped would spoil each other.
    frames.retain(|frame| frame.saturating_add(REACH) <= last);
    frames.dedup_by(|later, earlier| *later < *earlier + REACH);
    frames.push(last);

    let wanted = samples_at(original, &frames)?;
    let found = samples_at(Samples::open(encoded.clone())?, &frames)?;
    for (frame, (wanted, found)) in frames.iter().zip(wanted.iter().zip(&found)) {
        let [left, right] = [0, 1].map(|side| (wanted[side] - found[side]).to_le_bytes());
        encoded.extend([frame.to_le_bytes(), left, right].as_flattened());
    }
    encoded.extend((wanted.len().min(found.len()) as u32).to_le_bytes().iter().chain(MARK));
    Ok(encoded)
}

fn samples_at(mut samples: Samples, frames: &[u32]) -> Result<Vec<crate::Frame>, Error> {
    let (mut values, mut first) = (Vec::new(), 0);
    while let Some(block) = samples.read()? {
        let end = first + block[0].len();
        while let Some(frame) =
            frames.get(values.len()).map(|&it| it as usize).filter(|&it| it < end)
        {
            values.push([&block[0], &block[block.len() - 1]].map(|side| side[frame - first]));
        }
        first = end;
    }
    Ok(values)
}

fn corrections(file: &[u8]) -> Option<&[Correction]> {
    let (rest, count) = file.strip_suffix(MARK)?.split_last_chunk()?;
    let size = (u32::from_le_bytes(*count) as usize).checked_mul(size_of::<Correction>())?;
    Some(rest[rest.len().checked_sub(size)?..].as_chunks().0.as_chunks().0)
}

/// Applies the corrections at the end of `file` to interleaved `samples` that begin at frame `first`.
pub(super) fn correct(file: &[u8], first: u64, channels: usize, samples: &mut [f32]) {
    let all = corrections(file).unwrap_or_default();
    let centre = |correction: &Correction| u64::from(u32::from_le_bytes(correction[0]));
    let (reach, end) = (u64::from(REACH), first + (samples.len() / channels) as u64);
    let near = all[all.partition_point(|it| centre(it) + reach <= first)..].iter();
    // They are at least a reach apart, which bounds the work in a file that has them wrong.
    for correction in
        near.take_while(|it| centre(it) < end + reach).take(samples.len() / REACH as usize + 3)
    {
        for (frame, samples) in (first..).zip(samples.chunks_exact_mut(channels)) {
            let t = 1.0 - frame.abs_diff(centre(correction)).min(reach) as f32 / REACH as f32;
            for (sample, height) in samples.iter_mut().zip(&correction[1..]) {
                *sample += f32::from_le_bytes(*height) * t * t * (3.0 - 2.0 * t);
            }
        }
    }
}
