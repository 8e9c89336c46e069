//! Ray-cast vehicles: each wheel is a ray with a spring, and a tyre where that meets the ground.
//!
//! The tyres of a vehicle are solved together, against the speed that gravity and the springs are
//! about to give it, and applied as a force. So a braked one stands still on a slope.

use std::any::Any;
use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use rapier3d_f64::prelude::*;

use super::{Rapier, is_of_kind, node_of, ours, theirs};
use crate::components::{BodyKind, Vehicle, Wheel};
use crate::physics::Traction;
use crate::{NodeId, State};

/// Passes over a vehicle's tyres.
const PASSES: usize = 8;

/// A tyre's side force for each radian of slip, as a multiple of its load.
const CORNERING: f64 = 14.0;

/// The share of its grip that a steered tyre has sideways. Were it 1, too fast a turn would end in a spin.
const UNDERSTEER: f64 = 0.8;

/// Understeer sets in between these speeds. Below them a car turns as tightly as its wheels say.
const UNDERSTEER_SPEEDS: [f64; 2] = [5.0, 8.0];

/// Rolling resistance, as a share of the load.
const ROLLING: f64 = 0.02;

/// How much stiffer a spring is past its travel.
const BUMP_STOP: f64 = 8.0;

/// The most that a wheel speeds up a loose body under it, which keeps a pebble from being shot away.
const MOST_KICK: f64 = 100.0;

/// What a wheel keeps from step to step.
#[derive(Clone, Copy, Default)]
pub(super) struct Rolling {
    pub(super) traction: Option<Traction>,
    angle: f64,
    spin: f64,
}

/// A wheel during a step.
struct Corner<'a> {
    node: NodeId,
    spec: &'a Wheel,
    /// Its rest, in the world.
    hub: Vector,
    /// How far above that it is.
    lift: f64,
    tyre: Option<Tyre>,
}

struct Tyre {
    ground: NodeId,
    point: Vector,
    normal: Vector,
    ground_velocity: Vector,
    /// The spring's impulse.
    load: f64,
    /// The most impulse that it grips with.
    limit: f64,
    /// From the centre of mass to where its grip acts.
    arm: Vector,
    /// Forward and sideways, along the ground.
    axes: [Vector; 2],
    impulses: [f64; 2],
}

/// A vehicle's body, with the speed that it would have after the step.
struct Chassis<'a> {
    body: &'a RigidBody,
    linear: Vector,
    angular: Vector,
    /// The sums of the impulses that it has been given.
    given: [Vector; 2],
}

impl Chassis<'_> {
    fn response(&self, impulse: Vector, twist: Vector) -> [Vector; 2] {
        let mass = self.body.mass_properties();
        [impulse * mass.effective_inv_mass, mass.effective_world_inv_inertia.mul_vec(twist)]
    }

    fn push(&mut self, impulse: Vector, arm: Vector) {
        let [linear, angular] = self.response(impulse, arm.cross(impulse));
        (self.linear, self.angular) = (self.linear + linear, self.angular + angular);
        self.given = [self.given[0] + impulse, self.given[1] + arm.cross(impulse)];
    }

    fn inverse_mass(&self, axis: Vector, arm: Vector) -> f64 {
        let [linear, angular] = self.response(axis, arm.cross(axis));
        (linear + angular.cross(arm)).dot(axis).max(1e-12)
    }

    /// How fast a tyre's foot goes forward and sideways over its ground.
    fn sliding(&self, tyre: &Tyre) -> [f64; 2] {
        let velocity = self.linear + self.angular.cross(tyre.arm) - tyre.ground_velocity;
        tyre.axes.map(|axis| axis.dot(velocity))
    }
}

fn is_locked(vehicle: &Vehicle, wheel: &Wheel) -> bool {
    vehicle.handbrake && wheel.steering == 0.0
}

fn steering(vehicle: &Vehicle, wheel: &Wheel) -> f64 {
    // Right is -X.
    -vehicle.steer * wheel.steering
}

