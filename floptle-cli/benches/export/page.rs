//! An export's page, in Chromium.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use floptle_cli::browser::{Browser, Tab};
use floptle_cli::serve::Server;
use floptle_fs::{Files, FolderFiles};
use floptle_player::FileKind;
use floptle_render::Picture;
use serde_json::{Value, json};

use crate::{checkout, export, open_export, project, row, samples, scratch};

/// Sets `shownAt` once the GPU has finished the frame that took the loading screen away.
const TIME_OURS: &str = "const { submit } = GPUQueue.prototype;
    GPUQueue.prototype.submit = function (...all) {
        submit.apply(this, all);
        queueMicrotask(() => {
            if (floptle.state == 'running') window.waiting ??= this.onSubmittedWorkDone().then(() => window.shownAt = performance.now());
        });
    };";

const KNIGHT: &str = "scene.spawn({ model = 'Knight.glb' }):play('Idle') camera.pos = vec3(0, 2, 5) camera:lookAt(vec3(0, 1, 0))";

/// A blank tab, in which every page will first run `prepare`.
fn open_tab(site: &Path, prepare: &str) -> Result<(Tab, Browser, Server)> {
    let (server, browser) = (Server::start(site, 0)?, Browser::launch()?);
    let mut tab = browser.new_tab(320, 180)?;
    tab.call(
        "Page.addScriptToEvaluateOnNewDocument",
        json!({ "source": format!("{{ {prepare} }}") }),
    )?;
    // A browser that has only just started is still busy with that.
    std::thread::sleep(std::time::Duration::from_millis(1500));
    Ok((tab, browser, server))
}

fn visit(site: &Path, page: &str, prepare: &str) -> Result<(Tab, Browser, Server)> {
    let (mut tab, browser, server) = open_tab(site, prepare)?;
    tab.go(&(server.url() + page))?;
    Ok((tab, browser, server))
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::NAN)
}

pub(crate) fn first_frame() -> Result<()> {
    let (game, site, peer) =
        (project::with_main("knight", KNIGHT)?, scratch("knight-site"), scratch("three"));
    let knight = samples().join("game-art/kaykit-adventurers/Knight.glb");
    fs::copy(&knight, game.join("Knight.glb"))?;
    export(&game, "", &site)?;
    for file in [
        "build/three.core.js",
        "build/three.module.js",
        "examples/jsm/loaders/GLTFLoader.js",
        "examples/jsm/utils/BufferGeometryUtils.js",
        "examples/jsm/utils/SkeletonUtils.js",
    ] {
        let copy = peer.join("three").join(file);
        fs::create_dir_all(copy.with_file_name(""))?;
        fs::copy(checkout().join("node_modules/three").join(file), copy)
            .context("run `npm ci` first")?;
    }
    fs::copy(&knight, peer.join("Knight.glb"))?;
    fs::write(peer.join("index.html"), include_str!("three.html"))?;

    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..5 {
        for (times, (folder, prepare)) in times.iter_mut().zip([(&site, TIME_OURS), (&peer, "")]) {
            let (mut tab, _browser, _server) = visit(folder, "", prepare)?;
            times.push(number(&tab.wait_for("window.shownAt")?));
            times.sort_by(f64::total_cmp);
        }
    }
    let [ours, theirs] = times.map(|times| times[2]);
    let figure = format!("{ours:.0} ms against three.js's {theirs:.0}: {:.2}×", ours / theirs);
    row(
        "Time to the first frame with the knight",
        figure,
        "At most 1.5×",
        Some(ours <= theirs * 1.5),
    );
    Ok(())
}

/// Each scene shows one file, and then gives way to the next.
const EVERY_FILE: &str = "local files = assets.json('files.json')
    function start(root, index)
        index = index or 1
        local file = files[index]
        if file == nil then return print('done') end
        assets.preload({ file })
        if string.find(file, '%.glb$') then scene.spawn({ model = file }) end
        graphics.set({ retroHeight = 16, shadows = false })
        root:after(0, function() scene.switch('main.luau', index + 1) end)
    end";

