//! The relay's rate, counted in ticks, so that a script learns at once that a message is over it.

use floptle_net::protocol::{BURST, weight};

use crate::TICKS_PER_SECOND;

/// The tag and the receiver, which come before a message in its frame.
const FRAME_HEAD: usize = 5;

/// The default one has no limit.
#[derive(Clone, Default)]
pub(super) struct Budget {
    per_tick: Option<u64>,
    /// The weight that has been sent and not yet earned.
    spent: u64,
}

impl Budget {
    pub(super) fn new(rate: Option<u32>) -> Self {
        Self { per_tick: rate.map(|rate| (rate / TICKS_PER_SECOND).into()), spent: 0 }
    }

    pub(super) fn begin_tick(&mut self) {
        self.spent = self.per_tick.map_or(0, |earned| self.spent.saturating_sub(earned));
    }

    pub(super) fn has_room_for(&self, message: &[u8]) -> bool {
        self.per_tick.is_none() || self.spent + cost(message) <= BURST as u64
    }

    /// A reliable message may overdraw the budget, since it waits its turn.
    pub(super) fn spend(&mut self, message: &[u8]) {
        self.spent += cost(message);
    }
}

fn cost(message: &[u8]) -> u64 {
    (weight(message) + FRAME_HEAD) as u64
}
