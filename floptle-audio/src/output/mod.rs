//! The edge between the game's thread and the sound's.

mod capture;
#[cfg(all(feature = "device", not(target_family = "wasm")))]
mod device;
mod mixer;
mod resampler;
#[cfg(all(feature = "web", target_family = "wasm"))]
mod web_audio;

pub use capture::Capture;
#[cfg(all(feature = "device", not(target_family = "wasm")))]
pub use device::Device;
pub use mixer::Mixer;
#[cfg(all(feature = "web", target_family = "wasm"))]
pub use web_audio::{WebAudio, WebAudioError};

use crate::Frame;

/// [`Mixer`] as an `AudioWorklet`. A page serves this text as a script and gives `WebAudio` its
/// address.
pub const WORKLET: &str = include_str!("../../page/mixer.js");

/// A name to serve [`WORKLET`] under.
pub const WORKLET_FILE: &str = "mixer.js";

/// Somewhere for sound to go. To write one, run a [`Mixer`] where the samples are wanted.
pub trait Output {
    /// Whether it is playing, and how far it has got.
    fn state(&mut self) -> OutputState;

    /// Takes all the commands, to be obeyed together and in order.
    fn send(&mut self, commands: &mut Vec<Command>);

    /// Holds everything where it is, or goes on from there. An output that cannot runs dry instead.
    fn set_paused(&mut self, _is_paused: bool) {}
}

/// What [`Output::state`] found.
#[derive(Clone, Debug, PartialEq)]
pub enum OutputState {
    /// It is playing.
    Open(Report),
    /// A browser will let it play after a click or a key press.
    AwaitingGesture,
    /// There is nothing to play on.
    Closed,
}

/// How far an output has got.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// How many of each track's frames have been mixed.
    pub mixed: Vec<(TrackId, f64)>,
    /// Seconds from now until the last of those is heard. An old report's is negative.
    pub delay: f64,
}

/// Names a run of frames that an output is playing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TrackId(pub u32);

/// How a track is to be played from now on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Steering {
    /// What its left and right samples are multiplied by.
    pub gains: [f32; 2],
    /// Its speed, above 0.
    pub pitch: f64,
    /// Whether it holds its place in silence.
    pub paused: bool,
}

/// An order to a [`Mixer`].
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// Adds a track.
    Start {
        /// Its name.
        track: TrackId,
        /// The rate of its frames.
        sample_rate: u32,
        /// How it begins.
        steering: Steering,
        /// It begins part way through a sound, and would click without a short fade.
        ease_in: bool,
    },
    /// Adds to the end of a track.
    Feed {
        /// Which.
        track: TrackId,
        /// What comes next.
        frames: Vec<Frame>,
        /// No more will come.
        is_last: bool,
    },
    /// Changes a track, smoothly.
    Steer {
        /// Which.
        track: TrackId,
        /// To what.
        steering: Steering,
    },
    /// Fades a track out quickly, and forgets it.
    Stop {
        /// Which.
        track: TrackId,
    },
}
