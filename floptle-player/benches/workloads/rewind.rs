//! What a snapshot and a recording cost, beside a plain tick.

use std::sync::Arc;
use std::time::Duration;

use floptle_fs::MemoryFiles;
use floptle_player::{Options, Runtime, Snapshot, Transcript};

use super::{BestLaps, open_with};

const LAPS: usize = 40;
const LAP: usize = 20;

/// As many snapshots as `--rewind 8` goes round.
const RING: usize = 9;

const WALKER: &str = "
local heading, turn = math.random() * 6, math.random() - 0.5
function update(node, dt)
    heading += turn * dt
    node.pos += vec3(math.sin(heading), 0, math.cos(heading)) * dt
end";

/// The balls never stop bouncing. Half of what rests is bodies, of which a tenth are asleep.
const MAIN: &str = "
scene.spawn({ pos = vec3(0, -0.5, 0), body = { kind = 'static', size = vec3(900, 1, 900), bounce = 1 } })
for i = 1, 1000 do
    scene.spawn({ shape = 'box', script = 'walker.luau' })
end
for i = 1, 200 do
    scene.spawn({ shape = 'sphere', pos = vec3(i % 20 * 2, 1 + i % 7, i // 20 * 2), body = { bounce = 1 } })
end
for i = 1, RESTING do
    local body = i % 2 == 0 and { kind = if i % 20 == 0 then 'dynamic' else 'static' }
    scene.spawn({ shape = 'box', pos = vec3(-10 - i % 100 * 3, 0.5, i // 100 * 3), body = body })
end";

fn game(resting: usize, records: bool) -> Runtime {
    let main = MAIN.replace("RESTING", &resting.to_string());
    let files = [
        ("floptle.toml", "physics = true\nvec3 = 'fast'"),
        ("main.luau", &main),
        ("walker.luau", WALKER),
    ];
    let files = files
        .into_iter()
        .fold(MemoryFiles::new(), |all, (path, text)| all.with_file(path, text).unwrap());
    let mut options = Options::lockstep(None);
    options.records = records;
    let mut runtime = open_with(Arc::new(files), &Transcript::default(), options);
    // Long enough for what rests to fall asleep.
    (0..200).for_each(|_| tick(&mut runtime));
    runtime
}

fn tick(runtime: &mut Runtime) {
    runtime.frame(Duration::ZERO, []).unwrap();
}

/// The milliseconds of a plain tick, of one while recording, and of a save plus a restore.
fn measure(resting: usize) -> [f64; 3] {
    let mut games = [false, true, false].map(|records| game(resting, records));
    let (mut best, mut ring) =
        ([(); 3].map(|()| BestLaps::default()), [(); RING].map(|()| Snapshot::default()));
    let [plain, recorded, rewound] = &mut games;
    for _ in 0..LAPS {
        best[0].time(0, || (0..LAP).for_each(|_| tick(plain)));
        best[1].time(0, || (0..LAP).for_each(|_| tick(recorded)));
        // Each save is of a game that has moved on, and each restore undoes a tick.
        best[2].time(0, || {
            for _ in 0..LAP {
                let snapshot = &mut ring[rewound.ticks() as usize % RING];
                rewound.save(snapshot);
                tick(rewound);
                rewound.restore(snapshot).unwrap();
                tick(rewound);
            }
        });
    }
    assert!(games.iter().all(|game| !game.has_failed() && game.digest() == games[0].digest()));
    let [plain, recorded, rewound] = best.map(|best| best.total_ms() / LAP as f64);
    [plain, recorded, rewound - 2.0 * plain]
}

/// Rows of a name, our time, the peer's time, the peer and the least `peer / ours` wanted.
pub(crate) fn rows() -> String {
    let ([tick, recorded, snapshot], [_, _, larger]) = (measure(0), measure(10_000));
    let rows = [
        ("Save plus restore, 1,000 scripts and 200 moving bodies", snapshot, 1.5),
        ("The same, with 10,000 more nodes and bodies at rest", larger, 3.0),
        ("A tick while recording", recorded, 1.1),
    ];
    let row = |(name, ours, ticks): (&str, f64, f64)| {
        format!("{name}\t{ours:.4}\t{:.4}\t{ticks} × a plain tick ({tick:.4})\t1\n", tick * ticks)
    };
    rows.map(row).concat()
}
