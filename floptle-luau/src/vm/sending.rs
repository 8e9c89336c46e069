//! What may cross threads when some crate in the program has turned on mlua's `send` feature.
//!
//! A clone of the mlua state can then be anywhere. The host holds mlua's lock whenever it touches the
//! [`Vm`], as mlua does while Luau runs, and no closure of the engine's runs unless the host has lent
//! the world. That leaves dropping.

use std::mem::ManuallyDrop;
use std::ptr;
use std::rc::Rc;

use super::Vm;
use crate::{Host, Sendable};

/// The state's own hold on the [`Vm`].
pub(super) struct Keeper {
    vm: ManuallyDrop<Rc<Vm>>,
    /// The thread that the engine's closures must be dropped on, unless they are `Send`.
    home: Option<usize>,
}

fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| ptr::from_ref(mark).addr())
}

impl Keeper {
    pub(super) fn new(vm: &Rc<Vm>, is_sendable: bool) -> Self {
        Self { vm: ManuallyDrop::new(Rc::clone(vm)), home: (!is_sendable).then(this_thread) }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        if self.home.is_none_or(|home| home == this_thread()) {
            // SAFETY: the field is not used again. On any other thread it leaks.
            unsafe { ManuallyDrop::drop(&mut self.vm) };
        }
    }
}

// SAFETY: it is only ever dropped, after the machine's own hold, and where that is allowed.
unsafe impl Send for Keeper {}

// SAFETY: every closure that such a host takes is `Send`, and it makes no snapshot, so nothing outside
// it shares its `Rc`s but the keeper. mlua's handles are safe to leave behind if its state is `Send`.
// The lifetime keeps that bound from being an error where it does not hold.
unsafe impl<W, Own: Send> Send for Host<W, Sendable, Own> where for<'a> mlua::Lua: Send {}
