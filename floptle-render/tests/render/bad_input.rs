//! Damaged models and pictures: a clear error, quickly, in little memory.

use floptle_render::*;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::files::{F32, File, U8, U16, load_with};
use crate::studio::{Studio, square};

/// Runs something that must fail, and checks its message and that it asked for under 40 MB.
#[track_caller]
fn refused<T, E: ToString>(attempt: impl FnOnce() -> Result<T, E>, words: &[&str]) {
    let mut message = None;
    let memory = allocation_counter::measure(|| message = attempt().err().map(|e| e.to_string()));
    let message = message.expect("it should be refused");
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not in: {message}");
    assert!(memory.bytes_max < 40 << 20, "it took {} bytes to say: {message}", memory.bytes_max);
}

/// The skinned triangle with one value replaced.
#[track_caller]
fn refused_with(pointer: &str, value: Value, words: &[&str]) {
    let mut file = File::skinned(U8);
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    file.json.pointer_mut(parent).unwrap()[key] = value;
    refused(|| file.load(), words);
}

#[test]
fn other_files_are_named_for_what_they_are() {
    for (file, words) in [
        (&b""[..], "an empty file"),
        (b"Kaydara FBX Binary", "an FBX file"),
        (b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
        (b"<!doctype html>", "HTML"),
        (b"{\"name\": 1}", "other kind of JSON"),
        (b"glTF\x01\0\0\0", "glTF 1"),
        (b"{\"asset\": ", "line 1"),
    ] {
        refused(|| load_with(file.to_vec(), &[]), &[words]);
    }
    refused(|| Picture::decode(b"RIFF\0\0\0\0WEBPVP8 "), &["WebP", "PNG or JPEG"]);
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let whole = File::skinned(U8).glb();
    for length in 0..whole.len() {
        assert!(load_with(whole[..length].to_vec(), &[]).is_err(), "cut to {length} bytes");
    }
}

#[test]
fn an_unsupported_extension_is_refused_by_name_with_the_cure() {
    refused_with(
        "/extensionsRequired",
        json!(["KHR_texture_basisu"]),
        &["KHR_texture_basisu", "PNG"],
    );
    refused_with("/extensionsRequired", json!(["ACME_fur"]), &["ACME_fur", "without"]);
    refused_with("/asset/minVersion", json!("2.1"), &["glTF 2.1"]);
}

#[test]
fn a_missing_or_short_buffer_is_named() {
    let mut file = File::triangle();
    file.json["buffers"][0]["uri"] = "my%20shape.bin".into();
    refused(|| file.load(), &["`my shape.bin`", "no such file"]);
    refused(|| load_with(file.glb(), &[("my shape.bin", &[0; 9])]), &["`my shape.bin`", "9 bytes"]);
}

#[test]
fn an_index_out_of_range_is_named() {
    let mut file = File::triangle();
    let indices = file.add(U16, "SCALAR", &[0_u16, 1, 77]);
    file.primitive()["indices"] = indices.into();
    refused(|| file.load(), &["mesh 0", "index 77", "3 vertices"]);
    refused(|| Geometry::new(MeshData { indices: vec![0, 1, 4], ..square() }), &["index 4"]);

    refused_with("/skins/0/joints", json!([1]), &["joint 1", "1 joints"]);
    refused_with("/nodes/0/mesh", json!(9), &["mesh 9"]);
    refused_with("/nodes/2/children", json!([9]), &["node 9"]);
    refused_with("/meshes/0/primitives/0/material", json!(9), &["material 9"]);
    refused_with("/animations/0/channels/0/target/node", json!(9), &["`slide`", "node 9"]);
}

#[test]
fn a_cycle_of_nodes_is_named() {
    refused_with("/nodes/2/children", json!([0]), &["cycle"]);
    refused_with("/nodes/2/children", json!([1]), &["cycle"]);
    refused_with("/nodes/0/children", json!([0]), &["node 0", "cycle"]);
}

#[test]
fn numbers_that_make_no_sense_are_refused() {
    let positions = vec![[f32::NAN; 3]; 4];
    refused(|| Geometry::new(MeshData { positions, ..square() }), &["not a finite number"]);
    refused(|| Geometry::new(MeshData { uvs: vec![[0.0; 2]], ..square() }), &["4 positions but 1"]);
    refused_with("/nodes/1/scale", json!([1e60, 1, 1]), &["damaged"]);

    let mut file = File::skinned(U8);
    let backwards = file.add(F32, "SCALAR", &[1.0_f32, 0.0]);
    file.json["animations"][0]["samplers"][0]["input"] = backwards.into();
    refused(|| file.load(), &["`slide`", "order"]);
}

#[test]
fn a_small_file_cannot_ask_for_vast_memory() {
    refused_with("/accessors/0/count", json!(4_000_000_000_u32), &["accessor 0", "past the end"]);

    let mut zeros = File::triangle();
    zeros.json["accessors"][0] = json!({ "componentType": F32, "type": "VEC3", "count": 1 << 30 });
    *zeros.primitive() = json!({ "attributes": { "POSITION": 0 } });
    refused(|| zeros.load(), &["MiB", "simplify"]);

    let packed = json!({ "EXT_meshopt_compression": {
        "buffer": 0, "byteLength": 36, "byteStride": 256, "count": 1 << 30, "mode": "ATTRIBUTES",
    } });
    refused_with("/bufferViews/0/extensions", packed, &["MiB"]);

    let mut crowd = File::triangle();
    crowd.json["meshes"][0]["primitives"] = vec![crowd.primitive().clone(); 1000].into();
    crowd.json["nodes"] = vec![json!({ "mesh": 0 }); 1000].into();
    crowd.json["scenes"] = json!([]);
    refused(|| crowd.load(), &["131072 surfaces"]);
}

fn png_claiming(side: u32) -> Vec<u8> {
    let mut file = Vec::new();
    let mut writer = png::Encoder::new(&mut file, side, side).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0x78, 0x9C, 0, 0]).unwrap();
    drop(writer);
    file
}

