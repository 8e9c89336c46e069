//! Counts a call's work and what it allocates, and so decides when the interrupt has work of its own.

use std::cell::Cell;
use std::time::Duration;

/// What a step is taken to last.
const STEP_NANOSECONDS: u128 = 5;
/// In steps, a call of one of the engine's functions or methods, and a `print`.
pub(super) const ENGINE_CALL_COST: i64 = 20;
pub(super) const PRINT_COST: i64 = 200;

/// How many steps are taken to last this long. There is room to add and subtract a few such counts.
pub(super) fn steps_in(time: Duration) -> i64 {
    (time.as_nanos() / STEP_NANOSECONDS).min(1 << 60) as i64
}

/// With `portable-math`, Luau keeps these itself: `build/additions/lmeter.h` has the same layout.
#[repr(C)]
pub(super) struct Meter {
    /// Steps left until the next check. A step is a call, a return or a turn of a loop.
    pub(super) countdown: Cell<i64>,
    /// The steps that the call may take beyond those.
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

    /// The steps that the call may yet take. It is negative once the call has taken too many.
    #[inline(always)]
    pub(super) fn left(&self) -> i64 {
        self.reserve.get() + self.countdown.get()
    }

    /// Allows `left` more steps, with a check after `stride` of them at most.
    #[inline(always)]
    pub(super) fn allow(&self, left: i64, stride: i64) {
        // A collection that is due must not wait for a check, since the stride follows the clock.
        let countdown = if self.allowance.get() < 0 { 0 } else { stride }.min(left);
        self.countdown.set(countdown);
        self.reserve.set(left - countdown);
    }

    /// Counts work that takes as long as this many steps.
    #[inline(always)]
    pub(super) fn charge(&self, steps: i64) {
        self.countdown.update(|left| left - steps);
    }

    /// Brings the next check nearer, and counts nothing.
    pub(super) fn hasten(&self, steps: i64) {
        self.charge(steps);
        self.reserve.update(|reserve| reserve + steps);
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
