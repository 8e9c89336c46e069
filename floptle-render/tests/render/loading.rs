//! glTF as exporters and people really save it.

use floptle_render::glam::Vec3;
use floptle_render::*;
use serde_json::json;

use crate::files::{F32, File, U8, U16, load_with};
use crate::studio::{Studio, assert_near, at, count, middle};

fn green_png() -> Vec<u8> {
    Picture::new(1, 1, vec![0, 255, 0, 255]).unwrap().to_png()
}

fn first_mesh(model: &Model) -> &MeshData {
    model.data().meshes[0].primitives[0].geometry.data()
}

#[test]
fn a_triangle_with_six_bytes_of_indices_draws() {
    let mut studio = Studio::plain();
    studio.add(File::triangle().load().unwrap(), [0.0; 3], 1.0);
    assert_ne!(middle(&studio.shoot()), [0; 3]);
}

#[test]
fn joint_indices_of_8_and_16_bits_give_one_pose() {
    let [narrow, wide] = [U8, U16].map(|width| {
        let (model, mut pose) = (File::skinned(width).load().unwrap(), Pose::default());
        model.sample(model.find_clip("slide").unwrap(), 0.9, &mut pose);
        let mut studio = Studio::plain();
        let id = studio.add(model, [0.0; 3], 1.0);
        studio.scene.set_pose(id, &pose);
        studio.shoot()
    });
    assert_eq!(narrow, wide);
    assert_ne!(at(&wide, 0.8, 0.7), [0; 3], "the tip follows its joint");
    assert_eq!(at(&wide, 0.0, 0.7), [0; 3]);
}

#[test]
fn a_picture_is_found_however_its_path_is_written() {
    let png = green_png();
    for (uri, path) in [
        ("old%20wall.png", "old wall.png"),
        ("old wall.png", "old wall.png"),
        ("maps\\wall.png", "maps/wall.png"),
        ("maps%5Cwall.png", "maps/wall.png"),
        ("100%.png", "100%.png"),
        ("%E2%9D%A4.png", "❤.png"),
    ] {
        let model = load_with(File::triangle().textured(uri).glb(), &[(path, &png)]).unwrap();
        assert_eq!(model.problems(), [], "{uri}");
        let material = &model.data().meshes[0].primitives[0].material;
        assert_eq!(material.base_texture.as_ref().unwrap().picture.pixels(), [0, 255, 0, 255]);
    }
}

#[test]
fn a_missing_or_damaged_picture_is_named_and_drawn_as_a_checker() {
    let png = green_png();
    let file = File::triangle().textured("old%20wall.png").glb();
    let mut studio = Studio::plain();
    for (beside, cause) in [(&[][..], "no such file"), (&[("old wall.png", &png[..40])], "damaged")]
    {
        let model = load_with(file.clone(), beside).unwrap();
        let report = model.problems()[0].to_string();
        assert!(report.contains("`old wall.png`") && report.contains(cause), "{report}");
        let id = studio.add(model, [0.0; 3], 1.0);
        let picture = studio.shoot();
        assert!(count(&picture, |pixel| pixel == [255, 0, 255, 255]) > 1000);
        assert!(count(&picture, |pixel| pixel == [24, 24, 24, 255]) > 1000);
        studio.scene.remove(id);
    }
    studio.add(load_with(file, &[("old wall.png", &png)]).unwrap(), [0.0; 3], 1.0);
    assert_near(middle(&studio.shoot()), [0, 255, 0]);
}

#[test]
fn text_loads_the_same_in_any_common_encoding() {
    let mut file = File::triangle();
    file.json["buffers"][0]["uri"] = "shape.bin".into();
    let text = serde_json::to_string_pretty(&file.json).unwrap();
    let marked = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let padded = format!("{text}\0\0").into_bytes();
    for bytes in [text.into_bytes(), marked.into_bytes(), utf16, padded] {
        let model = load_with(bytes, &[("shape.bin", &file.binary)]).unwrap();
        assert_eq!(first_mesh(&model), first_mesh(&File::triangle().load().unwrap()));
    }
}

#[test]
fn only_the_default_scene_draws() {
    let mut file = File::triangle();
    file.json["nodes"] = json!([{ "mesh": 0 }, { "mesh": 0, "translation": [10, 0, 0] }]);
    file.json["scenes"] = json!([{ "nodes": [0] }, { "nodes": [1] }]);
    file.json["scene"] = 1.into();
    assert_eq!(file.load().unwrap().bounds().center(), Vec3::X * 10.0);
}

#[test]
fn a_node_matrix_may_mirror_or_flatten() {
    for matrix in [
        [0., 2., 0., 0., 3., 0., 0., 0., 0., 0., 4., 0., 5., 6., 7., 1.],
        [0., 0., 1., 0., 0., 0., 0., 0., -1., 0., 0., 0., 0., 0., 0., 1.],
    ] {
        let mut file = File::triangle();
        file.json["nodes"][0]["matrix"] = json!(matrix);
        let model = file.load().unwrap();
        let found = glam::DMat4::from(model.node_matrix(model.rest_pose(), 0).unwrap());
        assert!(found.abs_diff_eq(glam::DMat4::from_cols_array(&matrix), 1e-6), "{found}");
    }
}

