//! What a node does to the parts of its model. Nodes that ask for the same share their materials,
//! and so are still drawn together.

use std::collections::HashMap;
use std::rc::{Rc, Weak};
use std::sync::{Arc, LazyLock};

use floptle_render::{
    AlphaMode, Color, Filter, Image, Map, Material, MaterialExtensions, MaterialHandle, Model,
    PartOverride, Picture, Shader, Texture,
};
use floptle_sim::components::{Hidden, Material as Settings, Part};
use floptle_sim::{Described, Hasher, Node, NodeId, Params, State, Value};
use glam::{Affine2, Vec2};

use super::library::Library;
use super::objects::tint_of;
use crate::assets::Assets;

/// What some nodes do to each part of a model.
pub(super) struct Look {
    pub(super) overrides: Vec<PartOverride>,
    /// What the materials give the nodes' shader. A node's values that differ are its own.
    pub(super) params: Option<Params>,
    /// Keeps its address from being another model's.
    _model: std::sync::Weak<Model>,
    pub(super) animated: Option<Rc<()>>,
}

#[derive(Default)]
pub(super) struct Looks {
    /// By a hash of all that they are made from.
    known: HashMap<u64, Weak<Look>>,
    sweep_at: usize,
    /// Held by each look that has a shader.
    animated: Rc<()>,
}

impl Looks {
    /// Whether some look may change with time alone.
    pub(super) fn are_animated(&self) -> bool {
        Rc::strong_count(&self.animated) > 1
    }

    /// For when a file has arrived, which any of them may name.
    pub(super) fn forget(&mut self) {
        self.known.clear();
    }

    /// `None` for a node that leaves its model as it is. `is_mesh` says that the model's one part has
    /// the default material.
    pub(super) fn of(
        &mut self,
        state: &State,
        id: NodeId,
        is_mesh: bool,
        library: &mut Library,
        assets: &Assets,
    ) -> Option<Rc<Look>> {
        let (node, children) =
            (&state.tree[id], state.tree.children(id).map(|child| &state.tree[child]));
        let model = &node.model.as_ref()?.model;
        let (settings, hidden) = (node.component::<Settings>(), node.component::<Hidden>());
        let parts: Vec<_> =
            children.filter_map(|child| Some((child.component::<Part>()?, child))).collect();
        if settings.is_none() && hidden.is_none() && parts.is_empty() {
            return None;
        }
        // An object's own value would reach the shaders of its parts too.
        let has_shader =
            |node: &Node| node.component().is_some_and(|it: &Settings| it.shader.is_some());
        let shader = settings.filter(|_| !parts.iter().any(|it| has_shader(it.1)));
        let shader = shader.and_then(|it| assets.shader(&it.shader.as_ref()?.0)?.ok());

        let mut hasher = Hasher::default();
        hasher.count(if is_mesh { 0 } else { Arc::as_ptr(model).addr() as u64 });
        hash_settings(&mut hasher, settings, shader);
        hidden.inspect(|hidden| hidden.get(0).hash(&mut hasher));
        for (part, child) in &parts {
            hasher.text(&part.name);
            hasher.numbers(tint_of(child).to_array().into_iter().chain([child.is_visible.into()]));
            hash_settings(&mut hasher, child.component(), None);
        }
        let key = hasher.finish().0;
        if let Some(look) = self.known.get(&key).and_then(Weak::upgrade) {
            return Some(look);
        }

        let mut maker = Maker { library, assets, made: Vec::new(), has_shader: false };
        let overrides = maker.overrides(model, node, &parts);
        let look = Rc::new(Look {
            overrides,
            params: shader.and(settings).map(|it| it.params.clone()),
            _model: Arc::downgrade(model),
            animated: maker.has_shader.then(|| Rc::clone(&self.animated)),
        });
        if self.known.len() >= self.sweep_at {
            self.known.retain(|_, look| look.strong_count() > 0);
            self.sweep_at = 2 * self.known.len() + 16;
        }
        self.known.insert(key, Rc::downgrade(&look));
        Some(look)
    }
}

/// Of the parameters that `shader` takes for each object, only the names count.
fn hash_settings(hasher: &mut Hasher, settings: Option<&Settings>, shader: Option<&Shader>) {
    static FIELDS: LazyLock<usize> = LazyLock::new(|| Settings::fields().len());
    let Some(settings) = settings else { return hasher.count(u64::MAX) };
    for mut value in (0..*FIELDS).map(|field| settings.get(field)) {
        if let (Value::Table(entries), Some(shader)) = (&mut value, shader) {
            let is_own = |it: &&mut (Value, Value)| matches!(&it.0, Value::Text(name) if shader.takes_per_object(name));
            entries.iter_mut().filter(is_own).for_each(|entry| entry.1 = Value::Nil);
        }
        value.hash(hasher);
    }
}

/// Makes the materials of one look.
struct Maker<'a> {
    library: &'a mut Library,
    assets: &'a Assets,
    /// Each with the model's material that it was made from, and the part nodes that changed it.
    made: Vec<(&'a Material, Vec<usize>, MaterialHandle)>,
    has_shader: bool,
}

