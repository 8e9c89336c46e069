//! Pictures that are projected onto the solid surfaces.

use glam::{DVec3, Quat, Vec3};

use crate::{Color, Image, Layers};

/// A picture that is projected along -Z onto every solid surface within a box, and lit as they are.
#[derive(Clone, Debug, PartialEq)]
pub struct Decal {
    /// The middle of the box.
    pub position: DVec3,
    /// How the box is turned.
    pub rotation: Quat,
    /// The picture's width and height, and the depth of the box.
    pub size: Vec3,
    /// What it shows, or `None` for a soft dot.
    pub image: Option<Image>,
    /// Multiplies that.
    pub color: Color,
    /// 0 for a mirror, and 1 for chalk.
    pub roughness: f32,
    /// Whether it keeps its colour in any light.
    pub unlit: bool,
    /// Which views show it.
    pub layers: Layers,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Default for Decal {
    fn default() -> Self {
        Self {
            position: DVec3::ZERO,
            rotation: Quat::IDENTITY,
            size: Vec3::ONE,
            image: None,
            color: Color::WHITE,
            roughness: 0.8,
            unlit: false,
            layers: Layers::FIRST,
            _more: crate::More::NONE,
        }
    }
}
