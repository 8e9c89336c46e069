//! What surrounds the objects: sky, ambient light, probes and fog.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::{Color, Picture, Shading};

/// What surrounds the objects. The default is a clear day.
#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    /// What is seen where there is no object. It lights the scene, and is reflected.
    pub sky: Sky,
    /// Multiplies the sky, and the light that it gives.
    pub sky_brightness: f32,
    /// Turns a panorama about +Y, in radians.
    pub sky_rotation: f32,
    /// A shader that defines `sky`, and is given the colour of the sky above.
    pub sky_shading: Option<Shading>,
    /// What matte surfaces get from above, in place of the sky's light. Its alpha says how far it
    /// replaces that, and is 0 at first. Under the default sky it counts whatever its alpha.
    pub ambient_above: Color,
    /// The same from below.
    pub ambient_below: Color,
    /// Rooms that have light and reflections of their own. Where they overlap, the earlier counts.
    pub probes: Vec<Probe>,
    /// Haze that thickens with distance.
    pub fog: Option<Fog>,
    /// Mist that lies low. With `fog` too, it takes that one's colour.
    pub height_fog: Option<HeightFog>,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            sky: Sky::default(),
            sky_brightness: 1.0,
            sky_rotation: 0.0,
            sky_shading: None,
            ambient_above: Color::linear(0.40, 0.45, 0.54).with_alpha(0.0),
            ambient_below: Color::linear(0.22, 0.20, 0.18).with_alpha(0.0),
            probes: Vec::new(),
            fog: None,
            height_fog: None,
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
    /// An equirectangular picture, whose middle lies along -Z. A `.hdr` file keeps its whole range.
    Picture(Arc<Picture>),
    /// The air, lit by the first sun, through day, dusk and night. The sun's light reddens as it sets.
    Daylight {
        /// From 0 for a clear day to 1 for a milky one.
        haze: f32,
        /// The colour of the land below the horizon.
        ground: Color,
    },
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
    /// The colour that far things, and the horizon, fade to. As its alpha falls to 0, the sky's
    /// colour behind them takes its place.
    pub color: Color,
    /// The distance at which it begins.
    pub start: f32,
    /// The distance at which it hides everything.
    pub end: f32,
}

/// Mist that thins out with height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeightFog {
    /// The colour that things in it fade to, with an alpha as in [`Fog::color`].
    pub color: Color,
    /// The y at which it has its `density`.
    pub height: f64,
    /// About what share of the light it takes over one unit.
    pub density: f32,
    /// It is about a third as dense for each rise of this much.
    pub thickness: f32,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Default for HeightFog {
    fn default() -> Self {
        let color = Color::linear(0.56, 0.68, 0.79);
        Self { color, height: 0.0, density: 0.1, thickness: 2.0, _more: crate::More::NONE }
    }
}

/// A box in which the light from all around is what its middle sees, and not the sky.
///
/// The renderer draws the scene from there over a few frames, and again when the probe or the sky
/// changes. Those views are named `probe`, and show the first layer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probe {
    /// Its middle, which should be in open air.
    pub position: DVec3,
    /// Its width, height and depth. Reflections are truest when its sides lie on the walls.
    pub size: Vec3,
    /// Its turn about +Y, in radians.
    pub heading: f32,
    /// Whether it is drawn again and again, which costs six views a frame.
    pub is_live: bool,
    /// Any change to this has it drawn anew.
    pub version: u32,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Probe {
    /// How many of a scene's probes count.
    pub const MAX: usize = 16;

    /// A box of this size around a point.
    pub fn new(position: DVec3, size: Vec3) -> Self {
        Self { position, size, heading: 0.0, is_live: false, version: 0, _more: crate::More::NONE }
    }
}
