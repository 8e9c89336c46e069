//! The bind groups, from the one that changes least to the one that changes most.

use wgpu::{
    BindGroupLayout, BindingType, BufferBindingType, Device, SamplerBindingType,
    ShaderStages as Stages, TextureSampleType as Sample, TextureViewDimension as Dimension,
};

use crate::Map;
use crate::material::FIRST_BINDING;

type Entry = (Stages, BindingType);

const DRAWING: Stages = Stages::VERTEX_FRAGMENT;
const ALL: Stages = DRAWING.union(Stages::COMPUTE);

const fn buffer(ty: BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

const fn texture(view_dimension: Dimension, sample_type: Sample) -> Entry {
    (ALL, BindingType::Texture { sample_type, view_dimension, multisampled: false })
}

const UNIFORM: Entry = (ALL, buffer(BufferBindingType::Uniform));
const STORAGE: BindingType = buffer(BufferBindingType::Storage { read_only: true });
const COLOR: Entry = texture(Dimension::D2, Sample::Float { filterable: true });
const DEPTH: Entry = texture(Dimension::D2, Sample::Depth);
const SAMPLER: Entry = (ALL, BindingType::Sampler(SamplerBindingType::Filtering));
const COMPARER: Entry = (ALL, BindingType::Sampler(SamplerBindingType::Comparison));

/// Mesa 22's lavapipe crashes on a branch that depends on a stage's fourth uniform buffer. This takes
/// that place, which would be the material's.
const UNREAD: Entry = UNIFORM;

pub(crate) struct Layouts {
    /// Group 0: the view, the samplers and the lights.
    pub(crate) view: BindGroupLayout,
    /// Group 1, for a program.
    pub(crate) pass: BindGroupLayout,
    /// Group 1, for a mesh program: what its pass reads, the scene's objects and one list of draws.
    pub(crate) mesh: BindGroupLayout,
    /// Group 2, for a material with no shader.
    pub(crate) material: BindGroupLayout,
    /// Group 3: a page of vertices.
    pub(crate) page: BindGroupLayout,
}

impl Layouts {
    pub(super) fn new(device: &Device) -> Self {
        let vertices = (Stages::VERTEX, STORAGE);
        let lights = (ALL, STORAGE);
        let inputs = [UNIFORM, UNIFORM, COLOR, DEPTH, DEPTH, COLOR];
        Self {
            view: group(device, 0, &[UNIFORM, SAMPLER, SAMPLER, SAMPLER, COMPARER, lights]),
            pass: group(
                device,
                0,
                &[UNIFORM, (ALL, STORAGE), COLOR, DEPTH, DEPTH, COLOR, COLOR, COLOR],
            ),
            mesh: group(
                device,
                0,
                &[&inputs[..], &[vertices; 5], &[(DRAWING, STORAGE), COLOR, UNREAD]].concat(),
            ),
            material: group(device, 0, &material()),
            page: group(device, 0, &[vertices]),
        }
    }

    /// Group 2 for a shader with these pictures.
    pub(crate) fn of_shader(
        device: &Device,
        in_material: bool,
        pictures: &[(Dimension, Sample)],
    ) -> BindGroupLayout {
        let mut entries = if in_material { material() } else { Vec::new() };
        entries.extend(shader(pictures));
        group(device, if in_material { 0 } else { FIRST_BINDING }, &entries)
    }

    /// Group 2 for a material with extensions and this many `maps` of them, and perhaps a shader.
    pub(crate) fn of_extended(
        device: &Device,
        pictures: Option<&[(Dimension, Sample)]>,
        maps: usize,
    ) -> BindGroupLayout {
        let mut entries = material();
        entries.extend(pictures.map(shader).unwrap_or_default());
        entries.push(UNIFORM);
        entries.extend([COLOR, SAMPLER].repeat(maps));
        group(device, 0, &entries)
    }

    pub(crate) fn of_mipmaps(device: &Device) -> BindGroupLayout {
        group(device, 0, &[COLOR, SAMPLER])
    }
}

fn shader(pictures: &[(Dimension, Sample)]) -> Vec<Entry> {
    let pictures = pictures.iter().map(|&(dimension, sample)| texture(dimension, sample));
    [UNIFORM].into_iter().chain(pictures).collect()
}

fn material() -> Vec<Entry> {
    [&[UNIFORM], [[COLOR, SAMPLER]; Map::COUNT].as_flattened()].concat()
}

/// A program's own bindings. A vertex shader may not see what can be written.
pub(crate) fn of_types(device: &Device, types: &[BindingType]) -> BindGroupLayout {
    let entry = |&ty: &BindingType| match ty {
        BindingType::Buffer { ty: BufferBindingType::Storage { read_only: false }, .. }
        | BindingType::StorageTexture { .. } => (Stages::FRAGMENT | Stages::COMPUTE, ty),
        _ => (ALL, ty),
    };
    group(device, 0, &types.iter().map(entry).collect::<Vec<_>>())
}

fn group(device: &Device, first: u32, entries: &[Entry]) -> BindGroupLayout {
    let entry = |(binding, &(visibility, ty))| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty,
        count: None,
    };
    let entries = &(first..).zip(entries).map(entry).collect::<Vec<_>>();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
}
