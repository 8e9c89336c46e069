//! WAV files of integer or floating-point samples, read in place.

use std::sync::Arc;

use super::{Bytes, Decoder, Layout, Shape, Source, bytes_at};
use crate::Error;

const FRAMES_A_READ: u64 = 2048;
/// A program that writes to a pipe cannot go back to fill in a size, and puts this or more.
const UNKNOWN_SIZE: u32 = 0x7FFF_0000;
const INTEGER: u16 = 1;
const FLOAT: u16 = 3;
const EXTENSIBLE: u16 = 0xFFFE;

pub(super) struct Wav {
    file: Bytes,
    format: Format,
    /// Where the samples start.
    data: usize,
}

#[derive(Clone, Copy)]
struct Format {
    shape: Shape,
    is_float: bool,
    /// Bytes a sample.
    width: usize,
}

fn damaged(offset: usize, fault: &'static str) -> Error {
    Error::Damaged { format: "WAV", offset, fault }
}

impl Wav {
    pub(super) fn open(file: Bytes, start: usize) -> Result<Self, Error> {
        let mut format = None;
        let mut at = start + 12;
        while let (Some(name), Some(size)) = (bytes_at(&file, at), bytes_at(&file, at + 4)) {
            let rest = &file[at + 8..];
            let body = match u32::from_le_bytes(size) {
                UNKNOWN_SIZE.. if rest.len() < UNKNOWN_SIZE as usize => {
                    nanomp3::strip_trailing_tags(rest)
                }
                size => rest.get(..size as usize).ok_or(damaged(at, "it is cut short"))?,
            };
            if &name == b"fmt " {
                format = Some(Format::read(body, at)?);
            } else if &name == b"data" {
                let mut format = format.ok_or(damaged(at, "no format comes before the samples"))?;
                let frames = body.len().checked_div(format.frame_size()).unwrap_or(0) as u64;
                format.shape = Shape { frames, ..format.shape }.checked()?;
                return Ok(Self { file, format, data: at + 8 });
            }
            at += 8 + body.len().next_multiple_of(2);
        }
        Err(damaged(file.len(), "it ends before its samples"))
    }
}

impl Format {
    fn read(chunk: &[u8], at: usize) -> Result<Self, Error> {
        let too_short = || damaged(at, "its format is incomplete");
        let field = |offset| bytes_at(chunk, offset).map(u16::from_le_bytes).ok_or_else(too_short);
        let encoding = if field(0)? == EXTENSIBLE { field(24)? } else { field(0)? };
        let (channels, bits) = (usize::from(field(2)?), usize::from(field(14)?));
        let sample_rate = bytes_at(chunk, 4).map(u32::from_le_bytes).ok_or_else(too_short)?;
        let width = bits.div_ceil(8);
        if !matches!((encoding, width), (INTEGER, 1..=4) | (FLOAT, 4 | 8)) {
            return Err(Error::Unsupported {
                what: format!("WAV encoding {encoding} with {bits} bits a sample"),
                cure: "export it as plain PCM, or as Ogg Vorbis",
            });
        }
        if usize::from(field(12)?) != width * channels {
            return Err(damaged(at, "its frame size does not fit its channels and bits"));
        }
        let mask = if field(0)? == EXTENSIBLE { bytes_at(chunk, 20) } else { None };
        let layout = mask.map_or(Layout::Wav, |mask| Layout::Mask(u32::from_le_bytes(mask)));
        let shape = Shape { channels, layout, sample_rate, frames: 0 };
        Ok(Self { shape, is_float: encoding == FLOAT, width })
    }

    fn frame_size(self) -> usize {
        self.width * self.shape.channels
    }

    fn sample(self, bytes: &[u8]) -> f32 {
        let scaled = |bytes| i32::from_le_bytes(bytes) as f32 / -(i32::MIN as f32);
        match *bytes {
            // Only 8-bit samples are unsigned.
            [a] => scaled([0, 0, 0, a ^ 0x80]),
            [a, b] => scaled([0, 0, a, b]),
            [a, b, c] => scaled([0, a, b, c]),
            [a, b, c, d] if self.is_float => f32::from_le_bytes([a, b, c, d]),
            [a, b, c, d] => scaled([a, b, c, d]),
            _ => bytes_at(bytes, 0).map_or(0.0, f64::from_le_bytes) as f32,
        }
    }
}

impl Source for Wav {
    fn shape(&self) -> Shape {
        self.format.shape
    }

    fn decoder(self: Arc<Self>) -> Result<Box<dyn Decoder>, Error> {
        Ok(Box::new(WavDecoder { wav: self, frame: 0 }))
    }
}

struct WavDecoder {
    wav: Arc<Wav>,
    frame: u64,
}

impl Decoder for WavDecoder {
    fn read(&mut self, samples: &mut Vec<f32>) -> Result<(), Error> {
        let Wav { file, format, data } = &*self.wav;
        let end = format.shape.frames.min(self.frame + FRAMES_A_READ);
        let [from, to] = [self.frame, end].map(|frame| data + frame as usize * format.frame_size());
        let before = samples.len();
        samples.extend(file[from..to].chunks_exact(format.width).map(|bytes| format.sample(bytes)));
        self.frame = end;
        match samples[before..].iter().position(|sample| !sample.is_finite()) {
            Some(index) => Err(damaged(from + index * format.width, "a sample is not a number")),
            None => Ok(()),
        }
    }

    fn seek(&mut self, frame: u64) -> Result<(), Error> {
        self.frame = frame;
        Ok(())
    }
}
