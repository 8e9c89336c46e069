use super::POSITIVE;
use crate::{Component, Rgba, component};

component! {
    /// A light among sprites. Dim `spriteAmbient` for it to show.
    pub struct SpriteLight("spriteLight") {
        /// Its colour.
        color: Rgba = Rgba::WHITE,
        /// How far it reaches.
        range: f64 = 5.0 => POSITIVE,
        /// How blurred its shadows are.
        softness: f64 = 0.1 => POSITIVE,
    }
}

impl Component for SpriteLight {}
