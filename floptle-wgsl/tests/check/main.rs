//! Tests of the browser-strict shader check.

#![cfg(not(target_family = "wasm"))]

mod bad_input;
mod generated;
mod generator;
mod limits;
mod real_art;
mod reports;
mod table;
mod verdicts;

use floptle_wgsl::{Error, check_wgsl};

/// Makes a shader that has a given amount of something.
type Scalable = fn(usize) -> String;

/// The first error in `source`, which must have one.
#[track_caller]
fn refusal(source: &str) -> Error {
    match check_wgsl(source) {
        Ok(()) => panic!("accepted:\n{}", &source[..source.floor_char_boundary(2000)]),
        Err(report) => report.first().clone(),
    }
}
