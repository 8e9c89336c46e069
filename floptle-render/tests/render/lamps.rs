//! Crowds of points and spots, and their shadows.

use std::sync::Arc;

use floptle_render::glam::{DVec3, Quat, Vec2, Vec3};
use floptle_render::*;

use crate::studio::*;

pub(crate) fn matte() -> Material {
    Material { roughness: 1.0, ..Material::default() }
}

pub(crate) fn block() -> Arc<Model> {
    Arc::new(Model::shape(Shape::Box, matte()))
}

fn spot(position: DVec3, direction: Vec3, angle: f32, range: f32) -> Light {
    let kind = LightKind::Spot { range, inner_angle: angle * 0.9, outer_angle: angle };
    Light { kind, direction, ..Light::point(position, Color::WHITE, 1.0, range) }
}

/// [`Studio::over_a_floor`], under a lamp that is one unit above the middle.
fn under_a_lamp() -> Studio {
    let mut studio = Studio::over_a_floor();
    studio.light_only_with(Light::point(DVec3::Y, Color::WHITE, 1.0, 5.0).with_shadows());
    studio
}

fn is_dark(picture: &Picture, x: f32, y: f32) -> bool {
    at(picture, x, y)[0] < 20
}

fn redrawn(studio: &mut Studio) -> u32 {
    studio.frame().unwrap().lamp_shadow_maps
}

#[test]
fn a_thousand_and_twenty_four_lamps_all_shine() {
    let mut studio = Studio::over_a_floor();
    let places = (0..1024).map(|at| [at % 32, at / 32].map(|it| (it as f32 + 0.5) / 16.0 - 1.0));
    let lamp = |[x, y]: [f32; 2]| Light::point(Vec3::new(x, 0.02, -y).into(), GREEN, 4e-4, 0.04);
    studio.scene.lights = places.clone().map(lamp).collect();
    let picture = studio.shoot();
    assert_eq!(places.filter(|&[x, y]| at(&picture, x, y)[1] > 200).count(), 1024);
    assert_eq!(studio.renderer.stats().lights, 1024);
}

/// Each pixel is given what a plain loop over every light would give it.
const EVERY_LIGHT: &str = "
fn surface(input: SurfaceInput, base: Surface) -> Surface {
    var total = vec3f(0.0);
    for (var index = 0u; index < view.light_count; index++) {
        total += light_from(index, base, input.to_eye);
    }
    var result = base;
    result.color = total;
    return result;
}";

#[test]
fn clusters_lose_no_light_whatever_the_camera() {
    let mut seed = 7_u32;
    let mut random = move || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) as f32 / (1 << 23) as f32 - 1.0
    };
    let lamps = (0..150).map(|at| {
        let place = DVec3::from(Vec3::new(random() * 9.0, random() + 1.1, random() * 9.0));
        let (aim, range) = (Vec3::new(random(), -0.6, random()), 2.0 + random() * 1.5);
        match at % 50 {
            0 => Light::point(place, BLUE, 0.2, f32::INFINITY),
            1..25 => spot(place, aim, 0.9 + random() * 0.8, range * 2.0),
            _ => Light::point(place, RED, 0.4, range),
        }
    });
    let mut studio = Studio::plain();
    studio.light_only_with(Light::DEFAULT_SUN);
    studio.scene.lights = lamps.collect();
    let floor = studio.add(Model::shape(Shape::Plane, matte()), [0.0; 3], 20.0);
    let plainly = shaded(Material { unlit: true, ..matte() }, shading(EVERY_LIGHT));

    let among = Camera::looking_at(DVec3::new(1.0, 0.7, 2.0), DVec3::new(-3.0, 0.0, -4.0));
    let above = Camera::looking_at(DVec3::new(9.0, 30.0, 9.0), DVec3::ZERO);
    let (projection, shift) = (Projection::Orthographic { height: 9.0 }, Vec2::new(0.7, -0.4));
    let cameras = [
        among,
        above,
        Camera { shift, ..among },
        Camera { projection: Projection::Perspective { fov_y: 2.6 }, ..among },
        Camera { projection, shift, ..above },
        Camera { projection, near: -20.0, ..among },
        Camera::reflected(DVec3::new(1.0, 3.0, 4.0), DVec3::Y, Vec3::X * 2.0, Vec3::Y).unwrap(),
    ];
    for (number, camera) in cameras.into_iter().enumerate() {
        studio.camera = camera;
        let [clustered, wanted] = [None, Some(&plainly)].map(|material| {
            studio.scene.set_material(floor, 0, material);
            studio.shoot()
        });
        assert!(count(&wanted, |pixel| pixel[0] > 60) > 300, "camera {number}");
        assert_eq!(changed(&clustered, &wanted, 1), 0.0, "camera {number}");
    }
}

