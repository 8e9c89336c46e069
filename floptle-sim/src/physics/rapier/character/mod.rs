//! A character among the other bodies: what carries it, what pushes it, and what it pushes.
//!
//! A character meets a kinematic body where that is gliding to. It therefore makes no difference
//! whether a platform's script runs before the character's or after it.

mod walker;

use std::cell::RefCell;

use rapier3d_f64::parry::bounding_volume::BoundingVolume;
use rapier3d_f64::prelude::*;

use super::contacts::{inverse_mass, stopping_impulse};
use super::convex::{Contact, Piece, SKIN};
use super::{Rapier, node_of, ours};
use crate::NodeId;
use crate::physics::ContactPoint;
use crate::physics::spec::WalkLimits;
use walker::{Footing, Walker};

#[derive(Clone)]
pub(super) struct Character {
    limits: WalkLimits,
    ground: Option<Ground>,
    /// How far its ancestors have moved it since it last caught up with its ground.
    pub(super) inherited: Vector,
    /// The gliding bodies that have had their turn to push it in this tick, and from where.
    pushers: Vec<(ColliderHandle, Pose)>,
    /// What it has run into or stands on, and has not left. The solver sees none of these contacts.
    pub(super) touching: Vec<ColliderHandle>,
    /// Each face that it has met in its last move and since.
    pub(super) hits: Vec<ContactPoint>,
}

#[derive(Clone, Copy)]
struct Ground {
    footing: Footing,
    node: NodeId,
    /// Where it was, and how often it had been teleported, when the character last caught up.
    pose: Pose,
    teleports: u32,
}

impl Character {
    pub(super) fn new(limits: WalkLimits) -> Self {
        let (ground, inherited, pushers, touching, hits) = Default::default();
        Self { limits, ground, inherited, pushers, touching, hits }
    }

    pub(super) fn ground(&self) -> Option<NodeId> {
        self.ground.map(|ground| ground.node)
    }

    pub(super) fn leave_ground(&mut self) {
        (self.ground, self.inherited) = (None, Vector::ZERO);
    }
}

/// One try at a character's turn.
struct Turn {
    node: NodeId,
    /// Where it looked for obstacles among parked bodies. It is tried again once those are back.
    missed: RefCell<Vec<Aabb>>,
}

/// What a character's turn changed.
struct Outcome {
    offset: Vector,
    footing: Option<Footing>,
    hits: Vec<Contact>,
    /// All that is within its skin, if it walked.
    beside: Option<Vec<ColliderHandle>>,
    pushers: Vec<(ColliderHandle, Pose)>,
}

impl Rapier {
    /// Walks a character, and says whether it ends on the ground. `None` if the node is not one.
    pub(super) fn walk(&mut self, node: NodeId, step: Vector, seconds: f64) -> Option<bool> {
        let outcome = self.plan(node, Some(step))?;
        let is_grounded = outcome.footing.is_some();
        self.note_hits(node, &outcome, if seconds > 0.0 { step / seconds } else { Vector::ZERO });
        if seconds > 0.0 {
            self.push_bodies(node, step / seconds, &outcome.hits);
        }
        self.commit(node, outcome);
        Some(is_grounded)
    }

    /// Has gliding bodies carry and push the characters. Adds those that moved to `moved`.
    pub(super) fn carry_before_step(&mut self, moved: &mut Vec<NodeId>) {
        if self.gliding.is_empty() {
            return;
        }
        for node in self.characters.clone() {
            self.catch_up(node, moved);
            if let Some(character) = &mut self.members[node].character {
                character.pushers.clear();
            }
        }
    }

    /// Has dynamic bodies carry the characters on them, and bear their weight.
    pub(super) fn carry_after_step(&mut self, moved: &mut Vec<NodeId>) {
        for node in self.characters.clone() {
            let member = &self.members[node];
            let ground = member.character.as_ref().and_then(|character| character.ground);
            let Some((ground, under)) =
                ground.and_then(|it| Some((it, self.members.get(it.node)?)))
            else {
                continue;
            };
            let (body, mass) = (under.body, self.world.colliders[member.collider].mass());
            if self.world.bodies[body].is_dynamic() && !self.world.bodies[body].is_sleeping() {
                let weight = self.world.gravity * mass * self.world.integration_parameters.dt;
                let point = ground.footing.contact.point;
                self.world.bodies[body].apply_impulse_at_point(weight, point, false);
                self.catch_up(node, moved);
            }
        }
    }

    fn catch_up(&mut self, node: NodeId, moved: &mut Vec<NodeId>) {
        let Some(outcome) = self.plan(node, None) else { return };
        if outcome.offset != Vector::ZERO {
            moved.push(node);
        }
        self.note_hits(node, &outcome, Vector::ZERO);
        self.commit(node, outcome);
    }

    /// Works out where the ground and the walls take a character, and then its own `step`.
    fn plan(&mut self, node: NodeId, step: Option<Vector>) -> Option<Outcome> {
        loop {
            let turn = Turn { node, missed: RefCell::default() };
            let outcome = self.try_plan(&turn, step);
            let missed = turn.missed.into_inner();
            if missed.is_empty() {
                return outcome;
            }
            missed.iter().for_each(|bounds| self.unpark_near(bounds, false));
        }
    }

