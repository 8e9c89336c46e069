/// A value on its way to another, in a straight line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fade {
    value: f64,
    target: f64,
    seconds_left: f64,
}

/// Sums of ticks fall short of a round time by about this much.
pub(super) const INSTANT: f64 = 1e-9;

/// `value` held to a range. NaN becomes the low end.
pub(super) fn within(value: f64, low: f64, high: f64) -> f64 {
    value.max(low).min(high)
}

impl Fade {
    pub(super) fn at(value: f64) -> Self {
        Self { value, target: value, seconds_left: 0.0 }
    }

    pub(super) fn value(self) -> f64 {
        self.value
    }

    pub(super) fn seconds_left(self) -> f64 {
        self.seconds_left
    }

    pub(super) fn go_to(&mut self, target: f64, seconds: f64) {
        self.target = target;
        self.seconds_left = within(seconds, 0.0, f64::MAX);
        self.advance(0.0);
    }

    pub(super) fn advance(&mut self, seconds: f64) {
        if seconds + INSTANT >= self.seconds_left {
            *self = Self::at(self.target);
        } else {
            self.value += (self.target - self.value) * (seconds / self.seconds_left);
            self.seconds_left -= seconds;
        }
    }
}
