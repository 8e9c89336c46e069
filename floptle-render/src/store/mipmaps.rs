//! Fills a texture's mipmaps from its first level.

use super::textures::GpuTexture;
use crate::graph::{Compiling, Gpu, Layouts, Module, PipelineKey, Style, TargetFormats};

#[derive(Default)]
pub(super) struct Mipmaps {
    made: Option<(Module, wgpu::BindGroupLayout)>,
}

/// What one level of one layer is drawn to, and what it reads.
pub(super) type Halving = (wgpu::TextureView, wgpu::BindGroup);

impl Mipmaps {
    /// Starts on the pipeline for a format, and gives it once it is ready.
    pub(super) fn pipeline(
        &mut self,
        gpu: &Gpu,
        format: wgpu::TextureFormat,
    ) -> Compiling<wgpu::RenderPipeline> {
        let (module, _) = self.made.get_or_insert_with(|| {
            let layout = Layouts::of_mipmaps(&gpu.device);
            (Module::plain(gpu, "mipmap.wgsl", include_str!("mipmap.wgsl"), &[&layout]), layout)
        });
        module.pipeline(
            gpu,
            &PipelineKey::of_style(Style::screen("halve"), TargetFormats::new(&[format], None)),
        )
    }

    /// Says whether it could, as it cannot until its pipeline is ready.
    pub(super) fn make(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        held: &GpuTexture,
    ) -> bool {
        let texture = held.view.texture();
        if texture.mip_level_count() == 1 {
            return true;
        }
        let pipeline = self.pipeline(gpu, texture.format());
        let (Some(Ok(pipeline)), Some((_, layout))) = (pipeline.get(), &self.made) else {
            return pipeline.get().is_some();
        };
        let plan = || {
            let mut halvings = Vec::new();
            for layer in 0..texture.depth_or_array_layers() {
                for mip in 1..texture.mip_level_count() {
                    let larger = crate::graph::level_view(texture, mip - 1, layer);
                    let sampler = wgpu::BindingResource::Sampler(&gpu.samplers[0]);
                    let group = gpu.bind(
                        layout,
                        0,
                        &[wgpu::BindingResource::TextureView(&larger), sampler],
                    );
                    halvings.push((crate::graph::level_view(texture, mip, layer), group));
                }
            }
            halvings
        };
        let once;
        let halvings = match held.is_live() {
            true => held.halvings.get_or_init(plan),
            false => {
                once = plan();
                &once
            }
        };
        for (view, group) in halvings {
            let (depth_slice, resolve_target, ops) = Default::default();
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view,
                    depth_slice,
                    resolve_target,
                    ops,
                })],
                ..Default::default()
            });
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.draw(0..3, 0..1);
        }
        true
    }
}
