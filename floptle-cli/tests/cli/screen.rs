//! The canvas, the keyboard and the passing of time in a page.

use serde_json::json;

use crate::host::{Fault, Host};
use crate::sound::tone;
use crate::support::{BOX, Desk, eventually};
use crate::visit::{Visit, WATCH_GPU};

fn pause(visit: &mut Visit, milliseconds: u32) {
    visit.eval(&format!("new Promise((resolve) => setTimeout(resolve, {milliseconds}))"));
}

/// Minimises the tab's window, or brings it back.
pub(crate) fn hide(visit: &mut Visit, is_hidden: bool) {
    visit.call("Emulation.setFocusEmulationEnabled", json!({ "enabled": !is_hidden }));
    let window = visit.call("Browser.getWindowForTarget", json!({}))["windowId"].take();
    let state = if is_hidden { "minimized" } else { "normal" };
    visit.call(
        "Browser.setWindowBounds",
        json!({ "windowId": window, "bounds": { "windowState": state } }),
    );
    visit.until(&format!("document.hidden == {is_hidden}"));
}

#[test]
fn the_canvas_has_the_screens_own_pixels_up_to_the_limit() {
    let desk = Desk::with_game("graphics.set({ retroHeight = 8 })");
    let mut visit = Visit::new(&desk);
    visit.open("");
    for (width, height, ratio, pixels) in [
        (100, 200, 3.0, "300,600"),
        (200, 100, 3.0, "600,300"),
        (200, 100, 1.25, "250,125"),
        (3000, 30, 2.0, "4096,41"),
    ] {
        visit.call("Emulation.setDeviceMetricsOverride", json!({ "width": width, "height": height, "deviceScaleFactor": ratio, "mobile": false }));
        visit.until(&format!("['width', 'height'].map((side) => document.querySelector('canvas')[side]).join() == '{pixels}'"));
    }
}

#[test]
fn the_loading_screen_has_the_games_colour_and_logo_and_then_goes() {
    let desk = Desk::with_game(BOX);
    let logo = floptle_render::Picture::new(40, 40, [0, 0, 255, 255].repeat(1600)).unwrap();
    desk.write("game/logo.png", logo.to_png())
        .configure("[page]\ncolor = '#FFAA00'\nlogo = 'logo.png'");
    let mut visit = Visit::new(&desk);
    visit.host.habits().faults.push((".wasm".into(), Fault::Hang));
    visit.open_other("site/");
    let cover = visit.picture();
    assert_eq!([cover.pixel(2, 2), cover.pixel(160, 45)], [[255, 170, 0, 255], [0, 0, 255, 255]]);
    visit.open("");
    assert_eq!(visit.text("getComputedStyle(cover).transitionProperty"), "opacity, visibility");
    assert!(visit.picture().pixel(160, 90)[1] < 90);
}

#[test]
fn quality_comes_from_the_address_the_saved_choice_or_the_manifest() {
    let desk = Desk::with_game("print(app.quality()) page.expose('choose', app.setQuality)");
    let mut visit = Visit::new(desk.configure("quality = 'Medium'"));
    visit.open("");
    visit.eval("floptle.call('choose', 'low')");
    for query in ["", "?quality=high", "?still=1", "?quality=best"] {
        visit.open(query);
    }
    assert_eq!(visit.logged("log"), ["medium", "low", "high", "medium", "medium"]);
    assert!(visit.logged("warning").iter().any(|line| line.contains("no quality `best`")));
}

#[test]
fn a_machine_with_two_gpus_gets_a_picker_whose_choice_lasts() {
    let desk = Desk::with_game(BOX);
    let mut visit = Visit::new(&desk);
    visit.open("");
    pause(&mut visit, 500);
    assert_eq!(visit.eval("gpus.hidden"), true);
    visit.prepare(
        "const { requestAdapter } = GPU.prototype, { requestDevice } = GPUAdapter.prototype;
         GPU.prototype.requestAdapter = async function ({ powerPreference }) {
            return Object.defineProperty(await requestAdapter.call(this), 'info', { value: { description: powerPreference, vendor: '', device: '' } });
         };
         GPUAdapter.prototype.requestDevice = function (...all) { window.used = this.info.description; return requestDevice.apply(this, all) };",
    );
    visit.open("");
    visit.until("!gpus.hidden && used == 'high-performance'");
    visit.eval("const list = gpus.lastChild; list.value = 'low-power'; list.dispatchEvent(new Event('change'))");
    visit.until("used == 'low-power'");
    assert_eq!((visit.open(""), visit.text("used")), ("running".into(), "low-power".into()));
}

