//! Drives the `racer` template with the keys.

use std::sync::Arc;
use std::time::Duration;

use floptle_fs::FolderFiles;
use floptle_player::sim::{NodeId, State, Value};
use floptle_player::{Digest, Event, Game, Options, Platform, Runtime, Transcript};

use crate::support::Desk;

fn find(state: &State, name: &str) -> NodeId {
    state.tree.family(state.root()).find(|&id| &*state.tree[id].name == name).unwrap()
}

/// The keys of a driver who keeps to the middle of the road, at about 70 km/h.
fn keys(state: &State) -> [(&'static str, bool); 3] {
    let car = find(state, "You");
    let Some(&Value::Number(share)) = state.tree[car].attribute("share") else {
        panic!("no share")
    };
    let turn = (share + 0.025) * std::f64::consts::TAU;
    let radius = 72.0 + 18.0 * (2.0 * turn).cos() + 11.0 * (3.0 * turn).sin();
    let seen = state
        .tree
        .world_matrix(car)
        .inverse()
        .transform_point3([radius * turn.cos(), 0.0, radius * turn.sin()].into());
    [
        ("KeyW", state.velocities(car)[0].length() < 20.0),
        ("KeyA", seen.x > 1.0),
        ("KeyD", seen.x < -1.0),
    ]
}

/// Plays a race of one lap, and gives what it printed and its last digest.
fn race(ticks: u64, rewind: u32) -> (Vec<String>, Digest) {
    let desk = Desk::new();
    desk.floptle("new game --template racer").passes();
    let main = std::fs::read_to_string(desk.path("game/main.luau")).unwrap();
    desk.write(
        "game/main.luau",
        main.replace("LAPS, COUNTDOWN = 3, 3", "LAPS, COUNTDOWN = 1, 0.2"),
    );
    let game = Game::open(Arc::new(FolderFiles::new(desk.path("game")).unwrap())).unwrap();
    let (transcript, mut options) = (Transcript::default(), Options::lockstep(None));
    options.rewind = rewind;
    let mut runtime = Runtime::new(game, Platform::new(transcript.clone()), options).unwrap();
    while runtime.ticks() < ticks && transcript.printed().len() < 4 {
        let keys = (runtime.ticks() > 0).then(|| keys(runtime.state())).into_iter().flatten();
        runtime
            .frame(
                Duration::ZERO,
                keys.map(|(key, down)| Event::Key { key: key.parse().unwrap(), down }),
            )
            .unwrap();
        assert_eq!(transcript.faults(), []);
    }
    (transcript.printed(), runtime.digest())
}

#[test]
fn every_car_finishes_a_lap() {
    let (printed, _) = race(40 * 60, 0);
    let mut names: Vec<_> =
        printed.iter().map(|line| line.split_once(" finished").unwrap().0).collect();
    names.sort_unstable();
    assert_eq!(names, ["Blue", "Gold", "Green", "You"], "{printed:?}");
}

#[test]
fn rewinding_changes_no_race() {
    assert_eq!(race(300, 2), race(300, 0));
}
