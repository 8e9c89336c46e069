//! Which nodes have been told of a touch, and so are owed word of its end.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::NodeId;
use crate::shared_map::SharedMap;

/// Which nodes have been told that they touch which.
#[derive(Clone, Default)]
pub struct Touching {
    /// For each node, the others that it has been told of, and those that have been told of it.
    told: SharedMap<Arc<[BTreeSet<NodeId>; 2]>>,
}

impl std::fmt::Debug for Touching {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Touching").field("nodes", &self.told.len()).finish()
    }
}

impl Touching {
    /// Returns whether this is news to `listener`.
    pub fn note(&mut self, listener: NodeId, other: NodeId, has_begun: bool) -> bool {
        let mut change = |node, side: usize, partner| {
            if has_begun && self.told.get(node).is_none() {
                self.told.insert(node, Arc::default());
            }
            let Some(sides) = self.told.get_mut(node) else { return false };
            let partners: &mut BTreeSet<_> = &mut Arc::make_mut(sides)[side];
            if has_begun { partners.insert(partner) } else { partners.remove(&partner) }
        };
        change(other, 1, listener);
        change(listener, 0, other)
    }

    /// Each listener and other that `node` is one of.
    pub fn pairs_with(&self, node: NodeId) -> Vec<(NodeId, NodeId)> {
        let Some([others, listeners]) = self.told.get(node).map(|sides| &**sides) else {
            return Vec::new();
        };
        let heard = others.iter().map(|&other| (node, other));
        heard.chain(listeners.iter().map(|&listener| (listener, node))).collect()
    }

    pub(crate) fn forget(&mut self, node: NodeId) {
        for (listener, other) in self.pairs_with(node) {
            self.note(listener, other, false);
        }
        self.told.remove(node);
    }
}
