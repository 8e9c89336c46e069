use floptle_fs::GamePath;

use super::{POSITIVE, SHARE};
use crate::{Component, Rgba, component};

component! {
    /// Changes every material of the node's model. What is not set stays as the model has it. Each
    /// new look copies the model, so animate the node's `color` where that will do.
    pub struct Material("material") {
        /// The picture on it.
        image: Option<GamePath> = None,
        /// How many times the picture repeats.
        tiling: Option<f64> = None => POSITIVE,
        /// Shows the picture's pixels as squares.
        crisp: Option<bool> = None,
        /// How much of a metal it is.
        metallic: Option<f64> = None => SHARE,
        /// How dull it is.
        roughness: Option<f64> = None => SHARE,
        /// The light that it gives off.
        emissive: Option<Rgba> = None,
        /// Multiplies `emissive`.
        glow: f64 = 1.0 => 0.0..=1000.0,
        /// The alpha below which nothing is drawn.
        cutout: Option<f64> = None => SHARE,
        /// Lets what is behind show through, by its alpha.
        blend: Option<bool> = None,
        /// Draws it with no light or shade.
        unlit: Option<bool> = None,
        /// Draws the backs of its triangles too.
        double_sided: Option<bool> = None,
    }
}

impl Component for Material {}
