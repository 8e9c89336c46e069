//! The ways to build the crates that the tests do not take.

use std::process::Command;

use anyhow::Result;
use floptle_cli::toolchain::process::run_shown;
use floptle_cli::toolchain::{Cache, Toolchain};

use crate::crates::{self, Crate};
use crate::workspace::{cargo, root, target_dir};

/// They change something only in a page.
const PAGE_FEATURES: [&str; 2] = ["web", "c-runtime"];

pub(super) fn each_feature() -> Result<()> {
    let toolchain = Toolchain::set_up(&Cache::of_user()?)?;
    let crates = crates::published()?;
    for Crate { name, features, .. } in &crates {
        for feature in features.iter().map(String::as_str).filter(|&it| it != "default").chain([""])
        {
            eprintln!("{name} with [{feature}]");
            let mut clippy = match PAGE_FEATURES.contains(&feature) {
                true => toolchain.cargo("clippy")?,
                false => {
                    let mut native = cargo();
                    native.arg("clippy");
                    native
                }
            };
            clippy.args([
                "--quiet",
                "--package",
                name,
                "--no-default-features",
                "--features",
                feature,
            ]);
            run_shown(clippy.args(["--", "-D", "warnings"]).current_dir(root()))?;
        }
    }
    // Another crate of a program may turn these on.
    for feature in ["mlua/send", "mlua/luau-jit"] {
        run_shown(cargo().args([
            "check",
            "--quiet",
            "--package",
            "floptle-luau",
            "--features",
            feature,
        ]))?;
    }
    let mut doc = cargo();
    doc.args(["doc", "--workspace", "--lib", "--no-deps"]).env("RUSTDOCFLAGS", "-D warnings");
    run_shown(&mut doc)
}

pub(super) fn deny() -> Result<()> {
    let (own, check) = (target_dir().join("tools"), ["check", "licenses", "bans", "sources"]);
    let program = which::which("cargo-deny").or_else(|_| {
        run_shown(cargo().args(["install", "--locked", "cargo-deny", "--root"]).arg(&own))?;
        anyhow::Ok(own.join("bin/cargo-deny"))
    })?;
    run_shown(Command::new(program).args(check).current_dir(root()))
}

/// Zig compiles their C and C++. Nothing is linked or run.
pub(super) fn other_systems() -> Result<()> {
    let toolchain = Toolchain::set_up(&Cache::of_user()?)?;
    for (target, for_zig) in
        [("x86_64-pc-windows-gnu", "x86_64-windows-gnu"), ("aarch64-apple-darwin", "aarch64-macos")]
    {
        run_shown(Command::new("rustup").args(["target", "add", target]))?;
        let mut check = cargo();
        check.args(["check", "--workspace", "--target", target]);
        toolchain.compile_c_for(&mut check, target, for_zig)?;
        run_shown(&mut check)?;
    }
    Ok(())
}
