//! Fills a texture's mipmaps from its first level.

use super::textures::GpuTexture;
use crate::graph::{Compiling, Gpu, Layouts, Module, PipelineKey, Style, TargetFormats};

const PLAIN: Style = Style::screen("halve");
const CUTOUT: Style = Style { vertex: "scaled_screen", ..Style::screen("halve_cutout") };

#[derive(Default)]
pub(super) struct Mipmaps {
    made: Option<(Module, wgpu::BindGroupLayout)>,
}

/// What one level of one layer is drawn to, and what it reads.
pub(super) type Halving = (wgpu::TextureView, wgpu::BindGroup);

impl Mipmaps {
    /// Starts on the pipelines for a texture, and says whether they are ready.
    pub(super) fn prepare(&mut self, gpu: &Gpu, held: &GpuTexture) -> bool {
        if held.view.texture().mip_level_count() == 1 {
            return true;
        }
        let format = held.view.texture().format();
        let styles = &[PLAIN, CUTOUT][..1 + usize::from(held.reading.cutoff().is_some())];
        styles.iter().filter(|style| self.pipeline(gpu, format, **style).get().is_none()).count()
            == 0
    }

    fn pipeline(
        &mut self,
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        style: Style,
    ) -> Compiling<wgpu::RenderPipeline> {
        let (module, _) = self.made.get_or_insert_with(|| {
            let layout = Layouts::of_mipmaps(&gpu.device);
            (
                Module::plain(gpu, "mipmap.wgsl", crate::include_wgsl!("mipmap.wgsl"), &[&layout]),
                layout,
            )
        });
        module.pipeline(gpu, &PipelineKey::of_style(style, TargetFormats::new(&[format], None)))
    }

    /// Says whether it could, as it cannot until its pipeline is ready. A cutout has
    /// [`scales`](super::coverage::Coverage::scales).
    pub(super) fn make(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        held: &GpuTexture,
        scales: &[u32],
    ) -> bool {
        let texture = held.view.texture();
        if texture.mip_level_count() == 1 {
            return true;
        }
        let cutout = scales.first().map(|_| self.pipeline(gpu, texture.format(), CUTOUT));
        let pipeline = self.pipeline(gpu, texture.format(), PLAIN);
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
        let mut draw = |(view, group): &Halving, pipeline, instance| {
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
            pass.draw(0..3, instance..instance + 1);
        };
        halvings.iter().for_each(|halving| draw(halving, pipeline, 0));
        if let Some(Ok(cutout)) = cutout.as_ref().and_then(|it| it.get()) {
            // From the smallest up, so that each is made again from one that is not yet scaled.
            let scaled = halvings.iter().zip(scales).rev();
            scaled.for_each(|(halving, &scale)| draw(halving, cutout, scale));
        }
        true
    }
}
