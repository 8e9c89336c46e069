//! A device, a scene and a camera, and ways to ask about the picture that they make.

use std::cell::Cell;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use floptle_render::glam::{DVec3, Quat, Vec3};
use floptle_render::host::{Connection, Offscreen, request_device};
use floptle_render::*;

pub(crate) const SIDE: u32 = 96;
pub(crate) const MIDDLE: u32 = SIDE / 2;

pub(crate) const RED: Color = Color::linear(1.0, 0.0, 0.0);
pub(crate) const GREEN: Color = Color::linear(0.0, 1.0, 0.0);
pub(crate) const BLUE: Color = Color::linear(0.0, 0.0, 1.0);

pub(crate) static INSTANCE: LazyLock<wgpu::Instance> =
    LazyLock::new(|| wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle()));

/// Any validation error on it panics, which fails the test that caused it.
pub(crate) static GPU: LazyLock<Connection> = LazyLock::new(|| {
    pollster::block_on(request_device(&INSTANCE, None)).expect("these tests need a GPU or lavapipe")
});

pub(crate) struct Studio {
    pub(crate) renderer: Renderer,
    pub(crate) offscreen: Offscreen,
    pub(crate) scene: Scene,
    pub(crate) camera: Camera,
    pub(crate) effects: Effects,
}

impl Studio {
    /// Everything at its default, with the camera four units in front of the origin.
    pub(crate) fn daylight(width: u32, height: u32) -> Self {
        Self {
            renderer: Renderer::new(&GPU.device, &GPU.queue),
            offscreen: Offscreen::new(&GPU.device, &GPU.queue, width, height).unwrap(),
            scene: Scene::new(),
            camera: Camera::looking_at(DVec3::Z * 4.0, DVec3::ZERO),
            effects: Effects::default(),
        }
    }

    /// A black sky, no shadows, MSAA or tone mapping, and a flat view from -1 to 1 each way, so that
    /// pixels can be predicted.
    pub(crate) fn plain() -> Self {
        let mut studio = Self::daylight(SIDE, SIDE);
        studio.scene.environment.sky = Sky::Color(Color::BLACK);
        studio.camera.projection = Projection::Orthographic { height: 2.0 };
        studio.effects.tone_mapping = ToneMapping::None;
        (studio.effects.shadows, studio.effects.msaa) = (None, false);
        let Environment { ambient_above, ambient_below, .. } = &mut studio.scene.environment;
        (ambient_above.a, ambient_below.a) = (1.0, 1.0);
        studio
    }

    pub(crate) fn add(
        &mut self,
        model: impl Into<Arc<Model>>,
        at: [f64; 3],
        size: f32,
    ) -> ObjectId {
        let id = self.scene.add(&model.into());
        self.scene.set_transform(id, at.into(), Quat::IDENTITY, Vec3::splat(size));
        id
    }

    pub(crate) fn shoot(&mut self) -> Picture {
        let capture =
            self.offscreen.capture(&mut self.renderer, &self.scene, self.camera, &self.effects);
        keep(pollster::block_on(capture).unwrap())
    }
}

/// Saves a picture under the test's name, if that was asked for.
pub(crate) fn keep(picture: Picture) -> Picture {
    thread_local!(static TAKEN: Cell<u32> = const { Cell::new(0) });
    if let Some(folder) = std::env::var_os("FLOPTLE_PICTURES") {
        let test = std::thread::current().name().unwrap_or("test").replace("::", "-");
        let name = format!("{test}-{:03}.png", TAKEN.replace(TAKEN.get() + 1));
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(Path::new(&folder).join(name), picture.to_png()).unwrap();
    }
    picture
}

pub(crate) fn pixels(picture: &Picture) -> impl Iterator<Item = [u8; 4]> {
    picture.pixels().as_chunks().0.iter().copied()
}

/// The share of pixels that differ by more than `tolerance` in some channel.
pub(crate) fn changed(a: &Picture, b: &Picture, tolerance: u8) -> f64 {
    let differs = |(a, b): &([u8; 4], [u8; 4])| (0..4).any(|at| a[at].abs_diff(b[at]) > tolerance);
    pixels(a).zip(pixels(b)).filter(differs).count() as f64 / f64::from(a.width() * a.height())
}

/// How many pixels pass a test.
pub(crate) fn count(picture: &Picture, test: impl Fn([u8; 4]) -> bool) -> usize {
    pixels(picture).filter(|&pixel| test(pixel)).count()
}

/// The pixel at a point of [`Studio::plain`]'s view.
pub(crate) fn at(picture: &Picture, x: f32, y: f32) -> [u8; 3] {
    let [x, y] = [x, -y].map(|along| ((along + 1.0) * MIDDLE as f32) as u32);
    let [r, g, b, _] = picture.pixel(x, y);
    [r, g, b]
}

