//! The formats of what ships, which decide the decoders that a page needs.

use floptle_audio::without_tags;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(in crate::command::export) enum Encoding {
    Hdr,
    Jpeg,
    Mp3,
    Png,
    Vorbis,
    Wav,
}

/// By content, as a player tells them. Each file has been decoded, and so is in one of these.
impl Encoding {
    pub(super) fn of_picture(file: &[u8]) -> Self {
        match file {
            [0x89, ..] => Self::Png,
            [b'#', ..] => Self::Hdr,
            _ => Self::Jpeg,
        }
    }

    pub(super) fn of_sound(file: &[u8]) -> Self {
        match without_tags(file) {
            [b'O', b'g', b'g', b'S', ..] => Self::Vorbis,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'A', b'V', b'E', ..] => Self::Wav,
            _ => Self::Mp3,
        }
    }
}
