//! Nodes that stand for joints of their parent's model. One follows its joint, and moving it poses that.

use floptle_model::{Model, Pose, Scratch};
use glam::{DAffine3, DQuat, DVec3};

use super::find_joint;
use super::held::Channels;
use crate::{Changes, Error, Motion, Node, NodeId, Notice, State};

/// Which parts of a node's place have been written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Written(pub(crate) u8);

impl Written {
    /// Its position.
    pub const POS: Self = Self(1);
    /// Its rotation, or its angles.
    pub const ROTATION: Self = Self(2);
    /// Its scale.
    pub const SCALE: Self = Self(4);

    fn has(self, part: Self) -> bool {
        self.0 & part.0 != 0
    }
}

/// A pose is in 32 bits, so a value that has been through one comes back about this near.
const ROUNDING: f64 = 1e-6;

/// The pose of the owner whose joints are being placed, which is sampled once for all of them.
#[derive(Default)]
struct Sampled {
    owner: Option<NodeId>,
    pose: Pose,
    scratch: Scratch,
}

impl Sampled {
    fn of(&mut self, id: NodeId, owner: &Node, model: &Model) -> &Pose {
        let Self { pose, scratch, .. } = self;
        if self.owner.replace(id) != Some(id) {
            owner
                .animator
                .as_deref()
                .unwrap_or(&Default::default())
                .pose(model, 0.0, pose, scratch);
        }
        pose
    }
}

impl State {
    /// The child of `id` that has this name. If there is none, one is made that follows that joint.
    ///
    /// # Errors
    /// If the node's model has no such joint.
    pub fn joint(&mut self, id: NodeId, joint: &str) -> Result<NodeId, Error> {
        if let Some(node) = self.tree.children(id).find(|&child| &*self.tree[child].name == joint) {
            return Ok(node);
        }
        let node = self.spawn(joint, id)?;
        self.tree[node].extras_mut().joint = Some(joint.into());
        let placed = self.follow_joint(node, &mut Sampled::default());
        placed.inspect_err(|_| self.remove_family(node))?;
        self.tree[node].is_joint = true;
        self.animations.adopt(node, &self.tree[node]);
        Ok(node)
    }

    /// A child of a [joint](Self::joint)'s node, whose scale in the world stays 1. It is made if there is none.
    ///
    /// # Errors
    /// If there are too many nodes.
    pub fn socket(&mut self, joint: NodeId) -> Result<NodeId, Error> {
        if let Some(socket) = self.tree.children(joint).find(|&it| is_socket(&self.tree[it])) {
            return Ok(socket);
        }
        let socket = self.spawn("socket", joint)?;
        self.tree[socket].extras_mut().is_socket = true;
        self.animations.adopt(socket, &self.tree[socket]);
        self.size_socket(socket);
        Ok(socket)
    }

    fn size_socket(&mut self, id: NodeId) {
        let (outer, tick) = (self.tree.parent_matrix(id).matrix3, self.tick);
        let scale =
            DVec3::from([outer.x_axis, outer.y_axis, outer.z_axis].map(DVec3::length)).recip();
        if scale.is_finite() && scale != self.tree[id].motion.get().scale {
            self.moving(id).into_iter().for_each(|node| node.motion.set_scale(scale, tick));
        }
    }

    /// Changes the `part` of a node's place that `how` writes. For a [joint](Self::joint), that part
    /// then holds over any clip until it is [released](Self::release_joint). `None` if the node has
    /// been destroyed.
    #[inline(always)]
    pub fn place(
        &mut self,
        id: NodeId,
        part: Written,
        how: impl FnOnce(&mut Motion, u64),
    ) -> Option<()> {
        let tick = self.tick;
        let node = self.moving(id)?;
        how(&mut node.motion, tick);
        if node.is_joint {
            self.hold_joint(id, part);
        }
        Some(())
    }

    /// Poses the model as its joint's node now says, or notes that for when it arrives.
    #[cold]
    pub(crate) fn hold_joint(&mut self, id: NodeId, part: Written) {
        self.tree.edit(id, Changes::LOOK).into_iter().for_each(|it| it.written.0 |= part.0);
        let mut sampled = Sampled::default();
        // A joint that is not there is reported as the tick's animation finds it so.
        if self.follow_joint(id, &mut sampled).is_ok() {
            self.follow_siblings(id, &mut sampled);
        }
    }

    /// Gives a joint back to the clip, over `seconds`.
    ///
    /// # Errors
    /// If the node is not a joint.
    pub fn release_joint(&mut self, id: NodeId, seconds: f64) -> Result<(), Error> {
        if !self.tree[id].is_joint {
            return Err("this node is not a joint; release what `joint` gave".into());
        }
        self.tree[id].written = Written::default();
        if let Ok(Some((owner, index))) = self.find_joint(id)
            && self.tree[owner].animator.as_ref().is_some_and(|it| it.held.holds(index))
        {
            let dt = self.time.dt;
            self.posing(owner).held.release(index, seconds, dt);
            self.follow_siblings(id, &mut Sampled::default());
        }
        Ok(())
    }

    /// The joints that hang from one that was posed must go with it at once.
    fn follow_siblings(&mut self, id: NodeId, sampled: &mut Sampled) {
        let siblings = self.tree[id].parent().into_iter().flat_map(|it| self.tree.children(it));
        for joint in siblings.filter(|&it| self.tree[it].is_joint).collect::<Vec<_>>() {
            drop(self.follow_joint(joint, sampled));
        }
    }

