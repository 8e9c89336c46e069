//! Stands in for `patched` where Luau is as it comes. Each function needs a live state.

use std::cell::Cell;
use std::ptr;

use super::meter::Meter;
use super::sys::*;

thread_local! {
    /// Reaching the meter through the state would double the cost of each step.
    static METER: Meter = const {
        Meter { countdown: Cell::new(0), reserve: Cell::new(0), allowance: Cell::new(0) }
    };
}

/// A host never leaves the thread that made it.
#[inline(always)]
pub(super) unsafe fn meter(_: *mut lua_State) -> *const Meter {
    METER.with(ptr::from_ref)
}

/// Luau's own collector clears weak tables, at its own pace.
pub(super) unsafe fn hold_weak_tables(_: *mut lua_State, _: c_int) {}

pub(super) unsafe fn has_weak_tables(_: *mut lua_State) -> bool {
    false
}

pub(super) unsafe fn collect(state: *mut lua_State) {
    // SAFETY: the caller vouches for the state, and a collection never raises.
    unsafe { lua_gc(state, LUA_GCCOLLECT, 0) };
}

/// Real sizes, with the garbage.
pub(super) unsafe fn measure(state: *mut lua_State, sizes: &mut [i64; 256]) {
    for (category, size) in (0..).zip(sizes) {
        // SAFETY: the caller vouches for the state, and the category is below 256.
        *size += unsafe { lua_totalbytes(state, category) } as i64;
    }
}
