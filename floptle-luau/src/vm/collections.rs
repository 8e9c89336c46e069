//! Chooses when weak tables lose their dead entries, from counts that every platform shares.
//!
//! Luau's collector follows real bytes and the clock, so with `portable-math` it treats weak tables
//! as strong. They are cleared by full collections, which a game that has none never pays for. The
//! schedule runs either way, so that it does not depend on when the first one was noticed.

use std::cell::Cell;

use super::sys::*;
use super::{Vm, luau};

/// A collection follows each time that scripts have allocated this share of the heap's limit.
const SHARE_OF_HEAP: usize = 16;
const PERIOD_IN_BYTES: (usize, usize) = (64 << 10, 32 << 20);

/// One also comes after a number of ticks. That grows with all that has been allocated, which
/// bounds the heap and so the collection's cost.
const BYTES_A_TICK: i64 = 64 << 10;
const PERIOD_IN_TICKS: (i64, i64) = (60, 1800);

#[derive(Default)]
pub(super) struct Schedule {
    /// Since the last collection.
    ticks: Cell<i64>,
    bytes: Cell<i64>,
    /// Before it.
    earlier_bytes: Cell<i64>,
}

impl Vm {
    fn period_in_bytes(&self) -> i64 {
        let share = self.watch.limits.get().heap_bytes / SHARE_OF_HEAP;
        share.clamp(PERIOD_IN_BYTES.0, PERIOD_IN_BYTES.1) as i64
    }

    /// What is allocated while no script can run is the engine's, and may differ by platform.
    pub(super) fn start_counting_bytes(&self) {
        self.watch.meter().allowance.set(self.period_in_bytes() - self.schedule.bytes.get());
    }

    pub(super) fn stop_counting_bytes(&self) {
        self.schedule.bytes.set(self.period_in_bytes() - self.watch.meter().allowance.get());
    }

    /// For a step of a script that runs on `state`.
    pub(super) fn collect_if_due(&self, state: *mut lua_State) {
        if self.watch.meter().allowance.get() < 0 {
            self.stop_counting_bytes();
            self.collect(state);
            self.start_counting_bytes();
        }
    }

    /// For between calls.
    pub(super) fn count_tick(&self) {
        let Schedule { ticks, bytes, earlier_bytes } = &self.schedule;
        ticks.update(|ticks| ticks + 1);
        let period = (earlier_bytes.get() + bytes.get()) / BYTES_A_TICK;
        if ticks.get() >= period.clamp(PERIOD_IN_TICKS.0, PERIOD_IN_TICKS.1) {
            self.collect(self.main);
        }
    }

    fn collect(&self, state: *mut lua_State) {
        let Schedule { ticks, bytes, earlier_bytes } = &self.schedule;
        ticks.set(0);
        earlier_bytes.update(|earlier| earlier + bytes.take());
        // SAFETY: the state is the running one, or no script runs. Luau may collect at a step.
        self.watch.meter().uncounted(|| unsafe {
            if luau::has_weak_tables(state) {
                luau::collect(state);
            }
        });
    }
}
