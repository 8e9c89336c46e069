//! The nodes, which is inside which, and which have changed.

mod lookup;

use std::ops::{BitOr, BitOrAssign, Index, IndexMut};
use std::sync::atomic::{AtomicU64, Ordering};

use glam::DAffine3;
use slotmap::{Key, KeyData};

use crate::{Error, Node, NodeId};

const MAX_NODES: usize = 1_000_000;

/// Keeps every walk up the tree short.
const MAX_DEPTH: usize = 256;

/// Siblings are a linked list, so that any of a million can leave at once and keep the order.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Links {
    pub(crate) parent: Option<NodeId>,
    pub(crate) first_child: Option<NodeId>,
    last_child: Option<NodeId>,
    previous: Option<NodeId>,
    pub(crate) next: Option<NodeId>,
    /// Greater than that of each sibling before it.
    pub(crate) order: u64,
}

/// Which sides of a node may have changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changes(u8);

impl Changes {
    /// None.
    pub const NONE: Self = Self(0);
    /// Its place, its body's speed, or how far its clips have played.
    pub const MOTION: Self = Self(1);
    /// Its colour, opacity, flags or name.
    pub const LOOK: Self = Self(2);
    /// Its model, its components or its parent, or whether it is there at all.
    pub const STRUCTURE: Self = Self(4);
    /// All of those.
    pub const ALL: Self = Self(7);

