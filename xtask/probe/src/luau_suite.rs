//! floptle-luau's whole suite.

use wasm_bindgen::prelude::*;

#[path = "../../../floptle-luau/tests/suite/mod.rs"]
mod suite;

/// The name of each case.
#[wasm_bindgen]
pub fn luau_cases() -> Vec<String> {
    suite::CASES.iter().map(|case| case.0.into()).collect()
}

/// Runs one case.
#[wasm_bindgen]
pub fn luau_case(index: usize) {
    suite::CASES[index].1();
}
