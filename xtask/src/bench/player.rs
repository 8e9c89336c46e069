//! What the runtime costs: a page against the desktop, and physics against rapier alone.

use anyhow::{Context, Result};
use floptle_fs::{Files, FolderFiles};
use serde_json::json;

use super::{frames, native_with};
use crate::workspace::root;

/// Gives rows for `print_rows`.
pub(super) fn run() -> Result<String> {
    let in_page = sample_game_in_page()?;
    let lines = native(&[])?;
    let figure = |name: &str| -> Result<f64> {
        let value = lines.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('\t'));
        Ok(value.with_context(|| format!("no figure for {name}"))?.parse()?)
    };
    // The peer's column holds the most that the target allows.
    let row = |name: &str, ours: f64, factor: f64, peer: &str, theirs: f64| {
        format!("{name}\t{ours:.4}\t{:.4}\t{factor} × {peer} ({theirs:.4})\t1\n", theirs * factor)
    };
    Ok(row("The sample game, in Chromium", in_page, 2.0, "natively", figure("game")?)
        + &row("1,000 falling boxes", figure("boxes")?, 1.2, "bare rapier", figure("rapier")?))
}

pub(super) fn native(arguments: &[&str]) -> Result<String> {
    native_with("floptle-player", "physics,portable-math", "play", arguments)
}

fn sample_game_in_page() -> Result<f64> {
    let (mut probe, game) = (frames::open_probe()?, root().join("examples/game"));
    let paths = FolderFiles::new(&game)?.list()?;
    let paths: Vec<_> = paths.iter().map(|path| path.as_str()).collect();
    for path in &paths {
        frames::copy(&game.join(path), &probe.site().join("game").join(path))?;
    }
    let call =
        format!("import('/frames/ours.js').then((ours) => ours.sampleGame({}))", json!(paths));
    probe.eval(&call)?.as_f64().context("the page gave no figure")
}