pub(in crate::physics) fn drive_vehicles(state: &mut State) {
    let State { tree, physics, time, .. } = state;
    physics.vehicles.sort_unstable();
    physics.vehicles.dedup();
    physics
        .vehicles
        .retain(|&id| tree.get(id).is_some_and(|it| it.component::<Vehicle>().is_some()));
    let solver = physics
        .simulation
        .as_deref_mut()
        .and_then(|it| (it as &mut dyn Any).downcast_mut::<Rapier>());
    let (Some(solver), mut poses) = (solver, Vec::new()) else { return };

    for &id in &physics.vehicles {
        solver.unpark(id);
        let is_dynamic = solver.wake(id).is_some_and(|body| body.is_dynamic());
        let Some(vehicle) = tree[id].component::<Vehicle>().filter(|_| is_dynamic) else {
            continue;
        };
        let matrix = tree.world_matrix(id);
        let corner = |node| {
            let spec = tree[node].component::<Wheel>()?;
            let hub = theirs(matrix.transform_point3(spec.rest?));
            (hub.length() < 1e12).then_some(Corner { node, spec, hub, lift: 0.0, tyre: None })
        };
        let mut corners: Vec<_> = tree.children(id).filter_map(corner).collect();
        solver.drive(id, vehicle, &mut corners, time.dt);
        for Corner { node, spec, lift, .. } in corners {
            let pos = spec.rest.unwrap_or_default() + DVec3::Y * lift / matrix.y_axis.length();
            let roll = DQuat::from_rotation_x(solver.wheels.get(node).map_or(0.0, |it| it.angle));
            let turn = DQuat::from_rotation_y(steering(vehicle, spec)) * roll;
            poses.push((node, pos, turn * spec.rest_rotation.unwrap_or_default()));
        }
    }
    let tick = state.tick;
    for (id, pos, rotation) in poses {
        if let Some(node) = state.moving(id).filter(|_| pos.is_finite() && rotation.is_finite()) {
            node.motion.set_pos(pos, tick);
            node.motion.set_rotation(rotation, tick);
        }
    }
}

impl Rapier {
    fn drive(&mut self, node: NodeId, vehicle: &Vehicle, corners: &mut [Corner], seconds: f64) {
        let (handle, count) = (self.members[node].body, corners.len() as f64);
        corners.iter_mut().for_each(|corner| self.suspend(node, vehicle, corner, count, seconds));

        let body = &self.world.bodies[handle];
        let mut chassis = Chassis {
            body,
            linear: body.linvel(),
            angular: body.angvel(),
            given: [Vector::ZERO; 2],
        };
        let weight = self.world.gravity * body.gravity_scale() * body.mass();
        let [linear, angular] =
            chassis.response((weight + body.user_force()) * seconds, body.user_torque() * seconds);
        (chassis.linear, chassis.angular) = (chassis.linear + linear, chassis.angular + angular);
        for tyre in corners.iter().flat_map(|it| &it.tyre) {
            chassis.push(tyre.normal * tyre.load, tyre.point - body.center_of_mass());
        }
        let driven = corners.iter().filter(|it| it.spec.driven && it.tyre.is_some()).count();
        let engine =
            vehicle.throttle * vehicle.acceleration * body.mass() * seconds / driven.max(1) as f64;
        for _ in 0..PASSES {
            for Corner { spec, tyre, .. } in &mut *corners {
                tyre.iter_mut().for_each(|tyre| grip(&mut chassis, vehicle, spec, tyre, engine));
            }
        }

        for Corner { node, spec, tyre, .. } in &*corners {
            let Rolling { angle, spin, .. } = self.wheels.get(*node).copied().unwrap_or_default();
            let (sliding, is_locked) =
                (tyre.as_ref().map(|it| chassis.sliding(it)), is_locked(vehicle, spec));
            let spin = match sliding {
                _ if is_locked => 0.0,
                Some([forward, _]) => forward / spec.radius,
                None => spin * (1.0 - vehicle.brake) / (1.0 + seconds),
            };
            let traction = tyre.as_ref().zip(sliding).map(|(tyre, [forward, side])| {
                let slip = Vector::new(side, if is_locked { forward } else { 0.0 }, 0.0).length();
                Traction {
                    ground: tyre.ground,
                    point: ours(tyre.point),
                    normal: ours(tyre.normal),
                    slip,
                }
            });
            self.wheels.insert(
                *node,
                Rolling { traction, angle: libm::fmod(angle + spin * seconds, TAU), spin },
            );
        }

        let [force, torque] = chassis.given.map(|it| it / seconds);
        self.world.wake_up(handle, true);
        if force.is_finite() && torque.is_finite() {
            self.apply_force(node, force, torque);
            corners.iter().flat_map(|it| &it.tyre).for_each(|tyre| self.press(tyre, seconds));
        }
    }

