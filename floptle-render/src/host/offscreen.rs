//! A target without a window, whose pixels can be read back.

use wgpu::{BufferUsages, TextureUsages};

use crate::{Camera, DrawError, Effects, Picture, Renderer, Scene, View};

/// Why there is no screenshot.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CaptureError {
    /// The size is zero, or too large for the device or for a [`Picture`].
    #[error("a picture cannot be {width}×{height}; keep each side from 1 to {limit}")]
    BadSize {
        /// The width asked for.
        width: u32,
        /// The height asked for.
        height: u32,
        /// A side that always works.
        limit: u32,
    },
    /// The scene could not be drawn.
    #[error(transparent)]
    Draw(#[from] DrawError),
    /// The pixels did not come back, as when the device is lost.
    #[error("the picture could not be read back from the GPU: {0}")]
    Readback(String),
}

/// A target without a window, whose pixels can be read back.
#[derive(Debug)]
pub struct Offscreen {
    device: wgpu::Device,
    queue: wgpu::Queue,
    target: wgpu::TextureView,
}

impl Offscreen {
    /// The target's format.
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

    /// A target of this size.
    ///
    /// # Errors
    /// If the size is zero or too large.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        width: u32,
        height: u32,
    ) -> Result<Self, CaptureError> {
        let limit = device.limits().max_texture_dimension_2d.min(8192);
        if width.min(height) == 0 || width.max(height) > limit {
            return Err(CaptureError::BadSize { width, height, limit });
        }
        let usage = TextureUsages::RENDER_ATTACHMENT
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC;
        // As a canvas is: a plain texture with an sRGB view, so that the interface blends as in CSS.
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("offscreen"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: Self::FORMAT.remove_srgb_suffix(),
            usage,
            view_formats: &[Self::FORMAT],
            texture_binding_view_dimension: None,
        });
        let format = Some(Self::FORMAT);
        let target =
            texture.create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
        Ok(Self { device: device.clone(), queue: queue.clone(), target })
    }

    /// The texture to draw to.
    pub fn target(&self) -> &wgpu::TextureView {
        &self.target
    }

    /// A view that fills the target.
    pub fn view(&self, camera: Camera) -> View<'_> {
        View::new(&self.target, Self::FORMAT, camera)
    }

    /// Finishes all uploads, draws the scene and reads the picture back. It submits its own work.
    ///
    /// # Errors
    /// As [`Renderer::draw`] and [`Offscreen::read`].
    pub async fn capture(
        &self,
        renderer: &mut Renderer,
        scene: &Scene,
        camera: Camera,
        effects: &Effects,
    ) -> Result<Picture, CaptureError> {
        let views = [self.view(camera).with_effects(effects)];
        // The first frame finds out what must be uploaded, and is often the only one.
        let mut wanted = &views[..];
        loop {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let drawn = renderer.draw(&mut encoder, scene, wanted);
            self.queue.submit([encoder.finish()]);
            drawn?;
            if renderer.gpu().is_compiling() {
                // Waiting for the GPU lets the browser answer for its pipelines.
                self.read().await?;
            }
            wanted = match (renderer.uploads_pending(), wanted) {
                (true, _) => &[],
                (false, []) => &views,
                (false, _) => return self.read().await,
            };
        }
    }

    /// Reads what has been submitted to the target. Outside a browser it blocks until that is done.
    ///
    /// # Errors
    /// If the device is lost.
    pub async fn read(&self) -> Result<Picture, CaptureError> {
        let texture = self.target.texture();
        let (width, height) = (texture.width(), texture.height());
        let pitch = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("readback"),
            size: u64::from(pitch) * u64::from(height),
            usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
        let into = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(texture.as_image_copy(), into, texture.size());
        self.queue.submit([encoder.finish()]);

        let (sender, mapped) = futures_channel::oneshot::channel();
        // Sending fails only if the caller has stopped waiting.
        buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        match self.device.poll(wgpu::PollType::wait_indefinitely()) {
            // A browser cannot block, and answers by itself once this task yields.
            Ok(_) | Err(wgpu::PollError::CantWait) => {}
            Err(error) => return Err(lost(error)),
        }
        mapped.await.map_err(lost)?.map_err(lost)?;

        let padded = buffer.get_mapped_range(..).map_err(lost)?;
        let rows: Vec<_> =
            padded.chunks(pitch as usize).map(|row| &row[..width as usize * 4]).collect();
        Picture::new(width, height, rows.concat()).map_err(lost)
    }
}

fn lost(cause: impl std::fmt::Display) -> CaptureError {
    CaptureError::Readback(cause.to_string())
}
