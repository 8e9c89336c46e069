use crate::{Component, Rgba, Setter, component};

component! {
    /// A line round the node's model.
    pub struct Outline("outline") {
        /// Its colour.
        color: Rgba = Rgba::WHITE,
    }
}

impl Component for Outline {
    const SETTER: Setter = Setter::Single;
}
