//! Builds scenes.

use egui::{Event, Key, Modifiers, vec2};
use floptle_player::sim::Value;
use glam::DVec3;

use crate::user::{FLOOR, User, knight};

const CTRL: Modifiers = Modifiers::COMMAND;
const BARE: Modifiers = Modifiers::NONE;

fn with_crates() -> User {
    let crates = [("a", -3), ("b", 0), ("c", 3)].map(|(id, x)| {
        format!("\n[node.{id}]\nname = \"{id}\"\nshape = \"box\"\npos = [{x}, 0.5, 0]\n")
    });
    User::with(&[("main.scene", &(FLOOR.to_owned() + &crates.concat()))])
}

#[test]
fn a_box_is_added_moved_saved_and_all_undone() {
    let mut user = User::with(&[("main.scene", FLOOR)]);
    user.click("➕ Add");
    user.click("Box");
    assert_eq!((user.selected(), user.place_of("Box")), (vec!["Box"], DVec3::Y * 0.5));

    user.press(BARE, Key::Y);
    user.drag(user.on_screen([1.0, 0.5, 0.0]), user.on_screen([4.1, 0.5, 0.0]) + vec2(0.0, 3.0));
    assert_eq!(user.place_of("Box"), DVec3::new(3.0, 0.5, 0.0));
    user.fill("Scale", 1, "2");
    user.fill("Name", 0, "Tower");
    user.press(BARE, Key::PageDown);
    user.press(CTRL, Key::S);
    let saved = user.read("main.scene");
    assert!(
        saved.starts_with(FLOOR)
            && saved.ends_with(
                "name = \"Tower\"\npos = [3, 1, 0]\nshape = \"box\"\nscale = [1, 2, 1]\n"
            ),
        "{saved}"
    );

    (0..5).for_each(|_| user.press(CTRL, Key::Z));
    assert_eq!(
        (
            &user.text()[..],
            user.editor().state().tree.iter().filter(|it| it.1.model.is_some()).count()
        ),
        (FLOOR, 1)
    );
    (0..5).for_each(|_| user.press(CTRL, Key::Y));
    assert_eq!((user.text(), user.editor().document().is_unsaved()), (saved, false));
    assert_eq!(user.place_of("Tower"), DVec3::new(3.0, 1.0, 0.0));
}

#[test]
fn nodes_are_picked_by_a_click_a_box_and_the_tree_and_changed_together() {
    let mut user = with_crates();
    user.click_at(user.on_screen([3.0, 0.5, 0.0]), BARE);
    assert_eq!(user.selected(), ["c"]);
    user.click_at(user.on_screen([-3.0, 0.5, 0.0]), Modifiers::SHIFT);
    assert_eq!(user.selected(), ["c", "a"]);
    user.fill("Pos", 2, "-2");
    assert_eq!(
        ["a", "b", "c"].map(|it| user.place_of(it).to_array()),
        [[-3.0, 0.5, -2.0], [0.0, 0.5, 0.0], [3.0, 0.5, -2.0]]
    );

    user.press(BARE, Key::Escape);
    let middle = user.on_screen([3.0, 0.5, -2.0]);
    user.drag(middle - vec2(50.0, 50.0), middle + vec2(50.0, 50.0));
    assert_eq!(user.selected(), ["c"]);
    user.select("a");
    user.click_at(user.row("c"), Modifiers::SHIFT);
    assert_eq!(user.selected(), ["a", "b", "c"]);
    user.press(BARE, Key::Delete);
    assert_eq!(user.text(), FLOOR);
}

#[test]
fn the_turning_gizmo_snaps_to_its_steps() {
    let mut user = with_crates();
    user.select("b");
    [Key::E, Key::Y].into_iter().for_each(|key| user.press(BARE, key));
    let (middle, on_ring) = (user.on_screen([0.0, 0.5, 0.0]), |turn: f64, radius: f64| {
        [turn.sin() * radius, 0.5, turn.cos() * radius]
    });
    let radius = (1..200)
        .map(|it| f64::from(it) / 50.0)
        .find(|&it| user.on_screen(on_ring(2.03, it)).distance(middle) > 90.0)
        .unwrap();
    user.stroke(
        &Vec::from_iter(
            (0..9).map(|step| user.on_screen(on_ring(0.8 + f64::from(step) * 0.1, radius))),
        ),
        BARE,
    );
    assert!(user.text().contains("angles = [0, 0.7854, 0]"), "{}", user.text());
}

#[test]
fn a_node_dragged_to_a_new_parent_stays_where_it_is_and_is_copied_with_it() {
    let mut user = with_crates();
    user.drag(user.row("a"), user.row("c"));
    assert!(user.text().contains("pos = [-6, 0, 0]\nparent = \"c\""), "{}", user.text());
    assert_eq!(user.place_of("a"), DVec3::new(-3.0, 0.5, 0.0));
    let before = user.text();
    user.drag(user.row("c"), user.row("a"));
    assert_eq!(user.text(), before, "a node cannot go inside its own child");

    user.press(CTRL, Key::D);
    let copied = user.editor().document().copy(&["c".into()]);
    user.harness.event(Event::Paste(copied));
    user.harness.event(Event::Paste("not a scene".into()));
    user.settle();
    let tree = &user.editor().state().tree;
    assert_eq!(
        Vec::from_iter(user.all("a").iter().map(|&it| tree[it].parent().unwrap())),
        user.all("c")
    );
    assert_eq!(user.all("c").len(), 3);
}

