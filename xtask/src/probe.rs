//! Runs `xtask/probe` in Chromium.

use std::path::Path;

use anyhow::{Result, ensure};
use floptle_cli::browser::{Browser, Tab};
use floptle_cli::serve::Server;
use floptle_cli::toolchain::{Cache, Package, Shrink, cached_module};
use serde_json::Value;
use tempfile::TempDir;

use crate::workspace::{root, web_sources};

/// Each rung's title and the call that climbs it. A rung stands on those before it.
const RUNGS: [(&str, &str); 4] = [
    ("Luau", "luau()"),
    ("a device", "device()"),
    ("every shader", "shaders(passes)"),
    ("a picture", "picture()"),
];

/// The probe, loaded in a tab.
pub(crate) struct Probe {
    tab: Tab,
    server: Server,
    _browser: Browser,
    site: TempDir,
}

impl Probe {
    pub(crate) fn open(shrink: Shrink) -> Result<Self> {
        Self::open_with(shrink, &[])
    }

    pub(crate) fn open_with(shrink: Shrink, features: &[&str]) -> Result<Self> {
        let sources = web_sources()?;
        let package = Package { name: "floptle-probe", features: features.to_vec() };
        let module = cached_module(&Cache::of_user()?, &sources, &package, shrink)?;
        let site = tempfile::tempdir()?;
        module.save(site.path())?;
        std::fs::write(site.path().join("index.html"), "<link rel=icon href=data:,>")?;

        let server = Server::start(site.path(), 0)?;
        let browser = Browser::launch()?;
        let tab = browser.new_tab(640, 360)?;
        let mut probe = Self { tab, server, _browser: browser, site };
        probe.reload()?;
        Ok(probe)
    }

    /// The folder that is served, for adding files to.
    pub(crate) fn site(&self) -> &Path {
        self.site.path()
    }

    pub(crate) fn tab(&mut self) -> &mut Tab {
        &mut self.tab
    }

    pub(crate) fn reload(&mut self) -> Result<()> {
        self.tab.go(&self.server.url())?;
        let load = "import('/player.js').then(async (module) => {
            window.probe = module.default();
            await probe({ module_or_path: '/player.wasm' });
        })";
        self.tab.eval(load).map(drop)
    }

    /// Calls an export, written as `name(arguments)`. An error on the console fails it too.
    pub(crate) fn call(&mut self, export: &str) -> Result<Value> {
        // A panic in an async export leaves its promise waiting for ever.
        let trapped = "new Promise((_, reject) => { onerror = onunhandledrejection = reject; })";
        self.eval(&format!("Promise.race([probe.{export}, {trapped}])"))
    }

    /// The same for any expression.
    pub(crate) fn eval(&mut self, expression: &str) -> Result<Value> {
        let earlier = self.tab.console().len();
        let result = self.tab.eval(expression);
        let console = self.tab.console().split_off(earlier);
        let errors: Vec<_> = console
            .into_iter()
            .filter(|line| line.level == "error")
            .map(|line| line.text)
            .collect();
        if result.is_err() {
            // A module that has trapped cannot be trusted again.
            self.reload()?;
        }
        ensure!(errors.is_empty(), "{}", errors.join("\n"));
        result
    }
}

/// Prints a line for each rung and suite, and fails if any did.
pub(crate) fn run() -> Result<()> {
    let mut probe = Probe::open(Shrink::No)?;
    let mut checks: Vec<(String, String)> = Vec::new();
    let files = std::fs::read_dir(root().join("floptle-render/src/passes/shaders"))?;
    let passes: Result<Value> = files.map(|it| Ok(std::fs::read_to_string(it?.path())?)).collect();
    probe.eval(&format!("void (window.passes = {})", passes?))?;
    for (index, (title, call)) in RUNGS.into_iter().enumerate() {
        checks.push((format!("rung {}, {title}", index + 1), call.into()));
    }
    checks.push(("the platform seam".into(), "seam()".into()));
    let cases: Vec<String> = serde_json::from_value(probe.call("luau_cases()")?)?;
    for (index, name) in cases.iter().enumerate() {
        checks.push((format!("floptle-luau, {name}"), format!("luau_case({index})")));
    }

    let mut failed = 0;
    for (title, export) in &checks {
        match probe.call(export) {
            Ok(Value::String(detail)) => println!("{title}: ok ({detail})"),
            Ok(_) => println!("{title}: ok"),
            Err(error) => {
                failed += 1;
                println!("{title}: FAILED\n{error:#}");
            }
        }
    }
    println!("browser: {} passed, {failed} failed", checks.len() - failed);
    ensure!(failed == 0, "the browser probe failed");
    Ok(())
}
