//! Exports, played in Chromium.

use std::sync::Arc;
use std::time::Duration;

use floptle_fs::FolderFiles;
use floptle_player::{Game, Options, Platform, Runtime, Transcript};
use serde_json::json;

use crate::bot::{Bot, Hands};
use crate::support::{BOX, Desk, eventually, find_face, generated_art};
use crate::visit::{Visit, take_turn};

fn compare(desk: &Desk, options: &str) -> crate::support::Ran {
    desk.export().passes();
    let _turn = take_turn();
    desk.floptle(&format!("compare game --out pictures{options}"))
}

#[test]
fn the_sample_game_is_the_same_on_both_platforms_from_title_to_win() {
    let desk = Desk::with_sample_game();
    compare(&desk, "").passes();
    assert_eq!(desk.contents("pictures").len(), 3);

    let printed = record_sample_game(&desk, 1500);
    assert!(printed[0].starts_with("Won with"), "{printed:?}");
    compare(&desk, " --replay run.replay --rewind 8").passes();
}

#[test]
fn light_marks_and_landscape_are_the_same_on_both_platforms() {
    let desk = Desk::with_game(
        "camera.pos = vec3(0, 4, 8) camera:lookAt(vec3(0, 1, 0))
        graphics.set({ sky = 'daylight', fog = { near = 15, far = 60 }, heightFog = { density = 0.02 },
            toneMapping = 'agx', saturation = 1.2, ambientOcclusion = true })
        local land = scene.spawn({ terrain = { size = vec3(128, 1, 128), columns = 65 } })
        land:setHeights(function(x, z) return math.max(-z - 8, 0) * (0.3 + math.noise(x / 9, z / 9) * 0.3) end)
        scene.spawn({ parent = land, shape = 'box', scale = vec3(0.3, 0.3, 0.3), color = '#262', scatter = { density = 0.2, far = 40 } })
        scene.spawn({ pos = vec3(-3, 1, 1), shape = 'sphere', scale = vec3(2, 2, 2), material = { metallic = 1, roughness = 0.1 } })
        scene.spawn({ pos = vec3(-3, 1, 1), probe = { size = vec3(4, 4, 4) } })
        scene.spawn({ pos = vec3(3, 1, 1), shape = 'sphere', scale = vec3(2, 2, 2), material = { transmission = 1, thickness = 1, clearcoat = 1 } })
        scene.spawn({ pos = vec3(0, 0.5, 2), model = 'hero.glb' })
        scene.spawn({ pos = vec3(1, 2, 3), light = { intensity = 20, color = '#f80', shadows = true } })
        scene.spawn({ pos = vec3(0, 0, 4), angles = vec3(-math.pi / 2, 0, 0), scale = vec3(2, 2, 2), decal = { image = 'heart.png' } })
        scene.spawn({ pos = vec3(0, 3, 0), shape = 'box', color = '#00f', billboard = true })
        scene.spawn({ pos = vec3(2, 3, 0), particles = { burst = 8, model = 'hero.glb', spread = 3 } })
        local spark = scene.spawn({ pos = vec3(-3, 3, 3), particles = { trail = true, sizes = { 0.4, 0 }, colors = '#f0f' } })
        function update() spark.pos += vec3(0.2, 0, 0) end",
    );
    ["heart.png", "hero.glb"].into_iter().for_each(|name| {
        desk.write(&format!("game/{name}"), generated_art(name));
    });
    compare(&desk, " --ticks 20").passes();
}

#[test]
#[ignore = "slow; cargo xtask release-check runs it"]
fn ten_minutes_of_the_sample_game_are_the_same_on_both_platforms() {
    let desk = Desk::with_sample_game();
    let endings = record_sample_game(&desk, 36_000);
    assert!(endings.len() > 10, "{endings:?}");
    compare(&desk, " --replay run.replay").passes();
}

/// Has the bot play, and start again after each ending, at an uneven frame rate. Gives what was
/// printed.
fn record_sample_game(desk: &Desk, ticks: u64) -> Vec<String> {
    let game = Game::open(Arc::new(FolderFiles::new(desk.path("game")).unwrap())).unwrap();
    let (transcript, mut options) = (Transcript::default(), Options::real_time(9));
    options.records = true;
    let mut runtime = Runtime::new(game, Platform::new(transcript.clone()), options).unwrap();
    let (mut bot, mut now) = (Bot::new(Hands::Pad), Duration::ZERO);
    for milliseconds in [7, 16, 17, 33, 2, 21].into_iter().cycle() {
        now += Duration::from_millis(milliseconds);
        let input = bot.input(&runtime);
        runtime.frame(now, input).unwrap();
        if runtime.ticks() >= ticks {
            break;
        }
    }
    desk.write("run.replay", runtime.take_recording());
    transcript.printed()
}

