//! What a shadow's edge is like, at any scale and from any camera.

use floptle_render::glam::{DVec3, Quat, Vec3};
use floptle_render::*;

use crate::lamps::{block, matte};
use crate::studio::*;

/// A post and a ball on a floor, `scale` times their usual size, with the default shadows.
fn yard(scale: f32, light: Light) -> (Studio, [ObjectId; 2]) {
    let (mut studio, size) = (Studio::daylight(192, 128), f64::from(scale));
    studio.scene.environment.sky = Sky::Color(Color::BLACK);
    studio.light_only_with(light);
    studio.add(Model::shape(Shape::Plane, matte()), [0.0; 3], 12.0 * scale);
    let post = studio.add(block(), [0.0, 0.5 * size, 0.0], scale);
    let ball = studio.add(Model::shape(Shape::Sphere, matte()), [-2.0 * size, size, 0.0], scale);
    let camera = Camera::looking_at(DVec3::new(1.0, 4.0, 4.0) * size, DVec3::ZERO);
    studio.camera = Camera { near: 0.05 * scale, ..camera };
    (studio, [post, ball])
}

fn lights(scale: f32, height: f32) -> [Light; 3] {
    let from = Vec3::new(-1.0, height, -2.0) * 2.0;
    let (power, range) = (40.0 * scale * scale, 40.0 * scale);
    let point = Light::point((from * scale).into(), Color::WHITE, power, range).with_shadows();
    let kind = LightKind::Spot { range, inner_angle: 0.8, outer_angle: 0.9 };
    [Light::sun(-from, Color::WHITE, 1.0), point, Light { kind, direction: -from, ..point }]
}

#[test]
fn shadows_look_the_same_at_any_scale() {
    for kind in 0..3 {
        let [small, usual, large] =
            [0.001, 1.0, 1000.0].map(|scale| yard(scale, lights(scale, 2.0)[kind]).0.shoot());
        let (mut bare, _) = yard(1.0, lights(1.0, 2.0)[kind]);
        bare.effects.shadows = None;
        assert!(changed(&usual, &bare.shoot(), 80) > 0.02, "light {kind}");
        for other in [small, large] {
            assert!(changed(&usual, &other, 80) < 0.004, "light {kind}");
        }
    }
}

#[test]
fn a_floor_does_not_shade_itself_under_a_high_or_a_low_light() {
    for (scale, height) in [(0.001, 0.3), (1.0, 0.3), (1.0, 1.0), (1.0, 9.0), (1000.0, 0.5)] {
        for light in lights(scale, height) {
            let (mut studio, things) = yard(scale, light);
            things.into_iter().for_each(|id| studio.scene.remove(id));
            let shadowed = studio.shoot();
            studio.effects.shadows = None;
            assert_eq!(changed(&shadowed, &studio.shoot(), 2), 0.0, "{scale} {light:?}");
        }
    }
}

#[test]
fn a_normal_map_brings_no_acne() {
    let mut studio = Studio::over_a_floor();
    studio.scene.lights[0].direction = Vec3::new(3.0, -1.0, 0.0);
    let bent = surface("", "result.normal = view.to_sun;");
    let id = studio.add(Model::shape(Shape::Plane, matte()), [0.0, 0.1, 0.0], 3.0);
    studio.scene.set_material(id, 0, Some(&shaded(matte(), bent)));
    assert_eq!(count(&studio.shoot(), |pixel| pixel[0] < 240), 0);
}

#[test]
fn a_shadow_starts_at_its_casters_foot_and_has_a_soft_edge() {
    let rays = Vec3::new(1.0, -1.0, 0.0);
    let lamp = Light::point((rays * -3.0).into(), Color::WHITE, 18.0, 99.0).with_shadows();
    for light in [Light::sun(rays, Color::WHITE, 1.0), lamp] {
        let mut studio = Studio::over_a_floor();
        studio.light_only_with(light);
        let fence = studio.add(card(matte()), [0.0; 3], 1.0);
        studio.scene.set_transform(
            fence,
            DVec3::ZERO,
            Quat::from_rotation_y(std::f32::consts::FRAC_PI_2),
            Vec3::ONE,
        );
        let picture = studio.shoot();
        assert!(at(&picture, -0.03, 0.0)[0] > 190 && at(&picture, 0.05, 0.0)[0] < 20, "{light:?}");

        studio.camera.projection = Projection::Orthographic { height: 2.0 };
        studio.effects.shadows = Some(Shadows { distance: 6.0, resolution: 128 });
        let picture = studio.shoot();
        let is_part_lit = |y: &u32| (20..180).contains(&picture.pixel(MIDDLE + 12, *y)[0]);
        assert!((0..MIDDLE).filter(is_part_lit).count() >= 3, "{light:?}");
    }
}

#[test]
fn the_suns_shadow_holds_still_as_the_camera_moves() {
    let mut studio = Studio::over_a_floor();
    studio.effects.shadows = Some(Shadows { distance: 0.0, resolution: 128 });
    let post = studio.add(block(), [0.0; 3], 1.0);
    studio.scene.set_transform(post, DVec3::Y, Quat::from_rotation_y(0.4), Vec3::splat(0.4));
    let first = studio.shoot();
    // By whole pixels, which are no whole number of texels.
    for step in 1..5 {
        studio.camera.position += DVec3::new(2.0 / f64::from(SIDE), 0.37, 0.0);
        let moved = studio.shoot();
        let differs = |x, y| first.pixel(x + step, y)[0].abs_diff(moved.pixel(x, y)[0]) > 2;
        assert!(!(0..SIDE).any(|y| (0..SIDE - step).any(|x| differs(x, y))), "step {step}");
    }
}

#[test]
fn an_orthographic_view_has_its_shadows_from_any_distance() {
    for floor in [12.0, 5000.0] {
        let (mut studio, _) = yard(1.0, Light::DEFAULT_SUN);
        studio.add(Model::shape(Shape::Plane, matte()), [0.0, -0.1, 0.0], floor);
        let mut from = |distance: f64, shadows| {
            let camera = Camera::looking_at(DVec3::new(-0.6, 0.6, -0.6) * distance, DVec3::ZERO);
            let projection = Projection::Orthographic { height: 8.0 };
            (studio.camera, studio.effects.shadows) = (Camera { projection, ..camera }, shadows);
            studio.shoot()
        };
        let near = from(15.0, Some(Shadows::DEFAULT));
        assert!(changed(&near, &from(15.0, None), 80) > 0.005);
        for (distance, reach) in [(100.0, 0.0), (2000.0, 0.0), (100.0, 40.0)] {
            let far = from(distance, Some(Shadows { distance: reach, ..Shadows::DEFAULT }));
            assert!(changed(&near, &far, 40) < 0.001, "{floor} wide, from {distance}");
        }
    }
}