#[test]
fn a_lamp_lights_a_view_from_outside_it() {
    let mut studio = Studio::plain();
    studio.camera.projection = Camera::default().projection;
    studio.add(card(matte()), [0.0; 3], 9.0);
    for place in [[0.0, 0.0, 6.0], [5.0, 0.0, 4.0], [0.0, -6.0, 1.0]] {
        studio.light_only_with(Light::point(place.into(), RED, 40.0, 9.0));
        assert!(middle(&studio.shoot())[0] > 60, "{place:?}");
    }
}

#[test]
fn a_lamp_shut_in_a_box_lights_nothing_outside_it() {
    let mut studio = under_a_lamp();
    studio.scene.lights[0].position.y = 0.3;
    studio.add(block(), [0.0, 0.3, 0.0], 0.6);
    assert_eq!(count(&studio.shoot(), |pixel| pixel[0] > 0), 0);
    (studio.camera, studio.effects) =
        (Camera::looking_at(DVec3::new(1.2, 1.8, 2.4), DVec3::ZERO), Effects::default());
    assert_eq!(count(&studio.shoot(), |pixel| pixel[0] > 20), 0, "nor at its foot");
    studio.scene.lights[0].shadows = false;
    assert!(count(&studio.shoot(), |pixel| pixel[0] > 60) > 2000);
}

#[test]
fn a_shadow_falls_on_the_far_side_in_every_direction() {
    let ways = Vec3::AXES.into_iter().chain([Vec3::new(1.0, 1.0, 1.0), Vec3::new(0.3, -1.0, 1.0)]);
    let mut studio = Studio::plain();
    studio.effects.shadows = Some(Shadows::DEFAULT);
    let [wall, caster] = [(); 2].map(|()| studio.add(card(matte()), [0.0; 3], 1.0));
    for way in ways.flat_map(|way| [way, -way]) {
        let turn = Quat::from_rotation_arc(Vec3::Z, way.normalize());
        let place = |x, y, z| DVec3::splat(1e7) + (turn * Vec3::new(x, y, z)).as_dvec3();
        (studio.camera.position, studio.camera.rotation) = (place(0.0, 0.0, 4.0), turn);
        studio.scene.set_transform(wall, place(0.0, 0.0, 0.0), turn, Vec3::splat(3.0));
        studio.scene.set_transform(caster, place(0.1, 0.15, 1.5), turn, Vec3::splat(0.1));
        let (from, aim) = (place(0.0, 0.0, 2.0), turn * Vec3::NEG_Z);
        let point = Light::point(from, Color::WHITE, 1.0, f32::INFINITY);
        for light in [point, spot(from, aim, 0.7, 9.0), spot(from, aim, 1.5, 9.0)] {
            studio.light_only_with(light.with_shadows());
            let picture = studio.shoot();
            let dark = [(0.4, 0.6), (-0.4, 0.6), (0.4, -0.6), (0.7, 0.6), (0.4, 0.9)]
                .map(|(x, y)| is_dark(&picture, x, y));
            assert_eq!(dark, [true, false, false, false, false], "{way} {:?}", light.kind);
        }
    }
}

