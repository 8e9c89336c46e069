//! floptle-luau's benchmarks.

use floptle_fs::{Clock, SystemClock};
use wasm_bindgen::prelude::*;

#[path = "../../../floptle-luau/benches/workloads/mod.rs"]
mod workloads;

/// The same rows as the native benchmark prints.
#[wasm_bindgen]
pub fn luau_bench() -> String {
    let clock = SystemClock::new();
    let rows = workloads::measure(&|| clock.now().as_secs_f64() * 1000.0);
    rows.iter().map(|row| format!("{row}\n")).collect()
}
