//! The solver: rapier, in 64 bits and with the same results on every platform.

mod build;
mod ccd;
mod character;
mod convex;
mod members;
mod parking;
mod seams;
mod touches;

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use rapier3d_f64::parry::bounding_volume::BoundingVolume;
use rapier3d_f64::parry::partitioning::Bvh;
use rapier3d_f64::prelude::*;
use slotmap::{Key, KeyData};

use super::spec::{FASTEST, Geometry, Hit, Placement, Stepped, Touch, within_speed_limit};
use crate::Error;
use crate::NodeId;
use crate::components::{Body, BodyKind};
use crate::physics::spec::{JointSpec, Placed, Simulation};
use ccd::Core;
use character::Character;
use members::{Member, Members};
use parking::{Outside, Parked};
use touches::Touches;

/// While time stands still, rapier's lists of changes are emptied once this many have been made.
const MAX_IDLE_CHANGES: usize = 256;

pub(super) fn start() -> Box<dyn Simulation> {
    let mut solver = Rapier::default();
    let parameters = &mut solver.world.integration_parameters;
    // `ccd` takes the place of rapier's own, which needs a low cap on speed.
    (parameters.max_ccd_substeps, parameters.normalized_max_linear_velocity) = (0, 2.0 * FASTEST);
    Box::new(solver)
}

#[derive(Default)]
struct Rapier {
    world: PhysicsWorld,
    members: Members,
    /// The bodies that are not in `world`, and so are not members.
    parked: Arc<Parked>,
    steps: u32,
    /// The solid colliders of `world` that are not dynamic.
    scenery: Bvh,
    characters: BTreeSet<NodeId>,
    trigger_count: usize,
    /// The solid kinematic colliders that are to move in the next step, each with its whole way.
    gliding: Bvh,
    /// The dynamic bodies that scripts have made, moved or pushed since the last step.
    woken: Vec<NodeId>,
    /// The static ones that they have moved. rapier would reuse the contacts of their old places,
    /// unless they have a hook.
    displaced: BTreeSet<NodeId>,
    /// The joints that they have made. rapier keeps a note of each that it loses, until time passes.
    new_joints: Vec<([RigidBodyHandle; 2], GenericJoint)>,
    /// How many bodies they have added or removed.
    changes: usize,
    touches: Touches,
}

// rapier has its own version of glam.
fn theirs(vector: DVec3) -> Vector {
    vector.to_array().into()
}

fn ours(vector: Vector) -> DVec3 {
    vector.to_array().into()
}

fn pose(at: Placed) -> Pose {
    Pose::from_parts(theirs(at.pos), Rotation::from_array(at.rotation.to_array()))
}

fn placed(body: &RigidBody) -> Placed {
    let rotation = DQuat::from_array(body.rotation().to_array());
    Placed { pos: ours(body.translation()), rotation }
}

fn node_of(user_data: u128) -> NodeId {
    KeyData::from_ffi(user_data as u64).into()
}

impl Rapier {
    fn wake(&mut self, node: NodeId) -> Option<&mut RigidBody> {
        let body = self.world.bodies.get_mut(self.members.get(node)?.body)?;
        if body.is_dynamic() {
            self.woken.push(node);
        }
        Some(body)
    }

    fn body_of(&self, collider: ColliderHandle) -> &RigidBody {
        &self.world.bodies[self.members[node_of(self.world.colliders[collider].user_data)].body]
    }

    /// Puts a body into rapier.
    fn insert(
        &mut self,
        node: NodeId,
        Outside { body, collider, core, times_parked, .. }: Outside,
    ) {
        let (body, collider) = self.world.insert(body, collider);
        self.world.bodies[body].recompute_mass_properties_from_colliders(&self.world.colliders);
        let swept_from = *self.world.colliders[collider].position();
        let (teleports, carrier, verdicts, character, rests) = Default::default();
        let member = Member {
            body,
            collider,
            core,
            swept_from,
            teleports,
            carrier,
            verdicts,
            character,
            rests,
            times_parked,
        };
        self.members.insert(node, member);
        self.refresh(collider);
        self.wake(node);
        self.changes += 1;
    }

