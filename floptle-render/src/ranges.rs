//! Hands out runs of a long array, and takes them back.

use std::collections::BTreeSet;
use std::ops::Range;

/// The free runs of an array. Taking and giving back cost the logarithm of their number.
#[derive(Debug)]
pub(crate) struct Ranges {
    /// Start, then length.
    by_start: BTreeSet<(u32, u32)>,
    /// Length, then start.
    by_length: BTreeSet<(u32, u32)>,
    capacity: u32,
}

impl Ranges {
    pub(crate) fn new(capacity: u32) -> Self {
        let mut ranges = Self { by_start: BTreeSet::new(), by_length: BTreeSet::new(), capacity };
        ranges.insert(0, capacity);
        ranges
    }

    /// Takes from the smallest free run that is long enough.
    pub(crate) fn take(&mut self, length: u32) -> Option<Range<u32>> {
        let &(free, start) = self.by_length.range((length, 0)..).next()?;
        self.remove(start, free);
        self.insert(start + length, free - length);
        Some(start..start + length)
    }

    pub(crate) fn give_back(&mut self, Range { mut start, mut end }: Range<u32>) {
        if start == end {
            return;
        }
        if let Some(&(before, length)) = self.by_start.range(..(start, 0)).next_back()
            && before + length == start
        {
            self.remove(before, length);
            start = before;
        }
        if let Some(&(after, length)) = self.by_start.range((end, 0)..).next()
            && after == end
        {
            self.remove(after, length);
            end += length;
        }
        self.insert(start, end - start);
    }

    pub(crate) fn is_unused(&self) -> bool {
        self.by_start.contains(&(0, self.capacity))
    }

    fn insert(&mut self, start: u32, length: u32) {
        if length > 0 {
            self.by_start.insert((start, length));
            self.by_length.insert((length, start));
        }
    }

    fn remove(&mut self, start: u32, length: u32) {
        self.by_start.remove(&(start, length));
        self.by_length.remove(&(length, start));
    }
}

#[cfg(test)]
#[cfg(not(target_family = "wasm"))]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn runs_never_overlap_and_all_come_back(
            moves in prop::collection::vec((0..40_u32, any::<Option<usize>>()), 0..60),
        ) {
            let mut ranges = Ranges::new(256);
            let mut held: Vec<Range<u32>> = Vec::new();
            for (length, release) in moves {
                if let Some(run) = ranges.take(length) {
                    prop_assert!(run.end <= 256);
                    prop_assert!(held.iter().all(|h| h.start.max(run.start) >= h.end.min(run.end)));
                    held.push(run);
                }
                if let Some(pick) = release && !held.is_empty() {
                    ranges.give_back(held.swap_remove(pick % held.len()));
                }
            }
            held.into_iter().for_each(|run| ranges.give_back(run));
            prop_assert!(ranges.is_unused());
        }
    }
}
