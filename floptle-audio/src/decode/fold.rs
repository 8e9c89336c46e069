//! Folds any number of channels down to two.

use std::f32::consts::FRAC_1_SQRT_2 as HALF_POWER;

use crate::Frame;

/// Float files can hold anything, and one wild sample would make the limiter duck all the rest.
const LOUDEST: f32 = 4.0;

/// The order in which a format stores surround channels.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Layout {
    Wav,
    Vorbis,
}

const LEFT: Frame = [1.0, 0.0];
const RIGHT: Frame = [0.0, 1.0];
const CENTRE: Frame = [HALF_POWER; 2];
const FAR_L: Frame = [HALF_POWER, 0.0];
const FAR_R: Frame = [0.0, HALF_POWER];
const BEHIND: Frame = [0.5; 2];
const BASS: Frame = [0.0; 2];

impl Layout {
    /// How much of each channel goes to each side.
    fn shares(self, channels: usize) -> &'static [Frame] {
        match (self, channels) {
            (_, 1) => &[[1.0; 2]],
            (_, 2) => &[LEFT, RIGHT],
            (_, 4) => &[LEFT, RIGHT, FAR_L, FAR_R],
            (Self::Wav, 3 | 5) => &[LEFT, RIGHT, CENTRE, FAR_L, FAR_R],
            (Self::Wav, 7) => &[LEFT, RIGHT, CENTRE, BASS, BEHIND, FAR_L, FAR_R],
            (Self::Wav, _) => &[LEFT, RIGHT, CENTRE, BASS, FAR_L, FAR_R, FAR_L, FAR_R],
            (Self::Vorbis, 7) => &[LEFT, CENTRE, RIGHT, FAR_L, FAR_R, BEHIND, BASS],
            (Self::Vorbis, 8) => &[LEFT, CENTRE, RIGHT, FAR_L, FAR_R, FAR_L, FAR_R, BASS],
            (Self::Vorbis, _) => &[LEFT, CENTRE, RIGHT, FAR_L, FAR_R, BASS],
        }
    }

    /// Interleaved `samples` as stereo, finite and not far past full scale.
    pub(crate) fn fold(self, channels: usize, samples: &[f32]) -> impl Iterator<Item = Frame> {
        let shares = self.shares(channels);
        samples.chunks_exact(channels).map(move |frame| {
            let (mut left, mut right) = (0.0, 0.0);
            for (sample, share) in frame.iter().zip(shares) {
                let sample = if sample.is_nan() { 0.0 } else { sample.clamp(-LOUDEST, LOUDEST) };
                left += sample * share[0];
                right += sample * share[1];
            }
            [left, right]
        })
    }
}
