//! The counts that decide when Luau's interrupt has something to do.

use std::cell::Cell;

/// With `portable-math`, Luau keeps these itself: `build/additions/lmeter.h` has the same layout.
#[repr(C)]
pub(super) struct Meter {
    /// Steps left until the next check. A step is a call, a return or a turn of a loop.
    pub(super) countdown: Cell<i64>,
    /// What was left of the countdown when it was cut short.
    pub(super) reserve: Cell<i64>,
    /// Bytes that scripts may allocate before `collections` has a look.
    pub(super) allowance: Cell<i64>,
}

impl Meter {
    /// Counts a step, and says whether a check is due.
    #[inline(always)]
    pub(super) fn step(&self) -> bool {
        self.countdown.update(|left| left - 1);
        self.countdown.get() < 0
    }

    /// Has the next step make a check.
    pub(super) fn interrupt_next(&self) {
        self.reserve.update(|reserve| reserve + self.countdown.take());
    }

    /// Sets how many steps pass before the next check.
    #[inline(always)]
    pub(super) fn count_down_from(&self, steps: i64) {
        // Otherwise the collection would wait for a check, and when those fall follows the clock.
        self.countdown.set(if self.allowance.get() < 0 { 0 } else { steps });
    }

    /// Runs `body` without counting what it does.
    pub(super) fn uncounted<R>(&self, body: impl FnOnce() -> R) -> R {
        let counts = [&self.countdown, &self.reserve, &self.allowance];
        let before = counts.map(Cell::get);
        let result = body();
        counts.iter().zip(before).for_each(|(count, was)| count.set(was));
        result
    }
}
