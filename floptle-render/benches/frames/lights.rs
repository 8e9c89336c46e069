//! The `lights` suite.

use std::sync::Arc;

use floptle_render::glam::{DVec3, Quat, Vec3};
use floptle_render::host::Connection;
use floptle_render::*;

use crate::dungeon;
use crate::race::{Contender, race, row, samples};

/// A floor that fills the picture, with 64 pillars, a sun, and lamps that drift over it in no order.
fn hall(lamps: usize) -> Contender {
    let mut scene = Scene::new();
    let [floor, pillar] =
        [Shape::Plane, Shape::Box].map(|it| Arc::new(Model::shape(it, Material::default())));
    let id = scene.add(&floor);
    scene.set_transform(id, DVec3::ZERO, Quat::IDENTITY, Vec3::splat(200.0));
    for at in 0..64 {
        let place = DVec3::new(f64::from(at % 8) - 3.5, 0.2, f64::from(at / 8) - 3.5) * 5.0;
        let id = scene.add(&pillar);
        scene.set_transform(id, place, Quat::IDENTITY, Vec3::new(0.6, 2.0, 0.6));
    }
    let lamp = |at: usize| {
        let [x, z] = [0.754_877_666, 0.569_840_291].map(|step| (at as f64 * step).fract() - 0.5);
        Light::point(DVec3::new(x * 40.0, 0.6, z * 30.0), Color::linear(1.0, 0.6, 0.3), 1.0, 2.0)
    };
    scene.lights = [Light::DEFAULT_SUN].into_iter().chain((0..lamps).map(lamp)).collect();
    let advance = |scene: &mut Scene, frame: usize| {
        let drift = DVec3::new((frame as f64 * 0.3).sin(), 0.0, (frame as f64 * 0.3).cos()) * 0.05;
        for (light, way) in scene.lights[1..].iter_mut().zip([1.0, -1.0].iter().cycle()) {
            light.position += drift * *way;
        }
    };
    let camera = Camera::looking_at(DVec3::new(0.0, 24.0, 22.0), DVec3::Z * 2.0);
    Contender { scene, camera, advance: Box::new(advance) }
}

/// With `shakes`, every torch moves a little in every frame, so that no map can be kept.
fn room(shakes: bool) -> Contender {
    let mut scene = Scene::new();
    let mut knight = dungeon::build(&mut scene, &samples());
    let advance = move |scene: &mut Scene, frame: usize| {
        knight.walk(scene, frame);
        scene.lights.iter_mut().filter(|_| shakes).for_each(|light| light.position.y += 1e-4);
    };
    Contender { scene, camera: dungeon::camera(), advance: Box::new(advance) }
}

pub(crate) fn run(gpu: &Connection) {
    let both = race(gpu, [hall(1024), hall(8)], [128, 72], [5, 201]);
    assert_eq!(both.each_ref().map(|it| it.stats.lights), [1024, 8]);
    row("CPU ms, 1,024 moving lights", both.map(|it| it.cpu), "8 lights", Some(2.0));

    let both = race(gpu, [hall(256), hall(8)], [1280, 720], [5, 15]);
    assert_eq!(both.each_ref().map(|it| it.stats.lights), [256, 8]);
    row("Whole frame ms, 256 small lights", both.map(|it| it.whole), "8 lights", Some(2.0));

    let both = race(gpu, [room(false), room(true)], [640, 360], [5, 15]);
    let maps = both.each_ref().map(|it| f64::from(it.stats.lamp_shadow_maps));
    row("Shadow maps drawn, 16 torches and a knight", maps, "All of them", None);
    row("Whole frame ms, the same", both.map(|it| it.whole), "All of them", None);
}
