//! Runs the nodes' clips.

use crate::suggestion::suggest;
use crate::{Animator, Changes, Error, Node, NodeId, Notice, Playing, State, Tree};

#[derive(Clone, Debug, Default)]
pub(crate) struct Animations {
    /// The nodes whose pose changes during this tick.
    running: Vec<NodeId>,
    /// Those of them whose held joints do.
    posed: Vec<NodeId>,
    /// The nodes that follow a joint.
    pub(crate) joints: Vec<NodeId>,
}

impl Animations {
    pub(crate) fn forget_gone(&mut self, tree: &Tree) {
        self.running.retain(|&id| tree.get(id).is_some());
        self.joints.retain(|&id| tree.get(id).is_some());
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
    }
}

impl State {
    /// The nodes whose pose changes during this tick. Some may have been destroyed.
    pub fn animated(&self) -> &[NodeId] {
        &self.animations.running
    }

    /// Plays a clip of a node's model.
    ///
    /// # Errors
    /// If the node has no model, or that has no such clip.
    pub fn play(&mut self, id: NodeId, clip: &str, how: Playing) -> Result<(), Error> {
        let node = self.tree.edit(id, Changes::MOTION);
        let Some(Node { model: Some(own), animator, .. }) = node else {
            return Err("this node has no model to animate".into());
        };
        let index = own.model.find_clip(clip).ok_or_else(|| match own.model.clips() {
            [] => format!("the model has no clip `{clip}`, nor any other"),
            clips => {
                let hint = suggest(clip, clips.iter().map(|clip| clip.name()));
                format!("the model has no clip `{clip}`{hint}")
            }
        })?;
        let animator = animator.get_or_insert_default();
        animator.play(&own.model, index, how, &self.time);
        if !std::mem::replace(&mut animator.is_listed, true) {
            self.animations.running.push(id);
        }
        Ok(())
    }

    /// The clip that a node is playing.
    pub fn clip(&self, id: NodeId) -> Option<&str> {
        let node = &self.tree[id];
        Some(node.model.as_ref()?.model.clips()[node.animator.as_ref()?.clip()?].name())
    }

    /// Puts a node back in its rest pose.
    pub fn stop(&mut self, id: NodeId) {
        if let Some(Node { animator: Some(animator), .. }) = self.tree.edit(id, Changes::LOOK) {
            animator.stop();
        }
    }

    /// The animator of a node whose held joints are about to change.
    pub(crate) fn posing(&mut self, id: NodeId) -> &mut Animator {
        let node = self.tree.edit(id, Changes::LOOK).expect("a joint's owner is alive");
        let animator = node.animator.get_or_insert_default();
        if !animator.held.is_changing() {
            self.animations.posed.push(id);
        }
        if !std::mem::replace(&mut animator.is_listed, true) {
            self.animations.running.push(id);
        }
        animator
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
        let Self { animations, tree, notices, time, .. } = self;
        animations.running.retain(|&id| {
            let Some(Node { animator: Some(animator), .. }) = tree.edit(id, Changes::MOTION) else {
                return false;
            };
            let is_active = animator.is_active();
            animator.is_listed = is_active;
            if animator.advance(time.dt) {
                notices.push(Notice::ClipEnded(id));
            }
            if !is_active {
                // Its last pose may not have been drawn yet.
                tree.edit(id, Changes::LOOK);
            }
            is_active
        });
        self.follow_joints();
    }
}
