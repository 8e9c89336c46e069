//! Every byte that a page fetches other than the game's own.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use floptle_bundle::Bundle;
use floptle_cli::toolchain::process::{self, run_shown};
use floptle_cli::toolchain::{Cache, WebPlayer};
use floptle_fs::{Files, FolderFiles};

use crate::workspace::{Tool, heading, root};

/// A model, a picture and a sound of the sample game's.
const ART: [&str; 3] = ["art/gem.glb", "art/gem.png", "sound/music.wav"];

/// Each game, whether it has art, its settings and script, and the most bytes after gzip. Defold's
/// export is about the lower target.
const GAMES: [(&str, bool, &str, &str, usize); 4] = [
    ("Shapes and text", false, "", "", 1_300_000),
    ("Models, PNGs and sounds", true, "", "", 1_300_000),
    ("Those and physics", true, "physics = true", "", 1_900_000),
    ("Those and the network", true, "physics = true", "net.leave()", 1_900_000),
];

/// Prints the tables, and fails if a target is missed, since a size does not vary by run.
pub(crate) fn run() -> Result<()> {
    let tool = Tool::build()?;
    print_parts(&tool)?;
    heading("A page");
    println!("| The game has | Bytes after gzip | Target |\n| --- | --: | --: |");
    for (title, has_art, settings, script, target) in GAMES {
        let scratch = tempfile::tempdir()?;
        let (game, site) = (scratch.path().join("game"), scratch.path().join("site"));
        fs::create_dir(&game)?;
        fs::write(game.join("floptle.toml"), format!("id = 'size'\n{settings}"))?;
        fs::write(game.join("main.luau"), script)?;
        for file in ART.iter().filter(|_| has_art) {
            fs::copy(root().join("examples/game").join(file), game.join(file.replace('/', "-")))?;
        }
        process::run(
            tool.command("export").arg(&game).args(["--target", "web", "--out"]).arg(&site),
        )?;
        let size = fetched_size(&site)?;
        println!("| {title} | {size} | {target} |");
        ensure!(size <= target, "the web player is over its target");
    }
    Ok(())
}

fn fetched_size(site: &Path) -> Result<usize> {
    // The rest are the game's own, or are for people and other pages.
    const FETCHED: [&str; 4] = ["player-", "icon-", "index.", "app."];
    let files = FolderFiles::new(site)?;
    let mut paths = files.list()?;
    paths.retain(|path| FETCHED.iter().any(|start| path.as_str().starts_with(start)));
    paths.iter().map(|path| zipped_size(&files.read(path)?)).sum()
}

fn print_parts(tool: &Tool) -> Result<()> {
    let packed = tempfile::NamedTempFile::new()?;
    run_shown(tool.command("pack-players").arg(packed.path()))?;
    let player = WebPlayer::read(&Bundle::open("the players", fs::read(packed.path())?)?)?;
    let names = player.part_names()?;
    let size_with = |part: &str| {
        let wanted = Vec::from_iter(names.iter().map(|name| (&name[..], name == part)));
        let module = player.with_parts(&Cache::of_user()?, &wanted)?.module;
        anyhow::Ok(zipped_size(&module.wasm)? + zipped_size(module.glue.as_bytes())?)
    };
    let core = size_with("")?;
    heading("The module and its glue");
    println!("| Part | Bytes after gzip |\n| --- | --: |\n| The core | {core} |");
    for name in &names {
        println!("| `{name}` | {} more |", size_with(name)? - core);
    }
    Ok(())
}

fn zipped_size(bytes: &[u8]) -> Result<usize> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
    gzip.write_all(bytes)?;
    Ok(gzip.finish()?.len())
}