/// A grey JPEG whose one block is flat, and whose header says what it is told to.
fn jpeg_claiming(side: u16) -> Vec<u8> {
    let segment =
        |marker: u8, body: &[u8]| [&[0xFF, marker, 0, body.len() as u8 + 2], body].concat();
    let one_code = |class: u8| segment(0xC4, &[&[class, 1][..], &[0; 16]].concat());
    let [high, low] = side.to_be_bytes();
    [
        vec![0xFF, 0xD8],
        segment(0xDB, &[&[0][..], &[1; 64]].concat()),
        segment(0xC0, &[8, high, low, high, low, 1, 1, 0x11, 0]),
        one_code(0x00),
        one_code(0x10),
        segment(0xDA, &[1, 1, 0, 0, 63, 0]),
        vec![0x3F, 0xFF, 0xD9],
    ]
    .concat()
}

#[test]
fn a_picture_that_claims_a_vast_size_is_refused() {
    assert_eq!(
        Picture::decode(&jpeg_claiming(8)).unwrap().mean_rgba(),
        [128.0, 128.0, 128.0, 255.0]
    );
    for file in [png_claiming(60_000), jpeg_claiming(60_000)] {
        refused(|| Picture::decode(&file), &["60000×60000", "Resize"]);
    }
    for file in [png_claiming(8000), jpeg_claiming(8000)] {
        refused(|| Picture::decode(&file), &["too short"]);
    }
    refused(|| Picture::new(2, 2, vec![0; 15]), &["15 bytes", "16"]);
}

/// Every value in a document, as a JSON pointer.
fn pointers(value: &Value, path: &str, found: &mut Vec<String>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(map) => map.iter().map(|(key, child)| (key.clone(), child)).collect(),
        Value::Array(list) => {
            list.iter().enumerate().map(|(at, child)| (at.to_string(), child)).collect()
        }
        _ => Vec::new(),
    };
    for (key, child) in children {
        found.push(format!("{path}/{key}"));
        pointers(child, &format!("{path}/{key}"), found);
    }
}

#[test]
fn whatever_loads_after_one_value_is_changed_also_poses_and_draws() {
    let mut file = File::skinned(U16).textured("absent.png");
    file.primitive()["targets"] = json!([{ "POSITION": 0 }]);
    file.primitive()["mode"] = 4.into();
    file.json["accessors"][0]["sparse"] = json!({
        "count": 1, "indices": { "bufferView": 1, "componentType": U16 }, "values": { "bufferView": 0 },
    });
    let mut places = Vec::new();
    pointers(&file.json, "", &mut places);
    let odd =
        json!([0, 1, 2, 5, 5121, 4_294_967_295_u32, u64::MAX, -1, null, "MAT4", "weights", [], {}]);

    let (mut studio, mut pose) = (Studio::plain(), Pose::default());
    for place in &places {
        for value in odd.as_array().unwrap() {
            let mut changed = file.clone();
            *changed.json.pointer_mut(place).unwrap() = value.clone();
            if let Ok(model) = changed.load() {
                model.sample(0, 0.5, &mut pose);
                let id = studio.add(model, [0.0; 3], 0.1);
                studio.scene.set_pose(id, &pose);
            }
        }
    }
    assert!(studio.scene.len() > places.len());
    studio.shoot();
}

fn corrupt(mut bytes: Vec<u8>, changes: Vec<(Index, u8)>) -> Vec<u8> {
    for (at, byte) in changes {
        *at.get_mut(&mut bytes) = byte;
    }
    bytes
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn changed_bytes_never_panic(changes in prop::collection::vec(any::<(Index, u8)>(), 1..4)) {
        if let Ok(model) = load_with(corrupt(File::skinned(U8).glb(), changes.clone()), &[]) {
            model.sample(0, 0.5, &mut Pose::default());
        }
        let high_range = radiance_file(9, &Vec::from_iter((0..27).map(|at| [at as f32, 1.0, 0.0])));
        for file in [Picture::checker().to_png(), jpeg_claiming(8), high_range.clone()] {
            if let Ok(picture) = Picture::decode(&corrupt(file, changes.clone())) {
                prop_assert_eq!(picture.pixels().len() as u32, picture.width() * picture.height() * 4);
            }
        }
    }
}
