//! Plays each script in `tests/cases`, with both kinds of vector, and again with rewinding.
//!
//! A case ends by calling `app.quit()`. A line that ends in `-- error: TEXT` must cause a fault
//! that holds that text, and no other line may. The scripts in `parts/` are there to be spawned.
//! `FLOPTLE_CASES` picks some by their names, as in `queries,vehicles`.

use std::sync::Arc;

use floptle_fs::{Files, GamePath};
use floptle_player::{Digest, Game, Options, Phase, VectorMode};

use crate::support::{Play, folder, project};

/// Gives what was printed, and each tick's digest.
fn play(
    case: &GamePath,
    vectors: VectorMode,
    rewind: u32,
) -> Result<(Vec<String>, Vec<Digest>), String> {
    let cases = folder("tests/cases");
    let (mut files, mut expected) = (project(""), Vec::new());
    for path in cases.list().unwrap() {
        files = files.with_file(path.as_str(), cases.read(&path).unwrap()).unwrap();
    }
    let source = String::from_utf8(cases.read(case).unwrap()).unwrap();
    for (line, text) in (1..).zip(source.lines()) {
        expected.extend(text.split_once("-- error: ").map(|(_, words)| (line, words)));
    }

    let mut game = Game::of_script(Arc::new(files), case.clone()).unwrap();
    game.manifest.vectors = vectors;
    let (mut options, mut digests) = (Options::lockstep(1200), Vec::new());
    options.rewind = rewind;
    let mut play = Play::open(game, options);
    let frame = || (play.frame(1.0, []), digests.push(play.runtime.digest())).0;
    let ending = std::iter::repeat_with(frame).find(|&phase| phase != Phase::Running);
    // A frame that waits for a file takes no tick.
    digests.dedup();

    for fault in play.transcript.faults() {
        let is_it =
            |&(line, words): &(u32, &str)| fault.line == line && fault.message.contains(words);
        let found = expected.iter().position(is_it).filter(|_| fault.file == case.as_str());
        expected.remove(found.ok_or_else(|| fault.to_string())?);
    }
    match (expected.first(), ending) {
        (Some((line, words)), _) => Err(format!("line {line} did not report: {words}")),
        (None, Some(Phase::Quit)) => Ok((play.transcript.printed(), digests)),
        (None, _) => Err("it never reached app.quit()".into()),
    }
}

fn check(case: &GamePath, vectors: VectorMode) -> Result<(), String> {
    let plain = play(case, vectors, 0)?;
    if vectors == VectorMode::Fast {
        let rewound = play(case, vectors, 8).map_err(|why| format!("with rewinding: {why}"))?;
        let tick = plain.1.iter().zip(&rewound.1).position(|(a, b)| a != b);
        if plain != rewound {
            return Err(format!("rewinding changed it; the first digest to differ: {tick:?}"));
        }
    }
    Ok(())
}

#[test]
fn every_case_plays_to_its_end() {
    let mut cases = folder("tests/cases").list().unwrap();
    cases.retain(|path| !path.as_str().starts_with("parts/"));
    if let Ok(names) = std::env::var("FLOPTLE_CASES") {
        cases.retain(|path| names.split(',').any(|name| path.as_str() == format!("{name}.luau")));
    }
    assert!(!cases.is_empty());
    let runs = cases
        .iter()
        .flat_map(|case| [VectorMode::Exact, VectorMode::Fast].map(|mode| (case, mode)));
    let failures: Vec<_> = runs
        .filter_map(|(case, mode)| {
            check(case, mode).err().map(|why| format!("{case} ({mode}): {why}"))
        })
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
