//! What a scene holds besides meshes: solids, particles, sprites and lines.

use std::sync::Arc;

use floptle_render::glam::{DVec2, DVec3, Quat, Vec2, Vec3};
use floptle_render::*;

use crate::studio::*;

/// Some of everything.
pub(crate) fn showcase(width: u32, height: u32) -> Studio {
    let mut studio = Studio::daylight(width, height);
    studio.camera = Camera::looking_at(DVec3::new(1.0, 2.0, 4.5), DVec3::Y * 0.6);
    let paint = |r, g, b| Material { base_color: Color::srgb(r, g, b), ..Material::default() };
    studio.add(Model::shape(Shape::Plane, paint(0.5, 0.65, 0.4)), [0.0; 3], 7.0);
    let chosen = studio.add(Model::shape(Shape::Box, paint(0.8, 0.5, 0.3)), [-2.0, 0.5, 0.0], 1.0);
    studio.scene.set_outline(chosen, Some(Color::srgb(1.0, 0.9, 0.0)));
    let gold = Material { metallic: 1.0, roughness: 0.25, ..paint(1.0, 0.8, 0.3) };
    studio.add(Model::shape(Shape::Sphere, gold), [2.2, 0.5, 0.3], 1.0);
    let lamp = Material { emissive: Color::linear(1.0, 4.0, 9.0), ..Material::default() };
    studio.add(Model::shape(Shape::Cylinder, lamp), [1.4, 0.15, 1.6], 0.3);

    let scene = &mut studio.scene;
    let block = SolidShape::Box { size: Vec3::ONE, rounding: 0.1 };
    let ring = SolidShape::Torus { radius: 0.4, thickness: 0.12 };
    let (melted, rotation) =
        (Solid { blend: 0.3, ..ball([0.4, 1.1, 0.0], 0.4) }, Quat::from_rotation_x(1.0));
    scene.solids = vec![
        Solid { color: Color::srgb(0.9, 0.2, 0.2), ..Solid::new(block, DVec3::Y * 0.5) },
        Solid { color: Color::srgb(0.2, 0.4, 1.0), ..melted },
        Solid { subtract: true, blend: 0.08, ..ball([0.0, 0.5, 0.5], 0.3) },
        Solid { rotation, ..Solid::new(ring, DVec3::new(-0.9, 0.5, 1.5)) },
    ];
    let colors = vec![Color::linear(3.0, 1.5, 0.3), Color::linear(1.0, 0.1, 0.0).with_alpha(0.0)];
    let position = DVec3::new(-2.0, 1.0, 0.0);
    let mut fire = Emitter { position, colors, rate: 90.0, additive: true, ..Emitter::default() };
    (0..90).for_each(|_| fire.advance(1.0 / 60.0));
    scene.emitters.push(fire);
    scene.lines.push(Line::new(DVec3::new(3.0, 0.0, -3.0), DVec3::new(0.0, 0.0, 9.0), BLUE));
    let picture = Some(Arc::new(Picture::checker()));
    scene.layer_2d.sprites.push(Sprite {
        picture,
        position: DVec3::new(2.0, 1.0, -2.0),
        ..Sprite::default()
    });
    let panel = BoxStyle {
        fill: Color::BLACK.with_alpha(0.8),
        radius: 8.0,
        border: 2.0,
        border_color: Color::WHITE,
        ..BoxStyle::default()
    };
    scene.ui.rect(Rect::new(330.0, 8.0, 300.0, 64.0), &panel);
    let style = TextStyle { size: 18.0, wrap: Some(280.0), ..TextStyle::default() };
    scene.ui.text(
        Vec2::new(340.0, 16.0),
        "Score: 1,234 — the quick brown fox jumps over the lazy dog!",
        &style,
    );
    studio
}

fn ball(position: [f64; 3], radius: f32) -> Solid {
    Solid::new(SolidShape::Sphere { radius }, position.into())
}

