use std::sync::Arc;
use std::time::Duration;

use floptle_fs::{Clock, ManualClock};
use floptle_player::{Event, Game, Key, Options, Phase, Platform, Runtime, StartError, Transcript};

use crate::support::{Play, key, project};

const WANDER: &str = "local box = scene.spawn({ model = 'art/hero.glb' }) box:play('Run')
    function update(_, dt) box.pos += vec3(math.random() * dt, 0, 0) end";

#[test]
fn the_frame_rate_never_changes_the_game() {
    let digest_at = |frames: &[f64]| {
        let mut play = Play::live(WANDER);
        for &ticks in frames.iter().cycle().take(frames.len() * 20) {
            play.frame(ticks, []);
            play.runtime.stage([64, 64]);
        }
        assert_eq!(play.runtime.ticks(), 120);
        play.runtime.digest()
    };
    assert_eq!(digest_at(&[1.0; 6]), digest_at(&[0.25; 24]));
    assert_eq!(digest_at(&[1.0; 6]), digest_at(&[0.1, 3.7, 0.0, 2.2]));
}

#[test]
fn a_long_absence_is_not_caught_up() {
    let mut play = Play::live(WANDER);
    play.frame(3600.0, []);
    assert_eq!(play.runtime.ticks(), 6);
}

#[test]
fn each_press_and_release_is_seen_once_however_short() {
    let mut play = Play::live(
        "function update() print(input.down('KeyA'), input.pressed('KeyA'), input.released('KeyA')) end",
    );
    play.frame(0.0, [key("KeyA", true), key("KeyA", false)]);
    assert_eq!(play.tick([]), ["true\ttrue\ttrue"]);
    assert_eq!(play.tick([]), ["false\tfalse\tfalse"]);
    assert_eq!(play.tick([key("KeyA", true)]), ["true\ttrue\tfalse"]);
    assert_eq!(play.tick([key("KeyA", true)]), ["true\tfalse\tfalse"]);
    assert_eq!(play.tick([Event::FocusLost]), ["false\tfalse\ttrue"]);
    assert_eq!(play.tick([key("KeyA", false)]), ["false\tfalse\tfalse"]);
}

#[test]
fn every_key_parses_from_its_own_name() {
    assert!(Key::all().all(|key| key.code().parse() == Ok(key)));
}

#[test]
fn loading_takes_a_bounded_part_of_each_frame_and_its_progress_only_rises() {
    /// Each look at it finds a second gone, so that a frame has time for just one step.
    struct Hurried(ManualClock);
    impl Clock for Hurried {
        fn now(&self) -> Duration {
            self.0.advance(Duration::from_secs(1));
            self.0.now()
        }
    }
    let files = project("assets.preload({ 'art/hero.glb', 'big.bin', 'art/grass.png' })");
    let game = Game::open(Arc::new(files.with_file("big.bin", vec![0; 9 << 20]).unwrap())).unwrap();
    let mut platform = Platform::new(Transcript::default());
    platform.clock = Box::new(Hurried(ManualClock::default()));
    let mut runtime = Runtime::new(game, platform, Options::real_time(0)).unwrap();

    let mut progress = Vec::new();
    while let Phase::Loading(done) = runtime.frame(Duration::ZERO, []).unwrap() {
        progress.push(done);
    }
    assert!(progress.len() > 10 && progress.is_sorted() && progress[0] < 0.1, "{progress:?}");
    assert_eq!(runtime.ticks(), 0);
}

#[test]
fn a_failed_start_is_fatal_only_if_nothing_is_left_to_run() {
    let start = |main: &str| {
        let game = Game::open(Arc::new(project(main))).unwrap();
        Runtime::new(game, Platform::new(Transcript::default()), Options::lockstep(1))
    };
    for main in ["local = 1", "error('top')", "function start() error('start') end"] {
        assert!(matches!(start(main), Err(StartError::Script(_))), "{main}");
    }
    assert!(
        start("function start() error('start') end function update() end").unwrap().has_failed()
    );
}

#[test]
fn scripts_that_spawn_scripts_without_end_do_not_hold_up_the_frame() {
    let mut play =
        Play::lockstep("function start() print('+') scene.spawn({ script = 'main.luau' }) end");
    assert!((1..1000).contains(&play.tick([]).len()));
}
