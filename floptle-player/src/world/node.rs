use std::sync::Arc;

use floptle_luau::{InstanceId, mlua};
use floptle_render::Model;
use glam::DVec3;

use super::tree::Links;
use super::{Animator, Motion};

slotmap::new_key_type! {
    /// Names a node. Once the node is destroyed it names nothing, whatever is made later.
    pub(crate) struct NodeId;
}

/// A thing in the world. What few nodes have is boxed, to keep a walk over many of them quick.
pub(crate) struct Node {
    pub(crate) motion: Motion,
    pub(crate) links: Links,
    /// Whether it is in [`World::changed`](super::World::changed).
    pub(crate) is_changed: bool,
    /// Whether its look has changed, and not only its place.
    pub(crate) is_restyled: bool,
    pub(crate) is_visible: bool,
    /// Set while `onDestroy` runs for it.
    pub(crate) is_dying: bool,
    pub(crate) name: Box<str>,
    /// In sRGB, as the script gave it.
    pub(crate) color: DVec3,
    pub(crate) opacity: f64,
    pub(crate) model: Option<Arc<Model>>,
    pub(crate) animator: Option<Box<Animator>>,
    pub(crate) script: Option<Box<RunningScript>>,
}

/// A node's own copy of a script.
pub(crate) struct RunningScript {
    pub(crate) instance: InstanceId,
    pub(crate) globals: mlua::Table,
}

impl RunningScript {
    pub(crate) fn function(&self, name: &str) -> Option<mlua::Function> {
        self.globals.raw_get(name).ok()
    }
}

impl Node {
    pub(crate) fn new(name: &str, motion: Motion) -> Self {
        Self {
            motion,
            links: Links::default(),
            is_changed: false,
            is_restyled: false,
            is_visible: true,
            is_dying: false,
            name: name.into(),
            color: DVec3::ONE,
            opacity: 1.0,
            model: None,
            animator: None,
            script: None,
        }
    }
}
