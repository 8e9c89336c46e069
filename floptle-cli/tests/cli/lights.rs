//! Lights and shadows, from scripts and from Blender's levels.

use floptle_render::Picture;
use serde_json::{Value, json};

use crate::support::Desk;

const NIGHT: &str = "graphics.set({ sky = '#000', ambient = '#000', ambientBelow = '#000' })";
const FLOOR: &str = "scene.spawn({ shape = 'plane', scale = vec3(40, 1, 40) })";
const FROM_ABOVE: &str =
    "camera.orthographic = 32 camera.pos = vec3(0, 20, 0) camera:lookAt(vec3(0, 0, 0))";

fn draw(desk: &Desk, script: &str) -> Picture {
    desk.write("game/main.luau", script);
    desk.floptle("run game --headless --ticks 4 --screenshot s.png --size 128x128").passes();
    desk.picture("s.png")
}

fn brighter_than(picture: &Picture, level: u8) -> usize {
    picture.pixels().chunks(4).filter(|pixel| pixel[0] > level).count()
}

/// A level as Blender's exporter writes it, with these nodes and its default lamp to hand.
fn blender_level(nodes: &Value) -> String {
    let lamp = json!({ "type": "point", "intensity": 54_351.413_065_882_26 });
    let level = json!({
        "asset": { "version": "2.0", "generator": "Khronos glTF Blender I/O v4.5.49" },
        "extensions": { "KHR_lights_punctual": { "lights": [lamp] } },
        "nodes": nodes,
    });
    level.to_string()
}

fn blender_lamp() -> Value {
    let extensions = json!({ "KHR_lights_punctual": { "light": 0 } });
    json!({ "name": "Light", "translation": [0, 7, 0], "extensions": extensions })
}

#[test]
fn every_one_of_a_scripts_lamps_shines() {
    let lamps = "for at = 0, 255 do
        scene.spawn({ pos = vec3(at % 16 * 2 - 15, 0.5, at // 16 * 2 - 15), light = { range = 1.2 } })
    end";
    let picture = draw(&Desk::with_game(""), &format!("{NIGHT} {FLOOR} {FROM_ABOVE} {lamps}"));
    assert!((0..256).all(|at| picture.pixel(at % 16 * 8 + 4, at / 16 * 8 + 4)[0] > 200));
}

#[test]
fn a_lamp_with_shadows_stays_in_its_box_unless_quality_is_low() {
    let (desk, boxed) = (
        Desk::with_game(""),
        "scene.spawn({ shape = 'box', pos = vec3(0, 1, 0), scale = vec3(2, 2, 2) })
        scene.spawn({ pos = vec3(0, 1, 0), light = { intensity = 10, shadows = true } })",
    );
    let lit = ["high", "medium", "low"].map(|quality| {
        let script = format!("{NIGHT} {FLOOR} {FROM_ABOVE} {boxed} app.setQuality('{quality}')");
        brighter_than(&draw(&desk, &script), 60)
    });
    assert!(lit[0] == 0 && lit[1] == 0 && lit[2] > 500, "{lit:?}");
}

#[test]
fn blenders_own_lamp_lights_a_floor_as_cycles_does() {
    let desk = Desk::with_game("");
    desk.write("game/lamp.gltf", blender_level(&json!([blender_lamp()])));
    let level = "scene.spawn({ level = 'lamp.gltf' }) graphics.set({ toneMapping = 'none' })
        scene.spawn({ shape = 'box', pos = vec3(3, 3.5, 0) })";
    let picture = draw(&desk, &format!("{NIGHT} {FLOOR} {FROM_ABOVE} {level}"));
    // 1,000 W ÷ 4π², times the cosine over the distance squared, is 0.226 at 6 aside: 131 in sRGB.
    let (beside, behind_the_box) = (picture.pixel(40, 64)[0], picture.pixel(88, 64)[0]);
    assert!(beside.abs_diff(131) < 8 && behind_the_box < 40, "{beside}, {behind_the_box}");
}

#[test]
fn check_names_the_boxes_that_a_level_was_exported_without() {
    let desk =
        Desk::with_game("scene.spawn({ level = 'a.gltf' }) scene.spawn({ model = 'b.gltf' })");
    desk.write("game/b.gltf", blender_level(&json!([{ "name": "Cube" }])));
    for (nodes, boxes) in [
        (
            json!([{ "name": "Cube" }]),
            Some("tick Custom Properties, Cameras, Punctual Lights under"),
        ),
        (json!([{ "name": "Sun.001", "extras": { "a": 1 } }]), Some("tick Punctual Lights under")),
        (json!([blender_lamp()]), None),
    ] {
        desk.write("game/a.gltf", blender_level(&nodes));
        let lines = desk.floptle("check --json game").passes().json_lines();
        let warnings: Vec<_> = lines.iter().filter(|line| line["warnings"].is_array()).collect();
        assert_eq!(warnings.len(), usize::from(boxes.is_some()), "{nodes}");
        for (line, boxes) in warnings.iter().zip(boxes) {
            assert!(
                line.to_string().contains("a.gltf") && line.to_string().contains(boxes),
                "{line}"
            );
        }
    }
}
