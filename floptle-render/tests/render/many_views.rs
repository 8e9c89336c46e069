//! Layers, view models, views drawn to textures, shared shadows, and several scenes at once.

use std::sync::Arc;

use floptle_render::glam::{DVec3, Quat, Vec3};
use floptle_render::host::Offscreen;
use floptle_render::*;

use crate::studio::*;

fn half(index: u32) -> Viewport {
    Viewport { x: index * MIDDLE, y: 0, width: MIDDLE, height: SIDE }
}

fn showing_target(target: &TextureHandle) -> MaterialHandle {
    let material = MaterialHandle::new(unlit(Color::WHITE));
    material.set_map(Map::Base, Some(target));
    material
}

impl Studio {
    fn view(&self) -> View<'_> {
        self.offscreen.view(self.camera).with_effects(&self.effects)
    }

    /// Draws a view to `target`, and then the usual one of the first layer.
    fn with_target(
        &mut self,
        target: &TextureHandle,
        adjust: impl Fn(View) -> View,
    ) -> Result<(), DrawError> {
        let texture = self.renderer.target(target).unwrap();
        let inner = View::new(&texture, TextureHandle::TARGET_FORMAT, self.camera)
            .with_effects(&self.effects);
        let outer =
            self.offscreen.view(self.camera).with_effects(&self.effects).with_layers(Layers::FIRST);
        submit(&mut self.renderer, &self.scene, &[adjust(inner), outer])
    }

    fn split(&mut self, adjust: impl Fn(u32, &mut View)) -> Stats {
        let views = [0, 1].map(|index| {
            let mut view = self
                .offscreen
                .view(self.camera)
                .with_effects(&self.effects)
                .with_viewport(half(index));
            adjust(index, &mut view);
            view
        });
        submit(&mut self.renderer, &self.scene, &views).unwrap();
        self.renderer.stats()
    }
}

#[test]
fn a_view_shows_only_its_layers() {
    let mut studio = Studio::plain();
    let id = studio.add(card(unlit(RED)), [0.0, 0.7, 0.0], 0.4);
    let layers = Layers(4);
    studio.scene.set_layers(id, layers);
    let size = glam::Vec2::splat(0.3);
    studio.scene.layer_2d.sprites.push(Sprite {
        position: DVec3::Y * 0.2,
        size,
        layers,
        ..Sprite::default()
    });
    studio
        .scene
        .solids
        .push(Solid { layers, ..Solid::new(SolidShape::Sphere { radius: 0.15 }, DVec3::Y * -0.2) });
    studio.scene.emitters.push(Emitter { position: DVec3::Y * -0.7, layers, ..Emitter::default() });
    studio.scene.emitters[0].burst(1);
    studio.split(|index, view| view.layers = Layers([3, 6][index as usize]));
    let picture = studio.read();
    for y in [0.7, 0.2, -0.2, -0.7] {
        assert_eq!([-0.5, 0.5].map(|x| at(&picture, x, y) != [0; 3]), [false, true], "at {y}");
    }
}

#[test]
fn a_view_model_is_never_inside_a_wall_and_shows_only_to_its_viewer() {
    let mut studio = Studio::plain();
    studio.camera.projection = Projection::Perspective { fov_y: 1.0 };
    studio.add(card(unlit(BLUE)), [0.0, 0.0, 3.9], 9.0);
    for (color, z, size) in [(GREEN, 3.5, 0.05), (RED, 3.499, 0.2)] {
        let id = studio.add(card(unlit(color)), [0.0, 0.0, z], size);
        studio.scene.set_view_model(id, Some(7));
    }
    studio.split(|index, view| view.viewer = index * 7);
    let picture = studio.read();
    assert_eq!(
        [-0.5, 0.5, 0.7].map(|x| at(&picture, x, 0.0)),
        [[0, 0, 255], [0, 255, 0], [255, 0, 0]]
    );
}

#[test]
fn a_views_target_shows_on_a_mesh_a_sprite_and_the_interface_in_the_same_frame() {
    let (mut studio, icon) = (Studio::plain(), TextureHandle::target("icon", [32, 32]));
    studio.scene.environment.sky = Sky::Color(BLUE);
    let item = studio.add(card(unlit(Color::WHITE)), [0.0; 3], 1.0);
    studio.scene.set_layers(item, Layers(2));
    studio.put(square(), &showing_target(&icon), [-0.5, -0.5, 0.0], 0.8);
    studio.scene.layer_2d.sprites.push(Sprite {
        position: DVec3::new(0.5, -0.5, 0.0),
        texture: Some(icon.clone()),
        ..Sprite::default()
    });
    studio.scene.ui.show(
        Rect::new(0.0, 0.0, 48.0, 48.0),
        Image::Texture(icon.clone()),
        &BoxStyle::default(),
    );
    for (size, tint, wanted) in
        [(32, RED, [255, 0, 0]), (32, GREEN, [0, 255, 0]), (512, RED, [255, 0, 0])]
    {
        icon.resize_target([size; 2]);
        studio.scene.set_tint(item, tint);
        studio.with_target(&icon, |view| view.with_layers(Layers(2)).transparent()).unwrap();
        let picture = studio.read();
        assert_eq!(
            [[-0.5, -0.5], [0.5, -0.5], [-0.5, 0.5]].map(|[x, y]| at(&picture, x, y)),
            [wanted; 3]
        );
        assert_eq!([at(&picture, 0.9, -0.9), at(&picture, -0.9, 0.9)], [[0, 0, 255]; 2]);
    }
}

