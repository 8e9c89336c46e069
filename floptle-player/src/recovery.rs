//! When a host asks for another graphics device, and when it gives up.

use std::time::Duration;

use crate::ScreenError;

/// No GPU is on offer while its driver or process restarts, so there are several attempts.
const ATTEMPTS: u32 = 5;
const BETWEEN_ATTEMPTS: Duration =
    Duration::from_millis(if cfg!(target_family = "wasm") { 500 } else { 2000 });

/// A game that loses its device this often within this time is what makes it happen.
const MOST_LOSSES: usize = 3;
const LOSS_MEMORY: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(crate) struct Recovery {
    failed_attempts: u32,
    next_attempt: Duration,
    losses: Vec<Duration>,
}

impl Recovery {
    /// Gives a line for the log if `error` is a loss that may be got over, and otherwise the error.
    pub(crate) fn lost(
        &mut self,
        error: ScreenError,
        now: Duration,
    ) -> Result<String, ScreenError> {
        self.losses.retain(|&at| at + LOSS_MEMORY > now);
        match &error {
            ScreenError::Lost(cause) if self.losses.len() < MOST_LOSSES => {
                self.losses.push(now);
                Ok(format!("the graphics device was lost ({cause}); asking for another"))
            }
            _ => Err(error),
        }
    }

    pub(crate) fn is_attempt_due(&self, now: Duration) -> bool {
        now >= self.next_attempt
    }

    /// Passes on what an attempt gave. Only the last attempt's failure is an error.
    pub(crate) fn attempted<T>(
        &mut self,
        outcome: Result<T, ScreenError>,
        now: Duration,
    ) -> Result<Option<T>, ScreenError> {
        let Err(error) = &outcome else {
            self.failed_attempts = 0;
            return outcome.map(Some);
        };
        (self.failed_attempts, self.next_attempt) =
            (self.failed_attempts + 1, now + BETWEEN_ATTEMPTS);
        if self.failed_attempts == ATTEMPTS {
            return Err(ScreenError::Lost(format!("and then {error}")));
        }
        Ok(None)
    }
}
