//! Tiles of a navmesh that were made earlier.

use std::sync::Arc;

use floptle_player::sim::nav::{BakedTiles, NavLine};
use floptle_player::{BAKED_NAVMESH, Game, Options};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::support::{Play, project};

const GAME: &str = "
    scene.spawn({ pos = vec3(4, 0, 4), angles = vec3(0.1, 0, 0), body = { kind = 'static', size = vec3(4, 1, 4) } })
    nav.build()
    scene.spawn({ pos = vec3(3, 0.6, 3), navObstacle = true })
    scene.spawn({ pos = vec3(5, 0.5, 3) }):goTo(vec3(3, 0.5, 5))
    function update() print(nav.nearest(vec3(4, 1, 4)), nav.path(vec3(5, 0.5, 5), vec3(9, 0, 9), { partial = true }) ~= nil) end";

fn with_file(game: &str, file: Vec<u8>) -> Play {
    let files = project(game).with_file(BAKED_NAVMESH, file).unwrap();
    Play::open(Game::open(Arc::new(files)).unwrap(), Options::lockstep(None))
}

fn baked() -> Vec<u8> {
    Play::lockstep(GAME).runtime.state_mut().baked_navmesh().unwrap().to_bytes()
}

#[test]
fn baked_tiles_are_used_only_for_the_same_bodies() {
    let (mut plain, mut ready) = (Play::lockstep(GAME), with_file(GAME, baked()));
    assert_eq!((plain.tick([]), plain.runtime.digest()), (ready.tick([]), ready.runtime.digest()));

    // The first patch's lowest height follows the magic, a key, a count and a rectangle.
    let mut raised = baked();
    raised[22..26].copy_from_slice(&0.9_f32.to_le_bytes());
    assert_ne!(with_file(GAME, raised.clone()).tick([]), plain.tick([]));
    for other in [GAME.replace("0.1,", "0.11,"), GAME.replace("build()", "build({ height = 2 })")] {
        assert_eq!(with_file(&other, raised.clone()).tick([]), Play::lockstep(&other).tick([]));
    }
}

#[test]
fn the_overlay_shows_the_navmesh_and_an_agent_s_way() {
    let mut play = Play::lockstep(GAME);
    play.tick([]);
    let mut kinds = Vec::new();
    play.runtime.state().nav_lines(&mut |_, kind| kinds.push(kind));
    assert!(kinds.contains(&NavLine::Ground) && kinds.contains(&NavLine::Path));
    play.runtime.overlay.shows_colliders = true;
    assert!(play.runtime.stage([64, 64]).scene.lines.len() > kinds.len());
}

#[test]
fn no_damage_to_baked_tiles_is_a_panic() {
    let file = baked();
    assert_eq!(BakedTiles::from_bytes(&file).unwrap().to_bytes(), file);
    let config = ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    let damage = (
        proptest::collection::vec((14..34_usize, any::<u8>()), 1..3),
        prop_oneof![Just(file.len()), 0..file.len()],
    );
    let outcome = TestRunner::new(config).run(&damage, |(changes, length)| {
        let mut file = file.clone();
        changes.into_iter().for_each(|(at, byte)| file[at] = byte);
        file.truncate(length);
        prop_assert_eq!(with_file(GAME, file).tick([]).len(), 1);
        Ok(())
    });
    outcome.unwrap();
}
