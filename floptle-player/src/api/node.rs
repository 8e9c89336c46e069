use floptle_luau::{Destroyed, Finite, Object, ScriptError, ScriptResult};
use glam::DVec3;
use slotmap::{Key, KeyData};

use super::arguments::{Srgb, within};
use super::{Call, Class};
use crate::world::{Motion, Node, NodeId, Playing, World, transform};

impl Object for NodeId {
    const CLASS: &'static str = "Node";

    #[inline]
    fn to_bits(self) -> u64 {
        self.data().as_ffi()
    }

    #[inline]
    fn from_bits(bits: u64) -> Self {
        KeyData::from_ffi(bits).into()
    }
}

pub(super) fn class() -> Class<NodeId> {
    let class = Class::new()
        .label(|world, id| Some(format!("Node {:?}", world.tree.get(id)?.name)))
        .liveness("alive");
    animation(look(place(family(class))))
}

#[inline]
fn shift(world: &mut World, id: NodeId, how: impl FnOnce(&mut Motion, u64)) -> ScriptResult<()> {
    let tick = world.tick;
    how(&mut world.moving(id).ok_or(Destroyed)?.motion, tick);
    Ok(())
}

fn restyle(world: &mut World, id: NodeId, how: impl FnOnce(&mut Node)) -> ScriptResult<()> {
    how(world.restyling(id).ok_or(Destroyed)?);
    Ok(())
}

fn family(class: Class<NodeId>) -> Class<NodeId> {
    class
        .get("name", |world, id| Ok(world.tree[id].name.to_string()))
        .set("name", |world, id, name: String| {
            world.tree[id].name = name.into();
            Ok(())
        })
        .get("parent", |world, id| Ok(world.tree[id].links.parent()))
        .set("parent", |world, id, parent: Option<NodeId>| {
            let parent = parent.unwrap_or(world.tree.root());
            refuse_dying(world, id).and(refuse_dying(world, parent))?;
            world.tree.set_parent(id, parent)?;
            shift(world, id, Motion::jump)
        })
        .method("children", |call, id| Ok(call.world.tree.children(id).collect::<Vec<_>>()))
        .method("find", |call, id| Ok(call.arg("name").map(|name| find(call.world, id, name))?))
        .method("destroy", destroy)
}

fn place(class: Class<NodeId>) -> Class<NodeId> {
    fn axis(world: &World, id: NodeId, axis: DVec3) -> Option<DVec3> {
        Some(world.tree.world_matrix(id).transform_vector3(axis).normalize_or(axis))
    }
    class
        .position(
            "pos",
            |world, id| Some(world.tree.get(id)?.motion.get().pos),
            |world, id, pos| shift(world, id, |motion, tick| motion.set_pos(pos, tick)),
        )
        .get_direct("angles", |world, id| Some(world.tree.get(id)?.motion.angles()))
        .set("angles", |world, id, angles| shift(world, id, |m, tick| m.set_angles(angles, tick)))
        .get_direct("scale", |world, id| Some(world.tree.get(id)?.motion.get().scale))
        .set("scale", |world, id, scale| shift(world, id, |m, tick| m.set_scale(scale, tick)))
        .get_direct("worldPos", |world, id| Some(world.tree.world_matrix(id).translation))
        .get_direct("forward", |world, id| axis(world, id, DVec3::Z))
        .get_direct("right", |world, id| axis(world, id, DVec3::NEG_X))
        .get_direct("up", |world, id| axis(world, id, DVec3::Y))
        .method("lookAt", |call, id| {
            let tree = &call.world.tree;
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

fn look(class: Class<NodeId>) -> Class<NodeId> {
    class
        .get_direct("visible", |world, id| Some(world.tree.get(id)?.is_visible))
        .set("visible", |world, id, shown| restyle(world, id, |node| node.is_visible = shown))
        .get_direct("color", |world, id| Some(world.tree.get(id)?.color))
        .set("color", |world, id, Srgb(color)| restyle(world, id, |node| node.color = color))
        .get_direct("opacity", |world, id| Some(world.tree.get(id)?.opacity))
        .set("opacity", |world, id, Finite(opacity)| {
            restyle(world, id, |node| node.opacity = opacity.clamp(0.0, 1.0))
        })
}

fn animation(class: Class<NodeId>) -> Class<NodeId> {
    class
        .method("play", |call, id| {
            let clip: &str = call.arg("clip")?;
            let options = call.options(&["speed", "loop", "fade", "restart"])?;
            let number = |key, default, range| match options.get(key)? {
                Some(number) => within(number, range).map_err(|error| error.within(key)),
                None => Ok(default),
            };
            let usual = Playing::default();
            let how = Playing {
                speed: number("speed", usual.speed, -1000.0..=1000.0)?,
                fade: number("fade", usual.fade, 0.0..=1000.0)?,
                is_looped: options.get::<Option<_>>("loop")?.unwrap_or(usual.is_looped),
                restarts: options.get::<Option<_>>("restart")?.unwrap_or(usual.restarts),
            };
            let asked_at = call.location();
            call.world.play(id, clip, how, || asked_at).map_err(ScriptError::new)
        })
        .method("stop", |call, id| {
            call.world.stop(id);
            Ok(())
        })
        .get("clip", |world, id| {
            let Node { model, animator, .. } = &world.tree[id];
            let playing = model.as_ref().zip(animator.as_ref().and_then(|a| a.clip()));
            Ok(playing.map(|(model, clip)| model.clips()[clip].name().to_owned()))
        })
}

/// The first node of this name inside `top`.
pub(super) fn find(world: &World, top: NodeId, name: &str) -> Option<NodeId> {
    world.tree.family(top).skip(1).find(|&id| &*world.tree[id].name == name)
}

/// While `onDestroy` runs, what is about to go is settled: nothing may join it or leave it.
pub(super) fn refuse_dying(world: &World, id: NodeId) -> ScriptResult<()> {
    match world.tree[id].is_dying {
        true => Err(ScriptError::new("that node is being destroyed; spawn a new one elsewhere")),
        false => Ok(()),
    }
}

/// Calls `onDestroy` while the whole family can still be read, then removes it.
fn destroy(call: &mut Call, top: NodeId) -> ScriptResult<()> {
    let tree = &mut call.world.tree;
    if top == tree.root() {
        return Err(ScriptError::new("the root node cannot be destroyed; use app.quit() to end"));
    } else if tree[top].is_dying {
        return Ok(());
    }
    let family: Vec<NodeId> = tree.family(top).collect();
    let untold: Vec<NodeId> = family
        .iter()
        .copied()
        .filter(|&id| !std::mem::replace(&mut tree[id].is_dying, true))
        .collect();

    // An `onDestroy` may destroy an ancestor, and with it all of these.
    for id in untold {
        let script = call.world.tree.get(id).and_then(|node| node.script.as_ref());
        if let Some(on_destroy) = script.and_then(|script| script.function("onDestroy")) {
            call.invoke(&on_destroy, id);
        }
    }
    for id in family.into_iter().rev() {
        call.world.remove(id);
        call.retire(id);
    }
    Ok(())
}
