//! Buses within buses, their effects, and what a sound's place does besides its volume.

use floptle_audio::*;

use crate::rig::*;

fn with(effect: impl Into<Effect>) -> Rig {
    let mut rig = Rig::new();
    rig.mix.bus_mut(BusId::MASTER).set_effect(effect);
    rig
}

fn decibels(frames: &[Frame]) -> f32 {
    let squares: f32 = frames.iter().map(|frame| frame[0] * frame[0]).sum();
    10.0 * (squares / frames.len() as f32).log10()
}

/// What becomes of a tone.
fn gain(mut rig: Rig, hertz: u32, play: Play) -> f32 {
    rig.play(&sine(hertz, RATE), play);
    decibels(&rig.run(0.3)[9600..]) - decibels(&frames_of(&sine(hertz, RATE), looped(), 4800))
}

#[track_caller]
fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected}");
}

#[test]
fn a_bus_takes_the_volume_the_pause_and_the_effects_of_those_that_it_is_in() {
    let mut rig = Rig::new();
    let [inner, middle, outer] = [(); 3].map(|()| rig.mix.add_bus());
    for (bus, parent) in [(inner, middle), (middle, outer)] {
        rig.mix.set_parent(bus, parent).unwrap();
        rig.mix.bus_mut(parent).fade_to(0.5, 0.0);
    }
    for (bus, parent) in [(outer, inner), (inner, inner), (BusId::MASTER, outer)] {
        assert_eq!(rig.mix.set_parent(bus, parent), Err(Error::BusLoop));
    }
    rig.play(&steady(0.8, 1.0), Play { bus: inner, ..looped() });
    assert_eq!(rig.tick(TICK)[0], [0.2; 2]);
    rig.mix.bus_mut(outer).paused = true;
    assert_eq!(rig.settled(), [0.0; 2]);
    rig.mix.bus_mut(outer).paused = false;
    rig.mix.bus_mut(outer).set_effect(Highpass::default());
    assert_near(rig.settled()[0], 0.0, 1e-4);
    rig.mix.set_parent(middle, BusId::MASTER).unwrap();
    assert_near(rig.settled()[0], 0.4, 1e-4);
}

#[test]
fn filters_have_their_textbook_gains() {
    let low = Effect::from(Lowpass { frequency: 500.0, ..Lowpass::default() });
    let high = Effect::from(Highpass { frequency: 800.0, resonance: 2.0 });
    let band = Effect::from(Peak { frequency: 1000.0, resonance: 4.0, gain: -9.0 });
    for (effect, hertz, expected) in [
        (low, 50, 0.0),
        (low, 500, -3.0),
        (low, 2000, -24.2),
        (high, 800, 6.0),
        (high, 100, -36.0),
        (high, 15_000, 0.0),
        (band, 1000, -9.0),
        (band, 100, 0.0),
    ] {
        assert_near(
            gain(with(effect), hertz, Play { volume: 0.5, ..looped() }) + 6.02,
            expected,
            0.15,
        );
    }
}

#[test]
fn a_delay_echoes_on_time_after_its_sound_has_ended() {
    let mut rig = with(Delay { time: 0.1, feedback: 0.5, wet: 0.5, dry: 1.0 });
    rig.play(&Sound::from_samples(RATE, 1, &[0.8]).unwrap(), Play::default());
    let frames = rig.run(0.35).into_iter().map(|frame| frame[0]).enumerate();
    let heard: Vec<_> = frames.filter(|it| it.1 != 0.0).collect();
    assert_eq!(heard, [(0, 0.8), (4800, 0.4), (9600, 0.2), (14_400, 0.1)]);
}

#[test]
fn a_reverb_is_dense_and_wide_and_dies_in_its_time() {
    for decay in [0.5, 2.0] {
        let mut rig = with(Reverb { decay, damping: 0.0, wet: 1.0, dry: 0.0 });
        rig.play(&Sound::from_samples(RATE, 1, &[1.0]).unwrap(), Play::default());
        let frames = rig.run(0.9);
        let [early, late] = [9600, 33_600].map(|first| &frames[first..][..4800]);
        assert_near(decibels(early) - decibels(late), 30.0 / decay as f32, 2.0);
        // Of noise, 32% lies beyond its mean level, and of a few echoes far less.
        let mean = decibels(early);
        assert!(early.iter().filter(|&&frame| decibels(&[frame]) > mean).count() > 4800 / 5);
        let product = |side: usize| early.iter().map(|it| it[0] * it[side]).sum::<f32>();
        assert!(product(1).abs() < 0.3 * product(0), "the sides are alike");
        // All of the impulse comes out, whatever the decay.
        assert_near(decibels(&frames) + 10.0 * (frames.len() as f32).log10(), 0.0, 2.0);
    }
}

