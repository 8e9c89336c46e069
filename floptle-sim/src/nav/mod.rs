//! A navmesh made of the static bodies, paths across it, and agents that follow them.
//!
//! The bodies are cut into columns of voxels, as Recast does, a tile at a time. What can be stood
//! on is then covered with rectangles, each with its own grid of heights. Obstacles and areas cut
//! those rectangles further, so they need neither the bodies nor the voxels again.

#[cfg(feature = "physics")]
mod navigator;

use std::any::Any;
use std::hint::black_box;
use std::sync::Arc;

use glam::DVec3;
#[cfg(feature = "physics")]
pub use navigator::{AgentStatus, BakedTiles, Costs, Goal, NavSettings, Travel};

use crate::{Digest, NodeId, State};

static FLOPTLE_PART_NAV: Option<&Part> = cfg_select! {
    feature = "physics" => Some(&navigator::PART),
    _ => None,
};

type Lines<'a> = &'a mut dyn FnMut([DVec3; 2], NavLine);

struct Part {
    step: fn(&mut State),
    lines: fn(&State, Lines),
}

/// What a line of [`State::nav_lines`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NavLine {
    /// The edge of a polygon.
    Ground,
    /// That of one in an area.
    Area,
    /// A link.
    Link,
    /// An agent's way.
    Path,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Nav {
    /// Once a navmesh has been built. Snapshots share it until it changes.
    navigator: Option<Arc<dyn Any + Send + Sync>>,
    /// The nodes that have gained, changed or lost one of navigation's components since it last looked.
    told: Vec<NodeId>,
    /// Whether an obstacle, an area or a link may have moved or gone since then.
    pub(crate) is_stale: bool,
    /// Stands for the navmesh and the agents.
    pub(crate) digest: Digest,
}

impl State {
    pub(crate) fn tell_navigation(&mut self, id: NodeId) {
        let told = &mut self.nav.told;
        // With no navmesh, nothing empties the list.
        if told.len() == told.capacity() {
            told.retain(|&id| self.tree.get(id).is_some());
            told.sort_unstable();
            told.dedup();
            told.reserve(told.len());
        }
        told.push(id);
    }

    fn nav_part(&self) -> Option<&'static Part> {
        black_box(&FLOPTLE_PART_NAV).filter(|_| self.nav.navigator.is_some())
    }

    pub(crate) fn step_navigation(&mut self) {
        self.nav_part().inspect(|part| (part.step)(self));
    }

    /// Gives the lines that show the navmesh, its links and the agents' ways.
    pub fn nav_lines(&self, line: Lines) {
        self.nav_part().inspect(|part| (part.lines)(self, line));
    }
}
