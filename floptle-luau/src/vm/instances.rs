//! The loaded scripts, the copies of them that are running, and calls to those in a batch.

use std::any::Any;

use super::invoke::{call_for, call_to, file_of};
use super::limits::Breach;
use super::loader::load_fault;
use super::report::{Failure, Protect};
use super::sys::*;
use super::{Frame, IntoScript, Machine, Vm, luau};
use crate::shared::Shared;
use crate::{Code, Fault, FaultKind, FromResults};

/// A script that a [`Host`](crate::Host) has loaded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScriptId {
    slot: u32,
    /// Tells it from earlier scripts in that slot.
    serial: u32,
}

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
    /// A reference to its top level, or `LUA_NOREF` once it has been unloaded.
    chunk: c_int,
    serial: u32,
    /// Luau's memory category, from 1. Category 0 is for the host.
    category: u8,
    /// How far its category grew in its own calls, while some are shared.
    grown: i64,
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
    loads: u32,
    /// Whether there have been more scripts at once than Luau has categories.
    is_crowded: bool,
    /// In order of id. Removed ones stay until they are half of the list.
    list: Shared<Vec<Instance>>,
    removed: usize,
    next_id: u64,
    /// The script that allocations are being put down to.
    running: Option<usize>,
}

impl Instances {
    fn slot_of(&self, ScriptId { slot, serial }: ScriptId) -> Option<usize> {
        let script = self.scripts.get(slot as usize)?;
        (script.serial == serial && script.chunk != LUA_NOREF).then_some(slot as usize)
    }

    /// That of an earlier script of the file, whose values may still be alive, or else the least used.
    fn category_for(&mut self, file: &str) -> u8 {
        if let Some(earlier) = self.scripts.iter().find(|it| it.allocated.file == file) {
            return earlier.category;
        }
        let mut users = [0_u32; 256];
        self.scripts.iter().for_each(|script| users[usize::from(script.category)] += 1);
        let least = (1..=255).min_by_key(|&category| users[usize::from(category)]).unwrap_or(1);
        self.is_crowded |= users[usize::from(least)] > 0;
        least
    }

    /// References to the globals of each running copy of a file.
    #[cfg(feature = "portable-math")]
    pub(super) fn globals_of(&self, file: &str) -> Vec<c_int> {
        let is_of_it = |it: &&Instance| self.scripts[it.script].allocated.file == file;
        let all = self.list.iter().filter(is_of_it).map(|instance| instance.globals);
        all.filter(|&globals| globals != LUA_NOREF).collect()
    }

    /// Makes the function on top the top level of each script of a file.
    #[cfg(feature = "portable-math")]
    pub(super) fn replace_chunks(&mut self, frame: Frame<'_>, file: &str) {
        let is_of_it = |it: &&mut Script| it.allocated.file == file && it.chunk != LUA_NOREF;
        for script in self.scripts.iter_mut().filter(is_of_it) {
            // SAFETY: a frame may raise, and the old reference is not used again.
            unsafe {
                let old = std::mem::replace(&mut script.chunk, luau::reference(frame.state, -1));
                luau::unreference(frame.state, old);
            }
        }
    }

    /// Whether a limit has stopped a script of this file.
    #[cfg(feature = "portable-math")]
    pub(super) fn has_stopped(&self, file: &str) -> bool {
        self.script_named(file).is_some_and(|script| self.scripts[script].is_stopped)
    }

    fn find(&self, id: InstanceId) -> Option<usize> {
        let index = self.list.binary_search_by_key(&id, |instance| instance.id).ok()?;
        (self.list[index].globals != LUA_NOREF).then_some(index)
    }

    fn script_named(&self, file: &str) -> Option<usize> {
        let named = (0..self.scripts.len()).filter(|&at| {
            self.scripts[at].allocated.file == file && self.scripts[at].chunk != LUA_NOREF
        });
        named.max_by_key(|&at| self.scripts[at].serial)
    }

    #[inline(always)]
    fn switch_to(&mut self, vm: &Vm, thread: *mut lua_State, script: Option<usize>) {
        if self.running != script {
            self.switch(vm, thread, script);
        }
    }

    fn switch(&mut self, vm: &Vm, thread: *mut lua_State, script: Option<usize>) {
        for (script, sign) in [(self.running, 1), (script, -1)] {
            if let Some(script) = script.filter(|_| self.is_crowded).map(|at| &mut self.scripts[at])
            {
                // SAFETY: the state is live.
                script.grown +=
                    sign * unsafe { lua_totalbytes(thread, script.category.into()) } as i64;
            }
        }
        let (bytes, count) = vm.allocated.take();
        if let Some(last) = std::mem::replace(&mut self.running, script) {
            self.scripts[last].allocated.bytes += bytes;
            self.scripts[last].allocated.count += count;
        }
        vm.category.set(script.map_or(0, |script| self.scripts[script].category.into()));
        // SAFETY: both threads are live, and the category is below 256.
        _ = [vm.main, thread].map(|thread| unsafe { lua_setmemcat(thread, vm.category.get()) });
    }

