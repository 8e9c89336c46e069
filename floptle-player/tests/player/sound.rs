//! What scripts make a speaker play.

use std::sync::Arc;

use floptle_audio::{Capture, Frame};
use floptle_player::{Event, Game, Options};

use crate::support::{Play, key, project};

const RATE: u32 = 48_000;

/// A game in which `second.wav` is one second at half of full scale.
fn game(main: &str) -> Game {
    let second = include_bytes!("../cases/parts/second.wav");
    Game::open(Arc::new(project(main).with_file("second.wav", second).unwrap())).unwrap()
}

fn live(main: &str, capture: &Capture) -> Play {
    let with_sound = |platform: floptle_player::Platform| platform.with_sound(capture.clone());
    let mut play = Play::open_on(game(main), Options::real_time(1), with_sound);
    play.frame(0.0, []);
    play
}

/// Plays some ticks, and gives the last frame heard.
fn level(play: &mut Play, capture: &Capture, ticks: usize) -> Frame {
    let tick = |_| {
        play.tick([]);
        capture.record(1.0 / 60.0)[799]
    };
    (0..ticks).map(tick).last().unwrap().map(|sample| (sample * 100.0).round() / 100.0)
}

#[test]
fn a_preloaded_effect_sounds_in_the_tick_that_plays_it() {
    let main = "assets.preload({ 'second.wav' })
        audio.bus('effects').volume = 0.5
        function update() if input.pressed('Space') then audio.play('second.wav', { pan = 1 }) end end";
    let capture = Capture::new(RATE);
    let mut play = live(main, &capture);
    assert_eq!(level(&mut play, &capture, 2), [0.0; 2]);
    play.tick([key("Space", true)]);
    assert_eq!(capture.record(0.001)[0], [0.0, 0.25]);
}

#[test]
fn a_sound_follows_its_node_and_is_heard_from_the_camera() {
    let main = "camera.pos = vec3(0, 0, 0)
        local car = scene.spawn({ pos = vec3(5, 0, 0) })
        audio.play('second.wav', { node = car, loop = true })
        function update()
            if input.pressed('KeyA') then car.pos = vec3(-10, 0, 0) end
            if input.pressed('KeyB') then camera:lookAt(vec3(0, 0, 1)) end
            if input.pressed('KeyC') then audio.listenFrom(car) end
            if input.pressed('KeyD') then car:destroy() end
        end";
    let capture = Capture::new(RATE);
    let mut play = live(main, &capture);
    assert_eq!(level(&mut play, &capture, 6), [0.11, 0.49]);
    let steps = [("A", [0.24, 0.06]), ("B", [0.06, 0.24]), ("C", [0.35; 2]), ("D", [0.0; 2])];
    for (letter, expected) in steps {
        play.tick([key(&format!("Key{letter}"), true)]);
        assert_eq!(level(&mut play, &capture, 6), expected, "{letter}");
    }
}

const CLOCK: &str = "local song = audio.play('second.wav', { bpm = 60, loop = true })
    function update() print(string.format('%.2f', song.beat)) end";

#[test]
fn in_live_play_the_clock_tells_what_is_heard() {
    let capture = Capture::with_latency(RATE, 0.1);
    let mut play = live(CLOCK, &capture);
    let mut tick = |real_seconds| {
        capture.record(real_seconds);
        play.tick([]).concat()
    };
    assert_eq!([0.0, 0.05, 0.25, 0.0].map(&mut tick), ["0.00", "0.00", "0.20", "0.20"]);
}

#[test]
fn what_is_heard_is_input_and_in_lockstep_a_speaker_changes_nothing() {
    let capture = Capture::with_latency(RATE, 0.1);
    let options = Options::lockstep(None);
    let mut silent = Play::open(game(CLOCK), options.clone());
    let mut loud = Play::open_on(game(CLOCK), options, |parts| parts.with_sound(capture.clone()));
    for _ in 0..30 {
        assert_eq!(silent.tick([]), loud.tick([]));
        capture.record(0.03);
    }
    assert_eq!(capture.record(0.001)[0], [0.5; 2]);
    assert_eq!(silent.runtime.digest(), loud.runtime.digest());
    assert_eq!(silent.tick([Event::Heard(vec![(0, 7.25)])]), ["7.25"]);
}

#[test]
fn each_part_of_the_mix_alters_the_digest() {
    let changes = ["", "s.volume = 2", "s.pitch = 2", "s.pan = 1", "s.time = 0.5", "s:stop()"];
    let more = ["s.paused = true", "s.pos = vec3(1, 0, 0)", "audio.bus('music').volume = 0"];
    let digests = changes.iter().chain(&more).map(|change| {
        let main =
            format!("local s = audio.play('second.wav', {{ pos = vec3(0, 0, 0) }}) {change}");
        Play::open(game(&main), Options::lockstep(None)).runtime.digest()
    });
    assert_eq!(digests.collect::<std::collections::HashSet<_>>().len(), 9);
}

#[test]
fn before_a_gesture_music_keeps_time_and_effects_are_not_saved_up() {
    let main = "audio.play('second.wav', { bus = 'music', pan = -1 })
        local function bang() audio.play('second.wav', { pan = 1 }) end
        for _ = 1, 300 do bang() end
        function update() if input.pressed('Space') then bang() end end";
    let capture = Capture::new(RATE);
    capture.set_awaiting_gesture(true);
    let mut play = live(main, &capture);
    assert_eq!(level(&mut play, &capture, 30), [0.0; 2]);
    assert!(play.runtime.awaits_gesture());

    capture.set_awaiting_gesture(false);
    assert_eq!(level(&mut play, &capture, 29), [0.5, 0.0]);
    assert!(!play.runtime.awaits_gesture());
    play.tick([key("Space", true)]);
    assert_eq!(level(&mut play, &capture, 3), [0.0, 0.5]);
}

#[test]
fn effects_asked_for_while_their_file_loads_do_not_all_start_together() {
    let main = "local sounds = {}
        function update()
            table.insert(sounds, audio.play('second.wav'))
            if #sounds == 3 then print(sounds[1].playing, sounds[2].playing, sounds[3].playing) end
        end";
    let mut play = live(main, &Capture::new(RATE));
    // No loading happens between the ticks of one frame.
    play.frame(3.0, []);
    assert_eq!(play.transcript.printed(), ["false\tfalse\ttrue"]);
}

#[test]
fn the_handles_of_ended_sounds_are_freed() {
    let main = "local held, tick = setmetatable({}, { __mode = 'v' }), 0
        held[1] = audio.play('second.wav', { pitch = 16 })
        function update()
            for _ = 1, 100 do table.create(1000) end
            tick += 1
            if tick == 60 then print(held[1]) end
        end";
    let mut play = Play::open(game(main), Options::lockstep(None));
    assert_eq!((0..60).flat_map(|_| play.tick([])).collect::<Vec<_>>(), ["nil"]);
}
