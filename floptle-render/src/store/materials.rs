//! Materials on the GPU. Equal ones from models share a bind group, and a handle's follows its changes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Vec3};
use wgpu::BindingResource;

use super::extensions::{Extended, Room};
use super::streaming::lock;
use super::textures::{GpuTexture, Reading};
use super::{GpuShader, Store, Variant};
use crate::graph::Gpu;
use crate::material::{FIRST_BINDING, Reach};
use crate::resources::{MaterialState, Shared};
use crate::{
    AlphaMode, Color, DrawError, Filter, Image, Map, Material, MaterialHandle, Sampler, Shader,
    ShaderKind, Shading, Texture, TextureError, TextureHandle, Wrap,
};

/// Where a shader's values follow the material's own, in their buffer.
const PARAMS_OFFSET: usize = size_of::<Uniforms>().next_multiple_of(256);

/// How many samples a texture may take where it is seen at a slant.
const ANISOTROPY: u16 = 8;

/// `Material` in `mesh.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniforms {
    base_color: Color,
    emissive: Vec3,
    cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    uv_rows: [[f32; 4]; 10],
    alpha_mode: u32,
    padding: [u32; 3],
}

/// All that a material is made of, but for its numbers.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Bound {
    /// The addresses of its shader and its textures.
    addresses: Vec<usize>,
    /// For each map, and then for each texture of its extensions.
    samplers: Vec<Sampler>,
    variant: u16,
}

pub(crate) struct GpuMaterial {
    /// What draws are sorted by.
    pub(crate) serial: u32,
    binding: Mutex<Binding>,
    pub(crate) shader: Option<Arc<GpuShader>>,
    pub(crate) textures: Vec<Arc<GpuTexture>>,
    pub(crate) reach: Reach,
    pub(super) variant: Variant,
    /// What was wrong with its shader or a texture, which it is drawn without.
    pub(super) problem: Option<DrawError>,
    buffer: wgpu::Buffer,
    extensions_offset: Option<usize>,
    samplers: Vec<wgpu::Sampler>,
}

/// A material's bind group, which changes with its streamed textures.
#[derive(Default)]
pub(crate) struct Binding {
    pub(crate) group: Option<wgpu::BindGroup>,
    /// The sum of their revisions.
    revision: u32,
    was_drawn: bool,
}

impl GpuMaterial {
    /// Notes that it is being drawn.
    pub(crate) fn drawn(&self) -> MutexGuard<'_, Binding> {
        let mut binding = lock(&self.binding);
        binding.was_drawn = true;
        binding
    }

    pub(super) fn take_was_drawn(&self) -> bool {
        std::mem::take(&mut lock(&self.binding).was_drawn)
    }

    /// Makes its bind group, if it has none or a texture has changed.
    pub(super) fn rebind(&self, gpu: &Gpu) {
        let Self { buffer, shader, textures, samplers, .. } = self;
        let revision = textures.iter().map(|it| it.revision()).sum();
        let mut binding = lock(&self.binding);
        if binding.group.is_some() && binding.revision == revision {
            return;
        }
        let current = |it: &Arc<GpuTexture>| it.stream().and_then(|it| it.current.clone());
        let textures: Vec<_> =
            textures.iter().map(|it| current(it).unwrap_or_else(|| Arc::clone(it))).collect();
        let from = |offset: usize| {
            BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset: offset as u64,
                size: None,
            })
        };
        let (pictures, others) = textures[Map::COUNT..].split_at(textures.len() - samplers.len());
        let views = textures[..Map::COUNT].iter().chain(others).map(|it| &it.view);
        let mut maps = views.zip(samplers).flat_map(|(view, sampler)| {
            [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
        });
        let mut resources = vec![from(0)];
        resources.extend(maps.by_ref().take(Map::COUNT * 2));
        if shader.as_ref().is_some_and(|it| it.source.is_some()) {
            resources.push(from(PARAMS_OFFSET));
            resources.extend(pictures.iter().map(|it| BindingResource::TextureView(&it.view)));
        }
        resources.extend(self.extensions_offset.map(from).into_iter().chain(maps));
        let layout = shader.as_ref().map_or(&gpu.layouts.material, |shader| &shader.layouts[1]);
        (binding.group, binding.revision) = (Some(gpu.bind(layout, 0, &resources)), revision);
    }
}

