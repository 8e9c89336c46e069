//! What C and C++ built for WASI need in order to run in a page that has no WASI.
#![expect(unsafe_code, reason = "this module is the C side's platform")]

mod heap;
mod system_calls;

unsafe extern "C" {
    fn __wasm_call_ctors();
}

/// Runs the C++ static constructors, if they have not run. Call it before any C++.
///
/// It also stops the linker from rerunning them on every exported call, which it does to a module
/// that never mentions them. A worker calls it before its first [`Job`](crate::Job).
#[wasm_bindgen::prelude::wasm_bindgen(js_name = initCRuntime)]
pub fn init() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    // SAFETY: the linker defines this function, and `ONCE` keeps it to the one call it expects.
    ONCE.call_once(|| unsafe { __wasm_call_ctors() });
}
