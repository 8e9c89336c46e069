//! Flat pictures, with lights and shadows of their own.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2};

use crate::{Color, Filter, Image, Layers, Picture, Shading, TextureHandle};

/// Sprites and what lights them. They face +Z, and are meant for an orthographic camera that looks
/// along -Z.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer2d {
    /// Drawn in order of z, and then of this list. Meshes in front of them hide them.
    pub sprites: Vec<Sprite>,
    /// The lights. They shine on sprites alone.
    pub lights: Vec<Light2d>,
    /// The two ends of each edge that blocks those lights. It blocks what shines on its right-hand
    /// side, so list a shape's edges anticlockwise, and a thin wall's both ways.
    pub occluders: Vec<[DVec2; 2]>,
    /// The light that reaches every sprite. It starts white, so dim it for the lights to show.
    pub ambient: Color,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Default for Layer2d {
    fn default() -> Self {
        let (sprites, lights, occluders) = Default::default();
        Self { sprites, lights, occluders, ambient: Color::WHITE, _more: crate::More::NONE }
    }
}

/// A flat, translucent rectangle.
#[derive(Clone, Debug, PartialEq)]
pub struct Sprite {
    /// What it shows, or `None` for plain colour. Neighbours in the order that share an `Arc` share
    /// a draw call.
    pub picture: Option<Arc<Picture>>,
    /// Shown in place of `picture`.
    pub texture: Option<TextureHandle>,
    /// A surface shader. It is given the colour after the layer's lights.
    pub shading: Option<Arc<Shading>>,
    /// Which views show it.
    pub layers: Layers,
    /// The top left and bottom right of the part shown, from 0 to 1.
    pub region: [Vec2; 2],
    /// How the picture is enlarged.
    pub filter: Filter,
    /// Where its middle is.
    pub position: DVec3,
    /// Its width and height. A negative one flips it.
    pub size: Vec2,
    /// Radians anticlockwise.
    pub rotation: f32,
    /// Multiplies the picture.
    pub color: Color,
    /// Whether it ignores the layer's lights and ambient light.
    pub unlit: bool,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Default for Sprite {
    fn default() -> Self {
        Self {
            picture: None,
            texture: None,
            shading: None,
            layers: Layers::FIRST,
            region: [Vec2::ZERO, Vec2::ONE],
            filter: Filter::Linear,
            position: DVec3::ZERO,
            size: Vec2::ONE,
            rotation: 0.0,
            color: Color::WHITE,
            unlit: false,
            _more: crate::More::NONE,
        }
    }
}

impl Sprite {
    /// Its texture, or else its picture.
    pub fn image(&self) -> Option<Image> {
        Image::either(&self.texture, &self.picture)
    }

    /// Whether both have the same image and shading, and so can share a draw call.
    pub fn looks_like(&self, other: &Self) -> bool {
        self.picture.as_ref().map(Arc::as_ptr) == other.picture.as_ref().map(Arc::as_ptr)
            && self.texture == other.texture
            && self.shading.as_ref().map(Arc::as_ptr) == other.shading.as_ref().map(Arc::as_ptr)
    }
}

/// A round light among sprites.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light2d {
    /// Where it is.
    pub position: DVec2,
    /// Its colour and brightness at its middle.
    pub color: Color,
    /// The distance at which it has faded to nothing.
    pub range: f32,
    /// The radius of its bulb. A larger one gives softer shadows.
    pub softness: f32,
}
