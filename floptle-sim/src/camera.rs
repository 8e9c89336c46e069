//! The camera: a node with a lens. Unturned, it looks along -Z.

use glam::{DQuat, DVec2, DVec3};

use crate::components::{Lens, View};
use crate::{Node, NodeId, State, Transform};

impl State {
    /// The node that the game is seen from. It is never destroyed, and has no parent until it is
    /// given one.
    pub fn camera(&self) -> NodeId {
        self.camera
    }

    /// The camera's lens.
    pub fn lens(&self) -> Lens {
        self.tree[self.camera].component().cloned().unwrap_or_default()
    }

    /// Far enough back to show what is spawned at the origin.
    pub(crate) fn reset_camera(&mut self) {
        let mut node = Node::new("camera".into(), u64::MAX, self.tick);
        node.motion.set_pos(DVec3::new(0.0, 1.0, 5.0), self.tick);
        self.tree[self.camera] = node;
        // Defaults are never refused.
        drop(self.set_named(self.camera, "lens", []));
    }

    pub(crate) fn is_in_camera(&self, id: NodeId) -> bool {
        self.tree.lineage(id).any(|each| each == self.camera)
    }

    /// Takes the camera out of a family that is to be removed.
    pub fn free_camera_from(&mut self, top: NodeId) {
        if self.tree.lineage(self.camera).skip(1).any(|id| id == top) {
            let (eye, tick) = (self.eye(), self.tick);
            drop(self.set_parent(self.camera, None));
            let motion = &mut self.tree[self.camera].motion;
            motion.set_pos(eye.pos, tick);
            motion.set_rotation(eye.rotation, tick);
        }
    }

    /// Where the camera is in the world. Its ancestors' scales move it, and do not stretch its view.
    pub fn eye(&self) -> Transform {
        self.eye_of(self.camera)
    }

    /// The same for any node that sees.
    pub fn eye_of(&self, id: NodeId) -> Transform {
        let own = *self.tree[id].motion.get();
        match self.tree[id].parent() {
            Some(parent) => own.rigid_within(&self.tree.world_matrix(parent)),
            None => own,
        }
    }

    /// What the camera's own rotation must be, for it to have this one in the world.
    pub fn eye_rotation_within_parent(&self, in_world: DQuat) -> DQuat {
        let own = self.tree[self.camera].motion.get().rotation;
        match self.tree[self.camera].parent() {
            Some(_) => (own * self.eye().rotation.inverse() * in_world).normalize(),
            None => in_world,
        }
    }

    /// A node's lens, the middle of its picture on the screen, and the factor from the screen's units
    /// to its own, one unit in front of it. A view with a target counts that target's pixels.
    fn framing(&self, id: NodeId, screen: DVec2) -> (Lens, DVec2, DVec2) {
        let lens: Lens = self.tree[id].component().cloned().unwrap_or_default();
        let (corner, size) =
            self.tree[id].component().map_or((DVec2::ZERO, screen), |view: &View| {
                view.area(if view.target.is_some() {
                    view.size().map(f64::from).into()
                } else {
                    screen
                })
            });
        let height =
            lens.orthographic.unwrap_or_else(|| 2.0 * libm::tan(lens.fov.to_radians() / 2.0));
        (lens, corner + size / 2.0, DVec2::new(height, -height) / size.y.max(1e-6))
    }

    /// The origin and direction of a node's ray through a point of a screen of this size.
    pub fn ray(&self, id: NodeId, point: DVec2, screen: DVec2) -> (DVec3, DVec3) {
        let (Transform { pos, rotation, .. }, (lens, middle, spread)) =
            (self.eye_of(id), self.framing(id, screen));
        let across = (point - middle) * spread;
        match lens.orthographic {
            Some(_) => (pos + rotation * across.extend(0.0), rotation * DVec3::NEG_Z),
            None => (pos, rotation * across.extend(-1.0).normalize()),
        }
    }

    /// Where a node sees a point of the world on that screen, unless the point is behind it.
    pub fn project(&self, id: NodeId, point: DVec3, screen: DVec2) -> Option<DVec2> {
        let (Transform { pos, rotation, .. }, (lens, middle, spread)) =
            (self.eye_of(id), self.framing(id, screen));
        let seen = rotation.inverse() * (point - pos);
        let depth = if lens.orthographic.is_some() { 1.0 } else { -seen.z };
        (seen.z < 0.0).then(|| seen.truncate() / depth / spread + middle)
    }
}
