//! Makes two exports to one folder take turns.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use same_file::Handle;

/// The right to write in a folder, which is made if it is not there. Dropping it takes away its own
/// file, and the folder too if that was made for it and is empty.
pub(crate) struct FolderLock {
    folder: PathBuf,
    is_new: bool,
    _held: Handle,
}

impl FolderLock {
    pub(crate) const FILE: &str = ".floptle-draft.lock";

    pub(super) fn take(folder: &Path) -> io::Result<Self> {
        let path = folder.join(Self::FILE);
        loop {
            let is_new = !folder.exists();
            fs::create_dir_all(folder)?;
            if path.is_symlink() {
                fs::remove_file(&path)?;
            }
            let file = match File::options().create(true).write(true).truncate(false).open(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound && !folder.exists() => continue,
                file => file?,
            };
            // Any other error is of a disk that has no locks, where one export alone still works.
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                eprintln!("Waiting for another export to {}", folder.display());
                file.lock()?;
            }
            // The last holder deletes the file, and a lock on a deleted one keeps nobody out.
            let held = Handle::from_file(file)?;
            match Handle::from_path(&path) {
                Ok(present) if present == held => {
                    return Ok(Self { folder: folder.into(), is_new, _held: held });
                }
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        drop(fs::remove_file(self.folder.join(Self::FILE)));
        if self.is_new {
            drop(fs::remove_dir(&self.folder));
        }
    }
}
