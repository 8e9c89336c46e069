//! Runs the nodes' clips, and keeps what follows their joints in place.

use std::sync::Arc;

use floptle_model::Pose;

use crate::suggestion::suggest;
use crate::{Changes, Error, Node, NodeId, Notice, Playing, State, Tree};

#[derive(Clone, Debug, Default)]
pub(crate) struct Animations {
    /// The nodes whose pose changes during this tick.
    running: Vec<NodeId>,
    /// The nodes that follow a joint, each with its name.
    joints: Vec<(NodeId, Arc<str>)>,
}

impl Animations {
    pub(crate) fn forget_gone(&mut self, tree: &Tree) {
        self.running.retain(|&id| tree.get(id).is_some());
        self.joints.retain(|(id, _)| tree.get(*id).is_some());
    }

    /// Lists a clone as its original is listed.
    pub(crate) fn adopt(&mut self, id: NodeId, node: &Node) {
        if node.animator.as_ref().is_some_and(|animator| animator.is_listed) {
            self.running.push(id);
        }
        if node.is_joint {
            self.joints.push((id, Arc::clone(&node.name)));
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

    /// The child of `id` that has this name. If there is none, one is made that follows that joint.
    ///
    /// # Errors
    /// If the node's model has no such joint.
    pub fn joint(&mut self, id: NodeId, joint: &str) -> Result<NodeId, Error> {
        if let Some(node) = self.tree.children(id).find(|&child| &*self.tree[child].name == joint) {
            return Ok(node);
        }
        let node = self.spawn(joint, id)?;
        let placed = self.follow_joint(node, joint, &mut Default::default());
        placed.inspect_err(|_| self.remove_family(node))?;
        self.tree[node].is_joint = true;
        self.animations.adopt(node, &self.tree[node]);
        Ok(node)
    }

    fn follow_joint(
        &mut self,
        id: NodeId,
        joint: &str,
        poses: &mut [Pose; 2],
    ) -> Result<(), Error> {
        let owner = self.tree[id].parent().map(|owner| &self.tree[owner]);
        let Some(owner) = owner.filter(|owner| !owner.awaits_model) else { return Ok(()) };
        let model = &owner.model.as_ref().ok_or("this node has no model, and so no joints")?.model;
        let index = model.find_node(joint).ok_or_else(|| {
            let hint = suggest(joint, model.data().nodes.iter().map(|node| &node.name[..]));
            format!("the model has no joint `{joint}`{hint}")
        })?;
        let [pose, scratch] = poses;
        owner.animator.as_deref().unwrap_or(&Default::default()).pose(model, 0.0, pose, scratch);
        let (scale, rotation, pos) =
            model.node_matrix(pose, index).unwrap_or_default().to_scale_rotation_translation();

        let tick = self.tick;
        if let Some(node) = self.moving(id).filter(|_| rotation.is_finite() && pos.is_finite()) {
            node.motion.set_pos(pos, tick);
            node.motion.set_rotation(rotation.normalize(), tick);
            node.motion.set_scale(scale, tick);
        }
        Ok(())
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

        let (mut joints, mut poses) =
            (std::mem::take(&mut self.animations.joints), Default::default());
        joints.retain(|&(id, ref joint)| {
            if self.tree.get(id).is_none() {
                return false;
            }
            let Err(error) = self.follow_joint(id, joint, &mut poses) else { return true };
            self.tree[id].is_joint = false;
            self.notices.push(Notice::JointLost(id, error));
            false
        });
        self.animations.joints = joints;
    }
}
