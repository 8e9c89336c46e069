use floptle_audio::{BusId, Error, Frame, Mix, Place, Play, Sound, Speaker};

use crate::rig::*;

#[track_caller]
fn assert_level(frame: Frame, expected: Frame) {
    assert_alike(&[frame], &[expected], 0.002);
}

#[test]
fn volume_pan_and_buses_multiply() {
    let mut rig = Rig::new();
    let bus = rig.mix.add_bus();
    let voice = rig.play(&steady(0.8, 1.0), Play { volume: 0.5, bus, ..looped() });
    assert_level(rig.settled(), [0.4, 0.4]);
    rig.voice(voice).set_pan(1.0);
    assert_level(rig.settled(), [0.0, 0.4]);
    rig.mix.bus_mut(bus).fade_to(0.5, 0.0);
    rig.mix.bus_mut(BusId::MASTER).fade_to(0.5, 0.0);
    assert_level(rig.settled(), [0.0, 0.1]);
    rig.play(&steady(0.8, 1.0), looped());
    assert_level(rig.settled(), [0.4, 0.5]);
}

#[test]
fn pitch_and_sample_rate_give_a_clean_tone_of_the_right_frequency() {
    let expected = frames_of(&sine(600, RATE), Play::default(), 24_000);
    for (hertz, rate, pitch) in [(600, 22_050, 1.0), (300, RATE, 2.0), (800, 96_000, 0.75)] {
        let mut rig = Rig::new();
        rig.play(&sine(hertz, rate), Play { pitch, ..looped() });
        assert_alike(&rig.run(0.5)[4..], &expected[4..], 1e-3);
    }
}

/// The level of all in `frames` but a tone of `hertz`, and that tone's, in dB from half of full scale.
fn rest_and_tone(frames: &[Frame], hertz: f64) -> [f64; 2] {
    let angle = |at: usize| std::f64::consts::TAU * hertz * at as f64 / f64::from(RATE);
    let mean = |of: &dyn Fn(usize, f64) -> f64| {
        let all = frames.iter().enumerate().map(|(at, frame)| of(at, frame[0].into()));
        2.0 * all.sum::<f64>() / frames.len() as f64
    };
    let is_heard = f64::from(hertz < f64::from(RATE / 2));
    let [a, b] = [f64::sin, f64::cos].map(|wave| is_heard * mean(&|at, it| it * wave(angle(at))));
    let rest = mean(&|at, it| (it - a * angle(at).sin() - b * angle(at).cos()).powi(2));
    [rest, a * a + b * b].map(|power| 10.0 * (power / 0.25).log10())
}

#[test]
fn a_sound_that_is_pitched_up_or_sampled_faster_does_not_alias() {
    for (hertz, rate, pitch) in [
        (15_000, RATE, 2.0),
        (20_000, 44_100, 1.5),
        (10_000, 44_100, 4.0),
        (2000, RATE, 16.0),
        (30_000, 96_000, 1.0),
        (10_000, 44_100, 1.5),
        (10_000, 44_100, 1.05),
        (6000, 22_050, 2.0),
        (900, RATE, 16.0),
    ] {
        let mut rig = Rig::new();
        rig.play(&sine(hertz, rate), Play { pitch, ..looped() });
        let shifted = f64::from(hertz) * pitch;
        let [rest, tone] = rest_and_tone(&rig.run(0.15)[2400..], shifted);
        assert!(
            rest < -65.0 && (shifted > 24_000.0 || tone.abs() < 0.1),
            "{hertz} Hz by {pitch}: {rest} dB, {tone} dB"
        );
    }
}

#[test]
fn a_pitch_that_slides_through_one_makes_no_click() {
    let mut rig = Rig::new();
    let voice = rig.play(&sine(200, RATE), looped());
    let mut frames = Vec::new();
    for pitch in [0.9, 1.0, 1.1, 2.0, 0.5, 2.0, 1.0] {
        rig.voice(voice).set_pitch(pitch);
        frames.extend(rig.run(0.05));
    }
    // A tone of 400 Hz changes by this much.
    assert!(steepest(&frames) < 0.0263, "{}", steepest(&frames));
}

#[test]
fn fades_follow_a_line_and_a_stopped_voice_ends() {
    let mut rig = Rig::new();
    let voice = rig.play(&steady(1.0, 1.0), Play { fade_in: 1.0, ..looped() });
    let mut frames = rig.run(1.5);
    rig.voice(voice).fade_to(0.5, 0.5);
    frames.extend(rig.run(1.0));
    rig.voice(voice).stop(1.0);
    frames.extend(rig.run(1.5));
    for (second, level) in
        [(0.0, 0.0), (0.5, 0.5), (1.4, 1.0), (1.75, 0.75), (3.0, 0.25), (3.9, 0.0)]
    {
        assert_alike(&[frames[(second * f64::from(RATE)) as usize]], &[[level; 2]], 0.03);
    }
    assert!(steepest(&frames) < 1e-3);
    assert!(rig.mix.voice(voice).is_none());
}

