//! `physics`, and a node's body.

use floptle_luau::{Finite, ScriptError, ScriptResult, Value};
use glam::DVec3;

use super::options::{OptionsExt, POSITIVE, SHARE, SIGNED};
use super::{Call, Class, Library};
use crate::world::physics::{
    BODY_KINDS, BodyKind, BodySpec, COLLIDER_SHAPES, ColliderShape, JointKind, JointSpec,
    Simulation, within_speed_limit,
};
use crate::world::{NodeId, World};

const JOINT_KINDS: &[(&str, JointKind)] = &[
    ("fixed", JointKind::Fixed),
    ("ball", JointKind::Ball),
    ("hinge", JointKind::Hinge),
    ("slider", JointKind::Slider),
    ("rope", JointKind::Rope),
    ("spring", JointKind::Spring),
];

fn simulation(world: &mut World) -> ScriptResult<&mut dyn Simulation> {
    world.physics.simulation().map_err(ScriptError::new)
}

fn body_of(world: &mut World, id: NodeId) -> ScriptResult<&mut dyn Simulation> {
    world.body_of(id).map_err(ScriptError::new)
}

/// Short of a right angle, at which a wall would be a floor.
const STEEPEST: f64 = 1.55;

fn limited(what: &str, vector: DVec3) -> ScriptResult<DVec3> {
    within_speed_limit(what, vector).map_err(ScriptError::new)
}

pub(super) fn body(call: &mut Call, id: NodeId, value: Value) -> ScriptResult<()> {
    let keys = [
        "kind",
        "shape",
        "size",
        "offset",
        "trigger",
        "mass",
        "friction",
        "bounce",
        "drag",
        "upright",
        "velocity",
        "stepHeight",
        "slopeLimit",
        "groundSnap",
    ];
    let spec = value.switch(&keys)?.map(|own| -> ScriptResult<_> {
        let (usual, is_trigger) = (BodySpec::default(), own.or("trigger", false)?);
        // A trigger that fell through the floor would surprise everyone.
        let kind = own.choice(
            "kind",
            BODY_KINDS,
            if is_trigger { BodyKind::Kinematic } else { usual.kind },
        )?;
        let shape = if kind == BodyKind::Character {
            ColliderShape::Capsule
        } else {
            call.world.natural_collider(id)
        };
        Ok(BodySpec {
            kind,
            is_trigger,
            shape: own.choice("shape", COLLIDER_SHAPES, shape)?,
            size: own.get("size")?,
            offset: own.get("offset")?,
            mass: own.number("mass", 1e-6..=1e9, usual.mass)?,
            friction: own.number("friction", 0.0..=10.0, usual.friction)?,
            bounce: own.number("bounce", SHARE, usual.bounce)?,
            drag: own.number("drag", POSITIVE, usual.drag)?,
            is_upright: own.or("upright", false)?,
            velocity: limited("the velocity", own.or("velocity", DVec3::ZERO)?)?,
            step_height: own.maybe_number("stepHeight", POSITIVE)?,
            slope_limit: own.number("slopeLimit", 0.0..=STEEPEST, usual.slope_limit)?,
            ground_snap: own.maybe_number("groundSnap", POSITIVE)?,
        })
    });
    call.world.set_body(id, spec.transpose()?).map_err(ScriptError::new)
}

pub(super) fn add_to(class: Class<NodeId>) -> Class<NodeId> {
    fn velocities(world: &World, id: NodeId) -> [DVec3; 2] {
        world.physics.running().and_then(|solver| solver.velocities(id)).unwrap_or_default()
    }
    class
        .get_direct("velocity", |world, id| Some(velocities(world, id)[0]))
        .set("velocity", |world, id, to| {
            let to = limited("the velocity", to)?;
            body_of(world, id).map(|body| body.set_velocities(id, [Some(to), None]))
        })
        .get_direct("spin", |world, id| Some(velocities(world, id)[1]))
        .set("spin", |world, id, to| {
            let to = limited("the spin", to)?;
            body_of(world, id).map(|body| body.set_velocities(id, [None, Some(to)]))
        })
        .get_direct("grounded", |world, id| Some(world.is_grounded(id)))
        .method("push", |call, id| {
            let impulse = call.arg("impulse")?;
            body_of(call.world, id)?.push(id, impulse).map_err(ScriptError::new)
        })
        .method("move", |call, id| {
            let step = limited("the step", call.arg("step")?)?;
            call.world.move_character(id, step).map_err(ScriptError::new)
        })
}

pub(super) fn library() -> Library {
    Library::new("physics")
        .function("setGravity", |call| {
            let gravity = limited("the gravity", call.arg("gravity")?)?;
            simulation(call.world).map(|solver| solver.set_gravity(gravity))
        })
        .function("raycast", |call| {
            let (from, direction): (DVec3, DVec3) = (call.arg("from")?, call.arg("direction")?);
            let direction = direction
                .try_normalize()
                .ok_or_else(|| ScriptError::new("the direction is zero"))?;
            let reach = call.arg::<Option<Finite>>("reach")?.map_or(1e6, |reach| reach.0);
            let ignore = call.arg("ignore")?;
            let solver = call.world.synced_solver().map_err(ScriptError::new)?;
            let hit = solver.raycast(from, direction, reach, ignore);
            Ok(hit.map(|hit| (hit.node, from + direction * hit.distance, hit.normal, hit.distance)))
        })
        .function("join", join)
        .function("unjoin", |call| {
            let (a, b) = (call.arg("a")?, call.arg("b")?);
            simulation(call.world).map(|solver| solver.unjoin(a, b))
        })
}

fn join(call: &mut Call) -> ScriptResult<()> {
    let (a, b): (NodeId, NodeId) = (call.arg("a")?, call.arg("b")?);
    let own =
        call.options(&["kind", "anchor", "axis", "min", "max", "motor", "length", "stiffness"])?;
    let [from, to] = [a, b].map(|id| call.world.tree.world_matrix(id).translation);
    let (least, most) = (own.maybe_number("min", SIGNED)?, own.maybe_number("max", SIGNED)?);
    let limits = least.or(most).map(|_| [least.unwrap_or(-1e6), most.unwrap_or(1e6)]);
    if a == b || limits.is_some_and(|[least, most]| least > most) {
        return Err(ScriptError::new(
            "give two different nodes, and a min that is no more than the max",
        ));
    }
    let spec = JointSpec {
        kind: own.choice("kind", JOINT_KINDS, JointKind::Fixed)?,
        anchor: own.or("anchor", from)?,
        axis: own
            .or("axis", DVec3::Y)?
            .try_normalize()
            .ok_or_else(|| ScriptError::new("the axis is zero"))?,
        limits,
        motor: own.maybe_number("motor", SIGNED)?,
        length: own.number("length", POSITIVE, from.distance(to))?,
        stiffness: own.number("stiffness", POSITIVE, 50.0)?,
    };
    body_of(call.world, a)?;
    body_of(call.world, b).map(|solver| solver.join(a, b, &spec))
}
