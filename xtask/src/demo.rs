//! The sample game, from nothing.

use anyhow::Result;
use floptle_cli::toolchain::process::run_shown;

use crate::system;
use crate::workspace::{Tool, target_dir};

const GAME: &str = "examples/game";

pub(crate) fn run() -> Result<()> {
    system::install(&[system::TO_PLAY])?;
    let tool = Tool::build()?;
    let (site, pictures) = (target_dir().join("demo/web"), target_dir().join("demo"));
    run_shown(tool.command("export").args([GAME, "--target", "web", "--out"]).arg(&site))?;
    if has_display() {
        return run_shown(tool.command("serve").arg(site));
    }
    eprintln!("There is no display, so the game is played headless, natively and in Chromium.");
    run_shown(tool.command("compare").args([GAME, "--out"]).arg(pictures))
}

fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
