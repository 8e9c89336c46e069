//! The main thread's CPU time for a frame, beside three.js in the same page.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use floptle_cli::toolchain::Shrink;
use serde_json::{Value, json};

use crate::probe::Probe;
use crate::workspace::{npm, root, samples};

/// Frames for both sides' compilers to settle in, and then frames that are timed.
const WARM_UP: usize = 20;
const TIMED: usize = 21;

/// The share of a picture that must be lit, and the most that two may differ, as a share of the
/// light in ours.
const LEAST_LIT: f64 = 0.01;
const MOST_DIFFERENCE: f64 = 0.2;

const GLOWING: &str = "alone glowing";
/// The one contender that draws nothing.
const BARE: &str = "alone bare";

pub(super) const PEER_FILES: [&str; 10] = [
    "build/three.core.js",
    "build/three.module.js",
    "build/three.nodes.js",
    "build/three.tsl.js",
    "build/three.webgpu.js",
    "examples/jsm/csm/CSMFrustum.js",
    "examples/jsm/csm/CSMShadowNode.js",
    "examples/jsm/loaders/GLTFLoader.js",
    "examples/jsm/utils/BufferGeometryUtils.js",
    "examples/jsm/utils/SkeletonUtils.js",
];

/// The probe with its frame exports, in a page that has the files of `xtask/frames`.
pub(super) fn open_probe() -> Result<Probe> {
    npm("ci --silent --no-audit --no-fund --ignore-scripts")?;
    let probe = Probe::open_with(Shrink::Yes, &["frames"])?;
    let (site, pages) = (probe.site(), root().join("xtask/frames"));
    for entry in fs::read_dir(&pages)? {
        let entry = entry?;
        copy(&entry.path(), &site.join("frames").join(entry.file_name()))?;
    }
    copy(&pages.join("index.html"), &site.join("index.html"))?;
    for file in PEER_FILES {
        copy(&root().join("node_modules/three").join(file), &site.join("three").join(file))?;
    }
    Ok(probe)
}

pub(super) fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::copy(from, to).map(drop).with_context(|| format!("cannot copy {}", from.display()))
}

/// Gives rows for `print_rows`.
pub(super) fn run() -> Result<String> {
    let mut probe = open_probe()?;
    let layout = |kind, count, meshes, materials| json!({ "kind": kind, "count": count, "meshes": meshes, "materials": materials });
    let boxes = layout("boxes", 10_000, 1, 1);
    let mut rows = String::new();

    let name = "10,000 moving objects, renderer alone";
    rows += &against_peer(&mut probe, name, &boxes, ["alone", "instanced"], 1)?;
    rows +=
        &against_peer(&mut probe, "The same, moved from Luau", &boxes, ["played", "meshes"], 20)?;
    let fox = samples().join("gltf/Fox/Fox.glb");
    if fox.exists() {
        copy(&fox, &probe.site().join("Fox.glb"))?;
        rows += &against_peer(
            &mut probe,
            "500 foxes",
            &layout("foxes", 500, 1, 1),
            ["played", "foxes"],
            6,
        )?;
    } else {
        println!("500 foxes: skipped, as {} is missing; set FLOPTLE_SAMPLES", fox.display());
    }
    let (name, varied) = ("1,000 meshes, 100 materials", layout("boxes", 1000, 1000, 100));
    rows += &against_peer(&mut probe, name, &varied, ["alone", "meshes"], 3)?;

    let (many, empty) = (layout("boxes", 100_000, 1, 1), layout("boxes", 0, 1, 1));
    let plain = (&boxes, "alone");
    let against_ourselves = [
        ("100,000 objects", [(&many, "alone"), plain], 12.0, "ours for 10,000"),
        ("10,000, each with a changing parameter", [(&boxes, GLOWING), plain], 1.5, "plain"),
        ("The same, from Luau", [(&boxes, "played glowing"), (&boxes, "played")], 1.5, "plain"),
        ("Four views of 10,000", [(&boxes, "alone split"), plain], 2.5, "one view"),
        (
            "100,000 vertices and 1080p, rewritten",
            [(&empty, "alone streaming"), (&empty, BARE)],
            1.5,
            "the bare writes",
        ),
    ];
    for (name, pair, factor, other) in against_ourselves {
        let times = race(&mut probe, &pair)?;
        if pair[0].1 == GLOWING {
            let draws = probe.eval("[0, 1].map(race.draws)")?;
            ensure!(draws[0] == draws[1], "parameters changed the number of draws: {draws}");
        }
        let (ours, allowed) = (times[0], times[1] * factor);
        rows += &format!("{name}\t{ours:.2}\t{allowed:.2}\t{factor} × {other}\t1\n");
    }
    Ok(rows)
}

