//! The solver: rapier, in 64 bits and with the same results on every platform.

mod build;
mod character;

use std::sync::Mutex;

use glam::{DQuat, DVec3};
use rapier3d_f64::prelude::*;
use slotmap::{Key, KeyData, SecondaryMap};

use super::spec::{Form, Hit, Stepped};
use super::{BodyKind, BodySpec, JointSpec, Placed, Simulation};
use crate::world::NodeId;

/// Keeps a script's slip of the pen from overflowing the solver.
const FASTEST: f64 = 1e6;

pub(super) fn start() -> Result<Box<dyn Simulation>, String> {
    Ok(Box::new(Rapier::default()))
}

#[derive(Default)]
struct Rapier {
    world: PhysicsWorld,
    members: SecondaryMap<NodeId, Member>,
    touches: Touches,
}

struct Member {
    body: RigidBodyHandle,
    collider: ColliderHandle,
    /// For a character, what its last move ran into.
    bumped: Option<Vec<NodeId>>,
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

fn node_of(user_data: u128) -> NodeId {
    KeyData::from_ffi(user_data as u64).into()
}

fn bounded(vector: DVec3) -> Vector {
    theirs(vector.clamp(DVec3::splat(-FASTEST), DVec3::splat(FASTEST)))
}

#[derive(Default)]
struct Touches(Mutex<Vec<(NodeId, NodeId, bool)>>);

impl Touches {
    fn note(&self, a: NodeId, b: NodeId, has_begun: bool) {
        self.0.lock().iter_mut().for_each(|touches| touches.push((a, b, has_begun)));
    }
}

impl EventHandler for Touches {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        if let Some((a, b)) = colliders.get(event.collider1()).zip(colliders.get(event.collider2()))
        {
            self.note(node_of(a.user_data), node_of(b.user_data), event.started());
        }
    }

    fn handle_contact_force_event(
        &self,
        _: f64,
        _: &RigidBodySet,
        _: &ColliderSet,
        _: &ContactPair,
        _: f64,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

impl Rapier {
    fn body(&mut self, node: NodeId) -> Option<&mut RigidBody> {
        self.world.bodies.get_mut(self.members.get(node)?.body)
    }

    /// Lets rays and characters meet a collider where it is now, without waiting for a step.
    fn refresh(&mut self, handle: ColliderHandle) {
        let PhysicsWorld { colliders, broad_phase, integration_parameters, .. } = &mut self.world;
        broad_phase.set_aabb(integration_parameters, handle, colliders[handle].compute_aabb());
    }
}

impl Simulation for Rapier {
    fn set_gravity(&mut self, gravity: DVec3) {
        self.world.gravity = bounded(gravity);
        self.world.wake_up_all(true);
    }

    fn add(&mut self, node: NodeId, spec: &BodySpec, form: Form, at: Placed) -> Result<(), String> {
        let tag = u128::from(node.data().as_ffi());
        let collider = build::collider(spec, form)?.user_data(tag);
        let (body, collider) =
            self.world.insert(build::body(spec).pose(pose(at)).user_data(tag), collider);
        self.world.bodies[body].recompute_mass_properties_from_colliders(&self.world.colliders);
        self.refresh(collider);
        let bumped = (spec.kind == BodyKind::Character).then(Vec::new);
        self.members.insert(node, Member { body, collider, bumped });
        Ok(())
    }

    fn remove(&mut self, node: NodeId) {
        if let Some(member) = self.members.remove(node) {
            self.world.remove_body(member.body);
        }
    }

    fn place(&mut self, node: NodeId, at: Placed, glides: bool) {
        let Some(&Member { body, collider: handle, .. }) = self.members.get(node) else { return };
        if glides {
            return self.world.bodies[body].set_next_kinematic_position(pose(at));
        }
        self.world.bodies[body].set_position(pose(at), true);
        let collider = &mut self.world.colliders[handle];
        collider
            .set_position(pose(at) * collider.position_wrt_parent().copied().unwrap_or_default());
        self.refresh(handle);
    }

    fn step(&mut self, seconds: f64) -> Stepped {
        self.world.integration_parameters.dt = seconds;
        self.world.step_with_events(&(), &self.touches);
        let moved =
            self.world.active_bodies().filter(|(_, body)| body.is_dynamic()).map(|(_, body)| {
                let rotation = DQuat::from_array(body.rotation().to_array());
                (node_of(body.user_data), Placed { pos: ours(body.translation()), rotation })
            });
        (moved.collect(), self.touches.0.get_mut().map(std::mem::take).unwrap_or_default())
    }

    fn velocities(&self, node: NodeId) -> Option<[DVec3; 2]> {
        let body = &self.world.bodies[self.members.get(node)?.body];
        Some([body.linvel(), body.angvel()].map(ours))
    }

    fn set_velocities(&mut self, node: NodeId, [linear, angular]: [Option<DVec3>; 2]) {
        let Some(body) = self.body(node) else { return };
        linear.inspect(|&linear| body.set_linvel(bounded(linear), true));
        angular.inspect(|&angular| body.set_angvel(bounded(angular), true));
    }

    fn push(&mut self, node: NodeId, impulse: DVec3) {
        if let Some(body) = self.body(node) {
            body.apply_impulse(bounded(impulse), true);
        }
    }

    fn slide(&mut self, node: NodeId, step: DVec3, seconds: f64) -> Result<(DVec3, bool), String> {
        self.move_character(node, bounded(step), seconds).ok_or_else(|| {
            "only a body whose kind is \"character\" can move; set this one's pos or velocity"
                .into()
        })
    }

    fn join(&mut self, a: NodeId, b: NodeId, spec: &JointSpec) {
        let Some((a, b)) = self.members.get(a).zip(self.members.get(b)) else { return };
        let joint =
            build::joint(spec, [a, b].map(|member| *self.world.bodies[member.body].position()));
        self.world.insert_impulse_joint(a.body, b.body, joint);
    }

    fn unjoin(&mut self, a: NodeId, b: NodeId) {
        let Some((a, b)) = self.members.get(a).zip(self.members.get(b)) else { return };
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
        let (collider, hit) = self.world.cast_ray_and_get_normal(&ray, reach, true, filter)?;
        let node = node_of(self.world.colliders[collider].user_data);
        Some(Hit { node, normal: ours(hit.normal), distance: hit.time_of_impact })
    }

    fn edges(&self, edge: &mut dyn FnMut([DVec3; 2], bool)) {
        for (_, collider) in self.world.all_colliders() {
            let (points, edges) = build::outline(collider.shape());
            for ends in edges {
                edge(
                    ends.map(|end| ours(collider.position().transform_point(points[end as usize]))),
                    collider.is_sensor(),
                );
            }
        }
    }
}
