//! The games that `floptle new` writes.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use floptle_fs::FolderFiles;
use floptle_player::{Event, Game, Options, Platform, Runtime, Transcript};

use crate::support::{Desk, checkout};

#[test]
fn each_template_passes_check_and_plays() {
    for entry in fs::read_dir(checkout().join("floptle-cli/templates")).unwrap() {
        let (desk, name) = (Desk::new(), entry.unwrap().file_name());
        desk.floptle(&format!("new my-game --template {}", name.display())).passes();
        let manifest = fs::read_to_string(desk.path("my-game/floptle.toml")).unwrap();
        assert!(manifest.contains("title = \"My Game\"\n"), "{manifest}");
        desk.floptle("check my-game").passes();
        desk.floptle("test my-game").passes();
        desk.floptle("run my-game --headless --monkey 1 --ticks 200").passes();
    }
}

#[test]
fn an_unknown_template_names_the_nearest_and_writes_nothing() {
    let desk = Desk::new();
    let ran = desk.floptle("new game --template coin");
    assert_eq!(ran.status, Some(2));
    assert!(ran.err.contains("a similar value exists: 'coins'"), "{}", ran.err);
    assert!(!desk.path("game").exists());
}

/// Clicks beside the knight, and then stands and fights until the game ends or `after` ticks from the first
/// death. Gives what was printed, and the digest.
fn play_dungeon(desk: &Desk, after: u64, rewind: u32) -> (Vec<String>, String) {
    let game = Game::open(Arc::new(FolderFiles::new(desk.path("game")).unwrap())).unwrap();
    let (transcript, mut options) = (Transcript::default(), Options::lockstep(None));
    (options.size, options.rewind) = ([1280, 720], rewind);
    let mut runtime = Runtime::new(game, Platform::new(transcript.clone()), options).unwrap();
    let (mut has_swung_running, mut first_death, mut heard) = (false, None, None);
    while runtime.ticks() < first_death.unwrap_or(900) + after && transcript.printed().is_empty() {
        let tick = runtime.ticks();
        let click = |down| Event::Key { key: "MouseLeft".parse().unwrap(), down };
        let events = match tick {
            _ if heard.replace(tick) == Some(tick) => Vec::new(),
            5 => vec![Event::Mouse([1100.0, 400.0]), click(true)],
            6 => vec![click(false)],
            30 => vec![Event::Key { key: "Space".parse().unwrap(), down: true }],
            _ => Vec::new(),
        };
        runtime.frame(Duration::ZERO, events).unwrap();
        let nodes = || runtime.state().tree.iter().map(|it| it.1);
        first_death =
            first_death.or(nodes().any(|node| &*node.name == "Hips body").then_some(tick));
        let Some(hero) = nodes().find(|node| &*node.name == "hero" && tick > 0) else { continue };
        let mixer = hero.animator.as_ref().unwrap().mixer();
        let plays =
            |layer, clip| mixer.playing(layer).is_some_and(|it| it.leading_clip().name() == clip);
        has_swung_running |= plays(1, "Run") && plays(2, "Swing");
        match tick {
            1 => assert_eq!(nodes().filter(|node| node.has_tag("goblin")).count(), 30),
            150 => assert!(hero.motion.get().pos.x > 26.0, "{}", hero.motion.get().pos),
            _ => {}
        }
    }
    assert_eq!(
        (transcript.faults(), has_swung_running, first_death.is_some()),
        (vec![], true, true)
    );
    (transcript.printed(), runtime.digest().to_string())
}

#[test]
fn the_dungeon_is_played_by_clicking_and_can_be_won_and_rewound() {
    let desk = Desk::new();
    desk.floptle("new game --template dungeon").passes();
    assert_eq!(play_dungeon(&desk, 4000, 0).0, ["Victory"]);
    assert_eq!(play_dungeon(&desk, 30, 0), play_dungeon(&desk, 30, 2));
}

#[test]
fn the_dungeon_s_bag_is_sorted_by_dragging_and_tells_what_it_holds() {
    let desk = Desk::new();
    desk.floptle("new game --template dungeon").passes();
    let game = Game::open(Arc::new(FolderFiles::new(desk.path("game")).unwrap())).unwrap();
    let platform = Platform::new(Transcript::default());
    let mut runtime = Runtime::new(game, platform, Options::lockstep(None)).unwrap();
    let mut play = |codes: &[&str], ticks| {
        for code in codes.iter().map(Some).chain(vec![None; ticks]) {
            let tap = |down| code.map(|code| Event::Key { key: code.parse().unwrap(), down });
            let (mut events, before) =
                (Vec::from_iter([true, false].into_iter().flat_map(tap)), runtime.ticks());
            while runtime.ticks() == before {
                runtime.frame(Duration::ZERO, std::mem::take(&mut events)).unwrap();
            }
        }
        assert!(!runtime.has_failed());
        let menu = runtime.describe_menu();
        Vec::from_iter(menu.lines().map(|line| line.split('\t').nth(2).unwrap())).join(", ")
    };
    assert!(play(&["KeyI"], 2).contains("Potion, Potion, Bread, Brass key, Sapphire, Empty"));
    let moved = play(&["Space", "ArrowDown", "Enter"], 30);
    assert!(
        moved.contains("Sapphire, Potion, Bread, Brass key, Potion, Potion, Mends 50 health."),
        "{moved}"
    );
    assert!(play(&["Enter"], 1).contains("Brass key, Empty, Empty"));
}
