//! Files become assets, off the frame's path.

mod job;
mod kind;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use floptle_fs::{Files, GamePath, Spawn, Status, Task};
use floptle_luau::{Code, Location};
use floptle_render::{Font, Model, Picture};

use crate::Game;
pub use job::AssetJob;
pub use kind::FileKind;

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

type Outcome = Result<Asset, AssetError>;

struct Load {
    /// None while its file is being downloaded.
    task: Option<Task<Outcome>>,
    progress: f32,
    /// Held here until the game is told, which happens only between ticks.
    outcome: Option<Outcome>,
    asked_at: Location,
}

/// A load that has ended.
pub(crate) struct Arrival {
    pub(crate) path: GamePath,
    pub(crate) asked_at: Location,
    pub(crate) asset: Result<Asset, String>,
}

/// Every asset that has been asked for. One path is loaded once.
pub(crate) struct Assets {
    pub(crate) files: Arc<dyn Files>,
    spawn: Box<dyn Spawn>,
    is_export: bool,
    defers_pictures: bool,
    loads: BTreeMap<GamePath, Load>,
    settled: BTreeMap<GamePath, Result<Asset, String>>,
    /// Those that the present scene has asked for.
    wanted: BTreeSet<GamePath>,
    /// Whether each script that `require` has looked for in the present scene is there.
    scripts: BTreeMap<GamePath, bool>,
    /// How many loads have ended since there were last none.
    ended: usize,
}

impl Assets {
    pub(crate) fn new(game: &Game, spawn: Box<dyn Spawn>, is_short_of_memory: bool) -> Self {
        let (files, is_export) = (Arc::clone(&game.files), game.is_export);
        let (loads, settled, wanted, scripts) = Default::default();
        let defers_pictures = is_export && is_short_of_memory;
        Self { files, spawn, is_export, defers_pictures, loads, settled, wanted, scripts, ended: 0 }
    }

    pub(crate) fn script(&self, path: &GamePath) -> Result<Code, floptle_fs::Error> {
        self.files.read(path).map(if self.is_export { Code::Bytecode } else { Code::Source })
    }

    pub(crate) fn has_script(&mut self, path: &GamePath) -> bool {
        *self.scripts.entry(path.clone()).or_insert_with(|| self.files.open(path).is_ok())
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
            self.wanted.insert(path.clone());
        }
        self.settled.contains_key(path) || self.loads.contains_key(path)
    }

    /// Sees that `path` has arrived or is on its way.
    pub(crate) fn request(&mut self, path: &GamePath, asked_at: &Location) {
        if !self.keep(path) {
            self.load(path, asked_at.clone());
        }
    }

    fn load(&mut self, path: &GamePath, asked_at: Location) {
        self.loads
            .insert(path.clone(), Load { task: None, progress: 0.0, outcome: None, asked_at });
    }

    /// Reads `path` again if it is in use, keeping the old asset until the new one arrives.
    pub(crate) fn refresh(&mut self, path: &GamePath) -> bool {
        self.settled.contains_key(path).then(|| self.load(path, Location::default())).is_some()
    }

    /// From now on, [`Self::sweep`] keeps only what is asked for again, and what failed is tried again.
    pub(crate) fn begin_scene(&mut self) {
        self.wanted.clear();
        self.scripts.clear();
        self.settled.retain(|_, asset| asset.is_ok());
    }

    pub(crate) fn sweep(&mut self) {
        self.settled.retain(|path, _| self.wanted.contains(path));
    }

    /// Lends the loads this thread, and notes which have ended.
    pub(crate) fn work(&mut self, has_time: &mut dyn FnMut() -> bool) {
        for (path, load) in self.loads.iter_mut().filter(|(_, load)| load.task.is_none()) {
            load.task = self.files.fetch(path).then(|| {
                let job = AssetJob::new(Arc::clone(&self.files), path.clone());
                Task::start(&mut *self.spawn, job.deferring_pictures(self.defers_pictures))
            });
        }
        self.spawn.lend_time(has_time);
        for (path, load) in self.loads.iter_mut().filter(|(_, load)| load.outcome.is_none()) {
            let Some(task) = &mut load.task else { continue };
            (load.progress, load.outcome) = match task.poll() {
                Status::Running(progress) => (progress, None),
                Status::Done(outcome) => (1.0, Some(outcome)),
                Status::Lost => (1.0, Some(Err(AssetError::damaged(path, "its loader crashed")))),
            };
        }
    }

    /// Whether any load that `matters` has yet to end.
    pub(crate) fn is_working(&self, matters: impl Fn(&GamePath) -> bool) -> bool {
        self.loads.iter().any(|(path, load)| load.outcome.is_none() && matters(path))
    }

    /// Whether all that is left to load is being downloaded.
    #[cfg(all(feature = "web", target_family = "wasm"))]
    pub(crate) fn is_downloading(&self) -> bool {
        self.is_working(|_| true)
            && self.loads.values().all(|load| load.task.is_none() || load.outcome.is_some())
    }

    /// Whether the game is waiting to be told of any load.
    pub(crate) fn is_expecting(&self) -> bool {
        !self.loads.is_empty()
    }

    /// How much of the present batch of loads is done, from 0 to 1.
    pub(crate) fn progress(&self) -> f32 {
        self.share(self.loads.values().map(|load| load.progress).sum())
    }

    /// The same by whole files that the game has been told of, which a replay can repeat.
    pub(crate) fn known_progress(&self) -> f32 {
        self.share(0.0)
    }

    fn share(&self, partial: f32) -> f32 {
        let all = (self.ended + self.loads.len()) as f32;
        if self.loads.is_empty() { 1.0 } else { (self.ended as f32 + partial) / all }
    }

    /// Makes known the loads that have ended and are `due`, in order of path.
    pub(crate) fn take_arrivals(&mut self, due: impl Fn(&GamePath) -> bool) -> Vec<Arrival> {
        let ended = self.loads.extract_if(.., |path, load| load.outcome.is_some() && due(path));
        let arrivals: Vec<Arrival> = ended
            .filter_map(|(path, Load { outcome, asked_at, .. })| {
                Some(Arrival { path, asked_at, asset: outcome?.map_err(|e| e.to_string()) })
            })
            .collect();
        self.settled.extend(arrivals.iter().map(|new| (new.path.clone(), new.asset.clone())));
        self.ended = if self.loads.is_empty() { 0 } else { self.ended + arrivals.len() };
        arrivals
    }
}
