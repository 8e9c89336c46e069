//! The last resort against a call whose steps take far longer than they count for.
//!
//! The meter cannot see how long one of the engine's functions takes, so an endless loop over a
//! slow one could run for hours. This watch runs only between two checks, and for a bounded time
//! each, so a suspended process or a stalled disk adds next to nothing.

use std::time::Duration;

use web_time::Instant;

/// A call is stopped after this many times its limit, and never within `LEAST_PATIENCE`.
const PATIENCE: u32 = 10;
const LEAST_PATIENCE: Duration = Duration::from_secs(1);
/// It takes at least this many gaps between checks to use that up.
const LEAST_GAPS: u32 = 200;

/// The stride doubles up to this while checks come closer together than [`CHECK_PERIOD`].
const LONGEST_STRIDE: i64 = 512;
const CHECK_PERIOD: Duration = Duration::from_millis(2);

/// One call, from its first check on.
#[derive(Clone, Copy)]
pub(super) struct Stopwatch {
    last_check: Instant,
    counted: Duration,
    /// The steps to take before the next check.
    pub(super) stride: i64,
}

fn patience(call_time: Duration) -> Duration {
    call_time.saturating_mul(PATIENCE).max(LEAST_PATIENCE)
}

impl Stopwatch {
    pub(super) fn start(now: Instant) -> Self {
        Self { last_check: now, counted: Duration::ZERO, stride: 4 }
    }

    /// Counts the time since the last check.
    pub(super) fn lap(self, now: Instant, call_time: Duration) -> Self {
        let gap = now - self.last_check;
        Self {
            last_check: now,
            counted: self.counted + gap.min(patience(call_time) / LEAST_GAPS),
            stride: if gap < CHECK_PERIOD { (self.stride * 2).min(LONGEST_STRIDE) } else { 1 },
        }
    }

    /// Leaves that time out.
    pub(super) fn skip(self, now: Instant) -> Self {
        Self { last_check: now, ..self }
    }

    pub(super) fn has_run_out(self, call_time: Duration) -> bool {
        self.counted > patience(call_time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CALL_TIME: Duration = Duration::from_secs(2);

    /// How many checks, this far apart, a call lasts.
    fn checks_survived(gap: Duration) -> usize {
        let lap = |watch: &Stopwatch| Some(watch.lap(watch.last_check + gap, CALL_TIME));
        let laps = std::iter::successors(lap(&Stopwatch::start(Instant::now())), lap);
        laps.take_while(|watch| !watch.has_run_out(CALL_TIME)).count()
    }

    #[test]
    fn a_night_asleep_counts_as_a_tenth_of_a_second() {
        assert_eq!(checks_survived(Duration::from_hours(8)), 200);
        assert_eq!(checks_survived(Duration::from_millis(100)), 200);
        assert_eq!(checks_survived(Duration::from_millis(1)), 20_000);
    }
}
