//! The ways in which a statement can end, and how they combine.

use std::ops::BitOr;

/// A set of ways to leave a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Behaviour(u8);

impl Behaviour {
    pub(super) const NEVER_ENDS: Self = Self(0);
    pub(super) const NEXT: Self = Self(1);
    pub(super) const BREAK: Self = Self(2);
    pub(super) const CONTINUE: Self = Self(4);
    pub(super) const RETURN: Self = Self(8);

    /// Whether any of `ways` is possible.
    pub(super) fn may(self, ways: Self) -> bool {
        self.0 & ways.0 != 0
    }

    /// This statement followed by another, which counts only if it can be reached.
    pub(super) fn then(self, next: Self) -> Self {
        if self.may(Self::NEXT) { self.without(Self::NEXT) | next } else { self }
    }

    /// A `switch` whose cases together behave like this.
    pub(super) fn switched(self) -> Self {
        if self.may(Self::BREAK) { self.without(Self::BREAK) | Self::NEXT } else { self }
    }

    /// Whether a loop body that behaves like this can reach its `continuing` block.
    pub(super) fn repeats(self) -> bool {
        self.may(Self::NEXT | Self::CONTINUE)
    }

    /// A loop whose body behaves like this.
    pub(super) fn looped(self, continuing: Self) -> Self {
        let round = if self.repeats() { self | continuing } else { self };
        round.without(Self::NEXT | Self::CONTINUE).switched()
    }

    fn without(self, ways: Self) -> Self {
        Self(self.0 & !ways.0)
    }
}

impl BitOr for Behaviour {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
