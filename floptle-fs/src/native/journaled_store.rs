use std::cell::RefCell;
use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{fmt, io};

use super::DiskStore;
use super::disk_store::unless_missing;
use super::journal::{self, Changes, Header};
use crate::{Error, Store, StoreKey};

/// The journal that takes changes, and the one before it while that is being merged.
const OPEN: &str = "journal";
const SEALED: &str = "journal-sealed";

/// A game that saves in every tick reaches the disk only this often.
const REST: Duration = Duration::from_millis(200);
/// A disk makes several files last in about the time of one.
const WRITERS: usize = 8;

/// A [`DiskStore`] whose writes do not wait for the disk.
///
/// A write is added to a journal before it returns, so it fails at once if it is going to, and
/// outlives a killed program. A thread merges the journal into the store's files, and dropping this
/// waits for that. Programs that share the folder share the journal, so the last write wins.
pub struct JournaledStore {
    disk: DiskStore,
    merger: Option<(SyncSender<()>, JoinHandle<()>)>,
    /// What the journals held when they were last read, and their headers then.
    unmerged: RefCell<([Option<Header>; 2], Changes)>,
}

impl JournaledStore {
    /// Keeps values in `folder`, which is made at the first write.
    ///
    /// # Errors
    /// If the system will not start a thread.
    pub fn new(folder: impl Into<PathBuf>) -> io::Result<Self> {
        let (disk, (wake, woken)) = (DiskStore::new(folder), sync_channel(1));
        let merged = disk.clone();
        let thread = thread::Builder::new().name("floptle-saves".into());
        let merger = Some((wake, thread.spawn(move || keep_merging(&merged, &woken))?));
        Ok(Self { disk, merger, unmerged: RefCell::default() })
    }

    fn change(&self, key: &StoreKey, value: Option<&[u8]>) -> Result<(), Error> {
        let folder = self.disk.folder();
        let append = || {
            let _turn = match unless_missing(self.disk.take_turn())? {
                Some(turn) => turn,
                None if value.is_none() => return Ok(()),
                None => fs::create_dir_all(folder).and_then(|()| self.disk.take_turn())?,
            };
            let mut options = File::options();
            options.read(true).write(true).create(true).truncate(false);
            // As private as the store's own files, which may hold a sign-in.
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            journal::append(&options.open(folder.join(OPEN))?, key, value)
        };
        let outcome = append().map_err(Error::io(folder.display()));
        if let Some((wake, _)) = &self.merger {
            // If there is no room, the thread has been woken already.
            _ = wake.try_send(());
        }
        outcome
    }

    /// Reads the store while no merge can move a value from the journals to the files.
    fn view<T>(&self, read: impl FnOnce(&Changes) -> Result<T, Error>) -> Result<T, Error> {
        let mut unmerged = self.unmerged.borrow_mut();
        let mut refresh = || {
            let turn = unless_missing(self.disk.take_turn())?;
            let journals = [open(&self.disk, SEALED)?, open(&self.disk, OPEN)?];
            let headers = journals.each_ref().map(|journal| Some(journal.as_ref()?.1));
            if unmerged.0 != headers {
                let mut changes = Changes::new();
                for (file, header) in journals.iter().flatten() {
                    journal::read(file, *header, &mut changes)?;
                }
                *unmerged = (headers, changes);
            }
            Ok(turn)
        };
        let _turn = refresh().map_err(Error::io(self.disk.folder().display()))?;
        read(&unmerged.1)
    }
}

impl Store for JournaledStore {
    fn get(&self, key: &StoreKey) -> Result<Option<Vec<u8>>, Error> {
        self.view(|changes| changes.get(key).cloned().map_or_else(|| self.disk.get(key), Ok))
    }

    fn set(&mut self, key: &StoreKey, value: &[u8]) -> Result<(), Error> {
        self.change(key, Some(value))
    }

    fn remove(&mut self, key: &StoreKey) -> Result<(), Error> {
        self.change(key, None)
    }

    fn keys(&self) -> Result<Vec<StoreKey>, Error> {
        self.view(|changes| {
            let mut keys = self.disk.keys()?;
            keys.retain(|key| !changes.contains_key(key));
            keys.extend(changes.iter().filter(|it| it.1.is_some()).map(|it| it.0.clone()));
            keys.sort();
            Ok(keys)
        })
    }
}

impl Drop for JournaledStore {
    fn drop(&mut self) {
        if let Some((wake, thread)) = self.merger.take() {
            drop(wake);
            thread.thread().unpark();
            drop(thread.join());
        }
    }
}

impl fmt::Debug for JournaledStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JournaledStore").field("disk", &self.disk).finish_non_exhaustive()
    }
}

fn open(disk: &DiskStore, name: &str) -> io::Result<Option<(File, Header)>> {
    let Some(file) = unless_missing(File::open(disk.folder().join(name)))? else { return Ok(None) };
    Ok(Header::read(&file)?.map(|header| (file, header)))
}

fn keep_merging(disk: &DiskStore, woken: &Receiver<()>) {
    loop {
        // The first may find a journal that a killed program had sealed. If a merge fails, its
        // journal stays, and is read and tried again.
        drop(merge(disk).and_then(|()| merge(disk)));
        if woken.recv().is_err() {
            return;
        }
        thread::park_timeout(REST);
    }
}

/// Moves the oldest journal's changes to the store's files.
fn merge(disk: &DiskStore) -> io::Result<()> {
    let sealed = disk.folder().join(SEALED);
    let turn = disk.take_turn()?;
    if open(disk, SEALED)?.is_none() {
        unless_missing(fs::remove_file(&sealed))?;
        // A later release's journal is an error here, and so is left where it is.
        open(disk, OPEN)?;
        unless_missing(fs::rename(disk.folder().join(OPEN), &sealed))?;
    }
    let Some((file, header)) = open(disk, SEALED)? else { return Ok(()) };
    drop(turn);
    let mut changes = Changes::new();
    journal::read(&file, header, &mut changes)?;
    drop(file);

    // Another program may finish this journal first, and go on to later values.
    let while_sealed = |work: &mut dyn FnMut() -> io::Result<()>| {
        let _turn = disk.take_turn()?;
        let is_sealed = open(disk, SEALED)?.is_some_and(|journal| journal.1 == header);
        if is_sealed { work() } else { Ok(()) }
    };
    let apply = |(key, value): &(StoreKey, Option<Vec<u8>>)| {
        if disk.get(key).is_ok_and(|stored| stored == *value) {
            return Ok(());
        }
        let mut draft = value.as_ref().map(|value| disk.draft(value)).transpose()?;
        while_sealed(&mut || disk.commit(key, draft.take()))
    };
    let changes = Vec::from_iter(changes);
    thread::scope(|scope| {
        let shares = changes.chunks(changes.len().div_ceil(WRITERS).max(1));
        let start = |share: &'_ [_]| share.iter().try_for_each(apply);
        let writers: io::Result<Vec<_>> = shares
            .map(|share| thread::Builder::new().spawn_scoped(scope, move || start(share)))
            .collect();
        let mut outcomes = writers?.into_iter().map(|writer| writer.join());
        outcomes.try_for_each(|outcome| outcome.unwrap_or(Err(io::ErrorKind::Other.into())))
    })?;
    while_sealed(&mut || fs::remove_file(&sealed))
}