#[test]
fn instances_on_a_node_become_its_children() {
    let mut file = File::triangle();
    let places = file.add(F32, "VEC3", &[[-5.0_f32, 0.0, 0.0], [7.0, 0.0, 0.0]]);
    file.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } });
    file.json["nodes"][0]["name"] = "grass".into();
    let model = file.load().unwrap();
    assert_eq!((model.bounds().min.x, model.bounds().max.x), (-6.0, 8.0));
    assert!(model.data().nodes.iter().all(|node| node.name == "grass"));
}

#[test]
fn a_clip_morphs_each_instance_and_an_instance_needs_no_transform() {
    let mut file = File::triangle();
    let (input, output) =
        (file.add(F32, "SCALAR", &[0.0_f32]), file.add(F32, "SCALAR", &[0.5_f32]));
    file.primitive()["targets"] = json!([{ "POSITION": 0 }]);
    file.json["animations"] = json!([{
        "samplers": [{ "input": input, "output": output }],
        "channels": [{ "sampler": 0, "target": { "node": 0, "path": "weights" } }],
    }]);
    for (attributes, count) in [(json!({ "TRANSLATION": 0 }), 3), (json!({ "_ID": input }), 1)] {
        file.json["nodes"][0]["extensions"] =
            json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
        let (model, mut pose) = (file.load().unwrap(), Pose::default());
        model.sample(0, 0.0, &mut pose);
        assert_eq!(pose.weights(), vec![0.5; count]);
    }
}

#[test]
fn the_triangles_at_rest_are_morphed_and_skinned_and_stay_so_in_a_node_alone() {
    let mut file = File::skinned(U8);
    let halving = glam::Mat4::from_scale(Vec3::splat(0.5)).to_cols_array();
    file.json["skins"][0]["inverseBindMatrices"] = file.add(F32, "MAT4", &[halving; 2]).into();
    file.primitive()["targets"] = json!([{ "POSITION": 0 }]);
    file.json["meshes"][0]["weights"] = json!([3]);
    file.json["nodes"][0]["translation"] = json!([0, 0, 7]);
    file.json["nodes"][2]["translation"] = json!([5, 0, 0]);
    let model = file.load().unwrap();
    let at_depth =
        |z| [[-2.0, -2.0, z], [2.0, -2.0, z], [5.0, 2.0, z]].map(glam::DVec3::from).to_vec();
    assert_eq!(model.triangles_at_rest(), (at_depth(7.0), vec![[0, 1, 2]]));
    assert_eq!(model.node_alone(0).unwrap().triangles_at_rest().0, at_depth(0.0));
    assert!(model.node_alone(1).is_none());
    file.json["nodes"][0]["scale"] = json!([0, 0, 0]);
    assert!(file.load().unwrap().node_alone(0).is_some());
}

#[test]
fn tangents_without_normals_are_dropped() {
    let mut file = File::triangle();
    file.primitive()["attributes"]["TANGENT"] = file.add(F32, "VEC4", &[[1.0_f32; 4]; 3]).into();
    assert!(first_mesh(&file.load().unwrap()).tangents.is_empty());
}

#[test]
fn a_vertex_with_eight_joints_keeps_the_strongest_four() {
    let mut file = File::skinned(U8);
    file.json["skins"][0]["joints"] = json!([1, 2, 0]);
    let joints = file.add(U8, "VEC4", &[[2_u8, 0, 0, 0]; 3]);
    let weights = file.add(F32, "VEC4", &[[3.0_f32, 0.0, 0.0, 0.0]; 3]);
    file.primitive()["attributes"]["JOINTS_1"] = joints.into();
    file.primitive()["attributes"]["WEIGHTS_1"] = weights.into();
    let model = file.load().unwrap();
    assert_eq!(first_mesh(&model).joints[2], [1, 2, 0, 0]);
    assert_eq!(first_mesh(&model).weights[2], [0.25, 0.75, 0.0, 0.0]);
}

#[test]
fn primitives_that_share_one_long_list_each_take_their_own_part() {
    let mut file = File::triangle();
    let positions: Vec<_> = (0..3000).map(|at| [at as f32, 0.0, 0.0]).collect();
    let positions = file.add(F32, "VEC3", &positions);
    let primitives = (0..1000_u16).map(|at| {
        let indices = file.add(U16, "SCALAR", &[at * 3 + 2, at * 3, at * 3 + 1]);
        json!({ "attributes": { "POSITION": positions }, "indices": indices })
    });
    let primitives: Vec<_> = primitives.collect();
    file.json["meshes"][0]["primitives"] = primitives.into();
    let model = file.load().unwrap();
    assert_eq!(model.figures().vertices, 3000);
    let last = model.data().meshes[0].primitives[999].geometry.data();
    assert_eq!(last.positions[last.indices[0] as usize][0], 2999.0);
}

