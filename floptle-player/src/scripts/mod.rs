//! Loads scripts, starts each node's copy, and does what they ask for between calls.

mod destroy;
mod modules;
pub(crate) mod packages;
pub(crate) mod tasks;
pub(crate) mod timers;

use std::collections::HashMap;

use floptle_fs::GamePath;
use floptle_luau::{Fault, FaultKind, Host, InstanceId, IntoScript, Location, ScriptId, mlua};
use floptle_sim::timers::ScriptValue;

pub(crate) use destroy::destroy;
pub(crate) use modules::ProjectModules;
pub use modules::{ModuleFiles, module_path};

use crate::world::{Message, Params, RunningScript, WantedScript, World};

/// A `start` may spawn a script whose `start` spawns another, and a message may be answered. Past
/// this, the rest waits.
const MAX_GENERATIONS: usize = 64;

#[derive(Clone, Default)]
pub(crate) struct Scripts {
    /// A script that cannot be read has a fault with no place, to be given its spawner's.
    loaded: HashMap<GamePath, Result<ScriptId, Box<Fault>>>,
    /// Whether some script has not got through its top level and `start`, so that an edit should run those again.
    pub(crate) has_false_start: bool,
}

impl Scripts {
    /// Does what scripts asked for while they were running. Returns whether every script started.
    pub(crate) fn settle(&mut self, host: &mut Host<World>) -> bool {
        let mut went_well = true;
        for _ in 0..MAX_GENERATIONS {
            let wanted = std::mem::take(&mut host.world_mut().pending.scripts);
            if wanted.is_empty() && !deliver(host) && !tasks::run_deferred(host) {
                break;
            }
            for script in wanted {
                went_well &= self.start(host, script);
            }
        }
        self.has_false_start |= !went_well;
        remove_finished(host);
        for fault in std::mem::take(&mut host.world_mut().pending.faults) {
            host.report(fault);
        }
        went_well
    }

    /// Destroys the scene if another has been asked for, and leaves that one waiting to start.
    pub(crate) fn switch_scene(&mut self, host: &mut Host<World>) -> bool {
        let Some(next) = host.world_mut().pending.scene.take() else { return false };
        destroy(host, next.node);
        // An `onDestroy` may have spawned something, or asked for yet another scene.
        let state = &mut host.world_mut().state;
        state.free_camera_from(next.node);
        for late in state.tops().flat_map(|top| state.tree.children(top)).collect::<Vec<_>>() {
            destroy(host, late);
        }
        // What those spawned in their turn has no script yet, and so nothing to be told.
        let state = &host.world().state;
        let all = state.tops().flat_map(|top| state.tree.family(top));
        let last: Vec<_> = all.filter(|id| ![state.root(), state.camera()].contains(id)).collect();
        for id in last.into_iter().rev() {
            host.world_mut().remove_family(id);
            host.retire(id);
        }
        host.world_mut().pending.scene = None;
        host.world_mut().begin_scene();
        remove_finished(host);
        for script in std::mem::take(&mut host.world_mut().pending.unloaded) {
            host.unload(script);
        }
        let pending = &mut host.world_mut().pending;
        pending.scripts = vec![pending.last_scene.insert(next).clone()];
        true
    }

    /// Asks for the present scene again, from scripts read afresh.
    pub(crate) fn restart(&mut self, host: &mut Host<World>) {
        self.has_false_start = false;
        // The old scene's `onDestroy` has yet to run.
        let old = self.loaded.drain().filter_map(|(_, script)| script.ok());
        host.world_mut().pending.unloaded.extend(old);
        host.forget_modules();
        let pending = &mut host.world_mut().pending;
        pending.scene = pending.last_scene.clone();
    }

    fn start(&mut self, host: &mut Host<World>, wanted: WantedScript) -> bool {
        let WantedScript { node, path, params, asked_at } = wanted;
        if host.world().state.tree.get(node).is_none() {
            return true;
        }
        if crate::SceneFile::is_at(&path) {
            return open_scene(host, WantedScript { node, path, params, asked_at });
        }
        let script =
            match self.loaded.entry(path.clone()).or_insert_with_key(|path| load(host, path)) {
                Ok(script) => *script,
                Err(fault) => {
                    let unplaced = || Fault::new(fault.kind, asked_at, fault.message.clone());
                    host.report(if fault.file.is_empty() { unplaced() } else { (**fault).clone() });
                    return false;
                }
            };
        let Some(instance) = host.add_instance(script, node) else { return false };
        // Its top level may have destroyed the node.
        let globals =
            host.globals(instance).filter(|_| host.world().state.tree.get(node).is_some());
        match globals.map(|globals| host.world_mut().pin(globals)) {
            Some(Ok(globals)) => {
                let script = RunningScript { instance, globals, has_ended: false };
                host.world_mut().scripts.insert(node, script);
                call(host, instance, "start", params)
            }
            _ => {
                host.remove_instance(instance);
                true
            }
        }
    }
}

