//! Walks characters over generated courses. `FLOPTLE_SEEDS` asks for more of them.

use std::sync::Arc;

use floptle_player::{Game, Options, Phase};

use crate::support::{Play, project, seeds};

#[test]
fn a_character_covers_the_distance_asked_for_on_any_course() {
    let files = project(include_str!("../courses/course.luau"))
        .with_file("parts/lab.luau", include_str!("../cases/parts/lab.luau"));
    let files = Arc::new(files.unwrap());
    let failures: Vec<_> = seeds(100)
        .filter_map(|seed| {
            let mut options = Options::lockstep(5000);
            options.seed = seed;
            let mut play = Play::open(Game::open(files.clone()).unwrap(), options);
            while play.frame(1.0, []) == Phase::Running && !play.runtime.has_failed() {}
            let (faults, course) = (play.transcript.faults(), play.transcript.printed());
            let has_arrived = play.runtime.phase() == Phase::Quit && faults.is_empty();
            let why = faults.first().map_or("it never ended".into(), ToString::to_string);
            (!has_arrived).then(|| format!("seed {seed}, {}: {why}", course[0]))
        })
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
