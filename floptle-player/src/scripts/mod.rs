//! Loads scripts, starts each node's copy, and does what they ask for between calls.

mod destroy;
mod modules;
pub(crate) mod timers;

use std::collections::HashMap;

use floptle_fs::GamePath;
use floptle_luau::{Fault, FaultKind, Host, InstanceId, Location, ScriptId};

pub(crate) use destroy::destroy;
pub(crate) use modules::ProjectModules;
pub use modules::module_path;
pub(crate) use timers::TimerRunner;

use crate::world::{Message, Params, RunningScript, WantedScript, World};

/// A `start` may spawn a script whose `start` spawns another, and a message may be answered. Past
/// this, the rest waits.
const MAX_GENERATIONS: usize = 64;

#[derive(Default)]
pub(crate) struct Scripts {
    /// A script that cannot be read has a fault with no place, to be given its spawner's.
    loaded: HashMap<GamePath, Result<ScriptId, Box<Fault>>>,
    /// The root's script.
    scene: Option<WantedScript>,
}

impl Scripts {
    /// Does what scripts asked for while they were running. Returns whether every script started.
    pub(crate) fn settle(&mut self, host: &mut Host<World>) -> bool {
        let mut went_well = true;
        for _ in 0..MAX_GENERATIONS {
            let wanted = std::mem::take(&mut host.world_mut().pending.scripts);
            if wanted.is_empty() && !deliver(host) {
                break;
            }
            for script in wanted {
                went_well &= self.start(host, script);
            }
        }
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
        for late in host.world().tree.children(next.node).collect::<Vec<_>>() {
            destroy(host, late);
        }
        host.world_mut().pending.scene = None;
        host.world_mut().begin_scene();
        remove_finished(host);
        host.world_mut().pending.scripts = vec![self.scene.insert(next).clone()];
        true
    }

    pub(crate) fn scene(&self) -> Option<&GamePath> {
        self.scene.as_ref().map(|scene| &scene.path)
    }

    /// Asks for the present scene again, from scripts read afresh.
    pub(crate) fn restart(&mut self, host: &mut Host<World>) {
        self.loaded.clear();
        host.forget_modules();
        host.world_mut().pending.scene = self.scene.clone();
    }

    fn start(&mut self, host: &mut Host<World>, wanted: WantedScript) -> bool {
        let WantedScript { node, path, params, asked_at } = wanted;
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
                node.script = Some(Box::new(RunningScript { instance, globals, has_ended: false }));
                call(host, instance, "start", params)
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
    let code = host.world().assets.script(path).map_err(unreadable)?;
    host.load(path.as_str(), code)
}

fn call(host: &mut Host<World>, instance: InstanceId, name: &str, argument: Params) -> bool {
    match argument {
        Params::Value(value) => host.call(instance, name, value),
        Params::Data(data) => host.call(instance, name, data),
        Params::Node(other) => host.call(instance, name, other),
    }
}

/// Makes the callbacks and messages that are waiting, and returns whether there were any.
fn deliver(host: &mut Host<World>) -> bool {
    let pending = &mut host.world_mut().pending;
    let (calls, messages) =
        (std::mem::take(&mut pending.calls), std::mem::take(&mut pending.messages));
    let had_any = !calls.is_empty() || !messages.is_empty();
    for (callback, node) in calls {
        if host.world().tree.get(node).is_some() {
            host.call_function(&callback, node);
        }
    }
    for Message { node, name, argument } in messages {
        let World { tree, physics, .. } = host.world_mut();
        let Some(script) = tree.get(node).and_then(|node| node.script.as_ref()) else { continue };
        if let Params::Node(other) = argument
            && !(tree.get(other).is_some() && physics.touching.note(node, other, name == "onTouch"))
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
    let World { tree, timers, pending, animations, physics, page, online, .. } = host.world();
    let callbacks: &[&str] = match physics.running() {
        Some(_) => &["update", "lateUpdate", "drawUi", "onTouch", "onLeave"],
        None => &["update", "lateUpdate", "drawUi"],
    };
    let mut scripts = tree.family(tree.root()).filter_map(|id| tree[id].script.as_ref());
    let mut animated = animations.running.iter().filter_map(|&id| tree.get(id)?.rare.as_ref());
    !timers.all.is_empty()
        || pending.has_work()
        || page.is_listening()
        || host.world().saves.is_listening()
        || online.is_listening()
        || animated.any(|rare| rare.on_clip_end.is_some())
        || scripts.any(|script| {
            host.is_running(script.instance)
                && callbacks.iter().any(|name| script.function(name).is_some())
        })
}
