//! The value that an engine holds.

use std::marker::PhantomData;
use std::rc::Rc;

use mlua::Lua;

use crate::modules::{Typed, downcast};
use crate::vm::{self, Invariant, Machine};
use crate::{
    Allocation, Call, Class, Code, Fault, InstanceId, IntoScript, Library, Limits, Modules, Object,
    RestoreError, ScriptId, ScriptResult, Settings, SetupError, Snapshot, VectorMode,
};

/// A Luau virtual machine, and the engine's state `W` that its scripts act on.
///
/// Describe the engine first, with [`Self::add_class`] and [`Self::add_library`]. Then
/// [`Self::load`] each script once, [`Self::add_instance`] for each object that runs it, and on
/// each frame [`Self::call_all`] and [`Self::take_faults`].
///
/// A script's error never reaches the caller as an error: it becomes a [`Fault`], and the other
/// scripts go on. A panic in one of the engine's own functions does reach the caller.
pub struct Host<W> {
    // The world may hold mlua values, which should go before the state does.
    world: W,
    machine: Machine,
    /// The machine's bindings have forgotten this type, so it may not vary.
    exactly: Invariant<W>,
}

impl<W> std::fmt::Debug for Host<W> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Host").finish_non_exhaustive()
    }
}

/// Setting up.
impl<W: 'static> Host<W> {
    /// A sandbox with Luau's safe libraries, `vec3`, and nothing of the engine yet.
    ///
    /// # Errors
    ///
    /// If Luau cannot start.
    pub fn new(world: W, settings: Settings) -> Result<Self, SetupError> {
        Ok(Self { world, machine: Machine::new(settings)?, exactly: PhantomData })
    }

    /// Lets ids of type `O` cross to scripts.
    ///
    /// # Errors
    ///
    /// If `O` already has a class, or there are 62 classes or 32,767 names of members.
    pub fn add_class<O: Object>(&mut self, class: Class<W, O>) -> Result<(), SetupError> {
        self.machine.add_class(class.blueprint)
    }

    /// Adds a global table of functions.
    ///
    /// # Errors
    ///
    /// If Luau cannot store it.
    pub fn add_library(&mut self, library: Library<W>) -> Result<(), SetupError> {
        self.machine.add_library(&library.name, library.functions)
    }

    /// Adds a global function.
    ///
    /// # Errors
    ///
    /// If Luau cannot store it.
    pub fn add_function<R: IntoScript>(
        &mut self,
        name: &str,
        function: impl Fn(&mut Call<'_, W>) -> ScriptResult<R> + 'static,
    ) -> Result<(), SetupError> {
        let binding = vm::callable(move |call: &mut Call<'_, W>, _| function(call));
        self.machine.add_function(name, binding)
    }

    /// Sets a global that every script sees, such as the `camera` object. It may be set again at
    /// any time, and neither it nor its fields are ever read from a cache.
    ///
    /// # Errors
    ///
    /// If `value` is an object whose class has not been added.
    pub fn set_global(&mut self, name: &str, value: impl IntoScript) -> Result<(), SetupError> {
        self.machine.set_global(name, value)
    }

    /// Sends what scripts `print` to `hook`, a line at a time and without the line ending. Until
    /// then it goes to standard output.
    pub fn on_print(&mut self, hook: impl Fn(&mut W, &str) + 'static) {
        self.machine.set_printer(Rc::new(move |world, line| {
            hook(downcast(world)?, line);
            Ok(())
        }));
    }

    /// Gives `require` somewhere to look.
    pub fn set_modules(&mut self, modules: impl Modules<W> + 'static) {
        self.machine.set_modules(Rc::new(Typed(modules, PhantomData)));
    }

    /// Changes the limits, from the next call on.
    pub fn set_limits(&mut self, limits: Limits) {
        self.machine.set_limits(limits);
    }

    /// Makes an argument too many an error, unless it is nil. It is off at first.
    ///
    /// This covers each method, and each function that reads at least one argument, so that one which
    /// reads none can still be passed as a callback. The error comes once the engine's closure has
    /// returned, since only then is it known how many arguments that reads.
    pub fn refuses_extra_arguments(&mut self, on: bool) {
        self.machine.refuse_extra_arguments(on);
    }
}

/// Running scripts.
impl<W: 'static> Host<W> {
    /// Loads a script without running it. `file` is its name in faults and for `require`.
    ///
    /// Loading a file again gives a new script, and leaves the instances of the old one running.
    ///
    /// # Errors
    ///
    /// A syntax error, text that is not UTF-8, or bytecode that is damaged or was made for another
    /// host. The fault is not logged; give it to [`Self::report`] for that.
    pub fn load(&mut self, file: &str, code: impl Into<Code>) -> Result<ScriptId, Box<Fault>> {
        self.machine.load(file, code.into())
    }

    /// Runs the top level of a script, with new locals and globals. `subject`, usually an
    /// [`Object`], will be the first argument of each of its callbacks.
    ///
    /// Gives `None` if the top level fails, which logs a fault, or if a limit stopped the script.
    pub fn add_instance(
        &mut self,
        script: ScriptId,
        subject: impl IntoScript,
    ) -> Option<InstanceId> {
        self.machine.add_instance(&mut self.world, script, subject)
    }

    /// Drops an instance, calling nothing. One that is already gone is ignored.
    pub fn remove_instance(&mut self, instance: InstanceId) {
        self.machine.remove_instance(instance);
    }

    /// Whether an instance has been neither removed nor stopped by a limit.
    pub fn is_running(&self, instance: InstanceId) -> bool {
        self.machine.is_running(instance)
    }

    /// The table of an instance's own globals, its callbacks among them, while it is running.
    pub fn globals(&self, instance: InstanceId) -> Option<mlua::Table> {
        self.machine.globals(instance)
    }

    /// Calls the global function `callback` of one instance, if it has one, with its subject and
    /// `arguments`: `()`, one value or a tuple. Gives false if that failed.
    pub fn call(
        &mut self,
        instance: InstanceId,
        callback: &str,
        arguments: impl IntoScript + Clone,
    ) -> bool {
        self.machine.call(&mut self.world, Some(instance), callback, arguments)
    }

    /// Does [`Self::call`] for every instance in the order they were added, at a fraction of the
    /// cost. Instances whose subject has been retired are passed over. Gives false if any failed.
    pub fn call_all(&mut self, callback: &str, arguments: impl IntoScript + Clone) -> bool {
        self.machine.call(&mut self.world, None, callback, arguments)
    }

    /// Calls a function that a script gave to the engine, such as a timer's, with the isolation
    /// and limits of a callback. Gives false if it failed, or if a limit has stopped its script.
    pub fn call_function(&mut self, function: &mlua::Function, arguments: impl IntoScript) -> bool {
        self.machine.call_function(&mut self.world, function, arguments)
    }

    /// Whether a limit has stopped the file that a function is written in. The host calls no such
    /// function, but cannot see into a coroutine that the engine has made of one.
    pub fn is_stopped(&self, function: &mlua::Function) -> bool {
        self.machine.is_stopped(function)
    }

    /// Tells scripts that an object is gone, and frees its Luau value once they drop it. From now
    /// on each use of that value is an error at the line of the use.
    ///
    /// Call this, or [`Call::retire`], for every object that the engine destroys.
    pub fn retire<O: Object>(&mut self, object: O) {
        self.machine.retire(object);
    }

    /// Frees an object's Luau value once scripts drop it, but leaves it usable until then. This is
    /// for an object that ends by itself, whose members still answer afterwards.
    ///
    /// Do not give the object to a script again: that would make a second value, unequal to the first.
    pub fn release<O: Object>(&mut self, object: O) {
        self.machine.release(object);
    }

    /// Makes `require` read and run each module again, for a reload.
    pub fn forget_modules(&mut self) {
        self.machine.forget_modules();
    }

    /// Sets what `os.clock` gives. Scripts have no other clock, so that a replay can match.
    ///
    /// Call it once a tick. With `portable-math`, the number of calls also decides when weak tables
    /// lose their dead entries.
    pub fn set_clock(&mut self, seconds: f64) {
        self.machine.set_clock(seconds);
    }
}