#[test]
fn a_traced_ball_looks_like_a_mesh_ball_and_casts_the_same_shadow() {
    let material = Material { roughness: 0.5, ..Material::default() };
    for projection in [Camera::default().projection, Projection::Orthographic { height: 4.0 }] {
        let mut studio = Studio::daylight(SIDE, SIDE);
        studio.camera =
            Camera { projection, ..Camera::looking_at(DVec3::new(0.0, 3.0, 2.0), DVec3::ZERO) };
        studio.effects.shadows = Some(Shadows { distance: 10.0, resolution: 512 });
        studio.effects.msaa = false;
        studio.add(
            Model::shape(Shape::Plane, Material { base_color: GREEN, ..Material::default() }),
            [0.0; 3],
            9.0,
        );
        let empty = studio.shoot();
        studio.scene.solids.push(ball([0.0, 1.0, 0.0], 0.7));
        let traced = studio.shoot();
        studio.scene.solids.clear();
        studio.add(Model::shape(Shape::Sphere, material.clone()), [0.0, 1.0, 0.0], 1.4);
        assert!(changed(&empty, &traced, 24) > 0.1 && changed(&traced, &studio.shoot(), 24) < 0.01);
    }
}

#[test]
fn solids_share_depth_with_meshes() {
    let mut studio = Studio::plain();
    studio.scene.solids.push(Solid { color: RED, ..ball([0.0; 3], 0.9) });
    studio.add(card(unlit(BLUE)), [0.0, 0.0, 0.7], 2.0);
    let picture = studio.shoot();
    assert!(at(&picture, 0.5, 0.0)[0] > 100 && at(&picture, 0.62, 0.0) == [0, 0, 255]);
}

#[test]
fn solids_melt_together_and_carve_each_other() {
    let mut studio = Studio::plain();
    studio.scene.solids = vec![
        Solid { color: RED, ..ball([-0.45, 0.0, 0.0], 0.4) },
        Solid { color: BLUE, ..ball([0.45, 0.0, 0.0], 0.4) },
    ];
    assert_eq!(middle(&studio.shoot()), [0; 3]);
    studio.scene.solids[1].blend = 0.5;
    let [red, _, blue] = middle(&studio.shoot());
    assert!(red > 80 && blue > 80, "the bridge has both colours");

    let drill = Solid::new(SolidShape::Capsule { height: 3.0, radius: 0.1 }, DVec3::X * -0.45);
    studio.scene.solids.push(Solid {
        rotation: Quat::from_rotation_x(1.571),
        subtract: true,
        ..drill
    });
    let picture = studio.shoot();
    assert!(at(&picture, -0.45, 0.0) == [0; 3] && at(&picture, -0.45, 0.2)[0] > 100);
}

#[test]
fn each_solid_shape_has_its_own_outline() {
    let mut studio = Studio::plain();
    for (shape, area) in [
        (SolidShape::Box { size: Vec3::new(1.0, 0.5, 1.0), rounding: 0.0 }, 0.5),
        (SolidShape::Capsule { height: 1.5, radius: 0.25 }, 0.696),
        (SolidShape::Torus { radius: 0.6, thickness: 0.1 }, 0.271),
    ] {
        studio.scene.solids = vec![Solid::new(shape, DVec3::ZERO)];
        let covered =
            count(&studio.shoot(), |pixel| pixel[0] > 0) as f32 / (MIDDLE * MIDDLE) as f32;
        assert!((covered - area).abs() < 0.04, "{shape:?} covers {covered}");
    }
}

/// One particle that crosses the view from left to right in a second.
fn one_particle() -> Emitter {
    let (position, direction) = (DVec3::NEG_X, Vec3::X);
    let (colors, sizes) = (vec![RED, GREEN, BLUE], vec![0.0, 0.8]);
    let still = Emitter {
        rate: 0.0,
        spread: 0.0,
        speed: [2.0; 2],
        lifetime: [1.0; 2],
        ..Emitter::default()
    };
    let mut emitter = Emitter { position, direction, colors, sizes, ..still };
    emitter.burst(1);
    emitter
}

#[test]
fn a_particle_moves_changes_colour_grows_and_dies() {
    let mut studio = Studio::plain();
    studio.scene.emitters.push(one_particle());
    let [quarter, half, _, end] = [(); 4].map(|()| {
        studio.scene.emitters[0].advance(0.25);
        studio.scene.emitters[0].position.y += 9.0;
        studio.shoot()
    });
    let [r, g, b] = at(&quarter, -0.5, 0.0);
    assert!(r > 170 && r == g && b == 0 && middle(&half)[1] > 250 && middle(&half)[0] == 0);
    let [small, large, none] =
        [quarter, half, end].map(|picture| count(&picture, |pixel| pixel[1] > 0));
    assert!(large > small * 3 && none == 0, "{small}, {large}, {none}");
}