#[test]
fn the_inspector_has_components_and_a_script_s_parameters() {
    let script = "type Params = {\n  speed: number, -- Metres a second\n}\nfunction start(node, params) print('speed', params.speed) end";
    let mut user = User::with(&[("main.scene", FLOOR), ("mover.luau", script)]);
    user.drag(user.button("File mover.luau"), user.row("Floor"));
    user.select("Floor");
    user.click("Speed");
    user.fill("Speed", 0, "7.5");
    user.click("Add Component");
    user.click("Light");
    user.fill("Intensity", 0, "3");
    assert_eq!(user.field("Floor", "light", "intensity"), Value::Number(3.0));
    assert_eq!(
        user.text(),
        FLOOR.to_owned() + "script = \"mover.luau\"\nparams.speed = 7.5\nlight.intensity = 3\n"
    );
    assert!(!user.has_said("speed"), "no script runs until the game is played");
    user.click("Revert intensity");
    assert_eq!(user.field("Floor", "light", "intensity"), Value::Number(1.0));
    user.click("Remove light");
    assert!(!user.text().contains("light"));
    user.press(BARE, Key::F5);
    user.until(|it| it.has_said("speed\t7.5"));
}

#[test]
fn a_model_is_dragged_onto_a_surface_and_renamed() {
    let other = "floptleScene = 1\n[node.x]\nmodel = \"knight.glb\"\n";
    let mut user = User::with(&[("main.scene", FLOOR), ("other.scene", other)]);
    user.write("knight.glb", knight());
    user.until(|it| it.shows("File knight.glb"));
    user.drag(user.button("File knight.glb"), user.on_screen([2.0, 0.0, 3.0]));
    user.until(|it| it.editor().state().tree[it.all("knight")[0]].model.is_some());
    assert!(
        user.place_of("knight").distance(DVec3::new(2.0, 0.0, 3.0)) < 0.01,
        "{}",
        user.place_of("knight")
    );

    user.click("File knight.glb");
    assert!(user.shows("▶ Walk"));
    user.click("Rename…");
    user.enter("other.scene/../art/hero");
    assert!(user.path("art/hero.glb").exists() && !user.path("knight.glb").exists());
    assert_eq!(user.read("other.scene"), other.replace("knight", "art/hero"));
    user.press(CTRL, Key::S);
    assert!(user.read("main.scene").contains("model = \"art/hero.glb\""));
    assert_eq!(user.editor().console(), [""; 0]);
}

#[test]
fn an_override_survives_a_change_to_its_prefab() {
    let mut user = with_crates();
    user.drag(user.row("a"), user.row("b"));
    user.select("b");
    user.click("Edit");
    user.click("Save as a Prefab…");
    user.press(BARE, Key::Enter);
    assert!(
        user.text().contains("pos = [0, 0.5, 0]\nscene = \"prefabs/b.scene\"\n")
            && !user.text().contains("node.a"),
        "{}",
        user.text()
    );

    let inner = user.on_screen([-3.0, 0.5, 0.0]);
    user.click_at(inner, BARE);
    assert_eq!(user.selected(), ["a"]);
    user.fill("Scale", 0, "2");
    assert!(user.text().ends_with("[node.\"b/a\"]\nscale = [2, 1, 1]\n"), "{}", user.text());

    user.write(
        "prefabs/b.scene",
        user.read("prefabs/b.scene").replace("[-3, 0, 0]", "[-5, 0, 0]\nscale = [9, 9, 9]"),
    );
    user.until(|it| it.place_of("a").x == -5.0);
    assert_eq!(
        (user.field("a", "node", "scale"), user.selected()),
        (Value::Vector(DVec3::new(2.0, 1.0, 1.0)), vec!["a"])
    );
    user.press(BARE, Key::Delete);
    assert!(user.all("a").is_empty() && user.text().contains("removed = true"));
}

#[test]
fn brushes_raise_ground_plant_on_it_and_paint_a_mesh() {
    let mut user = User::with(&[("main.scene", "")]);
    let dab = |user: &mut User| {
        user.stroke(
            &Vec::from_iter((0..20).map(|it| user.on_screen([f64::from(it) / 40.0, 0.0, 0.0]))),
            BARE,
        )
    };
    let height = |user: &User| {
        user.editor()
            .state()
            .terrain(user.all("Terrain")[0])
            .unwrap()
            .surface_at(DVec3::ZERO)
            .unwrap()
            .0
    };
    for (kind, key) in [
        ("Terrain", "terrain.heights = ["),
        ("Scatter", "scatter.points = ["),
        ("Sphere", "mesh.colors = ["),
    ] {
        user.click("➕ Add");
        user.click(kind);
        user.press(BARE, Key::B);
        if kind == "Sphere" {
            user.click("Make It a Mesh to Paint");
            let place = user.place_of("Sphere");
            user.harness.state_mut().look(place + DVec3::splat(2.0), place);
            user.settle();
        }
        let before = user.text();
        match kind {
            "Sphere" => user.stroke(&[user.on_screen(user.place_of("Sphere").into()); 20], BARE),
            _ => dab(&mut user),
        }
        let after = user.text();
        assert!(
            after != before && after.contains(key),
            "{kind}: {:?}",
            after.split("[node").last()
        );
        user.press(CTRL, Key::Z);
        assert_eq!(user.text(), before);
        assert_eq!(height(&user) > 0.01, kind != "Terrain");
        user.press(CTRL, Key::Y);
        user.press(BARE, Key::B);
    }
    let raised = height(&user);
    user.press(CTRL, Key::S);
    user.restart();
    assert_eq!((height(&user), user.editor().console()), (raised, vec![]));
}

#[test]
fn a_setting_changes_its_own_line_alone() {
    let mut user = User::with(&[("main.scene", FLOOR)]);
    user.click("Project");
    user.click("Settings…");
    user.fill("Title", 0, "A \"new\" name");
    assert_eq!(user.read("floptle.toml"), "id = \"test-1\"\ntitle = 'A \"new\" name' # kept\n");
}
