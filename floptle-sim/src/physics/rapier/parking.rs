//! Keeps bodies at rest out of rapier, whose sets can only be copied whole.
//!
//! A parked body lies in a store that snapshots share. Queries meet it there, and anything else first
//! puts it back. One rule makes that safe: all that is near a movable body in rapier is in rapier
//! too. Parking follows from the state alone, so it is the same whether or not snapshots are taken.

use std::sync::Arc;

use rapier3d_f64::parry::bounding_volume::BoundingVolume;
use rapier3d_f64::parry::partitioning::Bvh;
use rapier3d_f64::prelude::*;

use super::ccd::Core;
use super::members::Member;
use super::{Rapier, node_of};
use crate::NodeId;
use crate::physics::ContactPoint;
use crate::shared_map::SharedMap;

/// With no more bodies than this, a copy is cheap and none is parked.
const FEW: usize = 128;

/// A body is put back when a movable one comes within this many metres, and parked only while none
/// is within the second.
const NEAR: f64 = 0.05;
const CLEAR: f64 = 0.25;

/// Steps between two searches for bodies to park.
const PERIOD: u32 = 32;

/// A body with all that it needs to enter rapier.
#[derive(Clone)]
pub(super) struct Outside {
    pub(super) body: RigidBody,
    pub(super) collider: Collider,
    pub(super) core: Arc<Core>,
    /// Where the collider is in the world.
    pub(super) pose: Pose,
    /// What it was touching as it was parked.
    pub(super) touching: Vec<NodeId>,
    pub(super) contacts: Vec<ContactPoint>,
    pub(super) times_parked: u8,
}

impl Outside {
    pub(super) fn bounds(&self) -> Aabb {
        self.collider.shape().compute_aabb(&self.pose)
    }
}

#[derive(Clone, Default)]
pub(super) struct Parked {
    bodies: SharedMap<Arc<Outside>>,
    /// The bounds of the movable ones and of the static ones, by their nodes' slots.
    trees: [Bvh; 2],
}

impl Parked {
    pub(super) fn is_empty(&self) -> bool {
        self.bodies.len() == 0
    }

    pub(super) fn get(&self, node: NodeId) -> Option<&Outside> {
        self.bodies.get(node).map(|it| &**it)
    }

    fn near(&self, tree: usize, bounds: &Aabb, found: &mut Vec<NodeId>) {
        let slots = self.trees[tree].intersect_aabb(bounds);
        found.extend(slots.filter_map(|slot| Some(self.bodies.at(slot as usize)?.0)));
    }

    pub(super) fn has_any_in(&self, bounds: &Aabb) -> bool {
        self.trees.iter().any(|tree| tree.intersect_aabb(bounds).next().is_some())
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Outside> {
        let slots = self.trees.iter().flat_map(|tree| tree.leaves(|_| true));
        slots.filter_map(|slot| Some(&*self.bodies.at(slot as usize)?.1))
    }

    pub(super) fn trees(&self) -> &[Bvh; 2] {
        &self.trees
    }

    /// The body of a leaf of those.
    #[inline]
    pub(super) fn at(&self, leaf: u32) -> Option<&Outside> {
        Some(&self.bodies.at(leaf as usize)?.1)
    }
}

impl Rapier {
    fn has_many_bodies(&self) -> bool {
        self.members.len() + self.parked.bodies.len() > FEW
    }

    /// Whether a new body can start parked, and so never take room in rapier.
    pub(super) fn may_start_parked(&self, new: &Outside) -> bool {
        let is_movable = |handle| !self.body_of(handle).is_fixed();
        new.body.is_fixed()
            && self.has_many_bodies()
            && !self.near(&new.bounds().loosened(CLEAR)).any(is_movable)
    }

    pub(super) fn park(&mut self, node: NodeId, body: Outside) {
        let parked = Arc::make_mut(&mut self.parked);
        parked.trees[usize::from(body.body.is_fixed())].insert(body.bounds(), node.slot() as u32);
        parked.bodies.insert(node, body.into());
    }

    pub(super) fn take_parked(&mut self, node: NodeId) -> Option<Outside> {
        let tree = usize::from(self.parked.get(node)?.body.is_fixed());
        let parked = Arc::make_mut(&mut self.parked);
        parked.trees[tree].remove(node.slot() as u32);
        parked.bodies.remove(node).map(Arc::unwrap_or_clone)
    }

    /// Puts a body back into rapier, if it is parked.
    pub(super) fn unpark(&mut self, node: NodeId) {
        if self.parked.get(node).is_some() {
            self.unpark_all(vec![node]);
        }
    }

    /// Puts back what a body within `bounds` could meet. A static one meets only what can move.
    pub(super) fn unpark_near(&mut self, bounds: &Aabb, is_static: bool) {
        if !self.parked.is_empty() {
            let (bounds, mut found) = (bounds.loosened(NEAR), Vec::new());
            (0..=usize::from(!is_static)).for_each(|at| self.parked.near(at, &bounds, &mut found));
            self.unpark_all(found);
        }
    }

    /// The same for a body that is in rapier.
    pub(super) fn unpark_around(&mut self, node: NodeId) {
        if let Some(member) = self.members.get(node).filter(|_| !self.parked.is_empty()) {
            let bounds = self.world.colliders[member.collider].compute_aabb();
            self.unpark_near(&bounds, self.world.bodies[member.body].is_fixed());
        }
    }

