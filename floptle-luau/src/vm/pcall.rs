//! `pcall` and `xpcall` that let the breach of a limit through.
//!
//! Luau raises an ordinary error when the heap or the stack is full. These look at each error
//! before the stack unwinds, while the line is still known. They can yield, as Luau's own can.

use std::ffi::CStr;

use super::Frame;
use super::sys::*;

pub(super) fn install(frame: Frame<'_>) {
    let functions: [(&'static CStr, lua_CFunction); 2] = [(c"pcall", pcall), (c"xpcall", xpcall)];
    for (name, function) in functions {
        // SAFETY: the name is static, and the closure is on top when it is stored.
        unsafe {
            lua_pushcclosurek(frame.state, function, name.as_ptr(), 0, Some(finish));
            lua_setglobal(frame.state, name.as_ptr());
        }
    }
}

unsafe extern "C-unwind" fn pcall(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this function, which has a continuation. The stack becomes the
    // handler, the function and its arguments.
    unsafe {
        let frame = Frame::of(state);
        luaL_checkany(state, 1);
        frame.push_anchor(&frame.vm.anchors().notice);
        lua_insert(state, 1);
        lua_pcallyieldable(state, frame.top() - 2, LUA_MULTRET, 1)
    }
}

unsafe extern "C-unwind" fn xpcall(state: *mut lua_State) -> c_int {
    // SAFETY: as for `pcall`, with the script's handler taken out and wrapped.
    unsafe {
        luaL_checktype(state, 2, LUA_TFUNCTION);
        lua_pushvalue(state, 2);
        lua_remove(state, 2);
        lua_pushcclosure(state, notice_then_handle, 1);
        lua_insert(state, 1);
        lua_pcallyieldable(state, lua_gettop(state) - 2, LUA_MULTRET, 1)
    }
}

/// The error handler of `pcall`.
pub(super) unsafe extern "C-unwind" fn notice(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this handler with the error.
    let frame = unsafe { Frame::of(state) };
    frame.notice_limit();
    // The error came of the nil that a direct getter left, so the getter's failure is the cause.
    if let Some(cause) = frame.vm.watch.take_deferred() {
        let place = frame.location();
        frame.push_bytes(format!("{}:{}: {cause}", place.file, place.line).as_bytes());
    }
    1
}

unsafe extern "C-unwind" fn notice_then_handle(state: *mut lua_State) -> c_int {
    // SAFETY: Luau is calling this handler with the error, and `xpcall` gave it one upvalue.
    unsafe {
        notice(state);
        if !Frame::of(state).vm.watch.is_breached() {
            lua_pushvalue(state, lua_upvalueindex(1));
            lua_insert(state, -2);
            lua_call(state, 1, 1);
        }
    }
    1
}

unsafe extern "C-unwind" fn finish(state: *mut lua_State, status: c_int) -> c_int {
    // SAFETY: Luau is continuing `pcall`. Above the handler are the results, or the error on top.
    unsafe {
        let frame = Frame::of(state);
        if status == LUA_ERRMEM {
            // There may not have been room to call the handler.
            frame.notice_full_heap();
        }
        frame.stop_if_breached();
        lua_rawcheckstack(state, 1);
        lua_pushboolean(state, (status == LUA_OK).into());
        if status == LUA_OK {
            lua_replace(state, 1);
            frame.top()
        } else {
            lua_insert(state, -2);
            2
        }
    }
}
