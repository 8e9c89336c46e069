//! MP3 through nanomp3, which trims the encoder's padding where a LAME tag gives it.

use std::io::Cursor;
use std::sync::Arc;

use nanomp3::{Options, Reader};

use super::{Bytes, Decoder, Layout, Shape, Source, tags};
use crate::Error;

const FRAMES_A_READ: usize = 2304;
/// The longest frame, in bytes. A file cut from a longer one has part of one at either end.
const LONGEST_FRAME: usize = 1441;

pub(super) struct Mp3 {
    file: Bytes,
    shape: Shape,
}

fn damaged(offset: usize, fault: &'static str) -> Error {
    Error::Damaged { format: "MP3", offset, fault }
}

fn reader(file: &Bytes) -> Result<Reader<Cursor<Bytes>, f32>, Error> {
    Reader::with_options(Cursor::new(file.clone()), Options::default().skip_scan(true))
        .map_err(|_| damaged(0, "its first frames cannot be read"))
}

impl Mp3 {
    pub(super) fn open(file: Bytes) -> Result<Self, Error> {
        let first = nanomp3::frames(&file).next().ok_or(damaged(0, "it holds no frames"))?;
        if first.layer != 3 {
            let what = format!("MPEG audio layer {}", first.layer);
            return Err(Error::Unsupported { what, cure: "convert it to Ogg Vorbis or MP3" });
        }
        let mut stored = 0;
        for frame in nanomp3::frames(&file) {
            if (frame.channels, frame.sample_rate, frame.layer)
                != (first.channels, first.sample_rate, first.layer)
            {
                return Err(damaged(frame.offset, "its rate or channels change part way"));
            }
            stored += frame.samples as u64;
        }
        let reader = reader(&file)?;
        let stated = reader.total_samples().filter(|_| reader.has_vbr_tag());
        if stated.is_some_and(|stated| stated > stored) {
            return Err(damaged(file.len(), "it is cut short"));
        }
        let shape = Shape {
            channels: first.channels.num().into(),
            layout: Layout::Wav,
            sample_rate: first.sample_rate,
            frames: stated.unwrap_or(stored),
        };
        Ok(Self { shape: shape.checked()?, file })
    }
}

/// A decoder passes over whatever is no frame, and so over a stretch that was overwritten.
pub(super) fn find_gap(file: &[u8]) -> Option<Error> {
    let start = tags::leading_size(file);
    let stream = tags::without_tags(file);
    let is_tag = |bytes: &[u8]| {
        [&b"ID3\x02\0"[..], b"ID3\x03\0", b"ID3\x04\0", b"APETAGEX", b"LYRICSBEGIN"]
            .iter()
            .any(|tag| bytes.starts_with(tag))
    };
    let frames = nanomp3::frames(stream).map(|frame| (frame.offset, frame.data.len()));
    let mut end = 0;
    for (offset, size) in frames.chain([(stream.len(), 0)]) {
        let gap = stream.get(end..offset).unwrap_or_default();
        let allowed = if end == 0 || size == 0 { LONGEST_FRAME } else { 0 };
        // The frames just before a tag are passed over with it.
        if gap.len() > allowed && !(0..gap.len()).any(|at| is_tag(&gap[at..])) {
            return Some(damaged(start + end, "part of it is missing or overwritten"));
        }
        end = offset + size;
    }
    None
}

impl Source for Mp3 {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn decoder(self: Arc<Self>) -> Result<Box<dyn Decoder>, Error> {
        Ok(Box::new(Mp3Decoder { reader: reader(&self.file)?, mp3: self, frame: 0 }))
    }
}

struct Mp3Decoder {
    reader: Reader<Cursor<Bytes>, f32>,
    mp3: Arc<Mp3>,
    frame: u64,
}

impl Mp3Decoder {
    fn undecodable(&self) -> Error {
        let mut reached = 0;
        let faulty = nanomp3::frames(&self.mp3.file).find(|frame| {
            reached += frame.samples as u64;
            reached >= self.frame
        });
        damaged(faulty.map_or(0, |frame| frame.offset), "a frame cannot be decoded")
    }
}

impl Decoder for Mp3Decoder {
    fn read(&mut self, samples: &mut Vec<f32>) -> Result<(), Error> {
        let frames = (self.mp3.shape.frames - self.frame).min(FRAMES_A_READ as u64);
        let before = samples.len();
        // A file cut from a longer one starts with frames that decode to nothing, so the decoder
        // can end a little early. What it leaves unwritten is silence.
        samples.resize(before + frames as usize * self.mp3.shape.channels, 0.0);
        self.frame += frames;
        self.reader.read(&mut samples[before..]).map(drop).map_err(|_| self.undecodable())
    }

    fn seek(&mut self, frame: u64) -> Result<(), Error> {
        self.frame = frame;
        self.reader.seek(frame).map_err(|_| self.undecodable())
    }
}
