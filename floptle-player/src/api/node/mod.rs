//! `Node`: its family, name and look here, and its other sides in a file each.

mod animation;
mod attachments;
mod place;
mod surfaces;

use floptle_luau::{Destroyed, Finite, Object, ScriptError, ScriptResult, Value};
use slotmap::{Key, KeyData};

use super::arguments::{Rgba, Srgb};
use super::{Call, Class, physics, timers};
use crate::scripts;
use crate::world::{Message, Motion, Node, NodeId, Params, World};

const MAX_MESSAGES_A_TICK: usize = 250_000;

type Setter = fn(&mut Call, NodeId, Value) -> ScriptResult<()>;

/// What a node can be given: its option in `scene.spawn`, and the method that changes it later.
pub(super) const PARTS: [(&str, &str, Setter); 9] = [
    ("mesh", "setMesh", surfaces::mesh),
    ("material", "setMaterial", surfaces::material),
    ("hidden", "setHidden", surfaces::hidden),
    ("light", "setLight", attachments::light),
    ("particles", "setParticles", attachments::particles),
    ("solid", "setSolid", attachments::solid),
    ("sprite", "setSprite", attachments::sprite),
    ("spriteLight", "setSpriteLight", attachments::sprite_light),
    ("body", "setBody", physics::body),
];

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
    let mut class = Class::new()
        .label(|world, id| Some(format!("Node {:?}", world.tree.get(id)?.name)))
        .liveness("alive")
        .method("setTile", attachments::set_tile);
    for (_, method, set) in PARTS {
        class = class.method(method, move |call, id| {
            call.arg("options").and_then(|value| set(call, id, value))
        });
    }
    let sides = [family, look, place::add_to, animation::add_to, timers::add_to, physics::add_to];
    sides.into_iter().fold(class, |class, add_to| add_to(class))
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
            world.watch_lineage(id);
            place::shift(world, id, Motion::jump)
        })
        .method("children", |call, id| Ok(call.world.tree.children(id).collect::<Vec<_>>()))
        .method("find", |call, id| call.arg("name").map(|name| find(call.world, id, name)))
        .method("hasTag", |call, id| call.arg("tag").map(|tag| call.world.tree[id].has_tag(tag)))
        .method("addTag", |call, id| {
            call.arg("tag").map(|tag| call.world.tree[id].set_tag(tag, true))
        })
        .method("removeTag", |call, id| {
            call.arg("tag").map(|tag| call.world.tree[id].set_tag(tag, false))
        })
        .method("send", |call, node| {
            let (name, argument) =
                (call.arg::<String>("name")?.into(), Params::Value(call.arg("value")?));
            let pending = &mut call.world.pending;
            pending.messages_sent += 1;
            if pending.messages_sent > MAX_MESSAGES_A_TICK {
                return Err(ScriptError::new(
                    "250,000 messages have been sent in one tick; do two scripts answer each other?",
                ));
            }
            pending.messages.push(Message { node, name, argument });
            Ok(())
        })
        .method("destroy", |call, id| {
            if id == call.world.tree.root() {
                return Err(ScriptError::new(
                    "the root node cannot be destroyed; use scene.switch",
                ));
            }
            scripts::destroy(call, id);
            Ok(())
        })
}

fn look(class: Class<NodeId>) -> Class<NodeId> {
    fn restyle(world: &mut World, id: NodeId, how: impl FnOnce(&mut Node)) -> ScriptResult<()> {
        how(world.restyling(id).ok_or(Destroyed)?);
        Ok(())
    }
    class
        .get_direct("visible", |world, id| Some(world.tree.get(id)?.is_visible))
        .set("visible", |world, id, shown| restyle(world, id, |node| node.is_visible = shown))
        .get_direct("color", |world, id| Some(world.tree.get(id)?.color))
        .set("color", |world, id, Srgb(color)| restyle(world, id, |node| node.color = color))
        .get_direct("opacity", |world, id| Some(world.tree.get(id)?.opacity))
        .set("opacity", |world, id, Finite(opacity)| {
            restyle(world, id, |node| node.opacity = opacity.clamp(0.0, 1.0))
        })
        .get_direct("shadow", |world, id| Some(world.tree.get(id)?.casts_shadow))
        .set("shadow", |world, id, casts| restyle(world, id, |node| node.casts_shadow = casts))
        .method("setOutline", |call, id| {
            let value: Value = call.arg("color")?;
            let color =
                if value.read() == Ok(false) { None } else { value.read::<Option<Rgba>>()? };
            restyle(call.world, id, |node| node.rare_mut().outline = color.map(|color| color.0))
        })
}

/// The first node of this name inside `top`.
pub(super) fn find(world: &World, top: NodeId, name: &str) -> Option<NodeId> {
    world.tree.family(top).skip(1).find(|&id| &*world.tree[id].name == name)
}

/// While `onDestroy` runs, what is about to go is settled: nothing may join it or leave it.
pub(super) fn refuse_dying(world: &World, id: NodeId) -> ScriptResult<()> {
    // What is put in the root as its scene ends is destroyed with the rest.
    match world.tree[id].is_dying && id != world.tree.root() {
        true => Err(ScriptError::new("that node is being destroyed; spawn a new one elsewhere")),
        false => Ok(()),
    }
}
