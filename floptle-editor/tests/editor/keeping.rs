//! Nothing is lost.

use egui::{Key, Modifiers};

use crate::user::{FLOOR, User};

fn raise_floor(user: &mut User) {
    user.select("Floor");
    user.fill("Pos", 1, "4");
}

#[test]
fn one_change_is_one_line_and_what_is_not_known_stays() {
    let written = format!(
        "{FLOOR}# Do not move.\nfromTheFuture.level = [1, \"two\"]\n\n[custom]\nmood = \"calm\"\n"
    );
    let written = written.replace("\n\n[custom]\nmood = \"calm\"", "").replacen(
        "\n\n",
        "\n\n[custom]\nmood = \"calm\"\n\n",
        1,
    );
    for ending in ["\n", "\r\n"] {
        let mut user = User::with(&[("main.scene", &written.replace('\n', ending))]);
        raise_floor(&mut user);
        user.press(Modifiers::COMMAND, Key::S);
        assert_eq!(user.read("main.scene"), written.replace("-0.5", "4").replace('\n', ending));
    }
}

#[test]
fn unsaved_work_comes_back_and_can_be_undone() {
    let mut user = User::with(&[("main.scene", FLOOR)]);
    raise_floor(&mut user);
    user.harness.run_steps(30);
    user.restart();
    assert_eq!((user.place_of("Floor").y, &user.read("main.scene")[..]), (4.0, FLOOR));
    assert!(user.has_said("has been brought back"));
    user.press(Modifiers::COMMAND, Key::Z);
    user.harness.run_steps(30);
    user.restart();
    assert_eq!((user.place_of("Floor").y, user.editor().document().is_unsaved()), (-0.5, false));
}

#[test]
fn a_change_outside_is_taken_up_and_a_clash_asks() {
    let mut user = User::with(&[("main.scene", FLOOR)]);
    user.write("main.scene", FLOOR.replace("-0.5", "1"));
    user.until(|it| it.place_of("Floor").y == 1.0);
    for (answer, theirs, kept) in [("Take Theirs", "2", 2.0), ("Keep Mine", "3", 4.0)] {
        raise_floor(&mut user);
        user.write("main.scene", FLOOR.replace("-0.5", theirs));
        user.until(|it| it.shows("has changed outside"));
        user.click(answer);
        assert_eq!(user.place_of("Floor").y, kept);
    }
    user.press(Modifiers::COMMAND, Key::S);
    assert_eq!(user.read("main.scene"), FLOOR.replace("-0.5", "4"));
}

#[test]
fn a_merge_conflict_opens_as_far_as_it_can_and_is_not_saved_over() {
    let damaged = format!(
        "{FLOOR}<<<<<<< HEAD\ncolor = \"#f00\"\n=======\ncolor = \"#00f\"\n>>>>>>> other\n[node.lamp]\nname = \"Lamp\"\n"
    );
    let mut user = User::with(&[("main.scene", &damaged)]);
    assert!(user.has_said("main.scene:8: this is a merge conflict") && user.all("Lamp").len() == 1);
    raise_floor(&mut user);
    user.press(Modifiers::COMMAND, Key::S);
    assert!(user.has_said("It was not saved"));
    assert_eq!(user.read("main.scene"), damaged);
}

#[test]
fn a_missing_model_is_named_by_its_line_and_stays_in_the_scene() {
    let scene = format!("{FLOOR}\n[node.gone]\nname = \"Gone\"\nmodel = \"gone.glb\"\n");
    let mut user = User::with(&[("main.scene", &scene)]);
    user.until(|it| it.has_said("main.scene:11") && it.has_said("gone.glb"));
    raise_floor(&mut user);
    user.press(Modifiers::COMMAND, Key::S);
    assert_eq!(user.read("main.scene"), scene.replace("-0.5", "4"));
}

#[test]
fn leaving_unsaved_work_asks_first() {
    let mut user = User::with(&[("main.scene", FLOOR)]);
    raise_floor(&mut user);
    user.press(Modifiers::COMMAND, Key::N);
    user.enter("main");
    assert!(user.shows("there is already a main.scene"));
    user.enter("cave");
    user.click("Save It");
    assert_eq!(
        (user.editor().document().path().as_str(), user.all("Floor").len()),
        ("cave.scene", 0)
    );
    assert_eq!(user.read("main.scene"), FLOOR.replace("-0.5", "4"));
}
