//! Where bodies touch, and how hard.

use rapier3d_f64::parry::bounding_volume::BoundingVolume;
use rapier3d_f64::prelude::*;

use super::convex::SKIN;
use super::{Rapier, node_of, ours};
use crate::NodeId;
use crate::physics::ContactPoint;

/// The impulse that stops two bodies from closing at this speed. One that cannot be pushed has no inverse mass.
pub(super) fn stopping_impulse(closing: f64, inverse_masses: f64) -> f64 {
    if inverse_masses > 0.0 { closing.max(0.0) / inverse_masses } else { 0.0 }
}

pub(super) fn inverse_mass(body: &RigidBody) -> f64 {
    if body.is_dynamic() { body.mass_properties().local_mprops.inv_mass } else { 0.0 }
}

/// One face of a contact, as the solver had it.
pub(super) struct Patch<'a> {
    pub(super) manifold: &'a ContactManifold,
    pub(super) other: ColliderHandle,
    /// 1 if the body is the manifold's first, and otherwise -1.
    pub(super) side: f64,
    /// The centre of pressure.
    pub(super) point: Vector,
    pub(super) impulse: f64,
}

impl Rapier {
    pub(super) fn patches(&self, own: ColliderHandle, visit: &mut dyn FnMut(Patch)) {
        for pair in self.world.contact_pairs_with(own) {
            let (other, side) =
                if pair.collider1 == own { (pair.collider2, 1.0) } else { (pair.collider1, -1.0) };
            for manifold in
                pair.solver_manifolds().iter().filter(|_| self.world.colliders.contains(other))
            {
                let (mut sum, mut weights, mut impulse) = (Vector::ZERO, 0.0, 0.0);
                for contact in manifold.data.solver_contacts.iter() {
                    let (a, b) =
                        manifold.data.solver_contact_world_points(contact, &self.world.bodies);
                    let own = manifold
                        .points
                        .get(contact.contact_indices()[0] as usize)
                        .map_or(0.0, |it| it.data.impulse);
                    let weight = own.max(1e-12);
                    (sum, weights, impulse) =
                        (sum + (a + b) / 2.0 * weight, weights + weight, impulse + own);
                }
                if weights > 0.0 {
                    visit(Patch { manifold, other, side, point: sum / weights, impulse });
                }
            }
        }
    }

    /// The contacts that the solver has for a collider.
    pub(super) fn solver_contacts(&self, own: ColliderHandle) -> Vec<ContactPoint> {
        let mut contacts = Vec::new();
        self.patches(own, &mut |Patch { manifold, other, side, point, impulse }| {
            let (normal, bodies) =
                (manifold.data.normal * -side, [own, other].map(|it| self.body_of(it)));
            // A contact begins just before the two meet, so part of a blow may be still to come.
            let closing = (bodies[1].velocity_at_point(point) - bodies[0].velocity_at_point(point))
                .dot(normal);
            let impulse = impulse
                + stopping_impulse(closing, inverse_mass(bodies[0]) + inverse_mass(bodies[1]));
            let node = node_of(self.world.colliders[other].user_data);
            contacts.push(ContactPoint { node, point: ours(point), normal: ours(normal), impulse });
        });
        contacts
    }

    /// Those, and the contacts that characters and parked bodies keep themselves.
    pub(super) fn all_contacts(&self, node: NodeId) -> Vec<ContactPoint> {
        let kept = |node| match self.members.get(node) {
            Some(member) => member.character.as_ref().map_or(&[][..], |it| &it.hits),
            None => self.parked.get(node).map_or(&[][..], |it| &it.contacts),
        };
        let (bounds, solved) = match (self.members.get(node), self.parked.get(node)) {
            (Some(it), _) => (
                self.world.colliders[it.collider].compute_aabb(),
                self.solver_contacts(it.collider),
            ),
            (_, Some(it)) => (it.bounds(), Vec::new()),
            _ => return Vec::new(),
        };
        let (bounds, mut contacts) = (bounds.loosened(25.0 * SKIN), kept(node).to_vec());
        let mut others = Vec::new();
        self.each(
            |it| it.aabb().intersects(&bounds),
            |other, _| others.push(node_of(other.user_data)),
        );
        for other in
            others.into_iter().filter(|&other| kept(node).iter().all(|it| it.node != other))
        {
            let with_this = kept(other).iter().filter(|it| it.node == node);
            contacts.extend(with_this.map(|&it| ContactPoint {
                node: other,
                normal: -it.normal,
                ..it
            }));
        }
        let known = contacts.len();
        for contact in solved {
            match contacts[..known].iter_mut().find(|it| it.node == contact.node) {
                Some(same) => same.impulse = same.impulse.max(contact.impulse),
                None => contacts.push(contact),
            }
        }
        contacts
    }
}
