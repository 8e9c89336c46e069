//! Going back in time, and playing forward again.

use std::sync::Arc;

use floptle_audio::Capture;
use floptle_fs::DiskStore;
use floptle_player::luau::RestoreError;
use floptle_player::{Game, Options, Snapshot};

use crate::bot::{Bot, Hands};
use crate::support::{Play, folder, key};

#[test]
fn the_sample_game_is_won_with_the_same_output_sound_saves_and_digests() {
    let [plain, rewound] = [0, 8].map(|rewind| {
        let (saves, capture) = (tempfile::tempdir().unwrap(), Capture::new(8000));
        let game = Game::open(Arc::new(folder("../examples/game"))).unwrap();
        let mut options = Options::lockstep(None);
        options.rewind = rewind;
        let mut play = Play::open_on(game, options, |platform| {
            platform.with_store(DiskStore::new(saves.path())).with_sound(capture.clone())
        });
        let (mut bot, mut digests, mut sound) = (Bot::new(Hands::Pad), Vec::new(), Vec::new());
        while play.transcript.printed().is_empty() && digests.len() < 4000 {
            let input = bot.input(&play.runtime);
            play.tick(input);
            digests.push(play.runtime.digest());
            sound.extend(capture.record(1.0 / 60.0));
        }
        let best = std::fs::read(saves.path().join("v-save-best")).unwrap();
        (play.transcript.printed(), best, digests, sound)
    });
    assert!(plain.0[0].starts_with("Won") && plain.3.iter().any(|frame| frame[0].abs() > 0.01));
    assert_eq!((plain.0, plain.1), (rewound.0, rewound.1));
    assert_eq!(plain.2.iter().zip(&rewound.2).position(|(a, b)| a != b), None);
    assert!(plain.3 == rewound.3, "the sound differs");
}

const WANDERER: &str = "
    local presses, crates = 0, {}
    local next_number = coroutine.wrap(function() for number = 1, 1e9 do coroutine.yield(number) end end)
    scene.spawn({ shape = 'box', scale = vec3(20, 1, 20), body = { kind = 'static' } })
    scene.root():task(function() while true do wait(0.1) print('task', save.get('presses')) end end)
    function update()
        if input.pressed('Space') then
            presses += 1
            save.set('presses', presses)
            table.insert(crates, scene.spawn({ shape = 'box', pos = vec3(math.random(), 2, 0), body = true }))
        end
        if input.pressed('KeyX') then table.remove(crates, 1):destroy() end
        if input.pressed('KeyQ') then scene.switch('main.luau') end
        print(next_number(), presses, #crates > 0 and crates[1].pos, math.random())
    end";

#[test]
fn a_restored_game_forgets_another_future() {
    let future = |play: &mut Play, code| {
        let tick = |tick| (play.tick([key(code, tick % 10 == 0)]), play.runtime.digest());
        (0..20).map(tick).collect::<Vec<_>>()
    };
    let (mut play, mut snapshot) = (Play::lockstep(WANDERER), Snapshot::default());
    future(&mut play, "Space");
    play.runtime.save(&mut snapshot);
    let (digest, first) = (play.runtime.digest(), future(&mut play, "Space"));
    let drawn = play.runtime.stage([64, 64]).scene.len();
    for other in ["KeyX", "KeyQ", "KeyZ"] {
        play.runtime.restore(&snapshot).unwrap();
        assert_ne!(future(&mut play, other), first);
        play.runtime.stage([64, 64]);
        play.runtime.restore(&snapshot).unwrap();
        assert_eq!((play.runtime.ticks(), play.runtime.digest()), (20, digest));
        assert_eq!(future(&mut play, "Space"), first, "after {other}");
        assert_eq!(play.runtime.stage([64, 64]).scene.len(), drawn);
    }
}

#[test]
fn a_snapshot_holds_only_in_its_own_game() {
    let ([mut first, mut second], mut snapshot) =
        ([WANDERER; 2].map(Play::lockstep), Snapshot::default());
    assert_eq!(first.runtime.restore(&snapshot), Err(RestoreError::Empty));
    first.runtime.save(&mut snapshot);
    assert_eq!(second.runtime.restore(&snapshot), Err(RestoreError::OtherHost));
    assert_eq!(first.tick([]), second.tick([]));
    second.runtime.save(&mut snapshot);
    let printed = second.tick([]);
    second.runtime.restore(&snapshot).unwrap();
    assert_eq!(second.tick([]), printed);
}

#[test]
fn drawing_changes_nothing() {
    let main = "local crate = scene.spawn({ shape = 'box', pos = vec3(0, 10, 0), body = true })
        scene.spawn({ parent = crate, shape = 'box', pos = vec3(3, 0, 0), body = { kind = 'static' } })
        function update() print(physics.raycast(vec3(3, 20, 0), vec3(0, -1, 0))) end";
    let [mut drawn, mut unseen] = [main; 2].map(Play::lockstep);
    for _ in 0..30 {
        drawn.runtime.stage([64, 64]);
        assert_eq!(drawn.tick([]), unseen.tick([]));
        assert_eq!(drawn.runtime.digest(), unseen.runtime.digest());
    }
}

#[test]
fn a_restored_node_is_noted_as_changed_in_each_way_that_it_has() {
    use floptle_player::sim::{Digester, State, Value};

    let mut state = State::default();
    let [node, other] = ["a", "b"].map(|name| state.spawn(name, state.root()).unwrap());
    let mut digester = Digester::new(&state);
    let mut agrees = |state: &mut State| {
        state.tree.take_changes(|change| digester.note(change));
        digester.digest(state) == state.digest()
    };
    let [one, two] = [1.0, 2.0].map(|it| Value::Vector([it, 1.0, 1.0].into()));
    let (mut saved, mut future) = (State::default(), State::default());
    for field in ["pos", "angles", "scale", "color", "visible", "name", "tags", "parent"] {
        let change = |state: &mut State, is_first: bool| {
            let value = match field {
                "parent" => return state.set_parent(node, is_first.then_some(other)).unwrap(),
                "color" => Value::Color([f64::from(is_first), 0.0, 0.0, 1.0].into()),
                "visible" => Value::Bool(is_first),
                "name" => if is_first { "c" } else { "d" }.into(),
                "tags" => Value::List(vec![if is_first { "c" } else { "d" }.into()]),
                _ => if is_first { &one } else { &two }.clone(),
            };
            state.set_named(node, "node", [(field, value)]).unwrap();
        };
        // Two futures with as many changes, and a jump from one to the other.
        state.save(&mut saved);
        change(&mut state, true);
        assert!(agrees(&mut state), "{field}");
        state.save(&mut future);
        state.clone_from(&saved);
        change(&mut state, false);
        assert!(agrees(&mut state), "{field}");
        state.clone_from(&future);
        assert!(agrees(&mut state) && state.digest() == future.digest(), "{field}");
    }
}
