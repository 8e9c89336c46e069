//! The crate's tests, as one program. Those that draw need a GPU, which may be a software one.
//!
//! With `FLOPTLE_PICTURES` set to a folder, each picture that a test draws is saved there.

#![cfg(not(target_family = "wasm"))]
#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking, as the test does")]

mod added_passes;
mod bad_input;
mod bar_font;
mod compress;
mod detail;
mod dungeon;
mod edges;
mod effects;
mod environment;
mod extras;
mod files;
mod grading;
mod graph_resources;
mod index;
mod knights;
mod lamps;
mod lighting;
mod linking;
mod loading;
mod many_views;
mod marks;
mod materials;
mod memory;
mod objects;
mod photos;
mod real_art;
mod recipes;
mod resources;
mod scatter;
mod shaders;
mod shadow_edges;
mod studio;
mod surfaces;
mod terrain;
mod text;
mod textures;
mod twins;
mod ui;
mod views;

// Built here as an outside crate's would be, they can use only what is public.
#[path = "../../src/passes/mod.rs"]
mod passes;

use floptle_render::*;