pub(crate) fn middle(picture: &Picture) -> [u8; 3] {
    at(picture, 0.0, 0.0)
}

#[track_caller]
pub(crate) fn assert_near(found: [u8; 3], wanted: [u8; 3]) {
    assert!((0..3).all(|at| found[at].abs_diff(wanted[at]) <= 2), "{found:?} is not {wanted:?}");
}

/// A square that faces the camera, one unit across.
pub(crate) fn square() -> MeshData {
    MeshData {
        positions: vec![[-0.5, 0.5, 0.0], [-0.5, -0.5, 0.0], [0.5, -0.5, 0.0], [0.5, 0.5, 0.0]],
        normals: vec![[0.0, 0.0, 1.0]; 4],
        uvs: vec![[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]],
        indices: vec![0, 1, 2, 0, 2, 3],
        ..MeshData::default()
    }
}

pub(crate) fn card(material: Material) -> Model {
    Model::from_mesh(square(), material).unwrap()
}

pub(crate) fn unlit(base_color: Color) -> Material {
    Material { base_color, unlit: true, ..Material::default() }
}

/// A row of pixels, unsmoothed.
pub(crate) fn strip(pixels: &[[u8; 4]]) -> Texture {
    let picture = Picture::new(pixels.len() as u32, 1, pixels.concat()).unwrap();
    Texture {
        sampler: Sampler { magnify: Filter::Nearest, ..Sampler::default() },
        ..Texture::new(picture)
    }
}

pub(crate) fn showing(texture: Texture) -> Material {
    Material { base_texture: Some(texture), ..unlit(Color::WHITE) }
}

/// Records and submits one frame.
pub(crate) fn submit(
    renderer: &mut Renderer,
    scene: &Scene,
    views: &[View],
) -> Result<(), DrawError> {
    let mut encoder = renderer.gpu().device.create_command_encoder(&Default::default());
    let drawn = renderer.draw(&mut encoder, scene, views);
    renderer.gpu().queue.submit([encoder.finish()]);
    drawn
}

impl Studio {
    /// Draws one frame, whether or not its uploads are done.
    pub(crate) fn frame(&mut self) -> Result<Stats, DrawError> {
        let view = self.offscreen.view(self.camera).with_effects(&self.effects);
        submit(&mut self.renderer, &self.scene, &[view]).map(|()| self.renderer.stats())
    }

    pub(crate) fn read(&self) -> Picture {
        keep(pollster::block_on(self.offscreen.read()).unwrap())
    }

    /// Takes away the ambient light, and shines only this.
    pub(crate) fn light_only_with(&mut self, light: Light) {
        let environment = &mut self.scene.environment;
        (environment.ambient_above, environment.ambient_below) = (Color::BLACK, Color::BLACK);
        self.scene.lights = vec![light];
    }
}

/// A shading of a shader that must be good.
pub(crate) fn shading(wgsl: &str) -> Shading {
    let shader = Shader::new("own.wgsl", wgsl).unwrap();
    shader.check().unwrap();
    Shading::new(&shader)
}

pub(crate) fn shaded(base: Material, shading: Shading) -> MaterialHandle {
    let material = MaterialHandle::new(base);
    material.set_shading(Some(shading));
    material
}

/// A surface shader with `declarations`, whose `body` changes `result`.
pub(crate) fn surface(declarations: &str, body: &str) -> Shading {
    shading(&format!(
        "{declarations}
        fn surface(input: SurfaceInput, base: Surface) -> Surface {{ var result = base; {body} return result; }}"
    ))
}

impl Studio {
    /// Adds a mesh in a material of its own.
    pub(crate) fn put(
        &mut self,
        mesh: MeshData,
        material: &MaterialHandle,
        at: [f64; 3],
        size: f32,
    ) -> ObjectId {
        let id = self.scene.add_mesh(&MeshHandle::new(mesh).unwrap(), material);
        self.scene.set_transform(id, at.into(), Quat::IDENTITY, Vec3::splat(size));
        id
    }

    /// Looks straight down on a white floor under a slanting sun. What is one unit above the middle
    /// has its shadow at (0.5, 0).
    pub(crate) fn over_a_floor() -> Self {
        let mut studio = Self::plain();
        studio.camera.position = DVec3::Y * 4.0;
        studio.camera.rotation = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
        studio.effects.shadows = Some(Shadows { distance: 6.0, resolution: 512 });
        studio.light_only_with(Light::sun(Vec3::new(0.5, -1.0, 0.0), Color::WHITE, 1.0));
        studio.add(Model::shape(Shape::Plane, Material::default()), [0.0; 3], 4.0);
        studio
    }
}