#[test]
fn blenders_lamps_are_as_bright_as_in_blender_in_either_lighting_mode() {
    use std::f64::consts::PI;
    const BLENDER: &str = "Khronos glTF Blender I/O v4.5.49";
    // What Cycles shows of a white surface: of a sun, or one unit from a lamp.
    let (of_sun, of_lamp) = (|watts: f64| watts / PI, |watts: f64| watts / (4.0 * PI * PI));
    for (generator, kind, exported, wanted, shadows) in [
        (BLENDER, "point", 54_351.413_065_882_26, of_lamp(1000.0), true),
        (BLENDER, "spot", 543.514_130_658_822_6, of_lamp(10.0), true),
        (BLENDER, "point", 54.351_413 * 123.456, of_lamp(123.456), true),
        (BLENDER, "directional", 683.0, of_sun(1.0), true),
        (BLENDER, "point", 79.577_471_545_947_67, of_lamp(1000.0), true),
        (BLENDER, "directional", 3.0, of_sun(3.0), true),
        (BLENDER, "directional", 3.123_45, of_sun(3.123_45), true),
        ("gltfpack", "point", 54_351.414, of_lamp(1000.0), true),
        ("another tool", "point", 500.0, 500.0 / PI, false),
    ] {
        let mut file = File::triangle();
        let lights = json!([{ "type": kind, "intensity": exported }]);
        file.json["asset"]["generator"] = generator.into();
        file.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": lights } });
        file.json["nodes"][0] = json!({ "extensions": { "KHR_lights_punctual": { "light": 0 } } });
        let light = file.load().unwrap().lights()[0];
        assert!((f64::from(light.intensity) / wanted - 1.0).abs() < 1e-5, "{kind} of {exported}");
        assert_eq!(light.shadows, shadows);
    }
}

#[test]
fn a_light_is_placed_by_its_node() {
    let mut file = File::triangle();
    file.json["extensions"] =
        json!({ "KHR_lights_punctual": { "lights": [{ "type": "point", "range": 4 }] } });
    file.json["nodes"][0] = json!({ "translation": [1, 2, 3], "extensions": { "KHR_lights_punctual": { "light": 0 } } });
    let [light] = file.load().unwrap().lights()[..] else { panic!("there should be one light") };
    assert_eq!(
        (light.kind, light.position.to_array()),
        (LightKind::Point { range: 4.0 }, [1.0, 2.0, 3.0])
    );
}

#[test]
fn a_large_picture_loads_in_steps_whose_progress_only_rises() {
    let png = Picture::new(1024, 1024, vec![7; 4 << 20]).unwrap().to_png();
    let mut loader = ModelLoader::new(File::triangle().textured("big.png").glb());
    // Moving it to another thread is the test that it may be moved.
    let work = move || {
        let mut seen = vec![loader.progress()];
        while loader.step(|_| Ok::<_, String>(png.clone())).unwrap().is_none() {
            seen.push(loader.progress());
        }
        assert!(seen.len() > 5 && seen.is_sorted() && seen[seen.len() - 1] < 1.0, "{seen:?}");
        assert_eq!(loader.progress(), 1.0);
        assert_eq!(loader.step(|_| Err("unused")).unwrap_err(), ModelError::Finished);
    };
    std::thread::spawn(work).join().unwrap();
}

#[test]
fn a_very_deep_chain_of_nodes_needs_no_stack() {
    let mut file = File::triangle();
    let links = (1..50_000).map(|next| json!({ "children": [next], "translation": [0, 0, 1] }));
    file.json["nodes"] = links.chain([json!({ "mesh": 0 })]).collect();
    assert_eq!(file.load().unwrap().bounds().min.z, 49_999.0);
}

#[test]
fn the_shapes_are_one_unit_across_and_face_outward() {
    for shape in [Shape::Box, Shape::Sphere, Shape::Plane, Shape::Cylinder] {
        let mesh = shape.mesh();
        let size = Bounds::around(mesh.positions.iter().copied().map(Vec3::from)).size();
        let height = if shape == Shape::Plane { 0.0 } else { 1.0 };
        assert!(size.abs_diff_eq(Vec3::new(1.0, height, 1.0), 1e-5), "{shape:?}");
        for corners in mesh.indices.as_chunks::<3>().0 {
            let [a, b, c] = corners.map(|at| Vec3::from(mesh.positions[at as usize]));
            let normal = Vec3::from(mesh.normals[corners[0] as usize]);
            assert!((b - a).cross(c - a).dot(normal) > -1e-7 && a.dot(normal) >= 0.0, "{shape:?}");
        }
    }
}

#[test]
fn an_integer_may_be_written_as_a_decimal_and_a_key_may_repeat() {
    let text = r#"{ "asset": { "version": "2.0" }, "nodes": [{ "mesh": 9, "mesh": 0e0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3.0, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 3.6e1 }], "buffers": [{ "uri": "a", "byteLength": 36 }] }"#;
    let corners = [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat();
    assert_eq!(load_with(text.into(), &[("a", &corners)]).unwrap().figures().triangles, 1);
    assert!(load_with(text.replace("3.0", "3.5").into(), &[("a", &corners)]).is_err());
}
