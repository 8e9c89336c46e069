//! The pipelines that draw meshes. Each leaves out the work that its meshes do not need.

use super::graph::{Depth, Gpu, Slot};
use super::shaders;
use super::store::Vertex;
use crate::{AlphaMode, Part, Primitive, Topology};

/// Which pipeline a draw needs, as bits, so that draws sort by it cheaply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Variant(pub(crate) u16);

impl Variant {
    const CLOCKWISE: u16 = 1;
    const DOUBLE_SIDED: u16 = 1 << 1;
    const DEFORMED: u16 = 1 << 2;
    const LIT: u16 = 1 << 3;
    /// It has textures besides the base colour.
    const MAPPED: u16 = 1 << 4;
    const LINES: u16 = 1 << 5;
    const POINTS: u16 = 1 << 6;
    /// Late in the order, as it stops the GPU from rejecting hidden pixels early.
    const CUTOUT: u16 = 1 << 7;
    const BLENDED: u16 = 1 << 8;
    const DEPTH_ONLY: u16 = 1 << 9;
    /// It marks pixels for an outline.
    const MARK: u16 = 1 << 10;

    const SHADING: u16 = Self::LIT | Self::MAPPED | Self::BLENDED;

    pub(crate) fn of(part: &Part, Primitive { geometry, material }: &Primitive) -> Self {
        let data = geometry.data();
        let triangles = data.topology == Topology::Triangles;
        let lit = !material.unlit && (triangles || !data.normals.is_empty());
        let maps = [
            &material.metallic_roughness_texture,
            &material.normal_texture,
            &material.occlusion_texture,
            &material.emissive_texture,
        ];
        let flags = [
            (Self::CLOCKWISE, part.mirrored),
            (Self::DOUBLE_SIDED, material.double_sided),
            (Self::DEFORMED, part.skinned || !data.morph_targets.is_empty()),
            (Self::LIT, lit),
            (Self::MAPPED, !material.unlit && maps.iter().any(|map| map.is_some())),
            (Self::LINES, data.topology == Topology::Lines),
            (Self::POINTS, data.topology == Topology::Points),
            (Self::CUTOUT, matches!(material.alpha, AlphaMode::Cutout(_))),
            (Self::BLENDED, material.alpha == AlphaMode::Blend),
        ];
        Self(flags.into_iter().filter(|(_, on)| *on).map(|(bit, _)| bit).sum())
    }

    fn has(self, bits: u16) -> bool {
        self.0 & bits != 0
    }

    pub(crate) fn is_blended(self) -> bool {
        self.has(Self::BLENDED)
    }

    pub(crate) fn is_triangles(self) -> bool {
        !self.has(Self::LINES | Self::POINTS)
    }

    /// Whether its pixels depend on the material.
    pub(crate) fn uses_material(self) -> bool {
        !self.has(Self::DEPTH_ONLY) || self.has(Self::CUTOUT)
    }

    pub(crate) fn mirrored(self, mirrored: bool) -> Self {
        Self(self.0 ^ if mirrored { Self::CLOCKWISE } else { 0 })
    }

    pub(crate) fn blended(self) -> Self {
        Self(self.0 | Self::BLENDED)
    }

    pub(crate) fn depth_only(self) -> Self {
        Self((self.0 & !Self::SHADING) | Self::DEPTH_ONLY)
    }

    pub(crate) fn mark(self) -> Self {
        Self((self.0 & !(Self::SHADING | Self::CUTOUT)) | Self::MARK)
    }

    /// Both faces cast a shadow, and a blended surface casts one where it is mostly solid.
    pub(crate) fn shadow(self) -> Self {
        let cutout = if self.is_blended() { Self::CUTOUT } else { 0 };
        Self((self.depth_only().0 & !Self::CLOCKWISE) | Self::DOUBLE_SIDED | cutout)
    }
}

/// The variants compiled so far.
pub(crate) struct MeshPipelines {
    module: wgpu::ShaderModule,
    compiled: Vec<Option<wgpu::RenderPipeline>>,
}

impl MeshPipelines {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self { module: shaders::MESH.compile(&gpu.device), compiled: Vec::new() }
    }

    pub(crate) fn get(&mut self, gpu: &Gpu, variant: Variant) -> &wgpu::RenderPipeline {
        let index = usize::from(variant.0);
        if index >= self.compiled.len() {
            self.compiled.resize(index + 1, None);
        }
        self.compiled[index].get_or_insert_with(|| compile(gpu, &self.module, variant))
    }
}

fn compile(gpu: &Gpu, module: &wgpu::ShaderModule, variant: Variant) -> wgpu::RenderPipeline {
    let flag = |name, bit| (name, f64::from(variant.has(bit)));
    let options = |constants| wgpu::PipelineCompilationOptions { constants, ..Default::default() };
    let deformed = [flag("DEFORMED", Variant::DEFORMED)];
    let shading = [
        flag("CUTOUT", Variant::CUTOUT),
        flag("LIT", Variant::LIT),
        flag("MAPPED", Variant::MAPPED),
        flag("BLENDED", Variant::BLENDED),
    ];
    let color = [Some(wgpu::ColorTargetState {
        format: if variant.has(Variant::MARK) { Slot::IMAGE_FORMAT } else { Slot::COLOR_FORMAT },
        blend: variant.is_blended().then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        write_mask: wgpu::ColorWrites::ALL,
    })];
    let (entry, constants, targets) = if variant.has(Variant::DEPTH_ONLY) {
        ("cut_out", &[][..], &[][..])
    } else if variant.has(Variant::MARK) {
        ("mark", &[][..], &color[..])
    } else {
        ("shade", &shading[..], &color[..])
    };
    let topology = match (variant.has(Variant::LINES), variant.has(Variant::POINTS)) {
        (true, _) => wgpu::PrimitiveTopology::LineList,
        (_, true) => wgpu::PrimitiveTopology::PointList,
        _ => wgpu::PrimitiveTopology::TriangleList,
    };
    let clockwise = variant.has(Variant::CLOCKWISE);
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("mesh"),
        layout: Some(&gpu.layouts.mesh_pipeline),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("place"),
            compilation_options: options(&deformed),
            buffers: &[Some(Vertex::LAYOUT)],
        },
        primitive: wgpu::PrimitiveState {
            topology,
            front_face: if clockwise { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
            cull_mode: (!variant.has(Variant::DOUBLE_SIDED)).then_some(wgpu::Face::Back),
            ..Default::default()
        },
        depth_stencil: if variant.has(Variant::BLENDED | Variant::MARK) {
            Depth::Test
        } else {
            Depth::Write
        }
        .state(),
        multisample: Default::default(),
        fragment: variant.uses_material().then(|| wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: options(constants),
            targets,
        }),
        multiview_mask: None,
        cache: None,
    })
}
