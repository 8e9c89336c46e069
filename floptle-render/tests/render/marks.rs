//! Decals, billboards, trails, and particles that are models.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use floptle_render::glam::{DVec3, Quat, Vec3};
use floptle_render::*;

use crate::studio::*;

const BLACK: [u8; 3] = [0; 3];

#[test]
fn a_decal_wraps_what_faces_it_within_its_box_the_right_way_up() {
    let mut studio = Studio::plain();
    studio.add(card(unlit(BLUE)), [0.0, 0.0, -0.2], 2.0);
    studio.add(Model::shape(Shape::Sphere, unlit(BLUE)), [0.4, 0.4, -0.1], 0.5);
    studio.add(card(unlit(BLUE)), [-0.4, 0.4, 1.0], 0.3);
    let red_over_green = [[255, 0, 0, 255], [255, 0, 0, 255], [0, 255, 0, 255], [0, 255, 0, 255]];
    let image =
        Some(Image::Picture(Arc::new(Picture::new(1, 4, red_over_green.concat()).unwrap())));
    let size = Vec3::new(1.4, 1.4, 1.0);
    studio.scene.decals.push(Decal { image, size, unlit: true, ..Decal::default() });
    let points = [[0.0, 0.5], [0.4, 0.4], [0.0, -0.5], [-0.4, 0.4], [0.85, 0.0]];
    let (red, blue) = ([255, 0, 0], [0, 0, 255]);
    // The second camera is inside the box.
    for (z, hidden) in [(4.0, blue), (0.4, red)] {
        studio.camera.position.z = z;
        let picture = studio.shoot();
        assert_eq!(points.map(|[x, y]| at(&picture, x, y)), [red, red, [0, 255, 0], hidden, blue]);
    }
    studio.scene.decals[0].rotation = Quat::from_rotation_y(FRAC_PI_2 * 2.0);
    assert_eq!(count(&studio.shoot(), |it| it[2] < 255), 0);
}

#[test]
fn decals_are_lit_and_shadowed_as_the_floor_is_and_share_a_draw() {
    let mut studio = Studio::over_a_floor();
    studio.add(Model::shape(Shape::Box, Material::default()), [0.0, 1.0, 0.0], 0.3);
    let (bare, draws) = (studio.shoot(), studio.renderer.stats().draw_calls);
    let (rotation, size) = (Quat::from_rotation_x(-FRAC_PI_2), Vec3::new(3.0, 3.0, 0.2));
    let white =
        Decal { rotation, size, roughness: Material::default().roughness, ..Decal::default() };
    studio.scene.decals = vec![white; 20];
    assert!(changed(&bare, &studio.shoot(), 6) < 0.01);
    assert_eq!(studio.renderer.stats().draw_calls, draws + 1);
    studio.scene.decals[19].color = RED;
    let picture = studio.shoot();
    let [lit, shaded] = [-0.5, 0.5].map(|x| at(&picture, x, 0.0));
    assert!(lit[0] > 200 && lit[1] < 60 && shaded[0] < 20, "{lit:?} {shaded:?}");
}

#[test]
fn a_billboard_faces_each_camera_and_an_upright_one_does_not_lean() {
    let mut studio = Studio::plain();
    let id = studio.add(card(unlit(RED)), [0.0; 3], 1.0);
    let mut area = |billboard, eye: DVec3| {
        studio.scene.set_billboard(id, billboard);
        studio.camera =
            Camera { projection: studio.camera.projection, ..Camera::looking_at(eye, DVec3::ZERO) };
        count(&studio.shoot(), |it| it[0] > 0) as f32 / (MIDDLE * MIDDLE) as f32
    };
    let above = DVec3::new(0.0, 3_f64.sqrt(), -1.0);
    let (full, upright) = (Some(Billboard::Full), Some(Billboard::Upright));
    assert_eq!([area(full, above), area(upright, DVec3::X), area(upright, above)], [1.0, 1.0, 0.5]);
    assert_eq!(area(None, above), 0.0);
}

#[test]
fn a_trail_is_one_unbroken_ribbon_that_fades_from_its_head() {
    let mut studio = Studio::plain();
    let (speed, lifetime, colors) = ([0.0; 2], [1.0; 2], vec![RED, Color::BLACK]);
    let mut trail =
        Emitter { rate: 4.0, speed, lifetime, colors, is_trail: true, ..Emitter::default() };
    for [x, y] in [[-0.8, 0.0], [0.0, 0.0], [0.0, 0.0], [0.0, 0.8]] {
        trail.position = DVec3::new(x, y, 0.0);
        trail.advance(0.25);
    }
    // Squares are drawn beside it, from the same list.
    let mut dot =
        Emitter { position: DVec3::new(0.6, -0.6, 1.0), colors: vec![GREEN], ..Emitter::default() };
    dot.burst(1);
    studio.scene.emitters = vec![dot, trail];
    let picture = studio.shoot();
    let along =
        [[-0.6, 0.0], [-0.3, 0.0], [0.0, 0.3], [0.0, 0.6]].map(|[x, y]| at(&picture, x, y)[0]);
    assert!(along[0] > 100 && along.is_sorted(), "{along:?}");
    assert_eq!([at(&picture, -0.4, 0.15), at(&picture, 0.3, 0.0)], [BLACK; 2]);
    assert!(at(&picture, 0.6, -0.6)[1] > 240);
}

#[test]
fn particles_that_are_models_are_one_draw_and_leave_with_their_lives() {
    let (mut studio, mut objects) = (Studio::plain(), ModelParticles::default());
    let model = Arc::new(Model::shape(Shape::Box, unlit(Color::WHITE)));
    let mut rubble =
        Emitter { rate: 0.0, spread: 3.0, spin: 4.0, colors: vec![RED], ..Emitter::default() };
    rubble.burst(30);
    rubble.advance(0.4);
    objects.show(&mut studio.scene, &rubble, &model);
    assert!(count(&studio.shoot(), |it| it == [255, 0, 0, 255]) > 1500);
    assert_eq!((studio.scene.len(), studio.renderer.stats().draw_calls), (30, 2));
    rubble.advance(2.0);
    objects.show(&mut studio.scene, &rubble, &model);
    assert!(studio.scene.is_empty());
}
