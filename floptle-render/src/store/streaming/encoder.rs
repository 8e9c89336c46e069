//! Compresses a texture in a compute shader, some rows of blocks at a time.

use std::sync::Arc;

use wgpu::{BindingResource, BindingType, BufferBindingType, BufferUsages as Usage, TextureFormat};

use super::super::Retired;
use super::{GpuTexture, Turn, tables};
use crate::graph::{Gpu, Module};

/// The most blocks in one dispatch. Each is 16 bytes.
const BLOCKS_A_SLICE: u32 = 1 << 14;
/// A copy's rows, and each slice's parameters, start at multiples of this many bytes.
const ALIGNMENT: u32 = 256;

/// What compresses for one family of formats, made when it is first needed.
#[derive(Default)]
pub(super) struct Encoder(Option<Kit>);

struct Kit {
    module: Module,
    layout: wgpu::BindGroupLayout,
    tables: wgpu::Buffer,
    blocks: wgpu::Buffer,
}

impl Kit {
    fn new(gpu: &Gpu) -> Self {
        let (own, tables) = match gpu.features.contains(wgpu::Features::TEXTURE_COMPRESSION_BC) {
            true => (include_str!("bc.wgsl"), tables::for_bc()),
            false => (include_str!("astc.wgsl"), tables::for_astc()),
        };
        let buffer =
            |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let source = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let [read, written] =
            [true, false].map(|read_only| buffer(BufferBindingType::Storage { read_only }));
        let types = [source, buffer(BufferBindingType::Uniform), read, written];
        let layout = crate::graph::layout_of_types(&gpu.device, &types);
        let wgsl = [include_str!("fit.wgsl"), own].concat();
        let kit = Self {
            module: Module::plain(gpu, "texture compression", &wgsl, &[&layout]),
            tables: gpu.buffer(
                "tables",
                size_of_val(&tables[..]) as u64,
                Usage::STORAGE | Usage::COPY_DST,
            ),
            blocks: gpu.buffer(
                "blocks",
                u64::from(BLOCKS_A_SLICE) * 16,
                Usage::STORAGE | Usage::COPY_SRC,
            ),
            layout,
        };
        gpu.queue.write_buffer(&kit.tables, 0, bytemuck::cast_slice(&tables));
        kit
    }
}

/// `Slice` in `fit.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Slice {
    size: [u32; 2],
    source_level: u32,
    first_row: u32,
    pitch: u32,
    is_srgb: u32,
    level: u32,
    rows: u32,
}

/// One texture's way through the encoder.
pub(super) struct Encoding {
    source: Arc<GpuTexture>,
    slices: Vec<Slice>,
    next: usize,
    parameters: wgpu::Buffer,
}

impl Encoding {
    /// The first level of `made` comes from level `first` of `source`.
    pub(super) fn new(gpu: &Gpu, source: Arc<GpuTexture>, first: u32, made: &GpuTexture) -> Self {
        let (texture, mut slices, mut bytes) = (made.view.texture(), Vec::new(), Vec::new());
        for level in 0..texture.mip_level_count() {
            let size = [texture.width(), texture.height()].map(|side| (side >> level).max(1));
            let (pitch, down) =
                (size[0].div_ceil(4).next_multiple_of(ALIGNMENT / 16), size[1].div_ceil(4));
            let source_level = (first + level).min(source.view.texture().mip_level_count() - 1);
            let (most, is_srgb) = (BLOCKS_A_SLICE / pitch, source.reading.is_color().into());
            for first_row in (0..down).step_by(most as usize) {
                let rows = most.min(down - first_row);
                let slice = Slice { size, source_level, first_row, pitch, is_srgb, level, rows };
                bytes.extend(bytemuck::bytes_of(slices.push_mut(slice)));
                bytes.resize(slices.len() * ALIGNMENT as usize, 0);
            }
        }
        let parameters = gpu.buffer("slices", bytes.len() as u64, Usage::UNIFORM | Usage::COPY_DST);
        gpu.queue.write_buffer(&parameters, 0, &bytes);
        Self { source, slices, next: 0, parameters }
    }

    /// Says whether that was the last of it.
    pub(super) fn step(
        &mut self,
        turn: &mut Turn,
        encoder: &mut Encoder,
        made: &GpuTexture,
    ) -> bool {
        let (gpu, texture) = (turn.gpu, made.view.texture());
        let kit = encoder.0.get_or_insert_with(|| Kit::new(gpu));
        let has_two_channels =
            matches!(texture.format(), TextureFormat::Bc5RgUnorm | TextureFormat::EacRg11Unorm);
        let compiling = kit
            .module
            .compute(gpu, if has_two_channels { "two_channels" } else { "four_channels" });
        let pipeline = match compiling.get() {
            Some(Ok(pipeline)) => pipeline,
            Some(Err(_)) => {
                turn.has_failed = true;
                return false;
            }
            None => return false,
        };
        while let Some(slice) = self.slices.get(self.next)
            && turn.left.encoded_pixels > 0
        {
            let own = wgpu::BufferBinding {
                buffer: &self.parameters,
                offset: self.next as u64 * u64::from(ALIGNMENT),
                size: wgpu::BufferSize::new(size_of::<Slice>() as u64),
            };
            let resources = [
                BindingResource::TextureView(&self.source.view),
                BindingResource::Buffer(own),
                kit.tables.as_entire_binding(),
                kit.blocks.as_entire_binding(),
            ];
            let (across, mut pass) =
                (slice.size[0].div_ceil(4), turn.commands.begin_compute_pass(&Default::default()));
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &gpu.bind(&kit.layout, 0, &resources), &[]);
            pass.dispatch_workgroups(across.div_ceil(8), slice.rows.div_ceil(8), 1);
            drop(pass);

            let layout = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(slice.pitch * 16),
                ..Default::default()
            };
            let origin = wgpu::Origin3d { x: 0, y: slice.first_row * 4, z: 0 };
            turn.commands.copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer: &kit.blocks, layout },
                wgpu::TexelCopyTextureInfo {
                    mip_level: slice.level,
                    origin,
                    ..texture.as_image_copy()
                },
                wgpu::Extent3d {
                    width: across * 4,
                    height: slice.rows * 4,
                    depth_or_array_layers: 1,
                },
            );
            turn.left.encoded_pixels =
                turn.left.encoded_pixels.saturating_sub(across * slice.rows * 16);
            self.next += 1;
        }
        let is_done = self.next == self.slices.len();
        if is_done {
            gpu.bin.add(Retired::Buffer(self.parameters.clone()));
        }
        is_done
    }
}
