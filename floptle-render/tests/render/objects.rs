//! Instancing, culling, and what a frame costs.

use std::sync::Arc;

use floptle_render::glam::{DAffine3, DMat3, DVec3, Quat, Vec3};
use floptle_render::*;

use crate::files::{File, U8};
use crate::studio::*;

/// A red square on each of the first `count` pixels.
fn one_on_each_pixel(studio: &mut Studio, count: u32) -> Vec<ObjectId> {
    let (model, size) = (Arc::new(card(unlit(RED))), 2.0 / SIDE as f32);
    let place = |at: u32| f64::from((at as f32 + 0.5) * size - 1.0);
    (0..count)
        .map(|at| studio.add(model.clone(), [place(at % SIDE), place(at / SIDE), 0.0], size))
        .collect()
}

fn red(picture: &Picture) -> usize {
    count(picture, |pixel| pixel == [255, 0, 0, 255])
}

#[test]
fn thousands_of_objects_take_a_few_draw_calls() {
    let mut studio = Studio::plain();
    let overhead = studio.frame().unwrap().draw_calls;
    one_on_each_pixel(&mut studio, 9000);
    assert_eq!(red(&studio.shoot()), 9000);
    let stats = studio.renderer.stats();
    assert_eq!((stats.objects, stats.triangles, stats.draw_calls - overhead), (9000, 18_000, 1));
}

#[test]
fn objects_at_rest_cost_no_upload() {
    let mut studio = Studio::plain();
    studio.effects.shadows = Some(Shadows { distance: 8.0, resolution: 64 });
    let ids = one_on_each_pixel(&mut studio, 5000);
    assert!(studio.frame().unwrap().scene_bytes > 5000 * 64);
    studio.camera.position.z += 0.001;
    let stats = studio.frame().unwrap();
    assert_eq!((stats.scene_bytes, stats.uploaded_bytes), (0, 0));

    studio.scene.set_tint(ids[2500], BLUE);
    assert!((1..8000).contains(&studio.frame().unwrap().scene_bytes));
    assert_eq!(red(&studio.read()), 4999);
}

#[test]
fn a_steady_frame_allocates_no_more_for_a_crowd_than_for_a_few() {
    let walker = Arc::new(File::skinned(U8).load().unwrap());
    let [few, crowd] = [4, 1000].map(|count| {
        let (mut studio, mut pose) = (Studio::plain(), Pose::default());
        let ids: Vec<_> = (0..count).map(|_| studio.add(walker.clone(), [0.0; 3], 0.01)).collect();
        let frames = (0..12).map(|tick| {
            let time = tick as f32 / 12.0;
            let moving = allocation_counter::measure(|| {
                for &id in &ids {
                    walker.sample(0, time, &mut pose);
                    studio.scene.set_pose(id, &pose);
                    studio.scene.set_transform(
                        id,
                        DVec3::X * f64::from(time),
                        Quat::IDENTITY,
                        Vec3::splat(0.01),
                    );
                }
            });
            assert!(tick == 0 || moving.count_total == 0, "moving and posing allocate nothing");
            let mut encoder = GPU.device.create_command_encoder(&Default::default());
            let views = [studio.offscreen.view(studio.camera).with_effects(&studio.effects)];
            let drawing = allocation_counter::measure(|| {
                studio.renderer.draw(&mut encoder, &studio.scene, &views).unwrap()
            });
            GPU.queue.submit([encoder.finish()]);
            drawing.count_total
        });
        frames.min().unwrap()
    });
    // What is left is wgpu's own, which varies a little with what other tests are doing.
    assert!(crowd <= few + 10, "{crowd} allocations against {few}");
}

