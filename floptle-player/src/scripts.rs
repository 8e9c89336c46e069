//! Loads scripts, starts each node's copy, and serves `require`.

use std::collections::HashMap;

use floptle_fs::GamePath;
use floptle_luau::{
    Code, Fault, FaultKind, Host, Location, Modules, ScriptError, ScriptId, ScriptResult,
};

use crate::FileKind;
use crate::world::{RunningScript, WantedScript, World};

/// A `start` may spawn a script whose `start` spawns another. Past this, the rest waits a tick.
const MAX_GENERATIONS: usize = 64;

#[derive(Default)]
pub(crate) struct Scripts {
    /// A script that cannot be read has a fault with no place, to be given its spawner's.
    loaded: HashMap<GamePath, Result<ScriptId, Box<Fault>>>,
}

impl Scripts {
    /// Does what scripts asked for while they were running. Returns whether all of it went well.
    pub(crate) fn settle(&mut self, host: &mut Host<World>) -> bool {
        let mut went_well = true;
        for _ in 0..MAX_GENERATIONS {
            let wanted = std::mem::take(&mut host.world_mut().pending.scripts);
            if wanted.is_empty() {
                break;
            }
            for script in wanted {
                went_well &= self.start(host, script);
            }
        }
        for instance in std::mem::take(&mut host.world_mut().pending.finished) {
            host.remove_instance(instance);
        }
        for fault in std::mem::take(&mut host.world_mut().pending.faults) {
            host.report(fault);
        }
        went_well
    }

    fn start(&mut self, host: &mut Host<World>, wanted: WantedScript) -> bool {
        let WantedScript { node, path, asked_at } = wanted;
        if host.world().tree.get(node).is_none() {
            return true;
        }
        let script = match self.loaded.entry(path).or_insert_with_key(|path| load(host, path)) {
            Ok(script) => *script,
            Err(fault) => {
                let unplaced = || Fault::new(fault.kind, asked_at, fault.message.clone());
                host.report(if fault.file.is_empty() { unplaced() } else { (**fault).clone() });
                return false;
            }
        };
        let Some(instance) = host.add_instance(script, node) else { return false };
        let globals = host.globals(instance);
        // Its top level may have destroyed the node.
        match (host.world_mut().tree.get_mut(node), globals) {
            (Some(node), Some(globals)) => {
                node.script = Some(Box::new(RunningScript { instance, globals }));
                host.call(instance, "start", ())
            }
            _ => {
                host.remove_instance(instance);
                true
            }
        }
    }
}

fn load(host: &mut Host<World>, path: &GamePath) -> Result<ScriptId, Box<Fault>> {
    let unreadable = |error: floptle_fs::Error| {
        Box::new(Fault::new(FaultKind::Load, Location::default(), error.to_string()))
    };
    let source = host.world().assets.files.read(path).map_err(unreadable)?;
    host.load(path.as_str(), Code::Source(source))
}

/// Whether any script would do something in another tick.
pub(crate) fn any_updates(host: &Host<World>) -> bool {
    let tree = &host.world().tree;
    let mut scripts = tree.family(tree.root()).filter_map(|id| tree[id].script.as_ref());
    scripts.any(|script| {
        let has_callback = ["update", "lateUpdate"].iter().any(|f| script.function(f).is_some());
        has_callback && host.is_running(script.instance)
    })
}

/// `require("lib/util")` is from the project's folder, and `require("./util")` from the script's.
pub(crate) struct ProjectModules;

impl Modules<World> for ProjectModules {
    fn resolve(&self, _: &mut World, from: &str, request: &str) -> ScriptResult<String> {
        let path: GamePath = match request.starts_with('.') {
            true => from.parse::<GamePath>()?.sibling(request)?,
            false => request.parse()?,
        };
        let extension = if FileKind::of(&path) == FileKind::Script { "" } else { ".luau" };
        Ok(format!("{path}{extension}"))
    }

    fn read(&self, world: &mut World, file: &str) -> ScriptResult<Code> {
        world.assets.files.read(&file.parse()?).map(Code::Source).map_err(ScriptError::from)
    }
}