/// Gives a row: `ours` beside the faster of three.js's two renderers, whose scene `style` builds.
pub(super) fn against_peer(
    probe: &mut Probe,
    name: &str,
    layout: &Value,
    [ours, style]: [&str; 2],
    target: u32,
) -> Result<String> {
    let peers = ["WebGL", "WebGPU"].map(|api| format!("{style} {api}"));
    let times = race(probe, &[ours, &peers[0], &peers[1]].map(|how| (layout, how)))?;
    let (best, other) = if times[1] <= times[2] { (1, 2) } else { (2, 1) };
    let (peer, slower) = (&peers[best - 1], times[other]);
    let peer = format!("three.js {peer} (its other renderer: {slower:.2})");
    Ok(format!("{name}\t{:.2}\t{:.2}\t{peer}\t{target}\n", times[0], times[best]))
}

/// Gives each contender's median milliseconds. They take their frames in turn, in a fresh page.
fn race(probe: &mut Probe, contenders: &[(&Value, &str)]) -> Result<Vec<f64>> {
    enter(probe, contenders)?;
    // The thread's own clock stops while the software GPU, or anything else, has the processor.
    probe.tab().call("Performance.disable", json!({}))?;
    probe.tab().call("Performance.enable", json!({ "timeDomain": "threadTicks" }))?;

    let mut times = vec![Vec::new(); contenders.len()];
    for _ in 0..WARM_UP + TIMED {
        for (index, times) in times.iter_mut().enumerate() {
            let before = script_ms(probe)?;
            probe.eval(&format!("race.frame({index})"))?;
            times.push(script_ms(probe)? - before);
            probe.eval(&format!("race.finish({index})"))?;
        }
    }
    check_pictures(probe, contenders)?;
    Ok(times.iter_mut().map(|times| median(&mut times[WARM_UP..])).collect())
}

pub(super) fn enter(probe: &mut Probe, contenders: &[(&Value, &str)]) -> Result<()> {
    probe.reload()?;
    probe.eval("import('/frames/race.js').then((race) => { window.race = race; })")?;
    for (layout, how) in contenders {
        probe.eval(&format!("race.enter({layout}, '{how}')"))?;
    }
    Ok(())
}

pub(super) fn script_ms(probe: &mut Probe) -> Result<f64> {
    let reply = probe.tab().call("Performance.getMetrics", json!({}))?;
    let mut metrics = reply["metrics"].as_array().into_iter().flatten();
    let script = metrics.find(|metric| metric["name"] == "ScriptDuration");
    Ok(script.and_then(|metric| metric["value"].as_f64()).context("no script time came")? * 1e3)
}

pub(super) fn median(times: &mut [f64]) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// Fails if a picture is blank, or unlike the first contender's of the same layout.
pub(super) fn check_pictures(probe: &mut Probe, contenders: &[(&Value, &str)]) -> Result<()> {
    let mut first = None;
    for (index, (layout, how)) in contenders.iter().enumerate().filter(|(_, it)| it.1 != BARE) {
        let picture: Vec<u8> =
            serde_json::from_value(probe.eval(&format!("race.picture({index})"))?)?;
        let lit = picture.iter().filter(|&&channel| channel > 32).count() as f64;
        let lit = lit / picture.len() as f64;
        ensure!((LEAST_LIT..0.9).contains(&lit), "{how} drew a blank picture of {layout}");
        let ours = first.get_or_insert_with(|| picture.clone());
        if index > 0 && *layout == contenders[0].0 && !contenders[0].1.ends_with("split") {
            let light: f64 = ours.iter().copied().map(f64::from).sum();
            let apart: f64 =
                ours.iter().zip(&picture).map(|(a, &b)| f64::from(a.abs_diff(b))).sum();
            let difference = apart / light;
            eprintln!("{how}: its picture differs from ours by {:.1}%", difference * 100.0);
            ensure!(difference <= MOST_DIFFERENCE, "{how} drew another picture of {layout}");
        }
    }
    Ok(())
}
