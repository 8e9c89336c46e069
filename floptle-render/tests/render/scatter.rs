//! Many copies of one object.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use floptle_render::glam::{DAffine3, DQuat, DVec2, DVec3, Quat, Vec3};
use floptle_render::*;

use crate::studio::{RED, SIDE, Studio, card, changed, count, surface, unlit};

fn shoot(studio: &mut Studio) -> Picture {
    studio.scene.update_scatters(&[studio.camera]);
    studio.shoot()
}

fn item(at: u32) -> ScatterItem {
    let [x, z, turn, shade] = ScatterSpot::new(DVec2::ZERO, at.into()).random;
    ScatterItem {
        position: Vec3::new(x * 6.0 - 3.0, turn, z * 6.0 - 3.0).as_dvec3(),
        rotation: Quat::from_axis_angle(Vec3::new(x, 1.0, -z).normalize(), turn * 6.0),
        scale: 0.2 + shade * 0.3,
        tint: Color::linear(1.0, shade, 0.1),
    }
}

#[test]
fn items_look_and_cast_shadows_as_objects_would_however_far_from_the_origin() {
    let cube = Arc::new(Model::shape(Shape::Box, Material::default()));
    for (origin, mirror, alpha) in
        [(DVec3::ZERO, 1.0, 1.0), (DVec3::new(-3e9, 7e7, 1e9), -1.0, 1.0), (DVec3::ZERO, 1.0, 0.6)]
    {
        let matrix = DAffine3::from_scale_rotation_translation(
            DVec3::new(mirror, 1.0, 1.0) * 1.2,
            DQuat::from_rotation_y(1.0),
            origin,
        );
        let [objects, scattered] = [false, true].map(|is_scattered| {
            let mut studio = Studio::daylight(SIDE * 2, SIDE * 2);
            studio.camera = Camera::looking_at(origin + DVec3::new(0.0, 8.0, 5.0), origin);
            studio.add(
                Model::shape(Shape::Plane, Material::default()),
                (origin - DVec3::Y).into(),
                20.0,
            );
            let lamp = Light::point(origin + DVec3::Y * 3.0, Color::WHITE, 9.0, 9.0).with_shadows();
            studio.scene.lights = vec![Light::DEFAULT_SUN, lamp];
            for item in (0..if is_scattered { 1 } else { 70 }).map(item) {
                let id = studio.scene.add(&cube);
                let own = DAffine3::from_scale_rotation_translation(
                    DVec3::splat(item.scale.into()),
                    item.rotation.as_dquat(),
                    item.position,
                );
                studio.scene.set_matrix(id, &(matrix * own));
                studio.scene.set_tint(id, item.tint.with_alpha(alpha));
                if is_scattered {
                    // It is drawn once elsewhere, so its batches and its kept shadows must follow it.
                    studio.scene.set_scatter(id, Scatter::of_items(70, self::item));
                    shoot(&mut studio);
                    studio.scene.set_matrix(id, &matrix);
                    studio.scene.set_tint(id, Color::WHITE.with_alpha(alpha));
                }
            }
            shoot(&mut studio)
        });
        assert!(
            changed(&objects, &scattered, 12) < if alpha < 1.0 { 0.03 } else { 0.002 },
            "at {origin}"
        );
    }
}

fn meadow(
    studio: &mut Studio,
    rule: impl Fn(DVec2) -> bool + Send + Sync + 'static,
) -> (ObjectId, Scatter) {
    let blade = Material { double_sided: true, ..unlit(RED) };
    let id = studio.add(card(blade), [0.0; 3], 1.0);
    let scatter = Scatter::by_rule(DVec2::splat(1e6), 4.0, 1, move |spot| {
        let item = ScatterItem::at(DVec3::new(spot.place.x, 0.0, spot.place.y));
        rule(spot.place).then_some(ScatterItem {
            scale: 0.2,
            rotation: Quat::from_rotation_x(1.57),
            ..item
        })
    });
    (id, scatter.within(10.0, 60.0))
}

