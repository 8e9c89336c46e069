//! A page's menus, as the browser gives them to a screen reader.

use serde_json::json;

use crate::support::Desk;
use crate::visit::Visit;

const GAME: &str = "local isOn, isSetting = false, false
    ui.style('button', { gradient = '#123' })
    function drawUi()
        if isSetting then ui.settings() return end
        ui.column({ anchor = 'center' }, function()
            ui.text('<b>Paused</b>')
            if ui.toggle('Subtitles', isOn) ~= isOn then isOn = not isOn print('flipped') end
            ui.slider('Volume', 0.25)
            isSetting = ui.button('More')
        end)
    end";

/// The role and the name of each node of the browser's accessibility tree.
fn tree(visit: &mut Visit) -> Vec<String> {
    let nodes = visit.call("Accessibility.getFullAXTree", json!({}))["nodes"].take();
    let words = |node: &serde_json::Value| {
        ["role", "name"].map(|key| node[key]["value"].as_str().unwrap_or("").to_owned()).join(" ")
    };
    nodes.as_array().unwrap().iter().map(words).collect()
}

#[test]
fn a_menu_has_its_roles_labels_and_focus_and_can_be_pressed() {
    let desk = Desk::with_game(GAME);
    let mut visit = Visit::new(&desk);
    assert_eq!(visit.open(""), "running");
    let focused = "document.getElementById(document.querySelector('canvas').getAttribute('aria-activedescendant'))";
    visit.until(&format!("{focused}?.ariaLabel === 'Subtitles'"));
    let nodes = tree(&mut visit);
    for node in ["StaticText <b>Paused</b>", "switch Subtitles", "slider Volume", "button More"] {
        assert!(nodes.iter().any(|it| it == node), "{node} is not in {nodes:?}");
    }

    visit.eval(&format!("{focused}.click()"));
    visit.wait_for_print("flipped");
    visit.until(&format!("{focused}.ariaChecked === 'true'"));
    visit.press("ArrowDown");
    visit.until(&format!("{focused}.ariaValueNow === '25'"));

    visit.eval("document.querySelector('[aria-label=More]').click()");
    visit.until("document.querySelector('[aria-label=Quality]')?.ariaValueText === 'High'");
    assert!(!tree(&mut visit).iter().any(|it| it == "button More"));
    assert_eq!(visit.logged("error"), [""; 0]);
}
