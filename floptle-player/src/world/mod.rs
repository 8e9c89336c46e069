//! All that scripts can see and change. None of it needs a GPU.

mod animator;
mod camera;
mod models;
mod motion;
mod node;
mod sounds;
mod state;
pub(crate) mod transform;
mod tree;

use floptle_fs::GamePath;
use floptle_luau::{Fault, FaultKind, InstanceId, Location};

pub(crate) use animator::{Animator, Playing};
pub(crate) use camera::Camera;
pub(crate) use models::Models;
pub(crate) use motion::Motion;
pub(crate) use node::{Node, NodeId, RunningScript};
pub(crate) use sounds::Sounds;
pub(crate) use transform::Transform;
pub(crate) use tree::{Tree, TreeError};

use crate::Console;
use crate::assets::Assets;
use crate::digest::Hasher;
use crate::input::Input;

pub(crate) struct World {
    /// How many ticks have begun. It is 0 while the game opens.
    pub(crate) tick: u64,
    pub(crate) tree: Tree,
    pub(crate) camera: Camera,
    pub(crate) models: Models,
    pub(crate) sounds: Sounds,
    pub(crate) assets: Assets,
    pub(crate) input: Input,
    pub(crate) is_web: bool,
    pub(crate) has_quit: bool,
    pub(crate) console: Box<dyn Console>,
    printed: Hasher,

    /// Nodes that must be drawn anew, each once. Some may be gone.
    pub(crate) changed: Vec<NodeId>,
    /// Nodes destroyed since the last frame.
    pub(crate) removed: Vec<NodeId>,
    /// What scripts have asked for that must wait until none of them is running.
    pub(crate) pending: Pending,
}

#[derive(Default)]
pub(crate) struct Pending {
    pub(crate) scripts: Vec<WantedScript>,
    pub(crate) finished: Vec<InstanceId>,
    pub(crate) faults: Vec<Fault>,
}

pub(crate) struct WantedScript {
    pub(crate) node: NodeId,
    pub(crate) path: GamePath,
    pub(crate) asked_at: Location,
}

impl World {
    pub(crate) fn new(assets: Assets, console: Box<dyn Console>, is_web: bool) -> Self {
        Self {
            tick: 0,
            tree: Tree::new(Node::new("root", Motion::new(Transform::default(), 0))),
            camera: Camera::default(),
            models: Models::default(),
            sounds: Sounds::default(),
            assets,
            input: Input::default(),
            is_web,
            has_quit: false,
            console,
            printed: Hasher::default(),
            changed: Vec::new(),
            removed: Vec::new(),
            pending: Pending::default(),
        }
    }

    /// An empty node at its parent's origin.
    pub(crate) fn spawn(&mut self, name: &str, parent: NodeId) -> Result<NodeId, TreeError> {
        self.tree.insert(Node::new(name, Motion::new(Transform::default(), self.tick)), parent)
    }

    /// Removes a node that has no children left.
    pub(crate) fn remove(&mut self, id: NodeId) {
        let Some(node) = self.tree.remove_leaf(id) else { return };
        self.pending.finished.extend(node.script.map(|script| script.instance));
        self.removed.push(id);
        // With no screen, nothing else empties the list.
        if self.changed.len() > 2 * self.tree.len() + 64 {
            self.changed.retain(|&id| self.tree.get(id).is_some());
        }
    }

    /// A node whose place is about to change.
    #[inline]
    pub(crate) fn moving(&mut self, id: NodeId) -> Option<&mut Node> {
        let node = self.tree.get_mut(id)?;
        if !std::mem::replace(&mut node.is_changed, true) {
            self.changed.push(id);
        }
        Some(node)
    }

    /// A node whose look is about to change.
    pub(crate) fn restyling(&mut self, id: NodeId) -> Option<&mut Node> {
        let node = self.moving(id)?;
        node.is_restyled = true;
        Some(node)
    }

    pub(crate) fn print(&mut self, line: &str) {
        self.printed.text(line);
        self.console.print(line);
    }

    /// Reports what went wrong after the call that asked for it had returned.
    pub(crate) fn blame(&mut self, place: Location, message: impl Into<String>) {
        self.pending.faults.push(Fault::new(FaultKind::Error, place, message));
    }
}
