//! The state, with the safe operations that [`Host`](crate::Host) is made of.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use mlua::{Lua, LuaOptions, StdLib};

use super::collections::Schedule;
use super::instances::Instances;
use super::names::{self, Names};
use super::sys::*;
use super::{Binding, Blueprint, Frame, Function, IntoScript, Printer, Vm, limits, luau, sandbox};
use crate::modules::AnyModules;
use crate::random::Random;
use crate::{Fault, Limits, Object, ScriptResult, Settings, SetupError, VectorMode};

pub(crate) struct Machine {
    // Before the state, whose own hold on it may end on another thread.
    pub(super) vm: Rc<Vm>,
    pub(super) lua: Lua,
    pub(super) instances: Instances,
    #[cfg_attr(not(feature = "portable-math"), allow(dead_code, reason = "nothing is saved"))]
    pub(super) saver: Option<luau::Saver>,
}

impl Machine {
    pub(crate) fn new(settings: Settings, is_sendable: bool) -> Result<Self, SetupError> {
        let lua = Lua::new_with(StdLib::ALL_SAFE, LuaOptions::new())?;
        let main = lua.exec_raw_lua(|raw| raw.state());
        let vm = Rc::new(Vm {
            world: Cell::new(None),
            vectors: settings.vectors,
            refuses_extra_arguments: Cell::new(false),
            callbacks_may_yield: Cell::new(false),
            hints: Cell::new(&[]),
            main,
            runner: Cell::new(None),
            category: Cell::new(0),
            failed: RefCell::default(),
            tools: Default::default(),
            // SAFETY: the state is live.
            callbacks: unsafe { lua_callbacks(main) },
            anchors: OnceCell::new(),
            // SAFETY: the state is live, and only calls that it runs use the watch.
            watch: unsafe { limits::Watch::new(main, settings.limits) },
            schedule: Schedule::default(),
            stopped: RefCell::default(),
            overdue: RefCell::default(),
            panic: Cell::new(None),
            spare_shelves: RefCell::default(),
            names: RefCell::new(Names::new()),
            classes: RefCell::default(),
            functions: RefCell::default(),
            files: RefCell::default(),
            modules: RefCell::default(),
            printer: RefCell::new(Rc::new(|_, line| {
                println!("{line}");
                Ok(())
            })),
            faults: RefCell::default(),
            far: RefCell::default(),
            random: Cell::new(Random(settings.seed)),
            clock: Cell::default(),
            numbered: Cell::default(),
            allocated: Cell::default(),
        });
        // A clone of `lua` can outlive the host. mlua drops its data only after closing the state,
        // and no other crate can name this type to remove it.
        lua.set_app_data(super::sending::Keeper::new(&vm, is_sendable));
        // SAFETY: the `Vm` therefore outlives the state, and mlua uses none of these slots.
        unsafe {
            lua_setthreaddata(main, Rc::as_ptr(&vm).cast_mut().cast());
            (*vm.callbacks).useratom = Some(names::atom_of);
            (*vm.callbacks).preresume = Some(limits::before_resume);
            (*vm.callbacks).postresume = Some(limits::after_resume);
        }
        let mut machine = Self { lua, vm, instances: Instances::default(), saver: None };
        sandbox::install(&machine)?;
        machine.saver = Some(luau::Saver::new(&machine.lua, main)?);
        Ok(machine)
    }

