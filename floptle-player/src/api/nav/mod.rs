//! `nav`, and what a node's agent can do.

use std::hint::black_box;

use super::{Class, Library};
use crate::world::NodeId;

/// The file in which an export keeps the tiles that it made of the game's levels.
pub const BAKED_NAVMESH: &str = "floptle.navmesh";

static FLOPTLE_PART_NAV: Option<&Part> = cfg_select! {
    feature = "physics" => Some(&Part { library: bindings::library, add_to: bindings::add_to }),
    _ => None,
};

struct Part {
    library: fn() -> Library,
    add_to: fn(Class<NodeId>) -> Class<NodeId>,
}

pub(super) fn library() -> Option<Library> {
    black_box(&FLOPTLE_PART_NAV).map(|part| (part.library)())
}

pub(super) fn add_to(class: Class<NodeId>) -> Class<NodeId> {
    black_box(&FLOPTLE_PART_NAV).iter().fold(class, |class, part| (part.add_to)(class))
}

#[cfg(feature = "physics")]
mod bindings;