#[test]
fn particles_cover_or_add_and_hide_behind_meshes() {
    let mut studio = Studio::plain();
    studio.scene.environment.sky = Sky::Color(RED);
    let mut emitter = Emitter { picture: Some(strip(&[[255; 4]]).picture), ..one_particle() };
    emitter.advance(0.5);
    studio.scene.emitters.push(emitter);
    assert_eq!(at(&studio.shoot(), 0.18, 0.18), [0, 255, 0]);
    studio.scene.emitters[0].additive = true;
    assert_eq!(middle(&studio.shoot()), [255, 255, 0]);
    studio.add(card(unlit(BLUE)), [0.0, 0.0, 1.0], 1.0);
    assert_eq!(middle(&studio.shoot()), [0, 0, 255]);
}

#[test]
fn an_emitter_keeps_its_rate_repeats_itself_and_stays_in_bounds() {
    let run = |seed, rate| {
        let mut emitter = Emitter {
            rate,
            lifetime: [9.0; 2],
            particles: Particles::seeded(seed),
            ..Emitter::default()
        };
        for seconds in [0.25, f32::NAN, 0.25, -1.0, 0.25, 0.25] {
            emitter.advance(seconds);
        }
        emitter.particles
    };
    assert_eq!((run(1, 10.0).len(), run(1, f32::MAX).len()), (10, Particles::MAX));
    assert!(run(1, 10.0) == run(1, 10.0) && run(1, 10.0) != run(2, 10.0));
}

#[test]
fn sprites_show_their_region_in_order_of_z() {
    let mut studio = Studio::plain();
    let picture =
        Some(strip(&[[255, 0, 0, 255], [0, 255, 0, 255], [0; 4], [0, 0, 255, 255]]).picture);
    let region = [Vec2::new(0.25, 0.0), Vec2::new(0.75, 1.0)];
    let front = Sprite {
        picture,
        region,
        filter: Filter::Nearest,
        position: DVec3::Z,
        ..Sprite::default()
    };
    studio.scene.layer_2d.sprites =
        vec![front, Sprite { color: BLUE, size: Vec2::splat(2.0), ..Sprite::default() }];
    let picture = studio.shoot();
    assert_eq!(
        [-0.49, -0.02, 0.02].map(|x| at(&picture, x, 0.0)),
        [[0, 255, 0], [0, 255, 0], [0, 0, 255]]
    );

    let front = &mut studio.scene.layer_2d.sprites[0];
    (front.rotation, front.filter) = (std::f32::consts::FRAC_PI_2, Filter::Linear);
    assert_eq!(
        at(&studio.shoot(), 0.3, -0.48),
        [0, 255, 0],
        "the red beside the region does not bleed in"
    );
}

#[test]
fn a_2d_light_fades_and_is_blocked_by_an_edge() {
    let mut studio = Studio::plain();
    let layer = &mut studio.scene.layer_2d;
    let sign = Sprite {
        position: DVec3::new(0.0, 0.9, 1.0),
        size: Vec2::splat(0.1),
        unlit: true,
        ..Sprite::default()
    };
    layer.sprites = vec![Sprite { size: Vec2::splat(2.0), ..Sprite::default() }, sign];
    layer.ambient = BLUE;
    layer.lights.push(Light2d { position: DVec2::ZERO, color: RED, range: 1.0, softness: 0.0 });
    layer.occluders.push([DVec2::new(0.25, 0.1), DVec2::new(0.25, -0.1)]);
    let hard = studio.shoot();
    assert_near(at(&hard, -0.5, 0.0), [139, 0, 255]);
    assert!(at(&hard, 0.2, 0.0)[0] > 190 && at(&hard, 0.5, 0.25)[0] > 100);
    assert_eq!(
        [at(&hard, 0.5, 0.17), at(&hard, -0.9, 0.9), at(&hard, 0.0, 0.9)],
        [[0, 0, 255], [0, 0, 255], [255; 3]]
    );
    studio.scene.layer_2d.lights[0].softness = 0.1;
    let soft = studio.shoot();
    assert!((30..110).contains(&at(&soft, 0.5, 0.17)[0]));
    studio.scene.layer_2d.occluders.push([DVec2::new(0.26, -0.1), DVec2::new(0.26, 0.1)]);
    assert_eq!(studio.shoot(), soft, "the back of a shape hides nothing more");
}