    /// Runs `body`, which may raise but runs no script, with no limits.
    pub(super) fn set_up<R>(
        &self,
        body: impl FnOnce(Frame<'_>) -> ScriptResult<R>,
    ) -> Result<R, String> {
        let mut result = None;
        // SAFETY: mlua runs the closure as a C function under a protected call.
        let ran = unsafe {
            self.lua.exec_raw::<()>((), |state| result = Some(body(Frame { state, vm: &self.vm })))
        };
        ran.map_err(|error| error.to_string())?;
        result.expect("the closure returned").map_err(|error| error.to_string())
    }

    /// Sets the global `name` to what `push` pushes.
    fn define(
        &self,
        name: &str,
        is_constant: bool,
        push: impl FnOnce(Frame<'_>) -> ScriptResult<()>,
    ) -> Result<(), SetupError> {
        let defined = self.set_up(|frame| {
            frame.push_anchor(&self.vm.anchors().constants);
            frame.push_bytes(name.as_bytes());
            push(frame)?;
            // SAFETY: the stack is the constants, the name and the value. Neither table is frozen.
            unsafe {
                if is_constant {
                    lua_pushvalue(frame.state, -2);
                    lua_pushvalue(frame.state, -2);
                    lua_rawset(frame.state, -5);
                }
                lua_rawset(frame.state, LUA_GLOBALSINDEX);
            }
            Ok(())
        });
        defined.map_err(|reason| SetupError::Define { name: name.to_owned(), reason })
    }

    pub(crate) fn set_global(&self, name: &str, value: impl IntoScript) -> Result<(), SetupError> {
        self.vm.note_global(name);
        self.define(name, false, |frame| value.push_one(frame).map(drop))
    }

    pub(crate) fn add_table_kind(&self, name: &str, kind: mlua::Table) -> Result<(), SetupError> {
        let kinds: mlua::Table = self.lua.registry_value(&self.vm.anchors().kinds)?;
        kinds.raw_set(&kind, name)?;
        Ok(kinds.raw_set(name, kind)?)
    }

    pub(crate) fn add_function(&self, name: &str, binding: Binding) -> Result<(), SetupError> {
        self.vm.note_global(name);
        self.define(name, true, |frame| {
            frame.push_function(Function { name: name.to_owned(), binding, luau_type: None });
            Ok(())
        })
    }

    pub(crate) fn add_library(
        &self,
        library: &str,
        functions: Vec<Function>,
    ) -> Result<(), SetupError> {
        // SAFETY: the new table is below each name and function as they are stored.
        self.define(library, true, |frame| unsafe {
            lua_newtable(frame.state);
            for function in functions {
                frame.push_bytes(function.name.as_bytes());
                let name = format!("{library}.{}", function.name);
                frame.push_function(Function { name, ..function });
                lua_rawset(frame.state, -3);
            }
            lua_setreadonly(frame.state, -1, 1);
            Ok(())
        })
    }

    pub(crate) fn add_class(&self, blueprint: Blueprint) -> Result<(), SetupError> {
        let class = self.vm.add_class(blueprint)?;
        self.vm.mark_component_writes();
        let installed = self.set_up(|frame| {
            class.install(frame);
            Ok(())
        });
        installed.map_err(|reason| SetupError::Define { name: class.name.to_owned(), reason })
    }

    pub(crate) fn retire<O: Object>(&self, object: O) {
        // This frame is under no protected call, which `retire` does not need.
        Frame { state: self.vm.main, vm: &self.vm }.retire(object);
    }

    pub(crate) fn release<O: Object>(&self, object: O) {
        Frame { state: self.vm.main, vm: &self.vm }.release(object);
    }

    pub(crate) fn with_lua<R>(&self, world: &mut dyn Any, run: impl FnOnce(&Lua) -> R) -> R {
        let loan = self.vm.lend(&self.lua, world);
        let result = run(&self.lua);
        drop(loan);
        self.vm.watch.take_breach();
        self.vm.resume_panic();
        result
    }

    pub(crate) fn track_allocations(&self, on: bool) {
        self.vm.tools.counts_allocations.set(on);
        let on = on || self.vm.tools.sample.get().is_some();
        // SAFETY: the callbacks live as long as the state.
        unsafe { (*self.vm.callbacks).onallocate = if on { Some(count_allocation) } else { None } };
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.lua.used_memory()
    }

    pub(crate) fn lua(&self) -> &Lua {
        &self.lua
    }

    pub(crate) fn vectors(&self) -> VectorMode {
        self.vm.vectors
    }

    pub(crate) fn set_printer(&self, printer: Printer) {
        self.vm.printer.replace(printer);
    }

    pub(crate) fn set_modules(&self, modules: Rc<dyn AnyModules>) {
        self.vm.modules.replace(Some(modules));
    }

    pub(crate) fn set_limits(&self, limits: Limits) {
        self.vm.watch.set_limits(limits);
    }

    pub(crate) fn refuse_extra_arguments(&self, on: bool) {
        self.vm.refuses_extra_arguments.set(on);
    }

    pub(crate) fn let_callbacks_yield(&self, on: bool) {
        self.vm.callbacks_may_yield.set(on);
    }

    pub(crate) fn set_hints(&self, hints: crate::explain::Hints) {
        self.vm.hints.set(hints);
    }

    pub(crate) fn set_clock(&self, seconds: f64) {
        self.vm.clock.set(seconds);
        self.vm.count_tick();
    }

    pub(crate) fn random_state(&self) -> u64 {
        self.vm.random.get().0
    }

    pub(crate) fn report(&self, fault: Fault) {
        self.vm.report(fault);
    }

    pub(crate) fn faults(&self) -> Vec<Fault> {
        self.vm.faults.borrow().all().to_vec()
    }

    pub(crate) fn take_faults(&self) -> Vec<Fault> {
        let mut log = self.vm.faults.borrow_mut();
        // Changing the log would copy it, if a snapshot has it too.
        if log.has_new() { log.take_new() } else { Vec::new() }
    }
}

unsafe extern "C-unwind" fn count_allocation(
    state: *mut lua_State,
    _: *mut c_void,
    old_size: usize,
    new_size: usize,
    _: u8,
    _: c_int,
    _: c_int,
) {
    // SAFETY: Luau passed this state. The frame is used only to reach the `Vm`.
    let vm = unsafe { Frame::of(state).vm };
    if new_size > old_size {
        let grown = (new_size - old_size) as u64;
        vm.allocated.update(|(bytes, count)| (bytes + grown, count + 1));
        vm.watch.note_allocation(grown);
    }
}
