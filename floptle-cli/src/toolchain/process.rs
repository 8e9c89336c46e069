//! Running other programs, with errors that say which one failed and what it printed.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};

/// Runs `command` and returns its standard output.
///
/// # Errors
/// If it cannot start or does not succeed. The error holds its standard error.
pub fn run(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output();
    let output = output.with_context(|| format!("cannot start {name}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{name} failed ({}):\n{}", output.status, complaint.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Runs `command` with its output on the terminal.
///
/// # Errors
/// If it cannot start or does not succeed.
pub fn run_shown(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start {name}"))?;
    ensure!(status.success(), "{name} failed ({status})");
    Ok(())
}

/// Says what is about to take a while, and shows the time passing while `work` runs.
pub(super) fn announced<T>(what: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    eprintln!("{what}");
    let style = ProgressStyle::with_template("{spinner} {elapsed}")?;
    let spinner = ProgressBar::new_spinner().with_style(style);
    spinner.enable_steady_tick(Duration::from_millis(120));
    let outcome = work();
    spinner.finish_and_clear();
    outcome
}

/// `PATH` with `folders` in front.
pub(super) fn path_with<'a>(
    folders: impl IntoIterator<Item = Option<&'a Path>>,
) -> Result<OsString> {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let first = folders.into_iter().flatten().map(Path::to_path_buf);
    Ok(std::env::join_paths(first.chain(std::env::split_paths(&inherited)))?)
}