#[test]
fn a_page_hears_every_control_keeps_its_saves_and_records_for_the_desktop() {
    let desk = Desk::with_game(
        "print('runs', save.get('runs')) save.set('runs', (save.get('runs') or 0) + 1) print(app.setVsync(false))
         function update()
            if input.pressed('MouseRight') then print('mouse', input.mouse()) end
            if input.wheel() ~= 0 then print('wheel', input.wheel()) end
            if input.text() ~= '' then print('typed', input.text()) end
            for _, touch in input.touches() do if touch.pressed then print('touch', touch.x, touch.y) end end
            if input.pressed('LeftStickLeft') then print('pad', input.pads()[1], input.down('RightStickLeft')) input.rumble(1, 0.25) end
            if input.pressed('KeyF') then print('full', (save.set('runs', string.rep('x', 6e6)))) end
         end",
    );
    let mut visit = Visit::new(&desk);
    visit.prepare("window.pads = []; navigator.getGamepads = () => pads");
    // With no database, a save that is too large for `localStorage` fails, and is recorded so.
    visit.prepare("delete window.indexedDB");
    visit.open("");
    assert_eq!(visit.open("?record"), "running");
    visit.wait_for_print("runs\t1");
    let steps = [
        (
            "Input.dispatchMouseEvent",
            json!({ "type": "mousePressed", "x": 80, "y": 45, "button": "right", "buttons": 2 }),
            "mouse\t320\t180",
        ),
        (
            "Input.dispatchMouseEvent",
            json!({ "type": "mouseWheel", "x": 9, "y": 9, "deltaX": 0, "deltaY": 200 }),
            "wheel\t-2",
        ),
        (
            "Input.dispatchKeyEvent",
            json!({ "type": "keyDown", "code": "KeyW", "key": "z" }),
            "typed\tz",
        ),
        (
            "Input.dispatchTouchEvent",
            json!({ "type": "touchStart", "touchPoints": [{ "x": 10, "y": 20 }] }),
            "touch\t40\t80",
        ),
        (
            "Runtime.evaluate",
            json!({ "expression": "pads[1] = { mapping: '', buttons: [], axes: [-1, 0, -1], vibrationActuator: { playEffect: (_, e) => window.shaken = e.duration } }" }),
            "pad\t2\tfalse",
        ),
        ("Input.dispatchKeyEvent", json!({ "type": "rawKeyDown", "code": "KeyF" }), "full\tfalse"),
    ];
    for (method, params, line) in steps {
        visit.tab.call(method, params).unwrap();
        visit.wait_for_print(line);
    }
    assert_eq!(visit.tab.eval("shaken").unwrap(), 250);

    desk.write("run.replay", visit.text("floptle.recording()"));
    let replayed = desk.floptle("run game --headless --replay run.replay").passes().out;
    assert_eq!(replayed.lines().collect::<Vec<_>>(), visit.logged("log")[2..]);
    visit.open("");
    visit.wait_for_print("runs\t2");
}

#[test]
fn compare_fails_on_another_picture_another_state_and_a_blank() {
    let desk = Desk::with_game(&format!("if app.isWeb() then {BOX} end print(app.isWeb())"));
    compare(&desk, "").fails(&["FAILED  picture", "FAILED  content", "FAILED  state", "\"false\""]);
}

