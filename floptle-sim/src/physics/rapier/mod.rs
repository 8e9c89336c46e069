//! The solver: rapier, in 64 bits and with the same results on every platform.

mod build;
mod ccd;
mod character;
mod compounds;
mod contacts;
mod convex;
mod decomposition;
mod dispatcher;
mod height_field;
mod joints;
mod loads;
mod members;
mod parking;
mod queries;
mod seams;
mod solids;
mod touches;
mod vehicles;

use std::any::Any;
use std::collections::BTreeSet;
use std::hint::black_box;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use rapier3d_f64::parry::bounding_volume::BoundingVolume;
use rapier3d_f64::parry::partitioning::Bvh;
use rapier3d_f64::prelude::*;
use slotmap::{Key, KeyData};

use super::queries::Queries;
use super::spec::{
    FASTEST, Geometry, Placed, Placement, Simulation, Stepped, Touch, Tuning, within_speed_limit,
};
use super::{Filter, Hit, JointId, JointSettings, JointSpec, JointState, Traction};
use crate::components::BodyKind;
use crate::shared_map::SharedMap;
use crate::{Error, NodeId};
use ccd::Core;
use character::Character;
use decomposition::Decompositions;
use joints::Joints;
use members::{Member, Members};
use parking::{Outside, Parked};
pub(crate) use solids::Solid;
use touches::Touches;
use vehicles::Rolling;
pub(super) use vehicles::drive_vehicles;

/// While time stands still, rapier's lists of changes are emptied once this many have been made.
const MAX_IDLE_CHANGES: usize = 256;

type JoinShapes = fn(&mut Rapier, NodeId, &Tuning, &[(NodeId, Placed)]);

static FLOPTLE_PART_COMPOUNDS: Option<JoinShapes> = Some(Rapier::join_shapes);

pub(super) fn start() -> Box<dyn Simulation> {
    let mut solver = Rapier::default();
    let parameters = &mut solver.world.integration_parameters;
    // `ccd` takes the place of rapier's own, which needs a low cap on speed.
    (parameters.max_ccd_substeps, parameters.normalized_max_linear_velocity) = (0, 2.0 * FASTEST);
    solver.world.narrow_phase = NarrowPhase::with_query_dispatcher(dispatcher::Dispatcher);
    Box::new(solver)
}

