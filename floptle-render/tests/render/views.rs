//! Targets, viewports, and sharing a frame with the host.

use floptle_render::glam::{DVec3, Vec2};
use floptle_render::graph::{Bindings, Frame, Pass, Plan, Program, Slot, Style};
use floptle_render::host::{Offscreen, SurfaceFormats};
use floptle_render::wgpu::{TextureFormat, TextureUsages};
use floptle_render::*;

use crate::studio::*;

fn texture(format: TextureFormat, view_formats: &[TextureFormat]) -> wgpu::Texture {
    GPU.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
        view_formats,
        texture_binding_view_dimension: None,
    })
}

/// Shows the stored values of a texture that is not sRGB.
struct Show(Program, wgpu::TextureView);

impl Pass for Show {
    fn name(&self) -> &str {
        "show"
    }

    fn declare(&self, plan: &mut Plan) {
        plan.draw_on(Slot::TARGET);
    }

    fn record(&mut self, frame: &mut Frame) -> Result<(), DrawError> {
        self.0.fill(
            frame,
            Slot::TARGET,
            Style::screen("show"),
            &Bindings { source: Some(&self.1), ..Bindings::NONE },
        )
    }
}

fn stored_values(texture: &wgpu::Texture) -> Picture {
    let wgsl = "@fragment fn show(pixel: Pixel) -> @location(0) vec4f {
        return vec4f(from_srgb(source_at(pixel.uv).rgb), 1.0);
    }";
    let mut studio = Studio::plain();
    let program = Program::new(studio.renderer.gpu(), "show", wgsl).unwrap();
    studio.renderer.add_pass(Show(program, texture.create_view(&Default::default())));
    studio.shoot()
}

#[test]
fn mid_grey_is_the_same_on_a_canvas_as_on_the_desktop() {
    let mut studio = Studio::plain();
    studio.effects = Effects::default();
    studio.add(card(unlit(Color::srgb(0.5, 0.5, 0.5))), [-0.5, 0.0, 0.0], 1.0);
    studio.add(card(showing(strip(&[[128, 128, 128, 255]]))), [0.5, 0.0, 0.0], 1.0);
    let mut pictures = vec![studio.shoot()];

    let canvas =
        SurfaceFormats::choose(&[TextureFormat::Rgba16Float, TextureFormat::Bgra8Unorm]).unwrap();
    assert_eq!(canvas.view, TextureFormat::Bgra8UnormSrgb);
    for formats in [canvas, SurfaceFormats { view: canvas.surface, ..canvas }] {
        let texture = texture(formats.surface, &formats.configuration(SIDE, SIDE).view_formats);
        let target = formats.target(&texture);
        submit(
            &mut studio.renderer,
            &studio.scene,
            &[View::new(&target, formats.view, studio.camera)],
        )
        .unwrap();
        pictures.push(stored_values(&texture));
    }
    for picture in pictures {
        assert_near(at(&picture, -0.5, 0.0), [128; 3]);
        assert_near(at(&picture, 0.5, 0.0), [128; 3]);
    }
}

#[test]
fn retro_height_makes_large_crisp_pixels() {
    let mut studio = Studio::daylight(SIDE * 2, SIDE);
    studio.add(Model::shape(Shape::Sphere, Material::default()), [0.0; 3], 3.0);
    let is_blocky = |picture: &Picture| {
        (0..SIDE).all(|y| {
            (0..SIDE * 2).all(|x| picture.pixel(x, y) == picture.pixel(x / 4 * 4, y / 4 * 4))
        })
    };
    let full = studio.shoot();
    studio.effects.retro_height = Some(SIDE / 4);
    let retro = studio.shoot();
    assert!(is_blocky(&retro) && !is_blocky(&full) && changed(&full, &retro, 32) < 0.05);
    for useless in [0, SIDE, u32::MAX] {
        studio.effects.retro_height = Some(useless);
        assert_eq!(studio.shoot(), full);
    }
}

