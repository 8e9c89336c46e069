use std::sync::Arc;

use floptle_luau::mlua::Table;
use floptle_luau::{Data, Options, ScriptError, ScriptResult};
use floptle_sim::suggestion::choose;
use floptle_sim::{ComponentId, Schema, Value};

use super::arguments::Path;
use super::node::{self, components};
use super::options::OptionsExt;
use super::{Call, Library};
use crate::world::{NodeId, Params, SHAPES, WantedModel, WantedScript, values};
use crate::{FileKind, SceneFile};

/// Besides a node's own fields, and the components.
const KEYS: [&str; 9] =
    ["model", "level", "scene", "shape", "loaded", "script", "params", "parent", "attributes"];

pub(super) fn library() -> Library {
    Library::new("scene")
        .function("spawn", spawn)
        .function("root", |call| Ok(call.world.state.root()))
        .function("find", |call| {
            let (name, state) = (call.arg("name")?, &mut call.world.state);
            Ok(state.tops().find_map(|top| state.tree.find_named(top, name)))
        })
        .function("tagged", |call| {
            let (tag, state) = (call.arg("tag")?, &mut call.world.state);
            Ok(state.tops().flat_map(|top| state.tree.tagged(top, tag)).collect::<Vec<_>>())
        })
        .function("switch", |call| {
            let path: Path = call.arg("script")?;
            let path =
                if SceneFile::is_at(&path.0) { path.0 } else { path.of_kind(FileKind::Script)? };
            call.world.assets.files.open(&path)?;
            let (params, node) = (call.arg("params")?, call.world.state.root());
            let (params, asked_at) = (Params::of(call.world, params)?, call.location());
            call.world.pending.scene = Some(WantedScript { node, path, params, asked_at });
            Ok(())
        })
}

fn spawn(call: &mut Call) -> ScriptResult<NodeId> {
    let schema = Arc::clone(call.world.state.schema());
    let mut keys = components::names(&schema[ComponentId::NODE]);
    keys.extend(KEYS.into_iter().chain(schema.components().map(|(_, it)| it.name)));
    let options = call.options(&keys)?;
    let parent = options.or("parent", call.world.state.root())?;
    node::refuse_dying(call.world, parent)?;
    let id = call.world.state.spawn("", parent)?;
    // A mistake leaves no half-made node behind.
    apply_spawn_options(call, id, &options, &schema)
        .inspect_err(|_| call.world.remove_family(id))?;
    Ok(id)
}

fn apply_spawn_options(
    call: &mut Call,
    id: NodeId,
    options: &Options,
    schema: &Schema,
) -> ScriptResult<()> {
    let file = |key, kind| -> ScriptResult<_> {
        let path = options.get::<Option<Path>>(key)?;
        Ok(path.map(|Path(path)| call.world.assets.require(kind, path)).transpose()?)
    };
    let (model, level) = (file("model", FileKind::Model)?, file("level", FileKind::Model)?);
    let script = file("script", FileKind::Script)?;
    if ["model", "level", "scene", "shape", "mesh"]
        .iter()
        .filter_map(|key| options.given(key))
        .count()
        > 1
    {
        return Err(ScriptError::new("give only one of model, level, scene, shape and mesh"));
    }

    let own = components::read_all(call, &schema[ComponentId::NODE], options)?;
    let scene = options.get::<Option<Path>>("scene")?;
    if let Some(Path(path)) = &scene {
        // Its camera and its bodies need to know where it is.
        call.world.state.set(id, ComponentId::NODE, own.clone())?;
        place_scene(call, id, path, options)?;
    }
    call.world.state.set(id, ComponentId::NODE, own)?;
    call.check_position(id, call.world.state.tree[id].motion.get().pos);
    set_attributes(call, id, options.get("attributes")?)
        .map_err(|it| it.within("option `attributes`"))?;

    if let Some(name) = options.get::<Option<&str>>("shape")? {
        call.world.give_shape(id, name, choose(name, "shape", SHAPES).map_err(ScriptError::new)?);
    }
    let (is_level, loaded) = (level.is_some(), options.get("loaded")?);
    if let Some(loaded) = scene.and(options.get("loaded")?) {
        let loaded = call.world.keep_any(loaded)?;
        call.world.pending.calls.extend(loaded.map(|loaded| (loaded, id)));
    } else if let Some(path) = model.or(level) {
        let (loaded, asked_at) = (call.world.keep_any(loaded)?, call.location());
        call.world.give_model(id, WantedModel { path, is_level, loaded, asked_at });
    }
    for (component, description) in schema.components() {
        if let Some(given) = options.given(description.name) {
            components::set(call, id, component, given)
                .map_err(|it| it.within(description.name))?;
        }
    }
    if let Some(path) = script {
        let (params, asked_at) = (Params::of(call.world, options.get("params")?)?, call.location());
        call.world.give_script(WantedScript { node: id, path, params, asked_at });
    }
    Ok(())
}

/// A script in `options` takes the place of the scene's own, and `params` that of its own.
fn place_scene(
    call: &mut Call,
    id: NodeId,
    path: &floptle_fs::GamePath,
    options: &Options,
) -> ScriptResult<()> {
    if let Some(graphics) = call.world.place_scene(id, path)? {
        let set = call.lua().globals().get::<Table>("graphics")?.get("set")?;
        call.invoke(&set, graphics);
    }
    if options.given("script").is_some() {
        call.world.take_script_back(id);
    } else if options.given("params").is_some()
        && let Some(mut wanted) = call.world.take_script_back(id)
    {
        wanted.params = Params::of(call.world, options.get("params")?)?;
        call.world.give_script(wanted);
    }
    Ok(())
}

fn set_attributes(call: &mut Call, id: NodeId, given: Data) -> ScriptResult<()> {
    let unnamed = || ScriptError::new("expected a table of names and values");
    match values::from_data(given)? {
        Value::Table(entries) => entries.into_iter().try_for_each(|(name, value)| {
            let Value::Text(name) = name else { return Err(unnamed()) };
            call.world.state.tree[id].set_attribute(&name, value);
            Ok(())
        }),
        Value::List(items) if items.is_empty() => Ok(()),
        Value::Nil => Ok(()),
        _ => Err(unnamed()),
    }
}
