//! One run of frames on its way to a bus.

use super::buses::Buses;
use super::kernels::Kernels;
use super::resampler::Resampler;
use super::{BLOCK, Block, add_scaled, flushed};
use crate::{Frame, Steering, TrackId};

/// The length of the fade that keeps a stop, a pause or an empty queue from clicking.
const EASE_SECONDS: f32 = 0.005;
/// Where the head's shadow begins.
const SHADOW_HERTZ: f32 = 1500.0;
/// The furthest that any kernel reaches ahead.
const LOOK_AHEAD: f64 = super::kernels::LONGEST_REACH as f64;

pub(super) struct Track {
    pub(super) id: TrackId,
    pub(super) steering: Steering,
    pub(super) resampler: Resampler,
    /// Its frames to one of the output's, at a pitch of 1.
    ratio: f64,
    gains: [f32; 2],
    shadow: f32,
    /// The last frame, less its treble.
    bass: Frame,
    ease: f32,
    /// Frames received in all. Past the end, silence is read.
    received: f64,
    wait: Option<Wait>,
    is_complete: bool,
    is_stopped: bool,
}

/// The time until a track begins. Both numbers are in the output's frames.
#[derive(Clone, Copy)]
struct Wait {
    /// With the place in it, at a pitch of 1.
    leader: Option<(TrackId, f64)>,
    left: f64,
    /// Whether its leader stands still.
    is_held: bool,
    catches_up: bool,
}

/// Works out how long each waiting track has left, from where its leader is.
pub(super) fn follow_leaders(tracks: &mut [Track], block: Block) {
    for index in 0..tracks.len() {
        let Some(mut wait) = tracks[index].wait else { continue };
        let Some((id, place)) = wait.leader else { continue };
        wait.is_held = false;
        if let Some(leader) = tracks.iter().find(|it| it.id == id && !it.is_stopped) {
            let own = leader.wait.map_or(0.0, |wait| wait.left);
            wait.left = own + (place * leader.ratio - leader.resampler.position()) / leader.step();
            wait.is_held = leader.runnable(block) == 0 || leader.wait.is_some_and(|it| it.is_held);
        }
        tracks[index].wait = Some(wait);
    }
}

impl Track {
    pub(super) fn new(
        id: TrackId,
        ratio: f64,
        steering: Steering,
        ease_in: bool,
        resampler: Resampler,
    ) -> Self {
        Self {
            id,
            steering,
            resampler,
            ratio,
            gains: steering.gains,
            shadow: steering.shadow,
            bass: [0.0; 2],
            ease: if ease_in || steering.paused { 0.0 } else { 1.0 },
            received: 0.0,
            wait: None,
            is_complete: false,
            is_stopped: false,
        }
    }

    pub(super) fn feed(&mut self, frames: Vec<Frame>, is_last: bool) {
        self.received += frames.len() as f64;
        self.is_complete = is_last;
        self.resampler.feed(frames);
    }

    pub(super) fn schedule(&mut self, leader: Option<TrackId>, frames: f64, catches_up: bool) {
        if self.resampler.position() == 0.0 {
            let leader = leader.map(|id| (id, frames));
            self.wait = Some(Wait { leader, left: frames, is_held: false, catches_up });
        }
    }

    pub(super) fn stop(&mut self) {
        self.is_stopped = true;
        if self.wait.take().is_some() {
            self.ease = 0.0;
        }
    }

    pub(super) fn is_gone(&self) -> bool {
        self.is_stopped && self.ease == 0.0
    }

    fn step(&self) -> f64 {
        self.ratio * self.steering.pitch
    }

    /// How many of the block's frames it plays before it has to ease out.
    fn runnable(&self, block: Block) -> usize {
        if self.is_stopped || self.steering.paused {
            return 0;
        } else if self.is_complete {
            return block.length;
        }
        let in_hand = (self.received - self.resampler.position() - LOOK_AHEAD) / self.step();
        ((in_hand - f64::from(EASE_SECONDS * block.rate + 2.0)) as usize).min(block.length)
    }

    /// The frame of the block on which it plays, unless it waits through all of it.
    fn first_frame(&mut self, block: Block) -> Option<usize> {
        let Some(wait) = &mut self.wait else { return Some(0) };
        let (first, catches_up) = (wait.left.round(), wait.catches_up);
        if wait.is_held || first >= block.length as f64 {
            wait.left -= if wait.is_held { 0.0 } else { block.length as f64 };
            (self.gains, self.shadow) = (self.steering.gains, self.steering.shadow);
            return None;
        }
        self.wait = None;
        if first < 0.0 && catches_up {
            self.resampler.skip(-first * self.step());
            self.ease = 0.0;
        } else if self.steering.paused {
            self.ease = 0.0;
        }
        Some(first as usize)
    }

    pub(super) fn mix(
        &mut self,
        block: Block,
        buses: &mut Buses,
        (kernels, budget): (&Kernels, &mut usize),
        spent: &mut Vec<Vec<Frame>>,
    ) {
        let Some(first) = self.first_frame(block) else { return };
        let block = Block { length: block.length - first, ..block };
        let (mut frames, mut eases) = ([[0.0; 2]; BLOCK], [1.0; BLOCK]);
        let runnable = self.runnable(block);
        let is_easing = self.ease < 1.0 || runnable < block.length;
        let count = if is_easing { self.ease(block, runnable, &mut eases) } else { block.length };
        if count > 0 {
            let frames = &mut frames[..count];
            let kernel = kernels.choose(self.step(), self.steering.pitch, budget);
            self.resampler.read(frames, self.step(), kernel, spent);
            for (frame, ease) in frames.iter_mut().zip(eases).take_while(|_| is_easing) {
                *frame = frame.map(|sample| sample * ease);
            }
            self.cast_shadow(block, frames);
            let gains = self.gains;
            let slopes = [0, 1].map(|at| block.glide(&mut self.gains[at], self.steering.gains[at]));
            add_scaled(&mut buses.input(self.steering.bus)[first..], frames, gains, slopes);
        }
        if self.ease == 0.0 {
            (self.gains, self.shadow) = (self.steering.gains, self.steering.shadow);
        }
        if self.is_gone() {
            self.resampler.reset(spent);
        }
    }

    /// Fills in the fade of each frame, and gives how many there are before it is silent.
    fn ease(&mut self, block: Block, runnable: usize, eases: &mut [f32; BLOCK]) -> usize {
        let step = 1.0 / (EASE_SECONDS * block.rate);
        for (at, ease) in eases[..block.length].iter_mut().enumerate() {
            self.ease = (self.ease + if at < runnable { step } else { -step }).clamp(0.0, 1.0);
            *ease = self.ease;
            if self.ease == 0.0 {
                return at;
            }
        }
        block.length
    }

    fn cast_shadow(&mut self, block: Block, frames: &mut [Frame]) {
        let (mut shadow, mut bass) = (self.shadow, self.bass);
        let slope = block.glide(&mut self.shadow, self.steering.shadow);
        if shadow == 0.0 && slope == 0.0 {
            self.bass = frames[frames.len() - 1];
            return;
        }
        let kept = block.rate / (block.rate + std::f32::consts::TAU * SHADOW_HERTZ);
        for frame in frames {
            for side in 0..2 {
                bass[side] = bass[side] * kept + frame[side] * (1.0 - kept);
                frame[side] += (bass[side] - frame[side]) * shadow;
            }
            shadow += slope;
        }
        self.bass = bass.map(flushed);
    }
}
