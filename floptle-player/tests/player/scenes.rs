use std::sync::Arc;

use floptle_audio::Capture;
use floptle_fs::FolderFiles;
use floptle_player::{Event, Game, Library, Options, Phase};

use crate::support::{Play, key, project};

#[test]
fn switching_ends_the_old_scene_and_waits_for_the_new_one() {
    let mut play = Play::live(
        "function start(root, number)
            assert(not time.paused and #root:children() == 0)
            if number then return scene.spawn({ model = 'art/hero.glb', loaded = function() print('ready', number) end }) end
            scene.spawn({ shape = 'box' })
            root:after(0.05, function() error('from the old scene') end)
            root:after(0, function() time.paused = true scene.switch('main.luau', 2) end)
         end
         function onDestroy(root) print('gone', #root:children()) end",
    );
    assert!(matches!(play.frame(3.0, []), Phase::Loading(_)));
    assert_eq!(play.runtime.ticks(), 1);
    (0..9).for_each(|_| drop(play.tick([])));
    assert_eq!(play.transcript.printed(), ["gone\t1", "ready\t2"]);
    assert_eq!(play.runtime.stage([64, 64]).scene.len(), 1);
}

#[test]
fn a_hundred_scenes_leave_nothing_behind() {
    let mut play = Play::lockstep(
        "function start(root, number)
            number = number or 0
            held = buffer.create(100000)
            scene.spawn({ model = if number % 2 == 0 then 'art/gem.glb' else 'art/hero.glb', body = true, particles = true })
            root:every(1, function() print(held) end)
            root:after(0, function() scene.switch('main.luau', number + 1) end)
         end",
    );
    let first = match &play.runtime.take_new_assets()[..] {
        [floptle_player::Asset::Model(model)] => Arc::downgrade(model),
        other => panic!("{other:?}"),
    };
    play.runtime.stage([64, 64]);
    let heaps: Vec<usize> =
        (0..100).map(|_| (play.tick([]), play.runtime.script_bytes()).1).collect();
    let peak = |heaps: &[usize]| *heaps.iter().max().unwrap();
    assert!(peak(&heaps[50..]) < peak(&heaps[..50]) + 300_000, "{heaps:?}");
    assert_eq!(first.strong_count(), 0);
    assert!(play.runtime.stage([64, 64]).scene.len() <= 1);
}

#[test]
fn a_script_holds_the_loading_screen_and_drives_its_bar() {
    let main =
        "app.setLoading(0) function update() app.setLoading(time.ticks < 4 and time.ticks / 4) end";
    let game = Game::open(Arc::new(crate::support::project(main))).unwrap();
    let platform = floptle_player::Platform::new(floptle_player::Transcript::default());
    let mut runtime =
        floptle_player::Runtime::new(game, platform, Options::lockstep(None)).unwrap();
    let phases = [(); 5].map(|()| runtime.frame(Default::default(), []).unwrap());
    assert_eq!(
        phases,
        [0.0, 0.25, 0.5, 0.75]
            .map(Phase::Loading)
            .into_iter()
            .chain([Phase::Running])
            .collect::<Vec<_>>()[..]
    );
}

#[test]
fn a_changed_script_restarts_the_scene_unless_it_does_not_compile() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        [name.parse().unwrap()]
    };
    write("floptle.toml", "");
    write("word.luau", "return 'one'");
    write(
        "main.luau",
        "local word = require('word') scene.spawn({ shape = 'box' }) function update() print(word) end",
    );
    let mut play = Play::open(
        Game::open(Arc::new(FolderFiles::new(&folder).unwrap())).unwrap(),
        Options::lockstep(None),
    );
    assert_eq!(play.tick([]), ["one"]);
    play.runtime.reload(&write("word.luau", "return 'two'"));
    assert_eq!(play.tick([]), ["two"], "the old scene takes no further tick");
    assert_eq!(play.runtime.stage([64, 64]).scene.len(), 1);

    play.runtime.reload(&write("word.luau", "return return"));
    (0..2).for_each(|_| _ = play.frame(1.0, []));
    assert_eq!(play.transcript.faults()[0].file, "word.luau");
    assert_eq!(play.transcript.printed()[2..], ["two", "two"]);
}

#[test]
fn a_module_is_found_by_luaus_rules() {
    let main = "print(require('lib/pack'), require('./lib/pack/init.luau'), require('lib/plain'))
        for _, name in { 'both', '@lib/plain' } do print(select(2, pcall(require, name))) end";
    let scripts = [
        ("lib/pack/init.luau", "return require('@self/part') .. require('./part')"),
        ("lib/pack/part.luau", "return 'in ' .. require('../part')"),
        ("lib/part.luau", "return 'out '"),
        ("lib/plain.luau", "return require('@self/part')"),
        ("lib/plain/part.luau", "return 'own'"),
        ("both.luau", ""),
        ("both/init.luau", ""),
    ];
    let files =
        scripts.iter().fold(project(main), |all, (path, text)| all.with_file(path, text).unwrap());
    let play = Play::open(Game::open(Arc::new(files)).unwrap(), Options::lockstep(None));
    let printed = play.transcript.printed();
    assert_eq!(printed[0], "in out out \tin out out \town");
    assert!(
        printed[1].ends_with("rename one") && printed[2].contains("no .luaurc defines"),
        "{printed:?}"
    );
}

