//! Every byte that a page fetches other than the game's own.

use std::io::Write;

use anyhow::{Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use floptle_cli::toolchain::process::run_shown;
use floptle_fs::{Files, FolderFiles};

use crate::workspace::{Tool, heading};

/// What Defold's web export comes to, in bytes after gzip.
const TARGET: usize = 1_300_000;

/// Prints the table, and fails if the target is missed, since a size does not vary by run.
pub(crate) fn run() -> Result<()> {
    let (tool, scratch) = (Tool::build()?, tempfile::tempdir()?);
    let (game, site) = (scratch.path().join("game"), scratch.path().join("site"));
    run_shown(tool.command("new").arg(&game))?;
    run_shown(tool.command("export").arg(game).args(["--target", "web", "--out"]).arg(&site))?;

    heading("The web player's size");
    println!("| File | Bytes | After gzip |\n| --- | --: | --: |");
    let (files, mut total) = (FolderFiles::new(site)?, 0);
    for path in files.list()? {
        if !matches!(path.extension().as_deref(), Some("flpk" | "json")) {
            let bytes = files.read(&path)?;
            let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
            gzip.write_all(&bytes)?;
            let zipped = gzip.finish()?.len();
            total += zipped;
            let name = path.as_str().rsplit('/').next().unwrap_or_default();
            println!("| {name} | {} | {zipped} |", bytes.len());
        }
    }
    let share = total as f64 / TARGET as f64;
    println!("| All | | {total}, which is {share:.2} of the target, {TARGET} |");
    ensure!(total <= TARGET, "the web player is over its target");
    Ok(())
}
