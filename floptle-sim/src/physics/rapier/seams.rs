//! Finds ghost contacts: those with the buried edge of a tile or a triangle beside the one that a
//! body is on.
//!
//! A convex body lies above the plane of each of its contacts. A piece of scenery that lies wholly
//! below that plane therefore cannot be in its way, and its contact is dropped.

use rapier3d_f64::parry::bounding_volume::BoundingVolume;
use rapier3d_f64::prelude::*;

use super::convex::{Piece, SLACK, pieces_of};
use super::{Rapier, node_of};
use crate::NodeId;

/// A lip of this many metres is still a seam.
const FLUSH: f64 = 0.005;

/// How far scenery may move before its tree is changed, in metres.
const LEEWAY: f64 = 0.04;

const MOST_HIDERS: usize = 96;

/// A contact of a dynamic body with scenery that has a ghost among its contacts.
#[derive(Clone)]
pub(super) struct Verdict {
    pub(super) scenery: ColliderHandle,
    /// Out of the scenery.
    pub(super) normal: Vector,
    pub(super) is_ghost: bool,
}

/// The plane at which a body meets a piece of scenery.
struct Plane<'a> {
    piece: Piece<'a>,
    /// Which of the body's own convex pieces meets it.
    own: usize,
    /// Where on the piece they meet, the deepest first.
    points: Vec<Vector>,
    normal: Vector,
    distance: f64,
}

impl Plane<'_> {
    /// Whether `other` adds nothing to this plane, and would only be caught on.
    fn hides(&self, other: &Plane, margin: f64) -> bool {
        let is_buried = || {
            self.distance < margin
                && other.piece.height_above(self.points[0], self.normal) <= FLUSH
                && self.piece.height_above(other.points[0], other.normal) > FLUSH
        };
        // In a hollow, the next piece rises, and is first met at the edge that the two share.
        let is_shared_edge = || {
            self.distance < other.distance
                && other.points.iter().all(|&point| self.piece.is_within(SLACK, point))
        };
        self.own == other.own
            && self.normal.dot(other.normal) < 1.0 - 1e-9
            && (is_buried() || is_shared_edge())
    }
}

impl Rapier {
    /// Judges the contacts that each waking body is about to have with scenery. Gives those
    /// bodies.
    pub(super) fn find_ghost_contacts(&mut self) -> Vec<NodeId> {
        let awake = self.world.active_bodies().filter(|(_, body)| body.is_dynamic());
        let mut nodes: Vec<_> = awake.map(|(_, body)| node_of(body.user_data)).collect();
        // The solver lists these as awake only during the step.
        nodes.extend(self.woken.drain(..).filter(|&node| self.members.contains_key(node)));
        nodes.sort_unstable();
        nodes.dedup();

        for &node in &nodes {
            let handle = self.members[node].collider;
            let verdicts = self.judge(handle);
            let earlier = std::mem::replace(&mut self.members[node].verdicts, verdicts);
            // A hook has the solver work a contact out afresh, which it must once more after a ghost.
            let wants_hook = !earlier.is_empty() || !self.members[node].verdicts.is_empty();
            self.set_hook(handle, ActiveHooks::MODIFY_SOLVER_CONTACTS, wants_hook);
        }
        nodes
    }

    /// Notes where a collider is now, if it is scenery.
    pub(super) fn refresh_scenery(&mut self, handle: ColliderHandle) {
        let (collider, index) = (&self.world.colliders[handle], handle.into_raw_parts().0);
        if collider.is_sensor() || self.body_of(handle).is_dynamic() {
            return;
        }
        let bounds = collider.compute_aabb();
        if !self.scenery.leaf_node(index).is_some_and(|leaf| leaf.contains_aabb(&bounds)) {
            // A leaf that was only moved would leave the tree ever looser.
            self.scenery.remove(index);
            self.scenery.insert(bounds.loosened(LEEWAY), index);
        }
    }

    fn judge(&self, handle: ColliderHandle) -> Vec<Verdict> {
        let (own, margin) = (
            &self.world.colliders[handle],
            self.world.integration_parameters.prediction_distance(),
        );
        let bounds = own.compute_aabb().loosened(margin);
        let mut near = self.scenery.intersect_aabb(&bounds).filter_map(|index| {
            let (other, handle) = self.world.colliders.get_unknown_gen(index)?;
            let may_collide =
                self.members.may_collide(node_of(other.user_data), node_of(own.user_data));
            (may_collide && own.collision_groups().test(other.collision_groups()))
                .then_some((handle, other))
        });
        let first_two = match [near.next(), near.next()] {
            [None, _] => return Vec::new(),
            [Some((_, only)), None] if only.shape().is_convex() => return Vec::new(),
            both => both,
        };
        let near = first_two.into_iter().flatten().chain(near);

        let mut planes = Vec::new();
        let pairs = near
            .flat_map(|scenery| pieces_of(own.shape()).enumerate().map(move |own| (scenery, own)));
        for ((scenery, other), (number, (within, shape))) in pairs {
            let (pose, mut manifolds) = (*other.position(), Vec::new());
            // Only an unknown shape is an error, and leaves no manifold.
            let _ = self.world.narrow_phase.query_dispatcher().contact_manifolds(
                &pose.inv_mul(&(*own.position() * within)),
                other.shape(),
                shape,
                margin,
                &mut manifolds,
                &mut None,
            );
            for manifold in &manifolds {
                let Some(deepest) = manifold.find_deepest_contact() else { continue };
                let Some(piece) = Piece::numbered(scenery, other.shape(), pose, manifold.subshape1)
                else {
                    continue;
                };
                let points = std::iter::once(deepest).chain(&manifold.points);
                let points = points.map(|contact| piece.pose * contact.local_p1).collect();
                let (normal, distance) = (piece.pose.rotation * manifold.local_n1, deepest.dist);
                planes.push(Plane { piece, own: number, points, normal, distance });
            }
        }

        // A fine mesh has very many contacts, and a sample of them hides nearly as much.
        let hiders = planes.iter().step_by(planes.len() / MOST_HIDERS + 1);
        let verdicts: Vec<_> = (planes.iter())
            .map(|plane| Verdict {
                scenery: plane.piece.collider,
                normal: plane.normal,
                is_ghost: hiders.clone().any(|other| other.hides(plane, margin)),
            })
            .collect();
        let ghosts = verdicts.iter().filter(|verdict| verdict.is_ghost).count();
        if ghosts == 0 || ghosts == verdicts.len() { Vec::new() } else { verdicts }
    }
}
