//! A scene with an egui panel over it, in which a second scene is shown.

use anyhow::Result;
use floptle_render::glam::{DVec3, Quat, Vec3};
use floptle_render::{
    Camera, Color, MaterialHandle, MeshHandle, ObjectId, Renderer, Scene, Shape, TextureHandle,
    View,
};

use crate::painter::Painter;

pub(crate) struct Studio {
    pub(crate) egui: egui::Context,
    renderer: Renderer,
    painter: Painter,
    material: MaterialHandle,
    color: [f32; 3],
    roughness: f32,
    /// What fills the window.
    stage: (Scene, ObjectId),
    /// What the panel shows.
    swatch: (Scene, TextureHandle, egui::TextureId),
}

impl Studio {
    pub(crate) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        let mut renderer = Renderer::new(device, queue);
        let (painter, material) = (Painter::add_to(&mut renderer)?, MaterialHandle::default());
        let (mut stage, mut swatch) = (Scene::new(), Scene::new());
        let cube = stage.add_mesh(&MeshHandle::new(Shape::Box.mesh())?, &material);
        swatch.add_mesh(&MeshHandle::new(Shape::Sphere.mesh())?, &material);
        let target = TextureHandle::target("swatch", [256, 256]);
        let image = painter.register(&target);
        Ok(Self {
            egui: egui::Context::default(),
            renderer,
            painter,
            material,
            color: [0.8, 0.05, 0.02],
            roughness: 0.4,
            stage: (stage, cube),
            swatch: (swatch, target, image),
        })
    }

    /// Runs the interface, and draws both scenes in one submit.
    pub(crate) fn frame(
        &mut self,
        input: egui::RawInput,
        (target, format): (&wgpu::TextureView, wgpu::TextureFormat),
    ) -> Result<egui::PlatformOutput> {
        let ((stage, cube), (swatch, picture, image)) = (&mut self.stage, &self.swatch);
        let turn = Quat::from_rotation_y(input.time.unwrap_or(0.0) as f32 * 0.5);
        stage.set_transform(*cube, DVec3::ZERO, turn, Vec3::ONE);
        let mut output = self.egui.run_ui(input, |ui| {
            egui::Panel::left("material").show(ui, |ui| {
                ui.image((*image, egui::Vec2::splat(128.0)));
                ui.color_edit_button_rgb(&mut self.color);
                ui.add(egui::Slider::new(&mut self.roughness, 0.0..=1.0).text("roughness"));
            });
        });
        self.painter.update(&self.egui, &mut output)?;
        let [red, green, blue] = self.color;
        self.material.edit(|it| {
            (it.base_color, it.roughness) = (Color::linear(red, green, blue), self.roughness);
        });

        let (device, queue) =
            (self.renderer.gpu().device.clone(), self.renderer.gpu().queue.clone());
        let mut encoder = device.create_command_encoder(&Default::default());
        let from = |eye| Camera::looking_at(eye, DVec3::ZERO);
        let inset = self.renderer.target(picture).expect("it is a target");
        let view = View::new(&inset, TextureHandle::TARGET_FORMAT, from(DVec3::Z * 1.2));
        self.renderer.draw(&mut encoder, swatch, &[view.transparent()])?;
        let view = View::new(target, format, from(DVec3::new(1.0, 1.2, 2.0)));
        self.renderer.draw(&mut encoder, stage, &[view])?;
        queue.submit([encoder.finish()]);
        Ok(output.platform_output)
    }
}

#[test]
fn the_panel_covers_the_scene_and_shows_the_other_one() -> Result<()> {
    use floptle_render::host::{Offscreen, request_device};
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let gpu = pollster::block_on(request_device(&instance, None))?;
    let screen = Offscreen::new(&gpu.device, &gpu.queue, 800, 400)?;
    let mut studio = Studio::new(&gpu.device, &gpu.queue)?;
    let screen_rect = Some(egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(800.0, 400.0)));
    let input = egui::RawInput { screen_rect, ..Default::default() };
    studio.frame(input, (screen.target(), Offscreen::FORMAT))?;

    let picture = pollster::block_on(screen.read())?;
    let panel = studio.egui.global_style().visuals.panel_fill.to_array();
    // Below the widgets, and in the clear corner of the swatch.
    assert_eq!([picture.pixel(20, 380), picture.pixel(12, 8)], [panel; 2]);
    for [red, green, ..] in [picture.pixel(72, 66), picture.pixel(400, 200)] {
        assert!(red / 2 > green, "{red} {green}");
    }
    Ok(())
}
