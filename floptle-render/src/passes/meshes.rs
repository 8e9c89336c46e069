//! What the passes that draw meshes have in common.

use crate::graph::{MeshProgram, MeshStyle, Slot, TargetFormats};

pub(super) const SHADED: MeshStyle = MeshStyle::new("shade").following_materials();
pub(super) const DEPTH_ONLY: MeshStyle = MeshStyle::new("cut_out");

pub(super) fn program() -> MeshProgram {
    MeshProgram::trusted("meshes.wgsl", crate::include_wgsl!("shaders/meshes.wgsl"))
}

/// Those of the scene's colour and depth.
pub(super) fn formats() -> TargetFormats {
    TargetFormats::new(&[Slot::COLOR_FORMAT], Some(Slot::DEPTH_FORMAT))
}

pub(super) fn depth_formats() -> TargetFormats {
    TargetFormats::new(&[], Some(Slot::DEPTH_FORMAT))
}
