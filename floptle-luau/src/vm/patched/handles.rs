//! Keeps mlua's handles valid across a restore.
//!
//! A handle is a slot on the stack of a thread of mlua's. The list of free slots is on Rust's side
//! and is not rewound, so each slot must hold the same object after a restore as before it. A
//! restore is refused unless every such object was already in its slot at the save.
//!
//! An address alone cannot show that, since a new object may get a freed one's. So each save copies
//! the slots to a second thread, which keeps their objects alive, and numbers those that changed.

use std::ffi::CStr;
use std::rc::Rc;

use mlua::Lua;

use super::heap::Heap;
use super::payloads::{Owner, Payload};
use super::reference;
use crate::RestoreError;
use crate::shared::Shared;
use crate::vm::sys::*;

// `build/additions/lsnapshot.cpp` describes these.
unsafe extern "C-unwind" {
    fn floptle_luau_describe_mlua(
        state: *mut lua_State,
        handles: *mut lua_State,
        saved: *mut lua_State,
    );
    fn floptle_luau_userdata_with(
        state: *mut lua_State,
        index: c_int,
        metatable: *const c_void,
    ) -> Owner;
    fn floptle_luau_push_failure(
        state: *mut lua_State,
        payload: *mut c_void,
        metatable: *const c_void,
    ) -> Owner;
    fn floptle_luau_stack_room(state: *mut lua_State) -> c_int;
}

/// For each slot, a number that is never given again, or [`UNSAVED`].
pub(super) type Serials = Shared<Vec<u64>>;
const UNSAVED: u64 = 0;

/// Its methods need a live state that is not running, with no limit on its heap.
pub(super) struct Handles {
    /// mlua's thread, and its copy as of the last save or restore.
    slots: *mut lua_State,
    saved: *mut lua_State,
    serials: Serials,
    last_serial: u64,
    /// The metatable of the spare userdata in which mlua's callbacks would put an error.
    failures: *const c_void,
}

enum Slot {
    Free,
    Held,
    /// mlua adds these as it needs them, so they are made again in the restored heap.
    Failure(Rc<Payload>),
}

/// What mlua's thread held before a restore.
pub(super) struct Carried {
    slots: Vec<Slot>,
    room: c_int,
}

impl Handles {
    /// Gives `None` if mlua does not keep its handles as expected.
    pub(super) fn find(lua: &Lua) -> mlua::Result<Option<Self>> {
        let (sample, mut found) = (lua.create_table()?, None);
        let failure = mlua::Value::Error(Box::new(mlua::Error::StackError));
        // SAFETY: mlua runs this under a protected call, with the failure on the stack. The registry
        // keeps both threads and the metatable for as long as the state lives.
        unsafe {
            lua.exec_raw::<()>(failure, |state| {
                let slots = (1..=lua_objlen(state, LUA_REGISTRYINDEX) as c_int).find_map(|key| {
                    lua_rawgeti_(state, LUA_REGISTRYINDEX, key);
                    let thread = lua_tothread(state, -1);
                    lua_settop(state, 1);
                    let holds_sample = |slot| lua_topointer(thread, slot) == sample.to_pointer();
                    (!thread.is_null() && (1..=lua_gettop(thread)).any(holds_sample))
                        .then_some(thread)
                });
                if let Some(slots) = slots.filter(|_| lua_getmetatable(state, 1) != 0) {
                    let (failures, saved) = (lua_topointer(state, -1), lua_newthread(state));
                    reference(state, -1);
                    lua_settop(state, 1);
                    floptle_luau_describe_mlua(state, slots, saved);
                    let serials = Serials::default();
                    found = Some(Self { slots, saved, serials, last_serial: UNSAVED, failures });
                }
                lua_settop(state, 0);
            })?;
        }
        Ok(found)
    }