    fn release(&mut self, vm: &Vm, index: usize) {
        let instance = &mut self.list[index];
        if instance.globals != LUA_NOREF {
            let main = Frame { state: vm.main, vm };
            // SAFETY: the references are this instance's own, the first to a table, and are not used again.
            unsafe {
                if main.reserve(2).is_ok() {
                    main.push_reference(instance.globals);
                    main.end_globals();
                }
                luau::unreference(vm.main, std::mem::replace(&mut instance.globals, LUA_NOREF));
                luau::unreference(vm.main, instance.subject);
            }
            self.removed += 1;
        }
    }

    fn stop_script(&mut self, vm: &Vm, script: usize) {
        self.scripts[script].is_stopped = true;
        vm.stopped.borrow_mut().insert(self.scripts[script].allocated.file.clone());
        self.release_all(vm, script);
    }

    fn release_all(&mut self, vm: &Vm, script: usize) {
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

    /// Calls `callback` of each instance from `*next` up to `end`. If one raises or yields,
    /// `*next` is that one. The stack must hold the callback's name and then its arguments.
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
                            self.switch_to(frame.vm, state, Some(script));
                            if kind != LUA_TFUNCTION {
                                refuse_callback(frame, &self.scripts[script].allocated.file);
                            }
                            (2..=top).for_each(|argument| lua_pushvalue(state, argument));
                            frame.vm.watch.start_call();
                            lua_call(state, top, 0);
                            if frame.has_yielded() {
                                return;
                            }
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
        let (category, serial) = (self.instances.category_for(file), self.instances.loads);
        let script = Script { chunk, serial, category, grown: 0, is_stopped: false, allocated };
        let scripts = &mut self.instances.scripts;
        let slot = scripts.iter().position(|it| it.chunk == LUA_NOREF).unwrap_or(scripts.len());
        scripts.splice(slot..scripts.len().min(slot + 1), [script]);
        self.instances.loads += 1;
        Ok(ScriptId { slot: slot as u32, serial })
    }

    pub(crate) fn unload(&mut self, id: ScriptId) {
        let Some(slot) = self.instances.slot_of(id) else { return };
        self.instances.release_all(&self.vm, slot);
        self.instances.compact();
        let chunk = std::mem::replace(&mut self.instances.scripts[slot].chunk, LUA_NOREF);
        // SAFETY: the reference has just been forgotten.
        unsafe { luau::unreference(self.vm.main, chunk) };
    }

    pub(crate) fn add_instance(
        &mut self,
        world: &mut dyn Any,
        script: ScriptId,
        subject: impl IntoScript,
    ) -> Option<InstanceId> {
        let mut subject = Some(subject);
        self.start(world, script, &mut |frame| {
            frame.or_raise("the script's subject", subject.take().push_one(frame));
        })
    }

