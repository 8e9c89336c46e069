//! Sounds in formats that no player reads.

mod flac;
mod opus;

use crate::{Error, guarded};

/// The most bytes of samples, which is what a player reads of one file.
const MAX_BYTES: usize = (1 << 30) - 128;

/// A WAV file's encodings. The extensible one has a channel mask, and names PCM by a GUID.
const PCM: u32 = 1;
const EXTENSIBLE: u32 = 0xFFFE;
const PCM_GUID: [u32; 4] = [PCM, 0x0010_0000, 0xAA00_0080, 0x719B_3800];

/// Interleaved whole-number samples.
struct Pcm {
    channels: u32,
    sample_rate: u32,
    /// The bytes in one sample.
    width: u32,
    mask: Option<u32>,
    samples: Vec<u8>,
}

/// Whether [`sound`] converts a file that starts so.
pub fn is_foreign_sound(file: &[u8]) -> bool {
    file.starts_with(b"fLaC") || opus::is_opus(file)
}

/// Converts a FLAC or Ogg Opus sound to WAV, to the same frame. Opus is always at 48 kHz.
///
/// # Errors
/// If the file is of another kind, damaged, or decodes to over 1 GiB.
pub fn sound(file: &[u8]) -> Result<Vec<u8>, Error> {
    let pcm = match opus::is_opus(file) {
        true => guarded("Opus", || opus::decode(file)),
        false => guarded("FLAC", || flac::decode(file)),
    };
    pcm.map(Pcm::into_wav)
}

fn too_long(format: &'static str) -> Error {
    Error::unusable(format, "decodes to over 1 GiB", "cut it into parts")
}

impl Pcm {
    fn into_wav(self) -> Vec<u8> {
        let Self { channels, sample_rate, width, mask, mut samples } = self;
        let (frame, length) = (channels * width, samples.len() as u32);
        let encoding = if mask.is_some() { EXTENSIBLE } else { PCM };
        let mut format = vec![
            encoding | channels << 16,
            sample_rate,
            sample_rate * frame,
            frame | (width * 8) << 16,
        ];
        if let Some(mask) = mask {
            format.extend([22 | (width * 8) << 16, mask].into_iter().chain(PCM_GUID));
        }
        let format: Vec<u8> = format.into_iter().flat_map(u32::to_le_bytes).collect();
        let header: [&[u8]; 7] = [
            b"RIFF",
            &(length + 20 + format.len() as u32).to_le_bytes(),
            b"WAVEfmt ",
            &(format.len() as u32).to_le_bytes(),
            &format,
            b"data",
            &length.to_le_bytes(),
        ];
        samples.splice(..0, header.concat());
        samples
    }
}
