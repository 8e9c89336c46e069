//! Checks too slow for every run.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use floptle_cli::toolchain::process::run_shown;

use crate::workspace::{cargo, heading, root, target_dir};
use crate::{shader_agreement, system};

pub(crate) fn run() -> Result<()> {
    system::install(&[system::TO_PLAY, system::FOR_RELEASE_CHECK])?;
    heading("the tool, installed from git and run outside the checkout");
    installed_tool()?;
    heading("the shader check against Chromium");
    shader_agreement::run(10_000, 4_000_000)?;
    heading("ten minutes of the sample game, natively and in Chromium");
    run_shown(cargo().args(["test", "--workspace", "--test", "cli", "--", "--ignored"]))?;
    heading("the Luau suite under valgrind");
    run_shown(Command::new("sh").arg(root().join("floptle-luau/tests/valgrind/run.sh")))?;
    heading("the fuzz targets compile");
    fuzz_targets()
}

/// They are a workspace of their own, since only nightly Rust can run them.
fn fuzz_targets() -> Result<()> {
    fs::copy(root().join("Cargo.lock"), root().join("fuzz/Cargo.lock"))?;
    let mut check = cargo();
    check.args(["check", "--manifest-path", "fuzz/Cargo.toml", "--target-dir"]).arg(target_dir());
    run_shown(&mut check)
}

/// Installs what is committed, and uses it with an empty cache, as a new user would.
fn installed_tool() -> Result<()> {
    let outside = tempfile::tempdir()?;
    let outside = outside.path();
    let mut install = cargo();
    install.args(["install", "--git", &format!("file://{}", root().display()), "floptle-cli"]);
    install.arg("--root").arg(outside).arg("--target-dir").arg(target_dir().join("install"));
    run_shown(install.current_dir(outside))?;

    let floptle = |arguments: &str| {
        let mut floptle = Command::new(outside.join("bin/floptle"));
        floptle.args(arguments.split(' ')).current_dir(outside);
        floptle.env("FLOPTLE_CACHE", outside.join("a cache"));
        floptle
    };
    run_shown(&mut floptle("new game"))?;
    run_shown(&mut floptle("export game --target web --out first"))?;

    // With nothing on PATH, any attempt to compile would fail.
    run_shown(floptle("export game --target web --out second").env("PATH", ""))?;
    let page = |folder: &str| fs::read(outside.join(folder).join("index.html"));
    ensure!(page("first")? == page("second")?, "two exports of one game differ");
    names_no_private_folder(&outside.join("first"))?;
    run_shown(&mut floptle("compare game"))
}

fn names_no_private_folder(export: &Path) -> Result<()> {
    let home = std::env::home_dir().unwrap_or_default().join(".");
    for entry in fs::read_dir(export)? {
        let path = entry?.path();
        if path.is_dir() {
            names_no_private_folder(&path)?;
        } else {
            let text = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
            let leaks = text.contains(&*home.to_string_lossy());
            ensure!(!leaks, "{} names the home folder of its maker", path.display());
        }
    }
    Ok(())
}
