//! Ogg Vorbis through lewton, trimmed to its stated length and seekable to the frame.
//!
//! Positions here count from the centre of the first packet's window, as granules do.

mod ogg;
pub(super) mod seams;
mod setup;

use std::sync::Arc;

use lewton::audio::{PreviousWindowRight, read_audio_packet_generic};
use lewton::header::{IdentHeader, SetupHeader, read_header_ident, read_header_setup};

use super::{Bytes, Decoder, Layout, Opening, Scanner, Shape, Source};
use crate::Error;
use ogg::{Packets, damaged};
use setup::{Bits, long_modes, width_of};

const PACKETS_A_STEP: usize = 1024;
/// A seek decodes up to this many frames that it does not want.
const FRAMES_BETWEEN_MARKS: i64 = 16_384;

struct Vorbis {
    file: Bytes,
    ident: IdentHeader,
    setup: SetupHeader,
    long_modes: Vec<bool>,
    marks: Vec<Mark>,
    /// The position of the sound's first frame.
    start: i64,
    frames: u64,
}

/// A packet that decoding can start with, and the position where that packet's frames end.
#[derive(Clone, Copy)]
struct Mark {
    packets: Packets,
    end: i64,
}

/// The frames that lewton gives for a packet.
#[derive(Clone, Copy)]
struct Window {
    frames: i64,
    /// How many of them lie past the centre. Only a long block before a short one has any.
    overhang: i64,
}

impl Vorbis {
    fn window(&self, packet: &[u8]) -> Option<Window> {
        let [short, long] = [self.ident.blocksize_0, self.ident.blocksize_1].map(|log| 1 << log);
        let mut bits = Bits::new(packet);
        let is_header = bits.flag()?;
        let mode = bits.read(width_of(self.long_modes.len() as u64 - 1))?;
        let is_long = *self.long_modes.get(mode as usize).filter(|_| !is_header)?;
        if !is_long {
            return Some(Window { frames: short / 2, overhang: 0 });
        }
        let mut beside_short = || Some(if bits.flag()? { 0 } else { (long - short) / 4 });
        let (late_start, overhang) = (beside_short()?, beside_short()?);
        Some(Window { frames: long / 2 - late_start + overhang, overhang })
    }
}

/// A pass over the packets that checks every page, finds the length and leaves marks to seek by.
pub(super) struct Scan {
    vorbis: Vorbis,
    packets: Packets,
    /// Where the frames so far end.
    end: Option<i64>,
    /// The granule of position 0, once a page has told it.
    first_granule: Option<i64>,
}

impl Scan {
    pub(super) fn new(file: Bytes, start: usize) -> Result<Self, Error> {
        let mut packets = Packets::of_vorbis(&file, start)?;
        let bad_header = |packets: Packets| damaged(packets.page.start, "a Vorbis header is wrong");
        let mut packet = Vec::new();
        packets.next(&file, &mut packet)?;
        let ident = read_header_ident(&packet).map_err(|_| bad_header(packets))?;
        shape(&ident, 1).checked()?;
        // lewton counts a block's samples in 16 bits.
        if u32::from(ident.audio_channels) << ident.blocksize_1 > u16::MAX.into() {
            let what = "Vorbis of 8 channels in blocks of 8,192 frames".into();
            return Err(Error::Unsupported { what, cure: "export it again with fewer channels" });
        }

        let _comments = packets.next(&file, &mut packet)?;
        packets.next(&file, &mut packet)?;
        let long_modes =
            long_modes(&packet, ident.audio_channels.into()).ok_or(bad_header(packets))?;
        let block_sizes = (ident.blocksize_0, ident.blocksize_1);
        let setup = read_header_setup(&packet, ident.audio_channels, block_sizes)
            .map_err(|_| bad_header(packets))?;
        let vorbis = Vorbis { file, ident, setup, long_modes, marks: vec![], start: 0, frames: 0 };
        Ok(Self { vorbis, packets, end: None, first_granule: None })
    }

    fn finish(mut self) -> Result<Opening, Error> {
        let first_granule = self.first_granule.unwrap_or(0);
        let mut end = self.end.unwrap_or(0);
        if self.packets.page.granule >= 0 {
            end = end.min(self.packets.page.granule.saturating_sub(first_granule));
        }
        self.vorbis.start = (-first_granule).max(0);
        self.vorbis.frames = end.saturating_sub(self.vorbis.start).max(0) as u64;
        self.vorbis.shape().checked()?;
        Ok(Opening::Open(Arc::new(self.vorbis)))
    }
}

impl Scanner for Scan {
    fn progress(&self) -> f32 {
        self.packets.page.start as f32 / self.vorbis.file.len() as f32
    }

