//! Each effect on the whole picture, against the same picture without it.

use std::collections::HashSet;

use floptle_render::glam::{DVec3, Quat, Vec3};
use floptle_render::*;

use crate::studio::*;

/// The picture before and after a change to the effects.
fn before_and_after(studio: &mut Studio, change: impl FnOnce(&mut Effects)) -> [Picture; 2] {
    let before = studio.shoot();
    change(&mut studio.effects);
    [before, studio.shoot()]
}

fn white_square() -> (Studio, ObjectId) {
    let mut studio = Studio::plain();
    let id = studio.add(card(unlit(Color::WHITE)), [0.0; 3], 1.0);
    (studio, id)
}

fn is_grey(pixel: [u8; 4]) -> bool {
    (10..245).contains(&pixel[0])
}

/// How many pixels of a row, or of part of it, are neither black nor white.
fn blurred(picture: &Picture, row: u32, columns: std::ops::Range<u32>) -> usize {
    columns.filter(|&x| is_grey(picture.pixel(x, row))).count()
}

#[test]
fn bloom_spreads_only_light_above_its_threshold() {
    let mut studio = Studio::plain();
    let id = studio.add(card(unlit(RED)), [0.0; 3], 0.2);
    let [off, dim] =
        before_and_after(&mut studio, |effects| effects.bloom = Some(Bloom::default()));
    assert_eq!(off, dim);
    studio.scene.set_tint(id, Color::WHITE.scaled(8.0));
    let glowing = studio.shoot();
    let [near, further] = [0.15, 0.35].map(|x| at(&glowing, x, 0.0));
    assert!(near[0] > further[0] && further[0] > 10 && near[1] == 0, "{near:?}, {further:?}");
}

#[test]
fn a_vignette_darkens_the_corners_alone() {
    let mut studio = Studio::plain();
    studio.scene.environment.sky = Sky::Color(Color::WHITE);
    let [off, on] = before_and_after(&mut studio, |effects| effects.vignette = 0.8);
    assert!(off.pixel(0, 0)[0] == 255 && on.pixel(0, 0)[0] < 140 && middle(&on)[0] == 255);
}

#[test]
fn depth_of_field_blurs_all_but_what_is_in_focus() {
    let mut studio = Studio::plain();
    studio.add(card(unlit(Color::WHITE)), [-0.5, 0.0, 0.0], 0.5);
    studio.add(card(unlit(Color::WHITE)), [0.5, 0.0, -20.0], 0.5);
    let settings = DepthOfField { focus: 4.0, range: 1.0, blur: 0.04 };
    let [off, on] =
        before_and_after(&mut studio, |effects| effects.depth_of_field = Some(settings));
    assert_eq!((blurred(&off, MIDDLE, 0..SIDE), blurred(&on, MIDDLE, 0..MIDDLE)), (0, 0));
    assert!(blurred(&on, MIDDLE, MIDDLE..SIDE) >= 8);
}

#[test]
fn motion_blur_smears_along_the_cameras_movement() {
    let (mut studio, _) = white_square();
    let earlier = Camera { position: studio.camera.position + DVec3::X * 0.125, ..studio.camera };
    let [off, on] =
        before_and_after(&mut studio, |effects| effects.motion_blur_from = Some(earlier));
    assert_eq!(blurred(&off, MIDDLE, 0..SIDE), 0);
    assert!((10..=16).contains(&blurred(&on, MIDDLE, 0..SIDE)), "two edges move six pixels each");
    assert!((0..SIDE).all(|y| !is_grey(on.pixel(MIDDLE, y))));
}

#[test]
fn fxaa_softens_slanted_edges_and_leaves_straight_ones() {
    let (mut studio, id) = white_square();
    let [_, straight] = before_and_after(&mut studio, |effects| effects.fxaa = true);
    assert_eq!(blurred(&straight, MIDDLE, 0..SIDE), 0);
    studio.scene.set_transform(id, DVec3::ZERO, Quat::from_rotation_z(0.2), Vec3::ONE);
    let [on, off] = before_and_after(&mut studio, |effects| effects.fxaa = false);
    assert!(count(&off, is_grey) == 0 && count(&on, is_grey) > 100);
    assert!(changed(&off, &on, 0) < 0.06);
}

