//! A scene that is being edited, and the way back from each edit.

mod nodes;
mod storage;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::PathBuf;
use std::sync::Arc;

use floptle_fs::GamePath;
use floptle_player::{SceneFile, Section};

pub(crate) use self::nodes::title_of;

#[derive(Clone, Debug)]
struct Slot {
    /// Its order in the file, and so among its siblings.
    rank: u64,
    section: Arc<Section>,
}

/// What undoing puts back, or redoing.
#[derive(Debug)]
struct Step {
    label: String,
    /// Names the document as this step leaves it.
    serial: u64,
    others: BTreeMap<Arc<str>, Option<Slot>>,
}

/// A scene file, with its undo and its unsaved work.
#[derive(Debug)]
pub struct Document {
    root: PathBuf,
    path: GamePath,
    slots: BTreeMap<Arc<str>, Slot>,
    /// Gives ranks and serials.
    counter: u64,
    done: Vec<Step>,
    undone: Vec<Step>,
    /// Whether the last step may take more edits of its kind, as during a drag.
    is_open: bool,
    /// The sections that the stage has yet to show.
    changed: BTreeSet<Arc<str>>,
    disk: storage::Disk,
}

impl Document {
    /// Where it is in the project.
    pub fn path(&self) -> &GamePath {
        &self.path
    }

    /// The section with this title.
    pub fn section(&self, title: &str) -> Option<&Arc<Section>> {
        self.slots.get(title).map(|slot| &slot.section)
    }

    pub(crate) fn rank(&self, title: &str) -> Option<u64> {
        self.slots.get(title).map(|slot| slot.rank)
    }

    pub(crate) fn sections(&self) -> impl Iterator<Item = &Arc<Section>> {
        self.slots.values().map(|slot| &slot.section)
    }

    /// The overrides of what is inside a node's prefab or level.
    pub(crate) fn overrides(&self, title: &str) -> impl Iterator<Item = &Arc<Section>> {
        let prefix = format!("{title}/");
        let after = self.slots.range::<str, _>((Bound::Included(&prefix[..]), Bound::Unbounded));
        after.take_while(move |it| it.0.starts_with(&prefix)).map(|it| &it.1.section)
    }

    fn in_order<'a>(slots: impl Iterator<Item = &'a Slot>) -> SceneFile {
        let mut slots = Vec::from_iter(slots);
        // The settings of the whole scene stand first.
        slots.sort_by_key(|slot| {
            (!slot.section.title.is_empty(), slot.section.id().is_some(), slot.rank)
        });
        SceneFile {
            sections: slots.into_iter().map(|slot| Arc::clone(&slot.section)).collect(),
            problems: Vec::new(),
        }
    }

    /// As it would be saved.
    pub fn text(&self) -> String {
        Self::in_order(self.slots.values()).to_string()
    }

    /// Changes a section, which is made if need be. Edits with one label are one step until [`Self::seal`].
    pub fn edit(&mut self, label: &str, title: &str, change: impl FnOnce(&mut Section)) {
        let mut section =
            self.section(title).map_or_else(|| Section::new(title), |it| (**it).clone());
        change(&mut section);
        // A node with no fields is still a node.
        let is_needed =
            !section.entries.is_empty() || section.id().is_some_and(|id| !id.contains('/'));
        self.put(label, title, is_needed.then(|| section.into()));
    }

    fn put(&mut self, label: &str, title: &str, section: Option<Arc<Section>>) {
        if self.section(title) == section.as_ref() {
            return;
        }
        self.counter += 1;
        if !(self.is_open && self.done.last().is_some_and(|step| step.label == label)) {
            self.done.push(Step { label: label.into(), serial: 0, others: BTreeMap::new() });
        }
        let (title, rank) = (Arc::<str>::from(title), self.rank(title).unwrap_or(self.counter));
        let old = self.swap(&title, section.map(|section| Slot { rank, section }));
        if let Some(step) = self.done.last_mut() {
            step.serial = self.counter;
            step.others.entry(title).or_insert(old);
        }
        self.is_open = true;
        self.undone.clear();
    }

    fn swap(&mut self, title: &Arc<str>, slot: Option<Slot>) -> Option<Slot> {
        self.changed.insert(Arc::clone(title));
        match slot {
            Some(slot) => self.slots.insert(Arc::clone(title), slot),
            None => self.slots.remove(title),
        }
    }

    /// Ends the step that is being made.
    pub fn seal(&mut self) {
        self.is_open = false;
    }

    fn reverse(&mut self, mut step: Step) -> Step {
        self.seal();
        step.others.iter_mut().for_each(|(title, other)| *other = self.swap(title, other.take()));
        step
    }

    /// Takes back the last step.
    pub fn undo(&mut self) {
        let step = self.done.pop().map(|step| self.reverse(step));
        self.undone.extend(step);
    }

    /// Makes again the last step that was taken back.
    pub fn redo(&mut self) {
        let step = self.undone.pop().map(|step| self.reverse(step));
        self.done.extend(step);
    }

    /// What undoing and redoing would be of.
    pub(crate) fn labels(&self) -> [Option<&str>; 2] {
        [&self.done, &self.undone].map(|steps| steps.last().map(|step| &step.label[..]))
    }

    fn serial(&self) -> u64 {
        self.done.last().map_or(0, |step| step.serial)
    }

    pub(crate) fn has_changes(&self) -> bool {
        !self.changed.is_empty()
    }

    pub(crate) fn take_changes(&mut self) -> BTreeSet<Arc<str>> {
        std::mem::take(&mut self.changed)
    }

    pub(crate) fn touch(&mut self, title: &str) {
        self.changed.insert(title.into());
    }

    /// For a stage that has shown none of it.
    pub(crate) fn touch_all(&mut self) {
        self.changed.extend(self.slots.keys().cloned());
    }
}