#[test]
fn a_white_shape_on_white_has_no_dark_fringe() {
    let mut studio = Studio::plain();
    studio.scene.environment.sky = Sky::Color(Color::WHITE);
    for repeats in [2, 256] {
        let picture = strip(&[[255; 4], [0; 4]].repeat(repeats)).picture;
        let shown = Some(Arc::clone(&picture));
        let position = DVec3::new(-0.5, -0.5, 0.0);
        studio.scene.layer_2d.sprites =
            vec![Sprite { picture: shown.clone(), position, ..Sprite::default() }];
        let mut emitter = Emitter { picture: shown, colors: Vec::new(), ..one_particle() };
        emitter.advance(0.75);
        studio.scene.emitters = vec![emitter];
        studio.scene.ui.image(Rect::new(0.0, 0.0, 40.0, 20.0), &picture, &BoxStyle::default());
        assert_eq!(count(&studio.shoot(), |pixel| pixel[0] < 252), 0, "{repeats}");
    }
}

#[test]
fn a_shrunken_frame_shows_little_of_its_neighbour() {
    let mut studio = Studio::plain();
    let sheet = strip(&[[[0, 0, 255, 255]; 300], [[255, 0, 0, 255]; 300]].concat()).picture;
    let (region, size) = ([Vec2::ZERO, Vec2::new(0.5, 1.0)], Vec2::splat(0.375));
    studio.scene.layer_2d.sprites =
        vec![Sprite { picture: Some(sheet), region, size, ..Sprite::default() }];
    let picture = studio.shoot();
    assert_eq!([count(&picture, |it| it[2] > 200), count(&picture, |it| it[0] > 60)], [18 * 18, 0]);
}

#[test]
fn solids_out_of_sight_give_way_to_those_in_it() {
    let mut studio = Studio::daylight(SIDE, SIDE);
    studio.scene.solids = vec![ball([0.0, 0.0, 8.0], 0.5); Solid::MAX_IN_VIEW];
    studio.scene.solids.push(Solid { color: RED, ..ball([0.0, 0.0, -5.0], 1.0) });
    let [red, green, _] = middle(&studio.shoot());
    assert!(red > 100 && green < 70, "{red} {green}");
}

#[test]
fn a_far_wall_is_found_by_rays_that_graze_the_floor() {
    let mut studio = Studio::daylight(16, 480);
    studio.camera = Camera::looking_at(DVec3::Y * 0.6, DVec3::new(0.0, 0.6, -60.0));
    studio.camera.projection = Projection::Perspective { fov_y: 0.35 };
    let block = |size: [f32; 3], at: [f64; 3]| {
        Solid::new(SolidShape::Box { size: size.into(), rounding: 0.0 }, at.into())
    };
    let wall = Solid { color: RED, ..block([9.0, 4.0, 0.2], [0.0, 2.0, -60.0]) };
    let [alone, on_floor] = [vec![wall], vec![wall, block([200.0, 1.0, 200.0], [0.0, -0.5, 0.0])]]
        .map(|solids| {
            studio.scene.solids = solids;
            count(&studio.shoot(), |pixel| pixel[0] / 2 > pixel[1]) / 16
        });
    assert!(alone > 80 && alone.abs_diff(on_floor) <= 4, "{alone} rows, and {on_floor}");
}

#[test]
fn a_line_keeps_its_width_behind_meshes_and_through_the_near_plane() {
    let mut studio = Studio::plain();
    studio.scene.lines.push(Line { width: 4.0, ..Line::new(DVec3::NEG_X, DVec3::X, GREEN) });
    studio.add(card(unlit(BLUE)), [0.0, 0.0, 1.0], 1.0);
    assert_eq!(count(&studio.shoot(), |pixel| pixel[1] > 250) as u32, 4 * SIDE / 2);

    studio.camera = Camera { position: DVec3::new(0.0, 1.0, -5.0), ..Camera::default() };
    studio.scene.lines = vec![
        Line::new(DVec3::Z * 99.0, DVec3::Z * -999.0, GREEN),
        Line::new(DVec3::Z, DVec3::ONE, RED),
    ];
    let picture = studio.shoot();
    assert!((90..=96).contains(&count(&picture, |pixel| pixel[1] > 250)));
    assert_eq!(count(&picture, |pixel| pixel[0] > 0), 0);
}
