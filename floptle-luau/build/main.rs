//! Builds Luau for the `portable-math` feature. Without it, mlua-sys builds Luau as it comes.
//!
//! The files in `patches` are applied in order to a copy of luau0-src's sources, and those in
//! `additions` are compiled with it. To change a patch, edit that copy, which is `luau` in this
//! script's `OUT_DIR`, and take `diff -U1` of it.
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "a build script runs on the developer's machine, whatever the target"
)]

#[cfg(feature = "portable-math")]
mod portable;

fn main() {
    println!("cargo::rerun-if-changed=build");
    #[cfg(feature = "portable-math")]
    portable::build_luau();
}
