//! Smooth edges, and translucent models that keep their insides to themselves.

use floptle_render::glam::{DVec3, Quat, Vec3};
use floptle_render::*;

use crate::studio::*;

fn between(picture: &Picture) -> usize {
    count(picture, |[red, ..]| (20..235).contains(&red))
}

#[test]
fn edges_are_smooth_by_default_against_any_sky_and_hard_in_a_retro_picture() {
    let mut studio = Studio::plain();
    studio.scene.environment.sky = Sky::Gradient { zenith: BLUE, horizon: GREEN, ground: BLUE };
    studio.camera = Camera::looking_at(DVec3::new(0.0, -4.0, 0.1), DVec3::ZERO);
    studio.add(Model::shape(Shape::Sphere, unlit(RED)), [0.0; 3], 2.0);
    assert_eq!(between(&studio.shoot()), 0);
    studio.effects.msaa = Effects::default().msaa;
    for depth_prepass in [false, true] {
        studio.effects.depth_prepass = depth_prepass;
        let smooth = studio.shoot();
        // The horizon's colour, which the picture starts as, must not show round the ball.
        let (soft, green) = (between(&smooth), count(&smooth, |[_, green, ..]| green > 60));
        assert!(soft > 60 && green == 0, "{soft} {green}");
    }
    studio.effects.retro_height = Some(48);
    assert_eq!(between(&studio.shoot()), 0);
}

#[test]
fn a_cutout_s_edge_is_smooth_and_keeps_its_area() {
    let mut studio = Studio::plain();
    let disc = surface("", "result.alpha = 0.9 - length(input.uv - 0.5);");
    studio.put(square(), &shaded(unlit(RED), disc), [0.0; 3], 2.0);
    let hard = studio.shoot();
    studio.effects.msaa = true;
    let smooth = studio.shoot();
    let area = |picture| count(picture, |[red, ..]| red > 185);
    assert!(between(&smooth) > 100 && area(&smooth).abs_diff(area(&hard)) < 50);
    assert_eq!(count(&smooth, |[.., alpha]| alpha < 255), 0);
}

#[test]
fn passes_that_read_depth_get_it_from_a_multisampled_picture() {
    let mut studio = Studio::plain();
    studio.effects.msaa = true;
    studio.add(card(unlit(RED)), [0.0; 3], 1.0);
    studio.add(card(Material { alpha: AlphaMode::Blend, ..unlit(GREEN) }), [0.0, 0.0, -1.0], 2.0);
    let picture = studio.shoot();
    assert_eq!([middle(&picture), at(&picture, 0.8, 0.0)], [[255, 0, 0], [0, 255, 0]]);
}

/// A red ball with a green one inside it, which comes later in the mesh.
fn nested(alpha: AlphaMode) -> Model {
    let (outer, mut mesh) = (Shape::Sphere.mesh(), Shape::Sphere.mesh());
    let count = outer.positions.len();
    mesh.positions.extend(outer.positions.iter().map(|it| it.map(|it| it * 0.5)));
    mesh.indices.extend(outer.indices.iter().map(|it| it + count as u32));
    mesh.colors = [RED, GREEN].map(|it| vec![it.to_array(); count]).concat();
    let mesh = MeshData { normals: Vec::new(), uvs: Vec::new(), tangents: Vec::new(), ..mesh };
    Model::from_mesh(mesh, Material { alpha, double_sided: true, ..unlit(Color::WHITE) }).unwrap()
}

#[test]
fn a_faded_or_blended_model_hides_its_insides_but_not_what_is_behind_it() {
    let mut studio = Studio::plain();
    let faded = studio.add(nested(AlphaMode::Opaque), [-0.5, 0.0, 0.0], 0.9);
    studio.scene.set_tint(faded, Color::WHITE.with_alpha(0.5));
    let behind = studio.add(Model::shape(Shape::Sphere, unlit(BLUE)), [-0.5, 0.0, -2.0], 0.9);
    studio.scene.set_tint(behind, Color::WHITE.with_alpha(0.5));
    let blended = studio.add(nested(AlphaMode::Blend), [0.5, 0.0, 0.0], 0.9);
    for scale in [Vec3::ONE, Vec3::new(-1.0, 1.0, 1.0)] {
        studio.scene.set_transform(blended, DVec3::X * 0.5, Quat::IDENTITY, scale * 0.9);
        let picture = studio.shoot();
        assert_near(at(&picture, -0.5, 0.0), [188, 0, 137]);
        assert_near(at(&picture, 0.5, 0.0), [255, 0, 0]);
    }
}

#[test]
fn a_translucent_model_that_a_pose_mirrors_hides_its_insides() {
    for (alpha, tint, wanted) in [(AlphaMode::Opaque, 0.5, 188), (AlphaMode::Blend, 1.0, 255)] {
        let (mut studio, model) = (Studio::plain(), std::sync::Arc::new(nested(alpha)));
        let id = studio.add(model.clone(), [0.0; 3], 0.9);
        let mut pose = model.rest_pose().clone();
        pose.transforms_mut()[0].scale[0] = -1.0;
        studio.scene.set_pose(id, &pose);
        studio.scene.set_tint(id, Color::WHITE.with_alpha(tint));
        assert_near(middle(&studio.shoot()), [wanted, 0, 0]);
    }
}

#[test]
fn many_blended_models_are_still_a_few_draws() {
    let (mut studio, model) = (Studio::plain(), std::sync::Arc::new(nested(AlphaMode::Blend)));
    for at in 0..50 {
        studio.add(model.clone(), [0.0, 0.0, f64::from(at) * -0.1], 0.05);
    }
    studio.shoot();
    assert_eq!(studio.renderer.stats().draw_calls, 3);
}

#[test]
fn a_model_keeps_its_smooth_edges_as_it_begins_to_fade() {
    let mut studio = Studio::plain();
    studio.effects.msaa = true;
    let id = studio.add(nested(AlphaMode::Opaque), [0.0; 3], 1.5);
    let solid = studio.shoot();
    studio.scene.set_tint(id, Color::WHITE.with_alpha(0.99));
    assert!(between(&solid) > 100 && changed(&solid, &studio.shoot(), 8) == 0.0);
}