#[test]
fn a_palette_allows_only_its_colours_and_dithers_between_them() {
    let mut studio = Studio::plain();
    studio.scene.environment.sky = Sky::Color(Color::srgb(0.25, 0.25, 0.25));
    studio.add(card(unlit(Color::srgb(0.9, 0.1, 0.1))), [0.0; 3], 1.0);
    let mut whites = |dither| {
        let palette = Palette { colors: vec![Color::BLACK, Color::WHITE, RED], dither };
        studio.effects.palette = Some(palette);
        let picture = studio.shoot();
        let allowed = HashSet::from([[0, 0, 0, 255], [255; 4], [255, 0, 0, 255]]);
        assert!(pixels(&picture).all(|pixel| allowed.contains(&pixel)));
        assert!(count(&picture, |pixel| pixel == [255, 0, 0, 255]) > 1000);
        (0..16).filter(|at| picture.pixel(at % 4, at / 4) != [0, 0, 0, 255]).count()
    };
    assert_eq!((whites(0.0), whites(1.0)), (0, 4));
    assert_eq!(Palette::levels(3).colors.len(), 27);
}

#[test]
fn ambient_occlusion_darkens_a_crease_but_not_open_ground() {
    let mut studio = Studio::plain();
    studio.camera = Camera::looking_at(DVec3::new(0.0, 1.5, 1.5), DVec3::ZERO);
    studio.add(Model::shape(Shape::Plane, unlit(Color::WHITE)), [0.0; 3], 20.0);
    studio.add(card(unlit(Color::WHITE)), [0.0; 3], 20.0);
    let [off, on] = before_and_after(&mut studio, |effects| {
        effects.ambient_occlusion = Some(Default::default())
    });
    assert!(middle(&off)[0] == 255 && middle(&on)[0] < 225, "{:?}", middle(&on));
    assert_near(at(&on, 0.0, -0.9), [255; 3]);
    assert_near(at(&on, -1.0, 0.9), [255; 3]);
}

#[test]
fn an_outline_surrounds_only_the_chosen_object() {
    let mut studio = Studio::plain();
    let model = std::sync::Arc::new(card(unlit(BLUE)));
    let [chosen, _] = [-0.5, 0.5].map(|x| studio.add(model.clone(), [x, 0.0, 0.0], 0.5));
    let plain = studio.shoot();
    studio.scene.set_outline(chosen, Some(GREEN));
    let picture = studio.shoot();
    let green: Vec<_> =
        (0..SIDE).filter(|&x| picture.pixel(x, MIDDLE) == [0, 255, 0, 255]).collect();
    assert_eq!(green, [10, 11, 36, 37]);
    studio.scene.set_outline(chosen, None);
    assert_eq!(studio.shoot(), plain);
}

#[test]
fn the_grid_rules_the_ground_behind_objects_anywhere_in_the_world() {
    let [near, far] = [0.0, 1e9].map(|x| {
        let mut studio = Studio::plain();
        let over = DVec3::new(x + 0.01, 0.0, 0.01);
        studio.camera = Camera {
            projection: studio.camera.projection,
            ..Camera::looking_at(over + DVec3::Y, over)
        };
        studio.add(Model::shape(Shape::Box, unlit(BLUE)), [x + 0.5, 0.2, 0.0], 0.2);
        let grid = Grid { spacing: 0.5, color: Color::WHITE, ..Grid::default() };
        let [off, on] = before_and_after(&mut studio, |effects| effects.grid = Some(grid));
        assert!((0.04..0.3).contains(&changed(&off, &on, 30)));
        on
    });
    let [strong, fine, between] = [-0.01, -0.51, -0.25].map(|x| at(&near, x, 0.25)[0]);
    assert!(strong > fine && fine > 100 && between == 0, "{strong}, {fine}, {between}");
    assert_eq!(at(&near, 0.49, 0.01), [0, 0, 255]);
    assert!(changed(&near, &far, 4) < 0.001);
}

