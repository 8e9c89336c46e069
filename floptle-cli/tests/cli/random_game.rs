//! Plays the whole script API at random: from source natively, and as an export in Chromium.
//! `FLOPTLE_SEEDS` asks for more seeds.

use std::sync::Arc;
use std::time::Duration;

use floptle_cli::toolchain::check_portable_math;
use floptle_fs::{Files, FolderFiles};
use floptle_player::{Event, Game, Options, Phase, Platform, Runtime, Transcript};

use crate::support::{Desk, checkout, noise};
use crate::visit::Visit;

const TICKS: u64 = 240;

fn source() -> FolderFiles {
    FolderFiles::new(checkout().join("floptle-cli/tests/cli/random_game")).unwrap()
}

fn desk_with_game(vectors: &str) -> Desk {
    let (desk, source) = (Desk::new(), source());
    for path in source.list().unwrap() {
        desk.write(&format!("game/{path}"), source.read(&path).unwrap());
    }
    for file in ["art/hero.glb", "art/gem.glb", "art/gem.png", "sound/gem.wav", "sound/click.wav"] {
        let bytes = std::fs::read(checkout().join("examples/game").join(file)).unwrap();
        desk.write(&format!("game/{file}"), bytes);
    }
    let manifest = format!("id = 'random'\nphysics = true\nvec3 = '{vectors}'\npage.rewind = true");
    desk.write("game/floptle.toml", manifest);
    desk
}

fn random_event(bytes: &[u8]) -> Event {
    const KEYS: [&str; 6] = ["KeyA", "KeyD", "Space", "Enter", "ArrowDown", "MouseLeft"];
    let (pick, down) = (bytes[1], bytes[2] > 127);
    let (pos, value) =
        ([bytes[3], bytes[4]].map(|it| f32::from(it) * 1.3), f32::from(bytes[3]) / 127.0 - 1.0);
    match bytes[0] % 8 {
        0 | 1 => Event::Key { key: KEYS[usize::from(pick) % 6].parse().unwrap(), down },
        2 => Event::Mouse(pos),
        3 => Event::Touch { finger: u32::from(pick % 3), pos, down },
        4 => Event::PadAxis { pad: pick % 2, axis: pick / 2 % 4, value },
        5 => Event::PadButton { pad: 0, button: pick % 17, value },
        6 => Event::Text(["a", "é", "\u{8}"][usize::from(pick) % 3].into()),
        _ => Event::Wheel(value),
    }
}

/// Gives the recording, what was printed, and the digest.
fn play_natively(desk: &Desk, seed: u64, rewind: u32) -> (String, Vec<String>, String) {
    let game = Game::open(Arc::new(FolderFiles::new(desk.path("game")).unwrap())).unwrap();
    let (transcript, mut options) = (Transcript::default(), Options::lockstep(TICKS));
    (options.seed, options.records, options.size) = (seed, true, [320, 180]);
    options.rewind = rewind;
    let mut runtime = Runtime::new(game, Platform::new(transcript.clone()), options).unwrap();
    let (input, mut ticks) = (noise(TICKS as usize * 10 + 10, seed), None);
    loop {
        let is_new = ticks.replace(runtime.ticks()) != Some(runtime.ticks());
        let events = input[runtime.ticks() as usize * 10..].chunks(5).take(2).filter(|_| is_new);
        if runtime.frame(Duration::ZERO, events.map(random_event)).unwrap() == Phase::Still {
            let digest = runtime.digest().to_string();
            return (runtime.take_recording(), transcript.printed(), digest);
        }
    }
}

fn seed_count(usual: u64) -> u64 {
    std::env::var("FLOPTLE_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn no_seed_panics() {
    let desks = ["exact", "fast"].map(desk_with_game);
    let panics = |&seed: &u64| {
        std::panic::catch_unwind(|| play_natively(&desks[seed as usize % 2], seed, 0)).is_err()
    };
    assert_eq!((1000..1000 + seed_count(20)).filter(panics).collect::<Vec<_>>(), [0; 0]);
}

#[test]
fn rewinding_changes_no_seed() {
    let desks = ["exact", "fast"].map(desk_with_game);
    for seed in 2000..2000 + seed_count(6) {
        let [plain, rewound] = [0, 8].map(|it| play_natively(&desks[seed as usize % 2], seed, it));
        let lines = plain.1.iter().zip(&rewound.1);
        let mut calls = lines.flat_map(|(a, b)| a.split(" | ").zip(b.split(" | ")));
        assert_eq!(calls.find(|(a, b)| a != b), None, "seed {seed}");
        assert!(plain == rewound, "seed {seed}: the digests differ");
    }
}

#[test]
fn each_seed_plays_the_same_natively_and_in_chromium() {
    let count = seed_count(6);
    let mut failures = Vec::new();
    for (first, vectors) in [(0, "exact"), (1, "fast")] {
        let desk = desk_with_game(vectors);
        let mut visit = Visit::new(&desk);
        for seed in (first..count).step_by(2) {
            let (recording, printed, digest) = play_natively(&desk, seed, 0);
            assert!(printed.len() as u64 > TICKS / 2, "seed {seed} stopped early: {printed:?}");
            desk.write("site/replay", recording);
            visit.another_tab().go("about:blank").unwrap();
            // The recording was made with no rewinding, so this is that gate too.
            let rewind = if seed % 4 < 2 { 0 } else { 8 };
            visit.open(&format!("?still={TICKS}&replay=replay&rewind={rewind}"));
            visit.until("['still', 'failed'].includes(floptle.state)");

            let in_browser = visit.logged("log");
            let lines = printed.iter().zip(&in_browser);
            let mut calls = lines.flat_map(|(a, b)| a.split(" | ").zip(b.split(" | ")));
            let errors = visit.logged("error");
            if let Some((native, web)) = calls.find(|(a, b)| a != b) {
                failures.push(format!("seed {seed}: {native:?} natively, and {web:?} in a page"));
            } else if let Some(error) = errors.iter().find(|error| error.contains("diverged")) {
                failures.push(format!("seed {seed}: {error}"));
            } else if visit.eval("floptle.digest()") != digest[..] {
                failures
                    .push(format!("seed {seed}: the digests differ, after {:?}", errors.last()));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn it_has_a_play_for_each_name_of_the_api() {
    let plays = String::from_utf8(source().read(&"plays.luau".parse().unwrap()).unwrap()).unwrap();
    let mut names = crate::definitions::declared_names(floptle_player::TYPE_DEFINITIONS);
    names.retain(|name| !plays.contains(&format!("[\"{name}\"]")));
    assert!(names.is_empty(), "add these to random_game/plays.luau: {names:?}");
}

#[test]
fn the_tool_takes_no_inexact_maths_from_its_platform() {
    check_portable_math(&std::fs::read(env!("CARGO_BIN_EXE_floptle")).unwrap()).unwrap();
}
