//! Calls a function that a script gave to the engine.

use std::any::Any;
use std::ptr::NonNull;

use super::limits::Breach;
use super::report::set_heap_limit;
use super::shelf::Shelf;
use super::sys::*;
use super::{Frame, IntoScript, Vm};
use crate::FromResults;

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

/// The body of a protected call to `function`. It is left at index 1, below its results.
pub(super) fn call_to(
    function: &mlua::Function,
    arguments: impl IntoScript,
) -> impl FnMut(Frame<'_>) {
    let mut arguments = Some(arguments);
    move |frame| {
        frame.or_raise("the function", function.clone().push(frame));
        // SAFETY: the function is on top, and then its copy is below its arguments.
        unsafe {
            lua_pushvalue(frame.state, -1);
            let count = frame.or_raise("the function's arguments", arguments.take().push(frame));
            lua_call(frame.state, count, LUA_MULTRET);
        }
    }
}

/// The same, which then reads the results.
pub(super) fn call_for<'a, R: FromResults>(
    function: &'a mlua::Function,
    arguments: impl IntoScript + 'a,
    results: &'a mut Option<R>,
) -> impl FnMut(Frame<'_>) + 'a {
    let mut call = call_to(function, arguments);
    move |frame| {
        call(frame);
        *results = Some(frame.read_results(1));
    }
}

impl Frame<'_> {
    /// Reads all that is above the function at `index`, and blames that function if it is no `R`.
    pub(super) fn read_results<R: FromResults>(self, index: c_int) -> R {
        let results = self.vm.catching_panics(|| {
            let shelf = Shelf::new(self.vm);
            let results = super::Arguments::from(self, index + 1, &shelf);
            R::from_results(&|place| results.get(place))
        });
        results.unwrap_or_else(|error| self.blame_results(index, error))
    }

    #[cold]
    fn blame_results(self, index: c_int, error: crate::ScriptError) -> ! {
        let place = self.caller(index - self.top() - 1).map(|it| (it.file.unwrap_or("?"), it.line));
        let (file, line) = place.unwrap_or_default();
        self.raise_text(format!("{file}:{line}: what this function returned: {}", { error }))
    }

    pub(crate) fn invoke_with_result<R: FromResults>(
        self,
        world: &mut dyn Any,
        function: &mlua::Function,
        arguments: impl IntoScript,
    ) -> Option<R> {
        let mut results = None;
        self.invoke_body(world, function, &mut call_for(function, arguments, &mut results));
        results
    }

    /// Lends `world` back to Luau for one protected call. This never raises.
    pub(crate) fn invoke(
        self,
        world: &mut dyn Any,
        function: &mlua::Function,
        arguments: impl IntoScript,
    ) -> bool {
        self.invoke_body(world, function, &mut call_to(function, arguments))
    }

    fn invoke_body(
        self,
        world: &mut dyn Any,
        function: &mlua::Function,
        body: &mut dyn FnMut(Frame<'_>),
    ) -> bool {
        let (vm, watch) = (self.vm, &self.vm.watch);
        if watch.is_breached() || vm.is_stopped(function) || self.reserve(3).is_err() {
            return false;
        }
        vm.world.set(Some(NonNull::from(world)));
        // SAFETY: there is room on the stack.
        let call = || unsafe { self.call_protected(body) };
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
