//! Adds, deletes, copies and pastes a document's nodes.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use floptle_player::{SceneFile, Section};
use serde_json::Value as Json;

use super::Document;

/// The top node's id is empty.
pub(crate) fn title_of(id: &str) -> String {
    if id.is_empty() { Section::ROOT.into() } else { format!("node.{id}") }
}

fn set_parent(section: &mut Section, parent: &str) {
    if parent.is_empty() { section.remove("parent") } else { section.set("parent", parent.into()) }
}

impl Document {
    /// Random, so that two people who add nodes to one scene can merge their work.
    fn new_id(&self) -> String {
        let ids =
            std::iter::repeat_with(|| format!("{:08x}", RandomState::new().hash_one(()) as u32));
        ids.take(100).find(|id| self.section(&title_of(id)).is_none()).unwrap_or_default()
    }

    /// Adds a node inside another, or with an empty `parent` at the top, and gives its id.
    pub fn add(&mut self, parent: &str, name: &str, fields: &[(&str, Json)]) -> String {
        let id = self.new_id();
        self.edit("Add", &title_of(&id), |section| {
            section.set("name", name.into());
            set_parent(section, parent);
            fields.iter().for_each(|(key, value)| section.set(key, value.clone()));
        });
        id
    }

    pub(crate) fn move_into(&mut self, label: &str, id: &str, parent: &str) {
        self.edit(label, &title_of(id), |section| set_parent(section, parent));
    }

    /// The titles of some nodes, of all inside them, and of their overrides.
    fn families(&self, ids: &[Arc<str>]) -> Vec<Arc<str>> {
        let mut children = HashMap::<&str, Vec<&str>>::new();
        for (id, parent) in self.sections().filter_map(|it| it.id().zip(it.text("parent"))) {
            children.entry(parent).or_default().push(id);
        }
        let (mut due, mut seen, mut titles) =
            (Vec::from_iter(ids.iter().map(|id| &**id)), HashSet::new(), Vec::new());
        while let Some(id) = due.pop() {
            let title = title_of(id);
            if !id.is_empty() && seen.insert(id) {
                titles.extend(
                    self.section(&title)
                        .into_iter()
                        .chain(self.overrides(&title))
                        .map(|it| Arc::clone(&it.title)),
                );
                due.extend(children.get(id).into_iter().flatten());
            }
        }
        titles
    }

    /// Deletes nodes with all that is inside them. One of a prefab or a level is left out by an override.
    pub fn delete(&mut self, ids: &[Arc<str>]) {
        let (inner, own): (Vec<_>, Vec<_>) = ids.iter().cloned().partition(|id| id.contains('/'));
        inner
            .iter()
            .for_each(|id| self.edit("Delete", &title_of(id), |it| it.set("removed", true.into())));
        self.families(&own).iter().for_each(|title| self.put("Delete", title, None));
    }

    /// Some nodes and all inside them, as the text of a scene.
    pub fn copy(&self, ids: &[Arc<str>]) -> String {
        let own = Vec::from_iter(ids.iter().filter(|id| !id.contains('/')).cloned());
        Self::in_order(self.families(&own).iter().filter_map(|title| self.slots.get(title)))
            .to_string()
    }

    /// Adds the nodes of a scene's text, and gives the ids of those at its top. Each of those goes inside
    /// the parent that it names, if this scene has that.
    pub fn paste(&mut self, text: &str) -> Vec<Arc<str>> {
        let (file, mut tops) = (SceneFile::parse(text.as_bytes()), Vec::new());
        let nodes = || {
            file.sections
                .iter()
                .filter(|_| file.problems.is_empty())
                .filter_map(|it| Some((it.id()?, it)))
        };
        let mut new_ids = HashMap::new();
        for (id, _) in nodes().filter(|it| !it.0.contains('/')) {
            let new = self.new_id();
            self.edit("Paste", &title_of(&new), |_| ());
            new_ids.insert(id, new);
        }
        for (id, original) in nodes() {
            let (own, inner) = id.split_at(id.find('/').unwrap_or(id.len()));
            let Some(new) = new_ids.get(own) else { continue };
            let parent = original.text("parent").unwrap_or_default();
            let kept = Some(parent).filter(|id| self.section(&title_of(id)).is_some());
            self.edit("Paste", &title_of(&format!("{new}{inner}")), |section| {
                section.entries.clone_from(&original.entries);
                set_parent(
                    section,
                    new_ids.get(parent).map(String::as_str).or(kept).unwrap_or_default(),
                );
            });
            tops.extend(
                (inner.is_empty() && !new_ids.contains_key(parent)).then(|| new[..].into()),
            );
        }
        tops
    }

    /// A node and all inside it as a scene of its own, and the fields that stay with the node when it becomes that prefab.
    pub(crate) fn as_prefab(&self, id: &Arc<str>) -> String {
        let mut file = SceneFile::parse(self.copy(&[Arc::clone(id)]).as_bytes());
        let is_plain = self
            .section(&title_of(id))
            .is_some_and(|it| it.get("scene").is_none() && it.get("level").is_none());
        for section in file.sections.iter_mut().map(Arc::make_mut) {
            if section.id() == Some(id) {
                Self::OF_THE_PLACE
                    .iter()
                    .filter(|key| **key != "name")
                    .for_each(|key| section.remove(key));
                section.title =
                    if is_plain { Section::ROOT.into() } else { Arc::clone(&section.title) };
            } else if is_plain && section.text("parent") == Some(id) {
                section.remove("parent");
            }
        }
        file.sections.sort_by_key(|it| it.id().is_some());
        file.to_string()
    }

    const OF_THE_PLACE: [&str; 5] = ["name", "parent", "pos", "angles", "rotation"];

    /// Has a node be the prefab at `path`, in place of all that it had.
    pub(crate) fn become_prefab(&mut self, id: &Arc<str>, path: &str) {
        let own = title_of(id);
        for title in self.families(&[Arc::clone(id)]).iter().filter(|title| ***title != *own) {
            self.put("Make a prefab", title, None);
        }
        self.edit("Make a prefab", &own, |section| {
            section.entries.retain(|it| Self::OF_THE_PLACE.contains(&&*it.key));
            section.set("scene", path.into());
        });
    }

    /// Has every mention of a file be of its new name, in the steps that can be undone too.
    pub(crate) fn follow_renaming(&mut self, old: &str, new: &str) {
        fn mend(value: &mut Json, old: &str, new: &str) {
            match value {
                Json::String(text) if text == old => *text = new.into(),
                Json::Array(items) => items.iter_mut().for_each(|item| mend(item, old, new)),
                Json::Object(fields) => fields.values_mut().for_each(|item| mend(item, old, new)),
                _ => {}
            }
        }
        let past = self
            .done
            .iter_mut()
            .chain(&mut self.undone)
            .flat_map(|step| step.others.values_mut().flatten());
        for slot in self.slots.values_mut().chain(past) {
            Arc::make_mut(&mut slot.section)
                .entries
                .iter_mut()
                .for_each(|it| mend(&mut it.value, old, new));
        }
        self.disk.follow_renaming(old, new);
        if self.path.as_str() == old {
            self.discard_draft();
            self.path = new.parse().unwrap_or(self.path.clone());
        }
    }
}
