//! A device, a scene and a camera, and ways to ask about the picture that they make.

use std::cell::Cell;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use floptle_render::glam::{DVec3, Quat, Vec3};
use floptle_render::host::{Connection, Offscreen, request_device};
use floptle_render::*;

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
