//! Turns frames of any length into ticks of one length.

use std::time::Duration;

/// How many ticks make a second of the game.
pub const TICKS_PER_SECOND: u32 = 60;

/// The `dt` of every tick, in seconds.
pub(crate) const DT: f64 = 1.0 / TICKS_PER_SECOND as f64;

/// Browsers suspend frames in a hidden tab; uncapped, coming back would simulate the whole absence.
const MAX_CATCH_UP: Duration = Duration::from_millis(100);

const NANOSECONDS: u64 = 1_000_000_000;

#[derive(Debug, Default)]
pub(crate) struct Timestep {
    last_frame: Option<Duration>,
    /// Time not yet simulated, in billionths of a tick, so that no rounding builds up.
    owed: u64,
}

impl Timestep {
    /// How many ticks are due at `now`.
    pub(crate) fn advance(&mut self, now: Duration) -> u64 {
        let elapsed = now.saturating_sub(self.last_frame.replace(now).unwrap_or(now));
        self.owed += elapsed.min(MAX_CATCH_UP).as_nanos() as u64 * u64::from(TICKS_PER_SECOND);
        let due = self.owed / NANOSECONDS;
        self.owed %= NANOSECONDS;
        due
    }

    /// How far the present is from the last tick to the next, from 0 to 1.
    pub(crate) fn fraction(&self) -> f64 {
        self.owed as f64 / NANOSECONDS as f64
    }
}