#[test]
fn a_still_page_prints_plainly_holds_its_digest_and_fills_its_bar() {
    let desk =
        Desk::with_game(&format!("{BOX} function update() print('tick %s', math.random(9)) end"));
    let title = "</title><script>alert(1)</script> \"A\" & {B}";
    desk.write("game/floptle.toml", format!("id = 'a'\ntitle = '{title}'\nretro_height = 60"));
    desk.write(
        "game/large.bin",
        (0..600_000u32)
            .flat_map(|n| n.wrapping_mul(n).rotate_left(n).to_le_bytes())
            .collect::<Vec<_>>(),
    );
    let mut visit = Visit::new(&desk);
    // As a host that gzips and knows no content types would answer.
    visit.prepare(
        "const real = fetch;
         fetch = async (url) => new Response((await real(url)).body, { headers: { 'content-length': '9' } });
         window.bar = [];
         new MutationObserver(([change]) => bar.push(change.target.value))
            .observe(document, { subtree: true, attributeFilter: ['value'] });",
    );
    assert_eq!(visit.open("?still=3"), "still");

    let native = desk.floptle("run game --headless --ticks 3 --digest").passes().out;
    let digest = format!("digest: {}", visit.text("floptle.digest()"));
    assert_eq!([visit.logged("log"), vec![digest]].concat(), native.lines().collect::<Vec<_>>());
    assert_eq!(
        [visit.text("document.title"), visit.text("document.querySelector('h1').textContent")],
        [title; 2]
    );
    let bar: Vec<f64> = serde_json::from_value(visit.tab.eval("bar").unwrap()).unwrap();
    assert!(bar.is_sorted() && bar[0] < 0.8 && bar.last() == Some(&1.0), "{bar:?}");

    visit.tab.resize(200, 100).unwrap();
    visit.tab.wait_for("document.querySelector('canvas').width == 200").unwrap();
    assert!(visit.picture().pixel(100, 50)[0] > 150);
    assert_eq!(visit.logged("error"), [""; 0]);
}

#[test]
fn keys_reach_a_running_game_and_errors_are_shown_over_it() {
    let desk = Desk::with_game(
        "scene.spawn({ script = 'bad.luau' })
         function update()
            if input.pressed('Space') then print('pressed') end
            if input.released('Space') then print('released') end
            if input.pressed('KeyQ') then app.quit() end
         end",
    );
    desk.write("game/bad.luau", "function update()\n error('<b>oops</b>') end");
    let mut visit = Visit::new(&desk);
    visit.prepare("addEventListener('DOMContentLoaded', () => document.querySelector('canvas').hidden = true)");
    assert_eq!(visit.open(""), "running");
    visit.tab.eval("document.querySelector('canvas').hidden = false").unwrap();
    visit.tab.wait_for("document.querySelector('canvas').width == 320").unwrap();

    visit.tab.key("Space", true).unwrap();
    visit.wait_for_print("pressed");
    visit.tab.eval("dispatchEvent(new Event('blur'))").unwrap();
    visit.wait_for_print("released");
    assert!(visit.text("document.body.innerText").contains("bad.luau:2: <b>oops</b>"));

    visit.tab.key("KeyQ", true).unwrap();
    visit.tab.wait_for("floptle.state == 'quit'").unwrap();
    assert_eq!(visit.logged("error").len(), 1);
}

#[test]
fn a_scene_can_be_named_and_every_scene_compared() {
    let desk = Desk::with_game(&format!(
        "print('main') {BOX} function update() if false then scene.switch('boss.luau') end end"
    ));
    desk.write("game/scenes/Cave.luau", format!("print('cave') {BOX}"));
    desk.write("game/boss.luau", format!("print(app.isWeb()) {BOX}"));
    assert_eq!(
        desk.floptle("run game --headless --ticks 2 --scene cave").passes().out,
        "main\ncave\n"
    );
    desk.floptle("run game --headless --scene cav").fails(&["no scene `cav`", "Cave"]);
    compare(&desk, " --scene scenes/Cave.luau --ticks 2").passes();
    let all = compare(&desk, " --all-scenes --ticks 2").fails(&["boss.luau", "scenes/Cave.luau"]);
    assert_eq!(all.err.matches("FAILED").count(), 1, "{}", all.err);
    assert!(desk.path("pictures/scenes/Cave/web.png").exists());
}

mod real_art {
    use super::*;

    #[test]
    fn the_knight_is_the_same_on_both_platforms() {
        compare(&Desk::with_knight(), "").passes();
    }

    #[test]
    fn the_knight_is_animated_and_walks_on_a_key() {
        let desk = Desk::with_knight();
        let mut visit = Visit::new(&desk);
        visit.tab.resize(480, 270).unwrap();
        assert_eq!(visit.open(""), "running");
        let first = visit.picture();
        assert!((find_face(&first).unwrap() - 0.5).abs() < 0.02);
        eventually("the knight breathe", || (visit.picture() != first).then_some(()));

        visit.tab.key("KeyD", true).unwrap();
        visit.wait_for_print("arrived");
        eventually("the knight on the right", || find_face(&visit.picture()).filter(|&x| x > 0.65));
        assert_eq!(visit.logged("error"), [""; 0]);
    }
}
