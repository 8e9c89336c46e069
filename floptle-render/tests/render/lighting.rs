//! Lights, shadows, sky and fog.

use std::sync::Arc;

use floptle_render::glam::{DVec3, Vec3};
use floptle_render::*;

use crate::studio::*;

fn wall() -> Studio {
    let mut studio = Studio::plain();
    studio.add(card(Material { roughness: 1.0, ..Material::default() }), [0.0; 3], 2.0);
    studio
}

#[test]
fn the_default_sun_shines_until_the_scene_has_a_light() {
    let mut studio = wall();
    let by_default = studio.shoot();
    studio.scene.lights.push(Light::DEFAULT_SUN);
    assert_eq!(studio.shoot(), by_default);
    studio.scene.lights[0] = Light::point(DVec3::Y * 99.0, Color::WHITE, 1.0, 1.0);
    assert!(middle(&studio.shoot())[0] + 40 < middle(&by_default)[0]);
}

#[test]
fn suns_add_up() {
    let mut studio = wall();
    studio.light_only_with(Light::sun(Vec3::NEG_Z, RED, 0.5));
    studio.scene.lights.push(Light::sun(Vec3::NEG_Z, BLUE, 0.5));
    assert_near(middle(&studio.shoot()), [185, 0, 185]);
}

#[test]
fn a_point_light_fades_with_the_square_of_distance_and_ends_at_its_range() {
    let mut studio = wall();
    let mut lit_by = |z, intensity, range| {
        studio.light_only_with(Light::point(DVec3::Z * z, GREEN, intensity, range));
        studio.shoot()
    };
    assert_near(middle(&lit_by(1.0, 0.5, f32::INFINITY)), [0, 185, 0]);
    assert_near(middle(&lit_by(2.0, 2.0, f32::INFINITY)), [0, 185, 0]);
    let short = lit_by(0.3, 0.5, 0.7);
    assert!(middle(&short)[1] > 200 && at(&short, 0.7, 0.0) == [0; 3]);
}

#[test]
fn a_spot_light_keeps_to_its_cone() {
    let mut studio = wall();
    let kind = LightKind::Spot { range: 9.0, inner_angle: 0.3, outer_angle: 0.45 };
    studio.light_only_with(Light {
        kind,
        direction: Vec3::NEG_Z,
        ..Light::point(DVec3::Z, RED, 1.0, 0.0)
    });
    let picture = studio.shoot();
    assert!(at(&picture, 0.25, 0.0)[0] > 200 && at(&picture, 0.55, 0.0) == [0; 3]);
}

#[test]
fn the_nearest_lights_in_sight_are_kept_from_a_crowd() {
    let mut studio = wall();
    studio.light_only_with(Light::point(DVec3::NEG_Z * 50.0, RED, 1.0, 1.0));
    let (far, unseen) =
        (studio.scene.lights[0], Light::point(DVec3::new(2.5, 0.0, 4.0), RED, 1.0, 1.0));
    studio.scene.lights = [far, unseen].repeat(Light::MAX_IN_VIEW + 9);
    studio.scene.lights.push(Light::point(DVec3::Z, GREEN, 0.5, 100.0));
    assert_near(middle(&studio.shoot()), [0, 185, 0]);
}

/// A wall with a caster that is out of sight, whose shadow falls on the middle.
fn shadowed(caster: Material) -> (Studio, ObjectId) {
    let mut studio = wall();
    studio.effects.shadows = Some(Shadows { distance: 8.0, resolution: 256 });
    studio.light_only_with(Light::sun(Vec3::new(0.0, -1.0, -1.0), Color::WHITE, 1.0));
    let id = studio.add(card(caster), [0.0, 30.0, 30.0], 1.0);
    (studio, id)
}

#[test]
fn a_caster_out_of_sight_shades_only_what_is_behind_it() {
    let (mut studio, caster) = shadowed(Material::default());
    let shaded = studio.shoot();
    assert_eq!(middle(&shaded), [0; 3]);
    studio.scene.set_casts_shadow(caster, false);
    let clear = studio.shoot();
    assert!((0.22..0.33).contains(&changed(&shaded, &clear, 8)));
    studio.effects.shadows = None;
    assert_eq!(studio.shoot(), clear, "a surface does not shade itself");
}

#[test]
fn light_passes_through_the_holes_of_a_cutout() {
    let (mut studio, _) =
        shadowed(Material { alpha: AlphaMode::Cutout(0.5), ..showing(strip(&[[0; 4], [255; 4]])) });
    let picture = studio.shoot();
    assert!(at(&picture, -0.25, 0.0)[0] > 200 && at(&picture, 0.25, 0.0)[0] == 0);
}

