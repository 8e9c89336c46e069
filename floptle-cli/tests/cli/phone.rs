//! A page on an emulated phone.

use serde_json::{Value, json};

use crate::support::{Desk, eventually};
use crate::visit::Visit;

/// 360 CSS pixels on the short side, so that one is two of the interface's units.
fn phone(desk: &Desk, prepare: &str) -> Visit {
    let mut visit = Visit::new(desk);
    visit.call(
        "Emulation.setDeviceMetricsOverride",
        json!({ "width": 360, "height": 500, "deviceScaleFactor": 1, "mobile": true }),
    );
    visit.call("Emulation.setTouchEmulationEnabled", json!({ "enabled": true }));
    visit.prepare(prepare);
    assert_eq!(visit.open(""), "running");
    visit
}

fn touch(visit: &mut Visit, kind: &str, points: &[[u32; 2]]) {
    let points: Value =
        points.iter().zip(0..).map(|([x, y], id)| json!({ "x": x, "y": y, "id": id })).collect();
    visit.call("Input.dispatchTouchEvent", json!({ "type": kind, "touchPoints": points }));
}

fn stroke(visit: &mut Visit, path: &[[u32; 2]]) {
    let began = visit.eval("Date.now() / 1000");
    // With their times given, a slow machine cannot turn a tap into a long press.
    let first = json!({ "type": "touchStart", "touchPoints": [{ "x": path[0][0], "y": path[0][1] }], "timestamp": began });
    visit.call("Input.dispatchTouchEvent", first);
    path[1..].iter().for_each(|&point| touch(visit, "touchMove", &[point]));
    visit.call(
        "Input.dispatchTouchEvent",
        json!({ "type": "touchEnd", "touchPoints": [], "timestamp": began }),
    );
}

#[test]
fn a_finger_is_the_pointer_and_stands_in_for_keys() {
    let desk = Desk::with_game(
        "graphics.set({ retroHeight = 8 })
         function update()
            if input.pressed('MouseLeft') and input.mouse() == 400 then print('at', input.mouse()) input.rumble(1, 0.05) end
            for _, key in { 'Space', 'ArrowLeft', 'ArrowUp', 'KeyD', 'KeyW' } do
                if input.pressed(key) then print(key) end
            end
            if input.released('KeyD') then print('let go') end
         end
         function drawUi() if ui.button('Menu') then print('menu') elseif time.ticks == 1 then print('drawn') end end",
    );
    desk.configure("[touch]\ntap = 'Space'\nswipe_left = 'ArrowLeft'\nswipe_up = 'ArrowUp'\nstick = ['KeyA', 'KeyD', 'KeyW', 'KeyS']");
    let mut visit =
        phone(&desk, "navigator.vibrate = (milliseconds) => window.buzz = milliseconds");
    visit.wait_for_print("drawn");
    for (path, line) in [
        (&[[20, 10]][..], "menu"),
        (&[[200, 100]], "Space"),
        (&[[300, 100], [240, 110]], "ArrowLeft"),
        (&[[300, 300], [295, 240], [290, 100]], "ArrowUp"),
        (&[[84, 416], [140, 416]], "let go"),
    ] {
        stroke(&mut visit, path);
        visit.wait_for_print(line);
    }
    assert_eq!(
        visit.logged("log"),
        ["drawn", "menu", "at\t400\t200", "Space", "ArrowLeft", "ArrowUp", "KeyD", "let go"]
    );
    assert_eq!(visit.eval("Math.round(buzz)"), 50);

    touch(&mut visit, "touchStart", &[[180, 240], [200, 260]]);
    (1..8).for_each(|step| {
        touch(
            &mut visit,
            "touchMove",
            &[[180 - step * 20, 240 - step * 20], [200 + step * 20, 260 + step * 20]],
        )
    });
    touch(&mut visit, "touchEnd", &[]);
    assert_eq!(
        visit.eval("[visualViewport.scale, scrollY, String(getSelection())]"),
        json!([1, 0, ""])
    );
    let styles = "[getComputedStyle(document.querySelector('canvas')).touchAction, getComputedStyle(document.documentElement).overscrollBehaviorY]";
    assert_eq!(visit.eval(styles), json!(["none", "none"]));
    assert_eq!(visit.eval("document.querySelector('canvas').dispatchEvent(new Event('contextmenu', { cancelable: true }))"), false);
}

#[test]
fn what_is_anchored_keeps_out_of_a_notch() {
    let desk = Desk::with_game(
        "graphics.set({ retroHeight = 8 })
         function drawUi()
            print(ui.insets())
            ui.panel({ anchor = 'topLeft', width = 40, height = 40, fill = '#f00', radius = 0 })
            ui.panel({ x = 100, width = 40, height = 40, fill = '#0f0', radius = 0 })
         end",
    );
    let mut visit = phone(&desk, "");
    visit.call(
        "Emulation.setSafeAreaInsetsOverride",
        json!({ "insets": { "top": 40, "bottom": 20 } }),
    );
    visit.wait_for_print("0\t80\t0\t40");
    eventually("the panel move", || {
        let picture = visit.picture();
        ([picture.pixel(10, 50), picture.pixel(60, 10)] == [[255, 0, 0, 255], [0, 255, 0, 255]])
            .then_some(())
    });
}

