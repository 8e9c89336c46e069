//! Axis-aligned boxes.

use glam::{Affine3A, Vec3, Vec3A, Vec4};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    /// The box that holds nothing, and adds nothing to a union.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The smallest box that holds every point.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::including)
    }

    /// The same for a mesh's positions, several times as fast.
    pub fn of_positions(positions: &[[f32; 3]]) -> Self {
        // Four points fill three vectors, so no lane is wasted and none has to be shuffled.
        let (fours, rest) = positions.as_chunks::<4>();
        let (mut low, mut high) = ([Vec4::INFINITY; 3], [Vec4::NEG_INFINITY; 3]);
        for four in fours {
            for (at, lanes) in four.as_flattened().as_chunks().0.iter().enumerate() {
                let lanes = Vec4::from_array(*lanes);
                (low[at], high[at]) = (lanes.min(low[at]), lanes.max(high[at]));
            }
        }
        let [low, high]: [[Vec3; 4]; 2] = [low, high].map(bytemuck::cast);
        let ends = low.into_iter().zip(high).map(|(min, max)| Self { min, max });
        ends.fold(Self::around(rest.iter().copied().map(Vec3::from)), Self::union)
    }

    /// Whether the box holds no point at all.
    pub fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    /// The middle, or the origin if the box is empty.
    pub fn center(&self) -> Vec3 {
        if self.is_empty() { Vec3::ZERO } else { (self.min + self.max) * 0.5 }
    }

    /// The length of each side, or zero if the box is empty.
    pub fn size(&self) -> Vec3 {
        if self.is_empty() { Vec3::ZERO } else { self.max - self.min }
    }

    /// The distance from the middle to a corner.
    pub fn radius(&self) -> f32 {
        self.size().length() * 0.5
    }

    /// The box grown to hold `point`.
    #[must_use]
    pub fn including(self, point: Vec3) -> Self {
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    /// The smallest box that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The smallest box that holds this one after `matrix` has moved it.
    #[must_use]
    pub fn transformed(self, matrix: &Affine3A) -> Self {
        if self.is_empty() {
            return self;
        }
        let center = matrix.transform_point3a(Vec3A::from(self.center()));
        let reach = matrix.matrix3.abs() * Vec3A::from(self.size() * 0.5);
        Self { min: (center - reach).into(), max: (center + reach).into() }
    }
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}