    /// A joint's owner, and its number in that one's model. `None` while the model is on its way.
    fn find_joint(&self, id: NodeId) -> Result<Option<(NodeId, usize)>, Error> {
        let node = &self.tree[id];
        let owner = node.parent().filter(|&owner| !self.tree[owner].awaits_model);
        let name = node.extras.as_ref().and_then(|extras| extras.joint.as_deref());
        let Some((owner, name)) = owner.zip(name) else { return Ok(None) };
        let own =
            self.tree[owner].model.as_ref().ok_or("this node has no model, and so no joints")?;
        Ok(Some((owner, find_joint(&own.model, name)?)))
    }

    /// Puts a node where its joint is, after posing that by whatever has been written to the node.
    fn follow_joint(&mut self, id: NodeId, sampled: &mut Sampled) -> Result<(), Error> {
        let Some((owner, index)) = self.find_joint(id)? else { return Ok(()) };
        if self.tree[id].written != Written::default() {
            self.write_joint(id, owner, index, sampled);
        }
        let Some(own) = &self.tree[owner].model else { return Ok(()) };
        let pose = sampled.of(owner, &self.tree[owner], &own.model);
        let (scale, rotation, pos) =
            own.model.node_matrix(pose, index).unwrap_or_default().to_scale_rotation_translation();
        // What is held reads back as it was written, and so `angles` can pass a right angle.
        let is_held = self.tree[owner].animator.as_ref().is_some_and(|it| it.held.holds(index));
        let is_new = |old: DVec3, new: DVec3| {
            new.is_finite() && !(is_held && old.abs_diff_eq(new, ROUNDING * (1.0 + new.length())))
        };

        let (tick, rotation) = (self.tick, rotation.normalize());
        let Some(Node { motion, .. }) = self.moving(id) else { return Ok(()) };
        let old = *motion.get();
        if is_new(old.pos, pos) {
            motion.set_pos(pos, tick);
        }
        if is_new(old.scale, scale) {
            motion.set_scale(scale, tick);
        }
        // A joint that is scaled to nothing has no rotation to find.
        if rotation.is_finite() && is_new(DVec3::ZERO, (old.rotation.inverse() * rotation).xyz()) {
            motion.set_rotation(rotation, tick);
        }
        Ok(())
    }

    fn write_joint(&mut self, id: NodeId, owner: NodeId, index: usize, sampled: &mut Sampled) {
        let Some(own) = &self.tree[owner].model else { return };
        let (model, node) = (&own.model, &self.tree[id]);
        let pose = sampled.of(owner, &self.tree[owner], model);
        let outer = model.data().nodes[index].parent.and_then(|it| model.node_matrix(pose, it));
        let turn = DQuat::from_array(pose.transforms()[index].rotation.map(f64::from));
        let channels = within(&outer.unwrap_or_default(), node.motion.get(), node.written, turn);
        let dt = if node.motion.has_jumped(self.tick) { 0.0 } else { self.time.dt };

        self.tree[id].written = Written::default();
        self.posing(owner).held.hold(index, channels, dt);
        sampled.owner = None;
    }

    /// Puts each joint's node where this tick's pose has it.
    pub(crate) fn follow_joints(&mut self) {
        let (mut joints, mut sampled) =
            (std::mem::take(&mut self.animations.joints), Sampled::default());
        joints.retain(|&id| {
            let Some(node) = self.tree.get(id) else { return false };
            let was_written = node.written != Written::default();
            let Err(error) = self.follow_joint(id, &mut sampled) else {
                if was_written {
                    self.follow_siblings(id, &mut sampled);
                }
                return true;
            };
            self.tree[id].is_joint = false;
            self.notices.push(Notice::JointLost(id, error));
            false
        });
        self.animations.joints = joints;
        let Self { animations, tree, .. } = self;
        animations.sockets.retain(|&id| tree.get(id).is_some());
        for at in 0..self.animations.sockets.len() {
            self.size_socket(self.animations.sockets[at]);
        }
    }

    /// The same for one node's joints, whose pose has changed since.
    pub(super) fn follow_joints_of(&mut self, owner: NodeId) {
        if let Some(child) = self.tree[owner].first_child() {
            self.follow_siblings(child, &mut Sampled::default());
        }
    }
}

pub(super) fn is_socket(node: &Node) -> bool {
    node.extras.as_ref().is_some_and(|extras| extras.is_socket)
}

/// The `written` parts of a place in the model's space, as parts of one inside the joint `outer`.
/// `turn` is the rotation that it has there now.
fn within(outer: &DAffine3, at: &crate::Transform, written: Written, turn: DQuat) -> Channels {
    let mut rotation = outer.to_scale_rotation_translation().1.normalize().inverse() * at.rotation;
    // A mirrored joint is read as one whose x is turned round.
    let mirror = outer.matrix3.determinant().signum();
    (rotation.y, rotation.z) = (rotation.y * mirror, rotation.z * mirror);
    let turn = if written.has(Written::ROTATION) { rotation } else { turn };
    let stretch = DVec3::AXES.map(|axis| outer.transform_vector3(turn * axis).length());
    let scale = at.scale / DVec3::from(stretch) * DVec3::new(mirror, 1.0, 1.0);

    let narrow =
        |part, it: DVec3| Some(it.as_vec3()).filter(|it| written.has(part) && it.is_finite());
    Channels {
        translation: narrow(Written::POS, outer.inverse().transform_point3(at.pos)).map(Into::into),
        rotation: (written.has(Written::ROTATION) && rotation.is_finite())
            .then(|| rotation.to_array().map(|it| it as f32)),
        scale: narrow(Written::SCALE, scale).map(Into::into),
    }
}
