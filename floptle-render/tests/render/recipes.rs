//! The manual's recipes, drawn; and its reference, held to the prelude.

use std::collections::BTreeSet;

use floptle_render::glam::{DVec3, Vec3};
use floptle_render::graph::{MeshProgram, Program};
use floptle_render::*;

use crate::studio::*;

const MANUAL: &str = include_str!("../../../docs/shaders.md");

fn recipe(name: &str) -> Shading {
    let from = &MANUAL[MANUAL.find(&format!("// {name}.wgsl")).unwrap()..];
    shading(from.split("```").next().unwrap())
}

/// A red ball over a pale floor, in daylight.
fn ball(shading: Shading) -> (Studio, ObjectId) {
    let mut studio = Studio::daylight(192, 192);
    let around = &mut studio.scene.environment;
    (around.sky, around.ambient_above.a, around.ambient_below.a) =
        (Sky::Color(Color::BLACK), 1.0, 1.0);
    studio.camera = Camera::looking_at(DVec3::new(0.0, 1.8, 2.2), DVec3::new(-0.2, 0.4, 0.0));
    studio.add(Model::shape(Shape::Plane, Material::default()), [0.0; 3], 20.0);
    let red = Material { base_color: Color::linear(0.6, 0.02, 0.02), ..Material::default() };
    let id = studio.put(Shape::Sphere.mesh(), &shaded(red, shading), [0.0, 0.7, 0.0], 1.0);
    (studio, id)
}

fn is_red([r, g, b, _]: [u8; 4]) -> bool {
    r > 60 && g < r / 2 && b < r / 2
}

fn is_shadow([r, _, b, _]: [u8; 4]) -> bool {
    (140..200).contains(&r) && b > r
}

#[test]
fn toon_has_a_few_flat_tones_and_keeps_its_shadow() {
    let tones =
        |picture: &Picture| BTreeSet::from_iter(pixels(picture).filter(|it| is_red(*it))).len();
    let [plain, toon] = [surface("", ""), recipe("toon")].map(|shading| {
        let (mut studio, _) = ball(shading);
        studio.effects.msaa = false;
        studio.shoot()
    });
    assert!(tones(&plain) > 50 && (2..=3).contains(&tones(&toon)), "{} tones", tones(&toon));
    assert!(count(&toon, is_shadow) > 500 && count(&toon, is_shadow) == count(&plain, is_shadow));
}

#[test]
fn dissolve_eats_a_thing_and_its_shadow_from_whole_to_nothing() {
    let (mut studio, id) = ball(recipe("dissolve"));
    let [whole, half, gone] = [0.0, 0.5, 1.0].map(|amount| {
        studio.scene.set_param(id, "amount", amount).unwrap();
        let picture = studio.shoot();
        [
            count(&picture, is_red),
            count(&picture, is_shadow),
            count(&picture, |[r, g, b, _]| r > 240 && g > 120 && b < 170),
        ]
    });
    assert!(
        whole[0] > 2000 && half[0] < whole[0] * 7 / 10 && gone[0] == 0,
        "{whole:?} {half:?} {gone:?}"
    );
    assert!(half[1] < whole[1] && gone[1] < whole[1] / 10, "{whole:?} {half:?} {gone:?}");
    assert!(half[2] > 100 && whole[2] + gone[2] == 0, "{whole:?} {half:?} {gone:?}");
}

#[test]
fn water_shows_its_bed_where_shallow_and_moves_with_time() {
    let mut studio = Studio::daylight(192, 192);
    studio.camera = Camera::looking_at(DVec3::new(0.0, 3.0, 3.0), DVec3::ZERO);
    let sand = Material { base_color: Color::linear(0.7, 0.45, 0.1), ..Material::default() };
    let bed = studio.add(Model::shape(Shape::Plane, sand), [0.0; 3], 1.0);
    studio.scene.set_transform(
        bed,
        DVec3::NEG_Y * 0.9,
        glam::Quat::from_rotation_z(-0.7),
        Vec3::splat(30.0),
    );
    studio.put(Shape::Plane.mesh(), &shaded(Material::default(), recipe("water")), [0.0; 3], 30.0);
    let before = studio.shoot();
    let row = Vec::from_iter((0..192).map(|x| before.pixel(x, 96)));
    let foam = row.iter().position(|pixel| pixel[2] > 215).unwrap();
    let ([dry, shallow], deep) = ([5, foam + 12].map(|x| row[x]), row[190]);
    assert!(
        dry[0] > shallow[0] && shallow[0] > deep[0] + 40 && deep[2] > deep[0],
        "{dry:?} {shallow:?} {deep:?}"
    );
    studio.scene.time = 1.0;
    assert!(changed(&before, &studio.shoot(), 4) > 0.05);
}

#[test]
fn wind_bends_a_plants_top_and_leaves_its_root() {
    let mut studio = Studio::plain();
    let mut stalk = square();
    stalk.positions.iter_mut().for_each(|[x, y, _]| (*x, *y) = (*x * 0.1, *y + 0.5));
    let wind = recipe("wind").with("wind", Vec3::X * 0.5).unwrap();
    studio.put(stalk, &shaded(unlit(GREEN), wind), [0.0, -0.5, 0.0], 1.0);
    let [(root, top), (later_root, later_top)] = [0.0, 1.3].map(|time| {
        studio.scene.time = time;
        let picture = studio.shoot();
        let left = |y| (0..SIDE).position(|x| picture.pixel(x, y)[1] > 0).unwrap();
        (left(71), left(25))
    });
    assert!(
        root.abs_diff(later_root) <= 1 && top > root + 8 && top != later_top,
        "{root} {top} {later_top}"
    );
}

#[test]
fn the_reference_gives_each_field_and_signature_as_the_prelude_has_it() {
    let prelude = MeshProgram::module("") + &Program::module("");
    let reference =
        &MANUAL[MANUAL.find("## The prelude").unwrap()..MANUAL.find("## Recipes").unwrap()];
    let mut checked = 0;
    for section in reference.split("### ").skip(1) {
        let rows = section.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
        let name = section.lines().next().unwrap().trim_matches('`');
        let body = prelude
            .split_once(&format!("struct {name} {{"))
            .map(|it| it.1.split('}').next().unwrap());
        for row in rows.clone() {
            let wanted = if body.is_some() { format!(" {row},") } else { format!("{row} {{") };
            assert!(body.unwrap_or(&prelude).contains(&wanted), "{name}: {row}");
            checked += 1;
        }
        if let Some(body) = body.filter(|_| !["View", "Fragment"].contains(&name)) {
            assert_eq!(
                body.lines().filter(|line| line.ends_with(',') && !line.contains("//")).count(),
                rows.count(),
                "{name}"
            );
        }
    }
    assert!(checked > 80);
}
