//! The numbers by which `build/additions/lkeys.h` hashes the tables and functions that are keys.
//! Luau's objects have no room for one.

use rustc_hash::FxHashMap;

use super::heap::Heap;
use crate::shared::Shared;
use crate::vm::sys::c_void;

pub(super) type KeyNumbers = Shared<FxHashMap<*const c_void, u32>>;

#[unsafe(no_mangle)]
extern "C" fn floptle_luau_key_number(heap: &Heap, object: *const c_void) -> u32 {
    heap.key_numbers.borrow().get(&object).copied().unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "C" fn floptle_luau_set_key_number(heap: &Heap, object: *const c_void, number: u32) {
    heap.key_numbers.borrow_mut().insert(object, number);
}

#[unsafe(no_mangle)]
extern "C" fn floptle_luau_drop_key_number(heap: &Heap, object: *const c_void) {
    heap.key_numbers.borrow_mut().remove(&object);
}
