//! Runs the timers, tasks and tweens that are due.

use floptle_luau::Host;
use floptle_luau::mlua::Value;
use floptle_sim::timers::{Action, Timer, TimerId, Tween};

use super::{call_kept, tasks};
use crate::world::{NodeId, World};

pub(crate) fn run(host: &mut Host<World>) {
    for id in host.world_mut().state.due_timers() {
        let due = run_one(host, id);
        let timers = &mut host.world_mut().state.timers;
        match due {
            Some(due) => timers.postpone(id, due),
            None => timers.cancel(id),
        }
    }
    tasks::run_sleeping(host);
}

/// Gives when it is next due, unless it has ended.
fn run_one(host: &mut Host<World>, id: TimerId) -> Option<f64> {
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
        Action::Resume(task) => {
            let task: Value = host.world().kept(task)?;
            tasks::run_owned(host, (task, id, owner)).map(|delay| now + delay)
        }
        Action::Tween(tween) => advance(host, id, &tween, owner).then_some(now),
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
