//! Sources of light.

use glam::{DAffine3, DVec3, Vec3};

use crate::Color;

/// The shape of a light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    /// Parallel rays, the same everywhere. The first sun in a scene casts shadows.
    Sun,
    /// Rays in every direction, fading with the square of the distance.
    Point {
        /// The distance at which it has faded to nothing. It may be infinite.
        range: f32,
    },
    /// A point light narrowed to a cone.
    Spot {
        /// The distance at which it has faded to nothing. It may be infinite.
        range: f32,
        /// Radians from the axis within which it is at full strength.
        inner_angle: f32,
        /// Radians from the axis beyond which it is dark.
        outer_angle: f32,
    },
}

/// A source of light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Its shape.
    pub kind: LightKind,
    /// Where it is, unless it is a sun.
    pub position: DVec3,
    /// The way its rays travel, unless it is a point.
    pub direction: Vec3,
    /// Its colour.
    pub color: Color,
    /// At 1, it lights a white surface that faces it to white: from one unit away, if not a sun.
    pub intensity: f32,
    /// Whether a point or a spot casts shadows. The first sun always does, and no other.
    pub shadows: bool,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Light {
    /// How many lights shine in one view, besides the first sun. The nearest are chosen.
    pub const MAX_IN_VIEW: usize = 1024;

    /// How many points and spots cast shadows in one frame. The nearest are chosen.
    pub const MAX_SHADOWED: usize = 512;

    /// The sun of a scene that has no lights: high, to the right and behind a default camera.
    pub const DEFAULT_SUN: Self =
        Self::sun(Vec3::new(-0.45, -0.75, -0.48), Color::linear(1.0, 0.96, 0.88), 0.8);

    /// A sun whose rays travel along `direction`.
    pub const fn sun(direction: Vec3, color: Color, intensity: f32) -> Self {
        Self {
            kind: LightKind::Sun,
            position: DVec3::ZERO,
            direction,
            color,
            intensity,
            shadows: false,
            _more: crate::More::NONE,
        }
    }

    /// A point light that reaches as far as `range`.
    pub const fn point(position: DVec3, color: Color, intensity: f32, range: f32) -> Self {
        let kind = LightKind::Point { range };
        Self { kind, position, ..Self::sun(Vec3::NEG_Y, color, intensity) }
    }

    /// The same point or spot, casting shadows.
    #[must_use]
    pub const fn with_shadows(self) -> Self {
        Self { shadows: true, ..self }
    }

    /// The light moved and turned by `matrix`.
    #[must_use]
    pub fn transformed(self, matrix: &DAffine3) -> Self {
        let direction = matrix.transform_vector3(self.direction.as_dvec3()).normalize_or_zero();
        let position = matrix.transform_point3(self.position);
        Self { position, direction: direction.as_vec3(), ..self }
    }
}
