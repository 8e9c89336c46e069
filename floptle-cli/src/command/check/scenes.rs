//! Finds what is wrong with a scene file, by placing it in a world that starts no script.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use floptle_fs::GamePath;
use floptle_luau::Data;
use floptle_player::{Fault, Game, Options, Platform, Runtime, SceneFile, Transcript};

use super::findings::Finding;

/// Only what stops it from being read. A game may keep data of its own in a file with that ending.
pub(super) fn unreadable(game: &Game, path: &GamePath) -> Result<Vec<Finding>> {
    if is_foreign(game, path)? {
        let why = "it has no `floptleScene = 1`, so it can be read as data and not placed";
        return Ok(vec![Finding::warning_at_line(path, 1, why.into())]);
    }
    let problems = SceneFile::parse(&game.files.read(path)?).problems;
    Ok(problems.into_iter().map(|(line, why)| Finding::at_line(path, line, why)).collect())
}

fn is_foreign(game: &Game, path: &GamePath) -> Result<bool> {
    let bytes = game.files.read(path)?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(path.as_str() != "main.scene" && !text.trim().is_empty() && !text.contains("floptleScene"))
}

pub(super) fn findings(game: &Game, path: &GamePath) -> Result<Vec<Finding>> {
    if is_foreign(game, path)? {
        return unreadable(game, path);
    }
    let blank = Game::blank(Arc::clone(&game.files), game.manifest.clone());
    let mut runtime =
        Runtime::new(blank, Platform::new(Transcript::default()), Options::lockstep(None))?;
    runtime.call("scene", "spawn", Data::record([("scene", path.as_str().into())]));
    while runtime.ticks() == 0 || !runtime.may_rest() {
        runtime.frame(Duration::ZERO, [])?;
    }
    // A prefab's own faults are listed with that file.
    let is_own = |fault: &Fault| {
        fault.file.is_empty()
            || fault.file == path.as_str()
            || fault.message.contains("inside itself")
    };
    let finding = |fault: Fault| match fault.is_warning() {
        true => Finding::warning_at_line(path, fault.line.max(1), fault.message),
        false => Finding::at_line(path, fault.line.max(1), fault.message),
    };
    let mut found: Vec<_> = runtime.faults().into_iter().filter(is_own).map(finding).collect();
    found.sort_by_key(|finding| finding.place);
    Ok(found)
}
