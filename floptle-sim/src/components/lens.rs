use crate::{Component, component};

component! {
    /// What a camera sees through. The camera's node has one, as does each camera of a level.
    pub struct Lens("lens") {
        /// The degrees from the bottom of the picture to its top.
        fov: f64 = 60.0 => 0.5..=175.0,
        /// The height of a view with no perspective.
        orthographic: Option<f64> = None => 1e-3..=1e6,
        /// The distance to the nearest thing that is drawn.
        near: f64 = 0.05 => 1e-6..=1e6,
    }
}

impl Component for Lens {}
