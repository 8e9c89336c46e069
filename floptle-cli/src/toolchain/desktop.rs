//! Builds the desktop player, for this machine or for Windows.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::process::{announced, run, run_shown};
use super::rust::machine_has_target;
use super::{Cache, Sources, check_portable_math, flags_to_hide_folders};

/// The desktop player's package.
pub const PACKAGE: &str = "floptle-desktop-player";
const WINDOWS: &str = "x86_64-pc-windows-gnu";

/// What a desktop player is built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    /// This machine's own.
    Own,
    /// 64-bit Windows, cross-built with MinGW.
    Windows,
}

/// The desktop player's executable, from the cache if these very sources were built before.
///
/// # Errors
/// If a compiler is missing or the build fails.
pub fn cached_desktop_player(cache: &Cache, sources: &Sources, system: System) -> Result<PathBuf> {
    let name = format!("players/{system:?}-{}", sources.hash("")).to_lowercase();
    let folder = cache.fill(&name, |folder| {
        eprintln!("Building the desktop player. This takes some minutes, once.");
        let _lock = cache.lock("desktop")?;
        let (workspace, target_dir) =
            (cache.folder().join("desktop/source"), cache.folder().join("desktop/target"));
        sources.mirror_into(&workspace)?;
        let mut cargo = Command::new("cargo");
        cargo
            .args(["build", "--profile", "desktop", "--package", PACKAGE, "--target-dir"])
            .arg(&target_dir);
        let mut flags: Vec<String> = flags_to_hide_folders().collect();
        let built = match system {
            System::Own => format!("desktop/{PACKAGE}{}", std::env::consts::EXE_SUFFIX),
            System::Windows => {
                cross_build(&mut cargo, &mut flags)?;
                format!("{WINDOWS}/desktop/{PACKAGE}.exe")
            }
        };
        run_shown(cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")).current_dir(workspace))?;
        check_portable_math(&fs::read(target_dir.join(&built))?)?;
        fs::copy(target_dir.join(built), folder.join("player"))?;
        Ok(())
    })?;
    Ok(folder.join("player"))
}

fn cross_build(cargo: &mut Command, flags: &mut Vec<String>) -> Result<()> {
    // Debian's other flavour has no C++ threads.
    let tool = |name| {
        let plain = format!("x86_64-w64-mingw32-{name}");
        which::which(format!("{plain}-posix")).or_else(|_| which::which(plain)).context(
            "MinGW is needed to build for Windows; install it (Debian: g++-mingw-w64-x86-64-posix)",
        )
    };
    let (c, cxx) = (tool("gcc")?, tool("g++")?);
    if !machine_has_target(WINDOWS) {
        let add = || run(Command::new("rustup").args(["target", "add", WINDOWS]));
        announced("Adding Rust's Windows target", add)?;
    }
    let variable = |name| format!("{name}_{}", WINDOWS.replace('-', "_"));
    cargo.args(["--target", WINDOWS]).env(variable("CC"), &c).env(variable("CXX"), cxx);
    // Static, so that the one file needs no library beside it.
    cargo.env(variable("CXXSTDLIB"), "static:-bundle=stdc++");
    flags.extend([format!("-Clinker={}", c.display()), "-Clink-arg=-static".into()]);
    Ok(())
}
