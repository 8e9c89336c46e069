//! Shows a document in a world that stands still.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use floptle_player::sim::{NodeId, Value};
use floptle_player::{Game, Options, Platform, Runtime, Section};

use crate::document::title_of;
use crate::log::Inbox;
use crate::{Document, Result, error, values};

/// A change to these alone needs no node made again.
const PLACE: [&str; 3] = ["pos", "angles", "scale"];

pub(crate) struct Stage {
    pub(crate) runtime: Runtime,
    pub(crate) inbox: Inbox,
    /// The document's own nodes, by id.
    nodes: HashMap<Arc<str>, NodeId>,
    /// Each section as it was last shown.
    shown: HashMap<Arc<str>, Arc<Section>>,
}

/// How much an update has changed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    Nothing,
    Places,
    Nodes,
}

impl Stage {
    pub(crate) fn new(game: Game) -> Result<Self> {
        let (inbox, mut options) = (Inbox::default(), Options::lockstep(None));
        options.keeps_origins = true;
        let mut runtime =
            Runtime::new(game, Platform::new(inbox.clone()), options).map_err(error)?;
        runtime.frame(Duration::ZERO, []).map_err(error)?;
        let nodes = HashMap::from([("".into(), runtime.state().root())]);
        Ok(Self { runtime, inbox, nodes, shown: HashMap::new() })
    }

    /// By its id in the document.
    pub(crate) fn node(&self, id: &str) -> Option<NodeId> {
        let own = *self.nodes.get(id.split('/').next()?)?;
        let is_it = |node: &NodeId| self.runtime.origin_of(*node).is_some_and(|it| &*it.id == id);
        if id.contains('/') { self.runtime.state().tree.family(own).find(is_it) } else { Some(own) }
    }

    /// `None` for a node that no section could name, such as the second of two namesakes in a level.
    pub(crate) fn id_of(&self, node: NodeId) -> Option<Arc<str>> {
        let own = self.runtime.origin_of(node).map(|origin| Arc::clone(&origin.id));
        own.or_else(|| (node == self.runtime.state().root()).then(|| "".into()))
    }

    pub(crate) fn is_loading(&self) -> bool {
        !self.runtime.may_rest()
    }

    /// Takes up the document's changes, and a frame's worth of loading.
    pub(crate) fn update(&mut self, document: &mut Document) -> Change {
        let (mut change, mut owners) = (Change::Nothing, BTreeSet::new());
        for title in document.take_changes() {
            let section = document.section(&title);
            let old = match section {
                Some(section) => self.shown.insert(Arc::clone(&title), Arc::clone(section)),
                None => self.shown.remove(&title),
            };
            change = Change::Places;
            match title.strip_prefix("node.") {
                Some(id)
                    if old.zip(section).is_some_and(|(old, new)| self.only_move(id, &old, new)) => {
                }
                Some(id) => drop(owners.insert(Arc::from(id.split('/').next().unwrap_or(id)))),
                None if &*title == Section::ROOT => drop(owners.insert("".into())),
                None if &*title == Section::GRAPHICS => {
                    self.runtime
                        .set_graphics(document.path(), &section.cloned().unwrap_or_default());
                }
                None => {}
            }
        }
        if !owners.is_empty() || self.is_loading() {
            self.rebuild(document, owners);
            change = Change::Nodes;
        }
        if change != Change::Nothing {
            drop(self.runtime.frame(Duration::ZERO, []));
        }
        change
    }

    /// Moves a node, if that is all that has changed.
    fn only_move(&mut self, id: &str, old: &Section, new: &Section) -> bool {
        let rest = |section: &'_ Section| {
            Vec::from_iter(
                section
                    .entries
                    .iter()
                    .filter(|it| !PLACE.contains(&&*it.key))
                    .map(|it| it.key.clone()),
            )
        };
        let is_same =
            rest(old) == rest(new) && rest(new).iter().all(|key| old.get(key) == new.get(key));
        let changed = PLACE.into_iter().filter(|key| old.get(key) != new.get(key));
        let place =
            changed.map(|key| Some((key, Value::Vector(values::as_vector(new.get(key)?)?))));
        let place = place.collect::<Option<Vec<_>>>().filter(|_| is_same);
        place.and_then(|place| Some((self.node(id)?, place))).is_some_and(|(node, place)| {
            self.runtime.state_mut().set_named(node, "node", place).is_ok()
        })
    }

    /// Each node stays the same node, so that a selection holds.
    fn rebuild(&mut self, document: &Document, ids: BTreeSet<Arc<str>>) {
        let root = self.runtime.state().root();
        let section = |id: &str| {
            document
                .section(&title_of(id))
                .cloned()
                .or_else(|| id.is_empty().then(|| Section::new(Section::ROOT).into()))
        };
        let (mut kept, mut gone) = (Vec::new(), Vec::new());
        for id in ids {
            match (section(&id), self.nodes.get(&id)) {
                (Some(section), Some(&node)) => kept.push((node, section)),
                (Some(section), None) => {
                    let Ok(node) = self.runtime.state_mut().spawn("", root) else { continue };
                    self.nodes.insert(id, node);
                    kept.push((node, section));
                }
                (None, _) => gone.extend(self.nodes.remove(&id)),
            }
        }
        let parent_of = |section: &Section| {
            section.text("parent").and_then(|id| self.nodes.get(id)).map_or(root, |it| *it)
        };
        let tree = &self.runtime.state().tree;
        let moving = kept.iter().map(|(node, section)| (*node, parent_of(section)));
        let moving = Vec::from_iter(
            moving.filter(|&(node, parent)| node != root && tree[node].parent() != Some(parent)),
        );
        let (leaving, mut inside) =
            (HashSet::<NodeId>::from_iter(gone.iter().copied()), Vec::new());
        let mut orphans = Vec::new();
        for node in kept.iter().map(|it| it.0).chain(gone.iter().copied()) {
            for child in tree.children(node).filter(|child| !leaving.contains(child)) {
                let is_own =
                    self.runtime.origin_of(child).map_or(node == root, |it| !it.id.contains('/'));
                match (is_own, leaving.contains(&node)) {
                    (true, true) => orphans.push(child),
                    (false, false) => inside.push(child),
                    _ => {}
                }
            }
        }
        // By way of the top, since two nodes may be changing places.
        let state = self.runtime.state_mut();
        orphans
            .into_iter()
            .chain(moving.iter().map(|it| it.0))
            .for_each(|node| drop(state.set_parent(node, None)));
        moving.into_iter().for_each(|(node, parent)| drop(state.set_parent(node, Some(parent))));
        for node in gone.into_iter().chain(inside) {
            if self.runtime.state().tree.get(node).is_some() {
                self.runtime.destroy(node);
            }
        }
        kept.sort_by_cached_key(|it| self.runtime.state().tree.lineage(it.0).count());
        for (node, section) in kept {
            self.runtime.place(
                node,
                document.path(),
                &section,
                &Vec::from_iter(document.overrides(&section.title).cloned()),
            );
        }
    }
}