#[test]
fn a_games_own_effect_runs_with_its_parameters_and_a_faulty_one_is_named() {
    let (mut studio, _) = white_square();
    let wgsl = "fn effect(uv: vec2f) -> vec4f {
        return source_at(uv) * params[3] + vec4f(0.0, f32(depth_at(uv) == 0.0) * view.time, 0.0, 0.0);
    }";
    let params = [[0.0; 4], [0.0; 4], [0.0; 4], [1.0, 0.0, 0.0, 1.0]];
    let effect = CustomEffect { name: "tint.wgsl".into(), wgsl: wgsl.into(), params };
    effect.check().unwrap();
    (studio.effects.custom, studio.scene.time) = (Some(effect.clone()), 1.0);
    let picture = studio.shoot();
    assert_eq!([middle(&picture), at(&picture, 0.9, 0.9)], [[255, 0, 0], [0, 255, 0]]);

    studio.effects.custom =
        Some(CustomEffect { wgsl: wgsl.replace("params", "parms").into(), ..effect });
    let error = studio.frame().unwrap_err().to_string();
    assert!(error.starts_with("tint.wgsl:2:") && error.contains("parms"), "{error}");
}

#[test]
fn an_effect_that_the_renderer_cannot_supply_is_refused_at_its_own_line() {
    let mut studio = Studio::plain();
    let effect = |line: &str| {
        let wgsl = format!("fn effect(uv: vec2f) -> vec4f {{ return vec4f(k); }}\n{line}");
        CustomEffect { name: "e.wgsl".into(), wgsl: wgsl.into(), params: Default::default() }
    };
    for line in [
        "@group(2) @binding(0) var<uniform> k: f32;",
        "@group(1) @binding(1) var<uniform> k: f32;",
        "override k: f32;",
        "const k = 1.0; fn far() -> f32 { return textureSample(scene_depth, smooth_sampler, vec2f()); }",
    ] {
        assert_eq!(effect(line).check().unwrap_err().first().line, 2, "{line}");
        studio.effects.custom = Some(effect(line));
        assert!(matches!(studio.frame(), Err(DrawError::Shader(error)) if error.line == 2));
    }
    studio.effects.custom = Some(effect("const PI = 3.14159; override k = PI;"));
    assert_eq!(middle(&studio.shoot()), [255; 3]);
}

#[test]
fn a_pass_that_stops_for_a_moment_keeps_its_target() {
    let mut studio = Studio::plain();
    let mut held_with = |blur_from, frames| {
        studio.effects.motion_blur_from = blur_from;
        (0..frames).for_each(|_| assert!(studio.frame().is_ok()));
        studio.renderer.memory().targets
    };
    let (at_rest, moving) = (held_with(None, 1), held_with(Some(Camera::default()), 1));
    assert!(moving > at_rest);
    assert_eq!([held_with(None, 9), held_with(None, 120)], [moving, at_rest]);
}

#[test]
fn every_effect_works_with_every_other_at_any_size() {
    for (width, height) in [(1, 1), (640, 360)] {
        let mut studio = crate::extras::showcase(width, height);
        let before = studio.shoot();
        studio.effects = Effects {
            depth_prepass: true,
            grid: Some(Grid::default()),
            ambient_occlusion: Some(AmbientOcclusion::default()),
            depth_of_field: Some(DepthOfField { range: 2.0, ..DepthOfField::default() }),
            bloom: Some(Bloom::default()),
            vignette: 0.5,
            fxaa: true,
            ..Effects::default()
        };
        studio.shoot();
        studio.effects.retro_height = Some(120);
        studio.effects.palette = Some(Palette::levels(5));
        studio.effects.motion_blur_from =
            Some(Camera { position: studio.camera.position * 1.03, ..studio.camera });
        let after = studio.shoot();
        assert!(width == 1 || (0.02..0.4).contains(&changed(&before, &after, 48)));
    }
}
