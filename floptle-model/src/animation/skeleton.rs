//! Walks a model's tree of nodes, and moves a joint in the model's space.

use glam::{DAffine3, DQuat, DVec3};

use super::rotation::{narrow, widen};
use crate::{Model, Pose};

impl Model {
    /// A node, its parent, and so on to the top. It is empty if there is no such node.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        let nodes = &self.data().nodes;
        std::iter::successors((node < nodes.len()).then_some(node), |&node| nodes[node].parent)
    }

    /// The nodes that are directly inside each.
    pub(crate) fn children(&self) -> Vec<Vec<usize>> {
        let mut children = vec![Vec::new(); self.data().nodes.len()];
        for (index, node) in self.data().nodes.iter().enumerate() {
            node.parent.into_iter().for_each(|parent| children[parent].push(index));
        }
        children
    }

    /// For each node, whether it or one above it `is_top`.
    pub(crate) fn families(&self, is_top: &dyn Fn(usize) -> bool) -> Vec<bool> {
        let mut within = vec![false; self.data().nodes.len()];
        for &(node, parent) in &self.rig.order {
            within[node] = is_top(node) || parent.is_some_and(|parent| within[parent]);
        }
        within
    }

    /// The lowest node that has both of these at or below it.
    pub fn common_ancestor(&self, a: usize, b: usize) -> Option<usize> {
        let [a, b] = [a, b].map(|node| self.lineage(node).collect::<Vec<_>>());
        a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).last().map(|it| *it.0)
    }

    /// Where every node is in the model's space, with the same bits on every processor.
    ///
    /// # Panics
    /// If the pose is another model's.
    pub fn node_matrices(&self, pose: &Pose) -> Vec<DAffine3> {
        let mut matrices: Vec<_> = pose.transforms().iter().map(|it| it.to_matrix()).collect();
        for (node, parent) in self.rig.order.iter().filter_map(|it| Some((it.0, it.1?))) {
            matrices[node] = matrices[parent] * matrices[node];
        }
        matrices
    }

    pub(super) fn joint_position(&self, pose: &Pose, joint: usize) -> DVec3 {
        self.node_matrix(pose, joint).unwrap_or_default().translation
    }

    /// From the model's space to that which a joint's transform is in, unless that is flat.
    fn to_parent(&self, pose: &Pose, joint: usize) -> Option<DAffine3> {
        let parent = self.data().nodes.get(joint)?.parent;
        let matrix = parent.map_or(Some(DAffine3::IDENTITY), |it| self.node_matrix(pose, it))?;
        Some(matrix.inverse()).filter(|it| it.is_finite() && joint < pose.transforms().len())
    }

    /// Turns a joint about its own origin, by a rotation in the model's space.
    pub fn turn_joint(&self, pose: &mut Pose, joint: usize, turn: DQuat) {
        let Some(inward) = self.to_parent(pose, joint) else { return };
        // In a mirror, a turn goes the other way round its axis.
        let length = turn.xyz().length() * inward.matrix3.determinant().signum();
        let axis = inward.transform_vector3(turn.xyz()).normalize_or_zero() * length;
        if turn.is_finite() {
            let own = &mut pose.transforms_mut()[joint].rotation;
            *own = narrow(DQuat::from_vec4(axis.extend(turn.w)) * widen(*own));
        }
    }

    /// Puts a joint's origin at a point of the model's space.
    pub fn move_joint(&self, pose: &mut Pose, joint: usize, to: DVec3) {
        let place = self.to_parent(pose, joint).map(|it| it.transform_point3(to).as_vec3());
        if let Some(place) = place.filter(|it| it.is_finite()) {
            pose.transforms_mut()[joint].translation = place.into();
        }
    }
}
