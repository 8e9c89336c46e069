//! Boxes that Rust moves and floptle-render draws, with no runtime.

use std::sync::Arc;

use floptle_render::glam::{DVec3, Quat, Vec3};
use floptle_render::host::{Connection, SurfaceFormats, request_device};
use floptle_render::*;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

use super::instance;
use super::stream::Stream;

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
    glow: Option<MaterialHandle>,
    stream: Option<Stream>,
    /// How many views there are along each side.
    split: u32,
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
        (scene.environment.ambient_above.a, scene.environment.ambient_below.a) = (1.0, 1.0);
        let mut renderer = Renderer::new(&connection.device, &connection.queue);
        renderer.set_waits_for_pipelines(true);
        Self {
            renderer,
            surface,
            connection,
            formats,
            scene,
            camera: Camera::looking_at(DVec3::from_slice(&eye), DVec3::ZERO),
            effects: Effects {
                shadows: None,
                msaa: false,
                tone_mapping: ToneMapping::None,
                ..Effects::default()
            },
            models: Vec::new(),
            movers: Vec::new(),
            glow: None,
            stream: None,
            split: 1,
        }
    }

    /// Gives each object from now on a shader, and a parameter of its own that changes with it.
    pub fn glow(&mut self, wgsl: &str) {
        let material = self.glow.insert(MaterialHandle::default());
        material.set_shading(Some(Shading::new(&Shader::new("glow.wgsl", wgsl).unwrap())));
    }

    /// Splits the canvas among four views, each of which sees every object.
    pub fn split(&mut self) {
        self.split = 2;
    }

    /// Adds a mesh and a texture that are rewritten on each frame. If `is_bare`, the same bytes go
    /// straight to wgpu, and nothing is drawn.
    pub fn stream(&mut self, is_bare: bool) {
        self.stream = Some(match is_bare {
            true => Stream::bare(&self.connection.device),
            false => Stream::in_scene(&mut self.scene),
        });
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
        if let Some(glow) = &self.glow {
            self.scene.set_material(id, 0, Some(glow));
        }
        self.movers.push(Mover { id, position, rotation, speed });
    }

    /// Lifts each object by its speed times `step`, and draws.
    pub fn frame(&mut self, step: f64) {
        let Connection { device, queue, .. } = &self.connection;
        if self.stream.as_mut().is_some_and(|stream| !stream.rewrite(queue)) {
            queue.submit([]);
            return;
        }
        for mover in &mut self.movers {
            mover.position.y += mover.speed * step;
            self.scene.set_transform(mover.id, mover.position, mover.rotation, Vec3::ONE);
            if self.glow.is_some() {
                self.scene.set_param(mover.id, "glow", mover.position.y as f32).unwrap();
            }
        }
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            panic!("the canvas gave no texture");
        };
        let target = self.formats.target(&frame.texture);
        let view = View::new(&target, self.formats.view, self.camera).with_effects(&self.effects);
        let (split, width) = (self.split, frame.texture.width() / self.split);
        let part = |at: u32| {
            let (x, y) = (at % split * width, at / split * width);
            let eye = self.camera.position * (1.0 + f64::from(at) * 0.01);
            let mut view = view.with_viewport(Viewport { x, y, width, height: width });
            view.camera = Camera::looking_at(eye, DVec3::ZERO);
            view
        };
        let views = [0, 1, 2, 3].map(part);
        let mut encoder = device.create_command_encoder(&Default::default());
        self.renderer.draw(&mut encoder, &self.scene, &views[..split.pow(2) as usize]).unwrap();
        // Nothing is missing.
        let objects = self.scene.len() as u32 * split.pow(2);
        assert!(self.renderer.stats().objects == objects || self.renderer.uploads_pending());
        assert!(self.stream.is_none() || self.renderer.stats().triangles > 100_000);
        queue.submit([encoder.finish()]);
        queue.present(frame);
    }

    /// How many draw calls the last frame made.
    pub fn draw_calls(&self) -> u32 {
        self.renderer.stats().draw_calls
    }
}
