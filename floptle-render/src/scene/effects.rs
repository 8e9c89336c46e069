//! How a view of a scene is finished.

use std::sync::Arc;

use crate::{Camera, Color, Picture, Shading};

/// How a view of a scene is finished. The default has shadows, MSAA and tone mapping.
#[derive(Clone, Debug, PartialEq)]
pub struct Effects {
    /// Draws the scene at this many rows, and scales it up without smoothing.
    pub retro_height: Option<u32>,
    /// Draws the scene at this share of the view's width and height, from 0.25 to 1, and scales it up
    /// smoothly. The interface stays sharp. It does nothing to a picture that has [hard pixels](crate::View::has_hard_pixels).
    pub resolution: f32,
    /// How many pixels a mesh's [detail level](crate::DetailLevel) may stray from the mesh. At 0 none is used.
    pub lod_threshold: f32,
    /// Multiplies the light before tone mapping.
    pub exposure: f32,
    /// How light brighter than white is brought into range.
    pub tone_mapping: ToneMapping,
    /// Changes to the picture's colours.
    pub grading: Grading,
    /// A lookup table that is applied after tone mapping: N squares in rows, each N pixels a
    /// side. Red grows to the right in each, green downwards, and blue from square to square.
    pub lookup_table: Option<Arc<Picture>>,
    /// Smooths the edges of meshes and of cutouts, with four samples a pixel.
    pub msaa: bool,
    /// The shadows of the first sun, and of the points and spots that ask for them.
    pub shadows: Option<Shadows>,
    /// Draws depth first, so that each pixel is shaded once. It pays where many lights fall on
    /// surfaces that hide each other, and costs a second pass over the vertices.
    pub depth_prepass: bool,
    /// An endless grid on the ground.
    pub grid: Option<Grid>,
    /// Shade in creases and corners.
    pub ambient_occlusion: Option<AmbientOcclusion>,
    /// Blur in front of and behind a distance.
    pub depth_of_field: Option<DepthOfField>,
    /// Where the camera was when the shutter opened. The picture is smeared along its movement
    /// since then, but not along that of objects.
    pub motion_blur_from: Option<Camera>,
    /// A glow around what is bright.
    pub bloom: Option<Bloom>,
    /// How much darker the corners are, from 0 to 1.
    pub vignette: f32,
    /// The width of [outlines](crate::Scene::set_outline), in the scene's pixels, up to 8.
    pub outline_width: f32,
    /// Smooths jagged edges.
    pub fxaa: bool,
    /// One shader of a game's own, straight from its text.
    pub custom: Option<CustomEffect>,
    /// Shaders that define `effect`. Each is given the picture that the one before has made.
    pub chain: Vec<Shading>,
    /// Reduces the picture to a few colours.
    pub palette: Option<Palette>,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Effects {
    /// The default, as a constant.
    pub const DEFAULT: Self = Self {
        retro_height: None,
        resolution: 1.0,
        lod_threshold: 1.0,
        exposure: 1.0,
        tone_mapping: ToneMapping::Neutral,
        grading: Grading::NONE,
        lookup_table: None,
        msaa: true,
        shadows: Some(Shadows::DEFAULT),
        depth_prepass: false,
        grid: None,
        ambient_occlusion: None,
        depth_of_field: None,
        motion_blur_from: None,
        bloom: None,
        vignette: 0.0,
        outline_width: 2.0,
        fxaa: false,
        custom: None,
        chain: Vec::new(),
        palette: None,
        _more: crate::More::NONE,
    };
}

impl Default for Effects {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// How light brighter than white is brought into range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneMapping {
    /// It is cut off.
    None,
    /// Colours up to 0.8 stay exactly as they are, and brighter ones roll off towards white.
    #[default]
    Neutral,
    /// An S-shaped curve with deeper shadows, like film.
    Filmic,
    /// Blender's default: a long, soft curve on which bright colours turn white.
    AgX,
}

/// Changes to a picture's colours, which are made before tone mapping.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grading {
    /// 0 is grey, and 1 leaves colours as they are.
    pub saturation: f32,
    /// Above 1, light moves away from middle grey.
    pub contrast: f32,
    /// White balance, from -1 for cold to 1 for warm.
    pub temperature: f32,
    /// White balance, from -1 for green to 1 for magenta.
    pub tint: f32,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Grading {
    /// No change.
    pub const NONE: Self = Self {
        saturation: 1.0,
        contrast: 1.0,
        temperature: 0.0,
        tint: 0.0,
        _more: crate::More::NONE,
    };
}

impl Default for Grading {
    fn default() -> Self {
        Self::NONE
    }
}

/// The shadows of the first sun, and of the points and spots that ask for them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shadows {
    /// How far the sun's reach from the camera, or in an orthographic view from the first thing in
    /// sight. Less is sharper. At 0 it suits the scene's scale, and is usually 60.
    pub distance: f32,
    /// The side of each of the sun's three maps, in pixels, from 64 to 2,048. Lamps' maps follow it.
    pub resolution: u32,
}

