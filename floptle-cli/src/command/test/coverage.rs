//! Which of the game's lines its tests ran.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use floptle_luau::{Code, Coverage, Host, Settings};
use floptle_player::FileKind;

use super::case::Outcome;
use crate::command::project::{Project, clutter};

/// Of each of the game's own scripts, those that no test loaded too.
pub(super) fn of_game(project: &Project, outcomes: &[Outcome]) -> Result<Coverage> {
    let game = &project.game;
    let mut host =
        Host::new((), Settings { vectors: game.manifest.vectors, ..Settings::default() })?;
    host.track_coverage();
    for path in game.files.list()? {
        if FileKind::of(&path) == FileKind::Script
            && !clutter::is_in_tests(&path)
            && !clutter::is_installed(&path)
        {
            host.load(path.as_str(), Code::Source(game.files.read(&path)?))?;
        }
    }
    let mut all = host.coverage();
    for (file, lines) in outcomes.iter().flat_map(|it| &it.ending.coverage) {
        if let Some(sums) = all.get_mut(file) {
            lines.iter().for_each(|(line, hits)| *sums.entry(*line).or_default() += hits);
        }
    }
    Ok(all)
}

pub(super) fn lcov(folder: &Path, coverage: &Coverage) -> String {
    let mut text = String::from("TN:\n");
    for (file, lines) in coverage {
        _ = writeln!(text, "SF:{}", folder.join(file).display());
        lines.iter().for_each(|(line, hits)| _ = writeln!(text, "DA:{line},{hits}"));
        let hit = lines.values().filter(|&&hits| hits > 0).count();
        _ = writeln!(text, "LF:{}\nLH:{hit}\nend_of_record", lines.len());
    }
    text
}

pub(super) fn summary(coverage: &Coverage) -> String {
    let row = |name: &str, hits: Vec<&u64>| {
        let (hit, count) = (hits.iter().filter(|&&&hits| hits > 0).count(), hits.len());
        format!(
            "{:>4}%  {hit:>5} of {count:<5} {name}",
            (hit * 100).checked_div(count).unwrap_or(100)
        )
    };
    let files = coverage.iter().map(|(file, lines)| row(file, lines.values().collect()));
    let total = row("lines in all", coverage.values().flat_map(|lines| lines.values()).collect());
    files.chain([total]).collect::<Vec<_>>().join("\n")
}
