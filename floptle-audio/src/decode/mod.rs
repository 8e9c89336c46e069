//! The three file formats, behind one seekable [`Decoder`].

mod fold;
mod mp3;
mod tags;
mod vorbis;
mod wav;

use std::hint::black_box;
use std::ops::Deref;
use std::sync::Arc;

use crate::Error;
pub(crate) use fold::Layout;
pub use tags::without_tags;
pub use vorbis::seams::close_seams;

/// Opens a file whose own data starts at this byte.
type Open = fn(Bytes, usize) -> Result<Opening, Error>;

static FLOPTLE_PART_VORBIS: Option<Open> =
    Some(|file, start| Ok(Opening::Scanning(Box::new(vorbis::Scan::new(file, start)?))));
static FLOPTLE_PART_MP3: Option<Open> =
    Some(|file, _| Ok(Opening::Open(Arc::new(mp3::Mp3::open(file)?))));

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

/// A pass over a whole file, in steps.
pub(crate) trait Scanner: Send + Sync {
    /// From 0 to 1.
    fn progress(&self) -> f32;

    fn step(self: Box<Self>) -> Result<Opening, Error>;
}

/// A file whose structure is being checked and measured.
pub(crate) enum Opening {
    Scanning(Box<dyn Scanner>),
    Open(Arc<dyn Source>),
}

impl Opening {
    pub(crate) fn new(file: Vec<u8>) -> Result<Self, Error> {
        let file = Bytes(Arc::new(file));
        let (part, format, start) = match Format::of(&file)? {
            Format::Wav { start } => return Ok(Self::Open(Arc::new(wav::Wav::open(file, start)?))),
            Format::Ogg { start } => (&FLOPTLE_PART_VORBIS, "Vorbis", start),
            Format::Mp3 => (&FLOPTLE_PART_MP3, "MP3", 0),
        };
        black_box(part).ok_or(Error::NoDecoder { format })?(file, start)
    }

    /// Opens a file in one go for a tool, which also refuses the damage that a game plays through.
    pub(crate) fn verified(file: Vec<u8>) -> Result<Arc<dyn Source>, Error> {
        let verdict = match Format::of(&file)? {
            Format::Ogg { start } => vorbis::ensure_whole(&file, start),
            Format::Wav { .. } => Ok(()),
            Format::Mp3 => mp3::find_gap(&file).map_or(Ok(()), Err),
        };
        let mut opening = Self::new(file)?;
        loop {
            match opening {
                Self::Scanning(scan) => opening = scan.step()?,
                Self::Open(source) => return verdict.map(|()| source),
            }
        }
    }
}

/// A file's format, and where that starts after any tags.
enum Format {
    Ogg { start: usize },
    Wav { start: usize },
    Mp3,
}

impl Format {
    /// Tells it by content, since names often lie.
    fn of(file: &[u8]) -> Result<Self, Error> {
        let start = tags::leading_size(file);
        let own = &file[start..];
        if own.starts_with(b"OggS") {
            Ok(Self::Ogg { start })
        } else if own.starts_with(b"RIFF") && own.get(8..12) == Some(b"WAVE") {
            Ok(Self::Wav { start })
        } else if !own.starts_with(b"fLaC") && (nanomp3::detect(file) || nanomp3::detect(own)) {
            Ok(Self::Mp3)
        } else {
            Err(Error::UnknownFormat)
        }
    }
}

/// The `N` bytes at `offset`, if they are all there.
fn bytes_at<const N: usize>(file: &[u8], offset: usize) -> Option<[u8; N]> {
    file.get(offset..)?.first_chunk().copied()
}
