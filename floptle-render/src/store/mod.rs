//! What the GPU holds of models, pictures, handles and shaders.
//!
//! The store keeps only weak references, so a thing stays for exactly as long as someone else holds
//! it. Models and pictures wait their turn in one queue. A handle's changes go at once.

mod coverage;
mod extensions;
mod geometry;
mod glyphs;
mod groups;
mod materials;
mod mipmaps;
mod mirror;
mod models;
mod pictures;
mod premultiply;
mod retired;
mod shaders;
mod streaming;
mod textures;
mod ui_quads;
mod uploads;
mod variants;

use std::sync::Arc;

use self::geometry::GeometryPool;
pub(crate) use self::glyphs::Glyphs;
pub(crate) use self::groups::GpuGroup;
use self::materials::{GpuMaterial, Materials};
pub(crate) use self::mirror::{ComparedMirror, SceneMirror};
pub(crate) use self::models::GpuPart;
use self::models::Models;
pub(crate) use self::retired::{Bin, Retired};
pub(crate) use self::shaders::GpuShader;
use self::shaders::Shaders;
pub(crate) use self::textures::GpuTexture;
use self::textures::{Reading, Textures};
pub(crate) use self::ui_quads::UiQuads;
use self::uploads::{Budget, Uploads};
pub(crate) use self::variants::{Kinds, Variant};
use crate::graph::Gpu;
use crate::{Image, Model, Picture, TextureError};

#[derive(Default)]
pub(crate) struct Store {
    pub(crate) geometry: GeometryPool,
    pub(crate) textures: Textures,
    pub(crate) kinds: Kinds,
    models: Models,
    materials: Materials,
    shaders: Shaders,
    uploads: Uploads,
    /// The bytes of mesh handles that have been sent since the last upload.
    written: u64,
}

impl Store {
    pub(crate) fn is_uploading(&self) -> bool {
        !self.uploads.is_empty()
    }

    /// Whether a streamed texture has yet to become what it will be.
    pub(crate) fn is_sharpening(&self) -> bool {
        self.textures.streaming.as_ref().is_some_and(|it| it.is_working())
    }

    pub(crate) fn preload_picture(&mut self, gpu: &Gpu, picture: &Arc<Picture>) {
        self.textures.preload(gpu, &mut self.uploads, picture);
    }

    /// The bytes held for geometry, and for textures.
    pub(crate) fn bytes(&self) -> (u64, u64) {
        (self.geometry.bytes(), self.textures.bytes())
    }

    /// Queues a model's uploads, and asks for its pipelines.
    pub(crate) fn preload(&mut self, gpu: &Gpu, model: &Arc<Model>) {
        let parts = self.model(gpu, model).to_vec();
        self.needs(&parts, 0);
    }

    /// The texture of what a sprite or the interface shows. A picture's colour is premultiplied.
    pub(crate) fn image(
        &mut self,
        gpu: &Gpu,
        image: &Image,
    ) -> Result<Arc<GpuTexture>, TextureError> {
        self.textures
            .of_image(gpu, &mut self.uploads, image, Reading::Premultiplied, None)?
            .check_plain(gpu)
    }

    pub(crate) fn is_ready(&self, texture: &GpuTexture) -> bool {
        texture.ready_after <= self.uploads.finished
    }

    /// Lets go of whatever nobody holds any more.
    pub(crate) fn sweep(&mut self, draw_number: u64) {
        self.materials.sweep();
        self.textures.sweep();
        self.shaders.sweep();
        // These hold only a few bytes for each thing that is gone.
        if self.models.sweep() || draw_number.is_multiple_of(256) {
            self.models.forget_unused();
            self.materials.forget_unused();
            self.textures.forget_unused();
        }
    }

    /// Frees what has been let go of, as [`Bin::empty`] allows.
    pub(crate) fn free(&mut self, gpu: &Gpu, draw_number: u64, submitted: u64) {
        gpu.bin.empty(&mut self.geometry, draw_number, submitted);
    }

    /// Sends the handles' changes and a `budget` of bytes and decoded pixels of the queue. Says how
    /// many bytes that was.
    pub(crate) fn upload(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        (bytes, decoded_pixels): (u64, u32),
    ) -> u64 {
        let written = std::mem::take(&mut self.written) + self.textures.write_changes(gpu, encoder);
        let Textures { mipmaps, streaming, settings, .. } = &mut self.textures;
        let left =
            &mut Budget { bytes, decoded_pixels, encoded_pixels: decoded_pixels.saturating_mul(4) };
        self.uploads.work(gpu, encoder, (&self.geometry, mipmaps), left);
        if let Some(streaming) = streaming {
            let (settings, is_busy, commands) =
                (*settings, !self.uploads.is_empty(), &mut *encoder);
            let mut turn = streaming::Turn {
                gpu,
                commands,
                mipmaps,
                left,
                settings,
                is_busy,
                has_failed: false,
            };
            streaming.work(&mut turn);
            // Some may have been waiting for that.
            self.uploads.work(gpu, encoder, (&self.geometry, mipmaps), left);
        }
        written + bytes - left.bytes
    }
}
