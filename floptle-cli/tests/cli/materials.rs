//! Material extensions and variants: from a script, in `check`, and in a page.

use base64::prelude::{BASE64_STANDARD, Engine};
use floptle_render::Picture;
use serde_json::{Value, json};

use crate::support::Desk;

/// A triangle that fills the view. It is black, or in its one variant a glowing green.
pub(crate) fn wall(change: impl FnOnce(&mut Value)) -> String {
    let places = [-9.0_f32, -9.0, 0.0, 9.0, -9.0, 0.0, 0.0, 9.0, 0.0];
    let numbers =
        places.into_iter().chain([0.0, 0.0, 1.0].repeat(3)).chain([0., 1., 1., 1., 0.5, 0.]);
    let data = BASE64_STANDARD.encode(Vec::from_iter(numbers.flat_map(f32::to_le_bytes)));
    let list = |offset, kind| json!({ "bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 3, "type": kind });
    let mut json = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0, "name": "wall" }],
        "meshes": [{ "primitives": [{
            "attributes": { "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2 },
            "material": 0,
            "extensions": { "KHR_materials_variants": { "mappings": [{ "material": 1, "variants": [0] }] } },
        }] }],
        "materials": [
            { "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0 } },
            { "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 0, 1] }, "emissiveFactor": [0, 1, 0] },
        ],
        "extensions": { "KHR_materials_variants": { "variants": [{ "name": "green" }] } },
        "accessors": [list(0, "VEC3"), list(36, "VEC3"), list(72, "VEC2")],
        "bufferViews": [{ "buffer": 0, "byteLength": 96 }],
        "buffers": [{ "uri": format!("data:application/octet-stream;base64,{data}"), "byteLength": 96 }],
    });
    change(&mut json);
    json.to_string()
}

/// The channel that stands out in the middle of a picture.
pub(crate) fn hue(picture: &Picture) -> Option<usize> {
    let [rgb @ .., _] = picture.pixel(picture.width() / 2, picture.height() / 2).map(u32::from);
    (0..3).find(|&at| rgb[at] > 60 + rgb[(at + 1) % 3].max(rgb[(at + 2) % 3]))
}

#[test]
fn a_script_chooses_a_variant_and_makes_glass() {
    let desk = Desk::new();
    desk.write("wall.gltf", wall(|_| {}));
    assert_eq!(desk.inspect("wall.gltf")["variants"], json!(["green"]));
    let run = |script: &str| {
        desk.write("a.luau", format!("graphics.set({{ sky = '#00f' }}) {script}"));
        desk.floptle("run a.luau --headless --ticks 3 --size 32x32 --screenshot a.png")
    };
    for (script, wanted) in [
        ("scene.spawn({ model = 'wall.gltf' })", None),
        ("scene.spawn({ model = 'wall.gltf', material = { variant = 'green' } })", Some(1)),
        ("scene.spawn({ model = 'wall.gltf' }):part('wall'):setMaterial({ variant = 'green' })", Some(1)),
        (
            "scene.spawn({ shape = 'box', scale = vec3(9, 9, 1), color = '#f00', material = { unlit = true } })
            scene.spawn({ shape = 'sphere', pos = vec3(0, 1, 3), material = { transmission = 1, thickness = 1, roughness = 0.2 } })",
            Some(0),
        ),
    ] {
        run(script).passes();
        assert_eq!(hue(&desk.picture("a.png")), wanted, "{script}");
    }
    run("scene.spawn({ model = 'wall.gltf', material = { variant = 'grean' } })").fails(&[
        "a.luau:1",
        "no variant `grean`",
        "green",
    ]);
}

#[test]
fn check_names_what_a_model_loses_and_still_passes() {
    let desk = Desk::with_game("");
    desk.write("game/a.gltf", wall(|_| {}));
    desk.write(
        "game/b.gltf",
        wall(|it| it["materials"][0]["extensions"] = json!({ "VENDOR_fur": {} })),
    );
    desk.floptle("check game").passes().says(&["warning: b.gltf: the extension VENDOR_fur"]);
    let lines = desk.floptle("check --json game/a.gltf game/b.gltf").passes().json_lines();
    assert!(lines[0]["warnings"].is_null() && lines[1]["ok"] == true);
    assert!(lines[1]["warnings"][0]["message"].as_str().unwrap().contains("VENDOR_fur"));
}
