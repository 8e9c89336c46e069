//! Which nodes have been told of a touch, and so are owed word of its end.

use std::collections::{BTreeSet, HashMap};

use crate::NodeId;

/// Which nodes have been told that they touch which.
#[derive(Clone, Debug, Default)]
pub struct Touching {
    /// For each node, the others that it has been told of, and those that have been told of it.
    told: HashMap<NodeId, [BTreeSet<NodeId>; 2]>,
}

impl Touching {
    /// Returns whether this is news to `listener`.
    pub fn note(&mut self, listener: NodeId, other: NodeId, has_begun: bool) -> bool {
        let mut change = |node, side: usize, partner| match has_begun {
            true => self.told.entry(node).or_default()[side].insert(partner),
            false => self.told.get_mut(&node).is_some_and(|sides| sides[side].remove(&partner)),
        };
        change(other, 1, listener);
        change(listener, 0, other)
    }

    /// Each listener and other that `node` is one of.
    pub fn pairs_with(&self, node: NodeId) -> Vec<(NodeId, NodeId)> {
        let Some([others, listeners]) = self.told.get(&node) else { return Vec::new() };
        let heard = others.iter().map(|&other| (node, other));
        heard.chain(listeners.iter().map(|&listener| (listener, node))).collect()
    }

    pub(crate) fn forget(&mut self, node: NodeId) {
        for (listener, other) in self.pairs_with(node) {
            self.note(listener, other, false);
        }
        self.told.remove(&node);
    }
}