    /// Takes a body out of rapier.
    fn take_out(&mut self, node: NodeId) {
        let Some(member) = self.members.remove(node) else { return };
        self.displaced.remove(&node);
        self.gliding.remove(member.collider.into_raw_parts().0);
        self.scenery.remove(member.collider.into_raw_parts().0);
        self.world.remove_body(member.body);
        self.changes += 1;
    }

    fn step_rapier(&mut self, seconds: f64) {
        self.world.integration_parameters.dt = seconds;
        self.world.step_with_events(&self.members, &self.touches);
        self.touches.settle_resumed();
        self.changes = 0;
    }

    /// The colliders in rapier whose bounds may meet these.
    fn near(&self, bounds: &Aabb) -> impl Iterator<Item = ColliderHandle> {
        let found = self.world.intersect_aabb_conservative(*bounds, QueryFilter::new());
        found.map(|(handle, _)| handle)
    }

    fn gliding_near<'a>(&'a self, bounds: &'a Aabb) -> impl Iterator<Item = ColliderHandle> {
        let indices = self.gliding.intersect_aabb(bounds);
        indices.filter_map(|index| Some(self.world.colliders.get_unknown_gen(index)?.1))
    }

    /// Where a collider is, or is gliding to.
    fn destination(&self, handle: ColliderHandle) -> Pose {
        let collider = &self.world.colliders[handle];
        let body = collider.parent().map(|body| &self.world.bodies[body]);
        match body.zip(collider.position_wrt_parent()) {
            Some((body, offset)) => *body.next_position() * *offset,
            None => *collider.position(),
        }
    }

    /// Puts a body where rays and characters meet it at once, without waiting for a step.
    fn set_pose(&mut self, node: NodeId, pose: Pose) {
        let Member { body, collider: handle, .. } = self.members[node];
        self.world.bodies[body].set_position(pose, true);
        let collider = &mut self.world.colliders[handle];
        collider.set_position(pose * collider.position_wrt_parent().copied().unwrap_or_default());
        self.refresh(handle);
        self.unpark_around(node);
    }

    fn refresh(&mut self, handle: ColliderHandle) {
        let PhysicsWorld { colliders, broad_phase, integration_parameters, .. } = &mut self.world;
        broad_phase.set_aabb(integration_parameters, handle, colliders[handle].compute_aabb());
        self.refresh_scenery(handle);
    }

    fn set_hook(&mut self, handle: ColliderHandle, hook: ActiveHooks, is_wanted: bool) {
        let mut hooks = self.world.colliders[handle].active_hooks();
        if hooks.contains(hook) != is_wanted {
            hooks.toggle(hook);
            self.world.colliders[handle].set_active_hooks(hooks);
        }
    }

    fn glide(&mut self, node: NodeId, to: Pose) {
        let Member { body, collider: handle, .. } = self.members[node];
        self.world.bodies[body].set_next_kinematic_position(to);
        let collider = &self.world.colliders[handle];
        if !collider.is_sensor() {
            let there = collider.shape().compute_aabb(&self.destination(handle));
            let (way, index) = (collider.compute_aabb().merged(&there), handle.into_raw_parts().0);
            self.gliding.insert(way, index);
        }
    }

    fn teleport(&mut self, node: NodeId, to: Pose) {
        // What slept on it must fall.
        self.unpark_around(node);
        self.set_pose(node, to);
        self.wake(node);
        let member = &mut self.members[node];
        member.swept_from = *self.world.colliders[member.collider].position();
        member.teleports = member.teleports.wrapping_add(1);
        member.character.iter_mut().for_each(|character| character.leave_ground());
        let handle = member.collider;
        if self.world.bodies[member.body].is_fixed() {
            self.displaced.insert(node);
            self.set_hook(handle, ActiveHooks::MODIFY_SOLVER_CONTACTS, true);
        }
    }

    /// A character that is nudged stays on its ground.
    fn shift_character(&mut self, node: NodeId, to: Pose, inherited: Vector) {
        let member = &mut self.members[node];
        let own = to.translation - self.world.bodies[member.body].translation() - inherited;
        let bounds = self.world.colliders[member.collider].compute_aabb();
        match &mut member.character {
            Some(character) if own.length() < bounds.half_extents().min_element() => {
                character.inherited += inherited;
                self.set_pose(node, to);
            }
            _ => self.teleport(node, to),
        }
    }

    fn forget_orphaned_joints(&mut self) {
        self.new_joints
            .retain(|(pair, _)| pair.iter().all(|&body| self.world.bodies.contains(body)));
    }

    /// Brings to rest the bodies whose speed has left all bounds, as in a joint that cannot be
    /// met. rapier would switch those off for good.
    fn stop_runaways(&mut self, active: &[NodeId]) -> Vec<NodeId> {
        let is_runaway = |node: &NodeId| {
            let body = &self.world.bodies[self.members[*node].body];
            let speed = body.linvel().length().max(body.angvel().length());
            let is_finite = body.linvel().is_finite() && body.angvel().is_finite();
            body.is_enabled() && body.is_dynamic() && (speed > 1.5 * FASTEST || !is_finite)
        };
        let mut runaways: Vec<_> = active.iter().copied().filter(is_runaway).collect();
        // One that was switched off as the step began is not among the active.
        let disabled = self.world.quarantine().bodies().iter();
        runaways.extend(disabled.map(|&body| node_of(self.world.bodies[body].user_data)));
        for &node in &runaways {
            self.wake(node).into_iter().for_each(|body| body.set_enabled(true));
            self.set_velocities(node, [Some(DVec3::ZERO); 2]);
        }
        runaways
    }

    /// A character's own list of what it touches outlasts the solver's contact.
    fn is_held_by_character(&self, Touch { pair: [a, b], .. }: Touch) -> bool {
        let Some((a, b)) = self.members.get(a).zip(self.members.get(b)) else { return false };
        [(a, b), (b, a)].into_iter().any(|(own, other)| {
            own.character.as_ref().is_some_and(|it| it.touching.contains(&other.collider))
        })
    }
}

