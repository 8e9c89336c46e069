use std::sync::Arc;

use floptle_player::{Event, Options, Phase, Replay, ReplayError};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::saves::run_with;
use crate::support::{Play, key};

/// Prints everything that comes from outside.
const NOSY: &str = "print(app.isWeb(), save.get('old'), math.random(), ui.size())
    function update()
        if time.ticks == 2 then scene.spawn({ model = 'art/hero.glb', loaded = function() print('loaded', time.ticks) end }) end
        if time.ticks == 3 then print(save.set('new', 1)) end
        print(input.down('KeyA'), input.text(), input.value('LeftStickUp'), assets.progress(), os.clock(), ui.size(), input.mouse())
    end";

const RELEASED: &str = include_str!("version-1.replay");

fn replay(text: &str, main: &str) -> Play {
    let (saves, mut options) = (tempfile::tempdir().unwrap(), Options::lockstep(None));
    options.replay = Some(Arc::new(Replay::parse(text).unwrap()));
    let mut play = run_with(saves.path(), main, options);
    while play.frame(1.0, []) != Phase::Still {}
    play
}

#[test]
fn all_that_reached_the_game_is_played_again() {
    let saves = tempfile::tempdir().unwrap();
    run_with(saves.path(), "save.set('old', 'kept')", Options::lockstep(0));
    std::fs::create_dir(saves.path().join("v-save-new")).unwrap();
    let mut options = Options::real_time(u64::MAX - 5);
    (options.records, options.size) = (true, [500, 900]);
    let mut live = run_with(saves.path(), NOSY, options);
    live.frame(0.0, [key("KeyA", true), Event::Text("é\"".into()), Event::Mouse([0.1, 7.0])]);
    live.frame(5.0, []);
    live.frame(2.0, [Event::Resized([333, 222]), Event::PadAxis { pad: 1, axis: 1, value: -0.7 }]);
    while !live.transcript.printed().concat().contains("loaded") {
        live.frame(1.0, []);
    }

    let recording = live.runtime.take_recording();
    assert!(!recording.contains(saves.path().to_str().unwrap()));
    let again = replay(&recording, NOSY);
    assert!(live.transcript.printed().concat().contains("false\tthis was not saved"));
    assert_eq!(again.transcript.printed(), live.transcript.printed());
    assert!(again.runtime.digest() == live.runtime.digest() && !again.runtime.has_failed());
}

#[test]
fn a_replay_of_each_released_version_plays_however_it_was_saved() {
    for text in [
        RELEASED.into(),
        format!("\u{feff}{}", RELEASED.replace('\n', "\r\n\r\n")),
        format!("{RELEASED}{{\"inp"),
    ] {
        let play = replay(&text, NOSY);
        assert!(
            !play.runtime.has_failed() && play.runtime.ticks() > 6,
            "{:?}",
            play.transcript.faults()
        );
    }
}

#[test]
fn one_from_an_earlier_release_says_so_once_and_is_not_held_to_its_checks() {
    let changed = format!(
        "{NOSY} function lateUpdate()
            if time.ticks == 4 then math.random() scene.spawn({{ model = 'art/gem.glb', loaded = print }}) end
        end"
    );
    let (play, as_recorded) = (replay(RELEASED, &changed), replay(RELEASED, NOSY));
    let faults = play.transcript.faults();
    let notices = faults.iter().filter(|fault| fault.message.contains("release 0.1.0"));
    assert_eq!(notices.map(|fault| fault.count).collect::<Vec<_>>(), [1], "{faults:?}");
    assert!(!play.runtime.has_failed());
    let mut printed = play.transcript.printed();
    printed.retain(|line| !line.starts_with("Node"));
    assert_eq!(printed.len() + 1, play.transcript.printed().len(), "the new model arrives");
    assert_eq!(printed.len(), as_recorded.transcript.printed().len());
    assert_eq!(printed.last(), as_recorded.transcript.printed().last());
}

#[test]
fn one_that_diverges_says_at_which_tick() {
    let (saves, mut options) = (tempfile::tempdir().unwrap(), Options::lockstep(8));
    options.records = true;
    let mut live = run_with(saves.path(), NOSY, options);
    while live.frame(1.0, []) != Phase::Still {}
    let play = replay(
        &live.runtime.take_recording(),
        &format!("{NOSY} function lateUpdate() if time.ticks == 4 then math.random() end end"),
    );
    let errors: Vec<_> =
        play.transcript.faults().into_iter().filter(|fault| !fault.is_warning()).collect();
    assert!(errors.len() == 1 && errors[0].message.contains("diverged at tick 4"), "{errors:?}");
}

#[test]
fn other_text_is_refused_with_its_line() {
    assert_eq!(Replay::parse("{}"), Err(ReplayError::NotAReplay));
    assert_eq!(Replay::parse("{\"floptleReplay\":9}"), Err(ReplayError::TooNew(9)));
    assert!(matches!(
        Replay::parse(&RELEASED.replace("KeyA", "KeyÄ")),
        Err(ReplayError::Damaged { line: 3, .. })
    ));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_digit_may_change_without_a_panic(at: prop::sample::Index, digits in "[0-9]{1,9}") {
        let places: Vec<_> = RELEASED.match_indices(|c: char| c.is_ascii_digit()).map(|found| found.0).collect();
        let mut text = RELEASED.to_owned();
        text.replace_range(*at.get(&places)..=*at.get(&places), &digits);
        if let Ok(parsed) = Replay::parse(&text) {
            prop_assert_eq!(replay(&text, NOSY).runtime.ticks(), parsed.ticks());
        }
    }
}
