//! Encodes sounds as Vorbis, at the same rate and to the same frame.

use std::num::{NonZeroU8, NonZeroU32};

use anyhow::{Context, Result};
use floptle_audio::{Figures, Samples, close_seams, without_tags};
use floptle_bundle::Compression;
use vorbis_rs::{VorbisBitrateManagementStrategy, VorbisEncoderBuilder};

use super::Job;

/// What each quality from -2 comes to for stereo music at 44.1 kHz, in kbit/s.
const NOMINAL_RATES: [f64; 13] =
    [32.0, 48.0, 64.0, 80.0, 96.0, 112.0, 128.0, 160.0, 192.0, 224.0, 256.0, 320.0, 500.0];

/// A second lossy encoding has to save this share of a file to be worth its loss.
const WORTHWHILE: f64 = 0.2;

impl Job<'_> {
    /// `size_before` is its size before it was made plain.
    pub(super) fn sound(
        &self,
        file: Vec<u8>,
        size_before: usize,
    ) -> Result<(Vec<u8>, Compression)> {
        let is_plain = without_tags(&file).starts_with(b"RIFF");
        let limit = file.len() as f64 * if is_plain { 1.0 } else { 1.0 - WORTHWHILE };
        let samples = Samples::open(file.clone()).with_context(|| self.path.clone())?;
        let (frames, mut quality) = (samples.frames(), self.treatment.sound_quality);
        let count = (frames * samples.channels() as u64) as f64;
        let nominal_size =
            |quality: i32| NOMINAL_RATES[(quality + 2) as usize] * 125.0 / 88_200.0 * count;
        // More would only keep the flaws of a small Opus file.
        let is_opus = is_plain
            && size_before < file.len()
            && self.path.extension().as_deref() != Some("flac");
        while is_opus && quality > 0 && nominal_size(quality) > size_before as f64 * 2.0 {
            quality -= 1;
        }
        // Half the nominal rate is less than real sound takes.
        let hope = nominal_size(quality) / 2.0;
        if !self.treatment.is_kept
            && (is_plain || hope < limit)
            && let Some(encoded) = encode(samples, quality).with_context(|| self.path.clone())?
            && (encoded.len() as f64) < limit
            && Samples::open(encoded.clone()).is_ok_and(|new| new.frames() == frames)
        {
            let encoded =
                close_seams(file, encoded, self.loop_starts).with_context(|| self.path.clone())?;
            return Ok((encoded, Compression::Quick));
        }
        Figures::measure(file.clone()).with_context(|| self.path.clone())?;
        Ok((file, if is_plain { Compression::Best } else { Compression::Quick }))
    }
}

/// Gives `None` for a rate that Vorbis has no mode for.
fn encode(mut samples: Samples, quality: i32) -> Result<Option<Vec<u8>>> {
    let rate = NonZeroU32::try_from(samples.sample_rate())?;
    let channels = NonZeroU8::try_from(samples.channels() as u8)?;
    let strategy =
        VorbisBitrateManagementStrategy::QualityVbr { target_quality: quality as f32 / 10.0 };
    // With a serial number given, the same sound gives the same bytes.
    let mut builder = VorbisEncoderBuilder::new_with_serial(rate, channels, Vec::new(), 1);
    let Ok(mut encoder) = builder.bitrate_management_strategy(strategy).build() else {
        return Ok(None);
    };
    while let Some(block) = samples.read()? {
        encoder.encode_audio_block(block)?;
    }
    Ok(Some(encoder.finish()?))
}
