//! The camera: a node with a lens. Unturned, it looks along -Z.

use glam::{DQuat, DVec2, DVec3};

use crate::components::Lens;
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
        let own = *self.tree[self.camera].motion.get();
        match self.tree[self.camera].parent() {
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

    /// From the screen's units to the camera's own, one unit in front of it.
    fn spread(lens: &Lens, screen: DVec2) -> DVec2 {
        let height =
            lens.orthographic.unwrap_or_else(|| 2.0 * libm::tan(lens.fov.to_radians() / 2.0));
        DVec2::new(height, -height) / screen.y
    }

    /// The origin and direction of the ray through a point of a screen of this size.
    pub fn ray(&self, point: DVec2, screen: DVec2) -> (DVec3, DVec3) {
        let (Transform { pos, rotation, .. }, lens) = (self.eye(), self.lens());
        let across = (point - screen / 2.0) * Self::spread(&lens, screen);
        match lens.orthographic {
            Some(_) => (pos + rotation * across.extend(0.0), rotation * DVec3::NEG_Z),
            None => (pos, rotation * across.extend(-1.0).normalize()),
        }
    }

    /// Where a point of the world is on that screen, unless it is behind the camera.
    pub fn project(&self, point: DVec3, screen: DVec2) -> Option<DVec2> {
        let (Transform { pos, rotation, .. }, lens) = (self.eye(), self.lens());
        let seen = rotation.inverse() * (point - pos);
        let depth = if lens.orthographic.is_some() { 1.0 } else { -seen.z };
        (seen.z < 0.0).then(|| seen.truncate() / depth / Self::spread(&lens, screen) + screen / 2.0)
    }
}
