use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Cursor, Read};
use std::sync::Arc;

use crate::{CaseIndex, Error, GamePath};

/// The largest file that a game may hold, in bytes.
pub const MAX_FILE_SIZE: u64 = 1 << 30;

/// A game's files, read-only.
pub trait Files: Send + Sync {
    /// Opens a file, to be read a piece at a time.
    ///
    /// # Errors
    /// If there is no such file. A name in the wrong letter case is [`Error::WrongCase`].
    fn open(&self, path: &GamePath) -> Result<OpenFile, Error>;

    /// Every file, sorted by name.
    ///
    /// # Errors
    /// If a folder cannot be read, or holds a name or a link that [`open`](Self::open) refuses.
    fn list(&self) -> Result<Vec<GamePath>, Error>;

    /// Asks for a file that may still have to be downloaded, and says whether the wait is over.
    /// Once it is, [`open`](Self::open) gives the file, or the reason why it will not come.
    /// Ask before each reading, since a page does not keep all of its downloads in memory.
    fn fetch(&self, _path: &GamePath) -> bool {
        true
    }

    /// Reads a whole file.
    ///
    /// # Errors
    /// As for [`open`](Self::open), or if reading fails.
    fn read(&self, path: &GamePath) -> Result<Vec<u8>, Error> {
        let mut file = self.open(path)?;
        let mut bytes = Vec::new();
        file.read_piece(&mut bytes, u64::MAX)?;
        Ok(bytes)
    }
}

/// A file of known size, being read.
pub struct OpenFile {
    path: GamePath,
    size: u64,
    reader: Box<dyn Read + Send>,
}

impl OpenFile {
    /// Wraps a `reader` that will give `size` bytes.
    ///
    /// # Errors
    /// If `size` is over [`MAX_FILE_SIZE`].
    pub fn new(
        path: &GamePath,
        size: u64,
        reader: impl Read + Send + 'static,
    ) -> Result<Self, Error> {
        if size > MAX_FILE_SIZE {
            return Err(Error::TooLarge { path: path.clone(), size });
        }
        Ok(Self { path: path.clone(), size, reader: Box::new(reader) })
    }

    /// The whole file's size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Adds up to `limit` more bytes to `bytes`, and returns whether the file has ended.
    ///
    /// # Errors
    /// If reading fails, or there is no memory for the file.
    pub fn read_piece(&mut self, bytes: &mut Vec<u8>, limit: u64) -> Result<bool, Error> {
        let mut read = || {
            // One exact allocation: growing by doubling would leave holes in a page's heap.
            bytes.try_reserve_exact((self.size as usize).saturating_sub(bytes.len()))?;
            Ok::<_, io::Error>(
                (self.reader.by_ref().take(limit).read_to_end(bytes)? as u64) < limit,
            )
        };
        read().map_err(Error::io(&self.path))
    }
}

impl Read for OpenFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer)
    }
}

impl fmt::Debug for OpenFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "OpenFile({:?}, {} bytes)", self.path, self.size)
    }
}

/// Files held in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles {
    files: BTreeMap<GamePath, Arc<[u8]>>,
    cases: CaseIndex,
}

impl MemoryFiles {
    /// No files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds or replaces a file.
    ///
    /// # Errors
    /// If `path` is not a [`GamePath`].
    pub fn with_file(mut self, path: &str, bytes: impl AsRef<[u8]>) -> Result<Self, Error> {
        self.files.insert(path.parse()?, bytes.as_ref().into());
        Ok(Self { cases: CaseIndex::default(), ..self })
    }
}

impl Files for MemoryFiles {
    fn open(&self, path: &GamePath) -> Result<OpenFile, Error> {
        if !self.files.contains_key(path) {
            self.cases.find(path, &mut self.files.keys())?;
        }
        let bytes = &self.files[path];
        OpenFile::new(path, bytes.len() as u64, Cursor::new(Arc::clone(bytes)))
    }

    fn list(&self) -> Result<Vec<GamePath>, Error> {
        Ok(self.files.keys().cloned().collect())
    }
}
