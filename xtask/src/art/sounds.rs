//! The music and the effects, from a few kinds of wave.

use std::f32::consts::TAU;

use super::noise;

const RATE: u32 = 16_000;
/// In seconds. The scripts give the same tempo, 120 to the minute.
const BEAT: f32 = 0.5;

struct Tape(Vec<f32>);

fn bell(turns: f32) -> f32 {
    (turns * TAU).sin() * 0.75 + (turns * TAU * 3.0).sin() * 0.18 + (turns * TAU * 5.0).sin() * 0.07
}

fn triangle(turns: f32) -> f32 {
    ((turns + 0.75).fract() - 0.5).abs() * 4.0 - 1.0
}

fn hiss(turns: f32) -> f32 {
    noise((turns * 8.0) as u32, 3) * 2.0 - 1.0
}

impl Tape {
    fn new(seconds: f32) -> Self {
        Self(vec![0.0; (seconds * RATE as f32) as usize])
    }

    /// A fading note that slides between two pitches, in semitones from the A below middle C. It
    /// wraps round the tape's end, so that a loop has no seam.
    fn note(
        &mut self,
        wave: fn(f32) -> f32,
        [start, seconds]: [f32; 2],
        [from, to]: [f32; 2],
        volume: f32,
    ) {
        let (first, count, length) =
            ((start * RATE as f32) as usize, (seconds * RATE as f32) as usize, self.0.len());
        let mut turns = 0.0;
        for sample in 0..count {
            let through = sample as f32 / count as f32;
            turns += 220.0 * ((from + (to - from) * through) / 12.0).exp2() / RATE as f32;
            let loudness = (sample as f32 / 40.0).min(1.0) * (1.0 - through).powi(2);
            self.0[(first + sample) % length] += wave(turns) * loudness * volume;
        }
    }

    fn to_wav(&self) -> Vec<u8> {
        let data: Vec<u8> = self
            .0
            .iter()
            .flat_map(|level| ((level.clamp(-1.0, 1.0) * 32767.0) as i16).to_le_bytes())
            .collect();
        let size = data.len() as u32;
        // Mono PCM, then two bytes a frame of 16 bits.
        let [whole, length, kind, rate, bytes, frame, size] =
            [size + 36, 16, 0x1_0001, RATE, RATE * 2, 0x10_0002, size].map(u32::to_le_bytes);
        [
            [*b"RIFF", whole, *b"WAVE", *b"fmt ", length, kind, rate, bytes, frame, *b"data", size]
                .as_flattened(),
            &data,
        ]
        .concat()
    }
}

fn run_of(pitches: &[f32], step: f32, ring: f32) -> Tape {
    let mut tape = Tape::new(step * pitches.len() as f32 + ring);
    for (index, &pitch) in pitches.iter().enumerate() {
        tape.note(bell, [index as f32 * step, ring], [pitch; 2], 0.4);
    }
    tape
}

fn slide(wave: fn(f32) -> f32, seconds: f32, pitches: [f32; 2]) -> Tape {
    let mut tape = Tape::new(seconds);
    tape.note(wave, [0.0, seconds], pitches, 0.5);
    tape
}

fn music() -> Tape {
    const ROOTS: [f32; 8] = [3.0, -2.0, 0.0, -4.0, 3.0, -2.0, -4.0, -2.0];
    /// Eight half beats to a bar, with 0 for a rest.
    const TUNE: [[u8; 8]; 8] = [
        [19, 0, 22, 0, 27, 0, 22, 19],
        [17, 0, 22, 0, 26, 24, 22, 0],
        [15, 0, 19, 0, 24, 0, 19, 15],
        [20, 19, 17, 15, 12, 0, 0, 0],
        [19, 0, 22, 0, 27, 29, 31, 0],
        [29, 0, 26, 0, 22, 24, 26, 0],
        [27, 0, 24, 0, 20, 0, 24, 27],
        [26, 0, 22, 0, 17, 0, 0, 0],
    ];
    let mut tape = Tape::new(32.0 * BEAT);
    for step in 0..64 {
        let (start, root, pitch) =
            (step as f32 * BEAT / 2.0, ROOTS[step / 8], TUNE[step / 8][step % 8]);
        let bass = root - 12.0 + [0.0, 12.0, 7.0, 12.0][step % 4];
        tape.note(triangle, [start, BEAT * 0.5], [bass; 2], if step % 2 == 0 { 0.3 } else { 0.14 });
        if pitch > 0 {
            tape.note(bell, [start, BEAT * 1.3], [pitch.into(); 2], 0.22);
        }
        match step % 4 {
            0 => tape.note(triangle, [start, 0.12], [-8.0, -30.0], 0.3),
            2 => tape.note(hiss, [start, 0.07], [24.0; 2], 0.08),
            _ => {}
        }
    }
    tape
}

pub(super) fn all() -> [(&'static str, Vec<u8>); 7] {
    [
        ("click.wav", slide(bell, 0.07, [22.0, 27.0])),
        ("gem.wav", run_of(&[27.0, 34.0], 0.07, 0.3)),
        ("hurt.wav", slide(hiss, 0.3, [0.0, -24.0])),
        ("jump.wav", slide(triangle, 0.18, [3.0, 19.0])),
        ("lose.wav", run_of(&[10.0, 9.0, 8.0, 3.0], 0.22, 0.6)),
        ("music.wav", music()),
        ("win.wav", run_of(&[15.0, 19.0, 22.0, 27.0, 31.0, 34.0], 0.11, 0.8)),
    ]
    .map(|(name, tape)| (name, tape.to_wav()))
}
