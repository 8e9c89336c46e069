//! How true our pictures are: beside three.js's, with Blender's Cycles as the truth.

mod pictures;

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use floptle_cli::browser::{Browser, Tab};
use floptle_cli::serve::Server;
use floptle_cli::toolchain::process;
use serde_json::{Value, json};

use self::pictures::{SIDE, difference};
use super::frames::{PEER_FILES, copy};
use crate::workspace::{Tool, heading, npm, root, samples, target_dir};

/// The most that a model may differ from three.js's, in 255.
const SOLID: f64 = 6.0;
const GLASS_OR_CLOTH: f64 = 10.0;

const MODELS: [(&str, f64); 16] = [
    ("materials/AnisotropyStrengthTest.glb", SOLID),
    ("materials/AttenuationTest.glb", GLASS_OR_CLOTH),
    ("materials/ClearCoatTest.glb", SOLID),
    ("materials/GlassBrokenWindow.glb", GLASS_OR_CLOTH),
    ("materials/NormalTangentMirrorTest.glb", SOLID),
    ("materials/SheenChair/SheenChair.gltf", GLASS_OR_CLOTH),
    ("materials/TextureTransformMultiTest.glb", SOLID),
    ("materials/TransmissionRoughnessTest.glb", GLASS_OR_CLOTH),
    ("gltf/AlphaBlendModeTest/AlphaBlendModeTest.glb", SOLID),
    ("gltf/BoxTextured/BoxTextured.glb", SOLID),
    ("gltf/CesiumMan/CesiumMan.glb", SOLID),
    ("gltf/EmissiveStrengthTest/EmissiveStrengthTest.glb", SOLID),
    ("gltf/Fox/Fox.glb", SOLID),
    ("gltf/LightsPunctualLamp/LightsPunctualLamp.gltf", GLASS_OR_CLOTH),
    ("gltf/MetalRoughSpheresNoTextures/MetalRoughSpheresNoTextures.glb", SOLID),
    ("gltf/NegativeScaleTest/NegativeScaleTest.glb", SOLID),
];
const SKIES: [&str; 2] = ["adams_place_bridge_1k.hdr", "aerodynamics_workshop_1k.hdr"];

/// In degrees.
const FOV: u32 = 35;
/// Past this, the sky around a model shows that two renderers were not given the same view.
const MOST_SKY_DIFFERENCE: f64 = 12.0;

/// One model under one sky, as a game in a folder that is also served to three.js.
struct Shot {
    folder: PathBuf,
    model: String,
    sky: &'static str,
}

pub(super) fn run() -> Result<()> {
    heading("Pictures: the mean difference over a model's pixels, in 255");
    if !samples().join("skies").exists() {
        println!("skipped, as {} has no skies; set FLOPTLE_SAMPLES", samples().display());
        return Ok(());
    }
    let (tool, python, site) = (Tool::build()?, blender_python(), target_dir().join("fidelity"));
    let (server, browser) = (serve(&site)?, Browser::launch()?);
    let mut tab = browser.new_tab(640, 360)?;
    tab.go(&server.url())?;

    println!(
        "| Model | Ours from three.js | Target | Ours from Cycles | three.js from Cycles | Ratio, at most 1 | |"
    );
    println!("| --- | --: | --: | --: | --: | --: | --- |");
    let mut sheet = Vec::new();
    for (model, target) in MODELS {
        let (mut row, mut means) = (Vec::new(), [0.0; 3]);
        for sky in SKIES {
            let shot = Shot::new(&site, &samples().join(model), sky)?;
            let (view, theirs, mask) = shot.by_three(&mut tab, &site)?;
            let ours = shot.by_us(&tool, &view)?;
            let truth = python.as_ref().map(|it| shot.by_cycles(it, &view)).transpose()?;
            let from_truth = truth.iter().flat_map(|truth| [[&ours[..], truth], [&theirs, truth]]);
            for (mean, pair) in
                means.iter_mut().zip([[&ours[..], &theirs]].into_iter().chain(from_truth))
            {
                let around = difference(pair, &mask, 0);
                ensure!(
                    around <= MOST_SKY_DIFFERENCE,
                    "the skies of {model} are {around:.0} apart"
                );
                *mean += difference(pair, &mask, 255) / SKIES.len() as f64;
            }
            row.extend([ours, theirs, truth.unwrap_or_default()]);
        }
        print_row(model, target, means, python.is_some());
        sheet.push(row);
    }
    let path = site.join("contact-sheet.png");
    pictures::write_sheet(&path, &sheet)?;
    println!("\n{} has ours, three.js's and Cycles's under each sky.", path.display());
    Ok(())
}

fn print_row(model: &str, target: f64, [apart, ours, theirs]: [f64; 3], has_truth: bool) {
    let name = model.rsplit(['/', '.']).nth(1).unwrap_or(model);
    let truth = match has_truth {
        true => format!("{ours:.1} | {theirs:.1} | {:.2}", ours / theirs),
        false => "skipped | skipped | ".into(),
    };
    let verdict = if apart <= target && ours <= theirs { "met" } else { "MISSED" };
    println!("| {name} | {apart:.1} | {target} | {truth} | {verdict} |");
}