/// Snapshots.
impl<W> Host<W> {
    /// Saves all that scripts or the engine could observe, but for the world. The memory of `into`
    /// is used again. Without the `portable-math` feature this saves nothing.
    ///
    /// # Panics
    ///
    /// If Luau is in the middle of a call that was made through a clone of [`Self::lua`].
    pub fn save(&mut self, into: &mut Snapshot) {
        self.machine.save(&mut into.0);
    }

    /// Goes back, or forward, to a snapshot. Any may be restored, in any order and any number of
    /// times. The world and the Rust values inside mlua's userdata and callbacks stay as they are.
    ///
    /// # Errors
    ///
    /// If the snapshot is empty or another host's, or the engine holds an mlua handle that it did
    /// not hold at the save. [`RestoreError`] has the rest. The host is then unchanged.
    pub fn restore(&mut self, from: &Snapshot) -> Result<(), RestoreError> {
        self.machine.restore(from.0.as_ref())
    }
}

/// Faults and measurements.
impl<W: 'static> Host<W> {
    /// The faults that are new since the last call. A repeat of an earlier fault is not new.
    pub fn take_faults(&mut self) -> Vec<Fault> {
        self.machine.take_faults()
    }

    /// Every fault so far with its present count, taken or not, for a summary at the end of a run.
    pub fn faults(&self) -> Vec<Fault> {
        self.machine.faults()
    }

    /// Logs a fault that the engine found, such as a load that failed after the [`Call`] that
    /// asked for it. Its line is quoted and its repeats are counted as for any other.
    pub fn report(&mut self, fault: Fault) {
        self.machine.report(fault);
    }

    /// Starts or stops counting what each script allocates. Counting slows allocation a little.
    pub fn track_allocations(&mut self, on: bool) {
        self.machine.track_allocations(on);
    }

    /// What each script allocated since the last call, in the order they were loaded. Scripts
    /// that allocated nothing are left out.
    pub fn take_allocations(&mut self) -> Vec<Allocation> {
        self.machine.take_allocations()
    }

    /// The size of the scripts' heap in bytes, garbage included.
    pub fn heap_bytes(&self) -> usize {
        self.machine.heap_bytes()
    }

    /// The whole state of `math.random`. As a [`Settings::seed`], it continues the sequence.
    pub fn random_state(&self) -> u64 {
        self.machine.random_state()
    }
}

/// Reaching inside.
impl<W: 'static> Host<W> {
    /// The engine's state.
    pub fn world(&self) -> &W {
        &self.world
    }

    /// The engine's state, to change between calls.
    pub fn world_mut(&mut self) -> &mut W {
        &mut self.world
    }

    /// The kind of vector that scripts use.
    pub fn vectors(&self) -> VectorMode {
        self.machine.vectors()
    }

    /// The mlua state, for bindings written against mlua. Every script sees its globals.
    ///
    /// The host keeps Luau's interrupt, its memory limit and the userdata tags from 64 up for
    /// itself. Do not call [`Lua::sandbox`]: scripts are sandboxed already.
    pub fn lua(&self) -> &Lua {
        self.machine.lua()
    }

    /// Runs mlua code that uses the engine's objects or functions, under the limits of one call.
    /// Outside this and the callbacks, the world is not lent to Luau and they give an error.
    pub fn with_lua<R>(&mut self, run: impl FnOnce(&Lua) -> R) -> R {
        self.machine.with_lua(&mut self.world, run)
    }
}
