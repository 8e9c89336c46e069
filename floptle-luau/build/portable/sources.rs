//! Copies Luau's sources out of the luau0-src crate.
//!
//! That crate can only compile them, and does not say where they are: a registry, a vendor folder
//! or a `[patch]`. So a second run of this script has it build with a third run as its compiler,
//! which notes the first file that it is given.

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs, io};

use super::cargo;

/// Set for the second and third runs, to the file that is to hold the answer.
const ANSWER: &str = "FLOPTLE_LUAU_SOURCES_ANSWER";

/// Never returns in the second and third runs.
pub(super) fn answer_if_asked() {
    let Some(answer) = env::var_os(ANSWER) else { return };
    if env::args_os().len() == 1 {
        luau0_src::Build::new().build();
    }
    let arguments: Vec<_> = env::args_os().map(PathBuf::from).collect();
    let roots = arguments.iter().filter_map(|file| file.ancestors().nth(3));
    if let Some(root) = roots.into_iter().find(|root| root.join("VM/src/lapi.cpp").is_file()) {
        let root = root.to_str().expect("Cargo's folders have UTF-8 names");
        fs::write(answer, root).expect("OUT_DIR can be written");
    }
    process::exit(1);
}

fn locate() -> io::Result<PathBuf> {
    let scratch = Path::new(&cargo("OUT_DIR")).join("locate");
    empty(&scratch)?;
    let (script, answer) = (env::current_exe()?, scratch.join("answer"));
    let output = Command::new(&script)
        .env(ANSWER, &answer)
        .env(format!("CXX_{}", cargo("TARGET")), &script)
        .env("OUT_DIR", &scratch)
        .env("NUM_JOBS", "1")
        .env_remove("CARGO_MAKEFLAGS")
        .env_remove("RUSTC_WRAPPER")
        .output()?;
    let why = |_| io::Error::other(String::from_utf8_lossy(&output.stderr));
    fs::read_to_string(answer).map(PathBuf::from).map_err(why)
}

/// Replaces `to` with a copy of these folders of Luau, and gives its version, such as `0.747`.
pub(super) fn copy<'a>(folders: impl Iterator<Item = &'a &'a str>, to: &Path) -> String {
    let from = locate().unwrap_or_else(|why| panic!("luau0-src's sources were not found: {why}"));
    empty(to).expect("OUT_DIR can be written");
    for folder in folders {
        copy_folder(&from.join(folder), &to.join(folder))
            .unwrap_or_else(|why| panic!("{folder} of {}: {why}", from.display()));
    }
    let manifest = fs::read_to_string(from.with_file_name("Cargo.toml")).unwrap_or_default();
    let version = manifest.split_once("+luau").and_then(|(_, rest)| rest.split_once('"'));
    format!("0.{}", version.expect("luau0-src's version ends in Luau's").0)
}

fn empty(folder: &Path) -> io::Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy_folder(&from, &to)?;
        } else {
            // Not `fs::copy`, which would keep a file read-only. A checkout may have added returns.
            fs::write(to, fs::read_to_string(from)?.replace("\r\n", "\n"))?;
        }
    }
    Ok(())
}