#[test]
fn a_rule_fills_the_ground_evenly_thins_with_distance_and_holds_level_memory() {
    let mut studio = Studio::daylight(SIDE * 2, SIDE * 2);
    studio.effects.shadows = None;
    let (id, scatter) = meadow(&mut studio, |_| true);
    studio.scene.set_scatter(id, scatter);
    let cover = |studio: &mut Studio, height: f64| {
        studio.camera = Camera::looking_at(DVec3::new(500.0, height, 0.01), DVec3::X * 500.0);
        studio.camera.projection = Projection::Perspective { fov_y: 6.0 / height as f32 };
        let picture = shoot(studio);
        count(&picture, |it| it[0] > 200 && it[1] < 128) as f64 / f64::from(SIDE * SIDE * 4)
    };
    let first = (cover(&mut studio, 8.0), studio.read());
    assert!((0.13..0.17).contains(&first.0), "{}", first.0);
    assert!((0.015..0.045).contains(&cover(&mut studio, 25.0)));
    assert_eq!(cover(&mut studio, 61.0), 0.0);

    let mut sizes = Vec::new();
    for step in 0..60 {
        let eye = DVec3::new(f64::from(step) * 11.0, 2.0, 0.0);
        studio.camera = Camera::looking_at(eye, eye + DVec3::X);
        studio.scene.update_scatters(&[studio.camera]);
        let stats = studio.frame().unwrap();
        // A sixth of the circle has 7,500 spots.
        assert!((1000..16_000).contains(&stats.triangles) && stats.draw_calls < 6, "{stats:?}");
        sizes.push(studio.renderer.memory().buffers);
    }
    assert_eq!(sizes[20], sizes[59]);
    cover(&mut studio, 8.0);
    assert!(studio.read() == first.1);

    studio.camera.projection = Projection::Orthographic { height: 6.0 };
    studio.camera.position.y = 900.0;
    assert!(count(&shoot(&mut studio), |it| it[0] > 200 && it[1] < 128) > 4000);
}

#[test]
fn a_change_remakes_only_its_area_and_each_item_has_its_own_origin() {
    let mut studio = Studio::daylight(SIDE, SIDE);
    studio.camera = Camera::looking_at(DVec3::new(0.0, 8.0, 0.01), DVec3::ZERO);
    let is_red = |it: [u8; 4]| it[0] > 200 && it[1] < 128;
    let (id, scatter) = meadow(&mut studio, |_| true);
    studio.scene.set_scatter(id, scatter);
    let whole = count(&shoot(&mut studio), is_red);
    (0..20).for_each(|_| drop(shoot(&mut studio)));
    let (spare, mown) =
        meadow(&mut studio, |place| !(0.0..6.0).contains(&place.x) || place.y.abs() > 6.0);
    studio.scene.remove(spare);
    studio.frame().unwrap();
    studio.scene.change_scatter(id, mown, &[[DVec2::new(0.0, -6.0), DVec2::splat(6.0)]]);
    studio.scene.update_scatters(&[studio.camera]);
    assert!(studio.frame().unwrap().scene_bytes < 150_000);
    assert!((0.4..0.6).contains(&(count(&studio.read(), is_red) as f64 / whole as f64)));

    let material = MaterialHandle::new(Material { double_sided: true, ..unlit(RED) });
    material.set_shading(Some(surface(
        "struct Params { edge: f32 }",
        "result.alpha = step(params.edge, input.origin.z);",
    )));
    studio.scene.set_material(id, 0, Some(&material));
    studio.scene.set_param(id, "edge", 0.0).unwrap();
    assert!((0.15..0.35).contains(&(count(&shoot(&mut studio), is_red) as f64 / whole as f64)));
    studio.scene.clear_scatter(id);
    shoot(&mut studio);
    assert_eq!(studio.renderer.stats().objects, 1);
}

#[test]
fn a_rule_is_asked_only_about_its_rectangle_and_what_would_show() {
    let spots = |size: DVec2, density, [near, far]: [f32; 2]| {
        let (mut scene, asked) = (Scene::new(), Arc::new(AtomicU32::new(0)));
        let (stone, counter) =
            (scene.add(&Model::shape(Shape::Box, Material::default()).into()), asked.clone());
        let barren = Scatter::by_rule(size, density, 1, move |spot| {
            assert!(spot.place.abs().cmple(size / 2.0).all());
            counter.fetch_add(1, Ordering::Relaxed);
            None
        });
        scene.set_scatter(stone, barren.within(near, far));
        scene.update_scatters(&[Camera::default()]);
        asked.load(Ordering::Relaxed)
    };
    assert_eq!(spots(DVec2::splat(2.5), 1600.0, [3e3, 12e3]), 10_000);
    assert_eq!(spots(DVec2::new(100.0, 0.125), 800.0, [1e6, 1e6]), 10_000);
    assert!(spots(DVec2::splat(1e4), 100.0, [1.0, 1e3]) < 10_000_000);
}
