use std::cell::Cell;
use std::rc::Rc;

use floptle_audio::{Capture, Command, Mix, Output, OutputState, Play, Sound, Speaker, Tempo};

use crate::rig::*;

const TEMPO: Option<Tempo> = Some(Tempo { bpm: 120.0, first_beat: 0.0 });

#[test]
fn slow_frames_leave_the_samples_as_they_were() {
    for sound in [sine(440, 44_100), Sound::load(SWEEP_OGG.to_vec()).unwrap()] {
        let [mut even, mut stalling] = [Rig::new(), Rig::new()];
        even.play(&sound, looped());
        stalling.play(&sound, looped());
        let frames: Vec<_> = (0..10).flat_map(|_| stalling.tick(0.2)).collect();
        assert_eq!(frames, even.run(2.0));
    }
}

#[test]
fn a_game_that_hangs_fades_out_and_takes_up_where_it_left_off() {
    let mut rig = Rig::new();
    let voice = rig.play(&steady(0.5, 1.0), Play { music: true, ..looped() });
    let mut frames = rig.tick(5.0);
    assert_eq!(frames.last(), Some(&[0.0; 2]));
    let sounded = frames.iter().filter(|frame| frame[0] > 0.0).count() as f64 / f64::from(RATE);
    assert!((rig.voice(voice).time() - sounded).abs() < 1e-3);
    frames.extend(rig.run(0.1));
    assert_eq!(frames.last(), Some(&[0.5; 2]));
    assert!(steepest(&frames) < 0.005);
}

#[test]
fn an_effect_starts_on_the_next_sample_however_far_ahead_the_music_is() {
    let mut rig = Rig::new();
    rig.play(&steady(0.25, 1.0), looped());
    rig.run(1.0);
    rig.play(&steady(0.5, 0.001), Play::default());
    assert_eq!(rig.tick(TICK)[..49], [&[[0.75; 2]; 48][..], &[[0.25; 2]]].concat());
}

#[test]
fn an_effect_plays_to_its_end_though_the_ticks_race_ahead() {
    let mut rig = Rig::new();
    let voice = rig.play(&steady(0.5, 2.0), Play::default());
    for _ in 0..120 {
        rig.tick(0.0);
    }
    assert!(rig.mix.voice(voice).is_none());
    assert_eq!(rig.run(2.5).iter().filter(|frame| frame[0] == 0.5).count(), 96_000);
}

#[test]
fn the_music_clock_tells_what_is_heard() {
    // Each sample of this sound is its own time, so the last one heard is the right answer.
    let clock: Vec<f32> = (0..RATE).map(|frame| frame as f32 / RATE as f32).collect();
    let mut rig = Rig::on(Capture::with_latency(RATE, 0.15));
    let sound = Sound::from_samples(RATE, 1, &clock).unwrap();
    let voice = rig.play(&sound, Play { tempo: TEMPO, pitch: 1.5, ..looped() });
    let mut elapsed: f64 = 0.0;
    for real_seconds in [0.013, 0.0, 0.031, 0.2].into_iter().cycle().take(60) {
        elapsed += real_seconds;
        let Some(&[heard, _]) = rig.tick(real_seconds).last() else { continue };
        assert!((rig.voice(voice).time() - f64::from(heard)).abs() < 1e-3, "at {elapsed}");
        let beat = (elapsed - 0.15).max(0.0) * 1.5 * 2.0;
        assert!((rig.voice(voice).beat().unwrap() - beat).abs() < 1e-3, "at {elapsed}");
    }
}

#[test]
fn with_no_speaker_the_clock_follows_the_ticks() {
    let mut mix = Mix::new();
    let voice = mix.play(&steady(0.5, 2.0), Play { tempo: TEMPO, ..Play::default() }).unwrap();
    for tick in 0..120 {
        assert_eq!(mix.voice(voice).unwrap().beat().unwrap().floor(), f64::from(tick / 30));
        mix.advance(TICK);
    }
    assert!(mix.voice(voice).is_none());
}

