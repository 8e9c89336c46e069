//! All that runs scripts, and so needs a world: the host's own, or one that it is lent.

use mlua::Lua;

use super::Host;
use crate::vm::Machine;
use crate::{FromResults, InstanceId, IntoScript, ScriptId};

/// A host with a world that it has borrowed, from [`Host::lend`].
pub struct Lent<'a, W> {
    world: &'a mut W,
    lua: &'a Lua,
    machine: &'a mut Machine,
}

impl<W> std::fmt::Debug for Lent<'_, W> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Lent").finish_non_exhaustive()
    }
}

impl<W: 'static, S, Own> Host<W, S, Own> {
    /// Runs scripts on a world that lives elsewhere: `host.lend(&mut world).call_all("update", dt)`.
    pub fn lend<'a>(&'a mut self, world: &'a mut W) -> Lent<'a, W> {
        Lent { world, lua: &self.lua, machine: &mut self.machine }
    }
}

/// Reaching the world.
impl<W: 'static, S> Host<W, S> {
    /// The engine's state.
    pub fn world(&self) -> &W {
        &self.world
    }

    /// The engine's state, to change between calls.
    pub fn world_mut(&mut self) -> &mut W {
        &mut self.world
    }
}

macro_rules! calls {
    () => {
        /// Runs the top level of a script, with new locals and globals. `subject`, usually an
        /// [`Object`](crate::Object), will be the first argument of each of its callbacks.
        ///
        /// Gives `None` if the top level fails, which logs a fault, or if a limit stopped the script.
        pub fn add_instance(
            &mut self,
            script: ScriptId,
            subject: impl IntoScript,
        ) -> Option<InstanceId> {
            self.run(|it, world| it.add_instance(world, script, subject))
        }

        /// Calls the global function `callback` of one instance, if it has one, with its subject and
        /// `arguments`: `()`, one value or a tuple. Gives false if that failed.
        pub fn call(
            &mut self,
            instance: InstanceId,
            callback: &str,
            arguments: impl IntoScript + Clone,
        ) -> bool {
            self.run(|it, world| it.call(world, Some(instance), callback, arguments))
        }

        /// The same, and gives what it returns. Gives `None` if there is no such function, or if it
        /// failed or returned something other than an `R`, which logs a fault.
        pub fn call_with_result<R: FromResults>(
            &mut self,
            instance: InstanceId,
            callback: &str,
            arguments: impl IntoScript,
        ) -> Option<R> {
            self.run(|it, world| it.call_with_result(world, instance, callback, arguments))
        }

        /// Does [`Self::call`] for every instance in the order they were added, at a fraction of the
        /// cost. Instances whose subject has been retired are passed over. Gives false if any failed.
        pub fn call_all(&mut self, callback: &str, arguments: impl IntoScript + Clone) -> bool {
            self.run(|it, world| it.call(world, None, callback, arguments))
        }

        /// Calls a function that a script gave to the engine, such as a timer's, with the isolation
        /// and limits of a callback. Gives false if it failed, or if a limit has stopped its script.
        pub fn call_function(
            &mut self,
            function: &mlua::Function,
            arguments: impl IntoScript,
        ) -> bool {
            self.run(|it, world| it.call_function(world, function, arguments))
        }

        /// The same, and gives what it returns. A result that is no `R` is a fault too.
        pub fn call_function_with_result<R: FromResults>(
            &mut self,
            function: &mlua::Function,
            arguments: impl IntoScript,
        ) -> Option<R> {
            self.run(|it, world| it.call_function_with_result(world, function, arguments))
        }

        /// Puts a file's new functions in place of its old ones, wherever they are held, and keeps
        /// its variables.
        ///
        /// # Errors
        ///
        /// Why that cannot be done as the scripts now stand. Part of it may have been, so drop the
        /// file's instances and [forget the modules](Host::forget_modules).
        #[cfg(feature = "portable-math")]
        pub fn swap(&mut self, swap: &crate::Swap) -> Result<(), crate::Unswappable> {
            self.run(|it, world| it.swap(world, swap))
        }

        /// Runs mlua code that uses the engine's objects or functions, under the limits of one call.
        /// Outside this and the callbacks, the world is not lent to Luau and they give an error.
        pub fn with_lua<R>(&mut self, run: impl FnOnce(&Lua) -> R) -> R {
            self.run(|it, world| it.with_lua(world, run))
        }
    };
}

/// Running scripts.
impl<W: 'static, S> Host<W, S> {
    calls!();

    #[inline(always)]
    fn run<R>(&mut self, run: impl FnOnce(&mut Machine, &mut W) -> R) -> R {
        self.lua.exec_raw_lua(|_| run(&mut self.machine, &mut self.world))
    }
}

impl<W: 'static> Lent<'_, W> {
    calls!();

    #[inline(always)]
    fn run<R>(&mut self, run: impl FnOnce(&mut Machine, &mut W) -> R) -> R {
        self.lua.exec_raw_lua(|_| run(self.machine, self.world))
    }
}