#[test]
fn only_the_maps_that_a_change_touches_are_drawn_again() {
    let mut studio = under_a_lamp();
    let caster = studio.add(block(), [0.2, 0.5, 0.0], 0.1);
    let stranger = studio.add(block(), [50.0, 0.0, 0.0], 1.0);
    assert!(is_dark(&studio.shoot(), 0.4, 0.0));
    assert_eq!(redrawn(&mut studio), 0);

    studio.camera.position.y += 1.0;
    studio.scene.lights[0].intensity = 1.2;
    studio.scene.lights.insert(0, Light::sun(Vec3::Y, RED, 0.0));
    studio.scene.set_position(stranger, DVec3::X * 51.0);
    studio.scene.set_position(caster, DVec3::new(0.2, 0.5, 0.0));
    studio.scene.set_tint(caster, BLUE);
    assert_eq!(redrawn(&mut studio), 0);
    assert!(is_dark(&studio.read(), 0.4, 0.0));

    studio.scene.set_position(caster, DVec3::new(-0.2, 0.5, 0.0));
    assert_eq!(redrawn(&mut studio), 1);
    assert_eq!([0.4, -0.4].map(|x| is_dark(&studio.read(), x, 0.0)), [false, true]);

    studio.scene.lights[1].position.x = -0.4;
    assert_eq!(redrawn(&mut studio), 6);
    assert_eq!([0.0, -0.4].map(|x| is_dark(&studio.read(), x, 0.0)), [true, false]);
}

#[test]
fn a_kept_shadow_follows_every_kind_of_change() {
    const HOLE: &str = "result.alpha *= step(0.5, 1.0 - params.gone - input.time);";
    type Change = fn(&mut Scene, ObjectId, &MeshHandle, &MaterialHandle);
    let changes: [Change; 10] = [
        |scene, id, _, _| scene.remove(id),
        |scene, id, _, _| scene.set_visible(id, false),
        |scene, id, _, _| scene.set_casts_shadow(id, false),
        |scene, id, _, _| scene.set_layers(id, Layers(0)),
        |scene, id, _, _| scene.set_tint(id, Color::WHITE.with_alpha(0.2)),
        |scene, id, _, _| scene.set_parts(id, &[PartOverride::Hidden]),
        |scene, id, _, _| scene.set_param(id, "gone", 1.0).unwrap(),
        |scene, _, _, _| scene.time = 1.0,
        |_, _, _, material| material.set_param("gone", 1.0).unwrap(),
        |_, _, mesh, _| {
            mesh.edit_vertices(|it| it.positions.iter_mut().for_each(|at| at[1] *= 0.0))
        },
    ];
    let (mut studio, holed) = (under_a_lamp(), surface("struct Params { gone: f32 }", HOLE));
    for (number, change) in changes.into_iter().enumerate() {
        let (mesh, material) = (MeshHandle::new(square()).unwrap(), shaded(matte(), holed.clone()));
        let (id, flat) = (studio.scene.add_mesh(&mesh, &material), studio.camera.rotation);
        studio.scene.set_transform(id, DVec3::new(0.2, 0.5, 0.0), flat, Vec3::splat(0.1));
        studio.scene.time = 0.0;
        assert!(is_dark(&studio.shoot(), 0.4, 0.0), "before change {number}");
        assert_eq!(redrawn(&mut studio), 0);
        change(&mut studio.scene, id, &mesh, &material);
        assert!(!is_dark(&studio.shoot(), 0.4, 0.0), "after change {number}");
        studio.scene.remove(id);
    }
}

#[test]
fn poses_moved_vertices_and_solids_show_in_a_lamps_shadow() {
    let mut studio = under_a_lamp();
    let sides = |studio: &mut Studio| {
        let picture = studio.shoot();
        [0.4, -0.4].map(|x| is_dark(&picture, x, 0.0))
    };
    let (model, start) = (block(), [0.2, 0.5, 0.0]);
    let id = studio.add(model.clone(), start, 0.1);
    assert_eq!(sides(&mut studio), [true, false]);
    let mut pose = model.rest_pose().clone();
    pose.transforms_mut()[0].translation = [-4.0, 0.0, 0.0];
    studio.scene.set_pose(id, &pose);
    assert_eq!(sides(&mut studio), [false, true]);
    let pushed = shading(
        "fn vertex(input: Vertex) -> Vertex {
            var result = input; result.world_position.x += 0.4; return result;
        }",
    );
    studio.scene.set_material(id, 0, Some(&shaded(matte(), pushed)));
    assert_eq!(sides(&mut studio), [true, false]);
    studio.scene.remove(id);

    studio.scene.solids.push(Solid::new(SolidShape::Sphere { radius: 0.05 }, start.into()));
    assert_eq!(sides(&mut studio), [true, false]);
    studio.scene.solids[0].position.x = -0.2;
    assert_eq!(sides(&mut studio), [false, true]);
}

