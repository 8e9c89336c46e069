//! Runs the timers, tasks and tweens that are due.

use floptle_luau::mlua::{Function, Table, Thread, Value};
use floptle_luau::{Host, SetupError};

use crate::world::timers::{Action, Timer, TimerId, Tween};
use crate::world::{NodeId, World};

pub(crate) struct TimerRunner {
    tasks: Table,
    resume: Function,
}

impl TimerRunner {
    pub(crate) fn new(host: &mut Host<World>) -> Result<Self, SetupError> {
        let tasks: Table = host.lua().load(include_str!("tasks.luau")).set_name("=tasks").eval()?;
        host.set_global("wait", tasks.get::<Function>("wait")?)?;
        Ok(Self { resume: tasks.get("resume")?, tasks })
    }

    pub(crate) fn run(&self, host: &mut Host<World>) {
        for id in host.world().due_timers() {
            let due = self.run_one(host, id);
            let timers = &mut host.world_mut().timers;
            match due {
                Some(due) => timers.all.get_mut(&id).into_iter().for_each(|timer| timer.due = due),
                None => timers.cancel(id),
            }
        }
    }

    /// Gives when it is next due, unless it has ended.
    fn run_one(&self, host: &mut Host<World>, id: TimerId) -> Option<f64> {
        let world = host.world();
        // An earlier one may have cancelled it, or destroyed its node.
        let &Timer { owner, due, ref action } = world.timers.all.get(&id)?;
        world.tree.get(owner)?;
        let now = world.time.now;
        match action.clone() {
            Action::Once(callback) => {
                host.world_mut().timers.cancel(id);
                host.call_function(&callback, owner);
                None
            }
            // One that fails is not tried again, so a timeout cannot come back each period.
            Action::Every(period, callback) => {
                host.call_function(&callback, owner).then_some((due + period).max(now))
            }
            Action::Resume(_, body) if host.is_stopped(&body) => None,
            Action::Resume(task, _) => self.resume(host, task, owner).map(|delay| now + delay),
            Action::Tween(tween) => advance(host, id, &tween, owner).then_some(now),
        }
    }

    fn resume(&self, host: &mut Host<World>, task: Thread, owner: NodeId) -> Option<f64> {
        let went_well = host.call_function(&self.resume, (Value::Thread(task), owner));
        self.tasks.raw_get::<Option<f64>>("delay").ok().flatten().filter(|_| went_well)
    }
}

/// Lets go of the handles of the timers that have ended.
pub(crate) fn release_ended(host: &mut Host<World>) {
    for id in std::mem::take(&mut host.world_mut().timers.ended) {
        host.release(id);
    }
}

/// Returns whether there is more of it.
fn advance(host: &mut Host<World>, id: TimerId, tween: &Tween, owner: NodeId) -> bool {
    let progress = tween.progress(host.world().time.now);
    let eased = if progress < 1.0 { (tween.ease)(progress) } else { 1.0 };
    for &(field, from, to) in &tween.tracks {
        let world = host.world_mut();
        if world.tree[owner].rare_mut().tweens[field as usize] == Some(id) {
            world.set_field(owner, field, from.lerp(to, eased));
        }
    }
    let went_well = tween.step.as_ref().is_none_or(|step| host.call_function(step, eased));
    if progress == 1.0 && host.world().timers.all.contains_key(&id) {
        host.world_mut().pending.calls.extend(tween.done.clone().map(|done| (done, owner)));
    }
    went_well && progress < 1.0
}