impl<'a> Maker<'a> {
    fn overrides(
        &mut self,
        model: &'a Model,
        node: &Node,
        parts: &[(&Part, &Node)],
    ) -> Vec<PartOverride> {
        let chosen: Vec<_> = parts.iter().map(|(part, _)| part.choose(model)).collect();
        let hidden = node.component::<Hidden>().map_or(&[][..], |hidden| &hidden.parts);
        let one = |(index, part): (usize, &floptle_render::Part)| {
            let changers: Vec<_> = (0..parts.len()).filter(|&at| chosen[at][index]).collect();
            let name = &model.data().nodes[part.node].name;
            if hidden.iter().any(|it| **it == **name)
                || changers.iter().any(|&at| !parts[at].1.is_visible)
            {
                return PartOverride::Hidden;
            } else if changers.is_empty() && node.component::<Settings>().is_none() {
                return PartOverride::None;
            }
            let changing = [node].into_iter().chain(changers.iter().map(|&at| parts[at].1));
            let mut variants =
                changing.filter_map(|it| it.component::<Settings>()?.variant.as_ref());
            let own =
                model.material(part, variants.next_back().and_then(|it| model.find_variant(it)));
            // A level may have thousands of materials, and those that are alike come near each other.
            let known =
                self.made.iter().rev().take(64).find(|it| it.1 == changers && *it.0 == *own);
            PartOverride::Material(known.map(|it| it.2.clone()).unwrap_or_else(|| {
                let handle = self.material(own, node, changers.iter().map(|&at| parts[at].1));
                self.made.push_mut((own, changers, handle)).2.clone()
            }))
        };
        model.rig().parts().iter().enumerate().map(one).collect()
    }

    fn material<'n>(
        &mut self,
        own: &Material,
        node: &'n Node,
        parts: impl Iterator<Item = &'n Node> + Clone,
    ) -> MaterialHandle {
        let handle = MaterialHandle::new(own.clone());
        for settings in
            [node].into_iter().chain(parts.clone()).filter_map(Node::component::<Settings>)
        {
            let picture = match settings
                .image
                .as_ref()
                .and_then(|path| self.library.image(path, self.assets))
            {
                Some(Image::Picture(picture)) => {
                    handle.set_map(Map::Base, None);
                    Some(picture)
                }
                Some(Image::Texture(target)) => {
                    handle.set_map(Map::Base, Some(&target));
                    // It is not shown, but carries the sampler and the tiling.
                    Some(Picture::checker().into())
                }
                None => None,
            };
            handle.edit(|material| alter(material, settings, picture.as_ref()));
            if let Some(shader) = &settings.shader {
                handle.set_shading(self.library.new_shading(
                    &shader.0,
                    &settings.params,
                    self.assets,
                ));
                self.has_shader = true;
            }
        }
        for tint in parts.map(tint_of) {
            handle.edit(|material| {
                let product = glam::Vec4::from(material.base_color.to_array())
                    * glam::Vec4::from(tint.to_array());
                material.base_color = product.to_array().into();
                if tint.a < 1.0 {
                    material.alpha = AlphaMode::Blend;
                }
            });
        }
        handle
    }
}

fn alter(material: &mut Material, settings: &Settings, picture: Option<&Arc<Picture>>) {
    material.base_texture = picture.cloned().map(Texture::new).or(material.base_texture.take());
    if let Some(texture) = &mut material.base_texture {
        let tiled = settings.tiling.map(|times| Affine2::from_scale(Vec2::splat(times as f32)));
        texture.transform = tiled.unwrap_or(texture.transform);
        let filter =
            settings.crisp.map(|is_crisp| if is_crisp { Filter::Nearest } else { Filter::Linear });
        texture.sampler.magnify = filter.unwrap_or(texture.sampler.magnify);
    }
    if let Some(emissive) = settings.emissive {
        (material.emissive, material.emissive_texture) =
            (emissive.to_linear().scaled(settings.glow as f32), None);
    }
    let blended = settings
        .blend
        .map(|is_blended| if is_blended { AlphaMode::Blend } else { AlphaMode::Opaque });
    material.alpha = settings
        .cutout
        .map(|alpha| AlphaMode::Cutout(alpha as f32))
        .or(blended)
        .unwrap_or(material.alpha);
    material.metallic = settings.metallic.map_or(material.metallic, |it| it as f32);
    material.roughness = settings.roughness.map_or(material.roughness, |it| it as f32);
    material.unlit = settings.unlit.unwrap_or(material.unlit);
    material.double_sided = settings.double_sided.unwrap_or(material.double_sided);
    alter_extensions(material, settings);
}

fn alter_extensions(material: &mut Material, settings: &Settings) {
    let mut own = material.extensions.as_deref().cloned().unwrap_or_default();
    for (field, given) in [
        (&mut own.clearcoat, settings.clearcoat),
        (&mut own.clearcoat_roughness, settings.clearcoat_roughness),
        (&mut own.sheen_roughness, settings.sheen_roughness),
        (&mut own.transmission, settings.transmission),
        (&mut own.thickness, settings.thickness),
        (&mut own.ior, settings.ior),
        (&mut own.dispersion, settings.dispersion),
        (&mut own.specular, settings.specular),
        (&mut own.iridescence, settings.iridescence),
        (&mut own.anisotropy, settings.anisotropy),
    ] {
        *field = given.map_or(*field, |it| it as f32);
    }
    if let Some(sheen) = settings.sheen {
        // At glTF's 0 the glow is too thin to see.
        if own.sheen_color == Color::BLACK && settings.sheen_roughness.is_none() {
            own.sheen_roughness = 0.5;
        }
        own.sheen_color = sheen.to_linear();
    }
    material.extensions = (own != MaterialExtensions::default()).then(|| own.into());
}
