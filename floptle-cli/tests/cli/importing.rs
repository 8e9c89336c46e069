//! Files in formats that only the tool reads.

use std::fs;

use serde_json::json;

use crate::support::{Desk, checkout};

fn file(name: &str) -> Vec<u8> {
    fs::read(checkout().join("floptle-import/tests/import/files").join(name)).unwrap()
}

fn desk(main: &str, files: &[&str]) -> Desk {
    let desk = Desk::with_game(main);
    for name in files {
        desk.write(&format!("game/{name}"), file(name));
    }
    desk
}

const EXPORT: &str = "export game --target desktop --out program";

#[test]
fn each_kind_plays_the_same_from_its_folder_and_from_an_export() {
    let main = r#"
        for _, name in { "centimetres", "metres" } do
            scene.spawn({ model = name .. ".fbx" }):play("mixamo.com")
        end
        for _, name in { "meshopt", "webp", "avif", "ktx2" } do
            scene.spawn({ model = "hero-" .. name .. ".glb" })
        end
        scene.spawn({ model = "hero" .. ".obj" })
        for _, name in { "lossy.webp", "420.avif", "uastc.ktx2" } do
            scene.spawn({ shape = "box", material = { image = name } })
        end
        audio.play("tone.opus")"#;
    let files = "centimetres.fbx metres.fbx skin.png bumps.png hero.obj hero.mtl hero-meshopt.glb \
        hero-webp.glb hero-avif.glb hero-ktx2.glb lossy.webp 420.avif uastc.ktx2 tone.opus";
    let desk = desk(main, &Vec::from_iter(files.split(' ')));
    desk.floptle("check game").passes();
    assert_eq!(desk.inspect("game/centimetres.fbx")["size"], json!([0.9, 1.8, 0.2]));
    assert_eq!(desk.inspect("game/uastc.ktx2")["width"], 36);
    assert_eq!(desk.inspect("game/tone.opus")["frames"], 12_345);

    desk.floptle(EXPORT).passes();
    assert_eq!(desk.digest("game"), desk.digest("program"));
    let listing = desk.inspect("program").to_string();
    assert!(listing.contains("bumps.png") && !listing.contains("hero.mtl"), "{listing}");
}

#[test]
fn a_conversion_is_kept_until_a_file_that_it_read_changes() {
    let desk = desk("", &["hero.obj", "hero.mtl"]);
    let check = || {
        let mut command = desk.command("check game/hero.obj");
        crate::support::Ran::from(command.env("FLOPTLE_CACHE", desk.path("cache"))).passes().err
    };
    assert!(check().contains("skin.png is missing"));
    let kept = desk.contents("cache").len();
    assert!(check().contains("skin.png is missing") && desk.contents("cache").len() == kept);
    desk.write("game/Textures/Skin.PNG", file("skin.png"));
    assert!(!check().contains("skin.png") && check().contains("bumps.png"));
    desk.write("game/hero.mtl", "newmtl Skin");
    assert!(!check().contains("missing"));
}

#[test]
fn a_damaged_file_is_refused_by_name_and_an_unused_one_is_left_out() {
    let names = ["lossy.webp", "420.avif", "uastc.ktx2", "tone.opus", "metres.fbx"];
    let desk = desk("", &[]);
    for name in names {
        let whole = file(name);
        desk.write(&format!("game/{name}"), &whole[..whole.len() / 2]);
    }
    desk.floptle("check game").passes();
    desk.write("game/main.luau", format!("local names = {{ '{}' }}", names.join("', '")));
    desk.floptle("check game").fails(&names);
    desk.floptle(EXPORT).fails(&names);
}

#[test]
fn what_a_file_hides_starts_hidden() {
    let desk = Desk::with_game(
        r#"
        local model, level = scene.spawn({ model = "a.gltf" }), scene.spawn({ level = "a.gltf" })
        function update()
            if time.ticks == 2 then
                print(table.concat(model:getHidden(), " "), level:find("off").visible, level:find("on").visible)
            end
        end"#,
    );
    let hidden = json!({ "KHR_node_visibility": { "visible": false } });
    let model = json!({
        "asset": { "version": "2.0" },
        "extensionsRequired": ["KHR_node_visibility"],
        "nodes": [
            { "name": "off", "mesh": 0, "children": [1], "extensions": hidden },
            { "mesh": 0 },
            { "name": "on", "mesh": 0 },
        ],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "componentType": 5126, "type": "VEC3", "count": 3 }],
    });
    desk.write("game/a.gltf", model.to_string());
    assert_eq!(desk.floptle("run game --headless --ticks 3").passes().out, "off #1\tfalse\ttrue\n");
}

#[test]
fn a_window_follows_an_obj_file_and_its_materials() {
    let desk = Desk::with_game("scene.spawn({ model = 'a.obj' }) print('start')");
    let triangle = |x: i32| {
        let corners = format!("v {} -2 0\nv {} -2 0\nv {x} 2 0", x - 2, x + 2);
        format!("mtllib a.mtl\n{corners}\nusemtl a\nf 1 2 3\n")
    };
    desk.write("game/a.obj", triangle(0)).write("game/a.mtl", "newmtl a\nKd 1 0 0");
    let window = crate::window::Window::open(&desk, "");
    let leads = |channel: usize| {
        let middle = window.picture().pixel(240, 135).map(i32::from);
        (0..3).all(|other| other == channel || middle[channel] > middle[other] + 60)
    };
    crate::support::eventually("the red triangle", || leads(0).then_some(()));
    for (name, mut text, is_green) in
        [("a.mtl", "newmtl a\nKd 0 1 0".to_owned(), true), ("a.obj", triangle(900), false)]
    {
        // It is watched from when it has been read.
        crate::support::eventually(name, || {
            text.push('\n');
            desk.write(&format!("game/{name}"), &text);
            std::thread::sleep(std::time::Duration::from_millis(700));
            (leads(1) == is_green).then_some(())
        });
    }
    assert_eq!(window.read("out"), "start\n");
    assert!(!window.read("err").contains("a.obj"), "{}", window.read("err"));
}
