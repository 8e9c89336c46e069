//! A game's files as they were at some tick.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use floptle_fs::{Error, Files, GamePath, OpenFile};
use floptle_player::FileKind;

/// Each script's text.
pub(super) type Sources = BTreeMap<GamePath, Arc<[u8]>>;

/// A script that is first loaded in a replayed tick has to be the one of that time.
pub(super) struct Versions(Mutex<Inner>);

pub(super) struct Inner {
    pub(super) files: Arc<dyn Files>,
    pub(super) sources: Sources,
    /// Every file that the game has asked for.
    pub(super) asked: BTreeSet<GamePath>,
}

impl Versions {
    pub(super) fn new(files: Arc<dyn Files>) -> Arc<Self> {
        let scripts = files
            .list()
            .unwrap_or_default()
            .into_iter()
            .filter(|it| FileKind::of(it) == FileKind::Script);
        let sources = scripts
            .filter_map(|path| files.read(&path).ok().map(|text| (path, text.into())))
            .collect();
        Arc::new(Self(Mutex::new(Inner { files, sources, asked: BTreeSet::new() })))
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Inner> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for Versions {
    fn open(&self, path: &GamePath) -> Result<OpenFile, Error> {
        let mut inner = self.lock();
        inner.asked.insert(path.clone());
        match inner.sources.get(path) {
            Some(text) => OpenFile::new(path, text.len() as u64, Cursor::new(Arc::clone(text))),
            None => inner.files.open(path),
        }
    }

    fn list(&self) -> Result<Vec<GamePath>, Error> {
        self.lock().files.list()
    }
}
