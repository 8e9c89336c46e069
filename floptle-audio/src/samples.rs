use std::fmt;

use crate::Error;
use crate::decode::{Decoder, Opening, Shape};

/// A file's samples as a [`Speaker`](crate::Speaker) would play them, for a tool to convert.
pub struct Samples {
    shape: Shape,
    decoder: Box<dyn Decoder>,
    interleaved: Vec<f32>,
    channels: Vec<Vec<f32>>,
}

impl Samples {
    /// Checks the structure of an Ogg Vorbis, WAV or MP3 file.
    ///
    /// # Errors
    /// If the file is of another kind, damaged or empty.
    pub fn open(file: Vec<u8>) -> Result<Self, Error> {
        let source = Opening::verified(file)?;
        let shape = source.shape();
        let channels = vec![Vec::new(); shape.channels.min(2)];
        Ok(Self { shape, decoder: source.decoder()?, interleaved: Vec::new(), channels })
    }

    /// 1 or 2, since surround sound is folded to stereo.
    pub fn channels(&self) -> usize {
        self.channels.len()
    }

    /// Frames a second.
    pub fn sample_rate(&self) -> u32 {
        self.shape.sample_rate
    }

    /// The length in frames.
    pub fn frames(&self) -> u64 {
        self.shape.frames
    }

    /// The next few thousand samples of each channel, or `None` at the end.
    ///
    /// # Errors
    /// If that part of the file is damaged.
    pub fn read(&mut self) -> Result<Option<&[Vec<f32>]>, Error> {
        self.interleaved.clear();
        self.decoder.read(&mut self.interleaved)?;
        self.channels.iter_mut().for_each(Vec::clear);
        for frame in self.shape.layout.fold(self.shape.channels, &self.interleaved) {
            self.channels.iter_mut().zip(frame).for_each(|(channel, sample)| channel.push(sample));
        }
        Ok((!self.interleaved.is_empty()).then_some(&self.channels))
    }
}

impl fmt::Debug for Samples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Samples({} frames at {} Hz)", self.frames(), self.sample_rate())
    }
}
