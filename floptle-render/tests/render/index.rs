//! The spatial index changes what a frame costs, and never what it shows.

use std::sync::Arc;

use floptle_render::glam::{DVec2, DVec3, Quat, Vec3};
use floptle_render::*;

use crate::studio::{GPU, SIDE, Studio, changed};

const NEAR: DVec3 = DVec3::new(0.0, 8.0, 20.0);

#[test]
fn a_scene_that_has_come_to_rest_is_drawn_as_a_new_renderer_would_draw_it() {
    let mut studio = Studio::daylight(SIDE, SIDE);
    let mut drawn = 0;
    let mut random = || {
        drawn += 1;
        ScatterSpot::new(DVec2::ZERO, drawn).random.map(f64::from)
    };
    let (cube, mesh) = (
        Arc::new(Model::shape(Shape::Box, Material::default())),
        MeshHandle::new(Shape::Box.mesh()).unwrap(),
    );
    let (material, scene) = (MaterialHandle::default(), &mut studio.scene);
    let place = |[x, y, z, _]: [f64; 4]| DVec3::new(x * 400.0 - 200.0, y * 3.0, z * 400.0 - 200.0);
    let mut all = Vec::from_iter((0..4000).map(|at| {
        let id = if at % 5 == 0 { scene.add_mesh(&mesh, &material) } else { scene.add(&cube) };
        // Some lie on one another, some far off, and one nowhere.
        let odd = [DVec3::ZERO, DVec3::X * 1e13, DVec3::NAN].get(at / 150).copied();
        scene.set_position(id, odd.filter(|_| at <= 300).unwrap_or_else(|| place(random())));
        id
    }));
    let lamp = Light::point(DVec3::new(6.0, 6.0, 0.0), Color::WHITE, 40.0, 30.0).with_shadows();
    scene.lights = vec![Light::DEFAULT_SUN, lamp];
    studio.effects.shadows = Some(Shadows { resolution: 128, ..Shadows::default() });

    for round in 0..8 {
        for _ in 0..40 {
            crate::studio::submit(&mut studio.renderer, &studio.scene, &[]).unwrap();
        }
        let eye = [NEAR, DVec3::new(30.0, 300.0, 9.0)][round % 2];
        studio.camera = Camera::looking_at(eye, DVec3::ZERO);
        if round % 4 == 3 {
            studio.camera.projection = Projection::Orthographic { height: 60.0 };
        }
        studio.shoot();
        for _ in 0..60 {
            let ([pick, change, size, _], scene) = (random(), &mut studio.scene);
            let (id, near) = (&mut all[(pick * 4000.0) as usize], place(random()) / 10.0);
            match (change * 5.0) as u32 {
                0 => scene.set_position(*id, near),
                1 => scene.set_transform(
                    *id,
                    place(random()),
                    Quat::IDENTITY,
                    Vec3::new(size as f32 * 200.0, 0.2, 1.0),
                ),
                2 => scene.remove(*id),
                3 => {
                    scene.remove(*id);
                    *id = scene.add(&cube);
                    scene.set_position(*id, near);
                }
                _ => {
                    let mut pose = cube.rest_pose().clone();
                    pose.transforms_mut()[0].translation =
                        scene.matrix(*id).map_or(near, |it| near - it.translation).as_vec3().into();
                    scene.set_pose(*id, &pose);
                }
            }
        }
        if round % 3 == 2 {
            mesh.edit_vertices(|it| {
                it.positions.iter_mut().for_each(|position| position[2] += 25.0)
            });
        }
        let (picture, objects) = (studio.shoot(), studio.renderer.stats().objects);
        let settled =
            std::mem::replace(&mut studio.renderer, Renderer::new(&GPU.device, &GPU.queue));
        // A lamp keeps the largest shadow maps that it has needed, so both must have seen it near.
        let camera = std::mem::replace(&mut studio.camera, Camera::looking_at(NEAR, DVec3::ZERO));
        studio.frame().unwrap();
        studio.camera = camera;
        assert_eq!(changed(&picture, &studio.shoot(), 2), 0.0, "round {round}");
        assert_eq!(objects, studio.renderer.stats().objects);
        assert!((100..3800).contains(&objects), "{objects}");
        studio.renderer = settled;
    }
}
