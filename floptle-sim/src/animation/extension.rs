//! What some games add to an animator. Each is behind `dyn`, so that a page whose game has none has none of its code.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use floptle_model::{Model, Motion, Pose};

use crate::{Changes, Error, Hasher, NodeId, State};

/// A point in a tick.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    BeforeClips,
    AfterClips,
    AfterPhysics,
}

/// An animator has at most one extension of each, and they change the pose in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Slot {
    Graph,
    Performer,
    Deformed,
    Rig,
    Ragdoll,
    Morphs,
}

impl Slot {
    /// The first that comes after the joints that the game has posed.
    pub(super) const OVER_HELD: Self = Self::Ragdoll;
}

/// Does an extension's work in one phase of a tick.
pub(super) type Stepper = fn(&mut State, NodeId, Phase);

pub(super) trait Extension: Any + Debug + Send + Sync {
    fn duplicate(&self) -> Box<dyn Extension>;

    fn hash(&self, hasher: &mut Hasher);

    /// Whether it needs ticks even if no clip plays.
    fn is_active(&self) -> bool {
        false
    }

    fn stepper(&self) -> Option<Stepper> {
        None
    }

    /// Changes the pose that held this share of a tick ago.
    fn apply(&self, _ticks_ago: f64, _pose: &mut Pose) {}

    /// Something to play that is not among the model's own clips.
    fn find(&self, _name: &str) -> Option<Result<Motion, Error>> {
        None
    }

    /// The name of each of those.
    fn names(&self) -> Vec<&str> {
        Vec::new()
    }

    /// The game has taken over a layer, or all of them.
    fn interrupt(&mut self, _layer: Option<u8>) {}

    /// It is a clone's, and `copy_of` gives the nodes that stand for its original's.
    fn remap(&mut self, _copy_of: &dyn Fn(NodeId) -> NodeId) {}
}

pub(super) trait Slotted: Extension + Default {
    const SLOT: Slot;
}

/// A whole pose at each end of the last tick.
#[derive(Clone, Debug)]
pub(super) struct Posed {
    before: Arc<Pose>,
    pub(super) now: Arc<Pose>,
}

impl Posed {
    /// One tick after `last`.
    pub(super) fn after(last: Option<&Self>, now: Arc<Pose>) -> Self {
        Self { before: Arc::clone(last.map_or(&now, |last| &last.now)), now }
    }

    pub(super) fn is_changing(&self) -> bool {
        !Arc::ptr_eq(&self.before, &self.now)
    }

    pub(super) fn apply(&self, ticks_ago: f64, pose: &mut Pose) {
        pose.clone_from(&self.now);
        if self.is_changing() {
            pose.blend(&self.before, ticks_ago as f32);
        }
    }

    pub(super) fn hash(&self, hasher: &mut Hasher) {
        hasher.numbers(self.now.numbers().iter().copied());
    }
}

impl State {
    pub(crate) fn run_extensions(&mut self, phase: Phase) {
        if !self.animations.has_extensions {
            return;
        }
        for at in 0..self.animations.running.len() {
            let id = self.animations.running[at];
            for index in 0.. {
                let animator = self.tree.get(id).and_then(|node| node.animator.as_ref());
                let Some(added) = animator.and_then(|it| it.extensions.get(index)) else { break };
                added.1.stepper().into_iter().for_each(|step| step(self, id, phase));
            }
        }
    }

    pub(super) fn extension<E: Slotted>(&self, id: NodeId) -> Option<&E> {
        self.tree[id].animator.as_ref()?.extension()
    }

    /// The same, to change. It is added if there is none.
    pub(super) fn extension_mut<E: Slotted>(&mut self, id: NodeId) -> &mut E {
        self.animations.has_extensions = true;
        self.listed(id, Changes::MOTION).extension_mut()
    }

    /// Lends `work` a node's extension along with the state, in which it is blank meanwhile.
    pub(super) fn with_extension<E: Slotted, R>(
        &mut self,
        id: NodeId,
        work: impl FnOnce(&mut Self, &mut E) -> R,
    ) -> R {
        let mut extension = std::mem::take(self.extension_mut(id));
        let outcome = work(self, &mut extension);
        *self.extension_mut(id) = extension;
        outcome
    }

    /// A node's pose as it is now, with no extension from `slot` on.
    pub(super) fn pose_below(&self, id: NodeId, slot: Option<Slot>, model: &Model) -> Pose {
        let mut pose = model.rest_pose().clone();
        if let Some(animator) = &self.tree[id].animator {
            animator.pose_below(slot, model, 0.0, &mut pose, &mut Default::default());
        }
        pose
    }
}
