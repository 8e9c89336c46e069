//! How loud a sound is in each ear.

use super::fade::within;

/// A sound hard to one side still reaches the other ear a little.
const WIDEST_PAN: f64 = 0.9;

/// Where the world is heard from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Listener {
    /// The middle of the head.
    pub position: [f64; 3],
    /// The unit vector towards the right ear.
    pub right: [f64; 3],
}

impl Default for Listener {
    fn default() -> Self {
        Self { position: [0.0; 3], right: [1.0, 0.0, 0.0] }
    }
}

/// Where a sound is in the world, and how far it carries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// Where it is.
    pub position: [f64; 3],
    /// It is at full volume up to this distance, and halves with each doubling beyond.
    pub near: f64,
    /// It dies away over the second half of this distance.
    pub far: f64,
}

impl Place {
    /// A place with `near` at 5 and `far` at 100, which suit a camera that follows a character.
    pub fn at(position: [f64; 3]) -> Self {
        Self { position, near: 5.0, far: 100.0 }
    }

    pub(super) fn gains(&self, listener: &Listener) -> [f64; 2] {
        let offset = [0, 1, 2].map(|axis| self.position[axis] - listener.position[axis]);
        let along = |axis: [f64; 3]| offset.iter().zip(axis).map(|(a, b)| a * b).sum::<f64>();
        let distance = along(offset).sqrt();
        let near = self.near.max(f64::MIN_POSITIVE);
        let fading_from = near.max(self.far / 2.0).min(self.far);
        let fade = (self.far - distance) / (self.far - fading_from);
        let level = near / distance.max(near) * within(fade, 0.0, 1.0);
        // Close by, a sound drifts to the middle, so that passing through it makes no jump.
        let pan = WIDEST_PAN * within(along(listener.right) / distance.max(near / 2.0), -1.0, 1.0);
        [1.0 - pan, 1.0 + pan].map(|share| within(level * (share / 2.0).sqrt(), 0.0, 1.0))
    }
}

/// Turns one side down and leaves the other, so that the middle is the file as it is.
pub(super) fn balance(pan: f64) -> [f64; 2] {
    [1.0 - pan, 1.0 + pan].map(|share| share.min(1.0).sqrt())
}