#[test]
fn sudden_changes_make_no_click() {
    let mut rig = Rig::new();
    let voice = rig.play(&steady(0.5, 1.0), Play { start: 0.5, ..looped() });
    let mut frames = vec![[0.0; 2]];
    type Change = fn(&mut floptle_audio::Voice);
    let changes: [(Change, Frame); 7] = [
        (|_| {}, [0.5, 0.5]),
        (|voice| voice.set_pan(-1.0), [0.5, 0.0]),
        (|voice| voice.paused = true, [0.0, 0.0]),
        (|voice| voice.paused = false, [0.5, 0.0]),
        (|voice| voice.seek(0.25), [0.5, 0.0]),
        (|voice| voice.fade_to(2.0, 0.0), [1.0, 0.0]),
        (|voice| voice.stop(0.0), [0.0, 0.0]),
    ];
    for (change, level) in changes {
        change(rig.voice(voice));
        frames.extend(rig.run(0.1));
        assert_level(*frames.last().unwrap(), level);
    }
    assert!(steepest(&frames) < 0.005, "{}", steepest(&frames));
}

#[test]
fn a_paused_bus_holds_its_voices_in_place() {
    let mut rig = Rig::new();
    let bus = rig.mix.add_bus();
    let voice = rig.play(&steady(0.5, 0.5), Play { bus, ..Play::default() });
    rig.run(0.2);
    rig.mix.bus_mut(bus).paused = true;
    assert_eq!(peak(&rig.run(1.0)[480..]), 0.0);
    assert!((rig.voice(voice).time() - 0.2).abs() < 1e-6);
    rig.mix.bus_mut(bus).paused = false;
    let sounding = rig.run(1.0).iter().filter(|frame| frame[0] > 0.0).count();
    assert!(sounding.abs_diff(14_400) < 300, "{sounding}");
}

#[test]
fn a_placed_sound_follows_its_side_and_distance() {
    let mut rig = Rig::new();
    let place = Place { position: [0.0; 3], near: 2.0, far: 40.0 };
    let right_only = Sound::from_samples(RATE, 2, &[0.0, 1.0]).unwrap();
    let voice = rig.play(&right_only, Play { place: Some(place), ..looped() });
    let at = |rig: &mut Rig, position| {
        rig.voice(voice).place_mut().unwrap().position = position;
        rig.settled()
    };
    let near = 0.5 * 0.5f32.sqrt();
    assert_level(at(&mut rig, [0.0; 3]), [near; 2]);
    assert_level(at(&mut rig, [0.0, 0.0, -2.0]), [near; 2]);
    assert_level(at(&mut rig, [0.0, 0.0, -8.0]), [near / 4.0; 2]);
    assert_level(at(&mut rig, [0.0, 0.0, -40.0]), [0.0; 2]);
    let [left, right] = at(&mut rig, [2.0, 0.0, 0.0]);
    assert!(right > 4.0 * left && (left.hypot(right) - 0.5).abs() < 0.002);
    rig.mix.listener.right = [-1.0, 0.0, 0.0];
    assert_level(rig.settled(), [right, left]);
}

#[test]
fn many_loud_voices_are_limited_and_not_clipped() {
    let mut rig = Rig::new();
    let tone = sine(100, RATE);
    for _ in 0..20 {
        rig.play(&tone, looped());
    }
    let frames = rig.run(0.2);
    let expected: Vec<_> =
        frames_of(&tone, looped(), 9600).iter().map(|f| [f[0] * 2.0; 2]).collect();
    assert!(peak(&frames) <= 1.0001);
    assert_alike(&frames[480..], &expected[480..], 0.2);
}

#[test]
fn a_crowd_of_effects_silences_neither_the_music_nor_the_next_effect() {
    let mut rig = Rig::new();
    let music = rig.play(&steady(0.25, 1.0), Play { music: true, volume: 0.5, ..looped() });
    let silence = steady(0.0, 1.0);
    for _ in 0..3 {
        for _ in 0..300 {
            rig.play(&silence, Play::default());
        }
        rig.tick(TICK);
    }
    rig.play(&steady(0.5, 1.0), Play::default());
    assert_eq!(rig.tick(TICK)[0], [0.625; 2]);
    assert!(rig.mix.voice(music).is_some());
    assert_eq!(rig.mix.voices().count(), Mix::MAX_VOICES);
}

#[test]
fn of_too_many_loops_the_loudest_are_heard_and_the_rest_can_come_back() {
    let mut rig = Rig::new();
    let quiet = rig.play(&steady(0.5, 1.0), Play { volume: 0.5, ..looped() });
    let silence = steady(0.0, 1.0);
    for _ in 1..Mix::MAX_VOICES {
        rig.play(&silence, looped());
    }
    assert_eq!(rig.mix.play(&silence, looped()), Err(Error::TooManyVoices(Mix::MAX_VOICES)));
    const { assert!(Speaker::MAX_TRACKS < Mix::MAX_VOICES) };
    assert_eq!(rig.tick(TICK)[799], [0.0; 2]);
    rig.voice(quiet).fade_to(2.0, 0.0);
    assert_eq!(rig.tick(TICK)[799], [1.0; 2]);
}

#[test]
fn no_wild_number_reaches_the_output() {
    let stream = Sound::load(SWEEP_OGG.to_vec()).unwrap();
    for wild in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, -1.0, 0.0] {
        let mut rig = Rig::new();
        let place = Some(Place { position: [wild; 3], near: wild, far: wild });
        let odd = Sound::from_samples(RATE, 1, &[wild as f32; 9]).unwrap();
        for sound in [&stream, &odd] {
            let (volume, pitch, pan, start) = (wild, wild, wild, wild);
            rig.play(sound, Play { volume, pitch, pan, start, loop_from: Some(wild), ..looped() });
            rig.play(sound, Play { place, fade_in: wild, ..looped() });
            rig.play(sound, looped());
        }
        rig.mix.advance(wild);
        assert!(rig.run(0.05).as_flattened().iter().all(|sample| sample.abs() <= 1.0001), "{wild}");
    }
}
