//! Calls back into a script from inside one of the engine's functions.

use std::any::Any;
use std::ptr::{self, NonNull};

use super::push::Push;
use super::report::set_heap_limit;
use super::sys::*;
use super::{Frame, IntoScript};

impl Frame<'_> {
    /// Lends `world` back to Luau for one protected call. This never raises.
    pub(crate) fn invoke(
        self,
        world: &mut dyn Any,
        function: &mlua::Function,
        arguments: impl IntoScript,
    ) -> bool {
        if self.vm.watch.is_breached() || self.reserve(3).is_err() {
            return false;
        }
        let mut arguments = Some(arguments);
        let mut body: &mut dyn FnMut(Frame<'_>) = &mut |frame| {
            frame.or_raise("the function", function.clone().push(frame));
            let count = frame.or_raise("the function's arguments", arguments.take().push(frame));
            // SAFETY: the function is below its arguments.
            unsafe { lua_call(frame.state, count, 0) };
        };
        let base = self.top();
        // SAFETY: there is room, so the pushes cannot raise. The trampoline uses `body`, and Luau
        // the world, only during the call, and the stack is put back as it was.
        let status = unsafe {
            self.push_anchor(&self.vm.anchors().report);
            self.push_anchor(&self.vm.anchors().trampoline);
            lua_pushlightuserdata(self.state, ptr::from_mut(&mut body).cast());
            self.vm.world.set(Some(NonNull::from(world)));
            let status = lua_pcall(self.state, 1, 0, base + 1);
            self.vm.world.set(None);
            lua_settop(self.state, base);
            status
        };
        // Reporting an error lifts the limit, and the caller's script has yet to finish.
        set_heap_limit(self.lua(), self.vm.watch.limits.get().heap_bytes.max(1));
        if status == LUA_ERRMEM {
            self.notice_full_heap();
        }
        status == LUA_OK
    }
}
