//! A table by node whose copies share the pages that neither has changed.

use std::sync::Arc;

use crate::NodeId;

const PAGE: usize = 64;

type Page<V> = [Option<(NodeId, V)>; PAGE];

#[derive(Clone)]
pub(crate) struct SharedMap<V> {
    pages: Vec<Option<Arc<Page<V>>>>,
    len: usize,
}

impl<V> Default for SharedMap<V> {
    fn default() -> Self {
        Self { pages: Vec::new(), len: 0 }
    }
}

impl<V: Clone> SharedMap<V> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The entry of whichever node has this [slot](NodeId::slot).
    #[inline]
    pub(crate) fn at(&self, slot: usize) -> Option<&(NodeId, V)> {
        self.pages.get(slot / PAGE)?.as_ref()?[slot % PAGE].as_ref()
    }

    #[inline]
    pub(crate) fn get(&self, id: NodeId) -> Option<&V> {
        self.at(id.slot()).filter(|entry| entry.0 == id).map(|entry| &entry.1)
    }

    pub(crate) fn get_mut(&mut self, id: NodeId) -> Option<&mut V> {
        self.get(id)?;
        self.entry(id.slot()).as_mut().map(|entry| &mut entry.1)
    }

    pub(crate) fn insert(&mut self, id: NodeId, value: V) {
        self.pages.resize(self.pages.len().max(id.slot() / PAGE + 1), None);
        let old = self.entry(id.slot()).replace((id, value));
        self.len += usize::from(old.is_none());
    }

    pub(crate) fn remove(&mut self, id: NodeId) -> Option<V> {
        self.get(id)?;
        self.len -= 1;
        self.entry(id.slot()).take().map(|entry| entry.1)
    }

    fn entry(&mut self, slot: usize) -> &mut Option<(NodeId, V)> {
        let page = self.pages[slot / PAGE].get_or_insert_with(|| Arc::new([const { None }; PAGE]));
        &mut Arc::make_mut(page)[slot % PAGE]
    }
}
