//! The three file formats, behind one seekable [`Decoder`].

mod fold;
mod mp3;
mod vorbis;
mod wav;

use std::ops::Deref;
use std::sync::Arc;

use crate::Error;
pub(crate) use fold::Layout;

const MOST_CHANNELS: usize = 8;
const SAMPLE_RATES: std::ops::RangeInclusive<u32> = 1_000..=384_000;
const LONGEST_SECONDS: u64 = 3 * 60 * 60;

/// A whole file, shared by all who play it.
#[derive(Clone)]
pub(crate) struct Bytes(Arc<Vec<u8>>);

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

/// What a file holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub(crate) channels: usize,
    pub(crate) layout: Layout,
    pub(crate) sample_rate: u32,
    pub(crate) frames: u64,
}

impl Shape {
    /// Holds every format to the same limits.
    pub(crate) fn checked(self) -> Result<Self, Error> {
        let (what, cure) = if !(1..=MOST_CHANNELS).contains(&self.channels) {
            (format!("a sound of {} channels", self.channels), "use from 1 to 8")
        } else if !SAMPLE_RATES.contains(&self.sample_rate) {
            (format!("a rate of {} Hz", self.sample_rate), "use from 1,000 to 384,000 Hz")
        } else if self.frames > LONGEST_SECONDS * u64::from(self.sample_rate) {
            ("a sound of over three hours".into(), "cut it into parts")
        } else if self.frames == 0 {
            return Err(Error::Empty);
        } else {
            return Ok(self);
        };
        Err(Error::Unsupported { what, cure })
    }
}

/// Samples that any number of decoders can read at once.
pub(crate) trait Source: Send + Sync {
    fn shape(&self) -> Shape;

    /// A decoder at the first frame.
    fn decoder(self: Arc<Self>) -> Result<Box<dyn Decoder>, Error>;
}

/// A place in a [`Source`].
pub(crate) trait Decoder: Send {
    /// Appends a few thousand interleaved frames at most. Only at the end does it append none.
    fn read(&mut self, samples: &mut Vec<f32>) -> Result<(), Error>;

    /// Goes to exactly this frame, which is within the sound.
    fn seek(&mut self, frame: u64) -> Result<(), Error>;
}

/// A file whose structure is being checked and measured.
pub(crate) enum Opening {
    Scanning(Box<vorbis::Scan>),
    Open(Arc<dyn Source>),
}

impl Opening {
    /// Tells the format by content, since names often lie.
    pub(crate) fn new(file: Vec<u8>) -> Result<Self, Error> {
        let file = Bytes(Arc::new(file));
        if file.starts_with(b"OggS") {
            Ok(Self::Scanning(Box::new(vorbis::Scan::new(file)?)))
        } else if file.starts_with(b"RIFF") && file.get(8..12) == Some(b"WAVE") {
            Ok(Self::Open(Arc::new(wav::Wav::open(file)?)))
        } else if nanomp3::detect(&file) {
            Ok(Self::Open(Arc::new(mp3::Mp3::open(file)?)))
        } else {
            Err(Error::UnknownFormat)
        }
    }

    /// Takes all the remaining steps.
    pub(crate) fn finish(mut self) -> Result<Arc<dyn Source>, Error> {
        loop {
            match self {
                Self::Scanning(scan) => self = scan.step()?,
                Self::Open(source) => return Ok(source),
            }
        }
    }
}

/// The `N` bytes at `offset`, if they are all there.
fn bytes_at<const N: usize>(file: &[u8], offset: usize) -> Option<[u8; N]> {
    file.get(offset..)?.first_chunk().copied()
}
