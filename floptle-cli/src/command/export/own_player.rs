//! The desktop player that was built with this tool, and lies beside it.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use memchr::memmem;

use crate::toolchain::check_portable_math;
use crate::toolchain::process::run;

/// The player, ready to ship. There is none if the tool was moved or built without it.
pub(super) fn find() -> Result<Option<Vec<u8>>> {
    let name = format!("floptle-player{}", std::env::consts::EXE_SUFFIX);
    let tool = std::env::current_exe().and_then(fs::canonicalize);
    let Ok(mut program) = tool.and_then(|tool| fs::read(tool.with_file_name(name))) else {
        return Ok(None);
    };
    if memmem::find(&program, env!("FLOPTLE_RECIPE").as_bytes()).is_none() {
        return Ok(None);
    }
    check_portable_math(&program)?;
    for folder in env!("FLOPTLE_PRIVATE_FOLDERS").split('\t') {
        hide_folder(&mut program, folder);
    }
    if cfg!(debug_assertions) {
        eprintln!(
            "warning: this floptle is a debug build, and so is its player; ship a game from one that `cargo install` built"
        );
    }
    if cfg!(target_os = "macos") { signed_again(&program).map(Some) } else { Ok(Some(program)) }
}

/// Panic messages hold source paths, and a shipped game must not name its maker's folders. Cargo
/// gives a package no way to remap them, so they are overwritten.
fn hide_folder(program: &mut [u8], folder: &str) {
    if Path::new(folder).parent().is_none() {
        return;
    }
    let start = format!("{folder}{}", std::path::MAIN_SEPARATOR);
    for at in memmem::find_iter(program, &start).collect::<Vec<_>>() {
        program[at..at + folder.len()].fill(b'.');
    }
}

/// macOS runs no program that has changed since the linker signed it.
fn signed_again(program: &[u8]) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("player");
    fs::write(&file, program)?;
    run(Command::new("codesign").args(["--force", "--sign", "-"]).arg(&file))?;
    Ok(fs::read(file)?)
}