#[test]
fn the_lock_and_the_full_screen_wait_for_a_gesture_and_their_end_is_heard() {
    let desk = Desk::with_game(
        "app.setFullscreen(true) local last
         function update()
            if app.isFullscreen() or not last then input.lockPointer(true) end
            local now = `{app.isFullscreen()} {input.isPointerLocked()}`
            if now ~= last then last = now print(now) end
         end",
    );
    let mut visit = Visit::new(&desk);
    visit.open("");
    pause(&mut visit, 300);
    assert_eq!(visit.logged("log"), ["false false"]);
    let becomes = |visit: &mut Visit, state: &str| {
        eventually(state, || (visit.logged("log").pop()? == state).then_some(()))
    };
    visit.click(50, 50);
    becomes(&mut visit, "true true");
    // What the browser does on Escape, which no synthetic key reaches.
    visit.eval("document.exitPointerLock()");
    becomes(&mut visit, "true false");
    pause(&mut visit, 500);
    assert_eq!(
        visit.eval("document.pointerLockElement"),
        json!(null),
        "it was locked again with no gesture"
    );
    visit.click(50, 50);
    becomes(&mut visit, "true true");
    visit.eval("document.exitPointerLock(); document.exitFullscreen()");
    becomes(&mut visit, "false false");
}

#[test]
fn a_lock_that_is_refused_is_asked_for_again_at_the_next_click() {
    let desk = Desk::with_game("input.lockPointer(true)");
    let mut visit = Visit::new(&desk);
    visit.prepare(
        "HTMLCanvasElement.prototype.requestPointerLock = () => {
            delete HTMLCanvasElement.prototype.requestPointerLock;
            setTimeout(() => window.isRefused = document.dispatchEvent(new Event('pointerlockerror')));
        }",
    );
    visit.open("");
    visit.press("KeyA");
    visit.until("window.isRefused && !document.pointerLockElement");
    visit.click(50, 50);
    visit.until("Boolean(document.pointerLockElement)");
}

#[test]
fn in_a_frame_the_games_keys_leave_the_outer_page_still_and_the_browser_keeps_its_own() {
    let desk = Desk::with_game(
        "function update() for _, key in { 'ArrowDown', 'Space', 'Tab', 'F5' } do if input.pressed(key) then print(key) end end end print('ready')",
    );
    let mut visit = Visit::new(&desk);
    visit.prepare("addEventListener('keydown', (event) => setTimeout(() => event.defaultPrevented || console.log('free ' + event.code)))");
    let other_origin = Host::start(desk.path("."));
    desk.write(
        "outer.html",
        format!(
            "<body style='height:9000px;margin:0'><iframe src='{}site/'></iframe>",
            other_origin.url
        ),
    );
    visit.open_other("outer.html");
    eventually("the scene", || {
        visit.logged("info").iter().any(|line| line.starts_with("models:")).then_some(())
    });
    pause(&mut visit, 400);
    visit.click(100, 80);
    for (code, number, modifiers) in [
        ("ArrowDown", 40, 0),
        ("Space", 32, 0),
        ("Tab", 9, 0),
        ("KeyQ", 0, 0),
        ("F5", 0, 0),
        ("Space", 0, 2),
    ] {
        for kind in ["keyDown", "keyUp"] {
            let text = if number == 32 { " " } else { "" };
            visit.call("Input.dispatchKeyEvent", json!({ "type": kind, "code": code, "key": code, "text": text, "windowsVirtualKeyCode": number, "modifiers": modifiers }));
        }
    }
    for line in ["ArrowDown", "Space", "Tab", "F5", "free Space"] {
        visit.wait_for_print(line);
    }
    let free: Vec<_> =
        visit.logged("log").into_iter().filter(|line| line.starts_with("free")).collect();
    assert_eq!(
        (free, visit.eval("scrollY")),
        (vec!["free KeyQ".into(), "free F5".into(), "free Space".into()], json!(0))
    );
}

