//! The last stage, which runs on the sound's own thread.
//!
//! A page's sound thread shares no memory with the program, so `page/mixer.js` does the same sums
//! there. A test holds the two to the same samples.

use std::collections::VecDeque;

use super::resampler::{FILTER_BUDGET, Kernel, Resampler, Speed};
use super::{Command, Steering, TrackId};
use crate::{Frame, Speaker};

/// The length of the fade that keeps a stop, a pause or an empty queue from clicking.
const EASE_SECONDS: f32 = 0.005;
/// The time constant with which gains follow their steering.
const GLIDE_SECONDS: f32 = 0.008;
/// How long the limiter takes to recover from its deepest cut.
const RELEASE_SECONDS: f32 = 0.25;
/// Gains this near their targets jump there, before they can become slow subnormal numbers.
const NEGLIGIBLE: f32 = 1e-4;
const USUAL_CHUNKS: usize = 64;

/// Resamples tracks, scales them, adds them up and keeps the sum within full scale.
///
/// In ordinary play it neither allocates nor frees, if its owner takes the
/// [`spent`](Self::spent) chunks away.
#[derive(Debug)]
pub struct Mixer {
    sample_rate: u32,
    tracks: Vec<Track>,
    spare_queues: Vec<VecDeque<Vec<Frame>>>,
    spent: Vec<Vec<Frame>>,
    limiter_gain: f32,
    kernel: Kernel,
}

#[derive(Debug)]
struct Track {
    id: TrackId,
    /// Its frames to one of the output's, at a pitch of 1.
    ratio: f64,
    steering: Steering,
    gains: [f32; 2],
    ease: f32,
    queue: VecDeque<Vec<Frame>>,
    /// How much of the queue's first chunk has been read.
    index: usize,
    /// Frames received in all. Past the end, silence is read.
    received: f64,
    resampler: Resampler,
    is_complete: bool,
    is_stopped: bool,
}

impl Mixer {
    /// A mixer that gives this many frames a second.
    pub fn new(sample_rate: u32) -> Self {
        // Tracks that are fading out overlap those that replace them.
        let room = 2 * Speaker::MAX_TRACKS;
        Self {
            sample_rate,
            tracks: Vec::with_capacity(room),
            spare_queues: (0..room).map(|_| VecDeque::with_capacity(USUAL_CHUNKS)).collect(),
            spent: Vec::with_capacity(room * USUAL_CHUNKS),
            limiter_gain: 1.0,
            kernel: Kernel::new(),
        }
    }

    /// Obeys a command. One for a track that it does not have is ignored.
    pub fn obey(&mut self, command: Command) {
        let find = |id| self.tracks.iter().position(|track| track.id == id);
        match command {
            Command::Start { track, sample_rate, steering, ease_in } => self.tracks.push(Track {
                id: track,
                ratio: f64::from(sample_rate) / f64::from(self.sample_rate),
                steering,
                gains: steering.gains,
                ease: if ease_in || steering.paused { 0.0 } else { 1.0 },
                queue: self.spare_queues.pop().unwrap_or_default(),
                index: 0,
                received: 0.0,
                resampler: Resampler::new(),
                is_complete: false,
                is_stopped: false,
            }),
            Command::Feed { track, frames, is_last } => {
                let Some(index) = find(track) else { return self.spent.push(frames) };
                let track = &mut self.tracks[index];
                track.received += frames.len() as f64;
                track.is_complete = is_last;
                track.queue.push_back(frames);
            }
            Command::Steer { track, steering } => {
                if let Some(index) = find(track) {
                    self.tracks[index].steering = steering;
                }
            }
            Command::Stop { track } => {
                if let Some(index) = find(track) {
                    self.tracks[index].is_stopped = true;
                }
            }
        }
    }

    /// Fills `output` with what comes next.
    pub fn render(&mut self, output: &mut [Frame]) {
        let rate = self.sample_rate as f32;
        output.fill([0.0; 2]);
        let mut budget = FILTER_BUDGET;
        self.tracks.retain_mut(|track| {
            let is_held = track.steering.paused && track.ease == 0.0;
            let budget = if is_held { &mut 0 } else { &mut budget };
            let speed = Speed::new(track.ratio, track.steering.pitch, budget);
            track.add_to(output, rate, speed, &self.kernel, &mut self.spent);
            let is_gone = track.is_stopped && track.ease == 0.0;
            if is_gone {
                self.spent.extend(track.queue.drain(..));
                self.spare_queues.push(std::mem::take(&mut track.queue));
            }
            !is_gone
        });
        for frame in output {
            let peak = frame[0].abs().max(frame[1].abs()).max(1.0);
            self.limiter_gain =
                (self.limiter_gain + 1.0 / (RELEASE_SECONDS * rate)).min(1.0 / peak);
            *frame = frame.map(|sample| sample * self.limiter_gain);
        }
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

impl Track {
    fn add_to(
        &mut self,
        output: &mut [Frame],
        rate: f32,
        speed: Speed,
        kernel: &Kernel,
        spent: &mut Vec<Vec<Frame>>,
    ) {
        let (ease_step, glide) = (1.0 / (EASE_SECONDS * rate), 1.0 / (GLIDE_SECONDS * rate));
        let needed_to_ease_out =
            speed.step * f64::from(EASE_SECONDS * rate + 2.0) + (speed.reach + 1) as f64;
        for frame in output {
            let is_starving =
                !self.is_complete && self.received - self.resampler.position() < needed_to_ease_out;
            let is_running = !(is_starving || self.is_stopped || self.steering.paused);
            self.ease =
                (self.ease + if is_running { ease_step } else { -ease_step }).clamp(0.0, 1.0);
            if self.ease == 0.0 {
                self.gains = self.steering.gains;
                return;
            }
            let value = self.resampler.next(speed, kernel, || {
                while let Some(chunk) = self.queue.front() {
                    if let Some(&frame) = chunk.get(self.index) {
                        self.index += 1;
                        return frame;
                    }
                    spent.extend(self.queue.pop_front());
                    self.index = 0;
                }
                [0.0; 2]
            });
            for (side, sample) in frame.iter_mut().enumerate() {
                let gap = self.steering.gains[side] - self.gains[side];
                self.gains[side] += if gap.abs() < NEGLIGIBLE { gap } else { gap * glide };
                *sample += value[side] * self.gains[side] * self.ease;
            }
        }
    }
}