impl Simulation for Rapier {
    fn duplicate(&self) -> Box<dyn Simulation> {
        let from = &self.world;
        let mut world = PhysicsWorld {
            gravity: from.gravity,
            integration_parameters: from.integration_parameters,
            islands: from.islands.clone(),
            broad_phase: from.broad_phase.clone(),
            narrow_phase: from.narrow_phase.clone(),
            bodies: from.bodies.clone(),
            colliders: from.colliders.clone(),
            impulse_joints: from.impulse_joints.clone(),
            // The pipelines hold only what can be worked out again, and the rest is unused.
            ..PhysicsWorld::default()
        };
        // The joints would otherwise take the new pipeline to have their list already.
        world.impulse_joints.iter_mut().for_each(drop);
        Box::new(Self {
            world,
            members: self.members.clone(),
            parked: Arc::clone(&self.parked),
            scenery: self.scenery.clone(),
            characters: self.characters.clone(),
            gliding: self.gliding.clone(),
            woken: self.woken.clone(),
            displaced: self.displaced.clone(),
            new_joints: self.new_joints.clone(),
            touches: self.touches.clone(),
            ..*self
        })
    }

    fn set_gravity(&mut self, gravity: DVec3) {
        self.world.gravity = theirs(gravity);
        self.unpark_movable();
        self.world.wake_up_all(true);
    }

    fn add(
        &mut self,
        node: NodeId,
        spec: &Body,
        geometry: Geometry,
        at: Placed,
    ) -> Result<(), Error> {
        let tag = u128::from(node.data().as_ffi());
        let collider = build::collider(spec, geometry)?.user_data(tag).build();
        let body = build::body(spec).pose(pose(at)).user_data(tag).build();
        let (core, pose) = (Core::of(collider.shape()).into(), pose(at) * *collider.position());
        let new = Outside { body, collider, core, pose, touching: Vec::new(), times_parked: 0 };
        self.trigger_count += usize::from(spec.trigger);
        let bounds = new.bounds();
        self.unpark_near(&bounds, new.body.is_fixed());
        if self.may_start_parked(&new) {
            self.park(node, new);
            return Ok(());
        }
        self.insert(node, new);
        if spec.kind == BodyKind::Character {
            self.characters.insert(node);
            let limits = spec.walk_limits(bounds.extents().y);
            self.members[node].character = Some(Box::new(Character::new(limits)));
            self.set_carrier(node, None);
        }
        Ok(())
    }

