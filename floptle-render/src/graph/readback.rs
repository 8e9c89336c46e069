//! Brings a slot's bytes back to the CPU.

use std::sync::{Arc, OnceLock};

use wgpu::BufferUsages as Usage;

use super::{Frame, Slot};
use crate::{DrawError, Viewport};

/// Bytes on their way back from the GPU. They come some time after the frame is submitted: by
/// themselves in a browser, and otherwise during a later submit or `Device::poll`.
#[derive(Debug)]
pub struct Readback {
    buffer: wgpu::Buffer,
    /// The bytes of a row, and the distance between rows.
    row: [usize; 2],
    is_mapped: Arc<OnceLock<bool>>,
}

impl Readback {
    /// The bytes, with no padding between rows. It is `None` until they have come, and empty if they
    /// never will, as when the device is lost.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        let mapped = self.is_mapped.get()?.then(|| self.buffer.get_mapped_range(..).ok()).flatten();
        let rows = mapped.iter().flat_map(|all| all.chunks(self.row[1]));
        Some(rows.flat_map(|row| &row[..self.row[0]]).copied().collect())
    }
}

impl Frame<'_> {
    /// Starts to read back a buffer, or a texture's first level, as it is at this point. `area` takes
    /// a part of a colour texture. The pass should [keep itself alive](super::Plan::keep_alive).
    ///
    /// # Errors
    /// If the pass did not declare the slot, or the slot cannot be copied or has no such area.
    pub fn read_back(&mut self, slot: Slot, area: Option<Viewport>) -> Result<Readback, DrawError> {
        let held = self.wired(slot).and_then(|wired| wired.either());
        let make = |size| self.gpu.buffer("readback", size, Usage::COPY_DST | Usage::MAP_READ);
        let (buffer, row) = if let Some(from) = held.and_then(|it| it.buffer()) {
            let to = make(from.size());
            self.encoder.copy_buffer_to_buffer(from, 0, &to, 0, from.size());
            (to, [from.size() as usize; 2])
        } else {
            let texture = held.and_then(|it| it.view()).map(wgpu::TextureView::texture);
            let texture = texture
                .ok_or_else(|| self.misuse(slot, "it reads back a slot without declaring that"))?;
            let (format, whole) = (
                texture.format(),
                Viewport { x: 0, y: 0, width: texture.width(), height: texture.height() },
            );
            let Viewport { x, y, width, height } = area.unwrap_or(whole);
            let is_inside =
                |start: u32, length: u32, end| length > 0 && start.saturating_add(length) <= end;
            let can_copy = is_inside(x, width, whole.width)
                && is_inside(y, height, whole.height)
                && (area.is_none() || !format.has_depth_aspect())
                && texture.sample_count() == 1
                && texture.usage().contains(wgpu::TextureUsages::COPY_SRC);
            let texel = format.block_copy_size(None).filter(|_| can_copy);
            let cause = "read back an area within a colour texture or the whole of a depth, with one sample";
            let row = texel.ok_or_else(|| self.misuse(slot, cause))? * width;
            let pitch = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
            let to = make(u64::from(pitch) * u64::from(height));
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
            self.encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo {
                    origin: wgpu::Origin3d { x, y, z: 0 },
                    ..texture.as_image_copy()
                },
                wgpu::TexelCopyBufferInfo { buffer: &to, layout },
                wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            );
            (to, [row as usize, pitch as usize])
        };
        let is_mapped = Arc::new(OnceLock::new());
        let answer = Arc::clone(&is_mapped);
        self.encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| {
            answer.get_or_init(|| result.is_ok());
        });
        Ok(Readback { buffer, row, is_mapped })
    }
}
