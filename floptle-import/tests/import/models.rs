use floptle_import::{Beside, is_foreign_model};
use floptle_model::glam::{DVec3, Vec3};
use floptle_model::{AlphaMode, Material, Model, Picture, Pose, Property, ignored_in_model};

use crate::{assert_refused, convert, file, read};

fn load(name: &str) -> Model {
    assert!(is_foreign_model(name, &file(name)), "{name}");
    let model = Model::load(convert(name, &file(name)).unwrap(), read).unwrap();
    assert_eq!(model.problems(), [], "{name}");
    model
}

fn material(model: &Model) -> &Material {
    &model.data().meshes[0].primitives[0].material
}

#[track_caller]
fn assert_near(name: &str, found: Vec3, wanted: [f32; 3]) {
    assert!(found.distance(wanted.into()) < 0.002, "{name}: {found} is not {wanted:?}");
}

const RIGGED: [&str; 6] = [
    "centimetres.fbx",
    "metres.fbx",
    "hero-meshopt.glb",
    "hero-webp.glb",
    "hero-avif.glb",
    "hero-ktx2.glb",
];

#[test]
fn every_format_gives_the_same_model_in_metres() {
    assert!(!is_foreign_model("hero.glb", &file("hero.glb")));
    for name in RIGGED.into_iter().chain(["hero.obj"]) {
        let model = load(name);
        assert_eq!(model.figures().triangles, 20, "{name}");
        assert_near(name, model.bounds().min, [-0.2, 0.0, -0.1]);
        // Bounds have room for the shape key.
        assert_near(
            name,
            model.bounds().max,
            [if name == "hero.obj" { 0.2 } else { 0.7 }, 1.8, 0.1],
        );

        let material = material(&model);
        assert!((material.roughness - 0.3).abs() < 0.01, "{name}: {}", material.roughness);
        assert_eq!((material.metallic, material.alpha), (0.0, AlphaMode::Opaque), "{name}");
        assert_eq!(material.base_color.to_array(), [1.0; 4], "{name}");
        assert_eq!(material.emissive.to_array()[..3], [0.0; 3], "{name}");
        assert!(material.normal_texture.is_some(), "{name}");
        let picture = &material.base_texture.as_ref().unwrap().picture;
        assert!(picture.pixel(8, 2)[0] > 240 && picture.pixel(8, 13)[2] > 240, "{name}");
        let left_out = ignored_in_model(&convert(name, &file(name)).unwrap()).unwrap();
        assert!(left_out.iter().all(|it| it.contains("tangents")), "{name}: {left_out:?}");
    }
}

#[test]
fn a_rig_moves_in_metres_with_joints_of_their_own_size() {
    for name in RIGGED {
        let (model, mut pose) = (load(name), Pose::default());
        model.sample(model.find_clip("mixamo.com").unwrap_or(0), 2.0, &mut pose);
        let head = model.node_matrix(&pose, model.find_node("mixamorig:Head").unwrap()).unwrap();
        assert_near(name, head.transform_point3(DVec3::ZERO).as_vec3(), [0.0, 0.9, 0.6]);
        assert_near(name, head.transform_vector3(DVec3::Y).as_vec3(), [0.0, 0.0, 1.0]);
    }
    for name in ["centimetres.fbx", "metres.fbx"] {
        let model = load(name);
        let [clip] = model.clips() else { panic!("{name} has other clips") };
        assert_eq!((clip.name(), clip.duration()), ("mixamo.com", 1.0));
        let morph = clip.tracks().iter().find(|it| it.property == Property::Weights).unwrap();
        assert_eq!((morph.values[0], morph.values.last()), (0.0, Some(&1.0)));
        let body = &model.data().nodes[model.find_node("Body").unwrap()];
        assert_eq!(body.extras.as_deref(), Some(r#"{"health":7}"#));
    }
}

fn obj(text: &[u8], files: &[(&str, Vec<u8>)]) -> (Model, Vec<String>) {
    let find =
        |path: &str| files.iter().find(|it| it.0 == path).map(|it| it.1.clone()).ok_or("none");
    let mut beside = |path: &str| Ok(Beside { path: path.into(), bytes: find(path)? });
    let glb = floptle_import::model("art/Leaf.OBJ", text, &mut beside).unwrap();
    (Model::load(&glb[..], find).unwrap(), ignored_in_model(&glb).unwrap())
}

const LEAF: &str = "mtllib my leaf.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 1\n\
    usemtl leaf\nf -4/1 -3/1 -2/2 -1/2\n";

#[test]
fn an_obj_is_read_as_people_save_it() {
    let library = "newmtl leaf\nKd 0 1 0\nd 0.5\n";
    let untidy = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide = |text: &str| untidy(text).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for save in [&|text: &str| text.into(), &|text: &str| untidy(text).into(), &wide]
        as [&dyn Fn(&str) -> Vec<u8>; 3]
    {
        let (model, warnings) = obj(&save(LEAF), &[("my leaf.mtl", save(library))]);
        assert_eq!((model.figures().triangles, warnings), (2, vec![]));
        let material = material(&model);
        assert_eq!(material.base_color.to_array(), [0.0, 1.0, 0.0, 0.5]);
        assert_eq!(material.alpha, AlphaMode::Blend);
    }
    assert!(obj(LEAF.as_bytes(), &[]).1[0].contains("my leaf.mtl is missing"));
}

#[test]
fn pictures_are_found_by_name_and_packed_as_gltf_needs() {
    let library =
        "newmtl leaf\nmap_Kd C:\\art\\green.png\nmap_d mask.png\nbump mask.png\nmap_Ke gone.png";
    let png = |pixels: &[[u8; 4]]| {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, pixels.len() as u32, 1);
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
        file
    };
    let files = [
        ("my leaf.mtl", library.into()),
        ("textures/green.png", png(&[[0, 200, 0, 255]])),
        ("mask.png", png(&[[255; 4], [0, 0, 0, 255]])),
    ];
    let (model, warnings) = obj(LEAF.as_bytes(), &files);
    let material = material(&model);
    let wanted = Picture::new(2, 1, vec![0, 200, 0, 255, 0, 200, 0, 0]).unwrap();
    assert_eq!(*material.base_texture.as_ref().unwrap().picture, wanted);
    assert_eq!((material.alpha, material.normal_texture.is_none()), (AlphaMode::Cutout(0.5), true));
    assert!(warnings[0].contains("bump map") && warnings[1].contains("gone.png"), "{warnings:?}");
}

#[test]
fn nonsense_is_refused() {
    assert_refused(convert("a.obj", b"not a model"), "no faces");
    assert_refused(convert("a.obj", b"v 0 0 0\nf 1 2 4000000000"), "OBJ file is damaged");
    assert_refused(convert("a.obj", b"v 1e99 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3"), "not finite");
    assert_refused(convert("a.fbx", b"version https://git-lfs"), "git lfs pull");
    assert_refused(convert("a.fbx", b""), "FBX");
    assert_refused(convert("a.fbx", b"<html>Not found</html>"), "FBX");

    let mut bomb = file("metres.fbx");
    let at = bomb.windows(9).position(|it| it == b"Verticesd").unwrap() + 9;
    bomb[at..at + 4].copy_from_slice(&3_000_000_000_u32.to_le_bytes());
    assert_refused(convert("a.fbx", &bomb), "more memory");
}
