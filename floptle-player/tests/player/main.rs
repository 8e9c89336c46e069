//! The runtime, driven as a host drives it.
#![cfg(test)]
#![cfg(not(target_family = "wasm"))]

mod cases;
mod digest;
mod frames;
mod manifest;
mod sound;
mod stage;
mod support;
