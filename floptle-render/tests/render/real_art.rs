//! Files that real exporters wrote, from `FLOPTLE_SAMPLES` or `../shared/samples`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use floptle_render::*;

use crate::compress::{facts, load_deferring, round_trip};
use crate::dungeon;
use crate::studio::{Studio, changed, count};

pub(crate) fn sample(path: &str) -> PathBuf {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/samples");
    let folder = std::env::var_os("FLOPTLE_SAMPLES").map_or_else(beside, PathBuf::from);
    assert!(folder.is_dir(), "no samples in {}; set FLOPTLE_SAMPLES", folder.display());
    folder.join(path)
}

fn load(path: &str) -> Result<Model, ModelError> {
    let path = sample(path);
    let (file, beside) =
        (fs::read(&path).unwrap(), |side: &str| fs::read(path.with_file_name(side)));
    Model::load(decompress_draco(&file, beside)?.unwrap_or(file), beside)
}

/// The rows of a folder's `expected.tsv`, with each `file` made relative to the samples.
fn expected(folder: &str) -> Vec<HashMap<String, String>> {
    let table = fs::read_to_string(sample(folder).join("expected.tsv")).unwrap();
    let mut lines = table.lines();
    let names = lines.next().unwrap().split('\t').map(String::from);
    let row = |line| {
        names.clone().zip(format!("{folder}/{line}").split('\t').map(String::from)).collect()
    };
    let rows: Vec<_> = lines.map(row).collect();
    assert!(!rows.is_empty());
    rows
}

fn portrait(studio: &mut Studio, model: Model) -> Picture {
    studio.camera = Camera::framing(model.bounds(), 1.0);
    let id = studio.add(model, [0.0; 3], 1.0);
    let picture = studio.shoot();
    studio.scene.remove(id);
    picture
}

fn loads_and_draws(folder: &str) {
    let mut studio = Studio::daylight(192, 192);
    studio.scene.environment.sky = Sky::Color(Color::srgb(0.2, 0.25, 0.3));
    studio.effects.shadows = None;
    let empty = studio.shoot();
    for row in expected(folder) {
        let file = &row["file"];
        let model = load(file).unwrap_or_else(|error| panic!("{file}: {error}"));
        let Figures { meshes, primitives, vertices, triangles, joints, animations, .. } =
            model.figures();
        let names = ["meshes", "primitives", "vertices", "triangles", "joints", "animations"];
        let wanted = names.map(|name| row[name].parse::<usize>().unwrap());
        assert_eq!([meshes, primitives, vertices, triangles, joints, animations], wanted, "{file}");
        assert_eq!(model.problems(), [], "{file}");
        assert!(changed(&portrait(&mut studio, model), &empty, 8) > 0.001, "{file} draws nothing");
    }
}

#[test]
fn every_gltf_sample_has_its_figures_and_draws() {
    loads_and_draws("gltf");
}

#[test]
fn all_game_art_has_its_figures_and_draws() {
    loads_and_draws("game-art");
}

#[test]
fn every_picture_has_its_size_and_mean() {
    for row in expected("images") {
        let file = &row["file"];
        let picture = Picture::decode(&fs::read(sample(file)).unwrap());
        let picture = picture.unwrap_or_else(|error| panic!("{file}: {error}"));
        let size = [picture.width(), picture.height()].map(|side| side.to_string());
        assert_eq!(size, [row["width"].as_str(), &row["height"]], "{file}");
        let means = picture.mean_rgba();
        for (mean, wanted) in means.iter().zip(row["mean_rgba"].split(',')) {
            let off = (mean - wanted.parse::<f64>().unwrap()).abs();
            assert!(off <= 1.0, "{file}: {means:?} against {}", row["mean_rgba"]);
        }
    }
}

