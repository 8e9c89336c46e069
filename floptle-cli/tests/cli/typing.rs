//! A text field in a page.

use serde_json::json;

use crate::support::Desk;
use crate::visit::Visit;

pub(crate) const FIELD: &str = "local text = ''
    function drawUi()
        ui.panel({}, function()
            local now = ui.field(text, { size = 60, width = 900, height = 120 })
            if now ~= text then print(now) end
            text = now
        end)
        if input.pressed('PageUp') then app.copy('XK42') print('copied', input.label('KeyW')) end
        if time.ticks == 5 then print('ready') end
    end";

/// Presses the key at `code`, which the layout calls `key`, with Ctrl. The browser does `commands` for it.
fn shortcut(visit: &mut Visit, code: &str, key: &str, commands: &[&str]) {
    for (kind, code, key, commands) in [
        ("rawKeyDown", "ControlLeft", "Control", &[][..]),
        ("rawKeyDown", code, key, commands),
        ("keyUp", code, key, &[]),
        ("keyUp", "ControlLeft", "Control", &[]),
    ] {
        let event =
            json!({ "type": kind, "code": code, "key": key, "modifiers": 2, "commands": commands });
        visit.call("Input.dispatchKeyEvent", event);
    }
}

#[test]
fn a_field_in_a_page_has_the_clipboard_an_input_method_and_the_layouts_shortcuts() {
    let desk = Desk::with_game(&format!(
        "graphics.set({{ retroHeight = 8 }}) print(locale.language()) {FIELD}"
    ));
    let mut visit = Visit::new(&desk);
    visit.prepare("addEventListener('copy', (event) => setTimeout(() => window.hasCopied = event.defaultPrevented))");
    visit.open("?language=fr-CA");
    visit.wait_for_print("fr-CA");
    visit.until("document.activeElement.tagName == 'INPUT'");

    visit.call(
        "Input.imeSetComposition",
        json!({ "text": "´", "selectionStart": 1, "selectionEnd": 1 }),
    );
    visit.call("Input.insertText", json!({ "text": "é" }));
    visit.call(
        "Input.dispatchKeyEvent",
        json!({ "type": "keyDown", "code": "KeyW", "key": "z", "text": "z" }),
    );
    visit.wait_for_print("éz");
    visit.press("PageUp");
    visit.wait_for_print("copied\tZ");
    visit.until("window.hasCopied");
    visit.eval("window.hasCopied = false");
    visit.press("Home");
    shortcut(&mut visit, "KeyV", "v", &["paste"]);
    visit.wait_for_print("XK42éz");

    shortcut(&mut visit, "KeyQ", "a", &["selectAll"]);
    shortcut(&mut visit, "KeyX", "x", &["cut"]);
    visit.until("window.hasCopied");
    visit.call("Input.insertText", json!({ "text": "я" }));
    shortcut(&mut visit, "KeyV", "v", &["paste"]);
    visit.wait_for_print("яXK42éz");
    shortcut(&mut visit, "KeyW", "z", &["undo"]);
    visit.call("Input.insertText", json!({ "text": "!" }));
    visit.wait_for_print("я!");
    assert!(!visit.logged("log").concat().contains('´'), "what is being composed is not yet text");
    assert_eq!(visit.logged("error"), [""; 0]);
}
