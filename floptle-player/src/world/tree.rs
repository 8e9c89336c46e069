//! The nodes, and which is inside which.

use std::ops::{Index, IndexMut};

use glam::DAffine3;
use slotmap::SlotMap;

use super::{Node, NodeId};

const MAX_NODES: usize = 1_000_000;

/// Keeps every walk up the tree short.
const MAX_DEPTH: usize = 256;

/// Why the tree cannot take a shape.
#[derive(Debug, thiserror::Error)]
pub(crate) enum TreeError {
    #[error("there are {MAX_NODES} nodes already; destroy those that are no longer needed")]
    Full,
    #[error("nodes may be nested only {MAX_DEPTH} deep")]
    TooDeep,
    #[error("a node cannot go inside itself or one of its own children")]
    Cycle,
}

/// Siblings are a linked list, so that any of a million can leave at once and keep the order.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Links {
    parent: Option<NodeId>,
    first_child: Option<NodeId>,
    last_child: Option<NodeId>,
    previous: Option<NodeId>,
    next: Option<NodeId>,
}

impl Links {
    pub(crate) fn parent(&self) -> Option<NodeId> {
        self.parent
    }

    pub(crate) fn first_child(&self) -> Option<NodeId> {
        self.first_child
    }

    pub(crate) fn next_sibling(&self) -> Option<NodeId> {
        self.next
    }
}

pub(crate) struct Tree {
    nodes: SlotMap<NodeId, Node>,
    root: NodeId,
}

impl Tree {
    pub(crate) fn new(root: Node) -> Self {
        let mut nodes = SlotMap::with_key();
        Self { root: nodes.insert(root), nodes }
    }

    pub(crate) fn root(&self) -> NodeId {
        self.root
    }

    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub(crate) fn get(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id)
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, id: NodeId) -> Option<&mut Node> {
        self.nodes.get_mut(id)
    }

    pub(crate) fn insert(&mut self, node: Node, parent: NodeId) -> Result<NodeId, TreeError> {
        if self.nodes.len() >= MAX_NODES {
            return Err(TreeError::Full);
        }
        if self.lineage(parent).count() > MAX_DEPTH {
            return Err(TreeError::TooDeep);
        }
        let id = self.nodes.insert(node);
        self.link(id, parent);
        Ok(id)
    }

    pub(crate) fn set_parent(&mut self, id: NodeId, parent: NodeId) -> Result<(), TreeError> {
        if self.lineage(parent).any(|ancestor| ancestor == id) {
            return Err(TreeError::Cycle);
        }
        if self.lineage(parent).count() + self.height(id) > MAX_DEPTH {
            return Err(TreeError::TooDeep);
        }
        self.unlink(id);
        self.link(id, parent);
        Ok(())
    }

    /// Removes a node that has no children left.
    pub(crate) fn remove_leaf(&mut self, id: NodeId) -> Option<Node> {
        debug_assert!(self.get(id)?.links.first_child.is_none());
        self.unlink(id);
        self.nodes.remove(id)
    }

    /// `id`, its parent, and so on to the root.
    pub(crate) fn lineage(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| self[id].links.parent)
    }

    pub(crate) fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self[id].links.first_child, |&child| self[child].links.next)
    }

    /// `top` and everything inside it, each parent before its children.
    pub(crate) fn family(&self, top: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(top), move |&id| {
            let mut way_up = self.lineage(id).take_while(|&ancestor| ancestor != top);
            self[id].links.first_child.or_else(|| way_up.find_map(|id| self[id].links.next))
        })
    }

    /// From a node's own space to the world's.
    pub(crate) fn world_matrix(&self, id: NodeId) -> DAffine3 {
        let matrices = self.lineage(id).map(|id| self[id].motion.get().matrix());
        matrices.reduce(|inner, outer| outer * inner).unwrap_or_default()
    }

    /// From the space that a node's `pos` is in to the world's.
    pub(crate) fn parent_matrix(&self, id: NodeId) -> DAffine3 {
        self[id].links.parent.map_or(DAffine3::IDENTITY, |parent| self.world_matrix(parent))
    }

    fn height(&self, id: NodeId) -> usize {
        self.children(id).map(|child| 1 + self.height(child)).max().unwrap_or(0)
    }

    fn link(&mut self, id: NodeId, parent: NodeId) {
        let previous = self[parent].links.last_child.replace(id);
        match previous {
            Some(previous) => self[previous].links.next = Some(id),
            None => self[parent].links.first_child = Some(id),
        }
        let links = &mut self[id].links;
        (links.parent, links.previous, links.next) = (Some(parent), previous, None);
    }

    fn unlink(&mut self, id: NodeId) {
        let Links { parent: Some(parent), previous, next, .. } = self[id].links else { return };
        match previous {
            Some(previous) => self[previous].links.next = next,
            None => self[parent].links.first_child = next,
        }
        match next {
            Some(next) => self[next].links.previous = previous,
            None => self[parent].links.last_child = previous,
        }
    }
}

impl Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl IndexMut<NodeId> for Tree {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id]
    }
}
