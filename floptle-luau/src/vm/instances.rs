//! The loaded scripts, the copies of them that are running, and calls to those in a batch.

use std::any::Any;

use super::invoke::{call_to, file_of};
use super::limits::Breach;
use super::loader::load_fault;
use super::push::Push;
use super::report::Failure;
use super::sys::*;
use super::{Frame, IntoScript, Machine, Vm, luau};
use crate::shared::Shared;
use crate::{Code, Fault, FaultKind};

/// A script that a [`Host`](crate::Host) has loaded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScriptId(usize);

/// One running copy of a script. Ids are never reused, and sort in the order they were made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId(u64);

/// What one script's callbacks allocated, with the modules and engine functions that they called.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Allocation {
    /// The script.
    pub file: String,
    /// Bytes allocated, whether or not they have been freed since.
    pub bytes: u64,
    /// How many allocations that took.
    pub count: u64,
}

#[derive(Clone)]
struct Script {
    /// A reference to its top level.
    chunk: c_int,
    is_stopped: bool,
    allocated: Allocation,
}

#[derive(Clone, Copy)]
struct Instance {
    id: InstanceId,
    script: usize,
    /// References. `globals` is `LUA_NOREF` once the instance has been removed.
    globals: c_int,
    subject: c_int,
}

#[derive(Clone, Default)]
pub(super) struct Instances {
    scripts: Vec<Script>,
    /// In order of id. Removed ones stay until they are half of the list.
    list: Shared<Vec<Instance>>,
    removed: usize,
    next_id: u64,
    /// The script that allocations are being put down to.
    running: Option<usize>,
}

/// Luau's memory category for a script. Category 0 is for the host, and scripts past the 255th.
fn category(script: Option<usize>) -> c_int {
    script.and_then(|index| u8::try_from(index + 1).ok()).map_or(0, c_int::from)
}

impl Instances {
    fn find(&self, id: InstanceId) -> Option<usize> {
        let index = self.list.binary_search_by_key(&id, |instance| instance.id).ok()?;
        (self.list[index].globals != LUA_NOREF).then_some(index)
    }

    fn script_named(&self, file: &str) -> Option<usize> {
        self.scripts.iter().rposition(|script| script.allocated.file == file)
    }

    #[inline(always)]
    fn switch_to(&mut self, vm: &Vm, script: Option<usize>) {
        if self.running == script {
            return;
        }
        let (bytes, count) = vm.allocated.take();
        if let Some(last) = std::mem::replace(&mut self.running, script) {
            self.scripts[last].allocated.bytes += bytes;
            self.scripts[last].allocated.count += count;
        }
        // SAFETY: the state is live, and the category is below 256.
        unsafe { lua_setmemcat(vm.main, category(script)) };
    }

    fn release(&mut self, vm: &Vm, index: usize) {
        let instance = &mut self.list[index];
        if instance.globals != LUA_NOREF {
            // SAFETY: the references are this instance's own, and are not used again.
            unsafe {
                luau::unreference(vm.main, std::mem::replace(&mut instance.globals, LUA_NOREF));
                luau::unreference(vm.main, instance.subject);
            }
            self.removed += 1;
        }
    }

    fn stop_script(&mut self, vm: &Vm, script: usize) {
        self.scripts[script].is_stopped = true;
        vm.stopped.borrow_mut().insert(self.scripts[script].allocated.file.clone());
        for index in 0..self.list.len() {
            if self.list[index].script == script {
                self.release(vm, index);
            }
        }
    }

    fn compact(&mut self) {
        if self.removed * 2 > self.list.len() {
            self.list.retain(|instance| instance.globals != LUA_NOREF);
            self.removed = 0;
        }
    }

    /// Calls `callback` of each instance from `*next` up to `end`. If one raises, `*next` is that
    /// one. The stack must hold the callback's name and then its arguments.
    fn call_range(&mut self, frame: Frame<'_>, next: &mut usize, end: usize) {
        let (state, top) = (frame.state, frame.top());
        while *next < end {
            let Instance { script, globals, subject, .. } = self.list[*next];
            // SAFETY: a live instance's globals are a table, and a frame may raise.
            unsafe {
                if globals != LUA_NOREF {
                    frame.push_reference(globals);
                    lua_pushvalue(state, 1);
                    let kind = lua_rawget(state, -2);
                    if kind != LUA_TNIL {
                        frame.push_reference(subject);
                        if lua_userdatatag(state, -1) != RETIRED_TAG {
                            self.switch_to(frame.vm, Some(script));
                            if kind != LUA_TFUNCTION {
                                refuse_callback(frame, &self.scripts[script].allocated.file);
                            }
                            (2..=top).for_each(|argument| lua_pushvalue(state, argument));
                            frame.vm.watch.start_call();
                            lua_call(state, top, 0);
                        }
                    }
                    lua_settop(state, top);
                }
            }
            *next += 1;
        }
    }
}

