//! Notices when the files that a game uses change.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use floptle_fs::{Error, Files, FolderFiles, GamePath, OpenFile};
use floptle_player::{FileKind, Game, Manifest};

use crate::command::project::Selection;

const PERIOD: Duration = Duration::from_millis(200);

/// A file's time and size, if it is there.
type Stamp = Option<(SystemTime, u64)>;

/// A game's files, which note each that is asked for. Only those and the scripts are watched, so
/// a log or a recording in the project's folder starts nothing again.
struct Watched {
    files: Arc<dyn Files>,
    disk: FolderFiles,
    /// As the game last saw each.
    stamps: Mutex<BTreeMap<GamePath, Stamp>>,
}

/// Gives the files of `game` under `root` that have changed, once they have then been still for a
/// moment, since an editor may write one in several steps.
pub(super) fn changes(
    root: &Path,
    game: &mut Game,
    selection: Option<Arc<Selection>>,
) -> Result<Receiver<Vec<GamePath>>, Error> {
    let (files, disk) = (Arc::clone(&game.files), FolderFiles::new(root)?);
    let watched = Arc::new(Watched { files, disk, stamps: Mutex::default() });
    watched.note(&Manifest::FILE.parse()?);
    game.files = watched.clone();
    let (sender, receiver) = channel();
    std::thread::spawn(move || watched.follow(selection.as_deref(), &sender));
    Ok(receiver)
}

impl Watched {
    fn stamps(&self) -> MutexGuard<'_, BTreeMap<GamePath, Stamp>> {
        self.stamps.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn stamp(&self, path: &GamePath) -> Stamp {
        let about = self.disk.locate(path).ok()?.metadata().ok()?;
        Some((about.modified().ok()?, about.len()))
    }

    fn note(&self, path: &GamePath) {
        self.stamps().entry(path.clone()).or_insert_with(|| self.stamp(path));
    }

    fn follow(&self, selection: Option<&Selection>, sender: &Sender<Vec<GamePath>>) {
        let paths = self.files.list().unwrap_or_default();
        paths.iter().filter(|it| FileKind::of(it) == FileKind::Script).for_each(|it| self.note(it));
        let mut last = Vec::new();
        loop {
            std::thread::sleep(PERIOD);
            let seen = self.stamps().clone();
            let differs = |(path, old)| {
                Some(self.stamp(&path)).filter(|new| *new != old).map(|new| (path, new))
            };
            let now: Vec<(GamePath, Stamp)> = seen.into_iter().filter_map(differs).collect();
            if now == last && !now.is_empty() {
                self.stamps().extend(now.iter().cloned());
                selection.inspect(|selection| selection.refresh());
                let present = now.iter().filter(|(_, stamp)| stamp.is_some());
                if sender.send(present.map(|(path, _)| path.clone()).collect()).is_err() {
                    return;
                }
            }
            last = now;
        }
    }
}

impl Files for Watched {
    fn open(&self, path: &GamePath) -> Result<OpenFile, Error> {
        self.note(path);
        self.files.open(path)
    }

    fn list(&self) -> Result<Vec<GamePath>, Error> {
        self.files.list()
    }
}
