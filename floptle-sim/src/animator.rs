//! Which clips a node is playing, and how far into them it is.

use floptle_model::{Model, Pose};

use crate::held::HeldJoints;
use crate::{Hasher, Time};

/// A fade that interrupts this many others drops the oldest.
const MAX_LAYERS: usize = 4;

/// How to play a clip.
#[derive(Clone, Copy, Debug)]
pub struct Playing {
    /// 1 is as it was made, and below 0 is backwards.
    pub speed: f64,
    /// Whether it goes round, or holds its last pose.
    pub is_looped: bool,
    /// Seconds over which it takes over from what was playing.
    pub fade: f64,
    /// Whether to begin again if it is playing already.
    pub restarts: bool,
}

impl Default for Playing {
    fn default() -> Self {
        Self { speed: 1.0, is_looped: true, fade: 0.15, restarts: false }
    }
}

#[derive(Clone, Debug)]
struct Layer {
    clip: usize,
    duration: f64,
    how: Playing,
    /// Seconds into the clip. It is neither wrapped nor held, so that a frame can look back.
    time: f64,
    /// Seconds since it began.
    age: f64,
}

impl Layer {
    fn has_ended(&self) -> bool {
        let is_past =
            if self.how.speed < 0.0 { self.time <= 0.0 } else { self.time >= self.duration };
        !self.how.is_looped && is_past
    }

    fn weight(&self, seconds_ago: f64) -> f64 {
        if self.how.fade > 0.0 { (self.age - seconds_ago) / self.how.fade } else { 1.0 }
    }

    fn sample(&self, model: &Model, seconds_ago: f64, pose: &mut Pose) {
        let time = self.time - self.how.speed * seconds_ago.min(self.age);
        let wraps = self.how.is_looped && self.duration > 0.0;
        let time = if wraps { time.rem_euclid(self.duration) } else { time };
        model.sample(self.clip, time.clamp(0.0, self.duration) as f32, pose);
    }
}

/// Holds only times, and the joints that the game has posed. The pose is worked out when it is asked for, so a tick costs almost nothing.
#[derive(Clone, Debug, Default)]
pub struct Animator {
    /// The newest is last, and fades in over those before it.
    layers: Vec<Layer>,
    pub(crate) held: HeldJoints,
    /// Whether its node is among those that are advanced each tick.
    pub(crate) is_listed: bool,
    /// The game's time when a clip was last asked for.
    asked_at: f64,
    /// Counts the clips that have begun, round and round.
    pub starts: u8,
}

impl Animator {
    /// `clip` is an index into the model's clips. One that has ended begins again, unless it was
    /// also asked for in the last tick.
    pub(crate) fn play(&mut self, model: &Model, clip: usize, how: Playing, time: &Time) {
        let is_held = time.now - std::mem::replace(&mut self.asked_at, time.now) < 1.5 * time.dt;
        if let Some(newest) = self.layers.last_mut()
            && newest.clip == clip
            && !how.restarts
            && (!newest.has_ended() || is_held && !how.is_looped && how.speed == newest.how.speed)
        {
            if newest.how.is_looped && !how.is_looped && newest.duration > 0.0 {
                newest.time = newest.time.rem_euclid(newest.duration);
            }
            newest.how = Playing { fade: newest.how.fade, ..how };
            return;
        }
        if self.layers.len() == MAX_LAYERS {
            self.layers.remove(0);
        }
        let duration = f64::from(model.clips()[clip].duration());
        let time = if how.speed < 0.0 { duration } else { 0.0 };
        self.starts = self.starts.wrapping_add(1);
        self.layers.push(Layer { clip, duration, how, time, age: 0.0 });
    }

    /// Back to the pose in which the model was saved.
    pub(crate) fn stop(&mut self) {
        self.layers.clear();
    }

    /// The clip that is playing, unless it has ended.
    pub fn clip(&self) -> Option<usize> {
        self.layers.last().filter(|layer| !layer.has_ended()).map(|layer| layer.clip)
    }

    /// The clip that was last asked for, even if it has ended, and how.
    pub fn last_clip(&self) -> Option<(usize, Playing)> {
        self.layers.last().map(|layer| (layer.clip, layer.how))
    }

    /// Whether another tick would change the pose.
    pub fn is_active(&self) -> bool {
        self.layers.len() > 1 || self.clip().is_some() || self.held.is_changing()
    }

    /// Takes one tick of `seconds`, and returns whether the clip has just ended.
    pub(crate) fn advance(&mut self, seconds: f64) -> bool {
        let playing = self.clip();
        // Judged before the step, since frames are still to be drawn from within it.
        let covering = self.layers.iter().rposition(|layer| layer.weight(0.0) >= 1.0);
        self.layers.drain(..covering.unwrap_or(0));
        for layer in &mut self.layers {
            layer.time += layer.how.speed * seconds;
            layer.age += seconds;
        }
        playing.is_some() && self.clip().is_none()
    }

    /// These fix the pose.
    pub(crate) fn hash(&self, hasher: &mut Hasher) {
        for Layer { clip, how, time, age, .. } in &self.layers {
            hasher.count((*clip as u64) << 1 | u64::from(how.is_looped));
            hasher.numbers([*time, *age, how.speed, how.fade]);
        }
        hasher.number(self.asked_at);
        self.held.hash(hasher);
    }

    /// Overwrites `pose` with the one that held `seconds_ago`, which is less than a tick.
    pub fn pose(&self, model: &Model, seconds_ago: f64, pose: &mut Pose, scratch: &mut Pose) {
        match self.layers.first() {
            Some(oldest) => oldest.sample(model, seconds_ago, pose),
            None => pose.clone_from(model.rest_pose()),
        }
        for layer in self.layers.iter().skip(1) {
            layer.sample(model, seconds_ago, scratch);
            pose.blend(scratch, layer.weight(seconds_ago) as f32);
        }
        self.held.apply(seconds_ago, pose);
    }
}
