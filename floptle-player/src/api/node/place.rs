use floptle_luau::{Destroyed, ScriptResult};
use floptle_sim::{Motion, transform};
use glam::DVec3;

use crate::api::Class;
use crate::api::quat::Quat;
use crate::world::{NodeId, World};

#[inline]
pub(in crate::api) fn shift(
    world: &mut World,
    id: NodeId,
    how: impl FnOnce(&mut Motion, u64),
) -> ScriptResult<()> {
    let tick = world.state.tick;
    let node = world.state.moving(id).ok_or(Destroyed)?;
    node.check_movable()?;
    how(&mut node.motion, tick);
    Ok(())
}

fn axis(world: &World, id: NodeId, axis: DVec3) -> Option<DVec3> {
    Some(world.state.tree.world_matrix(id).transform_vector3(axis).normalize_or(axis))
}

pub(super) fn add_to(class: Class<NodeId>) -> Class<NodeId> {
    class
        .position(
            "pos",
            |world, id| Some(world.state.tree.get(id)?.motion.get().pos),
            |world, id, pos| shift(world, id, |motion, tick| motion.set_pos(pos, tick)),
        )
        .get_direct("angles", |world, id| Some(world.state.tree.get(id)?.motion.angles()))
        .set("angles", |world, id, angles| shift(world, id, |m, tick| m.set_angles(angles, tick)))
        .get("rotation", |world, id| {
            Quat(world.state.tree[id].motion.get().rotation).to_table(world)
        })
        .set("rotation", |world, id, Quat(to)| shift(world, id, |m, tick| m.set_rotation(to, tick)))
        .get_direct("scale", |world, id| Some(world.state.tree.get(id)?.motion.get().scale))
        .set("scale", |world, id, scale| shift(world, id, |m, tick| m.set_scale(scale, tick)))
        .get_direct("worldPos", |world, id| Some(world.state.tree.world_matrix(id).translation))
        .get_direct("forward", |world, id| axis(world, id, DVec3::Z))
        .get_direct("right", |world, id| axis(world, id, DVec3::NEG_X))
        .get_direct("up", |world, id| axis(world, id, DVec3::Y))
        .method("lookAt", |call, id| {
            if id == call.world.state.camera() {
                return call
                    .arg("target")
                    .and_then(|it| crate::api::camera::look_at(call.world, it));
            }
            let tree = &call.world.state.tree;
            let (outward, pos) = (tree.parent_matrix(id), tree[id].motion.get().pos);
            let target = outward.inverse().transform_point3(call.arg("target")?);
            transform::facing(target - pos).map_or(Ok(()), |rotation| {
                shift(call.world, id, |motion, tick| motion.set_rotation(rotation, tick))
            })
        })
        .method("teleport", |call, id| {
            let pos = call.arg("pos")?;
            call.check_position(id, pos);
            shift(call.world, id, |motion, tick| motion.set_pos(pos, tick))?;
            shift(call.world, id, Motion::jump)
        })
}
