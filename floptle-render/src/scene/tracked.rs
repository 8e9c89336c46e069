//! An array that knows which of its parts changed, so that only those are uploaded.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::Pod;

/// Changes are tracked in chunks of this many items.
pub(crate) const CHUNK: usize = 64;

/// Readers keep the revision that they last saw, so any number can follow through `&self`.
#[derive(Debug)]
pub(crate) struct Tracked<T> {
    items: Vec<T>,
    /// The revision at which each chunk last changed.
    changed: Vec<u64>,
    revision: u64,
    identity: u32,
}

impl<T: Pod> Tracked<T> {
    pub(crate) fn new() -> Self {
        static MADE: AtomicU32 = AtomicU32::new(0);
        let identity = MADE.fetch_add(1, Ordering::Relaxed);
        Self { items: Vec::new(), changed: Vec::new(), revision: 0, identity }
    }

    /// Tells a reader whether this is the array whose revision it holds.
    pub(crate) fn identity(&self) -> u32 {
        self.identity
    }

    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }

    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// Opens one existing item for writing.
    #[inline]
    pub(crate) fn edit(&mut self, index: usize) -> &mut T {
        self.revision += 1;
        self.changed[index / CHUNK] = self.revision;
        &mut self.items[index]
    }

    /// Opens a run for writing, and grows to hold it.
    pub(crate) fn edit_run(&mut self, run: Range<usize>) -> &mut [T] {
        self.revision += 1;
        let chunks = run.start / CHUNK..run.end.div_ceil(CHUNK);
        if run.end > self.items.len() {
            self.items.resize(run.end, T::zeroed());
            self.changed.resize(chunks.end, self.revision);
        }
        self.changed[chunks].fill(self.revision);
        &mut self.items[run]
    }

    /// Runs that cover every item changed after `revision`.
    pub(crate) fn changed_since(&self, revision: u64) -> impl Iterator<Item = Range<usize>> {
        let chunks = if revision == self.revision { &[] } else { &self.changed[..] };
        let mut start = 0;
        chunks.chunk_by(move |&a, &b| (a > revision) == (b > revision)).filter_map(move |alike| {
            let run = start..self.items.len().min(start + alike.len() * CHUNK);
            start = run.end;
            (alike[0] > revision).then_some(run)
        })
    }
}
