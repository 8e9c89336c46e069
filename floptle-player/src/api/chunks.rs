//! A node's stream of chunks, and `assets.release`.

use std::collections::BTreeMap;
use std::hint::black_box;

use floptle_fs::GamePath;
use floptle_luau::mlua::Function;
use floptle_luau::{ScriptError, ScriptResult, Value};

use super::arguments::Path;
use super::options::OptionsExt;
use super::{Call, Class, Library, node};
use crate::FileKind;
use crate::streams::{Cell, Focus, Plan};
use crate::world::{NodeId, World};

static FLOPTLE_PART_CHUNKS: Option<&ChunksPart> =
    Some(&ChunksPart { add_members, add_release: |assets| assets.function("release", release) });

struct ChunksPart {
    add_members: fn(Class<NodeId>) -> Class<NodeId>,
    add_release: fn(Library) -> Library,
}

/// The most chunks in a radius, which makes about 13,000 in all.
const LONGEST_REACH: f64 = 64.0;

const KEYS: [&str; 9] =
    ["size", "radius", "around", "level", "inPlace", "script", "load", "unload", "perTick"];

pub(super) fn add_to(class: Class<NodeId>) -> Class<NodeId> {
    let Some(part) = black_box(&FLOPTLE_PART_CHUNKS) else { return class };
    (part.add_members)(class)
}

pub(super) fn add_release(assets: Library) -> Library {
    let Some(part) = black_box(&FLOPTLE_PART_CHUNKS) else { return assets };
    (part.add_release)(assets)
}

fn add_members(class: Class<NodeId>) -> Class<NodeId> {
    class
        .method("stream", stream)
        .method("chunk", |call, id| {
            let (cell, World { streams, state, .. }) =
                ([call.arg("x")?, call.arg("z")?], &*call.world);
            let chunk = streams.of(id).and_then(|stream| stream.chunk(cell));
            Ok(chunk.filter(|&chunk| state.tree.get(chunk).is_some()))
        })
        .get("streamed", |world, id| Ok(world.streams.of(id).map_or(1.0, |it| it.progress(world))))
}

fn release(call: &mut Call) -> ScriptResult<()> {
    let paths: Vec<Path> = call.arg("paths")?;
    paths.iter().for_each(|Path(path)| call.world.assets.release(path));
    Ok(())
}

fn stream(call: &mut Call, id: NodeId) -> ScriptResult<()> {
    node::refuse_dying(call.world, id)?;
    let old = call.world.streams.of(id).map(|stream| stream.plan.clone());
    let Some(options) = call.arg::<Value>("options")?.switch(&KEYS)? else {
        old.into_iter().for_each(|old| call.world.streams.set(id, Plan { radius: None, ..old }));
        return Ok(());
    };
    let needed = |key| ScriptError::new(format_args!("a stream needs a `{key}`, in metres"));
    let size = options.maybe_number("size", 0.01..=1e6)?;
    let mut plan = match old {
        Some(old) => old,
        None => Plan {
            size: size.ok_or_else(|| needed("size"))?,
            radius: None,
            around: Focus::Node(call.world.state.camera()),
            per_tick: 1,
            levels: None,
            is_in_place: false,
            script: None,
            load: None,
            unload: None,
            asked_at: call.location(),
        },
    };
    if size.is_some_and(|size| size != plan.size) {
        return Err(ScriptError::new("a stream's `size` cannot change; stream from another node"));
    }
    let radius = options.maybe_number("radius", 0.0..=plan.size * LONGEST_REACH)?;
    plan.radius = Some(radius.or(plan.radius).ok_or_else(|| needed("radius"))?);
    if let Some(around) = options.given("around") {
        plan.around = match around.read() {
            Ok(point) => Focus::Point(point),
            Err(_) => Focus::Node(options.get("around")?),
        };
    }
    plan.per_tick = options.number("perTick", 1.0..=256.0, plan.per_tick as f64)? as usize;
    plan.is_in_place = options.or("inPlace", plan.is_in_place)?;
    if let Some(Path(pattern)) = options.get("level")? {
        let levels = levels(call.world, pattern).map_err(|error| error.within("option `level`"))?;
        plan.levels = Some(levels.into());
    }
    if let Some(script) = options.get::<Option<Path>>("script")? {
        plan.script = Some(script.of_kind(FileKind::Script)?);
    }
    for (key, callback) in [("load", &mut plan.load), ("unload", &mut plan.unload)] {
        *callback = call.world.keep_any(options.get::<Option<Function>>(key)?)?.or(*callback);
    }
    call.world.streams.set(id, plan);
    Ok(())
}

/// The game's files that fit a pattern such as `chunks/%d_%d.glb`, by the x and z in their names.
fn levels(world: &World, pattern: GamePath) -> ScriptResult<BTreeMap<Cell, GamePath>> {
    let pattern = world.assets.require(FileKind::Model, pattern)?;
    let parts: Vec<_> = pattern.as_str().split("%d").collect();
    let &[before, between, after] = &parts[..] else {
        return Err(ScriptError::new("it needs %d twice, for x and z, as in \"chunks/%d_%d.glb\""));
    };
    let cell_of = |path: &GamePath| {
        let both = path.as_str().strip_prefix(before)?.strip_suffix(after)?;
        // The first character may be a minus sign, and so may what lies between.
        let (x, rest) = both.split_at(1 + both.get(1..)?.find(between)?);
        Some([x.parse().ok()?, rest[between.len()..].parse().ok()?])
    };
    let mut levels = BTreeMap::new();
    levels
        .extend(world.assets.files.list()?.into_iter().filter_map(|it| Some((cell_of(&it)?, it))));
    match levels.is_empty() {
        true => Err(ScriptError::new(format_args!("no file fits {pattern}"))),
        false => Ok(levels),
    }
}