#[test]
fn a_field_raises_the_keyboard_and_takes_what_it_composes() {
    let desk = Desk::with_game(
        "graphics.set({ retroHeight = 8 }) local name, isDone = 'x', false
         function drawUi()
            if isDone then return elseif time.ticks == 2 then print('drawn') end
            ui.panel({}, function()
                ui.button('First')
                name, isDone = ui.field(name)
                if isDone then print(name) end
            end)
         end",
    );
    let mut visit = phone(&desk, "");
    assert_eq!(visit.text("document.activeElement.tagName"), "CANVAS");
    visit.wait_for_print("drawn");
    // To the right of the text, where the caret then goes.
    stroke(&mut visit, &[[220, 65]]);
    visit.until("document.activeElement.tagName == 'INPUT'");
    visit.call("Input.dispatchKeyEvent", json!({ "type": "rawKeyDown", "key": "Backspace", "code": "Backspace", "windowsVirtualKeyCode": 8 }));
    visit.call(
        "Input.dispatchKeyEvent",
        json!({ "type": "keyDown", "key": "a", "code": "KeyQ", "text": "a" }),
    );
    visit.call(
        "Input.dispatchKeyEvent",
        json!({ "type": "keyDown", "key": " ", "code": "Space", "text": " " }),
    );
    visit.call(
        "Input.imeSetComposition",
        json!({ "text": "ni", "selectionStart": 2, "selectionEnd": 2 }),
    );
    visit.call("Input.insertText", json!({ "text": "你好" }));
    visit.call("Input.dispatchKeyEvent", json!({ "type": "rawKeyDown", "key": "Enter" }));
    visit.wait_for_print("a 你好");
    visit.until("document.activeElement.tagName == 'CANVAS'");
}

#[test]
fn a_game_can_be_installed_and_keeps_the_screen_on_until_it_ends() {
    let desk = Desk::with_game("graphics.set({ retroHeight = 8 }) page.expose('quit', app.quit)");
    desk.write("game/icon.png", crate::pipeline::grain(30, 20, 1))
        .configure("[page]\nicon = 'icon.png'\norientation = 'landscape'");
    let mut visit = phone(
        &desk,
        "window.locks = 0; navigator.wakeLock.request = async () => {
            if (!window.isTouched) throw new Error('as Safari does with no gesture');
            return (locks += 1, { release: () => locks -= 1 });
        }
        addEventListener('pointerup', () => window.isTouched = true, true)",
    );
    let reply = visit.call("Page.getAppManifest", json!({}));
    let manifest: Value = serde_json::from_str(reply["data"].as_str().unwrap()).unwrap();
    assert_eq!(
        [&reply["errors"], &manifest["name"], &manifest["orientation"]],
        [&json!([]), &json!("Test"), &json!("landscape")]
    );
    let icon = desk.picture(&format!("site/{}", manifest["icons"][2]["src"].as_str().unwrap()));
    assert_eq!(
        (icon.width(), icon.height(), icon.pixel(0, 0)[3], icon.pixel(256, 256)[3]),
        (512, 512, 0, 255)
    );

    stroke(&mut visit, &[[50, 50]]);
    visit.until("locks == 1");
    visit.eval("floptle.call('quit')");
    visit.until("locks == 0 && document.body.innerText.includes('The game has ended')");
}

#[test]
fn a_hidden_page_that_the_phone_ends_has_not_crashed() {
    let desk = Desk::with_game("graphics.set({ retroHeight = 8 })");
    let mut visit = phone(&desk, "");
    let has_record = "Object.keys(localStorage).some((key) => key.includes('run/'))";
    for is_hidden in [true, false] {
        crate::screen::hide(&mut visit, is_hidden);
        visit.until(&format!("{has_record} != {is_hidden}"));
    }
}

#[test]
fn a_canvas_in_a_shadow_tree_can_fill_the_screen_and_keeps_its_stick() {
    let desk = Desk::with_game(
        "graphics.set({ retroHeight = 8 }) app.setFullscreen(true)
         function update() if app.isFullscreen() then print('full') end end",
    );
    desk.configure("[touch]\nstick = ['KeyA', 'KeyD', 'KeyW', 'KeyS']");
    let mut visit = phone(&desk, "");
    desk.write("site/mine.html", "<link rel=icon href=app.webmanifest><div id=host></div>");
    visit.open_other("site/mine.html");
    visit.eval(
        "window.tree = host.attachShadow({ mode: 'open' });
        import('./floptle.js').then(({ start }) => start({ canvas: tree.appendChild(document.createElement('canvas')) })).then(() => 0)",
    );
    stroke(&mut visit, &[[60, 10]]);
    visit.wait_for_print("full");
    visit.until("tree.querySelector('canvas ~ div').matches(':popover-open')");
}