/// A material whose textures and shader have been found.
struct Draft {
    bytes: Vec<u8>,
    /// Where the extensions' numbers start in `bytes`.
    extensions_offset: Option<usize>,
    bound: Bound,
    /// For each map, then for each of the shader's pictures, and then for the extensions.
    textures: Vec<Arc<GpuTexture>>,
    shader: Option<Arc<GpuShader>>,
    reach: Reach,
    problem: Option<DrawError>,
}

struct Live {
    source: Weak<Shared<MaterialState>>,
    /// Its revision, and the count of replaced textures.
    seen: [u32; 2],
    bound: Bound,
    material: Arc<GpuMaterial>,
}

#[derive(Default)]
pub(super) struct Materials {
    shared: HashMap<(Vec<u8>, Bound), Weak<GpuMaterial>>,
    live: HashMap<usize, Live>,
    samplers: Vec<(Sampler, wgpu::Sampler)>,
    made: u32,
}

impl Store {
    pub(super) fn model_material(&mut self, gpu: &Gpu, material: &Material) -> Arc<GpuMaterial> {
        let draft = self.draft(gpu, material, &Default::default(), None);
        let key = (draft.bytes.clone(), draft.bound.clone());
        self.materials.shared.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let (_, made) = self.make_material(gpu, draft);
            self.materials.shared.insert(key, Arc::downgrade(&made));
            made
        })
    }

    pub(super) fn material(&mut self, gpu: &Gpu, handle: &MaterialHandle) -> Arc<GpuMaterial> {
        let seen = [handle.0.revision(), self.textures.replacements];
        if let Some(live) = self.materials.live.get(&handle.address()).filter(|it| it.seen == seen)
        {
            return Arc::clone(&live.material);
        }
        let state = handle.0.read();
        let draft = self.draft(gpu, &state.base, &state.maps, state.shading.as_ref());
        let old = self.materials.live.remove(&handle.address());
        let (bound, material) = match old
            .filter(|it| it.bound == draft.bound && it.material.problem == draft.problem)
        {
            Some(Live { bound, material, .. }) => {
                gpu.queue.write_buffer(&material.buffer, 0, &draft.bytes);
                (bound, material)
            }
            None => self.make_material(gpu, draft),
        };
        let live = Live {
            source: Arc::downgrade(&handle.0),
            seen,
            bound,
            material: Arc::clone(&material),
        };
        self.materials.live.insert(handle.address(), live);
        material
    }

    fn make_material(&mut self, gpu: &Gpu, draft: Draft) -> (Bound, Arc<GpuMaterial>) {
        let (bound, material) = self.materials.make(gpu, draft);
        if material.textures.iter().any(|it| it.stream.is_some()) {
            self.textures.streaming.iter_mut().for_each(|it| it.follow(&material));
        }
        (bound, material)
    }

    fn draft(
        &mut self,
        gpu: &Gpu,
        material: &Material,
        stand_ins: &[Option<TextureHandle>; Map::COUNT],
        shading: Option<&Shading>,
    ) -> Draft {
        let (maps, mut problem, mut textures) = (maps_of(material), None, Vec::new());
        let white = self.textures.blank(
            gpu,
            wgpu::TextureViewDimension::D2,
            wgpu::TextureFormat::Rgba8Unorm,
        );
        for ((map, is_srgb), stand_in) in maps.into_iter().zip(stand_ins) {
            let reading = match material.alpha {
                AlphaMode::Cutout(cutoff) if textures.is_empty() => {
                    Reading::cut_at(cutoff / material.base_color.a)
                }
                _ if textures.len() == Map::Normal as usize => Reading::Normals,
                _ => reading_of(is_srgb),
            };
            let sampler = map.map(|it| it.sampler).unwrap_or_default();
            let texture = match (stand_in.clone().map(Image::Texture), map) {
                (Some(image), _) => {
                    let found = self.textures.of_image(
                        gpu,
                        &mut self.uploads,
                        &image,
                        reading,
                        Some(sampler),
                    );
                    found
                        .and_then(|it| it.check_plain(gpu))
                        .map_err(|error| problem = Some(error.into()))
                        .ok()
                }
                (None, map) => map.map(|map| {
                    self.textures.of_map(gpu, &mut self.uploads, (&map.picture, sampler), reading)
                }),
            };
            textures.push(texture.unwrap_or_else(|| Arc::clone(&white)));
        }
        let is_mapped = |at: usize| !Arc::ptr_eq(&textures[at], &white);
        let (any_mapped, has_normals) =
            ((1..Map::COUNT).any(is_mapped), is_mapped(Map::Normal as usize));

        let is_textured =
            any_mapped || is_mapped(Map::Base as usize) || material.extensions.is_some();

        let mut bytes = bytemuck::bytes_of(&Uniforms::new(material, has_normals)).to_vec();
        let (mut shader, mut interface) = (None, None);
        if let Some(shading) = shading {
            let found = shading.shader().require(ShaderKind::Surface).map_err(DrawError::from);
            match found.and_then(|()| self.shading(gpu, shading)) {
                Ok((own, pictures)) => {
                    (shader, interface) = (Some(own), Some(&shading.shader().0.interface));
                    textures.extend(pictures);
                    bytes.resize(PARAMS_OFFSET, 0);
                    shading.write(&mut bytes);
                }
                Err(error) => problem = Some(error),
            }
        }
        let mut variant = Variant::of(&[
            (Variant::DOUBLE_SIDED, material.double_sided),
            (Variant::LIT, !material.unlit),
            (Variant::OWN_ANISOTROPY, !gpu.has_anisotropy && is_textured),
            (Variant::MAPPED, !material.unlit && any_mapped),
            (
                Variant::CUTOUT,
                matches!(material.alpha, AlphaMode::Cutout(_))
                    || interface.is_some_and(|it| it.may_cut),
            ),
            (Variant::BLENDED, material.alpha == AlphaMode::Blend),
            (Variant::REFRACTIVE, interface.is_some_and(|it| it.reads_behind)),
        ]);
        let mut samplers =
            maps.map(|(map, _)| map.map(|it| it.sampler).unwrap_or_default()).to_vec();
        let (taken, mut extensions_offset) = (textures.len() - Map::COUNT, None);
        let room = Room {
            first_binding: FIRST_BINDING as usize + usize::from(shader.is_some()) + taken,
            pictures: Shader::MAX_PICTURES - taken,
        };
        let extended = Extended::of(material, room).map_err(|error| problem = Some(error.into()));
        if let Ok(Some(extended)) = extended {
            bytes.resize(*extensions_offset.insert(bytes.len().next_multiple_of(256)), 0);
            bytes.extend(extended.uniforms);
            for &(map, is_srgb) in &extended.textures {
                let (uploads, reading) = (&mut self.uploads, reading_of(is_srgb));
                textures.push(self.textures.of_map(
                    gpu,
                    uploads,
                    (&map.picture, map.sampler),
                    reading,
                ));
                samplers.push(map.sampler);
            }
            if let Some(shading) = shading.filter(|_| extended.is_short_of_room && taken > 0) {
                let cause = "a shader and its material's extensions have room for six pictures together; use fewer";
                problem = Some(TextureError::new(shading.shader().name(), cause).into());
            }
            variant.0 |= extended.variant.0;
            let maps = extended.textures.len();
            shader = Some(self.shaders.extended(gpu, shader.as_deref(), extended.code, maps));
        }
        let mut addresses: Vec<_> = textures.iter().map(|it| Arc::as_ptr(it).addr()).collect();
        addresses.extend(shader.as_ref().map(|it| Arc::as_ptr(it).addr()));
        let (bound, reach) = (
            Bound { addresses, samplers, variant: variant.0 },
            interface.map_or(Reach::Within(0.0), |it| it.reach),
        );
        Draft { bytes, extensions_offset, bound, textures, shader, reach, problem }
    }
}

