//! How much a minute of play takes to record. `--nocapture` shows the sizes.

use std::sync::Arc;

use floptle_audio::Capture;
use floptle_player::{Event, Game, Options, Phase, Replay};

use crate::bot::{Bot, Hands};
use crate::support::{Play, folder, key, project};

const GAME: &str = "local song, sum = audio.play('second.wav', { bpm = 120, loop = true }), 0
    function update()
        for _, control in { 'LeftStickUp', 'LeftStickLeft', 'RightStickUp', 'RightStickLeft', 'PadRightTrigger', 'PadSouth', 'KeyW' } do
            sum += input.value(control)
        end
        sum += song.time + input.mouse()
        if time.ticks % 60 == 0 then print(sum) end
    end";

struct Random(u64);

impl Random {
    /// From -1 to 1.
    fn next(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 40) as f32 / (1 << 23) as f32 - 1.0
    }

    fn happens(&mut self, per_second: f32, dt: f32) -> bool {
        self.next().abs() < per_second * dt
    }
}

/// A thumb along one axis. It swings to a new place, or back to rest, in a fifth of a second.
#[derive(Clone, Copy, Default)]
struct Thumb {
    at: f32,
    speed: f32,
    goal: f32,
}

impl Thumb {
    fn step(&mut self, random: &mut Random, dt: f32) -> f32 {
        if random.happens(1.5, dt) {
            self.goal = if random.next() < -0.4 { 0.0 } else { random.next() };
        }
        self.speed += ((self.goal - self.at) * 225.0 - self.speed * 30.0) * dt;
        self.at += self.speed * dt;
        self.at
    }
}

/// Plays for a minute in real time with music, taking the recording on each frame, and plays it
/// again. The device reports `reports` times in a frame.
fn minute(
    name: &str,
    (frames_a_second, reports): (u32, u32),
    mut device: impl FnMut(&mut Random, f32, &mut Vec<Event>),
) -> usize {
    let files = project(GAME).with_file("second.wav", include_bytes!("../cases/parts/second.wav"));
    let game = Game::open(Arc::new(files.unwrap())).unwrap();
    let (capture, mut options) = (Capture::with_latency(8000, 0.05), Options::real_time(1));
    options.records = true;
    let mut live = Play::open_on(game.clone(), options, |parts| parts.with_sound(capture.clone()));
    let (mut random, mut text, mut late) = (Random(1), String::new(), 0.0);
    let frame = 1.0 / frames_a_second as f32;
    while live.runtime.ticks() < 3600 {
        let mut input = Vec::new();
        (0..reports).for_each(|_| device(&mut random, frame / reports as f32, &mut input));
        // The speaker is asked up to a millisecond early or late.
        let was_late = std::mem::replace(&mut late, random.next() * 0.001);
        capture.record((frame + late - was_late).into());
        live.frame(60.0 / f64::from(frames_a_second), input);
        text += &live.runtime.take_recording();
    }

    let mut options = Options::lockstep(None);
    options.replay = Some(Arc::new(Replay::parse(&text).unwrap()));
    let mut again = Play::open(game, options);
    while again.frame(1.0, []) != Phase::Still {}
    assert_eq!(again.transcript.faults(), []);
    assert_eq!(again.transcript.printed(), live.transcript.printed());
    assert_eq!(again.runtime.digest(), live.runtime.digest());
    println!("{name}, {frames_a_second} frames a second: {} bytes", text.len());
    text.len()
}

#[test]
fn a_minute_with_a_pad_and_music_is_under_10_kb() {
    for rates in [(60, 1), (60, 4), (144, 1)] {
        let (mut thumbs, mut trigger, mut held) = ([Thumb::default(); 5], 0.0, [false; 4]);
        let size = minute("pad", rates, |random, dt, input| {
            for (axis, thumb) in (0..4).zip(&mut thumbs) {
                let noise = (random.next() + random.next()) * 0.005;
                input.push(Event::PadAxis { pad: 0, axis, value: thumb.step(random, dt) + noise });
            }
            let value =
                ((thumbs[4].step(random, dt) * 2.0).clamp(0.0, 1.0) * 255.0).round() / 255.0;
            if std::mem::replace(&mut trigger, value) != value {
                input.push(Event::PadButton { pad: 0, button: 7, value });
            }
            for (button, is_held) in (0..).zip(&mut held) {
                if random.happens(if *is_held { 8.0 } else { 0.5 }, dt) {
                    *is_held ^= true;
                    input.push(Event::PadButton {
                        pad: 0,
                        button,
                        value: u8::from(*is_held).into(),
                    });
                }
            }
        });
        assert!(size < 10_000, "{size} bytes at {rates:?}");
    }
}

#[test]
fn keys_with_a_mouse_and_two_fingers_are_compact_too() {
    let (mut hand, mut last, mut held) = ([Thumb::default(); 2], [0.0; 2], [false; 4]);
    let size = minute("keys and mouse", (60, 16), |random, dt, input| {
        let pos = hand.each_mut().map(|axis| (axis.step(random, dt) * 400.0 + 500.0).round());
        if pos != last {
            input.extend([Event::Mouse(pos), Event::Motion([pos[0] - last[0], pos[1] - last[1]])]);
            last = pos;
        }
        for (letter, is_held) in ["W", "A", "S", "D"].into_iter().zip(&mut held) {
            if random.happens(if *is_held { 2.0 } else { 0.7 }, dt) {
                *is_held ^= true;
                input.push(key(&format!("Key{letter}"), *is_held));
                input.extend(is_held.then(|| Event::Text(letter.to_lowercase())));
            }
        }
    });
    assert!(size < 11_000, "{size} bytes");

    let (mut hands, mut fingers) = ([[Thumb::default(); 2]; 2], [0, 1]);
    let size = minute("touch", (60, 1), |random, dt, input| {
        for (hand, finger) in hands.iter_mut().zip(&mut fingers) {
            let pos =
                hand.each_mut().map(|axis| axis.step(random, dt) * 150.0 + 400.0 + random.next());
            let down = !random.happens(0.5, dt);
            input.push(Event::Touch { finger: *finger, pos, down });
            *finger += if down { 0 } else { 2 };
        }
    });
    assert!(size < 20_000, "{size} bytes");
}

#[test]
fn the_winning_run_of_the_sample_game_is_under_10_kb_a_minute() {
    let mut options = Options::lockstep(None);
    options.records = true;
    let game = Game::open(Arc::new(folder("../examples/game"))).unwrap();
    let (mut play, mut bot) = (Play::open(game, options), Bot::new(Hands::Pad));
    let ending = (0..4000).find_map(|_| play.tick(bot.input(&play.runtime)).pop());
    assert!(ending.unwrap().starts_with("Won"));
    let (size, ticks) = (play.runtime.take_recording().len() as u64, play.runtime.ticks());
    println!("the sample game: {size} bytes in {ticks} ticks");
    assert!(size * 3600 / ticks < 10_000);
}