    fn remove(&mut self, node: NodeId) {
        let was_trigger = if let Some(parked) = self.take_parked(node) {
            // What slept on it must fall, and then has no touch with it to resume.
            self.unpark_near(&parked.bounds(), true);
            parked.collider.is_sensor()
        } else {
            self.unpark_around(node);
            self.members.get(node).is_some_and(|it| self.world.colliders[it.collider].is_sensor())
        };
        self.trigger_count -= usize::from(was_trigger);
        self.characters.remove(&node);
        self.touches.forget(node);
        self.take_out(node);
    }

    fn place(&mut self, node: NodeId, at: Placed, how: Placement) {
        self.unpark(node);
        match how {
            _ if !self.members.contains_key(node) => {}
            Placement::Teleport => self.teleport(node, pose(at)),
            Placement::Glide => self.glide(node, pose(at)),
            Placement::Shift { inherited } => {
                self.shift_character(node, pose(at), theirs(inherited));
            }
        }
    }

    fn set_carrier(&mut self, node: NodeId, carrier: Option<NodeId>) {
        if carrier.is_some() {
            self.unpark(node);
        }
        let Some(member) = self.members.get_mut(node) else { return };
        member.carrier = carrier;
        let (handle, may_ride) = (member.collider, carrier.is_some() || member.character.is_some());
        self.set_hook(handle, ActiveHooks::FILTER_CONTACT_PAIRS, may_ride);
    }

    fn step(&mut self, seconds: f64) -> Stepped {
        self.forget_orphaned_joints();
        for ([a, b], joint) in std::mem::take(&mut self.new_joints) {
            self.world.insert_impulse_joint(a, b, joint);
        }
        let mut carried = Vec::new();
        self.carry_before_step(&mut carried);
        let awake = self.find_ghost_contacts();
        self.step_rapier(seconds);
        self.gliding = Bvh::new();
        for node in std::mem::take(&mut self.displaced) {
            self.set_hook(self.members[node].collider, ActiveHooks::MODIFY_SOLVER_CONTACTS, false);
        }

        let active = self.world.active_bodies().map(|(_, body)| node_of(body.user_data));
        let active: Vec<_> = active.collect();
        let runaways = self.stop_runaways(&active);
        self.sweep(&active);
        self.carry_after_step(&mut carried);
        let mut moved = Vec::new();
        for node in active {
            let member = &mut self.members[node];
            member.swept_from = *self.world.colliders[member.collider].position();
            let body = &self.world.bodies[member.body];
            if body.is_dynamic() {
                moved.push((node, placed(body)));
            } else {
                self.refresh_scenery(self.members[node].collider);
            }
            self.unpark_around(node);
        }
        // A body that has just fallen asleep has lost its speed.
        let is_asleep = |node: &NodeId| self.world.bodies[self.members[*node].body].is_sleeping();
        carried.extend(awake.into_iter().filter(is_asleep));
        let body_of = |node| &self.world.bodies[self.members[node].body];
        moved.extend(carried.into_iter().map(|node| (node, placed(body_of(node)))));

        let mut touches = std::mem::take(&mut *self.touches.list());
        touches.retain(|&touch| touch.has_begun || !self.is_held_by_character(touch));
        self.park_resting();
        Stepped { moved, touches, runaways }
    }

    fn idle(&mut self) {
        self.forget_orphaned_joints();
        self.woken.sort_unstable();
        self.woken.dedup();
        if self.changes + self.touches.list().len() > MAX_IDLE_CHANGES {
            self.step_rapier(0.0);
            self.touches.condense(|node| self.members.contains_key(node));
        }
        self.woken.retain(|&node| self.members.contains_key(node));
    }

    fn velocities(&self, node: NodeId) -> Option<[DVec3; 2]> {
        let body = &self.world.bodies[self.members.get(node)?.body];
        Some([body.linvel(), body.angvel()].map(ours))
    }

