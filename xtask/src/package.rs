//! The crates as a registry would get them, the tool with its web player built.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use floptle_cli::toolchain::PACKAGED_PLAYERS;
use floptle_cli::toolchain::process::run_shown;

use crate::crates::{self, Crate};
use crate::system;
use crate::workspace::{Tool, cargo, root, target_dir};

const REGISTRY_LIMIT: u64 = 10_000_000;

/// Gives each crate and its package.
pub(crate) fn build() -> Result<Vec<(Crate, PathBuf)>> {
    with_players(&["package", "--no-verify"])?;
    let mut packages = Vec::new();
    for one in crates::published()? {
        let file = target_dir().join(format!("package/{}.crate", one.package_name()));
        let size = fs::metadata(&file)?.len();
        println!("{}: {size} bytes", file.display());
        ensure!(size <= REGISTRY_LIMIT, "{} is over the registry's 10 MB", one.name);
        packages.push((one, file));
    }
    Ok(packages)
}

pub(crate) fn publish() -> Result<()> {
    with_players(&["publish"])
}

fn with_players(arguments: &[&str]) -> Result<()> {
    system::install(&[system::TO_PLAY])?;
    // It is removed again, so that no later package can hold stale players.
    let players =
        tempfile::TempPath::try_from_path(root().join("floptle-cli").join(PACKAGED_PLAYERS))?;
    run_shown(Tool::build()?.command("pack-players").arg(&players))?;
    let names = crates::published()?.into_iter().map(|one| format!("--package={}", one.name));
    // Git does not know of the players.
    run_shown(cargo().args(arguments).arg("--allow-dirty").args(names))
}