/// What `scene.switch` was given goes to the script of the scene's top, in place of its own.
fn open_scene(
    host: &mut Host<World>,
    WantedScript { node, path, params, asked_at }: WantedScript,
) -> bool {
    let world = host.world_mut();
    let placed = world.place_scene(node, &path);
    if let Some(own) =
        (!matches!(params, Params::Nil)).then(|| world.take_script_back(node)).flatten()
    {
        world.give_script(WantedScript { params, ..own });
    }
    match placed {
        Ok(graphics) => {
            graphics.is_none_or(|options| call_library(host, ["graphics", "set"], options))
        }
        Err(error) => {
            host.report(Fault::new(FaultKind::Load, asked_at, error.to_string()));
            false
        }
    }
}

/// Calls a function of the script API. Gives false if that failed.
pub(crate) fn call_library(
    host: &mut Host<World>,
    [library, name]: [&str; 2],
    argument: floptle_luau::Data,
) -> bool {
    let function = host.lua().globals().get::<mlua::Table>(library).and_then(|it| it.get(name));
    function.is_ok_and(|function| host.call_function(&function, argument))
}

fn load(host: &mut Host<World>, path: &GamePath) -> Result<ScriptId, Box<Fault>> {
    let unreadable = |error: floptle_fs::Error| {
        Box::new(Fault::new(FaultKind::Load, Location::default(), error.to_string()))
    };
    let code = host.world().assets.script(path).map_err(unreadable)?;
    host.load(path.as_str(), code)
}

fn call(host: &mut Host<World>, instance: InstanceId, name: &str, argument: Params) -> bool {
    match argument {
        Params::Nil => host.call(instance, name, mlua::Nil),
        Params::Number(number) => host.call(instance, name, number),
        Params::Kept(value) => host.call(instance, name, host.world().kept::<mlua::Value>(value)),
        Params::Data(data) => host.call(instance, name, std::rc::Rc::unwrap_or_clone(data)),
        Params::Node(other) => host.call(instance, name, other),
    }
}

/// Calls a function that the world has kept. Gives false if that failed.
pub(crate) fn call_kept(
    host: &mut Host<World>,
    function: ScriptValue,
    arguments: impl IntoScript,
) -> bool {
    host.world().kept(function).is_some_and(|function| host.call_function(&function, arguments))
}

/// Makes the callbacks and messages that are waiting, and returns whether there were any.
fn deliver(host: &mut Host<World>) -> bool {
    host.world_mut().take_notices();
    let pending = &mut host.world_mut().pending;
    let (calls, messages) =
        (std::mem::take(&mut pending.calls), std::mem::take(&mut pending.messages));
    let had_any = !calls.is_empty() || !messages.is_empty();
    for (callback, node) in calls {
        if host.world().state.tree.get(node).is_some() {
            call_kept(host, callback, node);
        }
    }
    for Message { node, name, argument } in messages {
        let World { state, scripts, .. } = host.world_mut();
        let Some(script) = scripts.get(node) else { continue };
        if let Params::Node(other) = argument
            && !(state.tree.get(other).is_some()
                && (name == "onJointBreak"
                    || state.touching().note(node, other, name == "onTouch")))
        {
            continue;
        }
        let instance = script.instance;
        call(host, instance, &name, argument);
    }
    had_any
}

fn remove_finished(host: &mut Host<World>) {
    for instance in std::mem::take(&mut host.world_mut().pending.finished) {
        host.remove_instance(instance);
    }
}

/// Whether a script could run in a later tick.
pub(crate) fn any_alive(host: &Host<World>) -> bool {
    let world @ World { state, pending, page, online, saves, scripts, animations, .. } =
        host.world();
    let callbacks: &[&str] = match state.has_physics() {
        true => {
            &["update", "lateUpdate", "drawUi", "onTouch", "onLeave", "onJointBreak", "onArrive"]
        }
        false => &["update", "lateUpdate", "drawUi"],
    };
    !state.timers.is_empty()
        || pending.has_work()
        || tasks::any_waiting(world)
        || world.streams.is_busy()
        || page.is_listening()
        || online.is_listening()
        || saves.is_listening()
        || state.animated().iter().any(|&id| animations.has_callback(id))
        || scripts.iter().any(|(id, script)| {
            host.is_running(script.instance)
                && callbacks.iter().any(|name| world.callback(id, name).is_some())
        })
}
