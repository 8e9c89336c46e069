//! The numbers by which `build/additions/lkeys.h` hashes the tables and functions that are keys.
//!
//! Luau's objects have no room for one, and it hashes a key with no state at hand.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::vm::sys::c_void;

fn numbers() -> MutexGuard<'static, FxHashMap<usize, u32>> {
    static BY_ADDRESS: Mutex<FxHashMap<usize, u32>> =
        Mutex::new(FxHashMap::with_hasher(FxBuildHasher));
    BY_ADDRESS.lock().unwrap_or_else(PoisonError::into_inner)
}

#[unsafe(no_mangle)]
extern "C" fn floptle_luau_key_number(object: *const c_void) -> u32 {
    numbers().get(&object.addr()).copied().unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "C" fn floptle_luau_set_key_number(object: *const c_void, number: u32) {
    numbers().insert(object.addr(), number);
}

#[unsafe(no_mangle)]
extern "C" fn floptle_luau_drop_key_number(object: *const c_void) {
    numbers().remove(&object.addr());
}