#[test]
fn a_compressor_keeps_to_its_ratio_and_leaves_what_is_quiet() {
    let settings = Compressor { threshold: -18.0, ratio: 4.0, gain: 3.0, ..Compressor::default() };
    assert_near(gain(with(settings), 500, looped()), -9.0 + 3.0, 0.2);
    assert_near(gain(with(settings), 500, Play { volume: 0.1, ..looped() }), -20.0 + 3.0, 0.01);
}

#[test]
fn a_bus_ducks_for_as_long_as_another_is_heard() {
    let mut rig = Rig::new();
    let [music, speech] = [(); 2].map(|()| rig.mix.add_bus());
    rig.mix.bus_mut(music).set_effect(Duck { release: 0.05, ..Duck::default() });
    rig.mix.bus_mut(music).sidechain = Some(speech);
    rig.play(&steady(0.5, 1.0), Play { bus: music, pan: -1.0, ..looped() });
    assert_eq!(rig.settled()[0], 0.5);
    let line = Play { bus: speech, pan: 1.0, ..Play::default() };
    rig.play(&sine(200, RATE), line);
    assert_near(rig.run(0.9).last().unwrap()[0], 0.15, 0.001);
    assert_near(rig.run(0.6).last().unwrap()[0], 0.5, 0.001);
    rig.mix.bus_mut(speech).fade_to(0.0, 0.0);
    rig.run(0.1);
    rig.play(&sine(200, RATE), line);
    assert_near(rig.settled()[0], 0.5, 0.001);
}

#[test]
fn no_effect_clicks_as_it_comes_changes_and_goes_or_breaks_at_the_ends_of_its_settings() {
    for &kind in EffectKind::ALL {
        let mut rig = Rig::new();
        rig.play(&sine(100, RATE), Play { volume: 0.1, ..looped() });
        let (mut frames, mut effect) = (rig.run(0.05), Effect::new(kind));
        for setting in kind.settings().iter().filter(|setting| setting.name != "time") {
            effect.set(setting.name, setting.default / 2.0);
            rig.mix.bus_mut(BusId::MASTER).set_effect(effect);
            frames.extend(rig.run(0.05));
        }
        rig.mix.bus_mut(BusId::MASTER).remove_effect(kind);
        frames.extend(rig.run(0.1));
        assert!(steepest(&frames) < 0.002, "{kind:?}: {}", steepest(&frames));
        assert_near(peak(&rig.run(0.05)), 0.05, 1e-5);

        for wild in [f64::INFINITY, f64::NAN] {
            kind.settings().iter().for_each(|setting| effect.set(setting.name, wild));
            rig.mix.bus_mut(BusId::MASTER).set_effect(effect);
            assert!(rig.run(0.3).as_flattened().iter().all(|it| it.abs() <= 1.0001), "{kind:?}");
        }
    }
}

#[test]
fn effects_come_back_with_an_output_that_was_closed() {
    let mut rig = with(Highpass::default());
    rig.play(&steady(0.5, 1.0), looped());
    rig.run(0.1);
    rig.capture.set_awaiting_gesture(true);
    rig.run(0.1);
    rig.mix.bus_mut(BusId::MASTER).remove_effect(EffectKind::Highpass);
    rig.capture.set_awaiting_gesture(false);
    assert_near(rig.settled()[0], 0.5, 1e-4);
}

#[test]
fn what_is_behind_loses_treble_and_keeps_its_bass() {
    let at = |hertz, z| {
        gain(Rig::new(), hertz, Play { place: Some(Place::at([0.0, 0.0, z])), ..looped() })
    };
    assert_near(at(8000, -4.0), -3.0, 0.05);
    assert_near(at(8000, 4.0) - at(8000, -4.0), -8.5, 1.0);
    assert_near(at(100, 4.0) - at(100, -4.0), 0.0, 0.1);
}

#[test]
fn a_passing_sound_falls_in_pitch_and_one_that_jumps_does_not() {
    let mut rig = Rig::new();
    let place = Some(Place { near: 500.0, far: 2000.0, ..Place::at([0.0, 0.0, -300.0]) });
    let voice = rig.play(&sine(1000, RATE), Play { place, doppler: 1.0, ..looped() });
    let mut hertz_at = |speed: f64| {
        let mut tick = || {
            rig.voice(voice).place_mut().unwrap().position[2] += speed * TICK;
            rig.tick(TICK)
        };
        let frames: Vec<_> = (0..60).flat_map(|_| tick()).skip(24_000).collect();
        2.0 * frames.windows(2).filter(|pair| pair[0][0] < 0.0 && pair[1][0] >= 0.0).count() as f32
    };
    assert_near(hertz_at(34.3), 1111.0, 3.0);
    assert_near(hertz_at(-34.3), 909.0, 3.0);
    assert_near(hertz_at(0.0), 1000.0, 3.0);
    assert_near(hertz_at(-400.0), 1000.0, 3.0);
}
