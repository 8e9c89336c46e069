use std::sync::Arc;

use floptle_fs::DiskStore;
use floptle_player::{Event, Game, Options, PadFamily};

use crate::support::{Play, key, project};

fn press(pad: u8, button: u8) -> Event {
    Event::PadButton { pad, button, value: 1.0 }
}

#[test]
fn a_script_learns_which_control_was_pressed() {
    let mut play = Play::lockstep(
        "function update() print(input.anyPressed(2), input.anyPressed(), input.device()) end",
    );
    assert_eq!(play.tick([key("F3", true), key("KeyA", true)]), ["nil\tF3\tkeyboard"]);
    assert!(play.runtime.uses_key("F3".parse().unwrap()), "a page keeps it from the browser");
    assert_eq!(play.tick([Event::PadAxis { pad: 0, axis: 0, value: 0.2 }]), ["nil\tnil\tkeyboard"]);
    assert_eq!(play.tick([press(1, 3)]), ["PadNorth\tPadNorth\tpad"]);
    assert_eq!(
        play.tick([Event::PadAxis { pad: 0, axis: 1, value: -1.0 }]),
        ["nil\tLeftStickUp\tpad"]
    );
}

#[test]
fn labels_are_in_the_players_own_layout_and_pad() {
    let mut play = Play::lockstep(
        "input.bind('jump', { 'PadSouth', 'KeyW' }) input.bind('none', {})
        function update()
            local labels = {}
            for at, name in string.split('jump none Minus Digit1 ControlLeft PageUp F10 Numpad7 PadUp LeftStickUp', ' ') do
                labels[at] = input.label(name)
            end
            print(table.concat(labels, '|'))
        end",
    );
    let rest = "1|Left Ctrl|Page Up|F10|Numpad 7|D-pad Up|Left Stick Up";
    assert_eq!(play.tick([]), [format!("W||-|{rest}")]);
    let label = |code: &str, label| Event::KeyLabel { key: code.parse().unwrap(), label };
    let layout = [label("KeyW", 'ц'), label("Minus", 'ß'), label("Digit1", '&')];
    assert_eq!(play.tick(layout), [format!("Ц||ß|{rest}")]);
    assert_eq!(play.tick([press(0, 1)]), [format!("A||ß|{rest}")]);
    let family = Event::PadFamily { pad: 2, family: PadFamily::of_vendor(0x54c) };
    assert_eq!(play.tick([family, press(2, 1)]), [format!("Cross||ß|{rest}")]);
}

#[test]
fn a_rebinding_is_saved_and_can_be_taken_back() {
    let folder = tempfile::tempdir().unwrap();
    let run = |update: &str| {
        let main = format!(
            "input.bind('jump', {{ 'Space' }}) input.bind('duck', {{ 'KeyC' }})
            function update() {update} print(input.down('jump'), unpack(input.bindings('jump'))) end"
        );
        let (game, mut options) =
            (Game::open(Arc::new(project(&main))).unwrap(), Options::lockstep(None));
        options.rewind = 1;
        let store = || DiskStore::new(folder.path());
        Play::open_on(game, options, |platform| platform.with_store(store()))
            .tick([key("KeyJ", true)])
    };
    assert_eq!(run("print(unpack(input.actions()))"), ["jump\tduck", "false\tSpace"]);
    assert_eq!(
        run("input.rebind('jump', { 'KeyJ', 'PadWest' }) save.clear()"),
        ["true\tKeyJ\tPadWest"]
    );
    assert_eq!(run("assert(not pcall(input.rebind, 'jump', { 'Jay' }))"), ["true\tKeyJ\tPadWest"]);
    assert_eq!(run("input.rebind('jump', nil)"), ["false\tSpace"]);
    assert_eq!(run(""), ["false\tSpace"]);
}
