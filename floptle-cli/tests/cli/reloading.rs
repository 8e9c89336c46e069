//! A window follows the files that its game uses, and no others.

use crate::support::{Desk, checkout, eventually};
use crate::window::Window;

#[test]
fn only_a_file_that_the_game_has_asked_for_starts_it_again() {
    let desk = Desk::with_game("print('start', assets.text('data.txt')) function update() end");
    desk.write("game/data.txt", "1").write("game/.gitignore", "late.txt");
    let window = Window::open(&desk, "");
    window.wait_for_print("start\t1");
    // A log that never rests neither starts the game again nor holds up an edit.
    let mut log = String::new();
    let mut grow_log_until = |line: &str| {
        eventually(line, || {
            log.push('.');
            desk.write("game/log.txt", &log).write("game/log.png", &log);
            window.read("out").contains(line).then_some(())
        });
    };
    desk.write("game/notes.txt", "new");
    std::thread::sleep(std::time::Duration::from_millis(700));
    desk.write("game/data.txt", "22");
    grow_log_until("start\t22");
    desk.write("game/late.txt", "3")
        .write("game/main.luau", "print('start', assets.text('late.txt'))");
    grow_log_until("start\t3");
    assert_eq!(window.read("out"), "start\t1\nstart\t22\nstart\t3\n");
}

#[test]
fn an_edit_starts_a_recording_again_and_keeps_the_one_before() {
    let script = |version: u32| {
        format!(
            "function start() print('version', {version}, math.random(1e6)) end
            function update() if input.pressed('KeyQ') then app.quit() end end"
        )
    };
    let desk = Desk::with_game(&script(1));
    let mut window = Window::open(&desk, " --record game/run.replay");
    let wait_for =
        |stream, text: &str| eventually(text, || window.read(stream).contains(text).then_some(()));
    let wait_for_a_tick = || {
        let replay = || floptle_player::Replay::parse(&window.read("game/run.replay")).ok();
        eventually("a recorded tick", || replay().filter(|replay| replay.ticks() > 0));
    };
    wait_for_a_tick();
    desk.write("game/main.luau", "if");
    wait_for("err", "main.luau:1");
    desk.write("game/main.luau", script(2));
    wait_for("out", "version\t2");
    wait_for_a_tick();
    window.xdotool("key q");
    assert_eq!(window.wait_for_exit(), Some(0), "{}", window.read("err"));

    let replay = |file: &str| {
        desk.floptle(&format!("run game --headless --replay game/{file}")).passes().out
    };
    let second = replay("run.replay");
    desk.write("game/main.luau", script(1));
    assert_eq!(replay("run.1.replay") + &second, window.read("out"));
}

#[test]
fn an_edit_keeps_the_games_place_or_says_why_not() {
    let script = |word: &str, first: &str| {
        format!(
            "local presses, knight = 0, nil
            function start() print('{first}') knight = scene.spawn({{ model = 'hero.glb' }}) end
            local said
            function update()
                if input.pressed('KeyE') then presses += 1 end
                local line = `{word} {{presses}} {{knight:getClips().Swing ~= nil}}`
                if line ~= said then print(line) end
                said = line
            end"
        )
    };
    let art = |name| {
        std::fs::read(checkout().join("floptle-cli/templates/dungeon/art").join(name)).unwrap()
    };
    let desk = Desk::with_game(&script("one", "begun"));
    desk.write("game/hero.glb", art("sword.glb"));
    let window = Window::open(&desk, "");
    window.wait_for_print("one 0 false");
    window.xdotool("key e");
    window.wait_for_print("one 1 false");
    desk.write("game/main.luau", "function (");
    eventually("the error", || window.read("err").contains("main.luau:1").then_some(()));
    desk.write("game/main.luau", script("two", "begun"));
    window.wait_for_print("two 1 false");
    desk.write("game/hero.glb", art("knight.glb"));
    window.wait_for_print("two 1 true");
    desk.write("game/main.luau", script("two", "again"));
    window.wait_for_print("two 0 true");
    assert_eq!(window.read("out").matches("begun").count(), 1);
    assert!(
        window
            .read("err")
            .contains("`start` has changed, and has already run, so the scene starts again")
    );
}