    fn start(
        &mut self,
        world: &mut dyn Any,
        script: ScriptId,
        push_subject: &mut dyn FnMut(Frame<'_>),
    ) -> Option<InstanceId> {
        let script = self.instances.slot_of(script)?;
        let chunk = Some(&self.instances.scripts[script]).filter(|it| !it.is_stopped)?.chunk;
        let id = InstanceId(self.instances.next_id);
        self.instances.next_id += 1;
        self.instances.switch_to(&self.vm, self.vm.main, Some(script));
        let list = &mut self.instances.list;
        let outcome = self.vm.protect_yieldable(&self.lua, world, &mut |frame| {
            push_subject(frame);
            frame.push_reference(chunk);
            // SAFETY: the stack is the subject and the chunk, then the globals and the function.
            unsafe {
                frame.push_instance();
                let (subject, globals) =
                    (luau::reference(frame.state, 1), luau::reference(frame.state, 3));
                list.push(Instance { id, script, globals, subject });
                lua_call(frame.state, 0, 0);
            }
        });
        if self.settle(outcome, None) {
            return Some(id);
        }
        self.remove_instance(id);
        None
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
        self.call_each(world, only, callback, &|frame| {
            frame.or_raise(callback, arguments.clone().push(frame));
        })
    }

    fn call_each(
        &mut self,
        world: &mut dyn Any,
        only: Option<InstanceId>,
        callback: &str,
        push_arguments: &dyn Fn(Frame<'_>),
    ) -> bool {
        let (mut next, end) = match only {
            Some(id) => self.instances.find(id).map_or((0, 0), |index| (index, index + 1)),
            None => (0, self.instances.list.len()),
        };
        let mut all_well = true;
        while next < end {
            let outcome = self.vm.protect_yieldable(&self.lua, world, &mut |frame| {
                frame.push_bytes(callback.as_bytes());
                push_arguments(frame);
                self.instances.call_range(frame, &mut next, end);
            });
            all_well &= self.settle(outcome, Some(next).filter(|&failed| failed < end));
            next += 1;
        }
        self.instances.compact();
        all_well
    }

    pub(crate) fn call_with_result<R: FromResults>(
        &mut self,
        world: &mut dyn Any,
        id: InstanceId,
        callback: &str,
        arguments: impl IntoScript,
    ) -> Option<R> {
        let index = self.instances.find(id)?;
        let Instance { script, globals, subject, .. } = self.instances.list[index];
        let (mut arguments, mut results) = (Some(arguments), None);
        self.instances.switch_to(&self.vm, self.vm.main, Some(script));
        let file = &self.instances.scripts[script].allocated.file;
        let outcome = self.vm.protect(&self.lua, world, &mut |frame| {
            frame.push_bytes(callback.as_bytes());
            frame.push_reference(globals);
            // SAFETY: the stack is the name and the globals, a table, and then the function twice.
            unsafe {
                lua_pushvalue(frame.state, 1);
                let kind = lua_rawget(frame.state, 2);
                lua_pushvalue(frame.state, 3);
                frame.push_reference(subject);
                if kind == LUA_TNIL || lua_userdatatag(frame.state, -1) == RETIRED_TAG {
                    return;
                } else if kind != LUA_TFUNCTION {
                    refuse_callback(frame, file);
                }
                let count = frame.or_raise(callback, arguments.take().push(frame));
                lua_call(frame.state, count + 1, LUA_MULTRET);
            }
            results = Some(frame.read_results(3));
        });
        self.settle(outcome, Some(index));
        results
    }

    pub(crate) fn call_function(
        &mut self,
        world: &mut dyn Any,
        function: &mlua::Function,
        arguments: impl IntoScript,
    ) -> bool {
        self.call_body(world, function, &mut call_to(function, arguments), Vm::protect_yieldable)
    }

    pub(crate) fn call_function_with_result<R: FromResults>(
        &mut self,
        world: &mut dyn Any,
        function: &mlua::Function,
        arguments: impl IntoScript,
    ) -> Option<R> {
        let mut results = None;
        self.call_body(
            world,
            function,
            &mut call_for(function, arguments, &mut results),
            Vm::protect,
        );
        results
    }

    fn call_body(
        &mut self,
        world: &mut dyn Any,
        function: &mlua::Function,
        body: &mut dyn FnMut(Frame<'_>),
        protect: Protect,
    ) -> bool {
        if self.vm.is_stopped(function) {
            return false;
        }
        let script = file_of(function).and_then(|file| self.instances.script_named(&file));
        self.instances.switch_to(&self.vm, self.vm.main, script);
        let mut outcome = protect(&self.vm, &self.lua, world, body);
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
    pub(super) fn settle(&mut self, outcome: Result<(), Failure>, instance: Option<usize>) -> bool {
        let script = self.instances.running;
        self.instances.switch_to(&self.vm, self.vm.main, None);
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
        let Breach { kind, mut place, entry, mut stack } = breach;
        let running = running.or_else(|| self.instances.script_named(&entry));
        let limits = self.vm.watch.limits();
        let script = if kind == FaultKind::Memory { self.hoarder().or(running) } else { running };
        let name = script.map(|script| self.instances.scripts[script].allocated.file.clone());
        if script != running || place.file.is_empty() {
            (place.file, place.line) = (name.clone().unwrap_or_default(), 0);
            stack.clear();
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
        self.vm.report(Fault { stack, ..Fault::new(kind, place, format!("{cause}, so {effect}")) });
        if kind == FaultKind::Memory {
            // SAFETY: the state is live, and with the heap unlimited a collection cannot fail.
            unsafe { luau::collect(self.vm.main) };
        }
    }

    /// The running script that holds the most. The one that found the heap full may be blameless.
    fn hoarder(&self) -> Option<usize> {
        let (held, least) = self.vm.take_holdings()?;
        let scripts = &self.instances.scripts;
        let is_running = |&at: &usize| !scripts[at].is_stopped && scripts[at].chunk != LUA_NOREF;
        let held_by = |at: usize| held[usize::from(scripts[at].category)];
        // Scripts that share a category differ in how they grew it, or else in age.
        let rank = |&at: &usize| (held_by(at), scripts[at].grown, scripts[at].serial);
        (0..scripts.len()).filter(is_running).max_by_key(rank).filter(|&at| held_by(at) > least)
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