pub(super) fn as_queries(solver: &dyn Simulation) -> Option<&dyn Queries> {
    Some((solver as &dyn Any).downcast_ref::<Rapier>()?)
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
    /// The ones that they have given a force, which lasts for one step.
    forced: Vec<NodeId>,
    /// How many bodies they have added or removed.
    changes: usize,
    touches: Touches,
    joints: Joints,
    /// The middle and the shape of each attached body, and of each body that has had one attached.
    shapes: SharedMap<(Vector, SharedShape)>,
    decompositions: Decompositions,
    wheels: SharedMap<Rolling>,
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

/// What a body and its collider carry as their user data.
fn tag(node: NodeId, kind: BodyKind) -> u128 {
    u128::from(node.data().as_ffi()) | (kind as u128) << 64
}

fn is_of_kind(collider: &Collider, kind: BodyKind) -> bool {
    collider.user_data >> 64 == kind as u128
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

    /// Wakes a body whose shape or settings have changed, and what sleeps against it.
    fn disturb(&mut self, node: NodeId) {
        let handle = self.members[node].collider;
        for other in self.touched_by(handle).chain([handle]).collect::<Vec<_>>() {
            let other = self.world.colliders.get(other).map(|it| node_of(it.user_data));
            if let Some(body) = other.and_then(|it| self.wake(it)).filter(|it| it.is_dynamic()) {
                body.wake_up(true);
            }
        }
    }

    fn retune(&mut self, node: NodeId, tuning: &Tuning) {
        let Member { body, collider, .. } = self.members[node];
        build::tune(&mut self.world.bodies[body], &mut self.world.colliders[collider], tuning);
        self.world.bodies[body].recompute_mass_properties_from_colliders(&self.world.colliders);
    }

    fn apply_force(&mut self, node: NodeId, force: Vector, torque: Vector) {
        if let Some(body) = self.wake(node) {
            body.add_force(force, true);
            body.add_torque(torque, true);
            self.forced.push(node);
        }
    }

    fn end_forces(&mut self) {
        for member in self.forced.drain(..).filter_map(|node| self.members.get(node)) {
            self.world.bodies[member.body].reset_forces(false);
            self.world.bodies[member.body].reset_torques(false);
        }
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
            forced: self.forced.clone(),
            touches: self.touches.clone(),
            joints: self.joints.clone(),
            shapes: self.shapes.clone(),
            decompositions: self.decompositions.clone(),
            wheels: self.wheels.clone(),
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
        tuning: &Tuning,
        geometry: Geometry,
        at: Placed,
    ) -> Result<(), Error> {
        let (spec, center) = (tuning.spec, theirs(geometry.center));
        let shape = build::shape(spec.shape, geometry, &self.decompositions)?;
        if spec.kind == BodyKind::Attached {
            self.shapes.insert(node, (center, shape));
            return Ok(());
        }
        let tag = tag(node, spec.kind);
        let mut collider = build::collider(spec, shape, center).user_data(tag).build();
        let mut body = build::body(spec).pose(pose(at)).user_data(tag).build();
        build::tune(&mut body, &mut collider, tuning);
        let (core, pose) = (Core::of(collider.shape()).into(), pose(at) * *collider.position());
        let (touching, contacts) = Default::default();
        let new = Outside { body, collider, core, pose, touching, contacts, times_parked: 0 };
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

    fn tune(&mut self, node: NodeId, tuning: &Tuning) {
        self.unpark(node);
        if self.members.contains_key(node) {
            self.unpark_around(node);
            self.retune(node, tuning);
            self.disturb(node);
        }
    }

    fn reshape(&mut self, node: NodeId, tuning: &Tuning, pieces: &[(NodeId, Placed)]) {
        black_box(&FLOPTLE_PART_COMPOUNDS).inspect(|join| join(self, node, tuning, pieces));
    }

    fn replace_heights(
        &mut self,
        node: NodeId,
        geometry: &Geometry,
    ) -> Result<Vec<(NodeId, Placed)>, Error> {
        let part = height_field::part()?;
        Ok((part.replace)(self, node, (part.shape)(geometry)?))
    }

    fn remove(&mut self, node: NodeId) {
        self.shapes.remove(node);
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
        self.insert_joints();
        let mut carried = Vec::new();
        self.carry_before_step(&mut carried);
        let awake = self.find_ghost_contacts();
        let broken = self.step_with_joints(seconds);
        self.end_forces();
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
        Stepped { moved, touches, runaways, broken }
    }

    fn idle(&mut self) {
        self.tidy_joints();
        self.end_forces();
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

    fn add_force(
        &mut self,
        node: NodeId,
        force: DVec3,
        point: Option<DVec3>,
        torque: DVec3,
    ) -> Result<(), Error> {
        self.unpark(node);
        let Some(body) = self.wake(node).filter(|body| body.is_dynamic()) else { return Ok(()) };
        let arm = point.map_or(Vector::ZERO, |point| theirs(point) - body.center_of_mass());
        let (torque, mass) = (theirs(torque) + arm.cross(theirs(force)), body.mass_properties());
        within_speed_limit("the acceleration", force * mass.local_mprops.inv_mass)?;
        within_speed_limit(
            "the acceleration of its spin",
            ours(mass.effective_world_inv_inertia.mul_vec(torque)),
        )?;
        self.apply_force(node, theirs(force), torque);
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

    fn join(&mut self, id: JointId, nodes: [NodeId; 2], spec: &JointSpec) {
        self.add_joint(id, nodes, spec);
    }

    fn joint(&self, id: JointId) -> Option<JointState> {
        self.read_joint(id)
    }

    fn set_joint(&mut self, id: JointId, settings: Option<JointSettings>) {
        self.change_joint(id, settings);
    }

    fn unjoin(&mut self, a: NodeId, b: NodeId) {
        self.remove_joints_between(a, b);
    }

    fn raycast(&self, from: DVec3, direction: DVec3, reach: f64, filter: &Filter) -> Option<Hit> {
        let ray = Ray::new(theirs(from), theirs(direction));
        let hit = self.cast_ray(&ray, reach, &|collider| self.passes(collider, filter));
        hit.map(|hit| queries::ray_hit(&ray, hit))
    }

    fn traction(&self, wheel: NodeId) -> Option<Traction> {
        self.wheels.get(wheel)?.traction
    }

    fn edges(&self, edge: &mut dyn FnMut([DVec3; 2], bool)) {
        let members = self.world.all_colliders().map(|(_, it)| (it, it.position()));
        for (collider, pose) in members.chain(self.parked.all().map(|it| (&it.collider, &it.pose)))
        {
            build::outline(collider.shape(), pose, &mut |ends| {
                edge(ends.map(ours), collider.is_sensor())
            });
        }
    }
}
