//! Copies of models with other materials or fewer parts. Nodes that ask for the same one share it,
//! and so are still drawn together.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use floptle_render::{
    AlphaMode, Filter, Geometry, Material, Mesh, MeshData, Model, ModelData, MorphTarget, Picture,
    Primitive, Texture,
};
use floptle_sim::Node;
use floptle_sim::components::{Hidden, Material as Surface};
use glam::{Affine2, Vec2};

use crate::assets::Assets;

/// The addresses of the model and the picture, and the settings as text.
type Key = (usize, Option<usize>, String);

#[derive(Default)]
pub(super) struct Materials {
    /// Each holds its original too, so that no other model can take that address meanwhile.
    copies: HashMap<Key, [Weak<Model>; 2]>,
    sweep_at: usize,
}

impl Materials {
    /// The model that shows a node.
    pub(super) fn apply(&mut self, node: &Node, assets: &Assets) -> Option<Arc<Model>> {
        let model = &node.model.as_ref()?.model;
        let (surface, hidden) = (node.component::<Surface>(), node.component::<Hidden>());
        if surface.is_none() && hidden.is_none() {
            return Some(Arc::clone(model));
        }
        let picture = surface.and_then(|surface| assets.picture(surface.image.as_ref()?));
        let key = (
            Arc::as_ptr(model).addr(),
            picture.as_ref().map(|p| Arc::as_ptr(p).addr()),
            format!("{surface:?}{hidden:?}"),
        );
        if let Some(copy) = self.copies.get(&key).and_then(|[_, copy]| copy.upgrade()) {
            return Some(copy);
        }

        let mut data = model.data().clone();
        for primitive in data.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
            surface.inspect(|surface| alter(&mut primitive.material, surface, picture.as_ref()));
        }
        hidden.inspect(|hidden| hide(&mut data, &hidden.parts));
        let copy = Model::new(data).map_or_else(|_| Arc::clone(model), Arc::new);
        if self.copies.len() >= self.sweep_at {
            self.copies.retain(|_, [_, copy]| copy.strong_count() > 0);
            self.sweep_at = 2 * self.copies.len() + 16;
        }
        self.copies.insert(key, [model, &copy].map(Arc::downgrade));
        Some(copy)
    }
}

/// A part with morph targets is left a speck with as many, so that the original's poses still fit.
fn hide(data: &mut ModelData, parts: &[Arc<str>]) {
    for node in data.nodes.iter_mut().filter(|node| parts.iter().any(|part| **part == node.name)) {
        let targets = node.mesh.take().map_or(0, |mesh| data.meshes[mesh].morph_targets());
        node.skin = None;
        if targets > 0 {
            let morph_targets = vec![MorphTarget::default(); targets];
            let speck =
                MeshData { positions: vec![[0.0; 3]; 3], morph_targets, ..MeshData::default() };
            let geometry = Geometry::new(speck).expect("three points make a mesh");
            node.mesh = Some(data.meshes.len());
            data.meshes.push(Mesh {
                primitives: vec![Primitive { geometry, material: Material::default() }],
            });
        }
    }
}

fn alter(material: &mut Material, surface: &Surface, picture: Option<&Arc<Picture>>) {
    material.base_texture = picture.cloned().map(Texture::new).or(material.base_texture.take());
    if let Some(texture) = &mut material.base_texture {
        let tiled = surface.tiling.map(|times| Affine2::from_scale(Vec2::splat(times as f32)));
        texture.transform = tiled.unwrap_or(texture.transform);
        let filter =
            surface.crisp.map(|is_crisp| if is_crisp { Filter::Nearest } else { Filter::Linear });
        texture.sampler.magnify = filter.unwrap_or(texture.sampler.magnify);
    }
    if let Some(emissive) = surface.emissive {
        (material.emissive, material.emissive_texture) =
            (emissive.to_linear().scaled(surface.glow as f32), None);
    }
    let blended = surface
        .blend
        .map(|is_blended| if is_blended { AlphaMode::Blend } else { AlphaMode::Opaque });
    material.alpha = surface
        .cutout
        .map(|alpha| AlphaMode::Cutout(alpha as f32))
        .or(blended)
        .unwrap_or(material.alpha);
    material.metallic = surface.metallic.map_or(material.metallic, |it| it as f32);
    material.roughness = surface.roughness.map_or(material.roughness, |it| it as f32);
    material.unlit = surface.unlit.unwrap_or(material.unlit);
    material.double_sided = surface.double_sided.unwrap_or(material.double_sided);
}
