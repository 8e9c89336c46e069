//! Compares the verdicts of `floptle check` with those of a live Chromium.

#[path = "../../floptle-wgsl/tests/check/generator/mod.rs"]
mod generator;
#[path = "../../floptle-wgsl/tests/check/table.rs"]
mod table;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use floptle_cli::browser::{Browser, Tab};
use floptle_cli::serve::Server;
use floptle_cli::toolchain::process;
use serde_json::{Value, json};

use crate::workspace::{Tool, cargo};

/// Few enough for one command line and for one message to the browser.
const BATCH: usize = 200;

/// Defines `firstErrors(sources)`, on a device with no optional features. The list that it returns
/// stops short at a shader that crashes the compiler.
const COMPILER: &str = "(async () => {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const firstError = async (code) => {
        device.pushErrorScope('validation');
        const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
        await device.popErrorScope();
        const error = messages.find((message) => message.type === 'error');
        return error ? { line: error.lineNum, message: error.message } : null;
    };
    window.firstErrors = async (sources) => {
        const errors = [];
        try {
            for (const source of sources) errors.push(await firstError(source));
        } catch {
            return errors;
        }
        // A lost device finds no fault in anything.
        if (!(await firstError('not WGSL'))) throw new Error('the device was lost');
        return errors;
    };
})()";

struct Shader {
    name: String,
    source: String,
}

/// Checks `count` generated shaders, the test suite's table of cases, and the shaders that wgpu
/// and naga ship. Fails on any disagreement.
pub(crate) fn run(count: u64, first_seed: u64) -> Result<()> {
    let tool = Tool::build()?;
    let site = tempfile::tempdir()?;
    fs::write(site.path().join("index.html"), "<link rel=icon href=data:,>")?;
    let server = Server::start(site.path(), 0)?;
    let mut chromium = Chromium::launch(server.url())?;

    let seeds = (0..count).map(|index| first_seed.wrapping_add(index));
    let generated =
        seeds.map(|seed| Shader { name: format!("seed {seed}"), source: generator::shader(seed) });
    let listed = table::cases()
        .map(|(verdict, source)| Shader { name: format!("a case marked {verdict}"), source });
    let mut disagreements = 0;
    for (title, shaders) in [
        ("generated", generated.collect()),
        ("listed in the tests", listed.collect()),
        ("from wgpu and naga", shipped_with_wgpu()?),
    ] {
        let mut tally = Tally::default();
        for batch in shaders.chunks(BATCH) {
            let verdicts =
                chromium.first_errors(batch)?.into_iter().zip(ours(&tool, site.path(), batch)?);
            batch
                .iter()
                .zip(verdicts)
                .for_each(|(shader, (theirs, ours))| tally.add(shader, &theirs, &ours));
        }
        let Tally { refused, uniformity, same_first_line, wrong } = tally;
        println!(
            "shaders {title}: {} of {} agree; Chromium refuses {refused}, {uniformity} for \
             uniformity, of which {same_first_line} have the same first line",
            shaders.len() - wrong,
            shaders.len(),
        );
        disagreements += wrong;
    }
    ensure!(
        disagreements == 0,
        "the shader check and Chromium disagree on {disagreements} shaders"
    );
    Ok(())
}

#[derive(Default)]
struct Tally {
    refused: usize,
    uniformity: usize,
    same_first_line: usize,
    wrong: usize,
}

impl Tally {
    /// `theirs` is Chromium's first error or null, and `ours` is a line of `floptle check --json`.
    fn add(&mut self, shader: &Shader, theirs: &Value, ours: &Value) {
        let mut agrees = ours["ok"] == theirs.is_null();
        self.refused += usize::from(!theirs.is_null());
        let message = theirs["message"].as_str().unwrap_or_default();
        if message.contains("uniform control flow") || message.contains("to be uniform") {
            // Chromium stops at one fault, and we list several.
            let mut errors = ours["errors"].as_array().into_iter().flatten();
            let position = errors.position(|error| error["line"] == theirs["line"]);
            self.uniformity += 1;
            self.same_first_line += usize::from(position == Some(0));
            agrees &= position.is_some();
        }
        if !agrees {
            self.wrong += 1;
            println!("{}:\n{}\nChromium: {theirs}\nours: {ours}\n", shader.name, shader.source);
        }
    }
}

struct Chromium {
    url: String,
    tab: Tab,
    _browser: Browser,
}

impl Chromium {
    fn launch(url: String) -> Result<Self> {
        let browser = Browser::launch()?;
        let mut tab = browser.new_tab(64, 64)?;
        tab.go(&url)?;
        tab.eval(COMPILER)?;
        Ok(Self { url, tab, _browser: browser })
    }

    /// A rare shader crashes Chromium's compiler. That counts as a refusal.
    fn first_errors(&mut self, shaders: &[Shader]) -> Result<Vec<Value>> {
        let sources: Vec<&str> = shaders.iter().map(|shader| shader.source.as_str()).collect();
        let mut errors = Vec::new();
        while errors.len() < sources.len() {
            let call = format!("firstErrors({})", json!(sources[errors.len()..]));
            errors.extend(serde_json::from_value::<Vec<Value>>(self.tab.eval(&call)?)?);
            if let Some(fatal) = shaders.get(errors.len()) {
                println!("{} crashes Chromium", fatal.name);
                errors.push(json!({ "message": "it crashed" }));
                *self = Self::launch(self.url.clone())?;
            }
        }
        Ok(errors)
    }
}

fn ours(tool: &Tool, folder: &Path, shaders: &[Shader]) -> Result<Vec<Value>> {
    let mut check = tool.command("check");
    check.arg("--json").current_dir(folder);
    for (index, shader) in shaders.iter().enumerate() {
        let file = format!("{index:03}.wgsl");
        fs::write(folder.join(&file), &shader.source)?;
        check.arg(file);
    }
    // It exits with 1 whenever it refuses a shader, so only its output tells whether it ran.
    let output = check.output()?;
    let lines = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    let verdicts: Vec<Value> = lines.collect::<Result<_, _>>()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(verdicts.len() == shaders.len(), "`floptle check` stopped early: {complaint}");
    Ok(verdicts)
}

fn shipped_with_wgpu() -> Result<Vec<Shader>> {
    let metadata = process::run(cargo().args(["metadata", "--format-version", "1"]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let mut pending: Vec<PathBuf> = Vec::new();
    for package in metadata["packages"].as_array().context("Cargo lists no packages")? {
        if matches!(package["name"].as_str(), Some("naga" | "wgpu" | "wgpu-core" | "wgpu-hal")) {
            let manifest = package["manifest_path"].as_str().map(Path::new);
            pending.extend(manifest.and_then(Path::parent).map(Path::to_owned));
        }
    }
    let mut shaders = Vec::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            for entry in fs::read_dir(&path)? {
                pending.push(entry?.path());
            }
        } else if path.extension().is_some_and(|extension| extension == "wgsl") {
            let source = fs::read_to_string(&path)?;
            // Only the newest browsers have immediates, so the check refuses them on purpose.
            if !source.contains("var<immediate>") {
                shaders.push(Shader { name: path.display().to_string(), source });
            }
        }
    }
    Ok(shaders)
}