#[test]
fn after_the_first_gesture_the_music_has_kept_time_and_old_effects_stay_unheard() {
    let sweep = Sound::load(SWEEP_OGG.to_vec()).unwrap();
    let mut rig = Rig::on(Capture::new(22_050));
    rig.capture.set_awaiting_gesture(true);
    rig.play(&sweep, Play::default());
    let effect = steady(0.25, 8.0);
    for _ in 0..300 {
        rig.play(&effect, Play::default());
        assert_eq!(peak(&rig.tick(TICK)), 0.0);
    }
    assert!(rig.speaker.awaits_gesture());

    rig.capture.set_awaiting_gesture(false);
    let whole = frames_of(&sweep, Play::default(), 6 * 22_050);
    assert_alike(&rig.run(0.5)[200..10_000], &whole[5 * 22_050..][200..10_000], 1e-5);
    assert!(!rig.speaker.awaits_gesture());
    rig.mix.voices_mut().next().unwrap().stop(0.0);
    rig.play(&effect, Play::default());
    assert_eq!(rig.settled(), [0.25; 2]);
}

#[test]
fn a_reserved_voice_keeps_its_changes_for_when_its_sound_arrives() {
    let mut rig = Rig::new();
    let [voice, dropped] = [(); 2].map(|()| rig.mix.reserve(Play::default()));
    rig.voice(voice).fade_to(0.0, 0.5);
    rig.voice(dropped).stop(1.0);
    let silence = steady(0.0, 0.01);
    for _ in 0..2 * Mix::MAX_VOICES {
        rig.play(&silence, Play::default());
    }
    assert_eq!(peak(&rig.run(1.0)), 0.0);
    for id in [voice, dropped] {
        rig.mix.supply(id, &steady(0.5, 1.0)).unwrap();
    }
    let frames = rig.run(0.5);
    assert_alike(&[frames[0], frames[12_000]], &[[0.5; 2], [0.25; 2]], 0.02);
}

/// Counts the frames sent to an output and not yet mixed.
struct Counting {
    capture: Capture,
    sent: Vec<(floptle_audio::TrackId, usize)>,
    most_waiting: Rc<Cell<f64>>,
}

impl Output for Counting {
    fn state(&mut self) -> OutputState {
        let state = self.capture.state();
        let OutputState::Open(report) = &state else { return state };
        let waiting = report.mixed.iter().map(|(track, mixed)| {
            let sent = self.sent.iter().filter(|sent| sent.0 == *track).map(|sent| sent.1);
            sent.sum::<usize>() as f64 - mixed
        });
        self.most_waiting.set(self.most_waiting.get().max(waiting.sum()));
        state
    }

    fn send(&mut self, commands: &mut Vec<Command>) {
        for command in commands.iter() {
            if let Command::Feed { track, frames, .. } = command {
                self.sent.push((*track, frames.len()));
            }
        }
        self.capture.send(commands);
    }
}

#[test]
fn switching_between_long_tracks_holds_only_a_moment_of_either_decoded() {
    let tracks = [SWEEP_OGG, SWEEP_MP3].map(|file| Sound::load(file.to_vec()).unwrap());
    let mut rig = Rig::on(Capture::new(8000));
    let most_waiting = Rc::<Cell<f64>>::default();
    let (capture, counter) = (rig.capture.clone(), Rc::clone(&most_waiting));
    rig.speaker = Speaker::new(Counting { capture, sent: Vec::new(), most_waiting: counter });
    for track in tracks.iter().cycle().take(20) {
        rig.mix.voices_mut().for_each(|voice| voice.stop(0.1));
        rig.play(track, looped());
        assert!(peak(&rig.run(0.5)) > 0.1);
    }
    assert!((1.0..2.0 * (22_050.0 + 8000.0)).contains(&most_waiting.get()), "{most_waiting:?}");
}
