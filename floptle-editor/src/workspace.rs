//! A project's folder.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use floptle_fs::{Files, FolderFiles, GamePath};
use floptle_player::{Game, Manifest};

use crate::{Error, Result, error};

/// A folder with this in it is an export.
const EXPORT_RECORD: &str = "floptle-export.json";

/// A project as it now is on disk.
pub struct Loaded {
    /// What Play plays.
    pub game: Game,
    /// What can be placed, which may be more than the game has so far.
    pub all_files: Arc<dyn Files>,
}

impl std::fmt::Debug for Loaded {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Loaded").field("game", &self.game).finish_non_exhaustive()
    }
}

type Load = dyn Fn() -> Result<Loaded, String>;

/// The project that is being edited.
pub struct Workspace {
    pub(crate) root: PathBuf,
    pub(crate) tool: PathBuf,
    load: Option<Box<Load>>,
}

impl std::fmt::Debug for Workspace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Workspace").field("root", &self.root).finish_non_exhaustive()
    }
}

impl Workspace {
    /// The folder of a `floptle.toml`, whose files are read as they are.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        let root = root.into();
        Self { root: root.canonicalize().unwrap_or(root), tool: "floptle".into(), load: None }
    }

    /// The same, read by `load`, as a tool that converts files does.
    #[must_use]
    pub fn loading_with(self, load: impl Fn() -> Result<Loaded, String> + 'static) -> Self {
        Self { load: Some(Box::new(load)), ..self }
    }

    /// The same, exported by this `floptle` command and not the one on `PATH`.
    #[must_use]
    pub fn with_tool(self, tool: PathBuf) -> Self {
        Self { tool, ..self }
    }

    fn folder(&self) -> Result<FolderFiles> {
        Ok(FolderFiles::new(&self.root)
            .map_err(error)?
            .without_folders_holding(EXPORT_RECORD)
            .overlooking(|_| true))
    }

    pub(crate) fn load(&self) -> Result<Loaded> {
        let Some(load) = &self.load else {
            let all_files: Arc<dyn Files> = Arc::new(self.folder()?);
            return Ok(Loaded {
                game: Game::open(Arc::clone(&all_files)).map_err(error)?,
                all_files,
            });
        };
        load().map_err(Error)
    }

    /// A world to place things in, even while the project cannot be played.
    pub(crate) fn blank(&self) -> Result<Game> {
        if let Ok(Loaded { game, all_files }) = self.load() {
            return Ok(Game::blank(all_files, game.manifest));
        }
        let manifest =
            Manifest::parse(&std::fs::read(self.root.join(Manifest::FILE)).unwrap_or_default());
        Ok(Game::blank(Arc::new(self.folder()?), manifest.unwrap_or_default()))
    }

    pub(crate) fn list(&self) -> Vec<GamePath> {
        self.folder().ok().and_then(|folder| folder.list().ok()).unwrap_or_default()
    }

    pub(crate) fn locate(&self, path: &GamePath) -> PathBuf {
        self.root.join(path.as_str())
    }
}

/// The file is whole before and after, whenever the program is stopped.
pub(crate) fn write_atomically(file: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let real = file.canonicalize().unwrap_or_else(|_| file.into());
        let folder = real.parent().unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        // A temporary file is private, and a scene should be as any other file is.
        let mut draft =
            tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        draft.write_all(bytes)?;
        real.metadata().map_or(Ok(()), |old| draft.as_file().set_permissions(old.permissions()))?;
        draft.as_file().sync_all()?;
        draft.persist(&real).map(drop).map_err(|failure| failure.error)
    };
    write()
        .map_err(|cause: std::io::Error| Error(format!("cannot write {}: {cause}", file.display())))
}
