use glam::DVec3;

use super::{POSITIVE, SHARE};
use crate::{Component, Rgba, choice, component};

choice! {
    /// How a light spreads.
    pub enum LightKind {
        /// Evenly over the whole scene, from one direction.
        Sun = "sun",
        /// Every way from its node.
        Point = "point",
        /// In a cone.
        Spot = "spot",
    }
}

component! {
    /// A light. A scene with none has a default sun, and the first sun always casts shadows.
    pub struct Light("light") {
        /// How it spreads.
        kind: LightKind = LightKind::Point,
        /// Its colour.
        color: Rgba = Rgba::WHITE,
        /// Multiplies the colour.
        intensity: f64 = 1.0 => POSITIVE,
        /// How far a point or a spot reaches.
        range: f64 = 20.0 => POSITIVE,
        /// From a spot's axis to the edge of its cone.
        angle: f64 = 0.5 => 0.01..=1.57,
        /// The share of that angle over which a spot fades out.
        softness: f64 = 0.25 => SHARE,
        /// The way that a sun or a spot shines, within the node.
        direction: DVec3 = DVec3::Z,
        /// Makes a point or a spot cast shadows. Give the model of its own bulb `shadow = false`.
        shadows: bool = false,
    }
}

impl Component for Light {}