/// A Python that has Blender as a module. That is too large to install unasked.
fn blender_python() -> Option<PathBuf> {
    let python = PathBuf::from(std::env::var_os("FLOPTLE_BPY").unwrap_or("python3".into()));
    let found = process::run(Command::new(&python).args(["-c", "import bpy"]));
    if found.is_err() {
        println!(
            "Cycles is skipped: run `pip install bpy`, or set FLOPTLE_BPY to a Python that has it.\n"
        );
    }
    found.ok().map(|_| python)
}

fn serve(site: &Path) -> Result<Server> {
    npm("ci --silent --no-audit --no-fund --ignore-scripts")?;
    for file in PEER_FILES.into_iter().chain(["examples/jsm/loaders/HDRLoader.js"]) {
        copy(&root().join("node_modules/three").join(file), &site.join("three").join(file))?;
    }
    copy(&root().join("xtask/frames/index.html"), &site.join("index.html"))?;
    copy(&root().join("xtask/fidelity/peer.js"), &site.join("peer.js"))?;
    Server::start(site, 0)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

impl Shot {
    fn new(site: &Path, model: &Path, sky: &'static str) -> Result<Self> {
        let folder = site.join(format!("{}-{sky}", name_of(model)).replace('.', "-"));
        let mut files = vec![model.to_owned(), samples().join("skies").join(sky)];
        if model.extension().is_some_and(|it| it == "gltf") {
            files.extend(fs::read_dir(model.with_file_name(""))?.flatten().map(|it| it.path()));
        }
        fs::create_dir_all(&folder)?;
        for file in files {
            // A copy would be as read-only as the sample, and the next run could not replace it.
            let bytes =
                fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
            fs::write(folder.join(name_of(&file)), bytes)?;
        }
        Ok(Self { folder, model: name_of(model), sky })
    }

    /// What a peer's picture is kept under, for as long as its script and all it is given stay the same.
    fn key(&self, script: &[PathBuf], given: &str) -> Result<String> {
        let mut hasher = DefaultHasher::new();
        for file in script.iter().chain(&[&self.model[..], self.sky].map(|it| self.folder.join(it)))
        {
            fs::read(file)?.hash(&mut hasher);
        }
        (given, SIDE, FOV).hash(&mut hasher);
        Ok(format!("{:016x}", hasher.finish()))
    }

    /// The camera that it chose, its picture, and its mask of the model.
    fn by_three(&self, tab: &mut Tab, site: &Path) -> Result<(Value, Vec<u8>, Vec<u8>)> {
        let script = [site.join("peer.js"), site.join("three/build/three.module.js")];
        let out = self.folder.join(format!("three-{}.json", self.key(&script, "")?));
        if !out.exists() {
            let (folder, Self { model, sky, .. }) = (name_of(&self.folder), self);
            let arguments = format!("'/{folder}/{model}', '/{folder}/{sky}', {SIDE}, {FOV}");
            let draw = format!(
                "import('/peer.js').then((it) => it.draw({arguments})).then(JSON.stringify)"
            );
            fs::write(&out, tab.eval(&draw)?.as_str().unwrap_or_default())?;
        }
        let mut drawn: Value = serde_json::from_slice(&fs::read(out)?)?;
        let [picture, mask] =
            ["picture", "mask"].map(|it| serde_json::from_value(drawn[it].take()));
        Ok((drawn["view"].take(), picture?, mask?))
    }

    fn by_us(&self, tool: &Tool, view: &Value) -> Result<Vec<u8>> {
        let vector = |it: &Value| format!("vec3({}, {}, {})", it[0], it[1], it[2]);
        let (eye, target, near) = (vector(&view["eye"]), vector(&view["target"]), &view["near"]);
        let (out, Self { model, sky, .. }) = (self.folder.join("ours.png"), self);
        let script = format!(
            "graphics.set({{ sky = '{sky}', toneMapping = 'none' }})
            scene.spawn({{ light = {{ kind = 'sun', intensity = 0 }} }})
            scene.spawn({{ model = '{model}' }})
            camera.node:setLens({{ fov = {FOV}, near = {near} }})
            camera:teleport({eye})
            camera:lookAt({target})"
        );
        fs::write(self.folder.join("main.luau"), script)?;
        let mut floptle = tool.command("run");
        floptle.arg(self.folder.join("main.luau")).args(["--headless", "--ticks", "2", "--size"]);
        process::run(floptle.arg(format!("{SIDE}x{SIDE}")).arg("--screenshot").arg(&out))?;
        pictures::read(&out)
    }

    fn by_cycles(&self, python: &Path, view: &Value) -> Result<Vec<u8>> {
        let [model, sky] = [&self.model[..], self.sky].map(|name| self.folder.join(name));
        let script = [root().join("xtask/fidelity/path_trace.py")];
        let out = self.folder.join(format!("cycles-{}.png", self.key(&script, &view.to_string())?));
        if !out.exists() {
            let shot = json!({ "model": model, "sky": sky, "view": view, "fov": FOV, "side": SIDE, "out": out });
            process::run(Command::new(python).args(script).arg(shot.to_string()))?;
        }
        pictures::read(&out)
    }
}
