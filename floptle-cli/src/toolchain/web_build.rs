//! A browser module with its notices: one game's player, or anyone's crate.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use floptle_fs::{Files, FolderFiles};
use serde_json::Value;

use super::process::{run, run_shown};
use super::{Cache, FontNotices, Package, Shrink, TARGET, Toolchain, WebModule, notices};

/// All that a page needs of a program.
#[derive(Clone, Debug)]
pub struct WebBuild {
    /// The module and its glue.
    pub module: WebModule,
    /// What the crates in it ask to be shipped with.
    pub notices: String,
}

impl WebBuild {
    /// The notices' name on disk.
    pub const NOTICES_FILE: &str = "THIRD-PARTY-NOTICES.txt";

    /// Writes its files into `folder`.
    ///
    /// # Errors
    /// If they cannot be written.
    pub fn save(&self, folder: &Path) -> Result<()> {
        self.module.save(folder)?;
        Ok(fs::write(folder.join(Self::NOTICES_FILE), &self.notices)?)
    }

    /// Reads what [`save`](Self::save) wrote.
    ///
    /// # Errors
    /// If a file is missing or is not what its name says.
    pub fn load(folder: &Path) -> Result<Self> {
        let files = FolderFiles::new(folder)?;
        let module = WebModule::read(&files)?;
        Ok(Self { module, notices: String::from_utf8(files.read(&Self::NOTICES_FILE.parse()?)?)? })
    }
}

/// Builds the crate in `folder` with its own release profile and target folder, and any `RUSTFLAGS`.
///
/// # Errors
/// If it has no `cdylib`, the toolchain cannot be set up, the build fails, or the module imports
/// what no page has.
pub fn build_crate(
    cache: &Cache,
    folder: &Path,
    features: &[&str],
    shrink: Shrink,
    of_font: FontNotices,
) -> Result<WebBuild> {
    let manifest = folder.join("Cargo.toml");
    let manifest = manifest
        .canonicalize()
        .with_context(|| format!("cannot open {}; give a crate's folder", manifest.display()))?;
    let mut describe = Command::new("cargo");
    describe.args(["metadata", "--format-version", "1", "--no-deps"]).current_dir(folder);
    let workspace: Value = serde_json::from_str(&run(&mut describe)?)?;
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default().into_iter();
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let is_it = |one: &Value| {
        Path::new(&text(&one["manifest_path"])).canonicalize().is_ok_and(|path| path == manifest)
    };
    let own = list(&workspace["packages"]).find(is_it).unwrap_or_default();
    let library = list(&own["targets"]).find(|it| list(&it["kind"]).any(|kind| kind == "cdylib"));
    let library = library.with_context(|| {
        let file = manifest.display();
        format!("{file} makes no module; give it a [lib] with crate-type = [\"cdylib\"]")
    })?;

    let package = Package { name: &text(&own["name"]), features: features.to_vec() };
    let own_flags = std::env::var("RUSTFLAGS").unwrap_or_default();
    let mut cargo = Toolchain::set_up(cache)?.cargo_with_flags("build", &own_flags)?;
    run_shown(cargo.args(["--release", "--lib"]).args(package.arguments()).current_dir(folder))?;
    let linked = format!("{TARGET}/release/{}.wasm", text(&library["name"]).replace('-', "_"));
    let linked = Path::new(&text(&workspace["target_directory"])).join(linked);
    // It keeps every part, since its own code may use any of them.
    let module = WebModule::bind(&fs::read(linked)?, None)?;
    Ok(WebBuild {
        module: if shrink == Shrink::Yes { super::shrunk(cache, &module)? } else { module },
        notices: notices::gather(cache, folder, &package, TARGET, of_font)?.to_string(),
    })
}
