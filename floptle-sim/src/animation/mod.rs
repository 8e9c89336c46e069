//! Runs the nodes' clips, and all else that poses their models. The methods are [`State`]'s.

mod animator;
mod borrowed;
mod extension;
mod graph;
mod held;
mod joints;
mod level;
mod morphs;
mod playing;
mod ragdoll;
mod rig;
mod states;

use std::sync::Arc;

use floptle_model::Model;

pub use animator::Animator;
pub use borrowed::BorrowedClips;
pub(crate) use extension::Phase;
pub use joints::Written;
pub(crate) use level::LevelClips;
pub use playing::{Additive, Style, Travel};
pub use ragdoll::RagdollSpec;
pub use rig::{Influence, Target};
pub use states::{AnimationState, StateChart};

use crate::components::{Agent, Body, BodyKind};
use crate::suggestion::suggest;
use crate::{Changes, ComponentId, Error, Node, NodeId, Notice, State, Tree, Value};

#[derive(Clone, Debug, Default)]
pub(crate) struct Animations {
    /// The nodes whose pose changes during this tick.
    running: Vec<NodeId>,
    /// Those of them whose held joints do.
    posed: Vec<NodeId>,
    /// The nodes that follow a joint.
    joints: Vec<NodeId>,
    sockets: Vec<NodeId>,
    /// Whether any node has ever had an extension.
    has_extensions: bool,
}

impl Animations {
    pub(crate) fn forget_gone(&mut self, tree: &Tree) {
        for list in [&mut self.running, &mut self.joints, &mut self.sockets] {
            list.retain(|&id| tree.get(id).is_some());
        }
    }

    /// Lists a clone as its original is listed.
    pub(crate) fn adopt(&mut self, id: NodeId, node: &Node) {
        if node.animator.as_ref().is_some_and(|animator| animator.is_listed) {
            self.running.push(id);
        }
        if node.animator.as_ref().is_some_and(|animator| animator.held.is_changing()) {
            self.posed.push(id);
        }
        if node.is_joint {
            self.joints.push(id);
        }
        if joints::is_socket(node) {
            self.sockets.push(id);
        }
    }
}

/// The index of one of a model's nodes.
fn find_joint(model: &Model, name: &str) -> Result<usize, Error> {
    let hint = || suggest(name, model.data().nodes.iter().map(|node| &node.name[..]));
    Ok(model.find_node(name).ok_or_else(|| format!("the model has no joint `{name}`{}", hint()))?)
}

impl State {
    /// The nodes whose pose changes during this tick. Some may have been destroyed.
    pub fn animated(&self) -> &[NodeId] {
        &self.animations.running
    }

    fn model_of(&self, id: NodeId) -> Result<Arc<Model>, Error> {
        Ok(Arc::clone(
            &self.tree[id].model.as_ref().ok_or("this node has no model to animate")?.model,
        ))
    }

    /// What moves a model about: its parent if that is a character or an agent, or else its own node.
    fn mover_of(&self, id: NodeId) -> NodeId {
        let walks = |&it: &NodeId| {
            self.body_kind(it) == Some(BodyKind::Character)
                || self.tree[it].component::<Agent>().is_some()
        };
        self.tree.lineage(id).take(2).find(walks).unwrap_or(id)
    }

    fn body_kind(&self, id: NodeId) -> Option<BodyKind> {
        self.tree[id].component().map(|body: &Body| body.kind)
    }

    /// Each field of a node's component, from which to make it again. There are none if it lacks that.
    fn fields_of(&self, id: NodeId, component: ComponentId) -> Vec<(usize, Value)> {
        (0..self.schema[component].fields.len())
            .filter_map(|at| Some((at, self.get(id, component, at)?)))
            .collect()
    }

    /// The animator of a node that is to be advanced in this tick, or else the next.
    fn listed(&mut self, id: NodeId, what: Changes) -> &mut Animator {
        let node = self.tree.edit(id, what).expect("the node has been destroyed");
        let animator = node.animator.get_or_insert_default();
        if !std::mem::replace(&mut animator.is_listed, true) {
            self.animations.running.push(id);
        }
        animator
    }

    /// The same, for one whose held joints are about to change.
    fn posing(&mut self, id: NodeId) -> &mut Animator {
        if !self.tree[id].animator.as_ref().is_some_and(|it| it.held.is_changing()) {
            self.animations.posed.push(id);
        }
        self.listed(id, Changes::LOOK)
    }

    /// Points the copies that have just been made at each other, in place of the originals.
    pub(crate) fn remap_animations(&mut self, pairs: &[[NodeId; 2]]) {
        let copies = std::cell::OnceCell::new();
        let copy_of = |id: NodeId| {
            let copies = copies.get_or_init(|| {
                let mut copies = slotmap::SecondaryMap::new();
                copies.extend(pairs.iter().map(|&[original, copy]| (original, copy)));
                copies
            });
            copies.get(id).copied().unwrap_or(id)
        };
        for &[_, copy] in pairs {
            let node = &mut self.tree[copy];
            let extensions = node.animator.iter_mut().flat_map(|it| &mut it.extensions);
            extensions.for_each(|it| it.1.remap(&copy_of));
            if let Some(level) = node.extras.as_ref().and_then(|it| it.level.clone()) {
                node.extras_mut().level = Some(level.remapped(&copy_of));
            }
        }
    }

    /// Ends the last tick's changes to held joints, and fades those that are being released.
    pub(crate) fn begin_poses(&mut self) {
        let Self { animations, tree, time, .. } = self;
        animations.posed.retain(|&id| {
            let animator = tree.edit(id, Changes::LOOK).and_then(|node| node.animator.as_mut());
            animator.is_some_and(|animator| animator.held.begin_tick(time.dt))
        });
    }

    /// Moves every clip on by this tick's time.
    pub(crate) fn animate(&mut self) {
        self.run_extensions(Phase::BeforeClips);
        let Self { animations, tree, notices, time, .. } = self;
        animations.running.retain(|&id| {
            let Some(Node { animator: Some(animator), .. }) = tree.edit(id, Changes::MOTION) else {
                return false;
            };
            let is_active = std::mem::take(&mut animator.is_stirred) || animator.is_active();
            (animator.is_listed, animator.dt) = (is_active, time.dt);
            let ended = animator.mixer.advance(if animator.is_suspended { 0.0 } else { time.dt });
            for layer in (0..u8::BITS - ended.leading_zeros()).filter(|it| ended >> it & 1 == 1) {
                notices.push(Notice::ClipEnded(id, layer as u8 + 1));
            }
            if !is_active {
                // Its last pose may not have been drawn yet.
                tree.edit(id, Changes::LOOK);
            }
            is_active
        });
        self.run_extensions(Phase::AfterClips);
        self.follow_joints();
    }
}
