//! Shapes that are traced from a formula, and can melt into each other.

use glam::{DVec3, Quat, Vec3};

use crate::{Color, Layers};

/// The form of a [`Solid`], centred on its position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum SolidShape {
    /// A ball.
    Sphere {
        /// From the middle to the surface.
        radius: f32,
    },
    /// A box.
    Box {
        /// The length of each side.
        size: Vec3,
        /// The radius of its edges.
        rounding: f32,
    },
    /// An upright rod with round ends.
    Capsule {
        /// From tip to tip.
        height: f32,
        /// From its axis to the surface.
        radius: f32,
    },
    /// A ring that lies flat.
    Torus {
        /// From the middle to the centre of the tube.
        radius: f32,
        /// The radius of the tube.
        thickness: f32,
    },
}

impl SolidShape {
    /// The radius of a sphere that holds it.
    pub(crate) fn radius(self) -> f32 {
        match self {
            Self::Sphere { radius } => radius,
            Self::Box { size, .. } => size.length() / 2.0,
            Self::Capsule { height, radius } => radius.max(height / 2.0),
            Self::Torus { radius, thickness } => radius + thickness,
        }
    }
}

/// A signed-distance shape. It shares depth, light and shadows with meshes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Solid {
    /// Its form.
    pub shape: SolidShape,
    /// Where its middle is.
    pub position: DVec3,
    /// How it is turned.
    pub rotation: Quat,
    /// Its colour, which runs into its neighbours' where they melt together.
    pub color: Color,
    /// As [`Material::metallic`](crate::Material::metallic).
    pub metallic: f32,
    /// As [`Material::roughness`](crate::Material::roughness).
    pub roughness: f32,
    /// How near it must be to the solids before it in the list to melt into them.
    pub blend: f32,
    /// Whether it is carved out of the solids before it, rather than added.
    pub subtract: bool,
    /// Which views show it.
    pub layers: Layers,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Solid {
    /// How many solids one view draws. The nearest are chosen.
    pub const MAX_IN_VIEW: usize = 64;

    /// A white solid that melts into nothing.
    pub const fn new(shape: SolidShape, position: DVec3) -> Self {
        Self {
            shape,
            position,
            rotation: Quat::IDENTITY,
            color: Color::WHITE,
            metallic: 0.0,
            roughness: 0.5,
            blend: 0.0,
            subtract: false,
            layers: Layers::FIRST,
            _more: crate::More::NONE,
        }
    }
}
