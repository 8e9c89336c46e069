//! Saves and restores a machine: its heap, mlua's handles, and what the host records beside them.

use std::cell::Cell;
use std::rc::{Rc, Weak};

use mlua::Lua;

use super::handles::{Handles, Serials};
use super::heap::{Heap, Image};
use crate::fault_log::FaultLog;
use crate::random::Random;
use crate::shared::Shared;
use crate::vm::instances::Instances;
use crate::vm::limits::Breach;
use crate::vm::loader::Files;
use crate::vm::object::Values;
use crate::vm::position::Warned;
use crate::vm::report::{UNLIMITED, set_heap_limit};
use crate::vm::shelf::Stack;
use crate::vm::sys::*;
use crate::vm::{FileNames, Machine, Vm};
use crate::{Limits, RestoreError, SetupError};

// `build/additions/lsnapshot.cpp` describes these.
unsafe extern "C-unwind" {
    fn floptle_luau_epoch(state: *mut lua_State) -> *const u64;
    fn floptle_luau_start_payloads(state: *mut lua_State) -> bool;
}

/// What a machine needs in order to be saved.
pub(in crate::vm) struct Saver(Handles);

pub(crate) struct Saved {
    of: Weak<Vm>,
    epoch: u64,
    heap: Image,
    handles: Serials,
    records: Records,
}

/// All that changes in the [`Machine`] and its [`Vm`] from one call to the next.
struct Records {
    instances: Instances,
    limits: Limits,
    heap_is_tight: bool,
    schedule: [i64; 3],
    stopped: FileNames,
    overdue: Vec<Breach>,
    spare_shelves: Vec<Stack>,
    runner: Option<Stack>,
    covered: usize,
    /// For each class.
    values: Vec<Values>,
    files: Files,
    faults: Shared<FaultLog>,
    far: Shared<Warned>,
    random: Random,
    clock: f64,
    numbered: u32,
}

impl Saved {
    pub(crate) fn heap_bytes(&self) -> usize {
        self.heap.len()
    }
}

impl Saver {
    /// For when mlua's own functions have left the globals, and before the engine can add any.
    pub(in crate::vm) fn new(lua: &Lua, main: *mut lua_State) -> Result<Self, SetupError> {
        let handles = Handles::find(lua)?.filter(|_| {
            // SAFETY: mlua made the state, which is live and not running.
            unsafe {
                floptle_luau_start_payloads(main)
                    && Heap::of(main).find_used_memory(lua.used_memory())
            }
        });
        let reason = "this version of mlua is not laid out as floptle-luau expects; use 0.12.3";
        handles.map(Self).ok_or_else(|| SetupError::Luau(reason.to_owned()))
    }
}

impl Machine {
    /// `&mut self` does not rule out a call that was made through a clone of the mlua state.
    fn is_between_calls(&self) -> bool {
        let main = self.vm.main;
        // SAFETY: the state is live.
        self.lua.exec_raw_lua(|raw| unsafe {
            raw.state() == main && lua_stackdepth(main) == 0 && lua_gettop(main) == 0
        })
    }

    fn epoch(&self) -> u64 {
        // SAFETY: the state is live.
        unsafe { *floptle_luau_epoch(self.vm.main) }
    }

    fn handles(&mut self) -> &mut Handles {
        &mut self.saver.as_mut().expect("`Machine::new` sets the saver").0
    }

    pub(crate) fn save(&mut self, into: &mut Option<Saved>) {
        assert!(self.is_between_calls(), "a host can be saved only between calls");
        set_heap_limit(&self.lua, UNLIMITED);
        let mut image = into.take().map(|earlier| earlier.heap).unwrap_or_default();
        // SAFETY: the state is live, not running and not limited, and it has a saver.
        unsafe {
            let (heap, handles) = (Heap::of(self.vm.main), self.handles().save());
            heap.save(&mut image);
            let (of, epoch, records) = (Rc::downgrade(&self.vm), self.epoch(), self.records());
            *into = Some(Saved { of, epoch, heap: image, handles, records });
            heap.release_unneeded();
        }
    }

