//! A game that has not started: its settings, its files and where it begins.

use std::sync::Arc;

use floptle_fs::{Files, GamePath};
use floptle_luau::{Fault, SetupError};

use crate::{Manifest, ManifestError};

const MAIN: &str = "main.luau";

/// What a [`Runtime`](crate::Runtime) plays.
#[derive(Clone)]
pub struct Game {
    /// Its settings, which a host may change before it starts.
    pub manifest: Manifest,
    /// Its scripts and assets.
    pub files: Arc<dyn Files>,
    pub(crate) opening: Opening,
}

#[derive(Clone)]
pub(crate) enum Opening {
    /// Runs on the root node.
    Script(GamePath),
    /// Is shown with no script.
    Model(GamePath),
}

/// Why a game could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// The manifest or the main script cannot be read.
    #[error(transparent)]
    Files(#[from] floptle_fs::Error),
    /// The manifest is wrong.
    #[error(transparent)]
    Manifest(#[from] ManifestError),
    /// An asset that the opening scene needs is missing or damaged.
    #[error(transparent)]
    Asset(Box<Fault>),
    /// The main script failed and left nothing running.
    #[error(transparent)]
    Script(Box<Fault>),
    /// Luau could not be set up.
    #[error("{0}")]
    Luau(String),
}

impl From<SetupError> for StartError {
    /// As text, because mlua's errors cannot leave their thread.
    fn from(error: SetupError) -> Self {
        Self::Luau(error.to_string())
    }
}

impl Game {
    /// A project: `floptle.toml` beside `main.luau`.
    ///
    /// # Errors
    /// If either is missing, or the manifest is wrong.
    pub fn open(files: Arc<dyn Files>) -> Result<Self, StartError> {
        let manifest = Manifest::parse(&files.read(&Manifest::FILE.parse()?)?)?;
        let main = MAIN.parse()?;
        files.open(&main)?;
        Ok(Self { manifest, files, opening: Opening::Script(main) })
    }

    /// Any script as the main one, under the manifest among `files` if there is one.
    ///
    /// # Errors
    /// If that manifest is wrong.
    pub fn of_script(files: Arc<dyn Files>, script: GamePath) -> Result<Self, StartError> {
        let manifest = match files.read(&Manifest::FILE.parse()?) {
            Err(floptle_fs::Error::NotFound { .. }) => titled(&script),
            text => Manifest::parse(&text?)?,
        };
        Ok(Self { manifest, files, opening: Opening::Script(script) })
    }

    /// One model, framed by the camera and playing its first clip.
    pub fn of_model(files: Arc<dyn Files>, model: GamePath) -> Self {
        Self { manifest: titled(&model), files, opening: Opening::Model(model) }
    }
}

fn titled(file: &GamePath) -> Manifest {
    Manifest { title: file.to_string(), ..Manifest::default() }
}
