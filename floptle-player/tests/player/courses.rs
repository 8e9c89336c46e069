//! Sends characters and bodies over generated ground. `FLOPTLE_SEEDS` asks for more of it.

use std::sync::Arc;

use floptle_player::{Game, Options, Phase};

use crate::support::{Play, project, seeds};

/// The script says what it has made, and quits if all goes well.
fn passes_for_each_seed(script: &str, usual_count: u64) {
    let files =
        project(script).with_file("parts/lab.luau", include_str!("../cases/parts/lab.luau"));
    let files = Arc::new(files.unwrap());
    let failures: Vec<_> = seeds(usual_count)
        .filter_map(|seed| {
            let mut options = Options::lockstep(5000);
            options.seed = seed;
            let mut play = Play::open(Game::open(files.clone()).unwrap(), options);
            while play.frame(1.0, []) == Phase::Running && !play.runtime.has_failed() {}
            let (faults, course) = (play.transcript.faults(), play.transcript.printed());
            let has_arrived = play.runtime.phase() == Phase::Quit && faults.is_empty();
            let why = faults.first().map_or("it never ended", |fault| &fault.message);
            (!has_arrived).then(|| format!("seed {seed}, {}: {why}", course[0]))
        })
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_character_covers_the_distance_asked_for_on_any_course() {
    passes_for_each_seed(include_str!("../courses/course.luau"), 100);
}

#[test]
fn no_seam_catches_a_body() {
    passes_for_each_seed(include_str!("../courses/slide.luau"), 100);
}