pub(crate) fn loading_everything(whole: &Path) -> Result<()> {
    let (game, site, source) = (
        project::with_main("everything", EVERY_FILE)?,
        scratch("everything-site"),
        FolderFiles::new(whole)?,
    );
    for path in source.list()?.iter().filter(|path| path.as_str().contains('/')) {
        fs::create_dir_all(game.join(path.as_str()).with_file_name(""))?;
        drop(fs::hard_link(whole.join(path.as_str()), game.join(path.as_str())));
    }
    let tile = Picture::decode(&fs::read(
        samples().join("gltf/Node_Attribute/Textures/BaseColor_Nodes.png"),
    )?)?;
    let pixel = |at: u32| {
        let [red, green, blue, _] = tile.pixel(at % 4096 % tile.width(), at / 4096 % tile.height());
        let grain = (at.wrapping_mul(at).wrapping_mul(2_654_435_761) >> 20) as u8;
        [red ^ (grain & 15), green ^ (grain >> 4), blue ^ (grain & 7), 255]
    };
    let large = Picture::new(4096, 4096, (0..4096 * 4096).flat_map(pixel).collect())?;
    fs::write(game.join("pictures/large.png"), project::to_png(&large)?)?;
    fs::write(game.join("pictures/large.jpg"), project::to_jpeg(&large)?)?;
    let mut files = FolderFiles::new(&game)?.list()?;
    files.retain(|path| ![FileKind::Script, FileKind::Other].contains(&FileKind::of(path)));
    fs::write(
        game.join("files.json"),
        json!(files.iter().map(|path| path.as_str()).collect::<Vec<_>>()).to_string(),
    )?;
    export(&game, "[export.files.sound]\nkeep = true", &site)?;
    let bundle =
        open_export(&site)?.shards().iter().map(|shard| shard.size as f64 / 1e6).sum::<f64>();

    let (mut tab, _browser, server) =
        open_tab(&site, "console.log = (line) => window.said = line")?;
    let categories = json!({ "traceConfig": { "includedCategories": ["devtools.timeline"], "excludedCategories": ["*"] } });
    tab.call("Tracing.start", categories)?;
    tab.go(&server.url())?;
    // It can outlast the patience of one wait.
    (0..5)
        .map(|_| tab.wait_for("window.said || window.floptle?.error"))
        .find(Result::is_ok)
        .context("it never ended")??;
    let errors: Vec<_> = tab.console().into_iter().filter(|line| line.level == "error").collect();
    ensure!(tab.eval("window.said")? == "done" && errors.is_empty(), "it failed: {errors:#?}");
    tab.call("Tracing.end", json!({}))?;
    while tab.events("Tracing.tracingComplete").count() == 0 {
        tab.eval("new Promise((resolve) => setTimeout(resolve, 100))")?;
    }
    let traced =
        tab.events("Tracing.dataCollected").flat_map(|batch| batch["value"].as_array()).flatten();
    let mut frames: Vec<f64> = traced
        .filter(|event| event["name"] == "FireAnimationFrame")
        .filter_map(|event| event["tdur"].as_f64())
        .map(|time| time / 1e3)
        .collect();
    frames.sort_by(|a, b| b.total_cmp(a));
    ensure!(frames.len() > files.len(), "the trace has too few frames");

    let readings = tab
        .console()
        .into_iter()
        .filter_map(|line| line.text.strip_prefix("memory: ")?.split(' ').next()?.parse().ok());
    let (wasm, held) = (readings.fold(0.0, f64::max), held_megabytes(&mut tab)?);
    let measure =
        format!("Loading and unloading the {} assets of a {bundle:.0} MB bundle", files.len());
    row(
        &format!("{measure}: wasm memory"),
        format_args!("{wasm:.1} MB"),
        "At most 96 MB",
        Some(wasm <= 96.0),
    );
    row(
        "The same: JavaScript's memory",
        format_args!("{held:.0} MB: {:.2} of the bundle", held / bundle),
        "Held once",
        Some(held < bundle * 1.1),
    );
    let figure =
        format!("{:.0} ms, then {:.0?}, of {} frames", frames[0], &frames[1..4], frames.len());
    row("The same: the longest frame's CPU time", figure, "At most 50 ms", Some(frames[0] <= 50.0));
    Ok(())
}

/// JavaScript's heap and buffers, once garbage is gone.
fn held_megabytes(tab: &mut Tab) -> Result<f64> {
    for _ in 0..3 {
        tab.call("HeapProfiler.collectGarbage", json!({}))?;
        tab.eval("new Promise((resolve) => setTimeout(resolve, 100))")?;
    }
    let usage = tab.call("Runtime.getHeapUsage", json!({}))?;
    Ok(["usedSize", "backingStorageSize", "embedderHeapUsedSize"]
        .iter()
        .map(|part| number(&usage[part]))
        .sum::<f64>()
        / 1e6)
}

