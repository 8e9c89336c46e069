//! The tool as a new user meets it: installed, outside the checkout, with an empty cache.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use floptle_cli::toolchain::process::{run, run_shown};
use floptle_fs::{Files, FolderFiles};

use crate::system;
use crate::workspace::{Tool, cargo, root, target_dir};

pub(super) struct Installed {
    pub(super) folder: PathBuf,
}

impl Installed {
    /// `source` tells `cargo install` where it is.
    pub(super) fn new(folder: &Path, source: &[&str]) -> Result<Self> {
        let mut install = cargo();
        install.args(["install", "--debug"]).args(source).arg("--root").arg(folder);
        run_shown(
            install.arg("--target-dir").arg(target_dir().join("outside")).current_dir(folder),
        )?;
        Ok(Self { folder: folder.into() })
    }

    /// With the user's cache, which has the toolchain.
    pub(super) fn command(&self, arguments: &str) -> Command {
        let mut floptle = Command::new(self.folder.join("bin/floptle"));
        floptle.args(arguments.split(' ')).current_dir(&self.folder);
        floptle
    }

    fn afresh(&self, arguments: &str) -> Command {
        let mut floptle = self.command(arguments);
        floptle.env("FLOPTLE_CACHE", self.folder.join("a cache"));
        floptle
    }

    /// With nothing on PATH, any attempt to compile or to fetch a tool would fail.
    fn export_with_no_tools(&self, out: &str) -> Result<()> {
        run_shown(self.afresh(&format!("export game --target web --out {out}")).env("PATH", ""))?;
        names_no_private_folder(&self.folder.join(out))
    }

    /// For a tool that carries its players.
    pub(super) fn exports_at_once(&self) -> Result<()> {
        run_shown(self.afresh("new game").env("PATH", ""))?;
        self.export_with_no_tools("site")?;
        run_shown(&mut self.afresh("compare game"))?;
        let mut sample = self.afresh("export --target html --out page");
        run_shown(sample.arg(root().join("examples/game")).env("PATH", ""))?;
        self.exports_for_the_desktop_at_once()?;
        run_shown(&mut self.afresh("doctor"))
    }

    fn exports_for_the_desktop_at_once(&self) -> Result<()> {
        run_shown(&mut self.afresh("export game --target desktop --out program"))?;
        ensure!(!self.folder.join("a cache/desktop").exists(), "a desktop export had to compile");
        names_no_private_folder(&self.folder.join("program"))?;
        let mut game = Command::new(self.folder.join("program/game"));
        run_shown(game.args(["--headless", "--ticks", "10"]))
    }
}

pub(super) fn from_git() -> Result<()> {
    let (outside, url) = (tempfile::tempdir()?, format!("file://{}", root().display()));
    // Cargo takes its git checkouts never to change, and would reuse an earlier commit's libraries.
    run(cargo().args(["clean", "--workspace", "--target-dir"]).arg(target_dir().join("outside")))?;
    let tool = Installed::new(outside.path(), &["--git", &url, "floptle-cli"])?;
    run_shown(&mut tool.afresh("new game"))?;
    run_shown(&mut tool.afresh("export game --target web --out first"))?;
    tool.export_with_no_tools("second")?;
    tool.exports_for_the_desktop_at_once()?;
    let page = |folder: &str| fs::read(tool.folder.join(folder).join("index.html"));
    ensure!(page("first")? == page("second")?, "two exports of one game differ");
    run_shown(&mut tool.afresh("compare game"))
}

pub(super) fn desktop_exports() -> Result<()> {
    const PLAY: [&str; 4] = ["--headless", "--ticks", "200", "--digest"];
    system::install(&[system::FOR_WINDOWS])?;
    let (tool, out) = (Tool::build()?, target_dir().join("desktop-exports"));
    fs::create_dir_all(&out)?;
    let mut shim = Command::new("x86_64-w64-mingw32-gcc-posix");
    shim.arg("-shared").arg(root().join("xtask/src/release_check/process_prng.c"));
    run_shown(shim.arg("-o").arg(out.join("bcryptprimitives.dll")))?;
    let expected = run(tool.command("run").arg("examples/game").args(PLAY))?;
    for (system, options, program) in
        [("own", &[][..], "own/gem-hop"), ("windows", &["--windows"], "windows/gem-hop.exe")]
    {
        let mut export = tool.command("export");
        export.args(["examples/game", "--target", "desktop"]).args(options);
        run_shown(export.arg("--out").arg(out.join(system)))?;
        names_no_private_folder(&out.join(system))?;
        let mut game = Command::new(if options.is_empty() { "env" } else { "wine" });
        game.arg(out.join(program)).args(PLAY).env("WINEPREFIX", out.join("wine"));
        let printed = run(game.env("WINEDEBUG", "-all").env("WINEPATH", &out))?;
        ensure!(printed == expected, "the {system} player printed {printed}, and not {expected}");
        println!("the {system} player gives the source folder's digest: ok");
    }
    Ok(())
}

fn names_no_private_folder(export: &Path) -> Result<()> {
    let (home, files) =
        (std::env::home_dir().unwrap_or_default().join("."), FolderFiles::new(export)?);
    for path in files.list()? {
        let leaks = String::from_utf8_lossy(&files.read(&path)?).contains(&*home.to_string_lossy());
        ensure!(!leaks, "{path} names the home folder of its maker");
    }
    Ok(())
}
