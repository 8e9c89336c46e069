//! Which joints a motion moves.

use std::sync::Arc;

use crate::Model;

/// How much of a [`Motion`](crate::Motion) each of a model's nodes takes, from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask(Arc<[f32]>);

impl Mask {
    /// Each of `joints` gives its weight to itself and all below it, down to the next that is
    /// listed. Every other node has 0.
    pub fn new(model: &Model, joints: &[(usize, f32)]) -> Self {
        let mut weights = vec![0.0; model.data().nodes.len()];
        for &(node, parent) in &model.rig.order {
            let own = joints.iter().find(|joint| joint.0 == node).map(|joint| joint.1);
            weights[node] = own.or(parent.map(|it| weights[it])).unwrap_or(0.0).clamp(0.0, 1.0);
        }
        Self(weights.into())
    }

    /// One for each node.
    pub fn weights(&self) -> &[f32] {
        &self.0
    }
}
