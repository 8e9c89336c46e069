use super::Play;
use super::fade::{Fade, within};

/// Names a [`Bus`] of a [`Mix`](super::Mix).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BusId(pub(super) usize);

impl BusId {
    /// The bus that all others lead to.
    pub const MASTER: Self = Self(0);
}

/// A group of voices, turned down or paused together.
#[derive(Clone, Debug)]
pub struct Bus {
    pub(super) volume: Fade,
    /// Whether its voices hold their place in silence.
    pub paused: bool,
}

impl Bus {
    pub(super) fn new() -> Self {
        Self { volume: Fade::at(1.0), paused: false }
    }

    /// What its voices' volumes are multiplied by at present.
    pub fn volume(&self) -> f64 {
        self.volume.value()
    }

    /// Takes the volume to a new value over some seconds, or at once for 0.
    pub fn fade_to(&mut self, volume: f64, seconds: f64) {
        self.volume.go_to(within(volume, 0.0, Play::MAX_VOLUME), seconds);
    }
}
