use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::Key;

const START: &str =
    r#"{"floptleReplay":1,"seed":"1","isWeb":false,"fastVectors":false,"size":[8,8],"saves":{}}"#;

fn digest(tick: usize) -> Digest {
    Digest(xxhash_rust::xxh64::xxh64(&(tick as u64).to_le_bytes(), 0))
}

/// The first line, and then what each tick added.
fn pieces(ticks: &[Tick]) -> Vec<String> {
    let start = Start { release: "0".into(), ..serde_json::from_str(START).unwrap() };
    let mut recorder = StreamRecorder::new(&start);
    let mut pieces = vec![recorder.take()];
    for (number, tick) in ticks.iter().enumerate() {
        recorder.add(tick, digest(number));
        pieces.push(recorder.take());
    }
    pieces
}

fn ticks_of(text: &str) -> Vec<Tick> {
    let replay = Replay::parse(text).unwrap();
    assert!((0..replay.ticks.len()).all(|number| replay.agrees(number as u64, digest(number))));
    replay.ticks.into_iter().map(|(tick, _)| tick).collect()
}

/// Every kind of event that has a symbol, and some that have none.
fn varied(count: u32) -> Vec<Tick> {
    let tick = |n: u32| {
        let wave = |period: u32| (n % period).abs_diff(period / 2) as f32 / period as f32;
        let all = [
            (1, Event::PadAxis { pad: 0, axis: 1, value: wave(90) * 4.0 - 1.0 }),
            (2, Event::PadButton { pad: 3, button: 7, value: wave(40) * 2.0 }),
            (3, Event::Mouse([wave(70) * 999.0, n as f32])),
            (5, Event::Motion([wave(13) * -30.0, 2.0])),
            (
                7,
                Event::Touch {
                    finger: n / 20,
                    pos: [wave(50) * 300.0, 9.5],
                    down: !n.is_multiple_of(3),
                },
            ),
            (11, Event::Key { key: Key::named("KeyA").unwrap(), down: n % 2 == 1 }),
            (13, Event::Text("é".into())),
            (17, Event::Wheel(wave(9))),
            (150, Event::Resized([n, 7])),
            (1, Event::Heard(vec![(3, f64::from(n) / 59.9), (9, 1.0)])),
        ];
        let due = all.into_iter().filter(|(period, _)| n.is_multiple_of(*period));
        let loaded = if n == 5 { vec!["é.png".into()] } else { Vec::new() };
        Tick { input: due.map(|(_, event)| event.rounded()).collect(), loaded, ..Tick::default() }
    };
    (0..count).map(tick).collect()
}

#[test]
fn the_fixture_of_version_2_holds_what_it_did() {
    let text = include_str!("../../tests/player/version-2.replay");
    assert_eq!(ticks_of(text), varied(400));
    assert_eq!(ticks_of(&format!("\u{feff}\n{}", text.replace('\n', " \r\n\r\n"))), varied(400));
}

#[test]
fn a_recording_cut_anywhere_keeps_each_whole_tick() {
    let ticks = varied(125);
    let pieces = pieces(&ticks);
    let mut text = pieces[0].clone();
    for (done, piece) in pieces[1..].iter().enumerate() {
        assert_eq!(ticks_of(&text), ticks[..done]);
        for character in piece.chars() {
            text.push(character);
            if !(10..115).contains(&done) {
                let read = ticks_of(&text);
                assert!(read == ticks[..done] || read == ticks[..=done], "{text}");
            }
        }
    }
}

#[test]
fn a_wrong_digit_or_a_lost_line_is_reported() {
    let text = pieces(&varied(400)).concat();
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let (before, line, after) = (lines[..4].concat(), lines[4], lines[5..].concat());
    for at in (0..line.len() - 1).step_by(7) {
        let other = if line[at..].starts_with('a') { "b" } else { "a" };
        let result =
            Replay::parse(&[&before, &line[..at], other, &line[at + 1..], &after].concat());
        assert!(matches!(result, Err(ReplayError::Damaged { line: 5..=7, .. })), "{at}");
    }
    for lost in 1..lines.len() - 2 {
        let rest = lines[..lost].concat() + &lines[lost + 1..].concat();
        assert!(lines[lost].contains("loaded") || Replay::parse(&rest).is_err(), "{lost}");
    }
}

#[test]
fn a_divergence_shows_at_once_or_within_a_few_ticks() {
    let replay = Replay::parse(&pieces(&varied(1000)).concat()).unwrap();
    let delay = |from: u64| (from..).position(|tick| !replay.agrees(tick, digest(!tick as usize)));
    let delays: Vec<_> = (0..900).filter_map(delay).collect();
    assert!(delays[..30].iter().all(|&delay| delay == 0));
    assert!(delays.iter().filter(|&&delay| delay == 0).count() > 750);
    assert!(delays.iter().all(|&delay| delay < 5));
}

#[test]
fn a_few_digits_cannot_ask_for_endless_memory() {
    let tick = Tick { input: vec![Event::Mouse([0.0; 2]); 49], ..Tick::default() };
    let text = pieces(&vec![tick; 20])[1..].concat();
    let read = |room| stream::read(&mut (2..).zip(text.lines()), 1, room).map(|ticks| ticks.len());
    assert_eq!([read(1000), read(999)], [Ok(20), Err(ReplayError::TooLong)]);
}

fn event() -> impl Strategy<Value = Event> {
    let number = || prop_oneof![-2.0_f32..2.0, -3000.0_f32..3000.0, Just(1.0), prop::num::f32::ANY];
    let seconds = prop_oneof![0.0..500.0, prop::num::f64::ANY];
    let voice = prop_oneof![9 => 0..9_u64, 1 => any::<u64>()];
    prop_oneof![
        (prop::sample::select(Key::all().collect::<Vec<_>>()), any::<bool>())
            .prop_map(|(key, down)| Event::Key { key, down }),
        ".{0,9}".prop_map(Event::Text),
        number().prop_map(Event::Wheel),
        [number(), number()].prop_map(Event::Mouse),
        [number(), number()].prop_map(Event::Motion),
        (any::<u32>(), [number(), number()], any::<bool>())
            .prop_map(|(finger, pos, down)| Event::Touch { finger, pos, down }),
        (0..5_u8, 0..5_u8, number()).prop_map(|(pad, axis, value)| Event::PadAxis {
            pad,
            axis,
            value
        }),
        (0..5_u8, 0..34_u8, number()).prop_map(|(pad, button, value)| Event::PadButton {
            pad,
            button,
            value
        }),
        prop::collection::vec((voice, seconds), 0..6).prop_map(Event::Heard),
        Just(Event::FocusLost),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_input_comes_back_exactly(
        inputs in prop::collection::vec(prop::collection::vec(event(), 0..90), 0..12),
    ) {
        let tick = |input| Tick { input: Event::coalesced(input), ..Tick::default() };
        let ticks: Vec<_> = inputs.into_iter().map(tick).collect();
        // As text, since -0 equals 0.
        prop_assert_eq!(format!("{:?}", ticks_of(&pieces(&ticks).concat())), format!("{ticks:?}"));
    }

    #[test]
    fn any_text_after_good_ticks_leaves_them_or_is_refused(good in 0..60_u32, rest in "[#-\\[a-z]{0,300}\n?[ -~]{0,9}") {
        let ticks = varied(good);
        if let Ok(replay) = Replay::parse(&(pieces(&ticks).concat() + &rest)) {
            prop_assert!((0..).zip(&ticks).all(|(number, tick)| replay.tick(number) == Some(tick)));
        }
    }
}