    /// Whether the two have any in common.
    #[inline(always)]
    pub fn any_of(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Changes {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Changes {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// A place in the tree's table where something has changed.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    /// As [`NodeId::slot`].
    pub slot: usize,
    /// The node that is there now, which may not be the one that was.
    pub node: Option<NodeId>,
    /// What about it.
    pub what: Changes,
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    /// Slots with one stamp hold equal nodes, in whichever trees, unless it is a tree's `stamp`.
    stamp: u64,
    /// Odd while a node is there.
    version: u32,
    /// Since the changes were last taken.
    changes: Changes,
}

/// A number that no tree has had. It is no part of any game.
fn new_stamp() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// The nodes of a game. Indexing it with one that has been destroyed panics.
///
/// `clone_from` copies only the nodes that differ, and notes each as changed.
#[derive(Debug)]
pub struct Tree {
    slots: Vec<Slot>,
    nodes: Vec<Option<Node>>,
    free: Vec<u32>,
    links_made: u64,
    /// What a slot is stamped with when it is written.
    stamp: u64,
    changed: Vec<u32>,
    lookup: lookup::Lookup,
}

impl Default for Tree {
    fn default() -> Self {
        let (slots, nodes, free, changed, lookup) = Default::default();
        Self { slots, nodes, free, links_made: 0, stamp: new_stamp(), changed, lookup }
    }
}

impl Clone for Tree {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        // Slots past the source's end stay, empty, and `insert` takes them in the order it would add them.
        let empty = Slot { stamp: 0, version: 0, changes: Changes::NONE };
        let length = self.slots.len().max(source.slots.len());
        self.slots.resize(length, empty);
        self.nodes.resize_with(length, || None);
        let (own_stamp, unfinished) = (self.stamp, new_stamp());
        for at in 0..length {
            let (own, theirs) = (&mut self.slots[at], source.slots.get(at).unwrap_or(&empty));
            if own.stamp != theirs.stamp || own.stamp == own_stamp || own.stamp == source.stamp {
                own.stamp = if theirs.stamp == source.stamp { unfinished } else { theirs.stamp };
                let is_same = std::mem::replace(&mut own.version, theirs.version) == theirs.version;
                let what = match (&mut self.nodes[at], source.nodes.get(at).unwrap_or(&None)) {
                    (Some(own), Some(theirs)) if is_same => own.copy_from(theirs),
                    (own, theirs) => {
                        own.clone_from(theirs);
                        Changes::ALL
                    }
                };
                self.note(at, what);
            }
        }
        self.free.clear();
        self.free.extend(
            (source.slots.len() as u32..length as u32).rev().chain(source.free.iter().copied()),
        );
        (self.links_made, self.stamp) = (source.links_made, new_stamp());
    }
}

impl Tree {
    /// How many nodes there are.
    pub fn count(&self) -> usize {
        self.nodes.len() - self.free.len()
    }

    #[inline(always)]
    fn find(&self, id: NodeId) -> Option<usize> {
        let version = (id.data().as_ffi() >> 32) as u32;
        Some(id.slot()).filter(|&at| self.slots.get(at).is_some_and(|slot| slot.version == version))
    }

    #[inline(always)]
    fn id_at(&self, at: usize) -> Option<NodeId> {
        let version = u64::from(self.slots[at].version);
        (version % 2 == 1).then(|| KeyData::from_ffi(version << 32 | at as u64).into())
    }

    /// A node, unless it has been destroyed.
    #[inline(always)]
    pub fn get(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(self.find(id)?)?.as_ref()
    }

    /// The same, to change in the ways that `what` says and no other.
    #[inline(always)]
    pub fn edit(&mut self, id: NodeId, what: Changes) -> Option<&mut Node> {
        let at = self.find(id)?;
        self.slots[at].stamp = self.stamp;
        self.note(at, what);
        self.nodes.get_mut(at)?.as_mut()
    }

    #[inline(always)]
    fn note(&mut self, at: usize, what: Changes) {
        let changes = &mut self.slots[at].changes;
        if changes.0 == 0 && what.0 != 0 {
            self.changed.push(at as u32);
        }
        *changes |= what;
        if what.any_of(Changes::LOOK | Changes::STRUCTURE) {
            self.lookup.note(at);
        }
    }

    /// Gives each slot that has changed since the last call, once. That is how a picture or a
    /// [`Digester`](crate::Digester) keeps up at a cost in proportion to what changed.
    pub fn take_changes(&mut self, mut each: impl FnMut(Change)) {
        let mut changed = std::mem::take(&mut self.changed);
        for slot in changed.drain(..).map(|at| at as usize) {
            let what = std::mem::take(&mut self.slots[slot].changes);
            each(Change { slot, node: self.id_at(slot), what });
        }
        self.changed = changed;
    }

    /// Lets copies that are made from now on tell which nodes have not changed since.
    pub(crate) fn close_stamp(&mut self) {
        self.stamp = new_stamp();
    }

    /// Every node, in no order that a game should rely on.
    pub fn iter(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        (self.nodes.iter().enumerate()).filter_map(|(at, node)| self.id_at(at).zip(node.as_ref()))
    }

    pub(crate) fn insert(&mut self, node: Node, parent: Option<NodeId>) -> Result<NodeId, Error> {
        if self.count() >= MAX_NODES {
            let cure = "destroy those that are no longer needed";
            return Err(format!("there are {MAX_NODES} nodes already; {cure}").into());
        }
        parent.map_or(Ok(()), |parent| self.check_depth(parent, 0))?;
        let at = self.free.pop().map_or(self.nodes.len(), |at| at as usize);
        if at == self.nodes.len() {
            self.nodes.push(None);
            self.slots.push(Slot { stamp: 0, version: 0, changes: Changes::NONE });
        }
        self.replace(at, Some(node));
        let id = self.id_at(at).ok_or("a slot is out of step")?;
        parent.inspect(|&parent| self.link(id, parent));
        Ok(id)
    }

    fn replace(&mut self, at: usize, node: Option<Node>) -> Option<Node> {
        let slot = &mut self.slots[at];
        (slot.version, slot.stamp) = (slot.version.wrapping_add(1), self.stamp);
        self.note(at, Changes::ALL);
        std::mem::replace(&mut self.nodes[at], node)
    }

    fn check_depth(&self, parent: NodeId, height: usize) -> Result<(), Error> {
        match self.lineage(parent).count() + height > MAX_DEPTH {
            true => Err(format!("nodes may be nested only {MAX_DEPTH} deep").into()),
            false => Ok(()),
        }
    }

    pub(crate) fn set_parent(&mut self, id: NodeId, parent: Option<NodeId>) -> Result<(), Error> {
        if let Some(parent) = parent {
            if self.lineage(parent).any(|ancestor| ancestor == id) {
                return Err("a node cannot go inside itself or one of its own children".into());
            }
            self.check_depth(parent, self.height(id))?;
        }
        self.unlink(id);
        parent.inspect(|&parent| self.link(id, parent));
        Ok(())
    }

    /// Removes a node that has no children left.
    pub(crate) fn remove_leaf(&mut self, id: NodeId) -> Option<Node> {
        debug_assert!(self.get(id)?.links.first_child.is_none());
        self.unlink(id);
        self.free.push(id.slot() as u32);
        self.replace(id.slot(), None)
    }

    /// `id`, its parent, and so on to the root.
    pub fn lineage(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| self[id].links.parent)
    }

    /// The nodes directly inside one, in order.
    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self[id].links.first_child, |&child| self[child].links.next)
    }

    /// `top` and everything inside it, each parent before its children.
    pub fn family(&self, top: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(top), move |&id| {
            let mut way_up = self.lineage(id).take_while(|&ancestor| ancestor != top);
            self[id].links.first_child.or_else(|| way_up.find_map(|id| self[id].links.next))
        })
    }

    /// From a node's own space to the world's.
    pub fn world_matrix(&self, id: NodeId) -> DAffine3 {
        let matrices = self.lineage(id).map(|id| self[id].motion.get().matrix());
        matrices.reduce(|inner, outer| outer * inner).unwrap_or_default()
    }

    /// From the space that a node's `pos` is in to the world's.
    pub fn parent_matrix(&self, id: NodeId) -> DAffine3 {
        self[id].links.parent.map_or(DAffine3::IDENTITY, |parent| self.world_matrix(parent))
    }

    fn height(&self, id: NodeId) -> usize {
        self.children(id).map(|child| 1 + self.height(child)).max().unwrap_or(0)
    }

    /// A neighbour's links are no change to it, as `order` stands for them.
    fn links(&mut self, id: NodeId) -> &mut Links {
        &mut self.edit(id, Changes::NONE).expect("links name living nodes").links
    }

    fn link(&mut self, id: NodeId, parent: NodeId) {
        let previous = self.links(parent).last_child.replace(id);
        match previous {
            Some(previous) => self.links(previous).next = Some(id),
            None => self.links(parent).first_child = Some(id),
        }
        self.links_made += 1;
        let (order, links) = (self.links_made, &mut self[id].links);
        *links = Links { parent: Some(parent), previous, next: None, order, ..*links };
    }

    fn unlink(&mut self, id: NodeId) {
        let Links { parent: Some(parent), previous, next, .. } = self[id].links else { return };
        match previous {
            Some(previous) => self.links(previous).next = next,
            None => self.links(parent).first_child = next,
        }
        match next {
            Some(next) => self.links(next).previous = previous,
            None => self.links(parent).last_child = previous,
        }
        let links = &mut self[id].links;
        (links.parent, links.previous, links.next) = (None, None, None);
    }
}

impl Index<NodeId> for Tree {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        self.get(id).expect("the node has been destroyed")
    }
}

impl IndexMut<NodeId> for Tree {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        self.edit(id, Changes::ALL).expect("the node has been destroyed")
    }
}
