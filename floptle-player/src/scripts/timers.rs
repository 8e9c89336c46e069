//! Runs the timers, tasks and tweens that are due.

use floptle_luau::mlua::{Function, Table, Value};
use floptle_luau::{Host, SetupError};
use floptle_sim::timers::{Action, ScriptValue, Timer, TimerId, Tween};

use super::call_kept;
use crate::world::{NodeId, World};

pub(crate) struct TimerRunner {
    tasks: Table,
    resume: Function,
}

impl TimerRunner {
    pub(crate) fn new(host: &mut Host<World>) -> Result<Self, SetupError> {
        let tasks: Table = host.lua().load(crate::chunks::TASKS).set_name("=tasks").eval()?;
        host.set_global("wait", tasks.get::<Function>("wait")?)?;
        Ok(Self { resume: tasks.get("resume")?, tasks })
    }

    pub(crate) fn run(&self, host: &mut Host<World>) {
        for id in host.world_mut().state.due_timers() {
            let due = self.run_one(host, id);
            let timers = &mut host.world_mut().state.timers;
            match due {
                Some(due) => timers.postpone(id, due),
                None => timers.cancel(id),
            }
        }
    }

    /// Gives when it is next due, unless it has ended.
    fn run_one(&self, host: &mut Host<World>, id: TimerId) -> Option<f64> {
        let state = &host.world().state;
        // An earlier one may have cancelled it, or destroyed its node.
        let &Timer { owner, due, ref action } = state.timers.get(id)?;
        state.tree.get(owner)?;
        let now = state.time.now;
        match action.clone() {
            Action::Once(callback) => {
                host.world_mut().state.timers.cancel(id);
                call_kept(host, callback, owner);
                None
            }
            // One that fails is not tried again, so a breach of a limit cannot come back each period.
            Action::Every(period, callback) => {
                call_kept(host, callback, owner).then_some((due + period).max(now))
            }
            Action::Resume(_, body) if host.is_stopped(&host.world().kept(body)?) => None,
            Action::Resume(task, _) => self.resume(host, task, owner).map(|delay| now + delay),
            Action::Tween(tween) => advance(host, id, &tween, owner).then_some(now),
        }
    }

    fn resume(&self, host: &mut Host<World>, task: ScriptValue, owner: NodeId) -> Option<f64> {
        let task: Value = host.world().kept(task)?;
        let went_well = host.call_function(&self.resume, (task, owner));
        self.tasks.raw_get::<Option<f64>>("delay").ok().flatten().filter(|_| went_well)
    }
}

/// Lets go of the handles of the timers that have ended.
pub(crate) fn release_ended(host: &mut Host<World>) {
    for id in host.world_mut().state.timers.take_ended() {
        host.release(id);
    }
}

/// Returns whether there is more of it.
fn advance(host: &mut Host<World>, id: TimerId, tween: &Tween, owner: NodeId) -> bool {
    let (eased, has_ended) = host.world_mut().state.advance_tween(id, owner, tween);
    let went_well = tween.step.is_none_or(|step| call_kept(host, step, eased));
    if has_ended && host.world().state.timers.get(id).is_some() {
        host.world_mut().pending.calls.extend(tween.done.map(|done| (done, owner)));
    }
    went_well && !has_ended
}
