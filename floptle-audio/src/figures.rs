use crate::Error;
use crate::decode::Opening;

/// What a sound file holds, found by decoding all of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figures {
    /// As stored.
    pub channels: usize,
    /// Frames a second.
    pub sample_rate: u32,
    /// Samples in each channel.
    pub frames: u64,
    /// The root mean square of all samples, with full scale at 1 and no clipping.
    pub rms: f64,
}

impl Figures {
    /// Decodes `file` a piece at a time, so it also finds damage deep in a long piece of music.
    ///
    /// # Errors
    /// If the file is not Ogg Vorbis, WAV or MP3, or is damaged or empty.
    pub fn measure(file: Vec<u8>) -> Result<Self, Error> {
        let source = Opening::verified(file)?;
        let shape = source.shape();
        let mut decoder = source.decoder()?;
        let (mut piece, mut count, mut squares) = (Vec::new(), 0, 0.0);
        loop {
            piece.clear();
            decoder.read(&mut piece)?;
            if piece.is_empty() {
                break;
            }
            count += piece.len() as u64;
            squares += piece.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>();
        }
        Ok(Self {
            channels: shape.channels,
            sample_rate: shape.sample_rate,
            frames: count / shape.channels as u64,
            rms: (squares / count as f64).sqrt(),
        })
    }
}
