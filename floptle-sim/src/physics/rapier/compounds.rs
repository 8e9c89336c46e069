//! Gives a body another shape, and makes one shape of a body's own and its attached ones.

use std::sync::Arc;

use rapier3d_f64::prelude::*;

use super::super::spec::{Placed, Tuning};
use super::ccd::Core;
use super::{Rapier, pose};
use crate::NodeId;
use crate::components::ColliderShape;

impl Rapier {
    /// For a body that is in rapier. It keeps its speed, its joints and its touches.
    pub(super) fn set_shape(&mut self, node: NodeId, shape: SharedShape) {
        self.unpark_around(node);
        let member = &mut self.members[node];
        member.core = Arc::new(Core::of(&*shape));
        let handle = member.collider;
        self.world.colliders[handle].set_shape(shape);
        self.refresh(handle);
        self.unpark_around(node);
        self.disturb(node);
    }

    pub(super) fn join_shapes(
        &mut self,
        node: NodeId,
        tuning: &Tuning,
        pieces: &[(NodeId, Placed)],
    ) {
        if pieces.is_empty() && self.shapes.get(node).is_none() {
            return;
        }
        self.unpark(node);
        let Some(collider) = self.members.get(node).map(|it| &self.world.colliders[it.collider])
        else {
            return;
        };
        let offset = collider.position_wrt_parent().copied().unwrap_or_default();
        if self.shapes.get(node).is_none() {
            self.shapes.insert(node, (offset.translation, collider.shared_shape().clone()));
        }

        let mut convex = Vec::new();
        let has_own = tuning.spec.shape != ColliderShape::Compound || pieces.is_empty();
        let pieces = pieces.iter().map(|&(piece, at)| (piece, pose(at)));
        for (piece, at) in has_own.then_some((node, Pose::IDENTITY)).into_iter().chain(pieces) {
            let Some((center, shape)) = self.shapes.get(piece) else { continue };
            let at = offset.inv_mul(&(at * Pose::from_translation(*center)));
            match shape.as_typed_shape() {
                TypedShape::Compound(all) => {
                    convex
                        .extend(all.shapes().iter().map(|(within, it)| (at * *within, it.clone())));
                }
                TypedShape::TriMesh(mesh) => {
                    convex.extend(mesh.triangles().map(|it| (at, SharedShape::new(it))))
                }
                _ => convex.push((at, shape.clone())),
            }
        }
        // It stays a compound with one piece too: rapier would keep the old contacts of the rest.
        if !convex.is_empty() {
            self.set_shape(node, SharedShape::compound(convex));
            self.retune(node, tuning);
        }
    }
}
