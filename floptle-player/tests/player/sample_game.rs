use std::sync::Arc;

use floptle_fs::DiskStore;
use floptle_player::{Game, Options, Phase, Replay};

use crate::bot::{Bot, Hands};
use crate::support::{Play, folder, key};

fn open(options: Options, saves: &std::path::Path) -> Play {
    let game = Game::open(Arc::new(folder("../examples/game"))).unwrap();
    Play::open_on(game, options, |platform| platform.with_store(DiskStore::new(saves)))
}

/// Gives what the game printed as it ended.
fn play_out(play: &mut Play, hands: Hands) -> String {
    let mut bot = Bot::new(hands);
    let ending = (0..4000).find_map(|_| {
        let input = bot.input(&play.runtime);
        play.tick(input).pop()
    });
    ending.unwrap_or_else(|| {
        panic!("with {hands:?} the hero stuck at {:?}", play.runtime.position_of("hero"))
    })
}

#[test]
fn it_can_be_won_by_pad_keys_and_touch() {
    for hands in [Hands::Pad, Hands::Keys, Hands::Fingers] {
        let saves = tempfile::tempdir().unwrap();
        let ending = play_out(&mut open(Options::lockstep(None), saves.path()), hands);
        assert!(ending.starts_with("Won with"), "{hands:?}: {ending}");
        assert!(saves.path().join("v-save-best").exists());
    }
}

#[test]
fn it_can_be_paused_and_lost() {
    let saves = tempfile::tempdir().unwrap();
    let mut play = open(Options::lockstep(None), saves.path());
    let tap =
        |play: &mut Play, code| (0..3).for_each(|tick| drop(play.tick([key(code, tick == 2)])));
    tap(&mut play, "Enter");
    play.tick([key("KeyS", true), key("Enter", false)]);
    tap(&mut play, "Escape");
    let paused_at = play.runtime.position_of("hero").unwrap();
    tap(&mut play, "Escape");
    assert_eq!(play.runtime.position_of("hero").unwrap(), paused_at);
    assert_eq!((0..2000).find_map(|_| play.tick([]).pop()).unwrap(), "Lost");
}

#[test]
fn a_run_at_an_uneven_frame_rate_replays_and_touches_no_save() {
    let [saves, others] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let mut options = Options::real_time(77);
    options.records = true;
    let (mut live, mut bot) = (open(options, saves.path()), Bot::new(Hands::Pad));
    for length in [0.4, 1.0, 0.6, 2.0, 0.0, 1.0].into_iter().cycle().take(2000) {
        let (before, input) = (live.runtime.ticks(), bot.input(&live.runtime));
        live.frame(length, input);
        while length > 0.0 && live.runtime.ticks() == before {
            live.frame(0.7, []);
        }
    }
    let recording = live.runtime.take_recording();

    let mut options = Options::lockstep(None);
    options.replay = Some(Arc::new(Replay::parse(&recording).unwrap()));
    let mut again = open(options, others.path());
    while again.frame(1.0, [key("KeyD", true)]) != Phase::Still {}
    assert_eq!(again.transcript.faults(), []);
    assert_eq!(
        (again.runtime.digest(), again.transcript.printed()),
        (live.runtime.digest(), live.transcript.printed())
    );
    assert!(live.transcript.printed()[0].starts_with("Won"));
    assert_eq!(std::fs::read_dir(&others).unwrap().count(), 0);
}