/// The stack holds the callback's name first, and its value below the subject on top.
#[cold]
fn refuse_callback(frame: Frame<'_>, file: &str) -> ! {
    let name: &str = frame.value(1).read().unwrap_or_default();
    let wrong = frame.value(frame.top() - 1).mismatch("a function");
    frame.raise_text(format!(
        "{file}:0: the global `{name}` is a callback: {}; rename the variable, or make it local",
        { wrong }
    ))
}

impl Machine {
    pub(crate) fn load(&mut self, file: &str, code: Code) -> Result<ScriptId, Box<Fault>> {
        let loaded = self.set_up(|frame| {
            // SAFETY: the chunk is on top.
            Ok(frame.push_chunk(file, code).map(|()| unsafe { luau::reference(frame.state, -1) }))
        });
        let chunk = loaded.map_err(|reason| load_fault(file, reason))??;
        let allocated = Allocation { file: file.to_owned(), bytes: 0, count: 0 };
        self.instances.scripts.push(Script { chunk, is_stopped: false, allocated });
        Ok(ScriptId(self.instances.scripts.len() - 1))
    }

    pub(crate) fn add_instance(
        &mut self,
        world: &mut dyn Any,
        ScriptId(script): ScriptId,
        subject: impl IntoScript,
    ) -> Option<InstanceId> {
        let chunk = self.instances.scripts.get(script).filter(|script| !script.is_stopped)?.chunk;
        let (id, mut subject) = (InstanceId(self.instances.next_id), Some(subject));
        self.instances.next_id += 1;
        self.instances.switch_to(&self.vm, Some(script));
        let list = &mut self.instances.list;
        let outcome = self.vm.protect(&self.lua, world, &mut |frame| {
            frame.or_raise("the script's subject", subject.take().push_one(frame));
            frame.push_reference(chunk);
            // SAFETY: the stack is the subject and the chunk, then the globals and the function.
            unsafe {
                frame.push_instance();
                lua_call(frame.state, 0, 0);
                let (subject, globals) =
                    (luau::reference(frame.state, 1), luau::reference(frame.state, 3));
                list.push(Instance { id, script, globals, subject });
            }
        });
        self.settle(outcome, None).then_some(id)
    }

    pub(crate) fn remove_instance(&mut self, id: InstanceId) {
        if let Some(index) = self.instances.find(id) {
            self.instances.release(&self.vm, index);
            self.instances.compact();
        }
    }

    pub(crate) fn is_running(&self, id: InstanceId) -> bool {
        self.instances.find(id).is_some()
    }

    pub(crate) fn globals(&self, id: InstanceId) -> Option<mlua::Table> {
        let globals = self.instances.list[self.instances.find(id)?].globals;
        let table = self.set_up(|frame| {
            frame.push_reference(globals);
            frame.last().read()
        });
        table.ok()
    }

    /// Calls one instance, or all. One protected call covers them all, and starts again after
    /// each one that fails.
    pub(crate) fn call(
        &mut self,
        world: &mut dyn Any,
        only: Option<InstanceId>,
        callback: &str,
        arguments: impl IntoScript + Clone,
    ) -> bool {
        let (mut next, end) = match only {
            Some(id) => self.instances.find(id).map_or((0, 0), |index| (index, index + 1)),
            None => (0, self.instances.list.len()),
        };
        let mut all_well = true;
        while next < end {
            let outcome = self.vm.protect(&self.lua, world, &mut |frame| {
                frame.push_bytes(callback.as_bytes());
                frame.or_raise(callback, arguments.clone().push(frame));
                self.instances.call_range(frame, &mut next, end);
            });
            all_well &= self.settle(outcome, Some(next).filter(|&failed| failed < end));
            next += 1;
        }
        self.instances.compact();
        all_well
    }