    fn try_plan(&self, turn: &Turn, step: Option<Vector>) -> Option<Outcome> {
        let node = turn.node;
        let member = self.members.get(node)?;
        let (character, own) = (member.character.as_ref()?, &self.world.colliders[member.collider]);
        let shape = Piece::whole(member.collider, own.shape(), *own.position())?;
        let is_as_left = |ground: &Ground| {
            self.members.get(ground.node).is_some_and(|it| {
                (it.collider, it.teleports) == (ground.footing.contact.collider, ground.teleports)
            })
        };
        let ground = character.ground.filter(is_as_left);
        let footing = ground.map(|ground| ground.footing);
        let mut walker = Walker::new(shape, character.limits, footing, &self.world);

        let feet = walker.feet() - character.inherited;
        if let Some(ground) = ground {
            self.ride(turn, &mut walker, ground, feet);
        }
        let pushers = self.give_way(turn, &mut walker, character);
        let beside = step.map(|step| {
            walker.walk(step, |bounds| self.obstacles(turn, bounds, |_, _| true));
            let contacts = walker.shape().contacts(walker.offset, &walker.obstacles);
            contacts.map(|contact| contact.collider).collect()
        });
        let Walker { offset, footing, hits, .. } = walker;
        Some(Outcome { offset, footing, hits, beside, pushers })
    }

