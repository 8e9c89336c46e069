use std::sync::Arc;

use floptle_fs::GamePath;
use floptle_model::Model;

use super::{POSITIVE, Part, SHARE};
use crate::suggestion::suggest;
use crate::{
    Changes, Component, Edit, Error, NodeId, Params, Rgba, ShaderFile, State, Value, component,
};

component! {
    /// Changes every material of the node's model. What is not set stays as the model has it. Nodes
    /// with the same settings are drawn together, whatever their `color` and their shader's numbers.
    pub struct Material("material") {
        /// The picture on it.
        image: Option<GamePath> = None,
        /// How many times the picture repeats.
        tiling: Option<f64> = None => POSITIVE,
        /// Shows the picture's pixels as squares.
        crisp: Option<bool> = None,
        /// How much of a metal it is.
        metallic: Option<f64> = None => SHARE,
        /// How dull it is.
        roughness: Option<f64> = None => SHARE,
        /// The light that it gives off.
        emissive: Option<Rgba> = None,
        /// Multiplies `emissive`.
        glow: f64 = 1.0 => 0.0..=1000.0,
        /// The alpha below which nothing is drawn.
        cutout: Option<f64> = None => SHARE,
        /// Lets what is behind show through, by its alpha.
        blend: Option<bool> = None,
        /// Draws it with no light or shade.
        unlit: Option<bool> = None,
        /// Draws the backs of its triangles too.
        double_sided: Option<bool> = None,
        /// A [shader](shaders.md) that defines `surface`, `vertex` or `lighting`.
        shader: Option<ShaderFile> = None,
        /// Its parameters and pictures, by name. Those that are not named stay, until the shader changes.
        params: Params = Params::default(),
        /// One of the model's [variants](models.md#materials), by its name. The other settings change that.
        variant: Option<Arc<str>> = None,
        /// The strength of a layer of varnish.
        clearcoat: Option<f64> = None => SHARE,
        /// How dull the varnish is.
        clearcoat_roughness: Option<f64> = None => SHARE,
        /// The colour of the glow at the edges of cloth.
        sheen: Option<Rgba> = None,
        /// How far that glow spreads.
        sheen_roughness: Option<f64> = None => SHARE,
        /// How much of a glass it is.
        transmission: Option<f64> = None => SHARE,
        /// How far light travels inside glass, in the mesh's units. At 0 it is a pane, and bends none.
        thickness: Option<f64> = None => POSITIVE,
        /// Its index of refraction: 1.33 for water, 1.5 for glass and 2.42 for diamond.
        ior: Option<f64> = None => 1.0..=10.0,
        /// How far thick glass parts the colours: 0.36 for diamond.
        dispersion: Option<f64> = None => 0.0..=100.0,
        /// How much of its reflection it keeps, if it is no metal.
        specular: Option<f64> = None => SHARE,
        /// The strength of a thin film, as on a soap bubble.
        iridescence: Option<f64> = None => SHARE,
        /// How far highlights are stretched, as on brushed metal.
        anisotropy: Option<f64> = None => SHARE,
    }
}

impl Material {
    /// Checks that a model has its variant.
    ///
    /// # Errors
    /// If it has none of that name.
    pub fn check(&self, model: &Model) -> Result<(), Error> {
        let Some(name) = self.variant.as_ref().filter(|it| model.find_variant(it).is_none()) else {
            return Ok(());
        };
        let hint = suggest(name, model.data().variants.iter().map(|it| &it.name[..]));
        Err(format!("the model has no variant `{name}`{hint}").into())
    }
}

impl Component for Material {
    fn prepare(&mut self, old: Option<&Self>, edit: Edit<'_>) -> Result<(), Error> {
        let (tree, node) = (&edit.state.tree, &edit.state.tree[edit.node]);
        let owner = node.component::<Part>().and(node.parent()).map_or(node, |id| &tree[id]);
        if let Some(own) = owner.model.as_ref().filter(|_| !owner.awaits_model)
            && old.is_none_or(|old| old.variant != self.variant)
        {
            self.check(&own.model)?;
        }
        self.params.carry_over(&self.shader, old.map(|old| (&old.shader, &old.params)), &edit)
    }
}

impl State {
    /// The short way to change a number or a vector of a material's shader that has been set
    /// before. Says whether it could.
    #[inline]
    pub fn change_param(&mut self, id: NodeId, name: &str, value: &Value) -> bool {
        let old = self.tree.get(id).and_then(|node| node.component::<Material>()?.params.get(name));
        let fits = match (old, value) {
            (Some(Value::Number(_)), Value::Number(number)) => number.is_finite(),
            (Some(Value::Vector(_)), Value::Vector(vector)) => vector.is_finite(),
            _ => false,
        };
        let node = if fits { self.tree.edit(id, Changes::LOOK) } else { None };
        let old = node.and_then(|node| node.component_mut::<Material>()?.params.get_mut(name));
        old.map(|old| old.clone_from(value)).is_some()
    }
}
