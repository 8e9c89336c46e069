use super::{POSITIVE, SHARE};
use crate::{Component, choice, component};

choice! {
    /// Each is one unit across, as the meshes of the same names are.
    pub enum SolidShape {
        /// A ball.
        Sphere = "sphere",
        /// A cube with rounded edges.
        Box = "box",
        /// A pill, two units high.
        Capsule = "capsule",
        /// A ring.
        Torus = "torus",
    }
}

component! {
    /// A traced shape, which takes its node's scale and colour.
    pub struct Solid("solid") {
        /// Its shape.
        shape: SolidShape = SolidShape::Sphere,
        /// It melts into earlier solids that are within this many metres.
        blend: f64 = 0.0 => POSITIVE,
        /// Carves it from those instead.
        subtract: bool = false,
        /// How much of a metal it is.
        metallic: f64 = 0.0 => SHARE,
        /// How dull it is.
        roughness: f64 = 0.5 => SHARE,
    }
}

impl Component for Solid {}
