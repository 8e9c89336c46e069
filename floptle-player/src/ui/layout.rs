use floptle_render::Rect;
use glam::Vec2;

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
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    /// With none, it is next in its panel's stack, or else at the top left.
    pub(crate) anchor: Option<Vec2>,
    pub(crate) offset: Vec2,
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

    pub(super) fn room(&self) -> Vec2 {
        (self.inner.max - self.inner.min).max(Vec2::ZERO)
    }

    pub(super) fn place(&mut self, Place { anchor, offset }: Place, size: Vec2) -> Rect {
        let spare = self.room() - size;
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
