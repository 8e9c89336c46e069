//! Compiles Luau's own sources with `portable.h` forced into each of them.
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "a build script runs on the developer's machine, whatever the target"
)]

use std::env;
use std::path::{Path, PathBuf};

pub(crate) fn build_luau() {
    // Clippy links nothing and has an output folder of its own, so it need not wait for C++.
    if cfg!(clippy) {
        return;
    }
    let mut folders = vec![Path::new(&cargo("CARGO_MANIFEST_DIR")).join("build")];
    folders.extend(env::var_os("LUAU_INCLUDE_DIRS").iter().flat_map(env::split_paths));
    set_environment(&folders, &compiler_flags());
    let luau = luau0_src::Build::new().build();

    // mlua calls Luau but comes after this crate on the linker's command line, and a one-pass
    // linker would have dropped those objects by then.
    let in_wasm = cargo("CARGO_CFG_TARGET_FAMILY").contains("wasm");
    let kind = if in_wasm { "static" } else { "static:+whole-archive" };
    println!("cargo::rustc-link-search=native={}", luau.lib_dir().display());
    for library in luau.libs() {
        println!("cargo::rustc-link-lib={kind}={library}");
    }
    if let Some(runtime) = cpp_runtime() {
        println!("cargo::rustc-link-lib={runtime}");
    }
    if let Some(version) = luau.version() {
        println!("cargo::rustc-env=LUAU_VERSION={version}");
    }
}

fn compiler_flags() -> String {
    let ours = if cargo("CARGO_CFG_TARGET_ENV") == "msvc" {
        "/FIportable.h"
    } else if cargo("OPT_LEVEL") == "0" {
        // An unoptimised interpreter makes every debug run of a game ten times slower.
        "-include portable.h -ffp-contract=off -O1 -g1"
    } else {
        // A fused multiply-add rounds once where wasm rounds twice.
        "-include portable.h -ffp-contract=off -fno-math-errno"
    };
    // Without `NDEBUG`, Luau checks its own invariants at each instruction. `luau0_src` turns those
    // checks back on where Rust's debug assertions are.
    format!("{ours} -DNDEBUG {}", env::var("LUAU_CXXFLAGS").unwrap_or_default())
}

/// The environment is the only way to give `luau0_src` a flag.
#[expect(unsafe_code, reason = "setting a variable is unsafe only beside other threads")]
fn set_environment(include_folders: &[PathBuf], flags: &str) {
    let folders = env::join_paths(include_folders).expect("no include folder holds a separator");
    // SAFETY: this build script has started no thread.
    unsafe {
        env::set_var("LUAU_INCLUDE_DIRS", folders);
        env::set_var("LUAU_CXXFLAGS", flags);
    }
}

/// The C++ runtime to link, by the rule of the `cc` crate.
fn cpp_runtime() -> Option<String> {
    let target = cargo("TARGET");
    let names = [format!("CXXSTDLIB_{}", target.replace('-', "_")), "CXXSTDLIB".to_owned()];
    if let Some(chosen) = names.iter().find_map(|name| env::var(name).ok()) {
        return Some(chosen).filter(|name| !name.is_empty());
    }
    let usual = match cargo("CARGO_CFG_TARGET_OS").as_str() {
        _ if target.contains("msvc") => return None,
        "macos" | "ios" | "freebsd" | "openbsd" => "c++",
        "android" => "c++_shared",
        _ => "stdc++",
    };
    Some(usual.to_owned())
}

fn cargo(variable: &str) -> String {
    env::var(variable).unwrap_or_else(|_| panic!("Cargo sets {variable} for build scripts"))
}
