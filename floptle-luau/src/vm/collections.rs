//! Chooses when weak tables lose their dead entries and when the heap is held against its limit,
//! from counts that every platform shares.
//!
//! Luau's collector follows real bytes and the clock, so with `portable-math` it treats weak tables
//! as strong. Both jobs take a full collection, which is skipped where it could change nothing. The
//! schedule runs either way, so that it does not depend on what was skipped.

use std::cell::Cell;

use super::sys::*;
use super::{Vm, luau};
use crate::PORTABLE_MATH;

/// A collection follows each time that scripts have allocated this share of the heap's limit.
const SHARE_OF_HEAP: usize = 16;
const PERIOD_IN_BYTES: (usize, usize) = (64 << 10, 32 << 20);

/// One also comes after a number of ticks without any. That grows with all that has been allocated,
/// which bounds the heap and so the collection's cost.
const BYTES_A_TICK: i64 = 64 << 10;
const PERIOD_IN_TICKS: (i64, i64) = (60, 1800);

/// Bytes, by Luau's memory category.
pub(super) type Holdings = Box<[i64; 256]>;

#[derive(Default)]
pub(super) struct Schedule {
    /// Since the last collection.
    ticks: Cell<i64>,
    /// In the present period, and in those before it.
    bytes: Cell<i64>,
    earlier_bytes: Cell<i64>,
    /// As the heap was found to be over its limit, until a script has been stopped for that.
    holdings: Cell<Option<Holdings>>,
}

impl Schedule {
    /// All that lasts from one call to the next.
    #[cfg(feature = "portable-math")]
    pub(super) fn counts(&self) -> [&Cell<i64>; 3] {
        [&self.ticks, &self.bytes, &self.earlier_bytes]
    }
}

impl Vm {
    fn period_in_bytes(&self) -> i64 {
        let share = self.watch.limits().heap_bytes / SHARE_OF_HEAP;
        share.clamp(PERIOD_IN_BYTES.0, PERIOD_IN_BYTES.1) as i64
    }

    /// What is allocated while no script can run is the engine's, and may differ by platform.
    pub(super) fn start_counting_bytes(&self) {
        self.schedule.holdings.take();
        self.watch.meter().allowance.set(self.period_in_bytes() - self.schedule.bytes.get());
    }

    pub(super) fn stop_counting_bytes(&self) {
        self.schedule.bytes.set(self.period_in_bytes() - self.watch.meter().allowance.get());
    }

    /// For between calls.
    pub(super) fn count_tick(&self) {
        let Schedule { ticks, bytes, earlier_bytes, .. } = &self.schedule;
        ticks.update(|ticks| ticks + 1);
        let period = (earlier_bytes.get() + bytes.get()) / BYTES_A_TICK;
        if ticks.get() >= period.clamp(PERIOD_IN_TICKS.0, PERIOD_IN_TICKS.1) {
            self.collect(self.main, false);
        }
    }

    /// For a step of a script that runs on `state`. If a period has ended, this collects and says
    /// whether scripts hold too much.
    pub(super) fn is_over_heap_limit(&self, state: *mut lua_State) -> bool {
        if self.watch.meter().allowance.get() >= 0 {
            return false;
        }
        self.stop_counting_bytes();
        self.schedule.earlier_bytes.update(|earlier| earlier + self.schedule.bytes.take());
        self.watch.meter().allowance.set(self.period_in_bytes());
        self.collect(state, self.may_be_over_heap_limit());
        if !self.may_be_over_heap_limit() {
            return false;
        }
        let holdings = self.measure();
        let is_over = holdings.iter().sum::<i64>() as u64 > self.watch.limits().heap_bytes as u64;
        if is_over {
            self.schedule.holdings.set(Some(holdings));
        }
        is_over
    }

    /// After a breach of the heap's limit: who holds what, and how much it takes to be blamed in
    /// place of the script that was running.
    pub(super) fn take_holdings(&self) -> Option<(Holdings, i64)> {
        if PORTABLE_MATH {
            // With none, the allocator refused a large block, which is the asker's own fault.
            let holdings = self.schedule.holdings.take()?;
            let unattributed = holdings[0];
            Some((holdings, unattributed))
        } else {
            Some((self.measure(), (self.watch.limits().heap_bytes / 2) as i64))
        }
    }

    /// Real sizes bound the metered ones, as `build/additions/lmeter.h` says.
    fn may_be_over_heap_limit(&self) -> bool {
        // SAFETY: the state is live.
        let real = unsafe { lua_totalbytes(self.main, -1) } as u64;
        let most = if usize::BITS < 64 { real + real / 2 } else { real };
        most > self.watch.limits().heap_bytes as u64
    }

    fn measure(&self) -> Holdings {
        let mut holdings = Box::new([0; 256]);
        // SAFETY: the state is live.
        unsafe { luau::measure(self.main, &mut holdings) };
        holdings
    }

    fn collect(&self, state: *mut lua_State, is_heap_in_doubt: bool) {
        self.schedule.ticks.set(0);
        // SAFETY: the state is the running one, or no script runs. Luau may collect at a step.
        self.watch.meter().uncounted(|| unsafe {
            if is_heap_in_doubt || luau::has_weak_tables(state) {
                luau::collect(state);
            }
        });
    }
}
