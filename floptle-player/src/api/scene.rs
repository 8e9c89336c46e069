use floptle_luau::{ScriptError, ScriptResult};
use floptle_render::Shape;
use glam::DVec3;

use super::arguments::{Path, Srgb, choose};
use super::{Call, Library, node};
use crate::FileKind;
use crate::world::{NodeId, WantedScript};

const SHAPES: &[(&str, Shape)] = &[
    ("box", Shape::Box),
    ("sphere", Shape::Sphere),
    ("plane", Shape::Plane),
    ("cylinder", Shape::Cylinder),
];

pub(super) fn library() -> Library {
    Library::new("scene")
        .function("spawn", spawn)
        .function("root", |call| Ok(call.world.tree.root()))
        .function("find", |call| {
            let name = call.arg("name")?;
            Ok(node::find(call.world, call.world.tree.root(), name))
        })
}

/// Reads every option before it changes anything, so that a mistake leaves no half-made node.
fn spawn(call: &mut Call) -> ScriptResult<NodeId> {
    let options = call.options(&[
        "model", "shape", "script", "name", "parent", "pos", "angles", "scale", "color",
    ])?;
    let file = |key, kind| options.get::<Option<Path>>(key)?.map(|p| p.of_kind(kind)).transpose();
    let (model, script) = (file("model", FileKind::Model)?, file("script", FileKind::Script)?);
    let shape = options.get::<Option<&str>>("shape")?;
    let shape = shape.map(|name| choose(name, "shape", SHAPES)).transpose()?;
    if model.is_some() && shape.is_some() {
        return Err(ScriptError::new("give a model or a shape, but not both"));
    }
    let name = options.get::<Option<&str>>("name")?.unwrap_or_default();
    let parent = options.get::<Option<NodeId>>("parent")?.unwrap_or(call.world.tree.root());
    let pos = options.get::<Option<DVec3>>("pos")?.unwrap_or_default();
    let angles = options.get::<Option<DVec3>>("angles")?;
    let scale = options.get::<Option<DVec3>>("scale")?.unwrap_or(DVec3::ONE);
    let color = options.get::<Option<Srgb>>("color")?;
    node::refuse_dying(call.world, parent)?;

    let asked_at = call.location();
    let world = &mut *call.world;
    let id = world.spawn(name, parent)?;
    let node = &mut world.tree[id];
    node.motion.set_pos(pos, world.tick);
    node.motion.set_scale(scale, world.tick);
    if let Some(angles) = angles {
        node.motion.set_angles(angles, world.tick);
    }
    node.color = color.map_or(node.color, |color| color.0);
    if let Some(shape) = shape {
        world.give_shape(id, shape);
    }
    if let Some(path) = model {
        world.give_model(id, path, &asked_at);
    }
    world.pending.scripts.extend(script.map(|path| WantedScript { node: id, path, asked_at }));
    call.check_position(id, pos);
    Ok(id)
}
