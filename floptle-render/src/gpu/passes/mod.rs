//! The built-in passes.

mod host_depth;
mod meshes;
mod present;
mod sky;
mod tone_mapping;

use super::graph::Pass;

/// Every built-in pass. Within a stage, those that change the same slot run in this order.
pub(crate) fn built_in() -> Vec<Box<dyn Pass>> {
    vec![
        Box::new(meshes::ShadowMaps),
        Box::new(host_depth::Import::new()),
        Box::new(meshes::Prepass),
        Box::new(meshes::Opaque),
        Box::new(sky::SkyPass::new()),
        Box::new(meshes::Blended),
        Box::new(tone_mapping::ToneMap::new()),
        Box::new(present::Present::new()),
        Box::new(host_depth::Export::default()),
    ]
}