    pub(crate) fn restore(&mut self, from: Option<&Saved>) -> Result<(), RestoreError> {
        let from = from.ok_or(RestoreError::Empty)?;
        if from.of.as_ptr() != Rc::as_ptr(&self.vm) {
            return Err(RestoreError::OtherHost);
        }
        if !self.is_between_calls() {
            return Err(RestoreError::Busy);
        }
        if from.epoch != self.epoch() || from.records.values.len() != self.vm.classes.borrow().len()
        {
            return Err(RestoreError::SetUpChanged);
        }
        set_heap_limit(&self.lua, UNLIMITED);
        // SAFETY: the state is live, not running and not limited, and the image is of its heap. What
        // points into that from outside is mlua's handles, which are carried over or refuse; mlua's
        // references, which the epoch shows to be unchanged; and the records, which go back too.
        unsafe {
            let heap = Heap::of(self.vm.main);
            let carried = self.handles().carry(heap, &from.handles)?;
            // These belong with closures that mlua or the host holds, which stay as they are.
            let callbacks = self.vm.callbacks.read();
            heap.restore(&from.heap);
            self.vm.callbacks.write(callbacks);
            self.handles().restore(heap, &from.handles, carried);
            self.restore_records(&from.records);
            heap.release_unneeded();
        }
        Ok(())
    }

    fn records(&self) -> Records {
        // Naming each field makes a new one fail to compile until it has been thought about.
        let Vm {
            watch,
            schedule,
            stopped,
            overdue,
            spare_shelves,
            runner,
            tools,
            classes,
            files,
            faults,
            far,
            random,
            clock,
            numbered,
            // Empty, or counted for no script, between calls.
            world: _,
            panic: _,
            allocated: _,
            category: _,
            failed: _,
            // How the engine set the host up.
            vectors: _,
            refuses_extra_arguments: _,
            callbacks_may_yield: _,
            hints: _,
            main: _,
            callbacks: _,
            anchors: _,
            names: _,
            functions: _,
            modules: _,
            printer: _,
        } = &*self.vm;
        Records {
            instances: self.instances.clone(),
            limits: watch.limits(),
            heap_is_tight: watch.heap_is_tight.get(),
            schedule: schedule.counts().map(Cell::get),
            stopped: stopped.borrow().clone(),
            overdue: overdue.borrow().clone(),
            spare_shelves: spare_shelves.borrow().clone(),
            runner: runner.get(),
            covered: tools.covered.borrow().len(),
            values: classes.borrow().iter().map(|class| class.values.borrow().clone()).collect(),
            files: files.borrow().clone(),
            faults: faults.borrow().clone(),
            far: far.borrow().clone(),
            random: random.get(),
            clock: clock.get(),
            numbered: numbered.get(),
        }
    }

    fn restore_records(&mut self, from: &Records) {
        let vm = &*self.vm;
        self.instances.clone_from(&from.instances);
        vm.watch.set_limits(from.limits);
        vm.watch.heap_is_tight.set(from.heap_is_tight);
        vm.schedule.counts().iter().zip(from.schedule).for_each(|(count, was)| count.set(was));
        vm.stopped.replace(from.stopped.clone());
        vm.overdue.replace(from.overdue.clone());
        vm.spare_shelves.borrow_mut().clone_from(&from.spare_shelves);
        vm.runner.set(from.runner);
        vm.tools.covered.borrow_mut().truncate(from.covered);
        for (class, values) in vm.classes.borrow().iter().zip(&from.values) {
            class.values.replace(values.clone());
        }
        if !vm.files.replace(from.files.clone()).is(&from.files) {
            vm.mark_component_writes();
        }
        vm.faults.replace(from.faults.clone());
        vm.far.replace(from.far.clone());
        vm.random.set(from.random);
        vm.clock.set(from.clock);
        vm.numbered.set(from.numbered);
    }
}
