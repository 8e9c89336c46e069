//! The GPU's copy of an interface's glyph atlas.

use wgpu::{TextureFormat, TextureUsages};

use super::retired::Retired;
use crate::graph::{Gpu, texture};
use crate::ui::atlas::{Atlas, WIDTH};

#[derive(Default)]
pub(crate) struct Glyphs {
    view: Option<wgpu::TextureView>,
    /// Which atlas it is a copy of, and at which revision.
    seen: (u32, u64),
}

impl Glyphs {
    pub(crate) fn update(&mut self, gpu: &Gpu, atlas: &Atlas) -> Option<&wgpu::TextureView> {
        let (rows, identity) = (atlas.rows.items(), atlas.rows.identity());
        if rows.is_empty() {
            return None;
        }
        let is_outgrown =
            |view: &mut wgpu::TextureView| view.texture().height() < rows.len() as u32;
        self.view
            .take_if(is_outgrown)
            .inspect(|old| gpu.bin.add(Retired::Texture(old.texture().clone())));
        if self.seen.0 != identity {
            self.seen = (identity, 0);
        }
        let view = self.view.get_or_insert_with(|| {
            self.seen = (identity, 0);
            let size = [WIDTH, rows.len().next_power_of_two()].map(|side| side as u32);
            let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
            texture(&gpu.device, "glyphs", size, 1, TextureFormat::R8Unorm, usage)
        });
        for run in atlas.rows.changed_since(self.seen.1) {
            let origin = wgpu::Origin3d { y: run.start as u32, ..wgpu::Origin3d::ZERO };
            let into = wgpu::TexelCopyTextureInfo { origin, ..view.texture().as_image_copy() };
            let size = wgpu::Extent3d { height: run.len() as u32, ..view.texture().size() };
            let layout = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(size.width),
                ..Default::default()
            };
            gpu.queue.write_texture(into, rows[run].as_flattened(), layout, size);
        }
        self.seen.1 = atlas.rows.revision();
        Some(view)
    }
}
