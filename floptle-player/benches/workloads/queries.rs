//! Queries and character moves among 2,500 pillars, from Luau and in rapier alone.

use std::sync::Arc;
use std::time::Duration;

use floptle_fs::MemoryFiles;
use floptle_player::Transcript;
use rapier3d_f64::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d_f64::parry::query::ShapeCastOptions;
use rapier3d_f64::prelude::*;

use crate::workloads::{BestLaps, open};

const CALLS: usize = 2000;
const CHARACTERS: usize = 200;
const TICKS: usize = 120;

/// Both sides make these places and directions, and count what they find.
const SCRIPT: &str = "
scene.spawn({ pos = vec3(100, -0.5, 100), body = { kind = 'static', size = vec3(400, 1, 400) } })
for i = 0, 2499 do
    scene.spawn({ pos = vec3(i % 50 * 4, 1.5, i // 50 * 4), body = { kind = 'static', size = vec3(1, 3, 1) } })
end
local froms, ways, heroes = {}, {}, {}
for i = 0, COUNT - 1 do
    froms[i + 1] = vec3(i * 7 % 48 * 4 + 1 + i % 9 / 4, 1, i * 13 % 47 * 4 + 2)
    ways[i + 1] = vec3(math.cos(i), 0, math.sin(i))
    if WALKS then heroes[i + 1] = scene.spawn({ pos = froms[i + 1], body = { kind = 'character', size = vec3(0.6, 1.8, 0.6) } }) end
end
local big, small = { shape = 'sphere', size = vec3(6, 6, 6) }, { shape = 'sphere', size = vec3(1, 1, 1) }
local down = vec3(0, -0.05, 0)
function update()
    local found = 0
    for i, from in froms do
        local way = ways[i]
        CODE
    end
    print(found)
end";

type Bare = fn(&mut PhysicsWorld, Vector, Vector, Option<RigidBodyHandle>) -> usize;

const WORKS: [(&str, &str, Bare); 5] = [
    ("Rays", "if physics.raycast(from, way, 30) then found += 1 end", |world, from, way, _| {
        world.cast_ray_and_get_normal(&Ray::new(from, way), 30.0, true, solid()).iter().count()
    }),
    (
        "All hits along rays",
        "found += #physics.raycastAll(from, way, 30)",
        |world, from, way, _| {
            let mut hits: Vec<_> =
                world.intersect_ray(Ray::new(from, way), 30.0, true, solid()).collect();
            hits.sort_by(|a, b| a.2.time_of_impact.total_cmp(&b.2.time_of_impact));
            hits.len()
        },
    ),
    ("Overlaps", "big.pos = from found += #physics.overlap(big)", |world, from, _, _| {
        let ball = Ball::new(3.0);
        let found = world.intersect_shape(Pose::from_translation(from), &ball, solid());
        std::hint::black_box(found.map(|it| it.0).collect::<Vec<_>>()).len()
    }),
    (
        "Shape casts",
        "small.pos = from if physics.shapecast(small, way, 30) then found += 1 end",
        |world, from, way, _| {
            let options = ShapeCastOptions::with_max_time_of_impact(30.0);
            world
                .cast_shape(&Pose::from_translation(from), way, &Ball::new(0.5), options, solid())
                .iter()
                .count()
        },
    ),
    ("Character moves", "if heroes[i]:move(way * 0.08 + down) then found += 1 end", walk),
];

fn solid() -> QueryFilter<'static> {
    QueryFilter::new().exclude_sensors()
}

fn walk(world: &mut PhysicsWorld, _: Vector, way: Vector, hero: Option<RigidBodyHandle>) -> usize {
    let (hero, height) = (hero.unwrap(), CharacterLength::Relative(0.25));
    let autostep = Some(CharacterAutostep { max_height: height, ..Default::default() });
    let controller = KinematicCharacterController {
        autostep,
        snap_to_ground: Some(height),
        ..Default::default()
    };
    let (at, others) = (
        *world.bodies[hero].position(),
        world.query_pipeline_with_filter(solid().exclude_rigid_body(hero)),
    );
    let step = way * 0.08 - Vector::Y * 0.05;
    let moved =
        controller.move_shape(1.0 / 60.0, &others, &Capsule::new_y(0.6, 0.3), &at, step, drop);
    world.bodies[hero].set_next_kinematic_translation(at.translation + moved.translation);
    moved.grounded.into()
}

/// Rows for the benchmark's table, in milliseconds a tick. Each side also takes its step.
pub(crate) fn rows() -> String {
    let works = WORKS.iter().flat_map(|work| ["fast", "exact"].map(|vectors| (work, vectors)));
    works.map(|(work, vectors)| row(work, vectors)).collect()
}

fn row(&(name, code, bare): &(&str, &str, Bare), vectors: &str) -> String {
    let walks = code.contains("heroes");
    let count = if walks { CHARACTERS } else { CALLS };
    let script = SCRIPT
        .replace("CODE", code)
        .replace("COUNT", &count.to_string())
        .replace("WALKS", &walks.to_string());
    let files =
        MemoryFiles::new().with_file("floptle.toml", format!("physics = true\nvec3 = '{vectors}'"));
    let files = Arc::new(files.unwrap().with_file("main.luau", script).unwrap());

    let [mut ours, mut theirs] = [BestLaps::default(), BestLaps::default()];
    for _ in 0..3 {
        let (transcript, mut found) = (Transcript::default(), 0);
        let (mut runtime, (mut world, calls)) =
            (open(files.clone(), &transcript), bare_world(count, walks));
        for tick in 0..TICKS {
            ours.time(tick, || drop(runtime.frame(Duration::ZERO, [])));
            theirs.time(tick, || {
                found =
                    calls.iter().map(|&(from, way, hero)| bare(&mut world, from, way, hero)).sum();
                world.step();
            });
        }
        let own: usize = transcript.printed().last().unwrap().parse().unwrap();
        assert!(
            own > 0 && own.abs_diff(found) <= own / 20,
            "{name}: {own} found, and {found} by rapier"
        );
    }
    let [ours, theirs] = [ours, theirs].map(|best| best.total_ms() / TICKS as f64);
    format!(
        "{name}, {count}, `{vectors}`\t{ours:.3}\t{:.3}\t1.5 × bare rapier ({theirs:.3})\t1\n",
        theirs * 1.5
    )
}

/// With each call's place, direction and character.
fn bare_world(
    count: usize,
    walks: bool,
) -> (PhysicsWorld, Vec<(Vector, Vector, Option<RigidBodyHandle>)>) {
    let mut world = PhysicsWorld::default();
    let fixed = |x, y, z| RigidBodyBuilder::fixed().translation(Vector::new(x, y, z));
    world.insert(fixed(100.0, -0.5, 100.0), ColliderBuilder::cuboid(200.0, 0.5, 200.0));
    for at in 0..2500 {
        world.insert(
            fixed(f64::from(at % 50 * 4), 1.5, f64::from(at / 50 * 4)),
            ColliderBuilder::cuboid(0.5, 1.5, 0.5),
        );
    }
    let call = |at: u32| {
        let from = Vector::new(
            f64::from(at * 7 % 48 * 4 + 1) + f64::from(at % 9) / 4.0,
            1.0,
            f64::from(at * 13 % 47 * 4 + 2),
        );
        let body = RigidBodyBuilder::kinematic_position_based().translation(from);
        let hero = walks.then(|| world.insert(body, ColliderBuilder::capsule_y(0.6, 0.3)).0);
        (from, Vector::new(libm::cos(at.into()), 0.0, libm::sin(at.into())), hero)
    };
    let calls = (0..count as u32).map(call).collect();
    world.step();
    (world, calls)
}
