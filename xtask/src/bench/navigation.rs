//! A dungeon's navmesh, paths and crowd, beside `recast-navigation` in the same page.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::frames::{copy, open_probe, script_ms};
use crate::probe::Probe;
use crate::workspace::{root, samples};

const PEER_FILES: [&str; 3] = [
    "@recast-navigation/core/dist/index.mjs",
    "@recast-navigation/generators/dist/index.mjs",
    "@recast-navigation/wasm/dist/recast-navigation.wasm-compat.js",
];

const SIDES: [&str; 2] = ["sides[0]", "sides[1]"];

/// The crowd is timed for 15 s, in which most are on their way. All must have arrived after 90 s.
const TIMED_SECONDS: usize = 15;
const ALL_SECONDS: usize = 90;

/// Gives rows for `print_rows`.
pub(super) fn run() -> Result<String> {
    let art = samples().join("dungeon");
    if !art.exists() {
        println!("skipped, as {} is missing; set FLOPTLE_SAMPLES", art.display());
        return Ok(String::new());
    }
    let mut probe = open_probe()?;
    for entry in std::fs::read_dir(art)? {
        let entry = entry?;
        copy(&entry.path(), &probe.site().join("dungeon").join(entry.file_name()))?;
    }
    for file in PEER_FILES {
        copy(&root().join("node_modules").join(file), &probe.site().join(file))?;
    }
    probe.reload()?;
    probe.tab().call("Performance.enable", json!({ "timeDomain": "threadTicks" }))?;
    let triangles = probe
        .eval("import('/frames/navigation.js').then((it) => (window.nav = it).triangleCount)")?;

    let (mut build, mut baked, mut paths) = ([f64::MAX; 2], f64::MAX, [f64::MAX; 2]);
    for _ in 0..4 {
        probe.eval("window.sides?.forEach((it) => it.free()), void (window.sides = [nav.ours(), nav.peer()])")?;
        let mut lengths = [0.0; 2];
        for (at, side) in SIDES.into_iter().enumerate() {
            build[at] = build[at].min(timed(&mut probe, &format!("{side}.build()"))?.0);
            for _ in 0..3 {
                let (time, length) = timed(&mut probe, &format!("{side}.paths()"))?;
                (paths[at], lengths[at]) =
                    (paths[at].min(time), length.as_f64().context("no length came")?);
            }
        }
        eprintln!("the paths are {:.0} m long, and the peer's {:.0} m", lengths[0], lengths[1]);
        ensure!((lengths[0] / lengths[1] - 1.0).abs() < 0.05, "the two sides found other paths");
        let size =
            probe.eval("window.ready = nav.ours(sides[0].baked()), sides[0].baked().length")?;
        baked = baked.min(timed(&mut probe, "ready.build()")?.0);
        probe.eval("ready.free()")?;
        eprintln!("the tiles take {size} bytes before compression");
    }

    let mut crowd = [0.0; 2];
    probe.eval("sides.forEach((it) => it.crowd())")?;
    for second in 0..ALL_SECONDS {
        for (at, side) in
            SIDES.into_iter().enumerate().take(if second < TIMED_SECONDS { 2 } else { 1 })
        {
            let time = timed(&mut probe, &format!("{side}.walk(60)"))?.0;
            crowd[at] +=
                if second < TIMED_SECONDS { time / 60.0 / TIMED_SECONDS as f64 } else { 0.0 };
        }
        let count = probe.eval("sides[0].count()")?;
        if (second + 1) % TIMED_SECONDS == 0 {
            eprintln!("after {} s, {} are on their way", second + 1, count[0]);
        }
        ensure!(count[1] == 0, "after {second} s, {} agents reach into a wall", count[1]);
        ensure!(second + 1 < ALL_SECONDS || count[0] == 0, "{} agents are stuck", count[0]);
    }

    let rows = [
        (format!("A navmesh of {triangles} triangles"), build),
        ("The same, with an export's tiles".into(), [baked, build[1]]),
        ("1,000 paths".into(), paths),
        ("A tick of 500 agents".into(), crowd),
    ];
    Ok(rows
        .map(|(name, [ours, theirs])| {
            format!("{name}\t{ours:.2}\t{theirs:.2}\trecast-navigation\t1\n")
        })
        .concat())
}

/// The milliseconds of the page's thread that an expression takes, and its value.
fn timed(probe: &mut Probe, expression: &str) -> Result<(f64, Value)> {
    let before = script_ms(probe)?;
    // Only a task's own time is counted, and not that of the DevTools protocol's calls.
    let value =
        probe.eval(&format!("new Promise((done) => setTimeout(() => done({expression})))"))?;
    Ok((script_ms(probe)? - before, value))
}
