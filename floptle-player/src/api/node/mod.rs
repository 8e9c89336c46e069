//! `Node`: its family, name and look here, and its other sides in a file each.

mod animation;
pub(super) mod components;
mod place;
mod terrain;

use floptle_luau::{Destroyed, Finite, ScriptError, ScriptResult};
use floptle_sim::{Changes, Node, Schema};
pub(super) use place::shift;

use super::arguments::Srgb;
use super::{Call, Class, physics, timers};
use crate::scripts;
use crate::world::{Message, NodeId, Params, World};

const MAX_MESSAGES_A_TICK: usize = 250_000;

pub(super) fn class(schema: &Schema) -> Class<NodeId> {
    let class = Class::new()
        .label(|world, id| Some(format!("Node {:?}", world.state.tree.get(id)?.name)))
        .liveness("alive")
        .method("setTile", set_tile)
        .method("setParam", super::shaders::set_param)
        .method("part", |call, id| {
            let name = call.arg("name")?;
            refuse_dying(call.world, id)?;
            Ok(call.world.state.part(id, name)?)
        });
    let class = super::chunks::add_to(crate::jobs::add_to(class));
    let sides = [
        family,
        look,
        place::add_to,
        terrain::add_to,
        animation::add_to,
        timers::add_to,
        physics::add_to,
        super::nav::add_to,
    ];
    sides.into_iter().fold(components::add_to(class, schema), |class, add_to| add_to(class))
}

fn set_tile(call: &mut Call, id: NodeId) -> ScriptResult<()> {
    let (Finite(column), Finite(row), frame) =
        (call.arg("column")?, call.arg("row")?, call.arg("frame")?);
    let place = [column, row].map(|from_one| (from_one as usize).wrapping_sub(1));
    Ok(call.world.state.set_tile(id, place, frame)?)
}

fn family(class: Class<NodeId>) -> Class<NodeId> {
    class
        .get("name", |world, id| Ok(world.state.tree[id].name.to_string()))
        .set("name", |world, id, name: String| {
            world.state.tree[id].name = name.into();
            Ok(())
        })
        .get("parent", |world, id| Ok(world.state.tree[id].parent()))
        .set("parent", |world, id, parent: Option<NodeId>| {
            refuse_dying(world, id).and(parent.map_or(Ok(()), |it| refuse_dying(world, it)))?;
            Ok(world.state.set_parent(id, parent)?)
        })
        .method("clone", |call, id| {
            let parent = call.world.state.tree[id].parent().ok_or_else(|| {
                ScriptError::new("the root and the camera cannot be cloned; clone what is in them")
            })?;
            refuse_dying(call.world, parent)?;
            let asked_at = call.location();
            Ok(call.world.clone_family(id, parent, &asked_at)?)
        })
        .method("children", |call, id| Ok(call.world.state.tree.children(id).collect::<Vec<_>>()))
        .method("find", |call, id| call.arg("name").map(|name| call.world.state.tree.find_named(id, name)))
        .method("hasTag", |call, id| call.arg("tag").map(|tag| call.world.state.tree[id].has_tag(tag)))
        .method("addTag", |call, id| {
            call.arg("tag").map(|tag| call.world.state.tree[id].set_tag(tag, true))
        })
        .method("removeTag", |call, id| {
            call.arg("tag").map(|tag| call.world.state.tree[id].set_tag(tag, false))
        })
        .method("send", |call, node| {
            let (name, value) = (call.arg::<String>("name")?.into(), call.arg("value")?);
            let pending = &mut call.world.pending;
            pending.messages_sent += 1;
            if pending.messages_sent > MAX_MESSAGES_A_TICK {
                return Err(ScriptError::new(
                    "250,000 messages have been sent in one tick; do two scripts answer each other?",
                ));
            }
            let argument = Params::of(call.world, value)?;
            call.world.pending.messages.push(Message { node, name, argument });
            Ok(())
        })
        .method("destroy", |call, id| {
            if id == call.world.state.root() {
                return Err(ScriptError::new(
                    "the root node cannot be destroyed; use scene.switch",
                ));
            }
            if id == call.world.state.camera() {
                return Err(ScriptError::new("the camera cannot be destroyed"));
            }
            scripts::destroy(call, id);
            Ok(())
        })
}

fn look(class: Class<NodeId>) -> Class<NodeId> {
    fn restyle(world: &mut World, id: NodeId, how: impl FnOnce(&mut Node)) -> ScriptResult<()> {
        how(world.state.tree.edit(id, Changes::LOOK).ok_or(Destroyed)?);
        Ok(())
    }
    class
        .get_direct("visible", |world, id| Some(world.state.tree.get(id)?.is_visible))
        .set("visible", |world, id, shown| restyle(world, id, |node| node.is_visible = shown))
        .get_direct("color", |world, id| Some(world.state.tree.get(id)?.color))
        .set("color", |world, id, Srgb(color)| restyle(world, id, |node| node.color = color))
        .get_direct("opacity", |world, id| Some(world.state.tree.get(id)?.opacity))
        .set("opacity", |world, id, Finite(opacity)| {
            restyle(world, id, |node| node.opacity = opacity.clamp(0.0, 1.0))
        })
        .get_direct("shadow", |world, id| Some(world.state.tree.get(id)?.casts_shadow))
        .set("shadow", |world, id, casts| restyle(world, id, |node| node.casts_shadow = casts))
}

/// While `onDestroy` runs, what is about to go is settled: nothing may join it or leave it.
pub(super) fn refuse_dying(world: &World, id: NodeId) -> ScriptResult<()> {
    // What is put in the root as its scene ends is destroyed with the rest.
    match world.state.tree[id].is_dying && id != world.state.root() {
        true => Err(ScriptError::new("that node is being destroyed; spawn a new one elsewhere")),
        false => Ok(()),
    }
}