    /// Finds the ground under one of `count` wheels, and the impulse of its spring.
    fn suspend(
        &self,
        node: NodeId,
        vehicle: &Vehicle,
        corner: &mut Corner,
        count: f64,
        seconds: f64,
    ) {
        let (member, spec) = (&self.members[node], corner.spec);
        let (body, groups) = (
            &self.world.bodies[member.body],
            self.world.colliders[member.collider].collision_groups(),
        );
        let (up, rate) = (*body.rotation() * Vector::Y, TAU * vehicle.springs);
        // The spring carries the vehicle's weight at rest, and so is slack this much lower.
        let gravity = self.world.gravity.length() * body.gravity_scale().abs();
        corner.lift = -(gravity / (rate * rate)).min(2.0 * spec.radius);

        let is_ground = |it: &Collider| {
            let other = node_of(it.user_data);
            !it.is_sensor()
                && other != node
                && groups.test(it.collision_groups())
                && !is_of_kind(it, BodyKind::Character)
                && !self.members.carries(node, other)
        };
        let (ray, depth) =
            (Ray::new(corner.hub + up * spec.travel, -up), spec.travel + spec.radius);
        let hit = self.cast_ray(&ray, depth - corner.lift, &is_ground);
        let Some((ground, distance, normal)) = hit.filter(|hit| hit.2.dot(up) > 0.2) else {
            return;
        };
        let (point, rise) = (ray.point_at(distance), depth - distance);
        corner.lift = rise.min(spec.travel);
        let (friction, ground) = (ground.friction(), node_of(ground.user_data));
        let ground_velocity = self
            .members
            .get(ground)
            .map_or(Vector::ZERO, |it| self.world.bodies[it.body].velocity_at_point(point));

        // An implicit step, which holds however stiff the spring or long the tick.
        let (stiffness, pressed) = match rise > spec.travel {
            true => (rate * rate * BUMP_STOP, spec.travel / BUMP_STOP + rise - spec.travel),
            false => (rate * rate, rise),
        };
        let damping = 2.0 * vehicle.damping * rate + stiffness * seconds;
        let speed = (body.velocity_at_point(point) - ground_velocity).dot(normal);
        let push = gravity + (stiffness * pressed - damping * speed) / (1.0 + damping * seconds);
        let load = push.max(0.0) * body.mass() / count * seconds;

        let (sine, cosine) = libm::sincos(steering(vehicle, spec));
        let side =
            normal.cross(*body.rotation() * Vector::new(sine, 0.0, cosine)).normalize_or_zero();
        let arm = point - body.center_of_mass();
        let arm = arm - up * arm.dot(up) * (1.0 - vehicle.lean);
        let (limit, axes) =
            (load * spec.grip * (2.0 * friction).min(2.0), [side.cross(normal), side]);
        corner.tyre = Some(Tyre {
            ground,
            point,
            normal,
            ground_velocity,
            load,
            limit,
            arm,
            axes,
            impulses: [0.0; 2],
        });
    }

    /// Has a dynamic body feel the wheel on it.
    fn press(&mut self, tyre: &Tyre, seconds: f64) {
        if self.parked.get(tyre.ground).is_some_and(|it| it.body.is_dynamic()) {
            self.unpark(tyre.ground);
        }
        let body = self.members.get(tyre.ground).map(|it| &self.world.bodies[it.body]);
        let Some(body) = body.filter(|body| body.is_dynamic()) else { return };
        let impulse = tyre.normal * tyre.load
            + tyre.axes[0] * tyre.impulses[0]
            + tyre.axes[1] * tyre.impulses[1];
        let force = (-impulse / seconds).clamp_length_max(MOST_KICK * body.mass());
        self.apply_force(tyre.ground, force, (tyre.point - body.center_of_mass()).cross(force));
    }
}

/// Moves a tyre's impulses toward those that stop it sliding, as far as its grip allows.
fn grip(chassis: &mut Chassis, vehicle: &Vehicle, spec: &Wheel, tyre: &mut Tyre, engine: f64) {
    let ([forward, side], limit) = (chassis.sliding(tyre), tyre.limit);
    let [along, across] = tyre.axes.map(|axis| chassis.inverse_mass(axis, tyre.arm));
    let stopping = tyre.impulses[0] - forward / along;
    let wanted = if is_locked(vehicle, spec) {
        let both =
            Vector::new(stopping, tyre.impulses[1] - side / across, 0.0).clamp_length_max(limit);
        [both.x, both.y]
    } else {
        // A rolling tyre needs some slip to push sideways, and a standing one none.
        let softness = forward.abs() / (CORNERING * tyre.load).max(1e-12);
        let sideways =
            tyre.impulses[1] - (side + softness * tyre.impulses[1]) / (across + softness);
        let [slow, fast] = UNDERSTEER_SPEEDS;
        let lost = (1.0 - UNDERSTEER) * ((forward.abs() - slow) / (fast - slow)).clamp(0.0, 1.0);
        let most = if spec.steering == 0.0 { limit } else { limit * (1.0 - lost) };
        let sideways = sideways.min(most).max(-most);
        let top = if engine < 0.0 { -vehicle.top_speed / 3.0 } else { vehicle.top_speed };
        let share = (forward / top).clamp(0.0, 1.0);
        let drive = if spec.driven { engine * (1.0 - share * share * share) } else { 0.0 };
        let braking =
            vehicle.brake * limit + if vehicle.throttle == 0.0 { ROLLING * tyre.load } else { 0.0 };
        // Holding the line comes first, so that braking in a turn does not spin it.
        let left = (limit * limit - 0.75 * sideways * sideways).sqrt();
        [(drive + (stopping - drive).min(braking).max(-braking)).min(left).max(-left), sideways]
    };
    let [along, across] = [0, 1].map(|at| tyre.axes[at] * (wanted[at] - tyre.impulses[at]));
    chassis.push(along + across, tyre.arm);
    tyre.impulses = wanted;
}
