//! What surrounds the objects: sky, ambient light and fog.

use std::sync::Arc;

use crate::{Color, Picture, Shading};

/// What surrounds the objects. The default is a clear day.
#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    /// What is seen where there is no object.
    pub sky: Sky,
    /// A shader that defines `sky`, and is given the colour of the sky above.
    pub sky_shading: Option<Shading>,
    /// The light that reaches everywhere from above.
    pub ambient_above: Color,
    /// The light that reaches everywhere from below.
    pub ambient_below: Color,
    /// Haze that thickens with distance.
    pub fog: Option<Fog>,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            sky: Sky::default(),
            sky_shading: None,
            ambient_above: Color::linear(0.40, 0.45, 0.54),
            ambient_below: Color::linear(0.22, 0.20, 0.18),
            fog: None,
            _more: crate::More::NONE,
        }
    }
}

/// What is seen where there is no object.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Sky {
    /// One colour.
    Color(Color),
    /// Three colours that run into each other.
    Gradient {
        /// Straight up.
        zenith: Color,
        /// Level with the eye.
        horizon: Color,
        /// Straight down.
        ground: Color,
    },
    /// An equirectangular picture, whose middle lies along -Z.
    Picture(Arc<Picture>),
}

impl Default for Sky {
    fn default() -> Self {
        Self::Gradient {
            zenith: Color::linear(0.10, 0.27, 0.68),
            horizon: Color::linear(0.56, 0.68, 0.79),
            ground: Color::linear(0.17, 0.20, 0.24),
        }
    }
}

/// Haze that thickens with distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    /// The colour that far things, and the horizon, fade to.
    pub color: Color,
    /// The distance at which it begins.
    pub start: f32,
    /// The distance at which it hides everything.
    pub end: f32,
}
