//! A stack of its own for the values that are read out of tables.
//!
//! The engine's code can read a table in the middle of one of mlua's operations, which counts on
//! the running stack being as it left it, and pops whatever else it finds there.

use std::cell::OnceCell;

use super::sys::*;
use super::{Frame, Vm};
use crate::ScriptResult;

/// Luau never shrinks a stack that was asked to grow, so one that held more is not used again.
const MOST_SLOTS_KEPT: c_int = 4096;

/// Keeps what is put on it until it is dropped. It is a thread that never runs.
pub(super) struct Shelf<'a> {
    vm: &'a Vm,
    thread: OnceCell<mlua::Thread>,
}

impl<'a> Shelf<'a> {
    #[inline]
    pub(super) fn new(vm: &'a Vm) -> Self {
        Self { vm, thread: OnceCell::new() }
    }

    /// Copies the value at a valid `index` to the top of the shelf, and gives the shelf's stack.
    /// That is under no protected call, so nothing may raise there.
    pub(super) fn put(&self, from: Frame<'a>, index: c_int) -> ScriptResult<Frame<'a>> {
        let thread = match self.thread.get() {
            Some(thread) => thread,
            None => {
                let spare = self.vm.spare_shelves.borrow_mut().pop();
                // SAFETY: mlua runs the closure under a protected call, and takes what it pushes.
                let make = || unsafe { from.lua().exec_raw((), |state| _ = lua_newthread(state)) };
                let thread = spare.map_or_else(make, Ok)?;
                self.thread.get_or_init(|| thread)
            }
        };
        let shelf = Frame { state: thread.state(), vm: self.vm };
        shelf.reserve(1)?;
        // SAFETY: both threads are of one state, and there is room.
        unsafe { lua_xpush(from.state, shelf.state, index) };
        Ok(shelf)
    }

    #[inline(never)]
    fn give_back(&self, thread: mlua::Thread) {
        let shelf = Frame { state: thread.state(), vm: self.vm };
        if shelf.top() <= MOST_SLOTS_KEPT {
            // SAFETY: whatever refers to these values borrows the shelf, and so is gone.
            unsafe { lua_settop(shelf.state, 0) };
            self.vm.spare_shelves.borrow_mut().push(thread);
        }
    }
}

impl Drop for Shelf<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(thread) = self.thread.take() {
            self.give_back(thread);
        }
    }
}
