//! Plays each script in `tests/cases`, with both kinds of vector.
//!
//! A case ends by calling `app.quit()`. A line that ends in `-- error: TEXT` must cause a fault
//! that holds that text, and no other line may. The scripts in `parts/` are there to be spawned.

use std::sync::Arc;

use floptle_fs::{Files, GamePath};
use floptle_player::{Game, Options, Phase, VectorMode};

use crate::support::{Play, folder, project};

fn play(case: &GamePath, vectors: VectorMode) -> Result<(), String> {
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
    let mut play = Play::open(game, Options::lockstep(1200));
    let ending =
        std::iter::repeat_with(|| play.frame(1.0, [])).find(|&phase| phase != Phase::Running);

    for fault in play.transcript.faults() {
        let is_it =
            |&(line, words): &(u32, &str)| fault.line == line && fault.message.contains(words);
        let found = expected.iter().position(is_it).filter(|_| fault.file == case.as_str());
        expected.remove(found.ok_or_else(|| fault.to_string())?);
    }
    match (expected.first(), ending) {
        (Some((line, words)), _) => Err(format!("line {line} did not report: {words}")),
        (None, Some(Phase::Quit)) => Ok(()),
        (None, _) => Err("it never reached app.quit()".into()),
    }
}

#[test]
fn every_case_plays_to_its_end() {
    let mut cases = folder("tests/cases").list().unwrap();
    cases.retain(|path| !path.as_str().starts_with("parts/"));
    assert!(!cases.is_empty());
    let runs = cases
        .iter()
        .flat_map(|case| [VectorMode::Exact, VectorMode::Fast].map(|mode| (case, mode)));
    let failures: Vec<_> = runs
        .filter_map(|(case, mode)| {
            play(case, mode).err().map(|why| format!("{case} ({mode}): {why}"))
        })
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
