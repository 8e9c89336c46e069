//! Turns, scales and moves part of an interface.

use glam::Vec2;

use super::Rect;

/// Takes each point to `turn.rotate(point) + shift`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UiTransform {
    /// The cosine and sine of a clockwise turn, each times the scale.
    pub turn: Vec2,
    /// The move that follows.
    pub shift: Vec2,
}

impl UiTransform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { turn: Vec2::X, shift: Vec2::ZERO };

    /// Turns clockwise by `radians`, and scales, about `pivot`.
    pub fn about(pivot: Vec2, radians: f32, scale: f32) -> Self {
        let turn = Vec2::from_angle(radians) * scale;
        Self { turn, shift: pivot - turn.rotate(pivot) }
    }

    fn apply(self, point: Vec2) -> Vec2 {
        self.turn.rotate(point) + self.shift
    }

    pub(super) fn after(self, inner: Self) -> Self {
        Self { turn: self.turn.rotate(inner.turn), shift: self.apply(inner.shift) }
    }

    /// A rectangle moved and scaled, and the turn about its middle that is still to be made.
    #[inline]
    pub(super) fn place(self, rect: Rect) -> (Rect, Vec2) {
        if self.turn == Vec2::X {
            return (rect.moved(self.shift), Vec2::X);
        }
        let (center, half) = (self.apply(rect.center()), rect.size() * self.turn.length() / 2.0);
        (Rect { min: center - half, max: center + half }, self.turn.normalize_or(Vec2::X))
    }

    /// The upright box round where a rectangle goes.
    #[inline]
    pub(super) fn bounds(self, rect: Rect) -> Rect {
        if self.turn == Vec2::X {
            return rect.moved(self.shift);
        }
        let (center, half, turn) = (self.apply(rect.center()), rect.size() / 2.0, self.turn.abs());
        let half = Vec2::new(turn.dot(half), turn.y * half.x + turn.x * half.y);
        Rect { min: center - half, max: center + half }
    }
}