#[test]
fn a_view_that_reads_its_own_target_is_named_and_the_rest_still_draws() {
    let (mut studio, monitor) = (Studio::plain(), TextureHandle::target("monitor", [64, 64]));
    studio.add(card(unlit(RED)), [0.0, 0.0, -1.0], 1.0);
    studio.put(square(), &showing_target(&monitor), [0.0; 3], 1.0);
    let error =
        studio.with_target(&monitor, |view| view.named("spy camera")).unwrap_err().to_string();
    assert!(error.contains("`spy camera` sees `monitor`"), "{error}");
    let picture = studio.read();
    assert_eq!([middle(&picture), at(&picture, 0.4, 0.0)], [[255, 0, 0], [0; 3]]);
}

#[test]
fn a_mirror_shows_each_thing_where_its_image_is_and_nothing_from_behind_the_glass() {
    let (mut studio, glass) = (Studio::plain(), TextureHandle::target("glass", [256, 256]));
    studio.camera = Camera::looking_at(DVec3::new(1.0, 0.4, 3.0), DVec3::ZERO);
    let ball = Arc::new(Model::shape(Shape::Sphere, unlit(RED)));
    let image = studio.add(ball.clone(), [-0.9, 0.2, -1.0], 0.5);
    let wanted = studio.shoot();

    studio.scene.set_position(image, DVec3::new(-0.9, 0.2, 1.0));
    let hidden = studio.add(ball, [0.5, 0.0, -0.5], 0.5);
    [image, hidden].into_iter().for_each(|id| studio.scene.set_layers(id, Layers(2)));
    studio.put(square(), &showing_target(&glass), [0.0; 3], 2.0);
    let camera = Camera::reflected(studio.camera.position, DVec3::ZERO, Vec3::X, Vec3::Y).unwrap();
    let drawn = studio.with_target(&glass, |mut view| {
        view.camera = camera;
        view.with_layers(Layers(2)).mirrored()
    });
    drawn.unwrap();
    assert!(count(&wanted, |pixel| pixel[0] > 0) > 60);
    assert!(changed(&wanted, &studio.read(), 200) < 0.002);
    assert!(Camera::reflected(DVec3::NEG_Z, DVec3::ZERO, Vec3::X, Vec3::Y).is_none());
}

#[test]
fn views_of_about_the_same_place_share_their_shadow_maps_and_others_do_not() {
    let mut studio = Studio::over_a_floor();
    let block = Arc::new(Model::shape(Shape::Box, Material::default()));
    for x in [0.0, 100.0] {
        studio.add(block.clone(), [x - 0.5, 1.0, 0.0], 0.3);
        studio.add(Model::shape(Shape::Plane, Material::default()), [x, 0.0, 0.0], 3.0);
    }
    let [near, far] = [0.2, 100.2].map(|x| {
        let stats = studio.split(|index, view| view.camera.position.x += x * f64::from(index));
        let picture = studio.read();
        assert_eq!(
            [-0.5, 0.3, 0.8].map(|x| at(&picture, x, 0.0)[0] < 40),
            [true, true, false],
            "{x} apart"
        );
        stats.draw_calls
    });
    let without = {
        studio.effects.shadows = None;
        studio.split(|_, _| {}).draw_calls
    };
    assert!((near - without) * 3 <= (far - without) * 2, "{without}, {near}, {far}");
}

#[test]
fn views_of_one_size_share_their_textures() {
    let mut studio = Studio::plain();
    let view = studio.view().with_viewport(half(0));
    let mut renderer = Renderer::new(&GPU.device, &GPU.queue);
    submit(&mut renderer, &studio.scene, &[view]).unwrap();
    studio.split(|_, _| {});
    assert_eq!(studio.renderer.memory().targets, renderer.memory().targets);
}

#[test]
fn two_scenes_are_drawn_in_one_submit_though_the_first_is_gone_before_it() {
    let (mut studio, other) =
        (Studio::plain(), Offscreen::new(&GPU.device, &GPU.queue, 64, 64).unwrap());
    studio.add(card(unlit(GREEN)), [0.5, 0.0, 0.0], 0.5);
    for _ in 0..3 {
        let mut encoder = GPU.device.create_command_encoder(&Default::default());
        let mut brief = Scene::new();
        let id = brief.add(&Arc::new(card(showing(strip(&[[255, 0, 0, 255]])))));
        brief.set_transform(id, DVec3::X * -0.5, Quat::IDENTITY, Vec3::splat(0.5));
        studio
            .renderer
            .draw(&mut encoder, &brief, &[other.view(studio.camera).with_effects(&studio.effects)])
            .unwrap();
        drop(brief);
        studio.add(Model::shape(Shape::Sphere, unlit(BLUE)), [0.0, 0.7, 0.0], 0.1);
        let view = studio.offscreen.view(studio.camera).with_effects(&studio.effects);
        studio.renderer.draw(&mut encoder, &studio.scene, &[view]).unwrap();
        GPU.queue.submit([encoder.finish()]);

        let (first, second) = (pollster::block_on(other.read()).unwrap(), studio.read());
        assert_eq!(first.pixel(16, 32), [255, 0, 0, 255]);
        assert_eq!([at(&second, -0.5, 0.0), at(&second, 0.5, 0.0)], [[0; 3], [0, 255, 0]]);
    }
    studio.frame().unwrap();
    assert_eq!(studio.renderer.memory().pictures, 0);
}
