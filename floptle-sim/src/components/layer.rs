use crate::{Component, Setter, component};

component! {
    /// Says which [views](scripting.md#views) show the node and all inside it.
    pub struct Layer("layer") {
        /// A view shows only the layers that it lists, and at first that is layer 1.
        number: u32 = 1 => 1.0..=32.0,
    }
}

impl Component for Layer {
    const SETTER: Setter = Setter::Single;
}
