//! Lines for debugging.

use glam::DVec3;

use crate::Color;

/// A straight, unlit line of constant width on the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    /// One end.
    pub from: DVec3,
    /// The other end.
    pub to: DVec3,
    /// Its colour and opacity.
    pub color: Color,
    /// Its width, in the scene's pixels.
    pub width: f32,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Line {
    /// A line two pixels wide.
    pub const fn new(from: DVec3, to: DVec3, color: Color) -> Self {
        Self { from, to, color, width: 2.0, _more: crate::More::NONE }
    }
}
