//! A material that can be changed, and given a shader.

use std::sync::Arc;

use super::{Shared, TextureHandle, compared_by_address};
use crate::{Material, ParamError, ParamValue, Shading};

/// A material that can be changed, and given a shader. Objects that share one are drawn together.
///
/// ```
/// use floptle_render::{Color, MaterialHandle, Shader, Shading};
///
/// let shader = Shader::new("glow.wgsl", "
///     struct Params { glow: vec3f }
///     fn surface(input: SurfaceInput, base: Surface) -> Surface {
///         var result = base;
///         result.emissive = params.glow;
///         return result;
///     }")?;
/// let material = MaterialHandle::default();
/// material.set_shading(Some(Shading::new(&shader)));
/// material.set_param("glow", Color::linear(0.0, 1.0, 0.0))?;
/// material.edit(|base| base.roughness = 0.2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct MaterialHandle(pub(crate) Arc<Shared<MaterialState>>);

compared_by_address!(MaterialHandle);

pub(crate) struct MaterialState {
    pub(crate) base: Material,
    /// What stands in for the base's pictures, in the order of [`Map`].
    pub(crate) maps: [Option<TextureHandle>; Map::COUNT],
    pub(crate) shading: Option<Shading>,
}

/// One of a [`Material`]'s textures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Map {
    /// [`Material::base_texture`].
    Base,
    /// [`Material::metallic_roughness_texture`].
    MetallicRoughness,
    /// [`Material::normal_texture`].
    Normal,
    /// [`Material::occlusion_texture`].
    Occlusion,
    /// [`Material::emissive_texture`].
    Emissive,
}

impl Map {
    pub(crate) const COUNT: usize = 5;
}

impl MaterialHandle {
    /// A material with no shader.
    pub fn new(base: Material) -> Self {
        let state = MaterialState { base, maps: Default::default(), shading: None };
        Self(Arc::new(Shared::new(state)))
    }

    /// Changes the plain settings, which a shader gets as `base`. `edit` must not use this handle.
    pub fn edit(&self, edit: impl FnOnce(&mut Material)) {
        edit(&mut self.0.write().base);
    }

    /// Shows a texture in place of one of the material's pictures, or stops doing so. It takes
    /// that picture's sampler and transform, if there is one.
    pub fn set_map(&self, map: Map, texture: Option<&TextureHandle>) {
        self.0.write().maps[map as usize] = texture.cloned();
    }

    /// Gives the material a surface shader and its parameters, or takes them away.
    pub fn set_shading(&self, shading: Option<Shading>) {
        self.0.write().shading = shading;
    }

    /// Sets a parameter or a picture of the shader.
    ///
    /// # Errors
    /// If there is no shader, or as [`Shading::set`].
    pub fn set_param(&self, name: &str, value: impl Into<ParamValue>) -> Result<(), ParamError> {
        let mut state = self.0.write();
        state.shading.as_mut().ok_or_else(|| ParamError::no_shader(name))?.set(name, value)
    }
}

impl Default for MaterialHandle {
    fn default() -> Self {
        Self::new(Material::default())
    }
}