#[test]
fn shadows_fall_in_every_cascade_and_end_at_their_distance() {
    let (mut studio, _) = shadowed(Material::default());
    studio.effects.shadows = Some(Shadows { distance: 20.0, resolution: 512 });
    studio.camera.projection = Camera::default().projection;
    for (distance, shaded) in [(1.0, true), (4.0, true), (12.0, true), (21.0, false)] {
        studio.camera.position.z = distance;
        assert_eq!(middle(&studio.shoot())[0] < 20, shaded, "at {distance}");
    }
}

#[test]
fn the_sky_is_a_gradient_or_a_panorama() {
    let mut studio = Studio::daylight(SIDE, SIDE);
    studio.effects.tone_mapping = ToneMapping::None;
    let mut seen = |sky: &Sky, towards: DVec3| {
        studio.scene.environment.sky = sky.clone();
        studio.camera = Camera::looking_at(DVec3::ZERO, towards);
        middle(&studio.shoot()).map(|channel| channel > 128)
    };
    let [red, green, blue] = [0, 1, 2].map(|on| [0, 1, 2].map(|channel| channel == on));
    let gradient = Sky::Gradient { zenith: RED, horizon: GREEN, ground: BLUE };
    assert_eq!(
        [DVec3::Y, DVec3::X, DVec3::NEG_Y].map(|way| seen(&gradient, way)),
        [red, green, blue]
    );

    let thirds =
        [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]].map(|pixel| pixel.repeat(8));
    let panorama = Sky::Picture(Arc::new(Picture::new(24, 1, thirds.concat()).unwrap()));
    assert_eq!(
        [DVec3::NEG_X, DVec3::NEG_Z, DVec3::X].map(|way| seen(&panorama, way)),
        [red, green, blue]
    );
}

#[test]
fn fog_thickens_between_its_start_and_end() {
    let mut studio = Studio::plain();
    studio.add(card(unlit(RED)), [0.0; 3], 1.0);
    let [clear, half, thick] = [(5.0, 9.0), (2.0, 6.0), (1.0, 3.0)].map(|(start, end)| {
        studio.scene.environment.fog = Some(Fog { color: BLUE, start, end });
        middle(&studio.shoot())
    });
    assert_eq!([clear, thick], [[255, 0, 0], [0, 0, 255]]);
    assert_near(half, [137, 0, 225]);
}

#[test]
fn fog_with_no_alpha_has_the_colour_of_the_sky_behind() {
    let mut studio = Studio::plain();
    studio.scene.environment.sky = Sky::Daylight { haze: 0.3, ground: Color::BLACK };
    studio.add(card(unlit(RED)), [0.0; 3], 1.0);
    studio.scene.environment.fog = Some(Fog { color: BLUE.with_alpha(0.0), start: 1.0, end: 3.0 });
    let [day, dusk] = [1.0, 0.03].map(|height| {
        studio.scene.lights = vec![Light::sun(Vec3::new(0.0, -height, 1.0), Color::WHITE, 1.0)];
        let picture = studio.shoot();
        let (card, sky) = (middle(&picture), at(&picture, 0.9, 0.0));
        assert!((0..3).all(|at| card[at].abs_diff(sky[at]) < 40), "{card:?} against {sky:?}");
        card
    });
    assert!(day[2] > day[0] && dusk[0] > dusk[2], "{day:?} by day and {dusk:?} at dusk");
}

#[test]
fn tone_mapping_keeps_bright_lights_apart() {
    let mut studio = Studio::plain();
    for (x, level) in [(-0.6, 0.216), (0.0, 1.0), (0.6, 3.0)] {
        studio.add(card(unlit(Color::WHITE.scaled(level))), [x, 0.0, 0.0], 0.5);
    }
    let mut levels = |tone_mapping, exposure| {
        studio.effects = Effects { tone_mapping, exposure, ..studio.effects.clone() };
        let picture = studio.shoot();
        [-0.6, 0.0, 0.6].map(|x| at(&picture, x, 0.0)[0])
    };
    assert_near(levels(ToneMapping::None, 1.0), [128, 255, 255]);
    assert_near(levels(ToneMapping::None, 0.216), [61, 128, 211]);
    assert_near(levels(ToneMapping::Neutral, 1.0), [128, 243, 253]);
    assert_near(levels(ToneMapping::Filmic, 1.0), [130, 224, 248]);
}

#[test]
fn neutral_tone_mapping_keeps_a_pure_colour_pure_until_it_glares() {
    let mut studio = Studio::plain();
    studio.effects.tone_mapping = ToneMapping::Neutral;
    let id = studio.add(card(unlit(RED)), [0.0; 3], 1.0);
    assert_near(middle(&studio.shoot()), [243, 0, 0]);
    studio.scene.set_tint(id, Color::WHITE.scaled(20.0));
    assert!(middle(&studio.shoot())[1] > 200);
}