#[test]
fn a_lower_resolution_takes_less_memory_and_is_scaled_up_smoothly() {
    let mut studio = Studio::daylight(SIDE * 2, SIDE);
    studio.add(Model::shape(Shape::Sphere, Material::default()), [0.0; 3], 3.0);
    studio.effects.shadows = None;
    let (full, memory) = (studio.shoot(), studio.renderer.memory().targets);
    studio.effects.resolution = 0.5;
    let half = studio.shoot();
    assert!(half != full && changed(&full, &half, 32) < 0.02);
    assert!((0..SIDE).any(|x| half.pixel(x * 2, MIDDLE) != half.pixel(x * 2 + 1, MIDDLE)));
    studio.frame().unwrap();
    assert!(studio.renderer.memory().targets < memory / 2);
    for useless in [1.5, f32::NAN] {
        studio.effects.resolution = useless;
        assert_eq!(studio.shoot(), full);
    }
    studio.effects.palette = Some(Palette::levels(4));
    let dithered = studio.shoot();
    studio.effects.resolution = 0.5;
    assert_eq!(studio.shoot(), dithered);
}

#[test]
fn views_share_a_target_each_with_its_own_camera() {
    let mut studio = Studio::plain();
    let views = [(RED, 0, SIDE), (GREEN, MIDDLE, 9999), (BLUE, 80, 8)].map(|(color, x, width)| {
        let place = DVec3::X * f64::from(x);
        studio.add(card(unlit(color)), place.into(), 9.0);
        (Camera::looking_at(place + DVec3::Z, place), Viewport { x, y: 0, width, height: SIDE })
    });
    let views = views.map(|(camera, part)| {
        studio.offscreen.view(camera).with_effects(&studio.effects).with_viewport(part)
    });
    submit(&mut studio.renderer, &studio.scene, &views).unwrap();
    let picture = studio.read();
    assert_eq!(
        [47, 48, 79, 80, 88].map(|x| picture.pixel(x, 9)[..3].iter().position(|&c| c == 255)),
        [0, 1, 1, 2, 1].map(Some)
    );
}

#[test]
fn the_target_may_change_size_and_a_view_may_have_none() {
    let mut studio = Studio::plain();
    studio.add(card(unlit(RED)), [0.0; 3], 400.0);
    for (width, height) in [(1, 1), (200, 3), (5, 130), (1, 1)] {
        studio.offscreen = Offscreen::new(&GPU.device, &GPU.queue, width, height).unwrap();
        let nothing = Viewport { x: width, y: 0, width: 9, height: 0 };
        submit(
            &mut studio.renderer,
            &studio.scene,
            &[studio.offscreen.view(studio.camera).with_viewport(nothing)],
        )
        .unwrap();
        assert_eq!(studio.renderer.stats().passes, 0);
        assert_eq!(studio.shoot().mean_rgba(), [255.0, 0.0, 0.0, 255.0]);
        assert_eq!(studio.renderer.memory().targets, u64::from(width * height) * 12);
    }
    assert!(Offscreen::new(&GPU.device, &GPU.queue, 0, 9).unwrap_err().to_string().contains("0×9"));
}

#[test]
fn a_camera_with_senseless_numbers_draws_without_a_gpu_error() {
    let mut studio = Studio::daylight(8, 8);
    studio.add(card(unlit(RED)), [0.0; 3], 1.0);
    for number in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        let rotation = glam::Quat::from_array([number; 4]);
        studio.effects.shadows = Some(Shadows { distance: number, resolution: 0 });
        for projection in
            [Projection::Perspective { fov_y: number }, Projection::Orthographic { height: number }]
        {
            studio.camera =
                Camera { projection, rotation, near: number, far: number, ..studio.camera };
            assert!(studio.frame().unwrap().passes > 0);
        }
    }
}

#[test]
fn a_ray_goes_through_what_is_seen_at_its_point() {
    for projection in [Camera::default().projection, Projection::Orthographic { height: 5.0 }] {
        let mut studio = Studio::plain();
        studio.camera =
            Camera { projection, ..Camera::looking_at(DVec3::new(3.0, 2.0, 1.0), DVec3::ZERO) };
        let (origin, direction) = studio.camera.ray(Vec2::new(0.75, 0.125), 1.0);
        studio.add(
            Model::shape(Shape::Box, unlit(RED)),
            (origin + direction.as_dvec3() * 4.0).into(),
            0.2,
        );
        assert_eq!(at(&studio.shoot(), 0.5, 0.75), [255, 0, 0]);
    }
}