impl Materials {
    pub(super) fn sweep(&mut self) {
        self.live.retain(|_, live| live.source.strong_count() > 0);
    }

    pub(super) fn forget_unused(&mut self) {
        self.shared.retain(|_, material| material.strong_count() > 0);
    }

    fn make(&mut self, gpu: &Gpu, draft: Draft) -> (Bound, Arc<GpuMaterial>) {
        let Draft { bytes, extensions_offset, bound, textures, shader, reach, problem } = draft;
        // Not filled by mapping, which panics on a device that has been lost.
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let buffer = gpu.buffer("material", bytes.len() as u64, usage);
        gpu.queue.write_buffer(&buffer, 0, &bytes);
        self.made = self.made.wrapping_add(1);
        let material = GpuMaterial {
            serial: self.made,
            binding: Mutex::default(),
            variant: Variant(bound.variant),
            samplers: bound.samplers.iter().map(|it| self.sampler(gpu, *it)).collect(),
            shader,
            textures,
            reach,
            problem,
            buffer,
            extensions_offset,
        };
        material.rebind(gpu);
        (bound, Arc::new(material))
    }

    fn sampler(&mut self, gpu: &Gpu, settings: Sampler) -> wgpu::Sampler {
        if let Some((_, sampler)) = self.samplers.iter().find(|(own, _)| *own == settings) {
            return sampler.clone();
        }
        let filter = |filter| match filter {
            Filter::Nearest => wgpu::FilterMode::Nearest,
            Filter::Linear => wgpu::FilterMode::Linear,
        };
        let [address_mode_u, address_mode_v] = settings.wrap.map(|wrap| match wrap {
            Wrap::Repeat => wgpu::AddressMode::Repeat,
            Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
            Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        });
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter: filter(settings.magnify),
            min_filter: filter(settings.minify),
            mipmap_filter: match settings.mipmap {
                Some(Filter::Linear) => wgpu::MipmapFilterMode::Linear,
                _ => wgpu::MipmapFilterMode::Nearest,
            },
            // Just above 0, so that the first level is used and yet counts as shrunk.
            lod_max_clamp: if settings.mipmap.is_some() { 32.0 } else { 0.25 },
            anisotropy_clamp: if gpu.has_anisotropy { most_taps(settings) } else { 1 },
            ..Default::default()
        });
        self.samplers.push((settings, sampler.clone()));
        sampler
    }
}

