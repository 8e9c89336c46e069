use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use tempfile::NamedTempFile;

use crate::{Error, Store, StoreKey};

/// Keeps a key such as `con` from being a name that Windows reserves.
const PREFIX: &str = "v-";
const DRAFT_PREFIX: &str = ".tmp";

/// A [`Store`] with a file for each value. Killing the program mid-write loses no earlier value.
///
/// Each write waits for the disk. A [`JournaledStore`](super::JournaledStore) does not.
#[derive(Clone, Debug)]
pub struct DiskStore {
    folder: PathBuf,
}

impl DiskStore {
    /// Keeps values in `folder`, which is made at the first write. The drafts that a killed program
    /// left there are removed.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let store = Self { folder: folder.into() };
        // They only take room, and the next start tries again.
        drop(store.remove_dead_drafts());
        store
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Waits until no other thread or program is at the folder. Dropping the result ends the turn.
    pub(super) fn take_turn(&self) -> io::Result<File> {
        // Windows cannot lock a folder.
        let lock = match cfg!(windows) {
            true => File::options()
                .append(true)
                .read(true)
                .create(true)
                .open(self.folder.join("lock"))?,
            false => File::open(&self.folder)?,
        };
        // Some network drives have no locks, and one program at a time needs none.
        drop(lock.lock());
        Ok(lock)
    }

    /// A draft is locked for as long as its writer lives.
    fn remove_dead_drafts(&self) -> io::Result<()> {
        let _turn = self.take_turn()?;
        for entry in fs::read_dir(&self.folder)?.flatten() {
            let is_draft = entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX);
            if is_draft && File::open(entry.path()).is_ok_and(|draft| draft.try_lock().is_ok()) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }

    /// Puts `value` on the disk, under no key yet.
    pub(super) fn draft(&self, value: &[u8]) -> io::Result<NamedTempFile> {
        fs::create_dir_all(&self.folder)?;
        let turn = self.take_turn()?;
        // Its own errors would spell out the folder a second time.
        let draft = NamedTempFile::with_prefix_in(DRAFT_PREFIX, &self.folder);
        let draft = draft.map_err(|error| error.kind())?;
        drop(draft.as_file().lock());
        drop(turn);
        draft.as_file().write_all(value)?;
        // Otherwise a power cut could keep the rename and lose the bytes.
        draft.as_file().sync_all()?;
        Ok(draft)
    }

    /// Makes `draft` the value of `key`, or with none removes the value.
    pub(super) fn commit(&self, key: &StoreKey, draft: Option<NamedTempFile>) -> io::Result<()> {
        let file = self.file(key);
        let Some(draft) = draft else { return unless_missing(fs::remove_file(file)).map(drop) };
        // Only in its full form may a path on Windows pass 260 characters.
        // Some virtual drives have no such form.
        let folder = self.folder.canonicalize().unwrap_or_else(|_| self.folder.clone());
        draft.persist(folder.join(file.file_name().unwrap_or_default()))?;
        Ok(())
    }

    /// Capitals are escaped too, since many disks ignore letter case.
    fn file(&self, key: &StoreKey) -> PathBuf {
        let mut name = String::from(PREFIX);
        for byte in key.as_str().bytes() {
            match byte {
                b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' => name.push(byte.into()),
                _ => name.push_str(percent_encoding::percent_encode_byte(byte)),
            }
        }
        self.folder.join(name)
    }
}

pub(super) fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

impl Store for DiskStore {
    fn get(&self, key: &StoreKey) -> Result<Option<Vec<u8>>, Error> {
        let file = self.file(key);
        unless_missing(fs::read(&file)).map_err(Error::io(file.display()))
    }

    fn set(&mut self, key: &StoreKey, value: &[u8]) -> Result<(), Error> {
        let written = self.draft(value).and_then(|draft| self.commit(key, Some(draft)));
        written.map_err(Error::io(self.file(key).display()))
    }

    fn remove(&mut self, key: &StoreKey) -> Result<(), Error> {
        self.commit(key, None).map_err(Error::io(self.file(key).display()))
    }

    fn keys(&self) -> Result<Vec<StoreKey>, Error> {
        let list = || {
            let mut keys = Vec::new();
            for entry in unless_missing(fs::read_dir(&self.folder))?.into_iter().flatten() {
                let entry = entry?;
                let key = key_of(&entry.file_name().to_string_lossy());
                keys.extend(key.filter(|key| self.file(key) == entry.path()));
            }
            keys.sort();
            Ok(keys)
        };
        list().map_err(Error::io(self.folder.display()))
    }
}

fn key_of(file_name: &str) -> Option<StoreKey> {
    percent_decode_str(file_name.strip_prefix(PREFIX)?).decode_utf8().ok()?.parse().ok()
}
