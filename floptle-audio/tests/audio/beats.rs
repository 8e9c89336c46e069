//! Starts that are scheduled on a beat.

use floptle_audio::{Beat, Capture, Frame, Play, Sound, Tempo, VoiceId};

use crate::rig::*;

/// A beat is 21,654.1 frames of the output.
const TEMPO: Option<Tempo> = Some(Tempo { bpm: 133.0, first_beat: 0.0 });
const LATENCY: usize = 2400;

fn late_rig() -> Rig {
    Rig::on(Capture::with_latency(RATE, 0.05))
}

fn on(music: VoiceId, number: f64) -> Play {
    Play { on_beat: Some(Beat { music, number }), ..Play::default() }
}

fn uneven(rig: &mut Rig, ticks: usize) -> Vec<Frame> {
    [0.013, 0.0, 0.031, 0.2].into_iter().cycle().take(ticks).flat_map(|it| rig.tick(it)).collect()
}

fn first_sound(frames: &[Frame]) -> Option<usize> {
    frames.iter().position(|frame| frame[0] != 0.0).map(|at| at - LATENCY)
}

#[test]
fn a_sound_starts_on_the_very_sample_of_its_beat_however_the_frames_fall() {
    for (rate, pitch, number) in [(RATE, 1.0, 3.0), (44_100, 1.0, 2.25), (22_050, 1.7, 6.0)] {
        let mut rig = late_rig();
        let silence = Sound::from_samples(rate, 1, &[0.0; 9000]).unwrap();
        let music = rig.play(&silence, Play { tempo: TEMPO, pitch, ..looped() });
        let mut frames = uneven(&mut rig, 5);
        let hit = rig.play(&steady(0.5, 0.01), on(music, number));
        assert!(rig.voice(hit).is_waiting());
        frames.extend(uneven(&mut rig, 28));
        let due = (number * 60.0 / 133.0 / pitch * f64::from(RATE)).round() as usize;
        assert_eq!(first_sound(&frames), Some(due));
        assert_eq!(frames.iter().filter(|frame| frame[0] == 0.5).count(), 480);
        assert!(rig.mix.voice(hit).is_none());
    }
}

#[test]
fn one_piece_follows_another_with_no_gap_and_no_overlap() {
    let (mut rig, tempo) = (late_rig(), Some(Tempo { bpm: 100.0, first_beat: 0.0 }));
    let piece = steady(0.25, 0.6);
    let first = rig.play(&piece, Play { tempo, ..Play::default() });
    let second = rig.play(&piece, Play { tempo, ..on(first, 1.0) });
    // This one's beat would come after the end of its leader.
    rig.play(&steady(0.5, 0.1), on(second, 2.0));
    let frames = rig.run(2.2);
    assert!(frames[LATENCY..][..57_600].iter().all(|frame| frame[0] == 0.25));
    assert_eq!(first_sound(&frames[LATENCY + 57_600..]), Some(28_800 - LATENCY));
}

#[test]
fn a_layer_that_loads_late_joins_in_step() {
    let wave = sine(440, RATE);
    let opposite: Vec<_> = frames_of(&wave, looped(), 48_000).iter().map(|it| -it[0]).collect();
    for seconds in [0.0, 0.1, 0.9] {
        let mut rig = late_rig();
        let music = rig.play(&wave, Play { tempo: TEMPO, ..looped() });
        let on_beat = rig.mix.next_beat(music, 4.0);
        let layer = rig.mix.reserve(Play { on_beat, ..looped() });
        rig.run(seconds);
        rig.mix.supply(layer, &Sound::from_samples(RATE, 1, &opposite).unwrap()).unwrap();
        assert!(peak(&rig.run(0.3)[4800..]) < 1e-4, "after {seconds} s");
    }
}

#[test]
fn a_waiting_sound_follows_its_leader_through_a_pause_and_a_jump_and_can_be_stopped() {
    let mut rig = late_rig();
    let music = rig.play(&steady(0.0, 5.0), Play { tempo: TEMPO, ..Play::default() });
    rig.run(0.45);
    assert_eq!(rig.mix.next_beat(music, 1.0).unwrap().number, 2.0, "beat 1 is too near");
    let [_, dropped] = [4.0, 2.0].map(|number| rig.play(&steady(0.5, 0.1), on(music, number)));
    rig.run(0.1);
    rig.voice(dropped).stop(1.0);
    rig.voice(music).paused = true;
    assert_eq!(peak(&rig.run(2.0)), 0.0);
    rig.voice(music).paused = false;
    rig.voice(music).seek(1.5);
    assert_eq!(first_sound(&rig.run(0.5)), Some(86_617 - 72_000));
}
