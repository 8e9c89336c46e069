//! A document's file, and the draft that brings unsaved work back after a crash.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use floptle_fs::GamePath;
use floptle_player::SceneFile;

use super::{Document, Slot};
use crate::workspace::{Workspace, write_atomically};
use crate::{Error, Result};

const DRAFTS: &str = ".floptle/drafts";

#[derive(Debug, Default)]
pub(super) struct Disk {
    /// The file as it was last read or written, if there was one.
    bytes: Option<Vec<u8>>,
    problems: Vec<(u32, String)>,
    /// The serials of the document as that file has it, and as its draft does.
    saved: Option<u64>,
    drafted: Option<u64>,
    /// Whether the file has changed under unsaved work.
    has_clash: bool,
}

impl Disk {
    pub(super) fn follow_renaming(&mut self, old: &str, new: &str) {
        self.bytes =
            self.bytes.take().map(|bytes| Document::renamed(&bytes, old, new).unwrap_or(bytes));
        self.drafted = None;
    }
}

impl Document {
    /// Opens as much of a scene as can be read, with any work that was never saved. A file that is not
    /// there is an empty scene.
    ///
    /// # Errors
    /// If the file is there and cannot be read.
    pub fn open(workspace: &Workspace, path: GamePath) -> Result<Self> {
        let (root, disk) = (workspace.root.clone(), Disk { saved: Some(0), ..Disk::default() });
        let (done, undone, changed) = Default::default();
        let mut document = Self {
            root,
            path,
            slots: BTreeMap::new(),
            counter: 0,
            done,
            undone,
            is_open: false,
            changed,
            disk,
        };
        document.disk.bytes = document.read()?;
        let file = document.disk.bytes.as_deref().map(SceneFile::parse).unwrap_or_default();
        for section in file.sections {
            document.counter += 1;
            document
                .slots
                .insert(Arc::clone(&section.title), Slot { rank: document.counter, section });
        }
        document.disk.problems = file.problems;
        document.touch_all();
        if let Ok(draft) = std::fs::read(document.draft_file("")) {
            document.become_as("Bring back unsaved work", &SceneFile::parse(&draft));
            let base = std::fs::read(document.draft_file(".base")).ok();
            document.disk.has_clash = document.is_unsaved() && base != document.disk.bytes;
            document.disk.drafted = Some(document.serial());
            if !document.is_unsaved() {
                document.discard_draft();
            }
        }
        Ok(document)
    }

    fn file(&self) -> PathBuf {
        self.root.join(self.path.as_str())
    }

    fn draft_file(&self, ending: &str) -> PathBuf {
        self.root.join(DRAFTS).join(format!("{}{ending}", self.path))
    }

    fn read(&self) -> Result<Option<Vec<u8>>> {
        match std::fs::read(self.file()) {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(None),
            read => {
                read.map(Some).map_err(|cause| Error(format!("cannot read {}: {cause}", self.path)))
            }
        }
    }

    /// As one step.
    fn become_as(&mut self, label: &str, file: &SceneFile) {
        self.seal();
        let wanted = BTreeSet::from_iter(file.sections.iter().map(|it| &it.title));
        let gone =
            Vec::from_iter(self.slots.keys().filter(|title| !wanted.contains(title)).cloned());
        gone.iter().for_each(|title| self.put(label, title, None));
        for section in
            file.sections.iter().filter(|it| !it.title.is_empty() || !it.entries.is_empty())
        {
            self.put(label, &section.title, Some(Arc::clone(section)));
        }
        // The file's order and its lines, which are no change to any node.
        for section in &file.sections {
            self.counter += 1;
            self.slots.insert(
                Arc::clone(&section.title),
                Slot { rank: self.counter, section: Arc::clone(section) },
            );
        }
        self.seal();
    }

    /// Whether it differs from what was last opened or saved.
    pub fn is_unsaved(&self) -> bool {
        self.disk.saved != Some(self.serial())
    }

    /// Each line of its file that could not be read, and why. Until they are mended it is not saved over.
    pub fn problems(&self) -> &[(u32, String)] {
        &self.disk.problems
    }

