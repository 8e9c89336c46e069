//! Finds ghost contacts: those with the buried edge of a tile or a triangle beside the one that a
//! body is on.
//!
//! A convex body lies above the plane of each of its contacts. A piece of scenery that lies wholly
//! below that plane therefore cannot be in its way, and its contact is dropped.

use rapier3d_f64::parry::bounding_volume::BoundingVolume;
use rapier3d_f64::prelude::*;

use super::convex::Piece;
use super::{Rapier, node_of};

/// A lip of this many metres is still a seam.
const FLUSH: f64 = 0.005;

/// A contact of a dynamic body with scenery that has a ghost among its contacts.
pub(super) struct Verdict {
    pub(super) scenery: ColliderHandle,
    /// Out of the scenery.
    pub(super) normal: Vector,
    pub(super) is_ghost: bool,
}

/// The plane at which a body meets a piece of scenery.
struct Plane<'a> {
    piece: Piece<'a>,
    point: Vector,
    normal: Vector,
}

impl Plane<'_> {
    /// Whether `other` adds nothing to this plane, and would only be caught on.
    fn hides(&self, other: &Plane) -> bool {
        self.normal.dot(other.normal) < 1.0 - 1e-9
            && other.piece.height_above(self.point, self.normal) <= FLUSH
            && self.piece.height_above(other.point, other.normal) > FLUSH
    }
}

impl Rapier {
    /// Judges the contacts that each waking body is about to have with scenery.
    pub(super) fn find_ghost_contacts(&mut self) {
        let awake = self.world.active_bodies().filter(|(_, body)| body.is_dynamic());
        let mut nodes: Vec<_> = awake.map(|(_, body)| node_of(body.user_data)).collect();
        // The solver lists these as awake only during the step.
        nodes.extend(self.woken.drain(..).filter(|&node| self.members.contains_key(node)));
        nodes.sort_unstable();
        nodes.dedup();

        for node in nodes {
            let handle = self.members[node].collider;
            let verdicts = self.judge(handle);
            let earlier = std::mem::replace(&mut self.members[node].verdicts, verdicts);
            // A hook has the solver work a contact out afresh, which it must once more after a ghost.
            let wants_hook = !earlier.is_empty() || !self.members[node].verdicts.is_empty();
            self.set_hook(handle, ActiveHooks::MODIFY_SOLVER_CONTACTS, wants_hook);
        }
    }

    fn judge(&self, handle: ColliderHandle) -> Vec<Verdict> {
        let (own, margin) = (
            &self.world.colliders[handle],
            self.world.integration_parameters.prediction_distance(),
        );
        let is_scenery = |other: &Collider| {
            let node = node_of(other.user_data);
            !other.is_sensor()
                && !self.world.bodies[self.members[node].body].is_dynamic()
                && self.members.may_collide(node, node_of(own.user_data))
        };
        let bounds = own.compute_aabb().loosened(margin);
        let near = self.near(&bounds).map(|handle| (handle, &self.world.colliders[handle]));
        let near: Vec<_> = near.filter(|(_, other)| is_scenery(other)).collect();
        if near.len() < 2 && near.iter().all(|(_, other)| other.shape().as_trimesh().is_none()) {
            return Vec::new();
        }

        let mut planes = Vec::new();
        for (scenery, other) in near {
            let (pose, mut manifolds) = (*other.position(), Vec::new());
            // Only an unknown shape is an error, and leaves no manifold.
            let _ = self.world.narrow_phase.query_dispatcher().contact_manifolds(
                &pose.inv_mul(own.position()),
                other.shape(),
                own.shape(),
                margin,
                &mut manifolds,
                &mut None,
            );
            for manifold in &manifolds {
                let piece = match other.shape().as_trimesh() {
                    Some(mesh) => {
                        Some(Piece::triangle(scenery, mesh.triangle(manifold.subshape1), pose))
                    }
                    None => Piece::whole(scenery, other.shape(), pose),
                };
                let deepest = manifold.find_deepest_contact().filter(|it| it.dist < margin);
                planes.extend(piece.zip(deepest).map(|(piece, deepest)| Plane {
                    piece,
                    point: pose * deepest.local_p1,
                    normal: pose.rotation * manifold.local_n1,
                }));
            }
        }

        // A fine mesh has many contacts and few directions, and one of each is enough to hide by.
        let mut distinct: Vec<&Plane> = Vec::new();
        for plane in &planes {
            let is_alike = |other: &&&Plane| other.normal.dot(plane.normal) > 1.0 - 1e-9;
            if distinct.iter().filter(is_alike).count() < 4 && distinct.len() < 64 {
                distinct.push(plane);
            }
        }
        let verdicts: Vec<_> = (planes.iter())
            .map(|plane| Verdict {
                scenery: plane.piece.collider,
                normal: plane.normal,
                is_ghost: distinct.iter().any(|other| other.hides(plane)),
            })
            .collect();
        let ghosts = verdicts.iter().filter(|verdict| verdict.is_ghost).count();
        if ghosts == 0 || ghosts == verdicts.len() { Vec::new() } else { verdicts }
    }
}
