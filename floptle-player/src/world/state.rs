//! What goes into the digest.

use floptle_render::Pose;

use super::World;
use crate::digest::Hasher;

impl World {
    pub(crate) fn hash(&self, hasher: &mut Hasher) {
        hasher.count(self.tick);
        hasher.count(self.printed.finish().0);
        hasher.numbers(self.camera.motion.get().numbers().chain([self.camera.fov]));
        hasher.numbers([self.time.now, self.time.scale, self.time.is_paused.into()]);
        self.timers.hash(hasher);
        self.physics.hash(hasher);
        self.sounds.hash(hasher);

        let (mut pose, mut scratch) = (Pose::default(), Pose::default());
        for id in self.tree.family(self.tree.root()) {
            let node = &self.tree[id];
            // With the order, this fixes the shape of the tree.
            hasher.count(self.tree.children(id).count() as u64);
            hasher.text(&node.name);
            hasher.numbers(node.motion.get().numbers());
            hasher.numbers(node.color.extend(node.opacity).to_array());
            hasher.count(node.is_visible.into());
            if let (Some(model), Some(animator)) = (&node.model, &node.animator) {
                animator.pose(model, 0.0, &mut pose, &mut scratch);
                hasher.numbers(pose.numbers().iter().copied());
            }
        }
    }
}
