use std::collections::BTreeSet;
use std::sync::Arc;

use floptle_luau::{InstanceId, mlua};
use floptle_render::{Color, Model, ObjectId};
use glam::DVec3;

use super::timers::TimerId;
use super::tree::Links;
use super::{Animator, Motion, Surface};

slotmap::new_key_type! {
    /// Names a node. Once the node is destroyed it names nothing, whatever is made later.
    pub(crate) struct NodeId;
}

/// A thing in the world. What few nodes have is boxed, to keep a walk over many of them quick,
/// and what moving one touches comes first.
#[repr(C)]
pub(crate) struct Node {
    pub(crate) links: Links,
    /// What shows its model on the stage.
    pub(crate) object: Option<ObjectId>,
    /// Whether it is in [`World::changed`](super::World::changed).
    pub(crate) is_changed: bool,
    /// Whether its look has changed, and not only its place.
    pub(crate) is_restyled: bool,
    /// Whether its model or its material has.
    pub(crate) is_redressed: bool,
    pub(crate) is_visible: bool,
    pub(crate) casts_shadow: bool,
    /// Set while `onDestroy` runs for it.
    pub(crate) is_dying: bool,
    /// Whether the solver wants to hear of its next move, as a body may be on or in it.
    pub(crate) is_watched: bool,
    pub(crate) motion: Motion,
    /// How many nodes were made before it.
    pub(crate) serial: u64,
    pub(crate) name: Box<str>,
    /// In sRGB, as the script gave it.
    pub(crate) color: DVec3,
    pub(crate) opacity: f64,
    pub(crate) model: Option<Arc<Model>>,
    pub(crate) animator: Option<Box<Animator>>,
    pub(crate) script: Option<Box<RunningScript>>,
    pub(crate) rare: Option<Box<Rare>>,
}

#[derive(Default)]
pub(crate) struct Rare {
    tags: BTreeSet<Box<str>>,
    /// For each field, the latest tween of it, which alone may move it.
    pub(crate) tweens: [Option<TimerId>; 5],
    pub(crate) outline: Option<Color>,
    pub(crate) surface: Surface,
    pub(crate) on_clip_end: Option<mlua::Function>,
}

/// A node's own copy of a script.
pub(crate) struct RunningScript {
    pub(crate) instance: InstanceId,
    pub(crate) globals: mlua::Table,
    /// Whether its `onDestroy` has had its turn.
    pub(crate) has_ended: bool,
}

impl RunningScript {
    pub(crate) fn function(&self, name: &str) -> Option<mlua::Function> {
        self.globals.raw_get(name).ok()
    }
}

impl Node {
    pub(crate) fn new(name: &str, serial: u64, motion: Motion) -> Self {
        Self {
            motion,
            links: Links::default(),
            object: None,
            serial,
            is_changed: false,
            is_restyled: false,
            is_redressed: false,
            is_visible: true,
            casts_shadow: true,
            is_dying: false,
            is_watched: false,
            name: name.into(),
            color: DVec3::ONE,
            opacity: 1.0,
            model: None,
            animator: None,
            script: None,
            rare: None,
        }
    }

    pub(crate) fn rare_mut(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    pub(crate) fn has_tag(&self, tag: &str) -> bool {
        self.rare.as_ref().is_some_and(|rare| rare.tags.contains(tag))
    }

    pub(crate) fn set_tag(&mut self, tag: &str, is_wanted: bool) {
        let tags = &mut self.rare_mut().tags;
        tags.remove(tag);
        tags.extend(is_wanted.then(|| tag.into()));
    }
}