/// By sampling: the page's own functions and the browser's that they call, against the whole frame.
pub(crate) fn own_cost() -> Result<()> {
    let site = scratch("sample-site");
    export(&checkout().join("examples/game"), "", &site)?;
    let (mut tab, _browser, _server) = visit(&site, "?scene=play", "")?;
    tab.wait_for("window.floptle?.state == 'running'")?;
    tab.eval("new Promise((resolve) => setTimeout(resolve, 5000))")?;
    tab.call("Profiler.enable", json!({}))?;
    tab.call("Profiler.setSamplingInterval", json!({ "interval": 100 }))?;
    tab.call("Profiler.start", json!({}))?;
    tab.eval("new Promise((resolve) => setTimeout(resolve, 25000))")?;
    let profile = tab.call("Profiler.stop", json!({}))?["profile"].take();

    let nodes: HashMap<_, _> = profile["nodes"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|node| (node["id"].as_u64(), node))
        .collect();
    let (mut own, mut all, mut waiting) = (0.0, 0.0, vec![(Some(1), false, false)]);
    while let Some((id, is_in_page, is_callers)) = waiting.pop() {
        let (node, address) =
            (nodes[&id], nodes[&id]["callFrame"]["url"].as_str().unwrap_or_default());
        let is_own = address.ends_with("page.js") || (address.is_empty() && is_callers);
        let hits = node["hitCount"].as_f64().unwrap_or(0.0);
        (own, all) = (
            own + if is_own { hits } else { 0.0 },
            all + if is_in_page || is_own { hits } else { 0.0 },
        );
        waiting.extend(
            node["children"]
                .as_array()
                .into_iter()
                .flatten()
                .map(|child| (child.as_u64(), is_in_page || is_own, is_own)),
        );
    }
    ensure!(all > 500.0, "the profile has too few samples");
    let share = own / all * 100.0;
    row(
        "The page's own code, in the sample game's frames",
        format_args!("{share:.1}% of {all} samples"),
        "Under 2%",
        Some(share < 2.0),
    );
    Ok(())
}

pub(crate) fn many_starts() -> Result<()> {
    let site = scratch("sample-site");
    fs::write(
        site.join("own.html"),
        "<link rel=icon href=data:,><canvas width=64 height=64></canvas>",
    )?;
    let (mut tab, _browser, _server) = visit(&site, "own.html", "")?;
    tab.wait_for("Boolean(document.querySelector('canvas'))")?;
    let mut after = |starts: u32| {
        for _ in 0..starts {
            tab.eval("import('./floptle.js').then(({ start }) => start({ canvas: document.querySelector('canvas'), onLog() {} })).then((game) => game.shutdown())")?;
        }
        held_megabytes(&mut tab)
    };
    let (early, late) = (after(5)?, after(45)?);
    fs::remove_file(site.join("own.html"))?;
    let figure = format!("{early:.2} MB after 5, and {late:.2} MB after 50");
    row(
        "Memory over starts and shutdowns of the sample game",
        figure,
        "Flat: within 1 MB",
        Some(late - early < 1.0),
    );
    Ok(())
}

/// What a page has fetched by the time that it plays, from a host that has gzip on for the player.
pub(crate) fn first_download(site: &Path) -> Result<()> {
    let count = "const { fetch } = window, fetched = [];
        window.fetch = (url, ...rest) => (fetched.push(String(url.url ?? url)), fetch(url, ...rest));
        window.names = () => [...fetched, ...performance.getEntriesByType('resource').map((it) => it.name)];";
    let (mut tab, _browser, _server) = visit(site, "", count)?;
    let names = tab.wait_for("window.floptle?.state == 'running' && names()")?;
    let names = names
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|url| url.as_str()?.splitn(4, '/').nth(3));
    let names: std::collections::BTreeSet<_> = names.chain(["index.html"]).collect();
    let mut megabytes = 0.0;
    for name in names.into_iter().filter(|name| site.join(name).is_file()) {
        let mut file = fs::read(site.join(name))?;
        if name.ends_with(".wasm") || name.ends_with(".js") {
            let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
            std::io::Write::write_all(&mut gzip, &file)?;
            file = gzip.finish()?;
        }
        megabytes += file.len() as f64 / 1e6;
    }
    row(
        "What it fetches before it plays, given packs",
        format_args!("{megabytes:.1} MB"),
        "5 MB or less",
        Some(megabytes <= 5.0),
    );
    Ok(())
}
