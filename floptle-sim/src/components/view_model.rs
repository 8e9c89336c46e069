use crate::{Component, Setter, component};

component! {
    /// Draws the models of the node, and of all inside it, in front of everything else and with no
    /// shadow. A weapon in hand then never goes through a wall. Only the nearest view that it is
    /// inside shows it, or else the camera.
    pub struct ViewModel("viewModel") {
        /// Always true.
        on: bool = true,
    }
}

impl Component for ViewModel {
    const SETTER: Setter = Setter::Single;
}
