//! The assets that a game has asked for, and those that it has been told of.

mod job;
mod kind;
mod loader;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use floptle_fs::{Files, GamePath};
use floptle_luau::{Code, Location};
use floptle_render::{Font, Model, Picture};

use crate::Game;
pub use job::AssetJob;
pub use kind::FileKind;
pub(crate) use loader::{Loaded, Loader};

/// A file, decoded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Asset {
    /// From glTF.
    Model(Arc<Model>),
    /// From PNG or JPEG.
    Picture(Arc<Picture>),
    /// From Ogg Vorbis, WAV or MP3.
    Sound(floptle_audio::Sound),
    /// From TTF or OTF.
    Font(Font),
    /// The text of a WGSL file.
    Shader(Arc<str>),
    /// Any other file, as it is.
    Data(Arc<Vec<u8>>),
}

/// Why a file did not become an [`Asset`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AssetError {
    /// It could not be read.
    #[error(transparent)]
    Files(#[from] floptle_fs::Error),
    /// It is not what its name says.
    #[error("{path}: {cause}")]
    Damaged {
        /// The file.
        path: GamePath,
        /// What its decoder said.
        cause: String,
    },
}

impl AssetError {
    fn damaged(path: &GamePath, cause: impl std::fmt::Display) -> Self {
        Self::Damaged { path: path.clone(), cause: cause.to_string() }
    }
}

/// A load that has ended.
pub(crate) struct Arrival {
    pub(crate) path: GamePath,
    pub(crate) asked_at: Location,
    pub(crate) asset: Result<Asset, String>,
}

/// Every asset that has been asked for. One path is loaded once.
#[derive(Clone)]
pub(crate) struct Assets {
    pub(crate) files: Arc<dyn Files>,
    is_export: bool,
    /// Where each file that is on its way was asked for.
    awaited: BTreeMap<GamePath, Location>,
    // These three seldom change, and so are shared with snapshots.
    settled: Rc<BTreeMap<GamePath, Result<Asset, String>>>,
    /// Those that the present scene has asked for.
    wanted: Rc<BTreeSet<GamePath>>,
    /// Whether each script that `require` has looked for in the present scene is there.
    scripts: Rc<BTreeMap<GamePath, bool>>,
    /// How many loads have ended since there were last none.
    ended: usize,
}

impl Assets {
    pub(crate) fn new(game: &Game) -> Self {
        let (files, is_export) = (Arc::clone(&game.files), game.is_export);
        let (awaited, settled, wanted, scripts, ended) = Default::default();
        Self { files, is_export, awaited, settled, wanted, scripts, ended }
    }

    pub(crate) fn script(&self, path: &GamePath) -> Result<Code, floptle_fs::Error> {
        self.files.read(path).map(if self.is_export { Code::Bytecode } else { Code::Source })
    }

    pub(crate) fn has_script(&mut self, path: &GamePath) -> bool {
        if !self.scripts.contains_key(path) {
            Rc::make_mut(&mut self.scripts).insert(path.clone(), self.files.open(path).is_ok());
        }
        self.scripts[path]
    }

    /// Every asset that has arrived whole.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Asset> {
        self.settled.values().flatten()
    }

    /// The asset or its error, if it has arrived.
    pub(crate) fn outcome(&self, path: &GamePath) -> Option<&Result<Asset, String>> {
        self.settled.get(path)
    }

    pub(crate) fn get(&self, path: &GamePath) -> Option<&Asset> {
        self.outcome(path)?.as_ref().ok()
    }

    /// A picture that has arrived, or a checker in place of one that never will.
    pub(crate) fn picture(&self, path: &GamePath) -> Option<Arc<Picture>> {
        static CHECKER: LazyLock<Arc<Picture>> = LazyLock::new(|| Picture::checker().into());
        Some(Arc::clone(if let Ok(Asset::Picture(picture)) = self.outcome(path)? {
            picture
        } else {
            &CHECKER
        }))
    }

    /// Those of `paths` that have arrived.
    pub(crate) fn fonts(&self, paths: &[GamePath]) -> Vec<Font> {
        let font = |path| {
            if let Some(Asset::Font(font)) = self.get(path) { Some(font.clone()) } else { None }
        };
        paths.iter().filter_map(font).collect()
    }

    /// Says that the present scene uses `path`, and gives whether it has been asked for before.
    pub(crate) fn keep(&mut self, path: &GamePath) -> bool {
        if !self.wanted.contains(path) {
            Rc::make_mut(&mut self.wanted).insert(path.clone());
        }
        self.settled.contains_key(path) || self.awaited.contains_key(path)
    }

    /// Sees that `path` has arrived or is on its way.
    pub(crate) fn request(&mut self, path: &GamePath, asked_at: &Location) {
        if !self.keep(path) {
            self.awaited.insert(path.clone(), asked_at.clone());
        }
    }

    /// Reads `path` again if it is in use, keeping the old asset until the new one arrives.
    pub(crate) fn refresh(&mut self, path: &GamePath) -> bool {
        self.settled
            .contains_key(path)
            .then(|| self.awaited.insert(path.clone(), Location::default()))
            .is_some()
    }

    /// From now on, [`Self::sweep`] keeps only what is asked for again, and what failed is tried again.
    pub(crate) fn begin_scene(&mut self) {
        (self.wanted, self.scripts) = Default::default();
        Rc::make_mut(&mut self.settled).retain(|_, asset| asset.is_ok());
    }

    pub(crate) fn sweep(&mut self) {
        Rc::make_mut(&mut self.settled).retain(|path, _| self.wanted.contains(path));
    }

    /// Whether the game is waiting to be told of any load.
    pub(crate) fn is_expecting(&self) -> bool {
        !self.awaited.is_empty()
    }

    /// How much of the present batch of loads is done, by the whole files that the game has been
    /// told of, which a replay can repeat.
    pub(crate) fn known_progress(&self) -> f32 {
        self.share(0.0)
    }

    fn share(&self, partial: f32) -> f32 {
        let all = (self.ended + self.awaited.len()) as f32;
        if self.awaited.is_empty() { 1.0 } else { (self.ended as f32 + partial) / all }
    }

    /// Tells the game of loads that have ended.
    pub(crate) fn receive(&mut self, loaded: &[Loaded]) -> Vec<Arrival> {
        let mut arrivals = Vec::new();
        for (path, asset) in loaded.iter().cloned() {
            let asked_at = self.awaited.remove(&path).unwrap_or_default();
            Rc::make_mut(&mut self.settled).insert(path.clone(), asset.clone());
            arrivals.push(Arrival { path, asked_at, asset });
        }
        self.ended = if self.awaited.is_empty() { 0 } else { self.ended + arrivals.len() };
        arrivals
    }
}
