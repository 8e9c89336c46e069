//! What glTF's material extensions add to the metallic-roughness model.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Color, Material, Texture};

/// What Khronos's extensions add to a [`Material`]. The default adds nothing.
///
/// ```
/// use floptle_model::{Material, MaterialExtensions};
///
/// let glass = MaterialExtensions { transmission: 1.0, thickness: 0.5, ..Default::default() };
/// let material = Material { roughness: 0.0, extensions: Some(glass.into()), ..Default::default() };
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct MaterialExtensions {
    /// The index of refraction, which also sets how much a non-metal reflects. It is 1.5 at first.
    pub ior: f32,
    /// How much of its reflection a non-metal keeps, from 0 to 1.
    pub specular: f32,
    /// Tints a non-metal's reflection where it faces the eye.
    pub specular_color: Color,
    /// Whether `specular_color` is the whole reflection head on, and the base colour the diffuse
    /// one, as in the specular-glossiness model.
    pub is_specular_glossiness: bool,
    /// The strength of a layer of varnish, from 0 to 1.
    pub clearcoat: f32,
    /// The varnish's roughness.
    pub clearcoat_roughness: f32,
    /// How strongly [`ExtensionMap::ClearcoatNormal`] bends light.
    pub clearcoat_normal_scale: f32,
    /// The colour of the glow at the edges of cloth. Black is none.
    pub sheen_color: Color,
    /// How far that glow spreads, from 0 to 1.
    pub sheen_roughness: f32,
    /// The share of the light that passes through instead of being scattered.
    pub transmission: f32,
    /// How far light travels inside, in the mesh's units. At 0 it is a thin wall, and bends none.
    pub thickness: f32,
    /// What white light becomes after `attenuation_distance` inside.
    pub attenuation_color: Color,
    /// In the world's units. It is infinite at first.
    pub attenuation_distance: f32,
    /// How far refraction parts the colours: 20 over the Abbe number.
    pub dispersion: f32,
    /// The strength of a thin film, as on a soap bubble, from 0 to 1.
    pub iridescence: f32,
    /// The film's index of refraction.
    pub iridescence_ior: f32,
    /// The film's least and greatest thickness in nanometres. With no texture it is the greatest.
    pub iridescence_thickness: [f32; 2],
    /// How far highlights are stretched, as on brushed metal, from 0 to 1.
    pub anisotropy: f32,
    /// The way that they stretch, in radians anticlockwise from the tangent.
    pub anisotropy_rotation: f32,
    /// The textures. See [`MaterialExtensions::MAX_PICTURES`].
    pub textures: Vec<(ExtensionMap, Texture)>,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl MaterialExtensions {
    /// How many different pictures its textures can show, less any of the material's shader.
    /// Textures past that are left out.
    pub const MAX_PICTURES: usize = 6;

    /// One of its textures.
    pub fn texture(&self, map: ExtensionMap) -> Option<&Texture> {
        self.textures.iter().find(|it| it.0 == map).map(|it| &it.1)
    }
}

impl Default for MaterialExtensions {
    fn default() -> Self {
        Self {
            ior: 1.5,
            specular: 1.0,
            specular_color: Color::WHITE,
            is_specular_glossiness: false,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            clearcoat_normal_scale: 1.0,
            sheen_color: Color::BLACK,
            sheen_roughness: 0.0,
            transmission: 0.0,
            thickness: 0.0,
            attenuation_color: Color::WHITE,
            attenuation_distance: f32::INFINITY,
            dispersion: 0.0,
            iridescence: 0.0,
            iridescence_ior: 1.3,
            iridescence_thickness: [100.0, 400.0],
            anisotropy: 0.0,
            anisotropy_rotation: 0.0,
            textures: Vec::new(),
            _more: crate::More::NONE,
        }
    }
}

/// What a texture of [`MaterialExtensions`] holds. Most multiply the field of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ExtensionMap {
    /// `specular_color` in sRGB, and in its alpha a factor of one less the roughness.
    SpecularGlossiness,
    /// In its red.
    Transmission,
    /// In its red.
    Clearcoat,
    /// In its green.
    ClearcoatRoughness,
    /// The varnish's normals in tangent space. Without it the varnish is smooth.
    ClearcoatNormal,
    /// In sRGB.
    SheenColor,
    /// In its alpha.
    SheenRoughness,
    /// A direction in tangent space in its red and green, and the strength in its blue.
    Anisotropy,
    /// In its red.
    Iridescence,
    /// Its green chooses between the least and the greatest.
    IridescenceThickness,
    /// In sRGB.
    SpecularColor,
    /// In its alpha.
    Specular,
    /// In its green.
    Thickness,
}

impl ExtensionMap {
    /// Whether its picture is read as sRGB. That leaves alpha as it is, so a map that uses only
    /// alpha says yes, and can share a colour's picture.
    pub fn is_srgb(self) -> bool {
        use ExtensionMap::{SheenColor, SheenRoughness, Specular, SpecularColor};
        matches!(
            self,
            Self::SpecularGlossiness | SheenColor | SheenRoughness | SpecularColor | Specular
        )
    }
}

/// Other materials for some of a model's primitives, as `KHR_materials_variants` gives.
#[derive(Clone, Debug, Default)]
pub struct MaterialVariant {
    /// What its file calls it.
    pub name: String,
    /// By the index of a mesh, and of a primitive in that.
    pub materials: BTreeMap<(usize, usize), Arc<Material>>,
}
