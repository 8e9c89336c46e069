//! The folder that an export goes into, and how one export replaces another.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use floptle_fs::GamePath;

use super::Record;

/// New files wait here, on the same disk, until all of them are written.
const DRAFT: &str = ".floptle-draft";

/// The one file whose name says nothing of its content. Moving it in switches exports.
pub(super) const ENTRY: &str = "index.html";

/// A folder that is empty or holds an earlier export. Dropping it leaves that as it was.
pub(super) struct Destination {
    folder: PathBuf,
    is_new: bool,
    earlier: Option<Record>,
    written: BTreeSet<GamePath>,
}

impl Destination {
    pub(super) fn claim(folder: &Path) -> Result<Self> {
        let shown = folder.display();
        let earlier = Record::find(folder)?;
        let is_new = !folder.exists();
        if earlier.is_none() && !is_new {
            let mut entries =
                fs::read_dir(folder).with_context(|| format!("cannot use {shown}"))?;
            ensure!(
                entries.all(|entry| entry.is_ok_and(|entry| entry.file_name() == DRAFT)),
                "{shown} is neither empty nor an earlier export, so nothing was written; give \
                 --out a new or empty folder"
            );
        }
        let draft = folder.join(DRAFT);
        // An export that was killed leaves its draft behind.
        let cleared = if draft.exists() { fs::remove_dir_all(&draft) } else { Ok(()) };
        cleared
            .and_then(|()| fs::create_dir_all(&draft))
            .with_context(|| format!("cannot write to {shown}"))?;
        Ok(Self { folder: folder.into(), is_new, earlier, written: BTreeSet::new() })
    }

    /// Where to write a file whose name is not known yet, for [`Self::adopt`].
    pub(super) fn scratch_file(&self) -> PathBuf {
        self.folder.join(DRAFT).join(".scratch")
    }

    /// Gives the scratch file its name.
    pub(super) fn adopt(&mut self, name: &str) -> Result<()> {
        Ok(move_file(&self.scratch_file(), &self.draft_of(name)?)?)
    }

    pub(super) fn write(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        fs::write(self.scratch_file(), bytes)
            .with_context(|| format!("cannot write {name} in {}", self.folder.display()))?;
        self.adopt(name)
    }

    fn draft_of(&mut self, name: &str) -> Result<PathBuf> {
        self.written.insert(name.parse()?);
        Ok(self.folder.join(DRAFT).join(name))
    }

    /// Puts the new export in place of the old. Stopped at any point, the folder holds one of them
    /// whole, and a record of every file that either wrote.
    pub(super) fn commit(self, bundle: &GamePath) -> Result<()> {
        let old = self.earlier.as_ref().map(|record| record.files.clone()).unwrap_or_default();
        for name in self.written.difference(&old) {
            let file = self.folder.join(name.as_str());
            ensure!(
                file.symlink_metadata().is_err(),
                "{} is not from an export, and would be overwritten; move it away",
                file.display()
            );
        }
        let both: BTreeSet<_> = self.written.union(&old).cloned().collect();
        for name in &both {
            self.ensure_no_link_above(name)?;
        }

        self.record(self.earlier.as_ref().map_or(bundle, |earlier| &earlier.bundle), &both)?;
        let names = self.written.iter().map(GamePath::as_str);
        for name in names.filter(|&name| name != ENTRY).chain([ENTRY]) {
            move_file(&self.folder.join(DRAFT).join(name), &self.folder.join(name))
                .with_context(|| format!("cannot replace {name} in {}", self.folder.display()))?;
        }
        self.record(bundle, &both)?;
        for name in old.difference(&self.written) {
            self.remove(name)?;
        }
        self.record(bundle, &self.written)
    }

    /// Through a link, writing or deleting would reach outside the folder.
    fn ensure_no_link_above(&self, name: &GamePath) -> Result<()> {
        let file = self.folder.join(name.as_str());
        let mut folders = file.ancestors().skip(1).take(name.as_str().matches('/').count());
        match folders.find(|folder| folder.is_symlink()) {
            Some(link) => anyhow::bail!("{} is a link; remove it and export again", link.display()),
            None => Ok(()),
        }
    }

    fn record(&self, bundle: &GamePath, files: &BTreeSet<GamePath>) -> Result<()> {
        let record = Record { bundle: bundle.clone(), files: files.clone() };
        fs::write(self.scratch_file(), record.to_json())
            .and_then(|()| fs::rename(self.scratch_file(), self.folder.join(Record::FILE)))
            .with_context(|| format!("cannot write to {}", self.folder.display()))
    }

    fn remove(&self, name: &GamePath) -> Result<()> {
        let file = self.folder.join(name.as_str());
        match fs::remove_file(&file) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                return Err(error).with_context(|| format!("cannot delete {}", file.display()));
            }
            _ => {}
        }
        // This fails, as it should, while the folder holds anything else.
        drop(file.parent().map(fs::remove_dir));
        Ok(())
    }
}

impl Drop for Destination {
    fn drop(&mut self) {
        drop(fs::remove_dir_all(self.folder.join(DRAFT)));
        if self.is_new {
            drop(fs::remove_dir(&self.folder));
        }
    }
}

fn move_file(from: &Path, to: &Path) -> std::io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::rename(from, to)
}