#[test]
fn what_is_out_of_sight_is_culled_and_what_reaches_in_is_not() {
    let mut studio = Studio::daylight(SIDE, SIDE);
    studio.camera.far = 50.0;
    let model = Arc::new(card(unlit(RED)));
    for place in
        [[0.0, 0.0, 9.0], [9.0, 0.0, 0.0], [0.0, -9.0, 0.0], [0.0, 0.0, -60.0], [f64::NAN; 3]]
    {
        studio.add(model.clone(), place, 1.0);
    }
    assert_eq!(studio.frame().unwrap().objects, 0);

    let sheared = studio.scene.add(&model);
    let matrix3 = DMat3::from_cols(DVec3::X * 20.0, DVec3::new(20.0, 1.0, 0.0), DVec3::Z);
    studio.scene.set_matrix(sheared, &DAffine3 { matrix3, translation: DVec3::X * 19.0 });
    assert_eq!(studio.frame().unwrap().objects, 1);
}

#[test]
fn a_pose_that_reaches_into_sight_is_drawn() {
    let model = Arc::new(File::skinned(U8).load().unwrap());
    let (mut studio, mut pose) = (Studio::plain(), model.rest_pose().clone());
    let id = studio.add(model, [20.0, 0.0, 0.0], 1.0);
    pose.transforms_mut()[1].translation[0] = -20.0;
    studio.scene.set_pose(id, &pose);
    studio.scene.set_pose(id, &Pose::default());
    assert_ne!(middle(&studio.shoot()), [0; 3], "a pose of another model is ignored");
    studio.scene.clear_pose(id);
    assert_eq!(studio.frame().unwrap().objects, 0);
}

#[test]
fn a_level_in_one_model_is_culled_part_by_part() {
    let mut file = File::triangle();
    file.json["nodes"] =
        (0..100).map(|x| serde_json::json!({ "mesh": 0, "translation": [x * 10, 0, 0] })).collect();
    file.json["scenes"] = serde_json::json!([]);
    let mut studio = Studio::plain();
    studio.add(file.load().unwrap(), [-500.0, 0.0, 0.0], 1.0);
    assert_ne!(middle(&studio.shoot()), [0; 3]);
    assert_eq!(studio.renderer.stats().triangles, 1);
}

#[test]
fn hidden_and_removed_objects_are_gone_and_old_ids_reach_nothing() {
    let mut studio = Studio::plain();
    let first = studio.add(card(unlit(BLUE)), [0.0; 3], 1.0);
    let ids = one_on_each_pixel(&mut studio, 10);
    for id in [first, ids[0], ids[4], ids[4], ids[9]] {
        studio.scene.remove(id);
    }
    studio.scene.set_visible(ids[1], false);
    let newcomer = studio.add(card(unlit(GREEN)), [0.0; 3], 1.0);
    studio.scene.set_visible(ids[9], false);
    studio.scene.remove(ids[8]);
    let picture = studio.shoot();
    assert_eq!((studio.scene.len(), red(&picture), middle(&picture)), (7, 5, [0, 255, 0]));
    assert!(studio.scene.model(ids[9]).is_none() && studio.scene.model(newcomer).is_some());
}

#[test]
fn one_renderer_can_draw_scenes_in_turn() {
    let mut studio = Studio::plain();
    for (x, seen) in [(0.0, [255, 0, 0]), (0.9, [0; 3])] {
        let environment = studio.scene.environment.clone();
        studio.scene = Scene::new();
        studio.scene.environment = environment;
        studio.add(card(unlit(RED)), [x, 0.0, 0.0], 1.0);
        assert_eq!(middle(&studio.shoot()), seen);
    }
}

#[test]
fn a_scene_far_from_the_origin_looks_the_same() {
    let [near, far] = [DVec3::ZERO, DVec3::new(1e9 + 0.3, -1e9, 1e12)].map(|origin| {
        let mut studio = Studio::daylight(SIDE, SIDE);
        studio.effects.shadows = None;
        studio.camera = Camera::looking_at(origin + DVec3::new(-0.5, 0.75, 1.25), origin);
        studio.scene.lights.push(Light::point(origin + DVec3::Y, RED, 0.3, 9.0));
        studio.add(Model::shape(Shape::Box, Material::default()), origin.into(), 0.7);
        studio.shoot()
    });
    assert!(count(&near, |[r, g, ..]| r > g.saturating_add(30)) > 100);
    assert!(changed(&near, &far, 2) < 0.001);
}
