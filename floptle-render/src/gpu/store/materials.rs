//! Materials on the GPU. Equal ones share a bind group, whichever models they come from.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};
use glam::Affine2;

use super::textures::GpuTexture;
use crate::gpu::graph::Gpu;
use crate::{AlphaMode, Color, Filter, Material, Picture, Sampler, Texture, Wrap};

/// How many textures a material has.
pub(crate) const MAPS: usize = 5;

/// `Material` in `mesh.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniforms {
    base_color: Color,
    /// Ends with the alpha cutoff.
    emissive: Color,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    /// For each texture, the two rows of its transform. The first ends with its set of coordinates.
    uv_rows: [[[f32; 4]; 2]; MAPS],
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    uniforms: [[u8; 16]; size_of::<Uniforms>() / 16],
    /// Each picture's content, and whether it is read as sRGB.
    maps: [Option<((u64, bool), Sampler)>; MAPS],
}

pub(crate) struct GpuMaterial {
    /// What draws are sorted by.
    pub(crate) serial: u32,
    pub(crate) group: wgpu::BindGroup,
    _textures: [Option<Arc<GpuTexture>>; MAPS],
}

#[derive(Default)]
pub(super) struct Materials {
    held: HashMap<Key, Weak<GpuMaterial>>,
    samplers: Vec<(Sampler, wgpu::Sampler)>,
    made: u32,
}

impl Materials {
    pub(super) fn forget_unused(&mut self) {
        self.held.retain(|_, material| material.strong_count() > 0);
    }

    /// `texture` gives the texture of a picture, which is sRGB or not.
    pub(super) fn get(
        &mut self,
        gpu: &Gpu,
        material: &Material,
        mut texture: impl FnMut(&Arc<Picture>, bool) -> Arc<GpuTexture>,
    ) -> Arc<GpuMaterial> {
        let maps = maps_of(material);
        let key = Key {
            uniforms: bytemuck::cast(Uniforms::new(material)),
            maps: maps.map(|(map, srgb)| map.map(|m| ((m.picture.fingerprint(), srgb), m.sampler))),
        };
        if let Some(held) = self.held.get(&key).and_then(Weak::upgrade) {
            return held;
        }

        let textures = maps.map(|(map, srgb)| map.map(|map| texture(&map.picture, srgb)));
        let samplers =
            maps.map(|(map, _)| self.sampler(gpu, map.map(|m| m.sampler).unwrap_or_default()));
        // Not filled by mapping, which panics on a device that has been lost.
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("material"),
            size: size_of::<Uniforms>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        gpu.queue.write_buffer(&buffer, 0, key.uniforms.as_flattened());
        let resources: [_; 1 + MAPS * 2] = std::array::from_fn(|at| match at.checked_sub(1) {
            None => buffer.as_entire_binding(),
            Some(at) if at % 2 == 1 => wgpu::BindingResource::Sampler(&samplers[at / 2]),
            Some(at) => wgpu::BindingResource::TextureView(
                textures[at / 2].as_ref().map_or(&gpu.white, |texture| &texture.view),
            ),
        });
        let group = gpu.bind(&gpu.layouts.material, resources);
        self.made = self.made.wrapping_add(1);
        let made = Arc::new(GpuMaterial { serial: self.made, group, _textures: textures });
        self.held.insert(key, Arc::downgrade(&made));
        made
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
            ..Default::default()
        });
        self.samplers.push((settings, sampler.clone()));
        sampler
    }
}

/// Each of a material's textures, and whether it holds sRGB colours.
fn maps_of(material: &Material) -> [(Option<&Texture>, bool); MAPS] {
    [
        (material.base_texture.as_ref(), true),
        (material.metallic_roughness_texture.as_ref(), false),
        (material.normal_texture.as_ref(), false),
        (material.occlusion_texture.as_ref(), false),
        (material.emissive_texture.as_ref(), true),
    ]
}

impl Uniforms {
    fn new(material: &Material) -> Self {
        let cutoff = match material.alpha {
            AlphaMode::Opaque => -1.0,
            AlphaMode::Cutout(cutoff) => cutoff,
            // Only its shadow is cut out.
            AlphaMode::Blend => 0.5,
        };
        Self {
            base_color: material.base_color,
            emissive: if material.unlit { Color::BLACK } else { material.emissive }
                .with_alpha(cutoff),
            metallic: material.metallic,
            roughness: material.roughness,
            normal_scale: if material.normal_texture.is_some() {
                material.normal_scale
            } else {
                0.0
            },
            occlusion_strength: material.occlusion_strength,
            uv_rows: maps_of(material).map(|(map, _)| {
                let [x, y, at] = map.map_or(Affine2::IDENTITY, |m| m.transform).to_cols_array_2d();
                let set = f32::from(map.is_some_and(|map| map.second_uvs));
                [[x[0], y[0], at[0], set], [x[1], y[1], at[1], 0.0]]
            }),
        }
    }
}
