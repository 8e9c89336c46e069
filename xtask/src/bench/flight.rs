//! A page's memory and its frames' CPU time, as it flies across a world that is made as it goes.

use std::fs;

use anyhow::{Context, Result, ensure};
use floptle_cli::browser::{Browser, Tab};
use floptle_cli::serve::Server;
use floptle_cli::toolchain::process;
use floptle_fs::{Files, FolderFiles};
use serde_json::{Value, json};

use crate::workspace::{Tool, heading, root};

/// Runs in the page and in each worker. It keeps the size of every instance's memory in the page's `sizes`.
const WATCH_MEMORY: &str = "{
    const [channel, name, { instantiate }] = [new BroadcastChannel('memory'), Math.random(), WebAssembly];
    globalThis.sizes = {};
    channel.onmessage = ({ data }) => Object.assign(sizes, data);
    WebAssembly.instantiate = async (...parts) => {
        const made = await instantiate(...parts), { memory } = (made.instance ?? made).exports;
        setInterval(() => channel.postMessage({ [name]: sizes[name] = memory.buffer.byteLength }), 500);
        return made;
    };
}\n";

/// A software GPU would take seconds for a frame. So it is given no work, and each frame is one tick.
const STEADY_FRAMES: &str = "{
    GPUQueue.prototype.submit = () => {};
    const request = requestAnimationFrame;
    let frameCount = 0;
    window.requestAnimationFrame = (callback) => request(() => {
        if (window.floptle?.state == 'running') window.shownAt ??= frameCount;
        callback(++frameCount * 1000.001 / 60);
    });
    console.log = (line) => window.said = line;
}";

/// The browser is still compiling the module in these.
const FRAMES_TO_SETTLE: usize = 60;
const MOST_MEGABYTES: f64 = 256.0;

pub(super) fn run() -> Result<()> {
    let (tool, scratch) = (Tool::build()?, tempfile::tempdir()?);
    let site = scratch.path().join("site");
    let game = root().join("xtask/flight");
    process::run(tool.command("export").arg(game).args(["--target", "web", "--out"]).arg(&site))?;
    let files = FolderFiles::new(&site)?.list()?;
    let worker = files.iter().find(|path| path.as_str().ends_with("/worker.js"));
    let worker = site.join(worker.context("the export has no worker")?.as_str());
    fs::write(&worker, String::from(WATCH_MEMORY) + &fs::read_to_string(&worker)?)?;

    let (server, browser) = (Server::start(&site, 0)?, Browser::launch()?);
    let mut tab = browser.new_tab(1280, 720)?;
    let source = [WATCH_MEMORY, STEADY_FRAMES].concat();
    tab.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source }))?;
    let only_tasks =
        json!({ "includedCategories": ["devtools.timeline"], "excludedCategories": ["*"] });
    tab.call("Tracing.start", json!({ "traceConfig": only_tasks }))?;
    tab.go(&server.url())?;
    let mut megabytes = Vec::new();
    for kilometre in 1..=8 {
        wait_until(&mut tab, &format!("window.said == 'done' || window.said >= {kilometre}e3"))?;
        megabytes.push(held_megabytes(&mut tab)?);
    }
    let mut first = traced_frames(&mut tab)?;
    // Before the flight's frames come those of the loading screen.
    let shown = tab.eval("shownAt")?.as_u64().context("the game never showed")? as usize;
    ensure!(first.len() > shown + 2000, "the trace has too few frames");
    let mut frames = first.split_off(shown + FRAMES_TO_SETTLE);
    frames.sort_by(f64::total_cmp);

    heading("A flight across 8 km");
    let verdict = |is_met| if is_met { "met" } else { "MISSED" };
    let (most, is_level) =
        (megabytes.iter().fold(0.0, |a: f64, b| a.max(*b)), megabytes[7] < megabytes[3] * 1.1);
    println!("| Measure | Figure | Target | |\n| --- | --- | --- | --- |");
    println!(
        "| MB of wasm and JavaScript, at each km | {megabytes:.0?} | Level, and at most {MOST_MEGABYTES} | {} |",
        verdict(is_level && most <= MOST_MEGABYTES)
    );
    let [median, high, longest] =
        [0.5, 0.99, 1.0].map(|it| frames[((frames.len() - 1) as f64 * it) as usize]);
    let over = frames.iter().filter(|&&frame| frame > 2.0 * median).count();
    println!(
        "| A frame's CPU time, ms | {median:.2} in the median, {high:.2} at the 99th percentile, {longest:.2} at most; {over} of {} are over | None over twice the median | {} |",
        frames.len(),
        verdict(over == 0)
    );
    let longest = first[shown..].iter().copied().fold(0.0, f64::max);
    println!("| The longest of the first second, which that leaves out | {longest:.2} | | |");
    Ok(())
}

/// Waits in the page, since each look from outside would take its main thread.
fn wait_until(tab: &mut Tab, condition: &str) -> Result<()> {
    let test = format!("() => Boolean(window.floptle?.error || ({condition}))");
    let look = format!(
        "new Promise((resolve) => {{ let left = 40; const timer = setInterval(() => {{
            const holds = ({test})();
            if (holds || left-- == 0) resolve(holds, clearInterval(timer));
        }}, 250) }})"
    );
    let has_held = (0..30).any(|_| tab.eval(&look).is_ok_and(|holds| holds == true));
    let errors: Vec<_> = tab.console().into_iter().filter(|line| line.level == "error").collect();
    ensure!(has_held && errors.is_empty(), "the flight failed: {errors:#?}");
    Ok(())
}

/// Every instance's memory, and the page's heap and buffers with their garbage.
fn held_megabytes(tab: &mut Tab) -> Result<f64> {
    let (wasm, usage) =
        (tab.eval("Object.values(sizes)")?, tab.call("Runtime.getHeapUsage", json!({}))?);
    let wasm = wasm.as_array().filter(|sizes| sizes.len() > 1).context("no worker has run")?;
    let parts =
        ["totalSize", "backingStorageSize", "embedderHeapUsedSize"].map(|part| &usage[part]);
    Ok(wasm.iter().chain(parts).filter_map(|bytes| bytes.as_f64()).sum::<f64>() / 1e6)
}

/// Ends the trace, and gives the main thread's milliseconds of CPU for each frame, in order.
fn traced_frames(tab: &mut Tab) -> Result<Vec<f64>> {
    tab.call("Tracing.end", json!({}))?;
    while tab.events("Tracing.tracingComplete").count() == 0 {
        tab.eval("new Promise((resolve) => setTimeout(resolve, 100))")?;
    }
    let traced = tab.events("Tracing.dataCollected").flat_map(|batch| batch["value"].as_array());
    let frames = traced.flatten().filter(|event| event["name"] == "FireAnimationFrame");
    let timed = |event: &Value| Some([event["ts"].as_f64()?, event["tdur"].as_f64()?]);
    let mut frames: Vec<_> = frames.filter_map(timed).collect();
    frames.sort_by(|a, b| a[0].total_cmp(&b[0]));
    Ok(frames.iter().map(|frame| frame[1] / 1e3).collect())
}
