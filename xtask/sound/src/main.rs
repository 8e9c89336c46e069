//! 64 looping voices through one reverb, in both mixers. It prints rows for `xtask`'s table.
//!
//! Each figure is the CPU time for a second of sound, on the game's thread and the sound's together.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use cpu_time::ThreadTime;
use floptle_audio::{Capture, Mix, Play, Reverb, Sound, Speaker};
use kira::backend::{Backend, Renderer};
use kira::effect::reverb::ReverbBuilder;
use kira::sound::static_sound::{StaticSoundData, StaticSoundSettings};
use kira::track::TrackBuilder;
use kira::{AudioManager, AudioManagerSettings, Decibels, Frame, Tween};

const VOICES: usize = 64;
const RATE: u32 = 48_000;
const TICK_FRAMES: usize = RATE as usize / 60;
const ROUNDS: usize = 15;

struct Case {
    name: &'static str,
    sample_rate: u32,
    /// How far the voices' pitches spread each way.
    spread: f64,
    /// Whether each voice is panned anew in every tick.
    moves: bool,
}

const CASES: [Case; 3] = [
    Case { name: "at the device's rate", sample_rate: RATE, spread: 0.0, moves: false },
    Case { name: "from 44,100 Hz", sample_rate: 44_100, spread: 0.0, moves: false },
    Case {
        name: "from 44,100 Hz, pitched and moving",
        sample_rate: 44_100,
        spread: 0.2,
        moves: true,
    },
];

/// Plays a tick, and gives its last sample.
type Tick = Box<dyn FnMut(usize) -> f32>;

impl Case {
    /// Two seconds of a stereo chord that is this voice's own.
    fn samples(&self, voice: usize) -> Vec<f32> {
        let sample =
            |at: u32| ((at / 2) as f32 * (0.02 + 0.003 * (voice + at as usize % 2) as f32)).sin();
        (0..4 * self.sample_rate).map(sample).collect()
    }

    fn pitch(&self, voice: usize) -> f64 {
        1.0 + self.spread * (2.0 * voice as f64 / VOICES as f64 - 1.0)
    }
}

fn pan(voice: usize, tick: usize) -> f64 {
    ((voice * 7 + tick) % 100) as f64 / 50.0 - 1.0
}

fn ours(case: &'static Case) -> Tick {
    let (capture, mut mix) = (Capture::new(RATE), Mix::new());
    let (mut speaker, bus) = (Speaker::new(capture.clone()), mix.add_bus());
    mix.bus_mut(bus).set_effect(Reverb::default());
    for voice in 0..VOICES {
        let sound = Sound::from_samples(case.sample_rate, 2, &case.samples(voice)).unwrap();
        let (pitch, pan, loop_from) = (case.pitch(voice), pan(voice, 0), Some(0.0));
        mix.play(&sound, Play { volume: 0.03, pitch, pan, loop_from, bus, ..Play::default() })
            .unwrap();
    }
    Box::new(move |tick| {
        mix.hear(&speaker.heard());
        for (number, voice) in mix.voices_mut().enumerate().filter(|_| case.moves) {
            voice.set_pan(pan(number, tick));
        }
        speaker.update(&mix);
        mix.advance(1.0 / 60.0);
        capture.record(1.0 / 60.0)[TICK_FRAMES - 1][0]
    })
}

/// Hands over kira's renderer, as `Capture` does our mixer.
struct Offline(Option<Renderer>);

impl Backend for Offline {
    type Settings = ();
    type Error = ();

    fn setup((): (), _: usize) -> Result<(Self, u32), ()> {
        Ok((Self(None), RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), ()> {
        self.0 = Some(renderer);
        Ok(())
    }
}

fn kira(case: &'static Case) -> Tick {
    let mut manager = AudioManager::<Offline>::new(AudioManagerSettings::default()).unwrap();
    let mut track =
        manager.add_sub_track(TrackBuilder::new().with_effect(ReverbBuilder::new())).unwrap();
    let play = |voice| {
        let frames: Arc<[_]> =
            case.samples(voice).chunks(2).map(|it| Frame::new(it[0], it[1])).collect();
        let settings = StaticSoundSettings::new().loop_region(..).volume(Decibels(-30.0));
        let settings = settings.playback_rate(case.pitch(voice)).panning(pan(voice, 0) as f32);
        track
            .play(StaticSoundData { sample_rate: case.sample_rate, frames, settings, slice: None })
            .unwrap()
    };
    let mut voices: Vec<_> = (0..VOICES).map(play).collect();
    let mut output = [0.0; 2 * TICK_FRAMES];
    Box::new(move |tick| {
        // Dropping its handle would end the track.
        black_box(&track);
        for (number, voice) in voices.iter_mut().enumerate().filter(|_| case.moves) {
            voice.set_panning(pan(number, tick) as f32, Tween::default());
        }
        let renderer = manager.backend_mut().0.as_mut().unwrap();
        renderer.on_start_processing();
        renderer.process(&mut output, 2);
        output[2 * TICK_FRAMES - 2]
    })
}

fn main() {
    for case in &CASES {
        let mut mixers = [ours(case), kira(case)];
        let mut times = [[Duration::ZERO; ROUNDS]; 2];
        for round in 0..ROUNDS {
            for (mixer, times) in mixers.iter_mut().zip(&mut times) {
                let began = ThreadTime::now();
                let level: f32 = (0..60).map(|tick| mixer(round * 60 + tick).abs()).sum();
                times[round] = began.elapsed();
                assert!(level > 0.5, "a mixer is silent");
            }
        }
        let [ours, theirs] = times.map(|mut times| {
            times.sort();
            times[ROUNDS / 2].as_secs_f64() * 1e3
        });
        println!("64 voices with reverb, {}\t{ours:.2}\t{theirs:.2}\tkira\t1", case.name);
    }
}