#[test]
fn among_sixteen_torches_only_the_shadows_that_the_knight_touches_are_drawn_again() {
    let mut studio = Studio::daylight(480, 360);
    let mut knight = dungeon::build(&mut studio.scene, &sample(""));
    studio.camera = dungeon::camera();
    knight.walk(&mut studio.scene, 0);
    assert_eq!(studio.frame().unwrap().lamp_shadow_maps, 16 * 6);
    knight.walk(&mut studio.scene, 0);
    assert_eq!(studio.frame().unwrap().lamp_shadow_maps, 0);
    for frame in [1, 60, 120] {
        let place = knight.walk(&mut studio.scene, frame);
        let reach = f64::from(dungeon::TORCH_RANGE) + 2.0;
        let near = studio.scene.lights.iter().filter(|it| it.position.distance(place) < reach);
        let near = near.count() as u32;
        let drawn = studio.frame().unwrap().lamp_shadow_maps;
        assert!(near < 9 && (3..=near * 3).contains(&drawn), "{drawn} maps of {near} torches");
    }
    let kept = studio.read();
    studio.renderer = Studio::daylight(1, 1).renderer;
    assert_eq!(changed(&kept, &studio.shoot(), 0), 0.0);
    studio.effects.shadows = None;
    assert!(changed(&kept, &studio.shoot(), 24) > 0.01);
}

#[test]
fn the_knight_walks_and_casts_a_shadow() {
    let knight = Arc::new(load("game-art/kaykit-adventurers/Knight.glb").unwrap());
    let mut studio = Studio::daylight(640, 360);
    studio.camera = Camera::looking_at([0.0, 2.0, 5.0].into(), [0.0, 1.0, 0.0].into());
    studio.add(Model::shape(Shape::Plane, Material::default()), [0.0; 3], 8.0);
    let id = studio.add(knight.clone(), [0.0; 3], 1.0);
    let (walk, mut pose) = (knight.find_clip("Walking_A").unwrap(), Pose::default());
    let [early, late] = [0.2, 0.7].map(|time| {
        knight.sample(walk, time, &mut pose);
        studio.scene.set_pose(id, &pose);
        studio.shoot()
    });
    assert!(changed(&early, &late, 24) > 0.005);
    studio.scene.set_casts_shadow(id, false);
    assert!(changed(&late, &studio.shoot(), 24) > 0.003);
}

#[test]
fn compressed_and_quantised_files_look_like_their_originals() {
    let mut studio = Studio::daylight(192, 192);
    studio.effects.shadows = None;
    let fox = "gltf/Fox/Fox.glb";
    for (original, packed) in [
        (fox, "gltf/meshopt/Fox-meshopt.glb"),
        (fox, "gltf/meshopt/Fox-quantized.glb"),
        ("gltf/RiggedFigure/RiggedFigure.glb", "gltf/RiggedFigure/glTF-Draco/RiggedFigure.gltf"),
        (
            "gltf/AnimatedMorphCube/AnimatedMorphCube.glb",
            "gltf/AnimatedMorphCube/glTF-Quantized/AnimatedMorphCube.gltf",
        ),
    ] {
        let models = [original, packed].map(|file| Arc::new(load(file).unwrap()));
        studio.camera = Camera::framing(models[0].bounds(), 1.0);
        let [original, copy] = models.map(|model| {
            let (id, mut pose) = (studio.add(model.clone(), [0.0; 3], 1.0), Pose::default());
            let rest = studio.shoot();
            model.sample(0, 0.6, &mut pose);
            studio.scene.set_pose(id, &pose);
            let posed = studio.shoot();
            assert!(changed(&rest, &posed, 24) > 0.004, "{packed} does not move");
            studio.scene.remove(id);
            posed
        });
        assert!(changed(&original, &copy, 24) < 0.002, "{packed}");
    }
}

#[test]
fn a_font_file_is_shaped_and_falls_back_to_the_built_in_font() {
    let file = fs::read(sample("game-art/fonts/lilita_one_regular.ttf")).unwrap();
    for length in [0, 11, 300, file.len() / 2] {
        assert!(Font::new(file[..length].to_vec()).unwrap_err().to_string().contains("TTF or OTF"));
    }
    let fonts = [Font::new(file).unwrap()];
    let plain = TextStyle { size: 40.0, ..TextStyle::default() };
    let lilita = TextStyle { fonts: &fonts, ..plain };

    let mut studio = Studio::plain();
    let mut width = |text| studio.scene.ui.measure(text, &lilita).x;
    assert!(width("AV") < width("A") + width("V") - 0.5, "the pair is kerned");
    let mut draw = |text, style| {
        studio.scene.ui.clear();
        studio.scene.ui.text([4.0, 20.0].into(), text, style);
        studio.shoot()
    };
    let ink = |picture: Picture| count(&picture, |pixel| pixel[0] > 128);
    assert!(ink(draw("Hey", &lilita)) > ink(draw("Hey", &plain)) * 3 / 2, "it is a heavier font");
    assert_eq!(draw("❤", &lilita), draw("❤", &plain), "it has no heart");
}

