//! The last stage, which runs on the sound's own thread on every platform.

mod buses;
mod effects;
mod kernels;
mod resampler;
mod track;

use super::{Command, TrackId};
use crate::{Frame, Speaker};
use buses::Buses;
use kernels::{FILTER_BUDGET, Kernels};
use resampler::Resampler;
use track::Track;

/// The most frames that are mixed at once.
const BLOCK: usize = 128;
/// The time constant with which gains follow their steering.
const GLIDE_SECONDS: f32 = 0.008;
/// How long the limiter takes to recover from its deepest cut.
const RELEASE_SECONDS: f32 = 0.25;
/// Gains this near their targets jump there, before they can become slow subnormal numbers.
const NEGLIGIBLE: f32 = 1e-4;

/// Resamples tracks, adds them to their buses, applies their effects and keeps the sum within
/// full scale.
///
/// In ordinary play it neither allocates nor frees, if its owner takes the
/// [`spent`](Self::spent) chunks away. An effect allocates as it is added.
pub struct Mixer {
    sample_rate: u32,
    tracks: Vec<Track>,
    buses: Buses,
    spare_resamplers: Vec<Resampler>,
    spent: Vec<Vec<Frame>>,
    limiter_gain: f32,
    kernels: Kernels,
}

/// What all that is mixed in one block has in common.
#[derive(Clone, Copy)]
struct Block {
    length: usize,
    rate: f32,
    /// The share of the way to its target that a gain goes in each of the block's frames.
    glide: f32,
}

impl Block {
    /// Moves `value` to where it is at the block's end, and gives its change in each frame.
    fn glide(self, value: &mut f32, target: f32) -> f32 {
        let gap = target - *value;
        if gap.abs() < NEGLIGIBLE {
            *value = target;
            return gap / self.length as f32;
        }
        *value += gap * self.glide * self.length as f32;
        gap * self.glide
    }
}

/// Adds `frames` to `sum`, times gains that change by `slopes` in each.
fn add_scaled(sum: &mut [Frame], frames: &[Frame], gains: [f32; 2], slopes: [f32; 2]) {
    for ((sum, frame), count) in sum.iter_mut().zip(frames).zip(0_i32..) {
        sum[0] += frame[0] * (gains[0] + slopes[0] * count as f32);
        sum[1] += frame[1] * (gains[1] + slopes[1] * count as f32);
    }
}

/// Zero for what cannot be heard, and would otherwise decay into slow subnormal numbers.
fn flushed(sample: f32) -> f32 {
    if sample.abs() > 1e-15 { sample } else { 0.0 }
}

impl Mixer {
    /// A mixer that gives this many frames a second.
    pub fn new(sample_rate: u32) -> Self {
        // Tracks that are fading out overlap those that replace them.
        let room = 2 * Speaker::MAX_TRACKS;
        Self {
            sample_rate,
            tracks: Vec::with_capacity(room),
            buses: Buses::new(),
            spare_resamplers: (0..room).map(|_| Resampler::new()).collect(),
            spent: Vec::with_capacity(room * resampler::USUAL_CHUNKS),
            limiter_gain: 1.0,
            kernels: Kernels::new(),
        }
    }

    /// Obeys a command. One for a track that it does not have is ignored.
    pub fn obey(&mut self, command: Command) {
        let rate = f64::from(self.sample_rate);
        match command {
            Command::Start { track, sample_rate, steering, ease_in } => {
                let resampler = self.spare_resamplers.pop().unwrap_or_else(Resampler::new);
                let ratio = f64::from(sample_rate) / rate;
                self.tracks.push(Track::new(track, ratio, steering, ease_in, resampler));
            }
            Command::Feed { track, frames, is_last } => match self.track(track) {
                Some(track) => track.feed(frames, is_last),
                None => self.spent.push(frames),
            },
            Command::Steer { track, steering } => {
                self.track(track).into_iter().for_each(|track| track.steering = steering);
            }
            Command::Schedule { track, leader, seconds, catches_up } => {
                let track = self.track(track).into_iter();
                track.for_each(|track| track.schedule(leader, seconds * rate, catches_up));
            }
            Command::Stop { track } => self.track(track).into_iter().for_each(Track::stop),
            Command::Route { bus, routing } => self.buses.route(bus, routing),
            Command::SetEffect { bus, effect } => self.buses.set_effect(bus, effect, rate as f32),
            Command::RemoveEffect { bus, kind } => self.buses.remove_effect(bus, kind),
        }
    }

    fn track(&mut self, id: TrackId) -> Option<&mut Track> {
        self.tracks.iter_mut().find(|track| track.id == id)
    }

    /// Fills `output` with what comes next.
    pub fn render(&mut self, output: &mut [Frame]) {
        let rate = self.sample_rate as f32;
        for output in output.chunks_mut(BLOCK) {
            let length = output.len();
            let glide = 1.0 / (GLIDE_SECONDS * rate + length as f32 / 2.0).max(length as f32);
            let block = Block { length, rate, glide };
            track::follow_leaders(&mut self.tracks, block);
            self.mix_tracks(block);
            self.buses.finish(block, output);
        }
        for frame in output {
            let peak = frame[0].abs().max(frame[1].abs()).max(1.0);
            self.limiter_gain =
                (self.limiter_gain + 1.0 / (RELEASE_SECONDS * rate)).min(1.0 / peak);
            *frame = frame.map(|sample| sample * self.limiter_gain);
        }
    }

    fn mix_tracks(&mut self, block: Block) {
        let mut budget = FILTER_BUDGET;
        let gone = self.tracks.extract_if(.., |track| {
            track.mix(block, &mut self.buses, (&self.kernels, &mut budget), &mut self.spent);
            track.is_gone()
        });
        self.spare_resamplers.extend(gone.map(|track| track.resampler));
    }

    /// How many of each track's frames have been mixed, for a [`Report`](super::Report).
    pub fn mixed(&self) -> impl Iterator<Item = (TrackId, f64)> {
        self.tracks.iter().map(|track| (track.id, track.resampler.position()))
    }

    /// The chunks that it has finished with, to be dropped on a thread that can afford to wait.
    pub fn spent(&mut self) -> impl Iterator<Item = Vec<Frame>> {
        self.spent.drain(..)
    }
}

impl std::fmt::Debug for Mixer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Mixer({} tracks at {} Hz)", self.tracks.len(), self.sample_rate)
    }
}