    fn step(mut self: Box<Self>) -> Result<Opening, Error> {
        let mut packet = Vec::new();
        for _ in 0..PACKETS_A_STEP {
            let before = self.packets;
            if !self.packets.next(&self.vorbis.file, &mut packet)? {
                return self.finish();
            }
            let page = self.packets.page;
            let window = self.vorbis.window(&packet).ok_or(undecodable(self.packets))?;
            let end = self.end.map_or(window.overhang, |end| end + window.frames);
            self.end = Some(end);
            if self.vorbis.marks.last().is_none_or(|mark| end - mark.end >= FRAMES_BETWEEN_MARKS) {
                self.vorbis.marks.push(Mark { packets: before, end });
            }
            // The last page's granule trims the end, so it says nothing of the start.
            if self.packets.is_last_in_page(&self.vorbis.file) && !page.is_last() {
                let centre = end - window.overhang;
                self.first_granule.get_or_insert(page.granule.max(0) - centre);
            }
        }
        Ok(Opening::Scanning(self))
    }
}

/// Fails if the stream that begins at `start` stops before a page that says it is the last.
pub(super) fn ensure_whole(file: &[u8], start: usize) -> Result<(), Error> {
    let (mut packets, mut packet) = (Packets::of_vorbis(file, start)?, Vec::new());
    while packets.next(file, &mut packet)? {}
    packets.page.is_last().then_some(()).ok_or(damaged(file.len(), "it is cut short"))
}

fn shape(ident: &IdentHeader, frames: u64) -> Shape {
    let channels = ident.audio_channels.into();
    Shape { channels, layout: Layout::Vorbis, sample_rate: ident.audio_sample_rate, frames }
}

fn undecodable(packets: Packets) -> Error {
    damaged(packets.page.start, "a Vorbis packet cannot be decoded")
}

impl Source for Vorbis {
    fn shape(&self) -> Shape {
        shape(&self.ident, self.frames)
    }

    fn decoder(self: Arc<Self>) -> Result<Box<dyn Decoder>, Error> {
        Ok(Box::new(VorbisDecoder::at(self, 0)))
    }
}

struct VorbisDecoder {
    vorbis: Arc<Vorbis>,
    packets: Packets,
    overlap: PreviousWindowRight,
    /// Where the frames decoded so far end. Before the first packet, where that one's will.
    end: i64,
    /// The position of the next frame to give.
    wanted: i64,
}

impl VorbisDecoder {
    fn at(vorbis: Arc<Vorbis>, frame: u64) -> Self {
        let wanted = vorbis.start + frame as i64;
        let after = vorbis.marks.partition_point(|mark| mark.end <= wanted);
        let Mark { packets, end } = vorbis.marks[after.saturating_sub(1)];
        Self { vorbis, packets, overlap: PreviousWindowRight::new(), end, wanted }
    }

    /// Each channel of the next packet, whose frames then end at `self.end`.
    fn next_packet(&mut self) -> Result<Vec<Vec<f32>>, Error> {
        let Vorbis { file, ident, setup, .. } = &*self.vorbis;
        let mut packet = Vec::new();
        self.packets.next(file, &mut packet)?;
        let window = self.vorbis.window(&packet).ok_or(undecodable(self.packets))?;
        let is_first = self.overlap.is_empty();
        let mut decode = || {
            read_audio_packet_generic::<Vec<Vec<f32>>>(ident, setup, &packet, &mut self.overlap)
                .map_err(|_| undecodable(self.packets))
        };
        if !is_first {
            self.end += window.frames;
        } else if window.overhang > 0 {
            // lewton drops the whole of a first packet, but its overhang overlaps nothing and
            // belongs to the sound. Decoding the packet a second time gives it.
            decode()?;
        }
        decode()
    }
}

impl Decoder for VorbisDecoder {
    fn read(&mut self, samples: &mut Vec<f32>) -> Result<(), Error> {
        let last = self.vorbis.start + self.vorbis.frames as i64;
        while self.wanted < last {
            let channels = self.next_packet()?;
            if self.wanted < self.end {
                let until = self.end.min(last);
                let first = self.end - channels[0].len() as i64;
                if self.wanted < first {
                    return Err(undecodable(self.packets));
                }
                let before = samples.len();
                for index in (self.wanted - first) as usize..(until - first) as usize {
                    samples.extend(channels.iter().map(|channel| channel[index]));
                }
                let frame = (self.wanted - self.vorbis.start) as u64;
                seams::correct(&self.vorbis.file, frame, channels.len(), &mut samples[before..]);
                self.wanted = until;
                break;
            }
        }
        Ok(())
    }

    fn seek(&mut self, frame: u64) -> Result<(), Error> {
        *self = Self::at(Arc::clone(&self.vorbis), frame);
        Ok(())
    }
}