#[test]
fn a_shadow_that_changed_out_of_sight_is_right_on_coming_back() {
    let mut studio = under_a_lamp();
    let caster = studio.add(block(), [0.2, 0.5, 0.0], 0.1);
    studio.shoot();
    studio.camera.position.x = 99.0;
    studio.scene.set_position(caster, DVec3::new(-0.2, 0.5, 0.0));
    assert_eq!(redrawn(&mut studio), 0);
    studio.camera.position.x = 0.0;
    assert_eq!(redrawn(&mut studio), 1);
    assert_eq!([0.4, -0.4].map(|x| is_dark(&studio.read(), x, 0.0)), [false, true]);
}

#[test]
fn the_sun_comes_and_goes_beside_kept_maps() {
    let mut studio = under_a_lamp();
    let caster = studio.add(block(), [0.2, 0.5, 0.0], 0.1);
    studio.scene.lights[0].color = RED;
    let alone = studio.shoot();
    studio.scene.lights.push(Light::sun(Vec3::new(0.0, -1.0, 1.0), GREEN, 1.0));
    for x in [-0.2, 0.2] {
        studio.scene.set_position(caster, Vec3::new(x, 0.5, 0.0).into());
        let picture = studio.shoot();
        assert!(matches!(at(&picture, x * 2.0, 0.0), [0, 150..=255, 0]));
        assert!(matches!(at(&picture, x, -0.5), [150..=255, 0, 0]));
        assert!(matches!(at(&picture, -x, -0.5), [150..=255, 150..=255, 0]));
    }
    assert_eq!(redrawn(&mut studio), 0);
    studio.scene.lights.pop();
    assert_eq!(studio.shoot(), alone);
}

#[test]
fn views_share_a_lamps_maps_unless_their_layers_differ() {
    let mut studio = under_a_lamp();
    let caster = studio.add(block(), [0.1, 0.5, 0.0], 0.05);
    studio.scene.set_layers(caster, Layers(2));
    for (layers, is_shaded) in [(Layers::ALL, true), (Layers::FIRST, false)] {
        let whole = studio.offscreen.view(studio.camera).with_effects(&studio.effects);
        let half = |x| whole.with_viewport(Viewport { x, y: 0, width: MIDDLE, height: SIDE });
        let views = [half(0), half(MIDDLE).with_layers(layers)];
        submit(&mut studio.renderer, &studio.scene, &views).unwrap();
        assert_eq!(studio.renderer.stats().lamp_shadow_maps, 6);
        assert_eq!([-0.3, 0.7].map(|x| is_dark(&studio.read(), x, 0.0)), [true, is_shaded]);
    }
}

#[test]
fn each_of_a_crowd_of_lamps_has_its_shadow_and_none_costs_nothing() {
    let mut studio = Studio::over_a_floor();
    studio.effects.shadows = Some(Shadows::DEFAULT);
    let (places, lid) = ((0..300).map(|at| [at % 20, at / 20]), block());
    let places = places.map(|[x, z]| [f64::from(x) * 0.1 - 0.95, 0.03, f64::from(z) * 0.1 - 0.95]);
    for place in places.clone() {
        studio.add(lid.clone(), place, 0.02);
    }
    let lamp = |place: [f64; 3]| Light::point(place.into(), Color::WHITE, 0.002, 0.08);
    studio.scene.lights = places.map(lamp).collect();
    assert!(count(&studio.shoot(), |pixel| pixel[0] > 60) > 4000);
    assert!(studio.renderer.memory().targets < 1 << 20);
    for lamps in [3, 40, 300] {
        studio.scene.lights.iter_mut().enumerate().for_each(|(at, light)| {
            (light.shadows, light.intensity) = (true, if at < lamps { 0.002 } else { 0.0 });
        });
        assert_eq!(count(&studio.shoot(), |pixel| pixel[0] > 0), 0, "{lamps} lamps");
        assert_eq!(redrawn(&mut studio), 0);
    }
}