    fn set_velocities(&mut self, node: NodeId, [linear, angular]: [Option<DVec3>; 2]) {
        self.unpark(node);
        let Some(body) = self.wake(node) else { return };
        linear.inspect(|&linear| body.set_linvel(theirs(linear), true));
        angular.inspect(|&angular| body.set_angvel(theirs(angular), true));
    }

    fn push(&mut self, node: NodeId, impulse: DVec3, point: Option<DVec3>) -> Result<(), Error> {
        self.unpark(node);
        let Some(body) = self.wake(node).filter(|body| body.is_dynamic()) else { return Ok(()) };
        let speed = ours(body.linvel()) + impulse * body.mass_properties().local_mprops.inv_mass;
        within_speed_limit("the velocity after it", speed)?;
        let arm = point.map_or(Vector::ZERO, |point| theirs(point) - body.center_of_mass());
        let twist = arm.cross(theirs(impulse));
        let spin =
            body.angvel() + body.mass_properties().effective_world_inv_inertia.mul_vec(twist);
        within_speed_limit("the spin after it", ours(spin))?;
        body.apply_impulse(theirs(impulse), true);
        body.apply_torque_impulse(twist, true);
        Ok(())
    }

    fn move_character(
        &mut self,
        node: NodeId,
        step: DVec3,
        seconds: f64,
    ) -> Option<(Placed, bool)> {
        let is_grounded = self.walk(node, theirs(step), seconds)?;
        Some((placed(&self.world.bodies[self.members[node].body]), is_grounded))
    }

    fn join(&mut self, a: NodeId, b: NodeId, spec: &JointSpec) {
        [a, b].into_iter().for_each(|node| self.unpark(node));
        let Some((a, b)) = self.members.get(a).zip(self.members.get(b)) else { return };
        // Such a joint could move nothing, and rapier's sums for it have no finite answer.
        if [a, b].iter().all(|member| !self.world.bodies[member.body].is_dynamic()) {
            return;
        }
        let joint =
            build::joint(spec, [a, b].map(|member| *self.world.bodies[member.body].position()));
        self.new_joints.push(([a.body, b.body], joint));
    }

    fn unjoin(&mut self, a: NodeId, b: NodeId) {
        let Some((a, b)) = self.members.get(a).zip(self.members.get(b)) else { return };
        self.new_joints.retain(|(pair, _)| ![[a.body, b.body], [b.body, a.body]].contains(pair));
        let joints = self
            .world
            .impulse_joints_with(a.body)
            .filter(|joint| [joint.0, joint.1].contains(&b.body));
        for handle in joints.map(|joint| joint.2).collect::<Vec<_>>() {
            self.world.remove_impulse_joint(handle);
        }
    }

    fn raycast(
        &self,
        from: DVec3,
        direction: DVec3,
        reach: f64,
        ignore: Option<NodeId>,
    ) -> Option<Hit> {
        let mut filter = QueryFilter::new().exclude_sensors();
        filter.exclude_rigid_body = ignore.and_then(|node| Some(self.members.get(node)?.body));
        let ray = Ray::new(theirs(from), theirs(direction));
        let hit = self.world.cast_ray_and_get_normal(&ray, reach, true, filter);
        let hit = hit.map(|(handle, hit)| (node_of(self.world.colliders[handle].user_data), hit));
        let (node, hit) = self.parked.cast_ray(&ray, reach, ignore, hit)?;
        Some(Hit { node, normal: ours(hit.normal), distance: hit.time_of_impact })
    }

    fn edges(&self, edge: &mut dyn FnMut([DVec3; 2], bool)) {
        let members = self.world.all_colliders().map(|(_, it)| (it, it.position()));
        for (collider, pose) in members.chain(self.parked.all().map(|it| (&it.collider, &it.pose)))
        {
            let (points, edges) = build::outline(collider.shape());
            for ends in edges {
                edge(
                    ends.map(|end| ours(pose.transform_point(points[end as usize]))),
                    collider.is_sensor(),
                );
            }
        }
    }
}