impl Shadows {
    /// The default, as a constant.
    pub const DEFAULT: Self = Self { distance: 0.0, resolution: 1024 };
}

impl Default for Shadows {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// An endless grid on a level plane. Every tenth line is stronger.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// The plane's y.
    pub height: f64,
    /// The distance between lines.
    pub spacing: f32,
    /// The colour and opacity of the stronger lines.
    pub color: Color,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Default for Grid {
    fn default() -> Self {
        Self {
            height: 0.0,
            spacing: 1.0,
            color: Color::linear(0.03, 0.03, 0.03).with_alpha(0.8),
            _more: crate::More::NONE,
        }
    }
}

/// Shade in creases and corners, worked out from the picture's depth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AmbientOcclusion {
    /// How far one surface shades another.
    pub radius: f32,
    /// How dark it gets.
    pub strength: f32,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Default for AmbientOcclusion {
    fn default() -> Self {
        Self { radius: 0.5, strength: 1.0, _more: crate::More::NONE }
    }
}

/// Blur in front of and behind a distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthOfField {
    /// The distance that is sharpest.
    pub focus: f32,
    /// How far either side of that stays sharp.
    pub range: f32,
    /// The radius of the strongest blur, as a share of the picture's height.
    pub blur: f32,
}

impl Default for DepthOfField {
    fn default() -> Self {
        Self { focus: 5.0, range: 1.0, blur: 0.012 }
    }
}

/// A glow around what is bright.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bloom {
    /// Only light above this glows.
    pub threshold: f32,
    /// How much of that light is added back as glow.
    pub strength: f32,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Default for Bloom {
    fn default() -> Self {
        Self { threshold: 1.0, strength: 0.6, _more: crate::More::NONE }
    }
}

/// A game's own shader, run for each pixel after tone mapping.
///
/// ```wgsl
/// fn effect(uv: vec2f) -> vec4f {
///     let sway = sin(uv.y * 20.0 + view.time) * params[0].x;
///     return source_at(uv + vec2f(sway, 0.0));
/// }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct CustomEffect {
    /// What errors call it.
    pub name: Arc<str>,
    /// WGSL that defines `effect`. It may use `params`, `depth_at` and the rest of the prelude.
    pub wgsl: Arc<str>,
    /// `params` in the shader.
    pub params: [[f32; 4]; 4],
}

/// The colours that a picture is reduced to.
#[derive(Clone, Debug, PartialEq)]
pub struct Palette {
    /// Each pixel becomes the nearest of the first [`Palette::MAX_COLORS`] of these.
    pub colors: Vec<Color>,
    /// How far an ordered pattern nudges each pixel first, in sRGB. About the gap between
    /// neighbouring colours hides the bands, and 0 turns it off.
    pub dither: f32,
}

impl Palette {
    /// How many colours are used.
    pub const MAX_COLORS: usize = 256;

    /// Every mix of `levels` evenly spaced reds, greens and blues, dithered. It may be 2 to 6.
    pub fn levels(levels: u32) -> Self {
        let levels = levels.clamp(2, 6);
        let gap = 1.0 / (levels - 1) as f32;
        let level = |digits: u32| (digits % levels) as f32 * gap;
        let color = |at| Color::srgb(level(at), level(at / levels), level(at / levels / levels));
        Self { colors: (0..levels.pow(3)).map(color).collect(), dither: gap }
    }
}
