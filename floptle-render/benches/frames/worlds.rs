//! The `worlds` suite.

use std::sync::Arc;

use floptle_render::glam::{DVec2, DVec3, Quat, Vec3};
use floptle_render::host::{Connection, Offscreen};
use floptle_render::*;

use crate::knights;
use crate::race::{Contender, race, row, samples};

/// A square of boxes two units apart, of which a camera above sees the middle 100 by 100. Every
/// `movers`th of those bobs.
fn boxes(side: u32, movers: usize) -> Contender {
    let (mut scene, cube) = (Scene::new(), Arc::new(Model::shape(Shape::Box, Material::default())));
    // A sun would cast shadows, and have many more in its own view.
    scene.lights = vec![Light::point(DVec3::Y * 50.0, Color::WHITE, 2500.0, 300.0)];
    let mut seen = Vec::new();
    for at in 0..side * side {
        let place =
            (DVec2::new((at % side).into(), (at / side).into()) - f64::from(side - 1) / 2.0) * 2.0;
        let (id, position) = (scene.add(&cube), DVec3::new(place.x, 0.0, place.y));
        scene.set_transform(id, position, Quat::IDENTITY, Vec3::splat(0.5));
        if place.abs().max_element() < 100.0 {
            seen.push((id, position));
        }
    }
    let advance = move |scene: &mut Scene, frame: usize| {
        for &(id, position) in seen.iter().skip(movers - 1).step_by(movers) {
            scene.set_position(id, position.with_y((frame % 7) as f64 * 0.1));
        }
    };
    // A lens of 60 degrees sees 100 units either way from there.
    let mut camera = Camera::looking_at(DVec3::Y * 173.0, DVec3::ZERO);
    camera.rotation = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    Contender { scene, camera, advance: Box::new(advance) }
}

pub(crate) fn run(gpu: &Connection) {
    for (work, movers) in [
        ("CPU ms, 1,000,000 static objects", 1 << 20),
        ("The same, with 100 of those in view moving", 100),
    ] {
        let both = race(gpu, [boxes(1000, movers), boxes(100, movers)], [64, 64], [40, 61]);
        assert_eq!(both.each_ref().map(|it| it.stats.objects), [10_000; 2]);
        row(work, both.map(|it| it.cpu), "The 10,000 in view, alone", Some(2.0));
    }

    let (mut scene, mut renderer) = (Scene::new(), Renderer::new(&gpu.device, &gpu.queue));
    let (camera, target) = (
        knights::build(&mut scene, &samples()),
        Offscreen::new(&gpu.device, &gpu.queue, 1280, 720).unwrap(),
    );
    let [coarse, full] = [1.0, 0.0].map(|lod_threshold| {
        let effects = Effects { lod_threshold, ..Effects::default() };
        let picture =
            pollster::block_on(target.capture(&mut renderer, &scene, camera, &effects)).unwrap();
        (picture, renderer.stats().triangles as f64 / 1e6)
    });
    row("Millions of triangles, 2,000 knights", [coarse.1, full.1], "No detail levels", Some(0.2));
    let [differing, mean] = knights::difference(&coarse.0, &full.0);
    row(
        "Per cent of their pixels that differ",
        [differing * 100.0, 0.5],
        "What `compare` allows",
        Some(1.0),
    );
    row("Their mean difference", [mean, 1.0], "What `compare` allows", Some(1.0));
}
