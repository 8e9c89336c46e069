use floptle_fs::GamePath;

use super::{POSITIVE, SHARE};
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
    }
}

impl Component for Material {
    fn prepare(&mut self, old: Option<&Self>, edit: Edit<'_>) -> Result<(), Error> {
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
