//! The crate's tests, as one program. Those that draw need a GPU, which may be a software one.
//!
//! With `FLOPTLE_PICTURES` set to a folder, each picture that a test draws is saved there.

#![cfg(not(target_family = "wasm"))]
#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking, as the test does")]

mod bad_input;
mod compress;
mod effects;
mod extras;
mod files;
mod graph;
mod lighting;
mod loading;
mod memory;
mod objects;
mod photos;
mod real_art;
mod studio;
mod surfaces;
mod ui;
mod views;
