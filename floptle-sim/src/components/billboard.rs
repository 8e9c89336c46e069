use crate::{Component, component};

component! {
    /// Turns the +Z of the node's model to each camera that sees it. The node's own rotation comes
    /// first, and those of its parents do not count. So a `"plane"` needs `angles = vec3(math.pi / 2, 0, 0)`.
    pub struct Billboard("billboard") {
        /// Turns about Y alone, as a far tree does.
        upright: bool = false,
    }
}

impl Component for Billboard {}