    /// Whether its file has changed under unsaved work, so that someone has to [choose](Self::settle_clash).
    pub fn has_clash(&self) -> bool {
        self.disk.has_clash
    }

    /// Takes up a change that was made to the file outside, unless that clashes.
    ///
    /// # Errors
    /// If the file cannot be read.
    pub fn follow_file(&mut self) -> Result<()> {
        match self.read()? {
            now if now == self.disk.bytes => {}
            // Saving makes it again.
            None => (self.disk.bytes, self.disk.saved) = (None, None),
            Some(_) if self.is_unsaved() => self.disk.has_clash = true,
            Some(_) => self.settle_clash(false)?,
        }
        Ok(())
    }

    /// Keeps the unsaved work, to be saved over the file, or else takes the file's, which can be undone.
    ///
    /// # Errors
    /// If the file cannot be read.
    pub fn settle_clash(&mut self, keeps_own: bool) -> Result<()> {
        let bytes = self.read()?;
        let file = bytes.as_deref().map(SceneFile::parse).unwrap_or_default();
        if !keeps_own {
            self.become_as("Take the file's changes", &file);
            self.discard_draft();
        }
        let (problems, saved) =
            if keeps_own { (Vec::new(), None) } else { (file.problems, Some(self.serial())) };
        self.disk = Disk { bytes, problems, saved, drafted: None, has_clash: false };
        Ok(())
    }

    /// Writes the file, whole or not at all.
    ///
    /// # Errors
    /// If that would lose lines that could not be read or changes from outside, or the disk refuses.
    pub fn save(&mut self) -> Result<()> {
        self.follow_file()?;
        if self.has_clash() {
            return Err(Error(format!(
                "{} has changed outside the editor, so it was not saved",
                self.path
            )));
        } else if let Some((line, why)) = self.problems().first() {
            return Err(Error(format!(
                "{}:{line}: {why}. It was not saved, since that line would be lost.",
                self.path
            )));
        }
        self.seal();
        if self.is_unsaved() || self.disk.bytes.is_none() {
            let is_crlf = self
                .disk
                .bytes
                .as_ref()
                .is_some_and(|old| old.windows(2).take(4096).any(|it| it == b"\r\n"));
            let text = if is_crlf { self.text().replace('\n', "\r\n") } else { self.text() };
            write_atomically(&self.file(), text.as_bytes())?;
            self.disk =
                Disk { bytes: Some(text.into()), saved: Some(self.serial()), ..Disk::default() };
        }
        self.discard_draft();
        Ok(())
    }

    pub(crate) fn needs_draft(&self) -> bool {
        self.disk.drafted.map_or(self.is_unsaved(), |serial| serial != self.serial())
    }

    /// Keeps the unsaved work where [`Self::open`] finds it, with the file that it started from.
    ///
    /// # Errors
    /// If the disk refuses.
    pub fn write_draft(&mut self) -> Result<()> {
        if !self.is_unsaved() {
            self.discard_draft();
            return Ok(());
        }
        if self.disk.drafted.replace(self.serial()).is_none() {
            write_atomically(&self.root.join(DRAFTS).join(".gitignore"), b"*\n")?;
            match &self.disk.bytes {
                Some(base) => write_atomically(&self.draft_file(".base"), base)?,
                None => drop(std::fs::remove_file(self.draft_file(".base"))),
            }
        }
        write_atomically(&self.draft_file(""), self.text().as_bytes())
    }

    pub(crate) fn discard_draft(&mut self) {
        ["", ".base"]
            .into_iter()
            .for_each(|ending| drop(std::fs::remove_file(self.draft_file(ending))));
        self.disk.drafted = None;
    }

    /// A scene's text with a file's new name for its old, unless it has no mention of that. It need not be whole.
    pub(crate) fn renamed(bytes: &[u8], old: &str, new: &str) -> Option<Vec<u8>> {
        let [old, new] = [old, new].map(|name| serde_json::Value::from(name).to_string());
        Some(
            str::from_utf8(bytes)
                .ok()
                .filter(|text| text.contains(&old))?
                .replace(&old, &new)
                .into(),
        )
    }
}