#[test]
fn a_scene_is_drawn_in_among_the_hosts_own_colour_and_depth() {
    for (format, reversed) in
        [(TextureFormat::Depth24PlusStencil8, false), (TextureFormat::Depth32Float, true)]
    {
        let mut studio = Studio::plain();
        (studio.camera.near, studio.camera.far) = (0.0, 10.0);
        studio.scene.environment.sky = Sky::Color(BLUE);
        studio.shoot();

        // The host has drawn a blue wall, 4 units from the camera.
        let depth = texture(format, &[]);
        let mut encoder = GPU.device.create_command_encoder(&Default::default());
        let load = wgpu::LoadOp::Clear(if reversed { 0.6 } else { 0.4 });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth.create_view(&Default::default()),
                depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        GPU.queue.submit([encoder.finish()]);

        let mut draw = |cards: &[(Color, [f64; 3], f32)]| {
            studio.scene = Scene::new();
            for &(color, place, size) in cards {
                studio.add(card(unlit(color)), place, size);
            }
            let view = studio.offscreen.view(studio.camera).with_effects(&studio.effects);
            submit(
                &mut studio.renderer,
                &studio.scene,
                &[view.among(HostDepth { texture: &depth, reversed })],
            )
            .unwrap();
            let picture = studio.read();
            [-0.5, 0.5].map(|x| at(&picture, x, 0.0))
        };
        assert_eq!(
            draw(&[(RED, [-0.5, 0.0, 0.2], 0.5), (RED, [0.5, 0.0, -0.2], 0.5)]),
            [[255, 0, 0], [0, 0, 255]]
        );
        assert_eq!(
            draw(&[(GREEN, [0.0, 0.0, 0.1], 2.0)]),
            [[255, 0, 0], [0, 255, 0]],
            "the host got the depth"
        );
    }
}

#[test]
fn passes_are_timed_where_the_device_has_timestamps() {
    let required_features = GPU.adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
    let adapter = pollster::block_on(INSTANCE.request_adapter(&Default::default())).unwrap();
    let wanted = wgpu::DeviceDescriptor { required_features, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&wanted)).unwrap();
    let mut studio = Studio::plain();
    studio.renderer = Renderer::new(&device, &queue);
    studio.offscreen = Offscreen::new(&device, &queue, SIDE, SIDE).unwrap();
    for _ in 0..3 {
        studio.shoot();
    }
    let names: Vec<_> =
        studio.renderer.gpu_timings().iter().map(|timing| &timing.name[..]).collect();
    let all = ["opaque", "tone mapping"];
    assert_eq!(names, if required_features.is_empty() { &[] } else { &all[..] });
}

#[test]
fn a_lost_device_is_an_error_and_a_new_renderer_resumes_the_scene() {
    let doomed = pollster::block_on(host::request_device(&INSTANCE, None)).unwrap();
    let mut studio = Studio::plain();
    let renderer = Renderer::new(&doomed.device, &doomed.queue);
    let renderer = std::mem::replace(&mut studio.renderer, renderer);
    let target = Offscreen::new(&doomed.device, &doomed.queue, SIDE, SIDE).unwrap();
    let capture = |studio: &mut Studio| {
        pollster::block_on(target.capture(
            &mut studio.renderer,
            &studio.scene,
            studio.camera,
            &studio.effects,
        ))
    };
    studio.add(card(unlit(RED)), [-0.5, 0.0, 0.0], 0.5);
    capture(&mut studio).unwrap();

    // wgpu reports each use of a dead device, and its default handler panics.
    doomed.device.on_uncaptured_error(std::sync::Arc::new(|_| {}));
    doomed.device.destroy();
    studio.add(card(showing(strip(&[[0, 255, 0, 255]; 4]))), [0.5, 0.0, 0.0], 0.5);
    assert!(capture(&mut studio).unwrap_err().to_string().contains("read back"));

    studio.renderer = renderer;
    let picture = studio.shoot();
    assert_eq!([-0.5, 0.5].map(|x| at(&picture, x, 0.0)), [[255, 0, 0], [0, 255, 0]]);
}

#[test]
fn an_overlaid_view_leaves_the_picture_where_it_draws_nothing() {
    let mut studio = Studio::plain();
    studio.scene.environment.sky = Sky::Color(RED);
    studio.shoot();
    studio.scene.environment.sky = Sky::Color(GREEN);
    studio.add(card(unlit(BLUE)), [0.0; 3], 1.0);
    let view = studio.offscreen.view(studio.camera).with_effects(&studio.effects).overlaid();
    submit(&mut studio.renderer, &studio.scene, &[view]).unwrap();
    let picture = studio.read();
    assert_eq!([middle(&picture), at(&picture, 0.9, 0.9)], [[0, 0, 255], [255, 0, 0]]);
}
