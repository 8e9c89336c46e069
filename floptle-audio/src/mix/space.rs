//! How a sound's place changes what each ear hears.

use super::fade::within;

/// A sound hard to one side still reaches the other ear a little.
const WIDEST_PAN: f64 = 0.9;
/// The share of the treble that the head takes from a sound straight behind it.
const DEEPEST_SHADOW: f64 = 0.7;
/// In metres a second.
const SPEED_OF_SOUND: f64 = 343.0;
/// A distance that changes faster than this has jumped.
const FASTEST: f64 = 250.0;
/// The seconds over which a shift of pitch follows the speed, which varies from tick to tick.
const SHIFT_SECONDS: f64 = 0.05;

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

    /// How far it is from the listener in a direction.
    fn along(&self, listener: &Listener, direction: [f64; 3]) -> f64 {
        (0..3).map(|at| (self.position[at] - listener.position[at]) * direction[at]).sum()
    }

    pub(super) fn distance(&self, listener: &Listener) -> f64 {
        self.along(listener, [0, 1, 2].map(|at| self.position[at] - listener.position[at])).sqrt()
    }

    /// The share of its treble that is lost, which tells behind from in front.
    pub(super) fn shadow(&self, listener: &Listener, up: [f64; 3]) -> f64 {
        let right = listener.right;
        let back = [[1, 2], [2, 0], [0, 1]].map(|[a, b]| right[a] * up[b] - right[b] * up[a]);
        let behind = self.along(listener, back) / self.distance(listener).max(self.near / 2.0);
        DEEPEST_SHADOW * within(behind, 0.0, 1.0)
    }

    pub(super) fn gains(&self, listener: &Listener) -> [f64; 2] {
        let distance = self.distance(listener);
        let near = self.near.max(f64::MIN_POSITIVE);
        let fading_from = near.max(self.far / 2.0).min(self.far);
        let fade = (self.far - distance) / (self.far - fading_from);
        let level = near / distance.max(near) * within(fade, 0.0, 1.0);
        // Close by, a sound drifts to the middle, so that passing through it makes no jump.
        let side = self.along(listener, listener.right) / distance.max(near / 2.0);
        let pan = WIDEST_PAN * within(side, -1.0, 1.0);
        [1.0 - pan, 1.0 + pan].map(|share| within(level * (share / 2.0).sqrt(), 0.0, 1.0))
    }
}

/// The change of pitch of a sound that comes nearer or goes away.
#[derive(Clone, Copy, Debug)]
pub(super) struct Doppler {
    strength: f64,
    last_distance: f64,
    /// What the pitch is multiplied by.
    pub(super) shift: f64,
}

impl Doppler {
    pub(super) fn new(strength: f64) -> Self {
        Self { strength: within(strength, 0.0, 100.0), last_distance: f64::INFINITY, shift: 1.0 }
    }

    pub(super) fn follow(&mut self, place: &Place, listener: &Listener, seconds: f64) {
        if self.strength == 0.0 {
            return;
        }
        let distance = place.distance(listener);
        let speed = (distance - std::mem::replace(&mut self.last_distance, distance)) / seconds;
        if speed.abs() < FASTEST {
            let wanted = 1.0 / within(1.0 + self.strength * speed / SPEED_OF_SOUND, 0.5, 2.0);
            let gap = wanted - self.shift;
            let share = if gap.abs() < 1e-6 { 1.0 } else { (seconds / SHIFT_SECONDS).min(1.0) };
            self.shift += gap * share;
        }
    }
}

/// Turns one side down and leaves the other, so that the middle is the file as it is.
pub(super) fn balance(pan: f64) -> [f64; 2] {
    [1.0 - pan, 1.0 + pan].map(|share| share.min(1.0).sqrt())
}
