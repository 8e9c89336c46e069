//! Calls a function that a script gave to the engine.

use std::any::Any;
use std::ptr::NonNull;

use super::limits::Breach;
use super::push::Push;
use super::report::set_heap_limit;
use super::sys::*;
use super::{Frame, IntoScript, Vm};

/// The script or module that a function is written in.
pub(super) fn file_of(function: &mlua::Function) -> Option<String> {
    Some(function.info().source?.strip_prefix('=')?.to_owned())
}

impl Vm {
    /// Whether a limit has stopped the script that a function is written in.
    pub(super) fn is_stopped(&self, function: &mlua::Function) -> bool {
        let stopped = self.stopped.borrow();
        !stopped.is_empty() && file_of(function).is_some_and(|file| stopped.contains(&file))
    }
}

/// The body of a protected call to `function`.
pub(super) fn call_to(
    function: &mlua::Function,
    arguments: impl IntoScript,
) -> impl FnMut(Frame<'_>) {
    let mut arguments = Some(arguments);
    move |frame| {
        frame.or_raise("the function", function.clone().push(frame));
        let count = frame.or_raise("the function's arguments", arguments.take().push(frame));
        // SAFETY: the function is below its arguments.
        unsafe { lua_call(frame.state, count, 0) };
    }
}

impl Frame<'_> {
    /// Lends `world` back to Luau for one protected call. This never raises.
    pub(crate) fn invoke(
        self,
        world: &mut dyn Any,
        function: &mlua::Function,
        arguments: impl IntoScript,
    ) -> bool {
        let (vm, watch) = (self.vm, &self.vm.watch);
        if watch.is_breached() || vm.is_stopped(function) || self.reserve(3).is_err() {
            return false;
        }
        vm.world.set(Some(NonNull::from(world)));
        // SAFETY: there is room on the stack.
        let call = || unsafe { self.call_protected(&mut call_to(function, arguments)) };
        let (status, timeout) = watch.time_apart(call);
        vm.world.set(None);

        // Reporting an error lifts the limit, and the caller's script has yet to finish.
        set_heap_limit(self.lua(), watch.real_heap_limit());
        if status == LUA_ERRMEM {
            self.notice_full_heap();
        }
        if let Some(timeout) = timeout {
            let file = file_of(function).unwrap_or_default();
            vm.stopped.borrow_mut().insert(file.clone());
            vm.overdue.borrow_mut().push(Breach { entry: file, ..timeout });
        }
        status == LUA_OK
    }
}
