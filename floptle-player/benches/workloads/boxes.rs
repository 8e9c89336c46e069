//! A thousand boxes that fall into a heap, through the runtime and in rapier alone.

use std::sync::Arc;
use std::time::Duration;

use floptle_fs::MemoryFiles;
use floptle_player::{TICKS_PER_SECOND, Transcript};
use rapier3d_f64::prelude::*;

use crate::workloads::{BestLaps, PASSES, open};

/// Long enough for every box to land, and too short for them to fall asleep.
const TICKS: usize = 180;

const SCRIPT: &str = "
function start()
    scene.spawn({ pos = vec3(0, -0.5, 0), body = { kind = 'static', size = vec3(200, 1, 200) } })
    for i = 0, 999 do
        local layer = i // 100
        local pos = vec3(i % 10 * 1.5 + layer / 8, 1 + layer * 1.5, i // 10 % 10 * 1.5 + layer / 8)
        scene.spawn({ name = `box{i}`, shape = 'box', pos = pos, body = { kind = 'dynamic' } })
    end
end";

/// The same bodies with the same settings, and the last of them. It asks for no events.
fn bare_world() -> (PhysicsWorld, RigidBodyHandle) {
    let mut world = PhysicsWorld::default();
    world.integration_parameters.dt = 1.0 / f64::from(TICKS_PER_SECOND);
    let mut add = |body: RigidBodyBuilder, at: [f64; 3], [x, y, z]: [f64; 3]| {
        let collider = ColliderBuilder::cuboid(x, y, z).mass(1.0).friction(0.5);
        world.insert(body.translation(at.into()), collider).0
    };
    let mut last = add(RigidBodyBuilder::fixed(), [0.0, -0.5, 0.0], [100.0, 0.5, 100.0]);
    for index in 0..1000 {
        let [column, layer, row] = [index % 10, index / 100, index / 10 % 10].map(f64::from);
        let at = [column * 1.5 + layer / 8.0, 1.0 + layer * 1.5, row * 1.5 + layer / 8.0];
        last = add(RigidBodyBuilder::dynamic(), at, [0.5; 3]);
    }
    (world, last)
}

/// The milliseconds of a tick through the runtime, and of a step of rapier alone.
pub(crate) fn measure() -> [f64; 2] {
    let files = MemoryFiles::new().with_file("floptle.toml", "physics = true").unwrap();
    let files = Arc::new(files.with_file("main.luau", SCRIPT).unwrap());
    let [mut ours, mut bare] = [BestLaps::default(), BestLaps::default()];
    for _ in 0..PASSES / 3 {
        let mut runtime = open(files.clone(), &Transcript::default());
        let (mut world, last) = bare_world();
        for tick in 0..TICKS {
            ours.time(tick, || drop(runtime.frame(Duration::ZERO, [])));
            bare.time(tick, || world.step());
        }
        let heights =
            [runtime.position_of("box999").unwrap()[1], world.bodies[last].translation().y];
        assert!(!runtime.has_failed() && runtime.ticks() == TICKS as u64);
        assert!(heights.iter().all(|y| (0.0..10.0).contains(y)), "a box is at {heights:?}");
    }
    [ours, bare].map(|best| best.total_ms() / TICKS as f64)
}
