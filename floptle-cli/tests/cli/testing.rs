//! `floptle test`, the monkey and the profiler.

use std::fs;

use serde_json::Value;

use crate::support::{BOX, Desk};
use crate::visit::take_turn;

const GAME: &str = "local box = scene.spawn({ name = 'box', shape = 'box', pos = vec3(0, 1, 0), color = '#e00' })
input.bind('right', { 'KeyD' })
function update(_, dt)
    if input.down('right') then
        box.pos += vec3(dt, 0, 0)
    end
    if input.pressed('KeyQ') then
        error('Q is broken')
    end
end
function drawUi()
    if ui.button('Up', { x = 0, y = 0, width = 200, height = 100 }) then box.pos += vec3(0, 1, 0) end
end";

const WALKS: &str = "test('it walks', function()
    assert(scene.find('box').pos.x == 0)
    input.simulate('right', 1)
    wait(1)
    assert(math.abs(scene.find('box').pos.x - 1) < 0.02)
end)\n";

fn read(desk: &Desk, file: &str) -> String {
    fs::read_to_string(desk.path(file)).unwrap()
}

#[test]
fn each_test_has_a_fresh_game_and_any_failure_is_told() {
    let desk = Desk::with_game(GAME);
    desk.floptle("test game").fails(&["has no tests"]);
    desk.write("game/tests/a.luau", WALKS.to_owned() + &WALKS.replace("it walks", "again"));
    desk.write("game/unused.luau", "return 1");
    assert!(desk.floptle("test game").passes().out.ends_with("2 passed, 0 failed\n"));

    let failing = "test('<asserts> & \"fails\"', function()\nprint('before\\0') assert(false, 'as meant') end)
        test('breaks the game', function() input.simulate('KeyQ') wait(1) end)
        test('never ends', function() while true do wait() end end)
        test('clicks', function()
            input.simulateMouse(50, 50) input.simulate('MouseLeft') wait() input.simulate('MouseLeft', false) wait()
            assert(scene.find('box').pos.y == 2)
        end)";
    desk.write("game/tests/b.luau", failing).write("game/tests/c.luau", "test(");
    let out =
        desk.floptle("test game --timeout 2 --junit out.xml --coverage lcov.info").fails(&[]).out;
    for words in [
        "tests/b.luau:2: as meant",
        "main.luau:8: Q is broken",
        "after 120 ticks",
        "tests/c.luau:1",
        "3 passed, 4 failed",
    ] {
        assert!(out.contains(words), "{words} in:\n{out}");
    }
    let junit = read(&desk, "out.xml");
    assert!(
        junit.contains("<testsuites tests=\"7\" failures=\"4\"")
            && junit.contains("&lt;asserts&gt; &amp; &quot;fails")
    );
    assert!(!junit.contains('\0'));
    let lcov = read(&desk, "lcov.info");
    assert!(
        lcov.contains("DA:5,122\n")
            && lcov.contains("unused.luau\nDA:1,0\n")
            && !lcov.contains("tests/"),
        "{lcov}"
    );

    fs::remove_file(desk.path("game/tests/c.luau")).unwrap();
    assert!(
        desk.floptle("test game --filter AGAIN").passes().out.ends_with("1 passed, 0 failed\n")
    );
    desk.floptle("test game --filter nothing").fails(&["none of the 6 tests"]);
    desk.floptle("test game --junit game/main.luau").fails(&["would be overwritten"]);
    desk.write("game/main.luau", "input.simulate('KeyA')");
    desk.floptle("run game --headless --ticks 1").fails(&["only under `floptle test`"]);
}

#[test]
fn pictures_and_replays_are_tests_in_chromium_too() {
    let desk = Desk::with_game(&GAME.replace("error('Q is broken')", ""));
    desk.write(
        "game/tests/a.luau",
        WALKS.replace("end)", "expectPicture('walked') wait(0.1) end)"),
    );
    desk.floptle(
        "run game --headless --monkey 3 --ticks 100 --size 160x90 --record game/tests/run.replay",
    )
    .passes();
    let test = |options: &str| desk.floptle(&format!("test game --size 160x90{options}"));
    assert!(test("").fails(&[]).out.contains("store it with --update"));
    test(" --update").passes();
    let _turn = take_turn();
    assert!(test(" --browser").passes().out.ends_with("2 passed, 0 failed\n"));

    desk.export().passes();
    let shipped = floptle_fs::Files::list(&desk.shipped()).unwrap();
    assert!(shipped.iter().all(|path| !path.as_str().starts_with("tests/")), "{shipped:?}");

    desk.write("game/main.luau", GAME.replace("#e00", "#0e0"));
    let out = test("").fails(&[]).out;
    assert!(out.contains("pixels differ") && out.contains("the replay diverged"), "{out}");
    assert!(desk.path("game/tests/pictures/.failed/walked.difference.png").exists());
}

#[test]
fn the_monkey_cuts_the_way_to_an_error_down_to_a_short_replay() {
    let desk = Desk::with_game(
        "local pressed = ''
        function update()
            for _, key in { 'A', 'B', 'C', 'D', 'E' } do
                if input.pressed('Key' .. key) then pressed = pressed:sub(-2) .. key end
            end
            assert(pressed ~= 'CAB', 'found it')
        end",
    );
    let ran = desk
        .floptle("run game --headless --monkey 5")
        .fails(&["found it", "monkey-5.replay shows it"]);
    let replay = floptle_player::Replay::parse(&read(&desk, "monkey-5.replay")).unwrap();
    assert!(replay.ticks() <= 5 && ran.err.contains("and 3 events"), "{}", ran.err);
    desk.floptle("run game --headless --replay monkey-5.replay").fails(&["main.luau:6: found it"]);

    desk.write("game/main.luau", GAME.replace("error('Q is broken')", ""));
    let digest = |more: &str| {
        desk.floptle(&format!("run game --headless --ticks 300 --digest --monkey {more}"))
            .passes()
            .out
    };
    assert!(digest("1") == digest("1 --rewind 3") && digest("1") != digest("2"));
}

#[test]
fn a_profile_names_where_time_and_memory_went() {
    let desk = Desk::with_game(&format!(
        "{BOX}
        local function spin() local sum = 0 for i = 1, 2e4 do sum += math.sin(i) end return sum end
        local function hoard() local all = {{}} for i = 1, 500 do all[i] = {{ i }} end return all end
        local work = {{ spin, hoard }}
        function update() for _, part in work do part() end end"
    ));
    let ran = desk
        .floptle("run game --headless --ticks 100 --profile trace.json")
        .says(&["Systems", "Scripts"]);
    assert!(
        ran.err
            .split("Functions\n")
            .nth(1)
            .unwrap()
            .lines()
            .next()
            .unwrap()
            .ends_with("spin main.luau:2"),
        "{}",
        ran.err
    );
    let trace: Value = serde_json::from_str(&read(&desk, "trace.json")).unwrap();
    let bytes = |name: &str| -> u64 {
        let own = trace["traceEvents"].as_array().unwrap().iter().filter(|it| it["name"] == name);
        own.filter_map(|it| it["args"]["bytes"].as_u64()).sum()
    };
    assert!(
        bytes("hoard main.luau:3") > 1_000_000
            && bytes("spin main.luau:2") < bytes("hoard main.luau:3") / 2
    );
}
