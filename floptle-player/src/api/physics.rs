//! `physics`, and what a node's body can do.

use floptle_luau::{Finite, ScriptError, ScriptResult};
use floptle_sim::physics::{JointKind, JointSpec};
use glam::DVec3;

use super::options::{OptionsExt, POSITIVE, SIGNED};
use super::{Call, Class, Library};
use crate::world::NodeId;

pub(super) fn add_to(class: Class<NodeId>) -> Class<NodeId> {
    class
        .get_direct("velocity", |world, id| {
            world.state.tree.get(id).map(|_| world.state.velocities(id)[0])
        })
        .set("velocity", |world, id, to| Ok(world.state.set_velocity(id, to)?))
        .get_direct("spin", |world, id| {
            world.state.tree.get(id).map(|_| world.state.velocities(id)[1])
        })
        .set("spin", |world, id, to| Ok(world.state.set_spin(id, to)?))
        .get_direct("grounded", |world, id| {
            world.state.tree.get(id).map(|_| world.state.is_grounded(id))
        })
        .method("push", |call, id| {
            let (impulse, point) = (call.arg("impulse")?, call.arg("point")?);
            Ok(call.world.state.push(id, impulse, point)?)
        })
        .method("move", |call, id| {
            let step = call.arg("step")?;
            Ok(call.world.state.move_character(id, step)?)
        })
}

pub(super) fn library() -> Library {
    Library::new("physics")
        .function("setGravity", |call| {
            let gravity = call.arg("gravity")?;
            Ok(call.world.state.set_gravity(gravity)?)
        })
        .function("raycast", |call| {
            let (from, direction): (DVec3, DVec3) = (call.arg("from")?, call.arg("direction")?);
            let direction = direction
                .try_normalize()
                .ok_or_else(|| ScriptError::new("the direction is zero"))?;
            let reach = call.arg::<Option<Finite>>("reach")?.map_or(1e6, |reach| reach.0);
            let ignore = call.arg("ignore")?;
            let hit = call.world.state.raycast(from, direction, reach, ignore)?;
            Ok(hit.map(|hit| (hit.node, from + direction * hit.distance, hit.normal, hit.distance)))
        })
        .function("join", join)
        .function("unjoin", |call| {
            let (a, b) = (call.arg("a")?, call.arg("b")?);
            Ok(call.world.state.unjoin(a, b)?)
        })
}

fn join(call: &mut Call) -> ScriptResult<()> {
    let (a, b): (NodeId, NodeId) = (call.arg("a")?, call.arg("b")?);
    let own =
        call.options(&["kind", "anchor", "axis", "min", "max", "motor", "length", "stiffness"])?;
    let [from, to] = [a, b].map(|id| call.world.state.tree.world_matrix(id).translation);
    let (least, most) = (own.maybe_number("min", SIGNED)?, own.maybe_number("max", SIGNED)?);
    let limits = least.or(most).map(|_| [least.unwrap_or(-1e6), most.unwrap_or(1e6)]);
    if a == b || limits.is_some_and(|[least, most]| least > most) {
        return Err(ScriptError::new(
            "give two different nodes, and a min that is no more than the max",
        ));
    }
    let spec = JointSpec {
        kind: own.variant("kind", JointKind::Fixed)?,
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
    Ok(call.world.state.join(a, b, &spec)?)
}