/// Each of a material's textures, and whether it holds sRGB colours.
fn maps_of(material: &Material) -> [(Option<&Texture>, bool); Map::COUNT] {
    [
        (material.base_texture.as_ref(), true),
        (material.metallic_roughness_texture.as_ref(), false),
        (material.normal_texture.as_ref(), false),
        (material.occlusion_texture.as_ref(), false),
        (material.emissive_texture.as_ref(), true),
    ]
}

/// WebGPU allows anisotropy only where every filter is smooth.
fn most_taps(sampler: Sampler) -> u16 {
    if sampler == (Sampler { wrap: sampler.wrap, ..Sampler::default() }) { ANISOTROPY } else { 1 }
}

fn reading_of(is_srgb: bool) -> Reading {
    if is_srgb { Reading::Color } else { Reading::Data }
}

/// The two rows of a texture's transform. The first ends with its set of coordinates, and the
/// second with its [`most_taps`].
pub(super) fn uv_rows(map: Option<&Texture>) -> [[f32; 4]; 2] {
    let [x, y, at] = map.map_or(Affine2::IDENTITY, |it| it.transform).to_cols_array_2d();
    let set = f32::from(map.is_some_and(|map| map.second_uvs));
    let taps = most_taps(map.map(|it| it.sampler).unwrap_or_default());
    [[x[0], y[0], at[0], set], [x[1], y[1], at[1], taps.into()]]
}

impl Uniforms {
    fn new(material: &Material, has_normal_map: bool) -> Self {
        let (alpha_mode, cutoff) = match material.alpha {
            // Its alpha is 1, unless a shader says otherwise.
            AlphaMode::Opaque => (0, 0.5),
            AlphaMode::Cutout(cutoff) => (1, cutoff),
            AlphaMode::Blend => (2, 0.0),
        };
        let emissive = if material.unlit { Color::BLACK } else { material.emissive };
        Self {
            base_color: material.base_color,
            emissive: Vec3::from_slice(&emissive.to_array()),
            cutoff,
            metallic: material.metallic,
            roughness: material.roughness,
            normal_scale: if has_normal_map { material.normal_scale } else { 0.0 },
            occlusion_strength: material.occlusion_strength,
            uv_rows: bytemuck::cast(maps_of(material).map(|(map, _)| uv_rows(map))),
            alpha_mode,
            padding: [0; 3],
        }
    }
}
