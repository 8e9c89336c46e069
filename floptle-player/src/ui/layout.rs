//! Where things ask to go, and how a screen or a panel places each as it comes.

use std::rc::Rc;

use floptle_render::Rect;
use glam::Vec2;

use super::toolkit::Flow;

/// Each anchor's point, from (0, 0) at the top left to (1, 1).
pub(crate) const ANCHORS: &[(&str, Vec2)] = &[
    ("topLeft", Vec2::new(0.0, 0.0)),
    ("top", Vec2::new(0.5, 0.0)),
    ("topRight", Vec2::new(1.0, 0.0)),
    ("left", Vec2::new(0.0, 0.5)),
    ("center", Vec2::new(0.5, 0.5)),
    ("right", Vec2::new(1.0, 0.5)),
    ("bottomLeft", Vec2::new(0.0, 1.0)),
    ("bottom", Vec2::new(0.5, 1.0)),
    ("bottomRight", Vec2::new(1.0, 1.0)),
];

/// Where a script asked for something to go.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place {
    /// With none, it is next in its panel's stack, or else at the top left.
    pub(crate) anchor: Option<Vec2>,
    pub(crate) offset: Vec2,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Length {
    /// Its natural size, which a layout may stretch.
    #[default]
    Usual,
    /// Just what its contents need.
    Fit,
    /// The space that is left.
    Grow,
    Units(f32),
    /// A share of its container.
    Share(f32),
}

/// How large a script asked for something to be.
#[derive(Clone, PartialEq)]
pub(crate) struct Sizing {
    pub(crate) size: [Length; 2],
    pub(crate) min: Vec2,
    pub(crate) max: Vec2,
    /// Its weight among others that grow.
    pub(crate) weight: f32,
    pub(crate) natural: Vec2,
    /// Whether one side follows from the other.
    pub(crate) keeps_shape: bool,
    /// How it lays out its contents, if it waits to have them all.
    pub(crate) flow: Option<Rc<Flow>>,
}

impl Default for Sizing {
    fn default() -> Self {
        let (size, min, natural) = Default::default();
        Self {
            size,
            min,
            max: Vec2::INFINITY,
            weight: 1.0,
            natural,
            keeps_shape: false,
            flow: None,
        }
    }
}

impl Sizing {
    /// One side, unless that is left to its contents.
    pub(crate) fn side(&self, axis: usize, room: Vec2) -> Option<f32> {
        match self.size[axis] {
            Length::Usual | Length::Fit => None,
            Length::Grow => Some(room[axis]),
            Length::Units(length) => Some(length),
            Length::Share(share) => Some(room[axis] * share),
        }
    }

    pub(super) fn within(&self, room: Vec2) -> Vec2 {
        let ([width, height], natural) = ([0, 1].map(|axis| self.side(axis, room)), self.natural);
        let scale =
            width.map(|width| width / natural.x).or(height.map(|height| height / natural.y));
        let usual = natural * scale.filter(|it| self.keeps_shape && it.is_finite()).unwrap_or(1.0);
        Vec2::new(width.unwrap_or(usual.x), height.unwrap_or(usual.y)).min(self.max).max(self.min)
    }
}

/// The screen or a panel, as something to put things in.
#[derive(Clone)]
pub(super) struct Container {
    pub(super) clip: Rect,
    inner: Rect,
    /// In a panel, the top of the next thing and the gap after it.
    stack: Option<(f32, f32)>,
    /// How far what is anchored to an edge keeps from it: at the top left, and the bottom right.
    insets: [Vec2; 2],
}

impl Container {
    pub(super) fn screen(size: Vec2, insets: [Vec2; 2]) -> Self {
        let whole = Rect { min: Vec2::ZERO, max: size };
        Self { clip: whole, inner: whole, stack: None, insets }
    }

    pub(super) fn inside(&self, rect: Rect, padding: f32, gap: f32) -> Self {
        let clip = Rect { min: rect.min.max(self.clip.min), max: rect.max.min(self.clip.max) };
        let inner = Rect { min: rect.min + padding, max: rect.max - padding };
        let ([near, far], outer) = (self.insets, self.inner);
        let insets = [outer.min + near - inner.min, inner.max - (outer.max - far)];
        let insets = [insets[0].min(near), insets[1].min(far)].map(|inset| inset.max(Vec2::ZERO));
        Self { clip, inner, stack: Some((inner.min.y, gap)), insets }
    }

    /// The same, with nothing cut off at its edges.
    pub(super) fn unclipped(self) -> Self {
        Self { clip: Rect::EVERYWHERE, ..self }
    }

    /// The space for something at `place`: all that is inside, but for what is stacked above it.
    pub(super) fn room(&self, place: Place) -> Vec2 {
        let top = self.stack.filter(|_| place.anchor.is_none()).map_or(self.inner.min.y, |it| it.0);
        (self.inner.max - self.inner.min.with_y(top)).max(Vec2::ZERO)
    }

    pub(super) fn size(&self) -> Vec2 {
        (self.inner.max - self.inner.min).max(Vec2::ZERO)
    }

    pub(super) fn place(&mut self, Place { anchor, offset }: Place, size: Vec2) -> Rect {
        let spare = self.size() - size;
        let min = match (anchor, &mut self.stack) {
            (None, Some((top, gap))) => {
                let min = Vec2::new(self.inner.min.x + spare.x / 2.0, *top) + offset;
                *top = min.y + size.y + *gap;
                min
            }
            (None, None) => self.inner.min + offset,
            (Some(anchor), _) => {
                let [near, far] = self.insets;
                let inset = near * (1.0 - 2.0 * anchor).max(Vec2::ZERO)
                    - far * (2.0 * anchor - 1.0).max(Vec2::ZERO);
                self.inner.min + spare * anchor + inset + offset
            }
        };
        Rect { min, max: min + size }
    }
}
