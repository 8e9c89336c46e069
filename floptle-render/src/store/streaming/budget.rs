//! Decides how many mipmaps each texture has room for, and in what order they change.

use std::collections::BinaryHeap;

use super::{Entry, Streamer, Turn};
use crate::graph::Gpu;

/// A texture that no draw has used for this many counts as this many times its size.
const FORGOTTEN_AFTER: u32 = 600;
const OUT_OF_SIGHT_WEIGHT: u64 = 64;

/// No texture is cut to less than this along its longer side.
const SMALLEST_SIDE: u32 = 32;

/// A device with no BC is taken for a phone.
fn usual_budget(gpu: &Gpu) -> u64 {
    if gpu.features.contains(wgpu::Features::TEXTURE_COMPRESSION_BC) {
        1_000_000_000
    } else {
        256_000_000
    }
}

impl Streamer {
    /// Halves the largest texture until they all fit.
    pub(super) fn plan(&mut self, Turn { gpu, settings, .. }: &Turn) {
        let bytes =
            |entry: &Entry| entry.layout(entry.format(gpu, *settings), entry.wanted).bytes();
        let draws = self.draws;
        let is_in_sight = |entry: &Entry| {
            let last = entry.held.upgrade().and_then(|held| held.stream()?.last_drawn);
            last.is_some_and(|last| draws - last < FORGOTTEN_AFTER)
        };
        self.entries.iter_mut().for_each(|entry| entry.wanted = 0);
        let (mut total, budget) = (
            self.entries.iter().map(bytes).sum::<u64>(),
            settings.budget.unwrap_or(usual_budget(gpu)),
        );
        self.is_over_budget = total > budget;

        let weight =
            |entry: &Entry| bytes(entry) * if is_in_sight(entry) { 1 } else { OUT_OF_SIGHT_WEIGHT };
        let mut heap = BinaryHeap::new();
        heap.extend(self.entries.iter().map(weight).zip(0_usize..));
        while total > budget
            && let Some((_, at)) = heap.pop()
        {
            let entry = &mut self.entries[at];
            if !entry.is_pixel_art
                && entry.size[0].max(entry.size[1]) >> entry.wanted >= SMALLEST_SIDE * 2
            {
                total -= bytes(entry);
                entry.wanted += 1;
                total += bytes(entry);
                heap.push((weight(entry), at));
            }
        }

        // First what is waited for, then what frees memory, then what is in sight; each in its order.
        let mut by_urgency: [Vec<usize>; 4] = Default::default();
        for (at, entry) in self.entries.iter().enumerate().rev() {
            let Some(held) = entry.held.upgrade() else { continue };
            let format =
                held.stream().and_then(|it| Some(it.current.as_ref()?.view.texture().format()));
            let urgency = match entry.skipped {
                Some(own)
                    if own == entry.wanted && format == Some(entry.format(gpu, *settings)) =>
                {
                    continue;
                }
                Some(own) if own <= entry.wanted => 2,
                _ if held.is_blank() && !self.is_over_budget => 3,
                _ if held.is_blank() => 1,
                _ => usize::from(is_in_sight(entry)),
            };
            by_urgency[urgency].push(at);
        }
        (self.queue, self.planned) = (by_urgency.concat(), Some(*settings));
    }
}