    /// Keeps the character's `feet` on their spot of a ground that has moved.
    fn ride<'a>(&'a self, turn: &Turn, walker: &mut Walker<'a>, ground: Ground, feet: Vector) {
        let now = self.destination(ground.footing.contact.collider);
        if now == ground.pose {
            return;
        }
        let path = now * ground.pose.inverse_transform_point(feet) - walker.feet();
        // Whatever else moves may be going the same way.
        walker.obstacles = self.obstacles(turn, &walker.reach(path), |handle, body| {
            self.is_scenery(body) && self.gliding.leaf_node(handle.into_raw_parts().0).is_none()
        });
        walker.slide(path);
        if let Some(footing) = &mut walker.footing {
            let point = now * ground.pose.inverse_transform_point(footing.contact.point);
            footing.level += point.y - footing.contact.point.y;
            footing.contact.point = point;
        }
    }

    /// Lets each gliding body push the character out of its way, and no further. Gives those bodies.
    fn give_way<'a>(
        &'a self,
        turn: &Turn,
        walker: &mut Walker<'a>,
        character: &Character,
    ) -> Vec<(ColliderHandle, Pose)> {
        let middle = walker.shape().bounds.center();
        let near = walker.shape().bounds.merged(&walker.reach(Vector::ZERO));
        let mut pushers = Vec::new();
        for handle in self.gliding_near(&near).filter(|&handle| self.blocks(handle, turn.node)) {
            let (collider, now) = (&self.world.colliders[handle], self.destination(handle));
            let seen = character.pushers.iter().rfind(|(seen, _)| *seen == handle);
            let before = seen.map_or(*collider.position(), |(_, pose)| *pose);
            if before == now {
                continue;
            }
            pushers.push((handle, now));

            // As the pusher sees it, the character came from `start`.
            let start = now * before.inverse_transform_point(middle - character.inherited) - middle;
            let (shape, path) = (walker.shape(), walker.offset - start);
            let swept = shape.bounds_at(start).merged(&shape.bounds_at(walker.offset));
            let mut pieces = Vec::new();
            Piece::gather(handle, collider.shape(), now, &swept.loosened(SKIN), &mut pieces);
            let Some((share, hit)) = shape.cast(start, path, &pieces) else { continue };
            let push = walker.way_out(hit.normal, (share - 1.0) * path.dot(hit.normal));
            walker.obstacles = self.obstacles(turn, &walker.reach(push), |other, body| {
                other != handle && self.is_scenery(body)
            });
            walker.slide(push);
            walker.hits.push(hit);
        }
        if !pushers.is_empty() {
            let reach = walker.reach(walker.shape().bounds.half_extents());
            walker.obstacles = self.obstacles(turn, &reach, |_, body| self.is_scenery(body));
            walker.depenetrate();
        }
        pushers
    }

    fn blocks(&self, handle: ColliderHandle, character: NodeId) -> bool {
        let collider = &self.world.colliders[handle];
        let node = node_of(collider.user_data);
        let own = self.world.colliders[self.members[character].collider].collision_groups();
        !collider.is_sensor()
            && node != character
            && own.test(collider.collision_groups())
            && !self.members.carries(character, node)
    }

    fn is_scenery(&self, body: &RigidBody) -> bool {
        !body.is_dynamic() && self.members[node_of(body.user_data)].character.is_none()
    }

    /// The pieces in `bounds` that can block a character, of the colliders that are `wanted`.
    fn obstacles(
        &self,
        turn: &Turn,
        bounds: &Aabb,
        wanted: impl Fn(ColliderHandle, &RigidBody) -> bool,
    ) -> Vec<Piece<'_>> {
        if self.parked.has_any_in(bounds) {
            turn.missed.borrow_mut().push(*bounds);
        }
        let mut handles: Vec<_> = self.near(bounds).chain(self.gliding_near(bounds)).collect();
        handles.sort_unstable_by_key(|handle| handle.into_raw_parts());
        handles.dedup();
        let mut pieces = Vec::new();
        for handle in handles.into_iter().filter(|&handle| self.blocks(handle, turn.node)) {
            let collider = &self.world.colliders[handle];
            if collider.parent().is_some_and(|body| wanted(handle, &self.world.bodies[body])) {
                let pose = self.destination(handle);
                Piece::gather(handle, collider.shape(), pose, bounds, &mut pieces);
            }
        }
        pieces
    }

    /// Keeps what a turn met, for scripts to read. A walk starts the list afresh.
    fn note_hits(&mut self, node: NodeId, outcome: &Outcome, velocity: Vector) {
        let Self { world, members, .. } = self;
        let member = &mut members[node];
        let (own, Some(character)) =
            (world.colliders[member.collider].mass(), &mut member.character)
        else {
            return;
        };
        if outcome.beside.is_some() {
            character.hits.clear();
        }
        let ground = outcome.footing.as_ref().filter(|_| outcome.beside.is_some());
        for hit in outcome.hits.iter().chain(ground.map(|footing| &footing.contact)) {
            let collider = &world.colliders[hit.collider];
            let Some(body) = collider.parent().map(|it| &world.bodies[it]) else { continue };
            let closing = (body.velocity_at_point(hit.point) - velocity).dot(hit.normal);
            let impulse = stopping_impulse(closing, 1.0 / own + inverse_mass(body));
            let (node, point, normal) =
                (node_of(collider.user_data), ours(hit.point), ours(hit.normal));
            let is_same = |it: &ContactPoint| {
                it.node == node && (outcome.beside.is_none() || it.normal.dot(normal) > 0.99)
            };
            character.hits.retain(|it| !is_same(it));
            character.hits.push(ContactPoint { node, point, normal, impulse });
        }
    }

    /// Gives each dynamic body that was hit the impulse of a collision with no bounce.
    fn push_bodies(&mut self, node: NodeId, velocity: Vector, hits: &[Contact]) {
        let own_mass = self.world.colliders[self.members[node].collider].mass();
        for (index, hit) in hits.iter().enumerate() {
            let is_first = hits[..index].iter().all(|earlier| earlier.collider != hit.collider);
            let Some(handle) = self.world.colliders[hit.collider].parent() else { continue };
            let body = &self.world.bodies[handle];
            let closing = (body.velocity_at_point(hit.point) - velocity).dot(hit.normal);
            if is_first && body.is_dynamic() && closing > 0.0 {
                let impulse = closing * own_mass * body.mass() / (own_mass + body.mass());
                let body = &mut self.world.bodies[handle];
                body.apply_impulse_at_point(hit.normal * -impulse, hit.point, true);
            }
        }
    }

    fn commit(&mut self, node: NodeId, outcome: Outcome) {
        let Outcome { offset, footing, hits, beside, pushers } = outcome;
        let ground = footing.map(|footing| {
            let handle = footing.contact.collider;
            let node = node_of(self.world.colliders[handle].user_data);
            let (pose, teleports) = (self.destination(handle), self.members[node].teleports);
            Ground { footing, node, pose, teleports }
        });
        let met = hits.iter().chain(footing.as_ref().map(|footing| &footing.contact));
        let mut touching: Vec<_> = met.map(|contact| contact.collider).collect();

        let member = &mut self.members[node];
        let (body, own) = (member.body, member.collider);
        let Some(character) = &mut member.character else { return };
        let has_stayed = |other: &_| beside.as_ref().is_none_or(|all| all.contains(other));
        touching.extend(character.touching.iter().copied().filter(has_stayed));
        touching.sort_unstable_by_key(|handle| handle.into_raw_parts());
        touching.dedup();
        (character.ground, character.inherited) = (ground, Vector::ZERO);
        character.pushers.extend(pushers);
        let before = std::mem::replace(&mut character.touching, touching.clone());

        for (those, unless_in, has_begun) in
            [(&before, &touching, false), (&touching, &before, true)]
        {
            for &handle in those.iter().filter(|handle| !unless_in.contains(handle)) {
                let contact = self.world.contact_pair(own, handle);
                if let Some(other) = self.world.colliders.get(handle)
                    && (has_begun || !contact.is_some_and(ContactPair::has_any_active_contact))
                {
                    self.touches.note(node, node_of(other.user_data), has_begun);
                }
            }
        }
        if offset != Vector::ZERO {
            self.set_pose(node, self.world.bodies[body].position().append_translation(offset));
            // What it has walked onto must wake to feel its weight.
            if let Some(under) = ground.map(|ground| self.members[ground.node].body)
                && self.world.bodies[under].is_dynamic()
                && beside.is_some()
            {
                self.world.wake_up(under, true);
            }
        }
    }
}
