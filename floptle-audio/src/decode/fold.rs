//! Folds any number of channels down to two.

use std::f32::consts::FRAC_1_SQRT_2 as HALF_POWER;

use super::MOST_CHANNELS;
use crate::Frame;

/// Float files can hold anything, and one wild sample would make the limiter duck all the rest.
const LOUDEST: f32 = 4.0;

/// The order in which a format stores surround channels.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Layout {
    Wav,
    Vorbis,
    /// A WAV file's channel mask: a bit for each of [`SPEAKERS`] that has a channel.
    Mask(u32),
}

const LEFT: Frame = [1.0, 0.0];
const RIGHT: Frame = [0.0, 1.0];
const CENTRE: Frame = [HALF_POWER; 2];
const FAR_L: Frame = [HALF_POWER, 0.0];
const FAR_R: Frame = [0.0, HALF_POWER];
const INNER_L: Frame = [0.92, 0.38];
const INNER_R: Frame = [0.38, 0.92];
const BEHIND: Frame = [0.5; 2];
const BASS: Frame = [0.0; 2];

/// A WAV file's speakers: the front, the bass, the back, those beside the centre, the back centre,
/// the sides, and the seven overhead.
const SPEAKERS: [Frame; 18] = [
    LEFT, RIGHT, CENTRE, BASS, FAR_L, FAR_R, INNER_L, INNER_R, BEHIND, FAR_L, FAR_R, BEHIND, FAR_L,
    BEHIND, FAR_R, FAR_L, BEHIND, FAR_R,
];

impl Layout {
    /// How much of each channel goes to each side.
    fn shares(self, channels: usize) -> [Frame; MOST_CHANNELS] {
        let mut shares = [BASS; MOST_CHANNELS];
        let mask = match self {
            Self::Mask(mask) if channels > 1 => mask % (1 << SPEAKERS.len()),
            _ => 0,
        };
        if mask == 0 {
            let usual = self.usual_shares(channels);
            shares[..usual.len()].copy_from_slice(usual);
            return shares;
        }
        let mut speakers = (0..SPEAKERS.len()).filter(|bit| mask >> bit & 1 == 1);
        // A channel that the mask gives no speaker is heard on both sides, and so is not lost.
        shares.fill_with(|| speakers.next().map_or(BEHIND, |bit| SPEAKERS[bit]));
        shares
    }

    fn usual_shares(self, channels: usize) -> &'static [Frame] {
        match (self, channels) {
            (_, 1) => &[[1.0; 2]],
            (_, 2) => &[LEFT, RIGHT],
            (_, 4) => &[LEFT, RIGHT, FAR_L, FAR_R],
            (Self::Wav | Self::Mask(_), 3 | 5) => &[LEFT, RIGHT, CENTRE, FAR_L, FAR_R],
            (Self::Wav | Self::Mask(_), 7) => &[LEFT, RIGHT, CENTRE, BASS, BEHIND, FAR_L, FAR_R],
            (Self::Wav | Self::Mask(_), _) => {
                &[LEFT, RIGHT, CENTRE, BASS, FAR_L, FAR_R, FAR_L, FAR_R]
            }
            (Self::Vorbis, 7) => &[LEFT, CENTRE, RIGHT, FAR_L, FAR_R, BEHIND, BASS],
            (Self::Vorbis, 8) => &[LEFT, CENTRE, RIGHT, FAR_L, FAR_R, FAR_L, FAR_R, BASS],
            (Self::Vorbis, _) => &[LEFT, CENTRE, RIGHT, FAR_L, FAR_R, BASS],
        }
    }

    /// Interleaved `samples` as stereo, finite and not far past full scale.
    pub(crate) fn fold(self, channels: usize, samples: &[f32]) -> Vec<Frame> {
        let shares = self.shares(channels);
        let tamed =
            |sample: f32| if sample.is_nan() { 0.0 } else { sample.clamp(-LOUDEST, LOUDEST) };
        let mixed = |frame: &[f32]| {
            let parts = frame.iter().zip(&shares).map(|(&it, share)| share.map(|s| s * tamed(it)));
            parts.fold([0.0; 2], |sum, part| [sum[0] + part[0], sum[1] + part[1]])
        };
        match (channels, shares) {
            (1, _) => samples.iter().map(|&sample| [tamed(sample); 2]).collect(),
            (2, [LEFT, RIGHT, ..]) => {
                samples.as_chunks().0.iter().map(|it| it.map(tamed)).collect()
            }
            _ => samples.chunks_exact(channels).map(mixed).collect(),
        }
    }
}
