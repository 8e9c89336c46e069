//! Drops what no player could feel from live input, before the game sees it. A replay then stores
//! little, and still gives the game the very same values.

use super::Event;

/// Steps from a stick's centre to its edge, and along a trigger. Many pads have no more.
pub(crate) const PAD_STEPS: f64 = 128.0;
/// Steps in a pixel.
pub(crate) const PIXEL_STEPS: f64 = 8.0;
/// Steps in a second of music.
pub(crate) const HEARD_STEPS: f64 = 240.0;

/// A control that moves further than this within a tick may be making a tap, so more than one of
/// its readings is kept.
const TAP: f32 = 0.3;

/// How many events back a reading looks for the one that it replaces.
const REACH: usize = 32;

/// What is not a number becomes 0, and so does -0.
fn round(value: f64, steps: f64, limit: f64) -> f64 {
    let scaled = value.clamp(-limit, limit) * steps;
    f64::from((scaled + 0.5_f64.copysign(scaled)) as i32) / steps
}

impl Event {
    /// One tick's live events as the game sees them: one rounded reading of each stick, trigger
    /// and mouse, however often the device reports. Taps and the places of clicks are kept.
    pub(crate) fn coalesced(events: Vec<Self>) -> Vec<Self> {
        // Each with the first of the readings that it stands for.
        let mut kept: Vec<(Self, f32)> = Vec::with_capacity(events.len());
        for event in events {
            // Neighbouring readings are put in order, which a replay then need not store.
            let mut at = kept.len();
            if let Some(rank) = event.rank() {
                let later = kept.iter().rev().take(REACH);
                at -= later.take_while(|(other, _)| other.rank() > Some(rank)).count();
            }
            let value = match event {
                Self::PadAxis { value, .. } | Self::PadButton { value, .. } => value,
                _ => 0.0,
            };
            let before = kept[..at].last_mut().filter(|(_, first)| (value - first).abs() <= TAP);
            if !before.is_some_and(|(before, _)| before.absorb(&event)) {
                kept.insert(at, (event, value));
            }
        }
        kept.into_iter().map(|(event, _)| event.rounded()).collect()
    }

    /// The event on the steps that a replay stores compactly.
    pub(crate) fn rounded(mut self) -> Self {
        match &mut self {
            Self::PadAxis { value, .. } | Self::PadButton { value, .. } => {
                *value = round((*value).into(), PAD_STEPS, 1.0) as f32;
            }
            Self::Mouse(pixels) | Self::Motion(pixels) | Self::Touch { pos: pixels, .. } => {
                let is_finite = pixels.iter().all(|length| length.is_finite());
                let round = |length: f32| round(length.into(), PIXEL_STEPS, 1e6) as f32;
                *pixels = if is_finite { pixels.map(round) } else { [0.0; 2] };
            }
            Self::Wheel(notches) if !notches.is_finite() => *notches = 0.0,
            Self::Heard(voices) => voices.retain_mut(|(_, seconds)| {
                let is_finite = seconds.is_finite();
                *seconds = round(*seconds, HEARD_STEPS, 4e6);
                is_finite
            }),
            _ => {}
        }
        self
    }

    /// Tells apart the controls whose readings may change places.
    fn rank(&self) -> Option<[u8; 3]> {
        match *self {
            Self::PadAxis { pad, axis, .. } => Some([0, pad, axis]),
            Self::PadButton { pad, button, .. } => Some([1, pad, button]),
            Self::Mouse(_) => Some([2, 0, 0]),
            Self::Motion(_) => Some([3, 0, 0]),
            _ => None,
        }
    }

    /// Takes in a later reading of the same control, if this one can then stand for both.
    fn absorb(&mut self, later: &Self) -> bool {
        match (&mut *self, later) {
            (Self::Motion([x, y]), Self::Motion([dx, dy])) => {
                (*x, *y) = (*x + dx, *y + dy);
            }
            (before, _) if before.rank().is_some_and(|rank| Some(rank) == later.rank()) => {
                *before = later.clone();
            }
            _ => return false,
        }
        true
    }
}
