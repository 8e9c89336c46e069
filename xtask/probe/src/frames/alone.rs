//! Boxes that Rust moves and floptle-render draws, with no runtime.

use std::sync::Arc;

use floptle_render::glam::{DVec3, Quat, Vec3};
use floptle_render::host::{Connection, SurfaceFormats, request_device};
use floptle_render::*;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

use super::instance;

struct Mover {
    id: ObjectId,
    position: DVec3,
    rotation: Quat,
    speed: f64,
}

/// A scene on a canvas.
#[wasm_bindgen]
pub struct RendererAlone {
    surface: wgpu::Surface<'static>,
    connection: Connection,
    formats: SurfaceFormats,
    renderer: Renderer,
    scene: Scene,
    camera: Camera,
    effects: Effects,
    models: Vec<Arc<Model>>,
    movers: Vec<Mover>,
}

#[wasm_bindgen]
impl RendererAlone {
    /// An empty scene on black, seen from `eye`.
    pub async fn open(canvas: HtmlCanvasElement, eye: Vec<f64>) -> Self {
        let (instance, width, height) = (instance(), canvas.width(), canvas.height());
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas)).unwrap();
        let connection = request_device(&instance, Some(&surface)).await.unwrap();
        let offered = surface.get_capabilities(&connection.adapter).formats;
        let formats = SurfaceFormats::choose(&offered).unwrap();
        surface.configure(&connection.device, &formats.configuration(width, height));
        let mut scene = Scene::new();
        scene.environment.sky = Sky::Color(Color::BLACK);
        Self {
            renderer: Renderer::new(&connection.device, &connection.queue),
            surface,
            connection,
            formats,
            scene,
            camera: Camera::looking_at(DVec3::from_slice(&eye), DVec3::ZERO),
            effects: Effects {
                shadows: None,
                tone_mapping: ToneMapping::None,
                ..Effects::default()
            },
            models: Vec::new(),
            movers: Vec::new(),
        }
    }

    /// Adds a mesh of its own: a box of this height and linear colour.
    pub fn add_mesh(&mut self, height: f32, red: f32, green: f32, blue: f32) {
        let mut mesh = Shape::Box.mesh();
        mesh.positions.iter_mut().for_each(|position| position[1] *= height);
        let base_color = Color::linear(red, green, blue);
        let model = Model::from_mesh(mesh, Material { base_color, ..Material::default() });
        self.models.push(Arc::new(model.unwrap()));
    }

    /// Adds an object that shows one of those meshes.
    pub fn add_object(&mut self, mesh: usize, x: f64, z: f64, heading: f32, speed: f64) {
        let (position, rotation) = (DVec3::new(x, 0.0, z), Quat::from_rotation_y(heading));
        let id = self.scene.add(&self.models[mesh]);
        self.movers.push(Mover { id, position, rotation, speed });
    }

    /// Lifts each object by its speed times `step`, and draws.
    pub fn frame(&mut self, step: f64) {
        for mover in &mut self.movers {
            mover.position.y += mover.speed * step;
            self.scene.set_transform(mover.id, mover.position, mover.rotation, Vec3::ONE);
        }
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            panic!("the canvas gave no texture");
        };
        let target = self.formats.target(&frame.texture);
        let view = View::new(&target, self.formats.view, self.camera).with_effects(&self.effects);
        let Connection { device, queue, .. } = &self.connection;
        let mut encoder = device.create_command_encoder(&Default::default());
        self.renderer.draw(&mut encoder, &self.scene, &[view]).unwrap();
        queue.submit([encoder.finish()]);
        queue.present(frame);
    }
}
