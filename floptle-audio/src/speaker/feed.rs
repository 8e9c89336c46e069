//! Turns a voice's sound into a run of stereo frames, going round its loop.

use std::sync::Arc;

use crate::decode::{Decoder, Shape};
use crate::{Error, Frame, Sound, Voice};

const FRAMES_A_CHUNK: usize = 4096;

pub(super) struct Feed {
    decoder: Box<dyn Decoder>,
    shape: Shape,
    loop_from: Option<u64>,
    is_mono: bool,
    samples: Vec<f32>,
    /// The frame of the sound that comes next.
    frame: u64,
}

impl Feed {
    /// Starts from where the voice is now.
    pub(super) fn new(voice: &Voice, sound: &Sound) -> Result<Self, Error> {
        let shape = sound.source.shape();
        let frame =
            ((voice.time() * f64::from(shape.sample_rate)).round() as u64).min(shape.frames);
        let mut decoder = Arc::clone(&sound.source).decoder()?;
        if (1..shape.frames).contains(&frame) {
            decoder.seek(frame)?;
        }
        let (loop_from, is_mono) = (voice.loop_frame(sound), voice.place.is_some());
        Ok(Self { decoder, shape, loop_from, is_mono, samples: Vec::new(), frame })
    }

    pub(super) fn has_ended(&self) -> bool {
        self.frame >= self.shape.frames && self.loop_from.is_none()
    }

    pub(super) fn next_chunk(&mut self) -> Result<Vec<Frame>, Error> {
        let Shape { channels, layout, frames, .. } = self.shape;
        self.samples.clear();
        while self.samples.len() < FRAMES_A_CHUNK * channels && !self.has_ended() {
            if let Some(from) = self.loop_from.filter(|_| self.frame >= frames) {
                self.decoder.seek(from)?;
                self.frame = from;
            }
            let before = self.samples.len();
            self.decoder.read(&mut self.samples)?;
            match (self.samples.len() - before) / channels {
                0 => return Err(Error::Empty),
                read => self.frame += read as u64,
            }
        }
        let mut frames = layout.fold(channels, &self.samples);
        if self.is_mono && channels > 1 {
            frames.iter_mut().for_each(|frame| *frame = [(frame[0] + frame[1]) / 2.0; 2]);
        }
        Ok(frames)
    }
}
