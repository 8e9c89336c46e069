//! Which loader turns each kind of file into an asset.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use floptle_fs::{Files, GamePath, OpenFile, Step};
use floptle_render::Picture;

use super::{Asset, FileKind, built_in};

/// What a loader makes of a file's bytes.
pub enum Load {
    /// The asset, for work that is short.
    Done(Asset),
    /// The rest of the work, in steps that hold up no frame. It is called until it ends or fails.
    Steps(Box<LoadStep>),
}

type LoadStep = dyn FnMut(&mut LoadContext) -> Result<Step<Asset>, String> + Send;
type Begin = dyn Fn(Vec<u8>, &mut LoadContext) -> Result<Load, String> + Send + Sync;

impl std::fmt::Debug for Load {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Load").finish_non_exhaustive()
    }
}

/// A host's own loaders, in front of the built-in one for each [`FileKind`].
#[derive(Clone, Default)]
pub struct Loaders(Vec<(String, FileKind, Arc<Begin>)>);

impl std::fmt::Debug for Loaders {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.0.iter().map(|own| &own.0)).finish()
    }
}

impl Loaders {
    /// Has `loader` load the files that end in `extension`, in any letter case. Scripts may give
    /// them wherever a file of `kind` is wanted, so it should make that kind of [`Asset`]. Its
    /// error is reported after the file's name. It may run on another thread.
    pub fn add(
        &mut self,
        extension: &str,
        kind: FileKind,
        loader: impl Fn(Vec<u8>, &mut LoadContext) -> Result<Load, String> + Send + Sync + 'static,
    ) {
        let extension = extension.trim_start_matches('.').to_ascii_lowercase();
        self.0.insert(0, (extension, kind, Arc::new(loader)));
    }

    fn own(&self, path: &GamePath) -> Option<&(String, FileKind, Arc<Begin>)> {
        self.0.iter().find(|own| path.extension().as_ref() == Some(&own.0))
    }

    pub(crate) fn kind_of(&self, path: &GamePath) -> FileKind {
        self.own(path).map_or_else(|| FileKind::of(path), |own| own.1)
    }

    pub(super) fn begin(&self, bytes: Vec<u8>, context: &mut LoadContext) -> Result<Load, String> {
        match self.own(&context.path) {
            Some((_, _, loader)) => loader(bytes, context),
            None => built_in::loader(FileKind::of(&context.path))(bytes, context),
        }
    }
}

/// The file that is being loaded, and the way to those that it depends on.
pub struct LoadContext {
    pub(super) files: Arc<dyn Files>,
    pub(super) path: GamePath,
    pub(super) defers_pictures: bool,
    pub(super) pictures: SharedPictures,
    /// Each file that has been asked for, whether or not it was there.
    pub(super) dependencies: Vec<GamePath>,
    /// Whether one of those had yet to be fetched, so that the load has to be made again.
    pub(super) lacked_a_file: bool,
}

impl std::fmt::Debug for LoadContext {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LoadContext").field("path", &self.path).finish_non_exhaustive()
    }
}

impl LoadContext {
    /// The file.
    pub fn path(&self) -> &GamePath {
        &self.path
    }

    /// Opens a file that this one names, from its own folder. A change to that loads this again.
    ///
    /// # Errors
    /// If it is outside the game, or cannot be opened.
    pub fn open(&mut self, name: &str) -> Result<OpenFile, floptle_fs::Error> {
        let path = self.depend_on(name)?;
        self.files.open(&path)
    }

    /// The same, read whole.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn read(&mut self, name: &str) -> Result<Vec<u8>, floptle_fs::Error> {
        let path = self.depend_on(name)?;
        self.files.read(&path)
    }

    pub(super) fn depend_on(&mut self, name: &str) -> Result<GamePath, floptle_fs::Error> {
        let path = self.path.sibling(name)?;
        self.lacked_a_file |= !self.files.fetch(&path);
        Ok(self.dependencies.push_mut(path).clone())
    }
}

/// The picture files that models show, each for as long as a model holds it.
#[derive(Clone, Default)]
pub(super) struct SharedPictures(Arc<Mutex<BTreeMap<GamePath, Weak<Picture>>>>);

impl SharedPictures {
    fn all(&self) -> MutexGuard<'_, BTreeMap<GamePath, Weak<Picture>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn get(&self, path: &GamePath) -> Option<Arc<Picture>> {
        self.all().get(path)?.upgrade()
    }

    /// Gives another thread's copy, if that was decoded first.
    pub(super) fn share(&self, path: GamePath, picture: Picture) -> Arc<Picture> {
        let mut all = self.all();
        let shared = all.get(&path).and_then(Weak::upgrade).unwrap_or_else(|| picture.into());
        all.insert(path, Arc::downgrade(&shared));
        shared
    }

    /// A table of its own, which a load that is still running on the old files cannot add to.
    pub(super) fn without(&self, changed: &[GamePath]) -> Self {
        let mut all = self.all().clone();
        all.retain(|path, _| !changed.contains(path));
        Self(Arc::new(Mutex::new(all)))
    }
}
