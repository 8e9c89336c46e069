//! Finds the game that a path on the command line means.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use floptle_bundle::Bundle;
use floptle_fs::{FileBlob, Files, FolderFiles, GamePath};
use floptle_player::{FileKind, Game, Manifest, Replay};

use super::draco::WithoutDraco;
use super::export::Record;

/// A project's folder, an export's, a bundle, a lone script or a model.
pub(crate) fn open(path: &Path) -> Result<Game> {
    if path.is_dir() {
        return match Record::find(path)? {
            Some(export) => open_bundle(&path.join(export.bundle.as_str())),
            None => open_folder(path),
        };
    }
    let (files, name) = open_file(path)?;
    match FileKind::of(&name) {
        FileKind::Script => Ok(Game::of_script(files, name)?),
        FileKind::Model => Ok(Game::of_model(files, name)),
        _ if name.as_str() == Manifest::FILE => Ok(Game::open(files)?),
        _ if name.extension().as_deref() == Some("flpk") => open_bundle(path),
        _ => bail!(
            "{} cannot be played; give a project's folder, an export, a .luau file or a glTF model",
            path.display()
        ),
    }
}

/// A project's source folder.
pub(crate) fn open_folder(folder: &Path) -> Result<Game> {
    if folder.join(Record::FILE).exists() {
        bail!("{} is an export; give the project's own folder", folder.display());
    }
    let files = FolderFiles::new(folder)?.without_folders_holding(Record::FILE);
    Game::open(Arc::new(WithoutDraco(files))).with_context(|| format!("in {}", folder.display()))
}

fn open_bundle(file: &Path) -> Result<Game> {
    let bundle = Bundle::open(&file.display().to_string(), FileBlob::open(file)?)?;
    Ok(Game::open(Arc::new(bundle))?)
}

/// The files that a lone file may name, and its own name among them: those of the project that
/// it is in, or else of its folder.
pub(crate) fn open_file(file: &Path) -> Result<(Arc<dyn Files>, GamePath)> {
    let real = file.canonicalize().with_context(|| format!("cannot open {}", file.display()))?;
    let root = root_of(&real).with_context(|| format!("{} is no file", file.display()))?;
    let name = real.strip_prefix(root)?.to_string_lossy().parse()?;
    Ok((Arc::new(WithoutDraco(FolderFiles::new(root)?)), name))
}

fn root_of(real: &Path) -> Option<&Path> {
    let mut folders = real.ancestors().skip(1);
    folders.clone().find(|folder| folder.join(Manifest::FILE).is_file()).or(folders.next())
}

/// The project's folder, if `path` is in or is one that is being worked on.
pub(crate) fn source_folder(path: &Path) -> Option<PathBuf> {
    let real = path.canonicalize().ok()?;
    let root = if real.is_dir() { &real } else { root_of(&real)? };
    root.join(Manifest::FILE).is_file().then(|| root.into())
}

pub(crate) fn open_replay(file: &Path) -> Result<Arc<Replay>> {
    let read = || anyhow::Ok(Replay::parse(&String::from_utf8_lossy(&std::fs::read(file)?))?);
    read().map(Arc::new).with_context(|| file.display().to_string())
}

/// An id that no other game has, recognisably that of `title`.
pub(crate) fn new_id(title: &str) -> String {
    let title = title.to_ascii_lowercase();
    let words = title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.collect::<Vec<_>>().join("-").chars().take(40).collect();
    let name = if name.is_empty() { "game" } else { &name };
    format!("{name}-{:010x}", RandomState::new().hash_one(()) >> 24)
}
