//! Builds Luau for the `portable-math` feature. Without it, mlua-sys builds Luau as it comes.

#[cfg(feature = "portable-math")]
mod portable;

fn main() {
    println!("cargo::rerun-if-changed=build");
    #[cfg(feature = "portable-math")]
    portable::build_luau();
}