    /// The failure in a slot, or null.
    unsafe fn failure(&self, slot: c_int) -> Owner {
        // SAFETY: the caller passes a slot on the stack.
        unsafe { floptle_luau_userdata_with(self.slots, slot, self.failures) }
    }

    unsafe fn serial(&self, slot: c_int) -> u64 {
        let object = |thread| {
            // SAFETY: both stacks reach any slot that has a serial.
            unsafe { (lua_type(thread, slot), lua_topointer(thread, slot)) }
        };
        let serial = self.serials.get(slot as usize - 1);
        serial.copied().filter(|_| object(self.slots) == object(self.saved)).unwrap_or(UNSAVED)
    }

    /// For just before the heap is copied.
    pub(super) unsafe fn save(&mut self) -> Serials {
        // SAFETY: the caller vouches for the state, and each push has room.
        unsafe {
            let top = lua_gettop(self.slots);
            if self.serials.len() != top as usize {
                lua_rawcheckstack(self.saved, top + 1 - lua_gettop(self.saved));
                lua_settop(self.saved, top);
                self.serials.resize(top as usize, UNSAVED);
            }
            for slot in 1..=top {
                // The contents of a scope's userdata are in the heap, and may be borrowed.
                let is_scoped = lua_userdatatag(self.slots, slot) == 0;
                let index = slot as usize - 1;
                if lua_isnil(self.slots, slot) != 0 || is_scoped || !self.failure(slot).is_null() {
                    if self.serials[index] == UNSAVED {
                        continue;
                    }
                    lua_pushnil(self.saved);
                    self.serials[index] = UNSAVED;
                } else if self.serial(slot) == UNSAVED {
                    lua_xpush(self.slots, self.saved, slot);
                    self.last_serial += 1;
                    self.serials[index] = self.last_serial;
                } else {
                    continue;
                }
                lua_replace(self.saved, slot);
            }
        }
        self.serials.clone()
    }

    /// For just before the heap is put back as it was when `saved` was.
    pub(super) unsafe fn carry(
        &self,
        heap: &Heap,
        saved: &Serials,
    ) -> Result<Carried, RestoreError> {
        // SAFETY: the caller vouches for the state, and Luau's names for types are static.
        unsafe {
            let carry = |slot| {
                let kind = lua_type(self.slots, slot);
                if kind == LUA_TNIL {
                    return Ok(Slot::Free);
                }
                if let Some(payload) = heap.payloads.of(self.failure(slot)) {
                    return Ok(Slot::Failure(payload));
                }
                let serial = self.serial(slot);
                if serial != UNSAVED && saved.get(slot as usize - 1) == Some(&serial) {
                    return Ok(Slot::Held);
                }
                let name = CStr::from_ptr(lua_typename(self.slots, kind));
                Err(RestoreError::NewHandle(name.to_str().unwrap_or("value")))
            };
            let slots = (1..=lua_gettop(self.slots)).map(carry).collect::<Result<_, _>>()?;
            let room = floptle_luau_stack_room(self.slots).max(lua_gettop(self.slots));
            Ok(Carried { slots, room })
        }
    }

    /// For just after that.
    pub(super) unsafe fn restore(&mut self, heap: &Heap, saved: &Serials, carried: Carried) {
        self.serials = saved.clone();
        // SAFETY: the caller vouches for the state. There is room, and nothing here starts the
        // collector, so no destructor can drop a handle while the slots are incomplete.
        unsafe {
            lua_settop(self.slots, 0);
            lua_rawcheckstack(self.slots, carried.room);
            for (slot, contents) in (1..).zip(carried.slots) {
                match contents {
                    Slot::Free => lua_pushnil(self.slots),
                    Slot::Held => lua_xpush(self.saved, self.slots, slot),
                    Slot::Failure(payload) => {
                        let address = payload.address();
                        let owner = floptle_luau_push_failure(self.slots, address, self.failures);
                        heap.payloads.add(owner, payload);
                    }
                }
            }
        }
    }
}
