//! Finds nodes by name or tag, at a cost that does not grow with the tree.

use std::collections::BTreeSet;

use xxhash_rust::xxh64::xxh64;

use super::Tree;
use crate::{Node, NodeId};

/// Among this many nodes, a walk is quicker than the index.
const SHORT_WALK: usize = 64;

/// An index that is worked out from the nodes, and so is no part of the state. It starts at the
/// first long search.
#[derive(Debug, Default)]
pub(super) struct Lookup {
    /// The key of a name or a tag, and a slot that has it.
    entries: BTreeSet<(u64, u32)>,
    /// For each slot, its keys in `entries` and whether it is in `stale`.
    slots: Vec<(Vec<u64>, bool)>,
    stale: Vec<u32>,
}

impl Lookup {
    /// Slots past the end of the index are new to it anyway.
    #[inline]
    pub(super) fn note(&mut self, at: usize) {
        if let Some((_, is_stale @ false)) = self.slots.get_mut(at) {
            *is_stale = true;
            self.stale.push(at as u32);
        }
    }

    fn refresh(&mut self, nodes: &[Option<Node>]) {
        self.stale.extend(self.slots.len() as u32..nodes.len() as u32);
        self.slots.resize(nodes.len(), Default::default());
        for at in self.stale.drain(..) {
            let now = nodes[at as usize]
                .iter()
                .flat_map(|node| node.tags().map(tag_key).chain([name_key(&node.name)]));
            let (now, (keys, is_stale)) = (now.collect::<Vec<_>>(), &mut self.slots[at as usize]);
            if *keys != now {
                for key in std::mem::replace(keys, now) {
                    self.entries.remove(&(key, at));
                }
                self.entries.extend(keys.iter().map(|&key| (key, at)));
            }
            *is_stale = false;
        }
    }
}

fn name_key(name: &str) -> u64 {
    xxh64(name.as_bytes(), 0)
}

fn tag_key(tag: &str) -> u64 {
    xxh64(tag.as_bytes(), 1)
}

impl Tree {
    /// The first node of this name inside `top`, at any depth.
    pub fn find_named(&mut self, top: NodeId, name: &str) -> Option<NodeId> {
        let is_it = |tree: &Self, id| id != top && &*tree[id].name == name;
        let mut walked = 0;
        let near =
            self.family(top).take(SHORT_WALK).inspect(|_| walked += 1).find(|&id| is_it(self, id));
        if near.is_some() || walked < SHORT_WALK {
            return near;
        }
        self.lookup.refresh(&self.nodes);
        // A common name is soon met by walking, so the two searches take turns until one ends.
        let (mut named, mut first) = (self.listed(name_key(name)), None);
        for walker in self.family(top).skip(SHORT_WALK) {
            if is_it(self, walker) {
                return Some(walker);
            }
            let Some(id) = named.next() else { break };
            let found = self.path(top, id).filter(|_| is_it(self, id)).map(|path| (path, id));
            first = first.into_iter().chain(found).min();
        }
        first.map(|(_, id)| id)
    }

    /// `top` and the nodes inside it that have this tag, in the order of [`family`](Self::family).
    pub fn tagged(&mut self, top: NodeId, tag: &str) -> Vec<NodeId> {
        let (key, count) = (tag_key(tag), self.count());
        if count > SHORT_WALK {
            self.lookup.refresh(&self.nodes);
            // Sorting a large share of the tree is slower than walking it.
            if self.listed(key).nth(count / 16).is_none() {
                let own = self.listed(key).filter(|&id| self[id].has_tag(tag));
                let mut found: Vec<_> =
                    own.filter_map(|id| Some((self.path(top, id)?, id))).collect();
                found.sort_unstable();
                return found.into_iter().map(|(_, id)| id).collect();
            }
        }
        self.family(top).filter(|&id| self[id].has_tag(tag)).collect()
    }

    /// The nodes that have a key, and any whose own is equal by chance.
    fn listed(&self, key: u64) -> impl Iterator<Item = NodeId> {
        let entries = self.lookup.entries.range((key, 0)..=(key, u32::MAX));
        entries.filter_map(|&(_, at)| self.id_at(at as usize))
    }

    /// Sorts nodes as a walk from `top` meets them. It is `None` for one that is not inside.
    fn path(&self, top: NodeId, mut id: NodeId) -> Option<Vec<u64>> {
        let mut path = Vec::new();
        while id != top {
            path.push(self[id].links.order);
            id = self[id].links.parent?;
        }
        path.reverse();
        Some(path)
    }
}
