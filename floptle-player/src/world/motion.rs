use glam::{DQuat, DVec3};

use super::transform::{self, Transform};

/// A transform that remembers where it began the tick, so that frames can be drawn in between.
#[derive(Clone, Debug)]
pub(crate) struct Motion {
    now: Transform,
    before: Transform,
    /// The tick during which `before` was replaced by `now`.
    moved_at: u64,
    /// Whether that was a jump, with nothing in between to draw.
    has_jumped: bool,
    /// As last set. Working them out again would fold a steady turn about x back at 90 degrees.
    angles: Option<DVec3>,
}

impl Motion {
    pub(crate) fn new(at: Transform, tick: u64) -> Self {
        Self { now: at, before: at, moved_at: tick, has_jumped: true, angles: None }
    }

    #[inline]
    pub(crate) fn get(&self) -> &Transform {
        &self.now
    }

    #[inline]
    fn change(&mut self, tick: u64) -> &mut Transform {
        if self.moved_at != tick {
            (self.before, self.moved_at, self.has_jumped) = (self.now, tick, false);
        }
        &mut self.now
    }

    #[inline]
    pub(crate) fn set_pos(&mut self, pos: DVec3, tick: u64) {
        self.change(tick).pos = pos;
    }

    pub(crate) fn set_scale(&mut self, scale: DVec3, tick: u64) {
        self.change(tick).scale = scale;
    }

    pub(crate) fn set_rotation(&mut self, rotation: DQuat, tick: u64) {
        self.change(tick).rotation = rotation;
        self.angles = None;
    }

    pub(crate) fn angles(&self) -> DVec3 {
        self.angles.unwrap_or_else(|| transform::to_angles(self.now.rotation))
    }

    pub(crate) fn set_angles(&mut self, angles: DVec3, tick: u64) {
        self.set_rotation(transform::from_angles(angles), tick);
        self.angles = Some(angles);
    }

    /// Has this tick's changes, those to come too, drawn at once.
    pub(crate) fn jump(&mut self, tick: u64) {
        self.change(tick);
        self.has_jumped = true;
    }

    pub(crate) fn has_jumped(&self, tick: u64) -> bool {
        self.moved_at == tick && self.has_jumped
    }

    /// Whether it is drawn differently at different points of `tick`.
    pub(crate) fn is_moving(&self, tick: u64) -> bool {
        self.moved_at == tick && !self.has_jumped
    }

    /// Where it is drawn, `fraction` of the way through `tick`.
    pub(crate) fn drawn(&self, tick: u64, fraction: f64) -> Transform {
        if self.is_moving(tick) { self.before.toward(&self.now, fraction) } else { self.now }
    }
}
