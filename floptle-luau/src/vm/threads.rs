//! Runs callbacks where they may yield, and resumes them for the engine's scheduler.

use std::ptr;

use super::report::{set_heap_limit, trampoline};
use super::shelf::Stack;
use super::sys::*;
use super::{Frame, Machine, luau};
use crate::SetupError;

impl<'a> Frame<'a> {
    /// Whether the call that it has just made has yielded. The stack is then not to be touched.
    #[inline]
    pub(super) fn has_yielded(self) -> bool {
        // SAFETY: the state is live.
        unsafe { lua_status(self.state) != LUA_OK }
    }

    /// Runs `body` in the runner if callbacks may yield, and otherwise here. Gives false if it failed
    /// there. A runner that yields is left to whoever has kept it.
    pub(super) fn call_yieldable(self, mut body: &mut dyn FnMut(Frame<'_>)) -> bool {
        if !self.vm.callbacks_may_yield.get() {
            body(self);
            return true;
        }
        // SAFETY: a frame may raise. A runner is idle, and this stack keeps it while it is out of its
        // cell. The trampoline uses `body` only until it returns or yields.
        unsafe {
            let runner = self.vm.runner.take().unwrap_or_else(|| {
                let state = lua_newthread(self.state);
                Stack { state, reference: luau::reference(self.state, -1) }
            });
            self.push_reference(runner.reference);
            lua_setmemcat(runner.state, self.vm.category.get());
            Frame { state: runner.state, ..self }.push_anchor(&self.vm.anchors().trampoline);
            lua_pushlightuserdata(runner.state, ptr::from_mut(&mut body).cast());
            let status = lua_resume_(runner.state, self.state, 1);
            if status == LUA_OK {
                self.vm.runner.set(Some(runner));
            } else {
                luau::unreference(self.state, runner.reference);
            }
            self.settle_thread(runner.state, status)
        }
    }

    /// After a resume: logs the thread's error if it has one, and says whether it has none.
    ///
    /// # Safety
    ///
    /// This stack must keep the thread, and have room for a few values.
    unsafe fn settle_thread(self, thread: *mut lua_State, status: c_int) -> bool {
        let has_failed = !matches!(status, LUA_OK | LUA_YIELD);
        // SAFETY: a thread that failed has its error on top, and any other what it gave.
        unsafe {
            if has_failed {
                lua_xpush(thread, self.state, -1);
                let failed = Frame { state: thread, ..self };
                if status == LUA_ERRMEM {
                    failed.notice_full_heap();
                }
                if failed.reserve(LUA_MINSTACK).is_ok() {
                    self.log_error(failed);
                }
                set_heap_limit(self.lua(), self.vm.watch.real_heap_limit());
            } else {
                lua_settop(thread, 0);
            }
        }
        !has_failed
    }

    /// Pushes [`trampoline`], with a continuation for when a callback goes on after yielding.
    pub(super) fn push_trampoline(self) {
        unsafe extern "C-unwind" fn finish(_: *mut lua_State, _: c_int) -> c_int {
            0
        }
        // SAFETY: a frame may raise.
        unsafe { lua_pushcclosurek(self.state, trampoline, ptr::null(), 0, Some(finish)) };
    }
}

impl Machine {
    pub(crate) fn resumer(&self) -> Result<mlua::Function, SetupError> {
        // SAFETY: the function checks its own arguments.
        Ok(unsafe { self.lua.create_c_function(resume) }?)
    }
}

unsafe extern "C-unwind" fn resume(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this function, whose stack keeps the thread. That is resumed only if it
    // is suspended, and has room for what is moved to it.
    unsafe {
        luaL_checktype(state, 1, LUA_TTHREAD);
        let (frame, thread) = (Frame::of(state), lua_tothread(state, 1));
        let (count, status) = (frame.top() - 1, lua_costatus(state, thread));
        let suspended = Frame { state: thread, ..frame };
        let goes_on = status == LUA_COSUS && suspended.reserve(count + 4).is_ok();
        let goes_on = goes_on && !suspended.has_ended();
        if goes_on {
            lua_xmove(state, thread, count);
            frame.settle_thread(thread, lua_resume_(thread, state, count));
            frame.stop_if_breached();
        }
        lua_pushboolean(state, goes_on.into());
    }
    1
}
