//! How a surface looks: glTF's metallic-roughness model.

use std::sync::Arc;

use glam::Affine2;

use crate::{Color, MaterialExtensions, Picture};

/// How a surface looks. The default is matt white.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// What its file calls it. It may be empty.
    pub name: Arc<str>,
    /// Multiplies the base texture, the vertex colours and the object's tint.
    pub base_color: Color,
    /// Colour and alpha, in sRGB.
    pub base_texture: Option<Texture>,
    /// 0 for paint, wood or stone; 1 for bare metal.
    pub metallic: f32,
    /// 0 for a mirror; 1 for chalk.
    pub roughness: f32,
    /// Multiplies roughness by its green and metallic by its blue.
    pub metallic_roughness_texture: Option<Texture>,
    /// Normals in tangent space, with green pointing up.
    pub normal_texture: Option<Texture>,
    /// How strongly the normal texture bends light.
    pub normal_scale: f32,
    /// Its red dims ambient light.
    pub occlusion_texture: Option<Texture>,
    /// How much of the occlusion texture applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// The light that the surface gives off.
    pub emissive: Color,
    /// Multiplies `emissive`, in sRGB.
    pub emissive_texture: Option<Texture>,
    /// What alpha means.
    pub alpha: AlphaMode,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is, without lighting.
    pub unlit: bool,
    /// Varnish, cloth, glass and the like. A material with none is the cheapest to draw.
    pub extensions: Option<Arc<MaterialExtensions>>,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: "".into(),
            base_color: Color::WHITE,
            base_texture: None,
            metallic: 0.0,
            roughness: 0.8,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emissive: Color::BLACK,
            emissive_texture: None,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            extensions: None,
            _more: crate::More::NONE,
        }
    }
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Nothing: the surface is solid.
    Opaque,
    /// The surface has holes where alpha is below this.
    Cutout(f32),
    /// The surface is mixed with what lies behind it.
    Blend,
}

/// A picture, and how it is laid on a surface.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// The pixels.
    pub picture: Arc<Picture>,
    /// How they are filtered and repeated.
    pub sampler: Sampler,
    /// Whether it follows [`MeshData::second_uvs`](crate::MeshData::second_uvs).
    pub second_uvs: bool,
    /// Applied to the texture coordinates.
    pub transform: Affine2,
}

impl Texture {
    /// The picture, smooth and repeating, on the first set of coordinates.
    pub fn new(picture: impl Into<Arc<Picture>>) -> Self {
        Self {
            picture: picture.into(),
            sampler: Sampler::default(),
            second_uvs: false,
            transform: Affine2::IDENTITY,
        }
    }
}

/// How a texture is filtered and repeated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// Past the left and right edges, then past the top and bottom.
    pub wrap: [Wrap; 2],
    /// Where the picture is enlarged.
    pub magnify: Filter,
    /// Where the picture is shrunk.
    pub minify: Filter,
    /// Between mipmaps, or `None` to use the full picture at every distance.
    pub mipmap: Option<Filter>,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Default for Sampler {
    fn default() -> Self {
        let smooth = Filter::Linear;
        Self {
            wrap: [Wrap::Repeat; 2],
            magnify: smooth,
            minify: smooth,
            mipmap: Some(smooth),
            _more: crate::More::NONE,
        }
    }
}

/// What lies past the edge of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The picture again.
    Repeat,
    /// Its mirror image.
    Mirror,
    /// Its edge pixels.
    Clamp,
}

/// What lies between the pixels of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The nearest pixel, for pixel art.
    Nearest,
    /// A mix of the pixels around.
    Linear,
}
