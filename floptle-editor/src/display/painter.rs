//! Draws egui's triangles. Its own painter is built on another version of wgpu.

use std::collections::HashMap;

use egui::epaint::{ImageDelta, Primitive, Vertex};
use egui::{ClippedPrimitive, ImageData, TextureId};
use wgpu::util::DeviceExt;

/// Every texture holds sRGB values as they are.
pub(super) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub(super) struct Painter {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    pub(super) textures: HashMap<TextureId, (wgpu::TextureView, wgpu::BindGroup)>,
}

impl Painter {
    pub(super) fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        format: wgpu::TextureFormat,
    ) -> Self {
        let module = device.create_shader_module(wgpu::include_wgsl!("egui.wgsl"));
        let constants = [("target_is_srgb", f64::from(format.has_srgb_suffix()))];
        let options =
            wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let corners = wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
        };
        let target = wgpu::ColorTargetState {
            blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            ..format.into()
        };
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("egui"),
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: options.clone(),
                buffers: &[Some(corners)],
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: options,
                targets: &[Some(target)],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let smooth = wgpu::FilterMode::Linear;
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: smooth,
            min_filter: smooth,
            ..Default::default()
        });
        Self {
            device: device.clone(),
            queue: queue.clone(),
            pipeline,
            sampler,
            textures: HashMap::new(),
        }
    }

    /// The texture with this id, which is made anew unless it has this size.
    pub(super) fn texture(
        &mut self,
        id: TextureId,
        [width, height]: [u32; 2],
    ) -> wgpu::TextureView {
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        if let Some((view, _)) = self.textures.get(&id).filter(|it| it.0.texture().size() == size) {
            return view.clone();
        }
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("editor"),
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::TEXTURE_BINDING
                | wgpu::TextureUsages::COPY_DST
                | wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let view = texture.create_view(&Default::default());
        let resources = [
            wgpu::BindingResource::TextureView(&view),
            wgpu::BindingResource::Sampler(&self.sampler),
        ];
        let entries = Vec::from_iter(
            (0..)
                .zip(resources)
                .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
        );
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        self.textures.insert(id, (view.clone(), group));
        view
    }

    pub(super) fn update(
        &mut self,
        id: TextureId,
        ImageDelta { image: ImageData::Color(image), pos, .. }: &ImageDelta,
    ) {
        let [width, height] = image.resolution().map(|side| side as u32);
        let Some(view) = pos
            .map_or_else(|| Some(self.texture(id, [width, height])), |_| None)
            .or_else(|| Some(self.textures.get(&id)?.0.clone()))
        else {
            return;
        };
        let [x, y] = pos.unwrap_or_default().map(|at| at as u32);
        let to = wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x, y, z: 0 },
            ..view.texture().as_image_copy()
        };
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(width * 4), ..Default::default() };
        self.queue.write_texture(
            to,
            image.as_raw(),
            layout,
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
    }

    pub(super) fn paint(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        primitives: &[ClippedPrimitive],
        scale: f32,
    ) {
        let pixels = egui::vec2(target.texture().width() as f32, target.texture().height() as f32);
        let (mut corners, mut indices, mut draws) = (Vec::new(), Vec::new(), Vec::new());
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let range = indices.len() as u32..(indices.len() + mesh.indices.len()) as u32;
            draws.extend(
                self.textures
                    .get(&mesh.texture_id)
                    .map(|texture| (*clip_rect * scale, &texture.1, range, corners.len() as i32)),
            );
            let in_clip_space = |pos: egui::Pos2| {
                egui::pos2(
                    pos.x * scale / pixels.x * 2.0 - 1.0,
                    1.0 - pos.y * scale / pixels.y * 2.0,
                )
            };
            corners.extend(
                mesh.vertices
                    .iter()
                    .map(|corner| Vertex { pos: in_clip_space(corner.pos), ..*corner }),
            );
            indices.extend_from_slice(&mesh.indices);
        }
        let ops = wgpu::Operations {
            load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
            store: wgpu::StoreOp::Store,
        };
        let color_attachments = &[Some(wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops,
        })];
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments,
            ..Default::default()
        });
        if indices.is_empty() {
            return;
        }
        let buffer = |contents, usage| {
            self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents,
                usage,
            })
        };
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(
            0,
            buffer(bytemuck::cast_slice(&corners), wgpu::BufferUsages::VERTEX).slice(..),
        );
        pass.set_index_buffer(
            buffer(bytemuck::cast_slice(&indices), wgpu::BufferUsages::INDEX).slice(..),
            wgpu::IndexFormat::Uint32,
        );
        for (clip, group, range, first) in draws {
            let [low, high] = [clip.min, clip.max]
                .map(|corner| corner.round().clamp(egui::Pos2::ZERO, pixels.to_pos2()));
            pass.set_scissor_rect(
                low.x as u32,
                low.y as u32,
                (high.x - low.x) as u32,
                (high.y - low.y) as u32,
            );
            pass.set_bind_group(0, group, &[]);
            pass.draw_indexed(range, first, 0..1);
        }
    }
}
