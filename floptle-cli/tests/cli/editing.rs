//! Scene files under each command, and `floptle edit` in a real window.

use std::fs;

use crate::support::{Desk, eventually};
use crate::window::Window;

const RED_BOX: &str = "floptleScene = 1\n\n[node.box]\nname = \"Box\"\nshape = \"box\"\nscale = [3, 3, 3]\ncolor = \"#f00\"\nmaterial.unlit = true\n";

fn with_scene(scene: &str) -> Desk {
    let desk = Desk::with_game("");
    fs::remove_file(desk.path("game/main.luau")).unwrap();
    desk.write("game/main.scene", scene);
    desk
}

#[test]
fn check_names_a_scene_s_faults_by_line_and_export_refuses_them() {
    let desk = with_scene(&format!(
        "{RED_BOX}script = \"gone.luau\"\n[node.b]\nmodel = \"gone.glb\"\npos = 1, 2\n"
    ));
    let ran = desk.floptle("check game");
    let said = ran.out + &ran.err;
    for words in ["main.scene:9", "gone.luau", "main.scene:11", "gone.glb", "main.scene:12"] {
        assert!(ran.status == Some(1) && said.contains(words), "{words}: {said}");
    }
    let ran = desk.floptle("export game --target web --out site");
    assert!(ran.status == Some(1) && ran.err.contains("main.scene:12"), "{}", ran.err);
}

#[test]
fn a_game_s_own_data_may_end_in_scene() {
    let desk = Desk::with_game("print(assets.text('intro.scene'))");
    desk.write("game/intro.scene", "A dark night.");
    desk.floptle("check game").passes();
    assert_eq!(desk.floptle("run game --headless --ticks 1").passes().out, "A dark night.\n");
}

#[test]
fn work_in_a_window_outlives_a_kill_and_is_played_saved_and_left() {
    let desk = with_scene(RED_BOX);
    let open = || {
        let window = Window::on_screen(&desk, desk.command("edit game"), "1440x860");
        window.xdotool("search --sync --onlyvisible --name Floptle windowfocus --sync");
        window
    };
    let is_red =
        |window: &Window| matches!(window.picture().pixel(675, 370), [200..=255, 0..60, 0..60, _]);
    let window = open();
    eventually("the box", || is_red(&window).then_some(()));
    // A click selects it, and the copy is left unsaved.
    window.xdotool("mousemove 660 400 sleep 0.2 click 1");
    eventually("the draft", || {
        window.xdotool("key ctrl+d sleep 1");
        desk.path("game/.floptle/drafts/main.scene").exists().then_some(())
    });
    drop(window);
    assert_eq!(fs::read_to_string(desk.path("game/main.scene")).unwrap(), RED_BOX);

    let mut window = open();
    window.xdotool("search --sync --name ^\\*.main.scene");
    // Playing saves first.
    window.xdotool("key F5");
    eventually("the copy", || {
        (window.read("game/main.scene").matches("name = \"Box\"").count() > 1).then_some(())
    });
    eventually("the game", || is_red(&window).then_some(()));
    window.xdotool("key F8 sleep 0.5 key ctrl+q");
    assert_eq!(window.wait_for_exit(), Some(0), "{}", window.read("err"));
    assert!(!desk.path("game/.floptle/drafts/main.scene").exists());
}
