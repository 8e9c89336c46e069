//! Finds the globals, members, options and callbacks that scripts have wrong.

use std::collections::BTreeMap;

use floptle_fs::{Files, GamePath};
use floptle_luau::{Rules, check_script};
use floptle_player::{
    CALLBACKS, FileKind, Game, HINTS, LUAU_SETTINGS, TYPE_DEFINITIONS, read_luau_settings,
};
use rayon::prelude::*;

use super::contents;
use super::findings::Finding;
use crate::command::project::clutter;

/// Luau's analyser knows these itself.
const STANDARD: &str = "declare os: { clock: any, date: any, difftime: any, time: any }";

/// What is wrong in each of the game's own scripts among `paths`. `folder` has the files that are for
/// editors too, which may declare the globals of a custom player.
pub(super) fn findings(
    game: &Game,
    folder: &dyn Files,
    paths: &[GamePath],
) -> BTreeMap<GamePath, Vec<Finding>> {
    let declared = declarations(folder);
    let rules = || {
        let (callbacks, subject) =
            (CALLBACKS.iter().map(ToString::to_string).collect(), "Node".into());
        let mut rules = Rules { callbacks, subject, hints: HINTS, ..Rules::default() };
        [STANDARD, TYPE_DEFINITIONS, &declared].iter().for_each(|text| rules.definitions.add(text));
        rules
    };
    let scripts: Vec<_> = paths.iter().filter(|path| is_own_script(path)).collect();
    let share = scripts.len().div_ceil(rayon::current_num_threads()).max(1);
    let checked = scripts.par_chunks(share).flat_map_iter(|scripts| {
        let rules = rules();
        scripts.iter().filter_map(move |&path| {
            let source = game.files.read(path).ok().filter(|source| !is_unchecked(source))?;
            Some((path.clone(), check_script(path.as_str(), &source, &rules)))
        })
    });
    let checked: BTreeMap<_, _> = checked.collect();
    let mut found = contents::findings(game, &checked);
    for (path, checked) in checked {
        let own = found.entry(path.clone()).or_default();
        own.extend(
            checked
                .mistakes
                .into_iter()
                .map(|it| Finding::at(&path, (it.line, it.column), it.message)),
        );
    }
    found
}

/// A library is not the game maker's to mend, and may have parts for other engines.
pub(super) fn is_own_script(path: &GamePath) -> bool {
    FileKind::of(path) == FileKind::Script
        && !clutter::is_installed(path)
        && !clutter::is_a_tools(path.as_str())
}

fn is_unchecked(source: &[u8]) -> bool {
    let text = String::from_utf8_lossy(source);
    let mut head = text
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim)
        .take_while(|it| it.is_empty() || it.starts_with("--"));
    head.any(|line| line == "--!nocheck" || line == "--!nolint")
}

fn declarations(folder: &dyn Files) -> String {
    let mut text = String::new();
    for path in folder.list().unwrap_or_default().iter().filter(|it| !clutter::is_installed(it)) {
        let bytes = || folder.read(path).unwrap_or_default();
        if path.folded().ends_with(".d.luau") {
            text.extend([&String::from_utf8_lossy(&bytes()), "\n"]);
        } else if path.as_str().ends_with(LUAU_SETTINGS) {
            let settings = read_luau_settings(&bytes()).unwrap_or_default();
            let globals =
                settings["globals"].as_array().into_iter().flatten().filter_map(|it| it.as_str());
            text.extend(globals.map(|name| format!("declare {name}: any\n")));
        }
    }
    text
}
