use winit::keyboard::{KeyCode, PhysicalKey};

use crate::Key;

/// winit names keys as the web does, but for the two beside the space bar.
pub(super) fn translate(key: PhysicalKey) -> Option<Key> {
    match key {
        PhysicalKey::Code(KeyCode::SuperLeft) => "MetaLeft".parse().ok(),
        PhysicalKey::Code(KeyCode::SuperRight) => "MetaRight".parse().ok(),
        PhysicalKey::Code(code) => format!("{code:?}").parse().ok(),
        PhysicalKey::Unidentified(_) => None,
    }
}