    pub(crate) fn call_function(
        &mut self,
        world: &mut dyn Any,
        function: &mlua::Function,
        arguments: impl IntoScript,
    ) -> bool {
        if self.vm.is_stopped(function) {
            return false;
        }
        let script = file_of(function).and_then(|file| self.instances.script_named(&file));
        self.instances.switch_to(&self.vm, script);
        let mut outcome = self.vm.protect(&self.lua, world, &mut call_to(function, arguments));
        // Stopping the file of the coroutine that it runs has not helped, so it is the loop itself.
        if let Err(Failure::Breach(breach)) = &mut outcome
            && self.vm.stopped.borrow().contains(&breach.entry)
        {
            breach.entry = file_of(function).unwrap_or_default();
        }
        self.settle(outcome, None)
    }

    pub(crate) fn is_stopped(&self, function: &mlua::Function) -> bool {
        self.vm.is_stopped(function)
    }

    /// Ends a protected call, and says whether it went well.
    fn settle(&mut self, outcome: Result<(), Failure>, instance: Option<usize>) -> bool {
        let script = self.instances.running;
        self.instances.switch_to(&self.vm, None);
        for timeout in self.vm.overdue.take() {
            self.enforce(timeout, None, None);
        }
        let went_well = outcome.is_ok();
        if let Err(Failure::Breach(breach)) = outcome {
            self.enforce(breach, script, instance);
        }
        went_well
    }

    /// Stops what broke a limit, and logs the fault.
    #[cold]
    fn enforce(&mut self, breach: Breach, running: Option<usize>, instance: Option<usize>) {
        let Breach { kind, mut place, entry } = breach;
        let running = running.or_else(|| self.instances.script_named(&entry));
        let limits = self.vm.watch.limits();
        let script = if kind == FaultKind::Memory { self.hoarder().or(running) } else { running };
        let name = script.map(|script| self.instances.scripts[script].allocated.file.clone());
        if script != running || place.file.is_empty() {
            (place.file, place.line) = (name.clone().unwrap_or_default(), 0);
        }
        let cause = match kind {
            FaultKind::Timeout => format!("one call ran for more than {:?}", limits.call_time),
            FaultKind::Memory => {
                let mebibytes = super::number_text(limits.heap_bytes as f64 / f64::from(1 << 20));
                format!("the scripts ran out of memory at their limit of {mebibytes} MiB")
            }
            _ => "stack overflow: calls nested too deeply, as in endless recursion".to_owned(),
        };
        let effect = match (script, name) {
            (_, name) if kind == FaultKind::Recursion => match instance.zip(name) {
                Some((index, name)) => {
                    self.instances.release(&self.vm, index);
                    format!("this copy of {name} was stopped")
                }
                None => "the call was stopped".to_owned(),
            },
            (Some(script), Some(name)) => {
                self.instances.stop_script(&self.vm, script);
                format!("every copy of {name} was stopped")
            }
            _ if kind == FaultKind::Timeout && self.vm.files.borrow().contains_key(&entry) => {
                let effect = format!("the engine will call no function of {entry} again");
                self.vm.stopped.borrow_mut().insert(entry);
                effect
            }
            _ => "the call was stopped".to_owned(),
        };
        self.vm.report(Fault::new(kind, place, format!("{cause}, so {effect}")));
        if kind == FaultKind::Memory {
            // SAFETY: the state is live, and with the heap unlimited a collection cannot fail.
            unsafe { luau::collect(self.vm.main) };
        }
    }

    /// The running script that holds the most. The one that found the heap full may be blameless.
    fn hoarder(&self) -> Option<usize> {
        let (held, least) = self.vm.take_holdings()?;
        let is_running = |&script: &usize| !self.instances.scripts[script].is_stopped;
        let held_by = |&script: &usize| held.get(script + 1).copied().unwrap_or(0);
        let most = (0..self.instances.scripts.len()).filter(is_running).max_by_key(held_by);
        most.filter(|script| held_by(script) > least)
    }

    pub(crate) fn take_allocations(&mut self) -> Vec<Allocation> {
        let counted = self.instances.scripts.iter_mut().map(|script| &mut script.allocated);
        let take = |counted: &mut Allocation| {
            let taken = counted.clone();
            (counted.bytes, counted.count) = (0, 0);
            taken
        };
        counted.filter(|counted| counted.count > 0).map(take).collect()
    }
}
