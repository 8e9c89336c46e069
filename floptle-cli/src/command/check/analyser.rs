//! Luau's type checker, where it is installed.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use floptle_fs::GamePath;
use floptle_player::TYPE_DEFINITIONS;

use super::findings::Finding;

const PROGRAM: &str = "luau-lsp";
/// So that a command line stays within what Windows allows.
const FILES_AT_ONCE: usize = 100;

/// They are warnings, so that a game passes or fails alike on every machine.
pub(super) fn findings(
    folder: &Path,
    scripts: &[&GamePath],
) -> Result<BTreeMap<GamePath, Vec<Finding>>> {
    let mut found = BTreeMap::<_, Vec<_>>::new();
    let Ok(program) = which::which(PROGRAM) else { return Ok(found) };
    let definitions = tempfile::Builder::new().suffix(".d.luau").tempfile()?;
    std::fs::write(&definitions, TYPE_DEFINITIONS)?;
    for some in scripts.chunks(FILES_AT_ONCE) {
        let output = Command::new(&program)
            .args(["analyze", "--platform=standard"])
            .arg(format!("--definitions={}", definitions.path().display()))
            .args(some.iter().map(|script| format!("./{script}")))
            .current_dir(folder)
            .stdin(Stdio::null())
            .output()
            .with_context(|| format!("cannot run {}", program.display()))?;
        let (text, mut is_understood) = ([output.stdout, output.stderr].concat(), false);
        let text = String::from_utf8_lossy(&text);
        for (file, line, message) in text.lines().filter_map(read_line) {
            is_understood = true;
            let file = file.replace('\\', "/");
            let ends = |script: &&&GamePath| {
                file == script.as_str() || file.ends_with(&format!("/{script}"))
            };
            if let Some(&script) = some.iter().filter(ends).max_by_key(|it| it.as_str().len()) {
                let finding =
                    Finding::warning_at_line(script, line, format!("{PROGRAM}: {message}"));
                found.entry(script.clone()).or_default().push(finding);
            }
        }
        if !output.status.success() && !is_understood {
            eprintln!("warning: {PROGRAM} failed, so types were not checked: {}", text.trim());
            break;
        }
    }
    Ok(found)
}

/// As in `main.luau(2,23): TypeError: ...`.
fn read_line(line: &str) -> Option<(&str, u32, &str)> {
    let (place, message) = line.split_once("): ")?;
    let (file, numbers) = place.rsplit_once('(')?;
    Some((file, numbers.split_once(',')?.0.parse().ok()?, message))
}
