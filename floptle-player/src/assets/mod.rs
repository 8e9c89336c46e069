//! Files become assets, off the frame's path.

mod job;
mod kind;

use std::collections::BTreeMap;
use std::sync::Arc;

use floptle_fs::{Files, GamePath, Spawn, Status, Task};
use floptle_luau::Location;
use floptle_render::{Model, Picture};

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
    task: Task<Outcome>,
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
    loads: BTreeMap<GamePath, Load>,
    settled: BTreeMap<GamePath, Result<Asset, String>>,
    /// How many loads have ended since there were last none.
    ended: usize,
}

impl Assets {
    pub(crate) fn new(files: Arc<dyn Files>, spawn: Box<dyn Spawn>) -> Self {
        Self { files, spawn, loads: BTreeMap::new(), settled: BTreeMap::new(), ended: 0 }
    }

    /// The asset or its error. If it has not arrived, this sees that it is on its way.
    pub(crate) fn request(
        &mut self,
        path: &GamePath,
        asked_at: impl FnOnce() -> Location,
    ) -> Option<&Result<Asset, String>> {
        if !self.settled.contains_key(path) && !self.loads.contains_key(path) {
            let job = AssetJob::new(Arc::clone(&self.files), path.clone());
            let task = Task::start(&mut *self.spawn, job);
            let load = Load { task, progress: 0.0, outcome: None, asked_at: asked_at() };
            self.loads.insert(path.clone(), load);
        }
        self.settled.get(path)
    }

    /// Lends the loads this thread, and notes which have ended.
    pub(crate) fn work(&mut self, has_time: &mut dyn FnMut() -> bool) {
        self.spawn.lend_time(has_time);
        for (path, load) in self.loads.iter_mut().filter(|(_, load)| load.outcome.is_none()) {
            (load.progress, load.outcome) = match load.task.poll() {
                Status::Running(progress) => (progress, None),
                Status::Done(outcome) => (1.0, Some(outcome)),
                Status::Lost => (1.0, Some(Err(AssetError::damaged(path, "its loader crashed")))),
            };
        }
    }

    /// Whether any load has yet to end.
    pub(crate) fn is_working(&self) -> bool {
        self.loads.values().any(|load| load.outcome.is_none())
    }

    /// Whether the game is waiting to be told of any load.
    pub(crate) fn is_expecting(&self) -> bool {
        !self.loads.is_empty()
    }

    /// How much of the present batch of loads is done, from 0 to 1.
    pub(crate) fn progress(&self) -> f32 {
        let done: f32 = self.loads.values().map(|load| load.progress).sum();
        let all = (self.ended + self.loads.len()) as f32;
        if self.loads.is_empty() { 1.0 } else { (self.ended as f32 + done) / all }
    }

    /// Makes the loads that have ended known, in order of path.
    pub(crate) fn take_arrivals(&mut self) -> Vec<Arrival> {
        let ended = self.loads.extract_if(.., |_, load| load.outcome.is_some());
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
