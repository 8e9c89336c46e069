use floptle_luau::{Options, ScriptError, ScriptResult};
use floptle_render::Shape;
use glam::DVec3;

use super::arguments::{Path, Srgb};
use super::options::OptionsExt;
use super::quat::Quat;
use super::{Call, Library, node};
use crate::FileKind;
use crate::world::{NodeId, Params, WantedModel, WantedScript};

const SHAPES: &[(&str, Option<Shape>)] = &[
    ("box", Some(Shape::Box)),
    ("sphere", Some(Shape::Sphere)),
    ("plane", Some(Shape::Plane)),
    ("cylinder", Some(Shape::Cylinder)),
];

const KEYS: &[&str] = &[
    "model",
    "level",
    "shape",
    "loaded",
    "script",
    "params",
    "name",
    "tags",
    "parent",
    "pos",
    "angles",
    "rotation",
    "scale",
    "color",
    "mesh",
    "material",
    "hidden",
    "light",
    "particles",
    "solid",
    "sprite",
    "spriteLight",
    "body",
];

pub(super) fn library() -> Library {
    Library::new("scene")
        .function("spawn", spawn)
        .function("root", |call| Ok(call.world.tree.root()))
        .function("find", |call| {
            let name = call.arg("name")?;
            Ok(node::find(call.world, call.world.tree.root(), name))
        })
        .function("tagged", |call| {
            let (tag, tree) = (call.arg("tag")?, &call.world.tree);
            Ok(tree.family(tree.root()).filter(|&id| tree[id].has_tag(tag)).collect::<Vec<_>>())
        })
        .function("switch", |call| {
            let path = call.arg::<Path>("script")?.of_kind(FileKind::Script)?;
            call.world.assets.files.open(&path)?;
            let (params, node) = (Params::Value(call.arg("params")?), call.world.tree.root());
            call.world.pending.scene =
                Some(WantedScript { node, path, params, asked_at: call.location() });
            Ok(())
        })
}

fn spawn(call: &mut Call) -> ScriptResult<NodeId> {
    let options = call.options(KEYS)?;
    let parent = options.or("parent", call.world.tree.root())?;
    node::refuse_dying(call.world, parent)?;
    let id = call.world.spawn(options.or("name", "")?, parent)?;
    // A mistake leaves no half-made node behind.
    furnish(call, id, &options).inspect_err(|_| call.world.discard(id))?;
    Ok(id)
}

fn furnish(call: &mut Call, id: NodeId, options: &Options) -> ScriptResult<()> {
    let file =
        |key, kind| options.get::<Option<Path>>(key)?.map(|path| path.of_kind(kind)).transpose();
    let (model, level) = (file("model", FileKind::Model)?, file("level", FileKind::Model)?);
    let (script, params) =
        (file("script", FileKind::Script)?, Params::Value(options.get("params")?));
    if ["model", "level", "shape", "mesh"].iter().filter(|key| options.given(key).is_some()).count()
        > 1
    {
        return Err(ScriptError::new("give only one of model, level, shape and mesh"));
    }

    let (tick, pos) = (call.world.tick, options.or("pos", DVec3::ZERO)?);
    call.check_position(id, pos);
    let node = &mut call.world.tree[id];
    node.motion.set_pos(pos, tick);
    node.motion.set_scale(options.or("scale", DVec3::ONE)?, tick);
    options
        .get::<Option<Quat>>("rotation")?
        .inspect(|rotation| node.motion.set_rotation(rotation.0, tick));
    options.get::<Option<DVec3>>("angles")?.inspect(|&angles| node.motion.set_angles(angles, tick));
    node.color = options.or("color", Srgb(node.color))?.0;
    options.or("tags", Vec::<String>::new())?.iter().for_each(|tag| node.set_tag(tag, true));

    let asked_at = call.location();
    if let Some(shape) = options.choice("shape", SHAPES, None)? {
        call.world.give_shape(id, shape);
    }
    let (is_level, loaded) = (level.is_some(), options.get("loaded")?);
    if let Some(path) = model.or(level) {
        call.world.give_model(
            &path,
            WantedModel { node: id, is_level, loaded, asked_at: asked_at.clone(), hidden_at: None },
        );
    }
    for (key, _, set) in node::PARTS {
        if let Some(value) = options.given(key) {
            set(call, id, value).map_err(|error| error.within(key))?;
        }
    }
    call.world.pending.scripts.extend(script.map(|path| WantedScript {
        node: id,
        path,
        params,
        asked_at,
    }));
    Ok(())
}