    pub(super) fn unpark_movable(&mut self) {
        let slots = self.parked.trees[0].leaves(|_| true);
        let nodes = slots.filter_map(|slot| Some(self.parked.bodies.at(slot as usize)?.0));
        self.unpark_all(nodes.collect());
    }

    fn unpark_all(&mut self, mut nodes: Vec<NodeId>) {
        while let Some(node) = nodes.pop() {
            let Some(mut parked) = self.take_parked(node) else { continue };
            if !parked.body.is_fixed() {
                let bounds = parked.bounds().loosened(NEAR);
                (0..2).for_each(|tree| self.parked.near(tree, &bounds, &mut nodes));
                // rapier would wake it anyway, as its contacts begin again.
                parked.body.wake_up(true);
            }
            parked.touching.iter().for_each(|&other| self.touches.resume(node, other));
            self.insert(node, parked);
        }
    }

    /// From time to time, parks the bodies that have stayed at rest with nothing moving near them.
    pub(super) fn park_resting(&mut self) {
        self.steps = self.steps.wrapping_add(1);
        if !self.steps.is_multiple_of(PERIOD) || !self.has_many_bodies() {
            return;
        }
        let mut in_use = self.find_resting();
        let mut ready = self.members.iter().filter(|it| it.1.may_park()).count();
        while let Some(node) = in_use.pop().filter(|_| ready > 0) {
            let own = self.members[node].collider;
            let bounds = self.world.colliders[own].compute_aabb().loosened(CLEAR);
            // What it has just left far behind has yet to hear that they have parted.
            for handle in self.near(&bounds).chain(self.touched_by(own)).collect::<Vec<_>>() {
                let other = node_of(self.world.colliders[handle].user_data);
                if self.members[other].may_park() {
                    (self.members[other].rests, ready) = (0, ready - 1);
                    if !self.body_of(handle).is_fixed() {
                        in_use.push(other);
                    }
                }
            }
        }

        let ready = self.members.iter().filter(|it| it.1.may_park());
        for (node, body) in ready.map(|(node, it)| (*node, self.copy_out(it))).collect::<Vec<_>>() {
            self.take_out(node);
            self.park(node, body);
        }
    }

    /// Counts one more rest for each body that could be parked. Gives the movable ones that stay.
    fn find_resting(&mut self) -> Vec<NodeId> {
        let Self { world, members, characters, .. } = self;
        for (_, member) in members.iter_mut() {
            let body = &world.bodies[member.body];
            let rests = (body.is_fixed() || body.is_sleeping())
                && member.character.is_none()
                && member.carrier.is_none()
                && world.impulse_joints_with(member.body).next().is_none()
                && !is_in_stack(world, member);
            member.rests = if rests { member.rests.saturating_add(1) } else { 0 };
        }
        // A character names what it touches by handle, however far it has since been put from it.
        let characters = characters.iter().flat_map(|&node| &members[node].character);
        let touched =
            characters.flat_map(|it| &it.touching).flat_map(|&it| world.colliders.get(it));
        for node in touched.map(|it| node_of(it.user_data)).collect::<Vec<_>>() {
            members[node].rests = 0;
        }
        let stays = |it: &Member| !it.may_park() && !world.bodies[it.body].is_fixed();
        members.iter().filter(|it| stays(&it.1)).map(|it| it.0).collect()
    }

    /// The colliders that rapier last found one to touch.
    pub(super) fn touched_by(&self, own: ColliderHandle) -> impl Iterator<Item = ColliderHandle> {
        let contacts = self.world.contact_pairs_with(own).filter(|it| it.has_any_active_contact());
        let overlaps = self.world.narrow_phase.intersection_pairs_with(own).filter(|it| it.2);
        let pairs = contacts.map(|it| [it.collider1, it.collider2]);
        pairs.chain(overlaps.map(|it| [it.0, it.1])).flatten().filter(move |&it| it != own)
    }

    fn copy_out(&self, member: &Member) -> Outside {
        let (handle, body) = (member.collider, self.world.bodies[member.body].clone());
        // A static body's touches are with movable ones, which keep them.
        let touched = self.touched_by(handle).take_while(|_| !body.is_fixed());
        let touching = touched.map(|it| node_of(self.world.colliders[it].user_data)).collect();
        let collider = self.world.colliders[handle].clone();
        let (core, pose) = (Arc::clone(&member.core), *collider.position());
        let times_parked = member.times_parked.saturating_add(1);
        let contacts = if body.is_fixed() { Vec::new() } else { self.solver_contacts(handle) };
        Outside { body, collider, core, pose, touching, contacts, times_parked }
    }
}

/// A stack stands on the impulses that rapier remembers, and would sway if it came back without them.
fn is_in_stack(world: &PhysicsWorld, member: &Member) -> bool {
    let is_dynamic = |it: ColliderHandle| {
        world.colliders[it].parent().is_some_and(|it| world.bodies[it].is_dynamic())
    };
    let mut contacts = world.contact_pairs_with(member.collider);
    is_dynamic(member.collider)
        && contacts.any(|it| {
            it.has_any_active_contact() && is_dynamic(it.collider1) && is_dynamic(it.collider2)
        })
}

impl Member {
    /// Each time that a body has to be put back, it must rest for twice as long before the next.
    fn may_park(&self) -> bool {
        self.rests >= 2 << self.times_parked.min(6)
    }
}