/// Copies of a sample with a few bytes changed, more often near its start, where the headers are.
fn damaged_copies(path: &str, count: u64) -> impl Iterator<Item = Vec<u8>> + use<> {
    let whole = fs::read(sample(path)).unwrap();
    (0..count).map(move |copy| {
        let mut file = whole.clone();
        for change in 0..3 {
            let dice = xxhash_rust::xxh64::xxh64(&[change], copy);
            let reach = (file.len() >> (dice % 3 * 2)) as u64;
            file[((dice >> 16) % reach) as usize] = (dice >> 8) as u8;
        }
        file
    })
}

#[test]
fn damaged_copies_of_real_files_never_panic() {
    let mut refused = 0;
    for file in ["jpg-cmyk-1.jpg", "jpg-progressive.jpg", "restarts.jpg"] {
        let copies = damaged_copies(&format!("images/jpeg/{file}"), 200);
        refused += copies.filter(|file| Picture::decode(file).is_err()).count();
    }
    for file in damaged_copies("gltf/meshopt/Fox-meshopt.glb", 60) {
        refused += usize::from(Model::load(file, |_| Err("it has no side files")).is_err());
    }
    for file in damaged_copies("game-art/fonts/lilita_one_regular.ttf", 300) {
        let fonts: Vec<_> = Font::new(file).into_iter().collect();
        Ui::default().text(
            Default::default(),
            "AVé fig",
            &TextStyle { fonts: &fonts, ..Default::default() },
        );
    }
    let model = fs::read(sample("gltf/RiggedFigure/glTF-Draco/RiggedFigure.gltf")).unwrap();
    for data in damaged_copies("gltf/RiggedFigure/glTF-Draco/RiggedFigure0.bin", 200) {
        refused +=
            usize::from(decompress_draco(&model, |_| Ok::<_, String>(data.clone())).is_err());
    }
    assert!(refused > 100, "only {refused} copies were damaged enough to refuse");
}

#[test]
fn draco_is_refused_by_name_until_it_is_decompressed() {
    let read = |path| fs::read(sample(path)).unwrap();
    let error = Model::load(read("gltf/Box/glTF-Draco/Box.gltf"), |_| Err("unread")).unwrap_err();
    assert!(error.to_string().contains("KHR_draco_mesh_compression"), "{error}");
    assert_eq!(decompress_draco(&read("gltf/Box/Box.glb"), |_| Err("unread")), Ok(None));
}

#[test]
fn every_model_is_the_same_to_a_game_and_to_the_eye_once_compressed() {
    let mut studio = Studio::daylight(96, 96);
    // Detail levels have a test of their own.
    (studio.effects.shadows, studio.effects.lod_threshold) = (None, 0.0);
    for (index, row) in [expected("gltf"), expected("game-art")].concat().iter().enumerate() {
        let (name, path) = (&row["file"], sample(&row["file"]));
        let (file, beside) =
            (fs::read(&path).unwrap(), |side: &str| fs::read(path.with_file_name(side)));
        let file = decompress_draco(&file, beside).unwrap().unwrap_or(file);
        let original = load_deferring(file.clone(), beside).unwrap();
        assert!(facts(&round_trip(&file, true, beside).unwrap()) == facts(&original), "{name}");
        // Drawing is slow, so only some are drawn.
        if index % 8 == 0 || name.contains("Normal") || name.contains("Knight") {
            let turned = portrait(&mut studio, round_trip(&file, false, beside).unwrap());
            assert!(changed(&portrait(&mut studio, original), &turned, 8) < 0.002, "{name}");
        }
    }
}

#[test]
fn detail_levels_spare_most_of_a_crowds_triangles_and_keep_its_picture() {
    let mut studio = Studio::daylight(640, 360);
    studio.camera = crate::knights::build(&mut studio.scene, &sample(""));
    let [coarse, full] = [1.0, 0.0].map(|threshold| {
        studio.effects.lod_threshold = threshold;
        (studio.shoot(), studio.renderer.stats().triangles)
    });
    let [differing, mean] = crate::knights::difference(&coarse.0, &full.0);
    assert!(coarse.1 * 5 < full.1, "{} of {} triangles", coarse.1, full.1);
    assert!(differing < 0.005 && mean < 1.0, "{differing} differ, by {mean} in the mean");
}
