use std::process::Command;

use anyhow::{Context, Result, bail};
use floptle_audio::{Device, Output, OutputState};
use floptle_player::desktop;

use super::{Verdict, carried, say};
use crate::browser::Browser;
use crate::serve::Server;
use crate::toolchain::process::run;
use crate::toolchain::{Cache, Toolchain};

/// Say whether this machine has a GPU, sound, a browser and the toolchain; it installs nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  floptle doctor")]
pub(super) struct Doctor;

impl Doctor {
    /// A part that is missing is no fault, since each is needed by only some commands.
    pub(super) fn run(self) -> Result<Verdict> {
        type Check = fn() -> Result<String>;
        let checks: [(&str, &str, Check); 6] = [
            ("GPU", "a window and screenshots", || Ok(desktop::describe_gpu()?)),
            ("Sound", "hearing a game in a window", sound),
            ("Browser", "compare", browser),
            ("Cache", "export", cache),
            ("Cargo", "desktop exports and build-web", cargo),
            ("Web player", "web and html exports", web_player),
        ];
        for (part, purpose, check) in checks {
            say(match check() {
                Ok(found) => format!("ok       {part}: {found}"),
                Err(why) => format!("missing  {part}, needed for {purpose}: {why:#}"),
            })?;
        }
        Ok(Verdict::Sound)
    }
}

fn sound() -> Result<String> {
    let mut device = Device::open();
    match device.state() {
        OutputState::Open(_) => Ok("the default output is open".into()),
        _ => bail!("no output would open; plug one in, or start the sound server"),
    }
}

fn browser() -> Result<String> {
    // WebGPU is offered only to a secure page, which a blank one is not.
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("index.html"), "<!doctype html>")?;
    let (server, browser) = (Server::start(folder.path(), 0)?, Browser::launch()?);
    let mut tab = browser.new_tab(64, 64)?;
    tab.go(&server.url())?;
    let program = Browser::find()?.display().to_string();
    match tab.eval("(async () => Boolean(await navigator.gpu?.requestAdapter()))()")?.as_bool() {
        Some(true) => Ok(format!("{program}, with WebGPU")),
        _ => bail!("{program} has no WebGPU; update it"),
    }
}

fn cache() -> Result<String> {
    let folder = Cache::of_user()?.folder().to_owned();
    std::fs::create_dir_all(&folder)
        .and_then(|()| tempfile::tempfile_in(&folder))
        .with_context(|| format!("cannot write to {}; set FLOPTLE_CACHE", folder.display()))?;
    Ok(folder.display().to_string())
}

fn cargo() -> Result<String> {
    let version = run(Command::new("cargo").arg("--version")).context("install Rust")?;
    Ok(version.trim().into())
}

fn web_player() -> Result<String> {
    if carried::is_prebuilt() {
        return Ok("carried by this tool, which needs no toolchain for it".into());
    }
    carried::sources()?;
    let absent = Toolchain::absent_parts(&Cache::of_user()?)?;
    Ok(match absent.is_empty() {
        true => "built on first use, and the toolchain is installed".into(),
        false => format!("built on first use, which installs {}", absent.join(" and ")),
    })
}
