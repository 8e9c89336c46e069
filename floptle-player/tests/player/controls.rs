use floptle_player::{Event, Request};

use crate::support::{Play, key};

fn tap(play: &mut Play, code: &str) -> Vec<String> {
    play.tick([key(code, true), key(code, false)])
}

fn pad(button: u8) -> [Event; 2] {
    [1.0, 0.0].map(|value| Event::PadButton { pad: 0, button, value })
}

fn click(pos: [f32; 2]) -> [Event; 3] {
    [Event::Mouse(pos), key("MouseLeft", true), key("MouseLeft", false)]
}

#[test]
fn an_action_stands_for_keys_buttons_and_sticks() {
    let mut play = Play::lockstep(
        "input.bind('go', { 'KeyW', 'MouseRight', 'LeftStickUp' })
         function update() print(input.pressed('go'), input.value('go'), input.down('go', 2), #input.pads()) end",
    );
    let stick = |value| [Event::PadAxis { pad: 1, axis: 1, value }];
    assert_eq!(tap(&mut play, "MouseRight"), ["true\t1\tfalse\t0"]);
    assert_eq!(
        play.tick([Event::Pad { pad: 1, connected: true }].into_iter().chain(stick(-0.1))),
        ["false\t0\tfalse\t1"]
    );
    assert_eq!(play.tick(stick(-1.0)), ["true\t1\ttrue\t1"]);
    assert_eq!(play.tick([Event::Pad { pad: 1, connected: false }]), ["false\t0\tfalse\t0"]);
    assert_eq!(
        play.tick([Event::PadAxis { pad: 9, axis: 9, value: f32::NAN }]),
        ["false\t0\tfalse\t0"]
    );
}

#[test]
fn the_mouse_and_fingers_are_in_the_units_of_the_interface() {
    let mut play = Play::lockstep(
        "function update()
            local touch = input.touches()[1]
            print(ui.size()) print(input.mouse()) print(touch and `{touch.id} {touch.x} {touch.pressed} {touch.released}`, input.isTouch())
         end",
    );
    let touch = |down| Event::Touch { finger: 4, pos: [90.0, 0.0], down };
    let printed = play.tick([Event::Resized([360, 720]), touch(true), touch(false)]);
    assert_eq!(printed, ["720\t1440", "180\t0", "4 180 true true\ttrue"]);
    assert_eq!(
        play.tick([Event::Resized([0, 0]), Event::Mouse([180.0, 10.0]), key("KeyA", true)]),
        ["720\t1440", "360\t20", "nil\tfalse"]
    );
}

/// A button, a slider and a field, each 320 by 60, whose middles are at x 200 and y 58, 132 and 206.
const MENU: &str = "local volume, name, isAsking = 0.5, '', false
    function drawUi()
        local oldVolume, oldName, isDone = volume, name, false
        ui.panel({ width = 400, height = 300 }, function()
            if ui.button('Ask') then isAsking = true print('asked') end
            volume = ui.slider('Volume', volume)
            name, isDone = ui.field(name, { limit = 3 })
        end)
        if volume ~= oldVolume then print(volume) end
        if name ~= oldName or isDone then print(name, isDone) end
        if ui.button('Bare', { anchor = 'bottomRight' }) then print('bare') end
        if isAsking then
            ui.panel({ width = 400, height = 240 }, function()
                if ui.button('Close', { y = 100 }) then isAsking = false print('closed') end
            end)
        end
    end";

#[test]
fn a_menu_answers_keys_and_a_pad() {
    let mut play = Play::lockstep(MENU);
    assert_eq!(tap(&mut play, "Enter"), [""; 0], "a menu ignores the key that opened it");
    tap(&mut play, "ArrowDown");
    assert_eq!(tap(&mut play, "ArrowRight"), ["0.55"]);
    assert_eq!(play.tick(pad(14)), ["0.5"]);
    play.tick(pad(13));
    assert_eq!(play.tick([Event::Text("zé\u{8}a\rbc".into())]), ["zab\tfalse"]);
    assert_eq!(play.tick(pad(1).into_iter().chain(pad(15))), ["zB\tfalse"]);
    assert_eq!(tap(&mut play, "Enter"), ["zB\ttrue"]);
    tap(&mut play, "Tab");
    assert_eq!(play.tick(pad(0)), ["asked"]);
    assert_eq!(tap(&mut play, "Space"), ["closed"], "the dialogue has the focus");
}

#[test]
fn a_menu_answers_the_mouse_and_fingers_where_it_can_be_seen() {
    let mut play = Play::lockstep(MENU);
    assert_eq!(play.tick(click([120.0, 132.0])), ["0.25"]);
    assert_eq!(play.runtime.take_requests(), [Request::Cursor("pointer")]);
    let touch = |x, down| Event::Touch { finger: 0, pos: [x, 700.0], down };
    assert_eq!(play.tick([touch(1200.0, true), touch(500.0, false)]), [""; 0], "it slid off");
    assert_eq!(play.tick([touch(1200.0, true), touch(1210.0, false)]), ["bare"]);
    assert_eq!(play.tick(click([200.0, 58.0])), ["asked"]);
    assert_eq!(play.tick(click([200.0, 58.0])), [""; 0], "the dialogue covers it");
    assert_eq!(play.tick(click([200.0, 160.0])), ["closed"]);
}

#[test]
fn the_host_gets_the_latest_of_each_request() {
    let mut play = Play::lockstep(
        "app.setFullscreen(false) app.setFullscreen(true) app.setFrameCap(30) input.lockPointer(true) input.rumble(1, 0.5, 2)
         function update() print(app.isFullscreen(), input.isPointerLocked()) end",
    );
    let rumble = Request::Rumble { pad: Some(1), strength: 1.0, seconds: 0.5 };
    assert_eq!(
        play.runtime.take_requests(),
        [
            Request::Fullscreen(true),
            Request::FrameCap(Some(30)),
            Request::LockPointer(true),
            rumble
        ]
    );
    assert_eq!(play.tick([Event::Fullscreen(true), Event::PointerLocked(true)]), ["true\ttrue"]);
    assert_eq!(play.tick([Event::PointerLocked(false)]), ["true\tfalse"]);
    assert_eq!(play.runtime.take_requests(), []);
}

#[test]
fn a_lock_that_is_still_awaited_can_be_taken_back() {
    let mut play = Play::lockstep("function update() input.lockPointer(time.ticks == 1) end");
    let requests = [(); 3].map(|()| {
        play.tick([]);
        play.runtime.take_requests()
    });
    assert_eq!(
        requests,
        [vec![Request::LockPointer(true)], vec![Request::LockPointer(false)], vec![]]
    );
}

#[test]
fn a_stick_keeps_its_direction_at_any_tilt() {
    let mut play = Play::lockstep(
        "function update()
            local way = input.direction('RightStickLeft', 'RightStickRight', 'RightStickUp', 'RightStickDown')
            print(math.round(math.deg(math.atan2(way.z, way.x))) + 0, math.round(way:length() * 100))
        end",
    );
    for (degrees, tilt, length) in
        [(8, 1.0, 100), (-97, 0.32, 20), (176, 0.575, 50), (40, 1.3, 100), (0, 0.14, 0)]
    {
        let (y, x) = (degrees as f32).to_radians().sin_cos();
        let axes = [(2, x), (3, y)].map(|(axis, part)| Event::PadAxis {
            pad: 0,
            axis,
            value: part * tilt,
        });
        assert_eq!(play.tick(axes), [format!("{degrees}\t{length}")]);
    }
}

#[test]
fn of_many_readings_in_a_tick_the_last_holds_and_no_press_or_motion_is_lost() {
    let mut play = Play::lockstep(
        "function update() print(input.pressed('PadRightTrigger'), input.value('PadRightTrigger'), input.mouseMotion() > 0) end",
    );
    let squeeze = (0..=8).chain((2..8).rev()).flat_map(|eighths| {
        let value = eighths as f32 / 8.0;
        [Event::PadButton { pad: 0, button: 7, value }, Event::Motion([0.02, 0.0])]
    });
    assert_eq!(play.tick(squeeze), ["true\t0.25\ttrue"]);
}
