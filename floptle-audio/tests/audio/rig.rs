//! A game loop around a capturing output, and sounds to play in it.

use std::f32::consts::TAU;

use floptle_audio::{Capture, Frame, Mix, Play, Sound, Speaker, Voice, VoiceId};

pub(crate) const RATE: u32 = 48_000;
pub(crate) const TICK: f64 = 1.0 / 60.0;

// Made with oggenc and lame. The tones are half a second at 44,100 Hz and half of full scale: 440 Hz
// on the left and 660 Hz on the right. The sweeps are 11 seconds of a rising note, struck each second.
pub(crate) const TONE_OGG: &[u8] = include_bytes!("files/tone.ogg");
pub(crate) const TONE_MP3: &[u8] = include_bytes!("files/tone.mp3");
pub(crate) const SWEEP_OGG: &[u8] = include_bytes!("files/sweep.ogg");
pub(crate) const SWEEP_MP3: &[u8] = include_bytes!("files/sweep.mp3");

pub(crate) struct Rig {
    pub(crate) mix: Mix,
    pub(crate) speaker: Speaker,
    pub(crate) capture: Capture,
}

impl Rig {
    pub(crate) fn new() -> Self {
        Self::on(Capture::new(RATE))
    }

    pub(crate) fn on(capture: Capture) -> Self {
        Self { mix: Mix::new(), speaker: Speaker::new(capture.clone()), capture }
    }

    pub(crate) fn play(&mut self, sound: &Sound, play: Play) -> VoiceId {
        self.mix.play(sound, play).unwrap()
    }

    pub(crate) fn voice(&mut self, id: VoiceId) -> &mut Voice {
        self.mix.voice_mut(id).unwrap()
    }

    /// Ends one tick and begins the next, which comes `real_seconds` later.
    pub(crate) fn tick(&mut self, real_seconds: f64) -> Vec<Frame> {
        assert_eq!(self.speaker.update(&self.mix), []);
        self.mix.advance(TICK);
        let frames = self.capture.record(real_seconds);
        self.mix.hear(&self.speaker.heard());
        frames
    }

    pub(crate) fn run(&mut self, seconds: f64) -> Vec<Frame> {
        (0..(seconds / TICK).round() as usize).flat_map(|_| self.tick(TICK)).collect()
    }

    /// The level of a steady sound once changes have settled.
    pub(crate) fn settled(&mut self) -> Frame {
        *self.run(0.1).last().unwrap()
    }
}

pub(crate) fn looped() -> Play {
    Play { loop_from: Some(0.0), ..Play::default() }
}

pub(crate) fn steady(level: f32, seconds: f64) -> Sound {
    Sound::from_samples(RATE, 1, &vec![level; (seconds * f64::from(RATE)) as usize]).unwrap()
}

/// A second of a sine wave at half of full scale.
pub(crate) fn sine(hertz: u32, rate: u32) -> Sound {
    let sample = |frame| 0.5 * (TAU * (frame * hertz % rate) as f32 / rate as f32).sin();
    Sound::from_samples(rate, 1, &(0..rate).map(sample).collect::<Vec<_>>()).unwrap()
}

/// `count` frames of a sound, played at its own rate.
pub(crate) fn frames_of(sound: &Sound, play: Play, count: u64) -> Vec<Frame> {
    let mut rig = Rig::on(Capture::new(sound.sample_rate()));
    rig.play(sound, play);
    let mut frames = rig.run(count as f64 / f64::from(sound.sample_rate()) * 1.01 + 0.1);
    frames.truncate(count as usize);
    frames
}

/// The largest change between neighbouring frames, which is where a click or a gap shows.
pub(crate) fn steepest(frames: &[Frame]) -> f32 {
    let change =
        |pair: &[Frame]| (pair[1][0] - pair[0][0]).abs().max((pair[1][1] - pair[0][1]).abs());
    frames.windows(2).map(change).fold(0.0, f32::max)
}

pub(crate) fn peak(frames: &[Frame]) -> f32 {
    frames.as_flattened().iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
}

#[track_caller]
pub(crate) fn assert_alike(actual: &[Frame], expected: &[Frame], tolerance: f32) {
    assert_eq!(actual.len(), expected.len());
    for (index, (a, b)) in actual.iter().zip(expected).enumerate() {
        let is_near = |side: usize| (a[side] - b[side]).abs() <= tolerance;
        assert!(is_near(0) && is_near(1), "frame {index} is {a:?}, not {b:?}");
    }
}

/// A WAV file with a chunk of odd size before its samples.
pub(crate) fn wav(encoding: u16, channels: u16, rate: u32, bits: u16, data: &[u8]) -> Vec<u8> {
    let frame_size = channels * (bits / 8);
    let parts: [&[u8]; 10] = [
        b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0",
        &encoding.to_le_bytes(),
        &channels.to_le_bytes(),
        &rate.to_le_bytes(),
        &(rate * u32::from(frame_size)).to_le_bytes(),
        &frame_size.to_le_bytes(),
        &bits.to_le_bytes(),
        b"note\x01\0\0\0x\0data",
        &(data.len() as u32).to_le_bytes(),
        data,
    ];
    parts.concat()
}

/// The packets of an Ogg file, to be changed and packed again with right checksums.
pub(crate) fn ogg_packets(file: &[u8]) -> Vec<Vec<u8>> {
    let mut reader = ogg::PacketReader::new(std::io::Cursor::new(file));
    std::iter::from_fn(|| reader.read_packet().unwrap()).map(|packet| packet.data).collect()
}

/// An Ogg file with a page for each header and one for the rest.
pub(crate) fn ogg_file(packets: &[Vec<u8>], granule: u64) -> Vec<u8> {
    use ogg::PacketWriteEndInfo::{EndPage, EndStream, NormalPacket};
    let mut writer = ogg::PacketWriter::new(Vec::new());
    for (index, packet) in packets.iter().enumerate() {
        let (end, granule) = match index {
            _ if index == packets.len() - 1 => (EndStream, granule),
            0..3 => (EndPage, 0),
            _ => (NormalPacket, granule),
        };
        writer.write_packet(packet.clone(), 1, end, granule).unwrap();
    }
    writer.into_inner()
}