#[test]
fn without_the_line_a_physics_call_names_it() {
    let files = crate::support::project(
        "print(pcall(physics.setGravity, vec3(0, 0, 0))) print(pcall(scene.spawn, { body = true }))",
    );
    let play = Play::open(
        Game::open(Arc::new(files.with_file("floptle.toml", "").unwrap())).unwrap(),
        Options::lockstep(0),
    );
    let printed = play.transcript.printed();
    assert!(
        printed.len() == 2 && printed.iter().all(|line| line.contains("`physics = true`")),
        "{printed:?}"
    );
}

#[test]
fn what_on_destroy_asks_for_does_not_outlive_the_scene() {
    let mut play = Play::lockstep(
        "function start(root, name)
            print(name, #root:children())
            if not name then root:after(0, function() scene.switch('main.luau', 'win') end) end
         end
         function onDestroy() scene.spawn({ shape = 'box' }) scene.switch('main.luau', 'lose') end",
    );
    (0..3).for_each(|_| drop(play.tick([])));
    assert_eq!(play.transcript.printed(), ["nil\t0", "win\t0"]);
    assert!(play.transcript.faults().is_empty());
}

#[test]
fn timers_that_breed_are_stopped_and_particles_are_bounded() {
    let mut play = Play::lockstep(
        "local node = scene.spawn({})
         local function breed() for _ = 1, 800 do node:after(0, breed) end end
         breed()
         for _ = 1, 30 do scene.spawn({ particles = { burst = 65536, life = 100 } }) end
         scene.root():after(0.1, function() print('spared') end)",
    );
    assert!((0..9).all(|_| play.frame(1.0, []) == Phase::Running));
    assert_eq!(play.transcript.printed(), ["spared"]);
    assert!(play.transcript.faults()[0].to_string().contains("500,000 timers"));
    let emitters = &play.runtime.stage([64, 64]).scene.emitters;
    assert_eq!(emitters.iter().map(|emitter| emitter.particles.len()).sum::<usize>(), 250_000);
}

/// Takes the next frames with `main`'s second scene held behind its loading screen, as by a download.
fn wait_in_vain(play: &mut Play, frames: usize, mut input: impl FnMut(usize) -> Vec<Event>) {
    while play.runtime.has_opened() {
        play.frame(1.0, []);
    }
    play.frame(1.0, []);
    for frame in 0..frames {
        play.runtime.set_uploading(true);
        play.frame(1.0, input(frame));
    }
    assert!(!play.runtime.has_opened());
    play.runtime.set_uploading(false);
}

#[test]
fn music_plays_on_behind_a_loading_screen_and_the_next_scene_s_waits() {
    let main = "function start(root, isSecond)
        audio.play('second.wav', { loop = true, pan = if isSecond then 1 else -1 })
        if not isSecond then root:after(0.1, function() scene.switch('main.luau', true) end) end
    end";
    let files = project(main).with_file("second.wav", include_bytes!("../cases/parts/second.wav"));
    let (game, capture) = (Game::open(Arc::new(files.unwrap())).unwrap(), Capture::new(48_000));
    let mut play = Play::open_on(game, Options::real_time(1), |it| it.with_sound(capture.clone()));
    play.tick([]);
    let mut last = [0.0; 2];
    wait_in_vain(&mut play, 300, |_| {
        last = capture.record(1.0 / 60.0)[799];
        Vec::new()
    });
    assert!(last[0] > 0.4 && last[1] < 0.01, "{last:?}");
}

#[test]
fn what_is_done_at_a_loading_screen_is_dropped_but_what_is_held_is_not() {
    let mut play = Play::live(
        "function start(root, isSecond) if not isSecond then root:after(0.1, function() scene.switch('main.luau', true) end) end end
        function update() print(input.pressed('Space'), input.down('KeyD'), (input.mouseMotion())) end",
    );
    play.tick([]);
    wait_in_vain(&mut play, 60, |frame| match frame {
        30 => vec![key("Space", true), key("KeyD", true), Event::Motion([9.0, 9.0])],
        35 => vec![key("Space", false)],
        _ => Vec::new(),
    });
    assert_eq!(play.tick([]), ["false\ttrue\t0"]);
}

#[test]
fn a_file_that_failed_is_tried_again_by_the_next_scene() {
    let folder = tempfile::tempdir().unwrap();
    let main = "function update()
        if input.pressed('KeyA') then scene.spawn({ model = 'late.glb', loaded = function() print('in') end }) end
        if input.pressed('KeyB') then scene.switch('main.luau', true) end
    end
    function start(_, again) if again then scene.spawn({ model = 'late.glb', loaded = function() print('in') end }) end end";
    std::fs::write(folder.path().join("main.luau"), main).unwrap();
    let game = Game::of_script(
        Arc::new(FolderFiles::new(folder.path()).unwrap()),
        "main.luau".parse().unwrap(),
    );
    let mut play = Play::open(game.unwrap(), Options::lockstep(None));
    let mut press = |code| (0..9).for_each(|frame| _ = play.frame(1.0, [key(code, frame == 0)]));
    press("KeyA");
    let hero = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/game/art/hero.glb");
    std::fs::copy(hero, folder.path().join("late.glb")).unwrap();
    press("KeyB");
    assert_eq!((play.transcript.faults().len(), play.transcript.printed()), (1, vec!["in".into()]));
}

#[test]
fn a_host_s_own_library_is_given_to_scripts() {
    let own = || {
        Library::new("bits").function("reverse", |call| call.arg("number").map(u8::reverse_bits))
    };
    let game = Game::open(Arc::new(project("print(bits.reverse(3))"))).unwrap();
    let play = Play::open_on(game, Options::lockstep(None), |it| it.with_library(own()));
    assert_eq!(play.transcript.printed(), ["192"]);
}

#[test]
fn a_list_of_one_long_string_many_times_is_refused() {
    let play =
        Play::lockstep("print(pcall(input.bind, 'a', table.create(1e5, string.rep('a', 1e6))))");
    assert!(play.transcript.printed()[0].contains("over 64 MiB"));
}

#[test]
fn a_task_that_runs_out_of_time_is_the_last_of_its_file() {
    let main = "function update(node) for _ = 1, 3 do node:task(require('spin')) end end";
    let spin = "return function() print('entered') while true do end end";
    let files = crate::support::project(main).with_file("spin.luau", spin).unwrap();
    let game = floptle_player::Game::open(std::sync::Arc::new(files)).unwrap();
    let mut play = Play::open(game, floptle_player::Options::lockstep(None));
    for _ in 0..4 {
        play.frame(1.0, []);
    }
    assert_eq!(play.transcript.printed(), ["entered"]);
    assert!(play.transcript.faults()[0].to_string().contains("no function of spin.luau"));
}

#[test]
fn a_game_starts_in_a_scene_and_in_no_other_script() {
    let main = "require('scenes/shared') scene.spawn({ script = 'scenes/enemy.luau' })
        function update() scene.switch('boss.luau') scene.switch(`rooms/{1}.luau`) end";
    let scripts = "boss rooms/1 scenes/cave listed scenes/shared scenes/enemy tools/wipe";
    let scenes_with = |more: &str| {
        let add = |files: floptle_fs::MemoryFiles, name| {
            files.with_file(&format!("{name}.luau"), "").unwrap()
        };
        let files = scripts.split(' ').fold(project(&format!("{main}\n{more}")), add);
        let game = Game::open(Arc::new(files)).unwrap();
        Vec::from_iter(scripts.split(' ').filter(|name| game.find_scene(name).is_ok())).join(" ")
    };
    assert_eq!(scenes_with("local list = { 'listed.luau' }"), "boss rooms/1 scenes/cave");
    assert_eq!(
        scenes_with("local list = { 'listed.luau' } scene.switch(list[1])"),
        "boss rooms/1 scenes/cave listed"
    );
}

#[test]
fn each_missing_file_of_one_line_is_reported() {
    let mut play = Play::lockstep(
        "for i = 1, 20 do scene.root():after(0, function() scene.spawn({ model = `room{i}.glb` }) end) end",
    );
    for _ in 0..5 {
        play.frame(1.0, []);
    }
    let faults = play.transcript.faults();
    let is_told = |room| faults.iter().any(|it| it.message.contains(&format!("room{room}.glb")));
    assert!((1..=20).all(is_told), "{faults:?}");
}

#[test]
fn what_is_spawned_as_the_last_node_ends_is_gone_in_the_next_scene() {
    let main = "local kept = require('kept')
        function start(_, is_second)
            if is_second then return print(kept.last.alive) end
            scene.spawn({ parent = camera.node, script = 'parent.luau' })
        end
        function update() scene.switch('main.luau', true) end";
    let parent = "function onDestroy() require('kept').last = scene.spawn() end";
    let files = project(main).with_file("kept.luau", "return {}").unwrap();
    let game = Game::open(Arc::new(files.with_file("parent.luau", parent).unwrap())).unwrap();
    assert_eq!(Play::open(game, Options::lockstep(None)).tick([]), ["false"]);
}
