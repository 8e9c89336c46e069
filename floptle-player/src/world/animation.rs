//! Runs the nodes' animations, and keeps what is attached to their joints in place.

use floptle_luau::Location;
use floptle_render::Pose;

use super::{NodeId, Playing, Tree, World};
use crate::suggestion::suggest;

#[derive(Default)]
pub(crate) struct Animations {
    /// The nodes whose pose changes during this tick.
    pub(crate) running: Vec<NodeId>,
    sockets: Vec<Socket>,
    poses: [Pose; 2],
}

/// A clip to play once the model has arrived.
pub(super) struct Cue {
    pub(super) clip: String,
    pub(super) how: Playing,
    pub(super) asked_at: Location,
}

/// A child that follows the joint whose name it has.
struct Socket {
    node: NodeId,
    joint: String,
    asked_at: Location,
}

impl Animations {
    pub(super) fn forget_gone(&mut self, tree: &Tree) {
        self.running.retain(|&id| tree.get(id).is_some());
        self.sockets.retain(|socket| tree.get(socket.node).is_some());
    }
}

impl World {
    /// Plays a clip now, or as soon as the node's model arrives.
    pub(crate) fn play(
        &mut self,
        id: NodeId,
        clip: &str,
        how: Playing,
        asked_at: Location,
    ) -> Result<(), String> {
        if let Some((_, cue)) = self.models.waiting.get_mut(id) {
            *cue = Some(Cue { clip: clip.into(), how, asked_at });
            return Ok(());
        }
        let model = self.tree[id].model.clone().ok_or("this node has no model to animate")?;
        let index = model.find_clip(clip).ok_or_else(|| match model.clips() {
            [] => format!("the model has no clip `{clip}`, nor any other"),
            clips => format!(
                "the model has no clip `{clip}`{}",
                suggest(clip, clips.iter().map(|clip| clip.name()))
            ),
        })?;
        let animator = self.tree[id].animator.get_or_insert_default();
        animator.play(&model, index, how, &self.time);
        if !std::mem::replace(&mut animator.is_listed, true) {
            self.animations.running.push(id);
        }
        Ok(())
    }

    /// The clip that is playing, or will when the model arrives.
    pub(crate) fn clip(&self, id: NodeId) -> Option<&str> {
        if let Some((_, cue)) = self.models.waiting.get(id) {
            return cue.as_ref().map(|cue| &cue.clip[..]);
        }
        let node = &self.tree[id];
        Some(node.model.as_ref()?.clips()[node.animator.as_ref()?.clip()?].name())
    }

    pub(crate) fn stop(&mut self, id: NodeId) {
        if let Some((_, cue)) = self.models.waiting.get_mut(id) {
            *cue = None;
        }
        if let Some(animator) = self.restyling(id).and_then(|node| node.animator.as_mut()) {
            animator.stop();
        }
    }

    /// The child of `id` that follows this joint, made if there is none.
    pub(crate) fn socket(
        &mut self,
        id: NodeId,
        joint: &str,
        asked_at: Location,
    ) -> Result<NodeId, String> {
        if let Some(node) = self.tree.children(id).find(|&child| &*self.tree[child].name == joint) {
            return Ok(node);
        }
        let node = self.spawn(joint, id).map_err(|error| error.to_string())?;
        let socket = Socket { node, joint: joint.into(), asked_at };
        self.place_socket(&socket).inspect_err(|_| self.discard(node))?;
        self.animations.sockets.push(socket);
        Ok(node)
    }

    fn place_socket(&mut self, Socket { node, joint, .. }: &Socket) -> Result<(), String> {
        let owner = self.tree[*node].links.parent().filter(|&owner| !self.is_awaiting_model(owner));
        let Some(owner) = owner.map(|owner| &self.tree[owner]) else { return Ok(()) };
        let model = owner.model.as_ref().ok_or("this node has no model, and so no joints")?;
        let index = model.find_node(joint).ok_or_else(|| {
            let hint = suggest(joint, model.data().nodes.iter().map(|node| &node.name[..]));
            format!("the model has no joint `{joint}`{hint}")
        })?;
        let [pose, scratch] = &mut self.animations.poses;
        owner.animator.as_deref().unwrap_or(&Default::default()).pose(model, 0.0, pose, scratch);
        let (scale, rotation, pos) =
            model.node_matrix(pose, index).unwrap_or_default().to_scale_rotation_translation();

        let tick = self.tick;
        if let Some(node) = self.moving(*node).filter(|_| rotation.is_finite() && pos.is_finite()) {
            node.motion.set_pos(pos, tick);
            node.motion.set_rotation(rotation.normalize(), tick);
            node.motion.set_scale(scale, tick);
        }
        Ok(())
    }

    /// Moves every clip on by this tick's time.
    pub(crate) fn animate(&mut self) {
        let mut running = std::mem::take(&mut self.animations.running);
        running.retain(|&id| {
            let Some(node) = self.tree.get_mut(id) else { return false };
            let Some(animator) = &mut node.animator else { return false };
            animator.is_listed = animator.is_active();
            let is_listed = animator.is_listed;
            if animator.advance(self.time.dt) {
                let done = node.rare.as_mut().and_then(|rare| rare.on_clip_end.take());
                self.pending.calls.extend(done.map(|done| (done, id)));
            }
            if !is_listed {
                // Its last pose may not have been drawn yet.
                self.restyling(id);
            }
            is_listed
        });
        self.animations.running = running;

        let mut sockets = std::mem::take(&mut self.animations.sockets);
        sockets.retain(|socket| {
            let is_alive = self.tree.get(socket.node).is_some();
            is_alive
                && self
                    .place_socket(socket)
                    .map_err(|error| self.blame(socket.asked_at.clone(), error))
                    .is_ok()
        });
        self.animations.sockets = sockets;
    }
}