#[test]
fn a_resting_game_draws_nothing_wakes_seldom_and_loses_no_tick() {
    let desk = Desk::with_game(&format!("local box = {BOX} page.expose('ticks', function() return time.ticks end)
        function update() if input.pressed('KeyM') then box:tween(0.1, {{ pos = vec3(9, 0, 0) }}) end end"));
    let mut visit = Visit::new(&desk);
    visit.prepare(WATCH_GPU);
    visit.prepare("window.wakes = 0; for (const name of ['requestAnimationFrame', 'setTimeout']) {
        const real = window[name]; window[name] = (body, wait) => real((now) => { wakes += 1; body(now) }, wait) }");
    visit.open("?record");
    // A busy machine can hold a page up for longer than any game catches up, so this is tried again.
    eventually("a rest", || {
        let seen = visit.eval(
            "(async () => {
                const wait = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
                const [first, began] = [await floptle.call('ticks'), performance.now()];
                await wait(1000);
                wakes = submits = 0;
                await wait(2000);
                return [submits, wakes, (await floptle.call('ticks') - first) / (performance.now() - began) * 1000].map(Math.round);
            })()",
        );
        let [submits, wakes, rate]: [u32; 3] = serde_json::from_value(seen).unwrap();
        (submits == 0 && (12..=23).contains(&wakes) && (59..=61).contains(&rate)).then_some(())
    });
    assert!(visit.picture().pixel(160, 90)[0] > 150 && visit.picture().pixel(160, 90)[2] < 90);
    visit.press("KeyM");
    eventually("the box go", || (visit.picture().pixel(160, 90)[2] > 90).then_some(()));
    desk.write("run.replay", visit.text("floptle.recording()"))
        .floptle("run game --headless --replay run.replay")
        .passes();
}

#[test]
fn a_hidden_tab_holds_the_game_and_its_music() {
    let desk = Desk::with_game(
        "audio.play('a.wav', { loop = true })
         function update() print(time.ticks) if input.released('KeyA') then print('released') end end",
    );
    let mut visit = Visit::new(desk.write("game/a.wav", tone(1.0)));
    visit.prepare("window.AudioContext = class extends AudioContext { constructor() { window.sound = super() } }");
    visit.open("");
    visit.click(9, 9);
    visit.tab.key("KeyA", true).unwrap();
    visit.until("sound.currentTime > 0.2");
    hide(&mut visit, true);
    visit.until("sound.state == 'suspended'");
    let held = (visit.logged("log").len(), visit.eval("sound.currentTime"));
    pause(&mut visit, 1500);
    assert_eq!((visit.logged("log").len(), visit.eval("sound.currentTime")), held);

    visit.eval("window.burst = 0; console.log = (line) => { burst ||= (queueMicrotask(() => window.first ??= burst), 0); burst += line != 'released'; console.info(line) }");
    hide(&mut visit, false);
    assert!(
        visit.until("window.first").as_u64() <= Some(2),
        "ticks were made up for the time away"
    );
    visit.until("sound.state == 'running'");
    assert!(visit.logged("info").contains(&"released".into()));
}

#[test]
fn a_page_lowers_its_resolution_while_the_gpu_is_slow_and_raises_it_again() {
    let desk = Desk::with_game(&format!(
        "graphics.set({{ shadows = false, msaa = false }}) {BOX}
         function update() camera.pos = vec3(math.sin(time.ticks), 1, 5) end"
    ));
    let mut visit = Visit::new(&desk);
    // The clocks are those of a GPU that takes `cost` for a whole frame, and a CPU that takes nothing.
    visit.prepare(
        "window.cost = 40; window.width = 320; let time = 0;
         const { createTexture } = GPUDevice.prototype, ask = requestAnimationFrame;
         GPUDevice.prototype.createTexture = function (wanted) {
            const texture = createTexture.call(this, wanted);
            if (texture.format.startsWith('depth') && texture.width > texture.height) width = texture.width;
            return texture;
         };
         performance.now = () => time;
         requestAnimationFrame = (draw) => ask(() => draw(time += Math.max(cost * (width / 320) ** 2, 16.6)));",
    );
    visit.open("");
    assert_eq!(visit.until("width <= 192 && width"), 192);
    visit.eval("cost = 1");
    visit.until("width == 320");
}
