//! A list whose items keep their index, and whose gaps are filled again.

use std::ops::Index;

pub(super) struct Slab<T> {
    slots: Vec<Option<T>>,
    gaps: Vec<usize>,
}

impl<T> Default for Slab<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), gaps: Vec::new() }
    }
}

impl<T> Slab<T> {
    pub(super) fn insert(&mut self, item: T) -> usize {
        let index = self.gaps.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        self.slots[index] = Some(item);
        index
    }

    /// Every index that may hold an item.
    pub(super) fn indices(&self) -> std::ops::Range<usize> {
        0..self.slots.len()
    }

    pub(super) fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.slots[index].as_mut()
    }

    pub(super) fn remove_if(
        &mut self,
        index: usize,
        test: impl FnOnce(&mut T) -> bool,
    ) -> Option<T> {
        self.slots[index].take_if(test).inspect(|_| self.gaps.push(index))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        self.slots.iter().flatten()
    }
}

impl<T> Index<usize> for Slab<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        self.slots[index].as_ref().expect("an index is not used after its item is removed")
    }
}
