//! The joints of a model that the game has posed, over whatever its clips say.

use floptle_model::{Pose, Transform};

use crate::Hasher;

/// Parts of a joint's place within the joint that it hangs from. The rest is left to the clips.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Channels {
    pub(crate) translation: Option<[f32; 3]>,
    pub(crate) rotation: Option<[f32; 4]>,
    pub(crate) scale: Option<[f32; 3]>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Hold {
    channels: Channels,
    /// Falls from 1 to 0 as it is given back to the clips.
    weight: f64,
}

impl Hold {
    fn over(&self, clip: Transform) -> Transform {
        let held = Transform {
            translation: self.channels.translation.unwrap_or(clip.translation),
            rotation: self.channels.rotation.unwrap_or(clip.rotation),
            scale: self.channels.scale.unwrap_or(clip.scale),
        };
        clip.blend(&held, self.weight as f32)
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct HeldJoint {
    /// Among the model's nodes.
    index: usize,
    now: Hold,
    /// How much weight it loses in a second.
    fade_rate: f64,
    /// If it has changed in this tick: how it was before, and over how many seconds to draw that.
    before: Option<(Hold, f64)>,
}

impl HeldJoint {
    fn change(&mut self, dt: f64) -> &mut Hold {
        let (_, seconds) = self.before.get_or_insert((self.now, dt));
        *seconds = seconds.min(dt);
        &mut self.now
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct HeldJoints(Vec<HeldJoint>);

impl HeldJoints {
    pub(crate) fn holds(&self, index: usize) -> bool {
        self.0.iter().any(|joint| joint.index == index && joint.now.weight > 0.0)
    }

    /// Whether it is drawn differently at different points of this tick, or will be in the next.
    #[inline]
    pub(crate) fn is_changing(&self) -> bool {
        self.0.iter().any(|joint| joint.before.is_some() || joint.fade_rate > 0.0)
    }

    /// Adds to the channels that are held. The change is drawn over `dt`.
    pub(crate) fn hold(&mut self, index: usize, new: Channels, dt: f64) {
        let at = self.0.iter().position(|joint| joint.index == index).unwrap_or(self.0.len());
        if at == self.0.len() {
            self.0.push(HeldJoint { index, ..HeldJoint::default() });
        }
        let joint = &mut self.0[at];
        let is_whole = std::mem::take(&mut joint.fade_rate) == 0.0 && joint.now.weight == 1.0;
        let old = if is_whole { joint.now.channels } else { Channels::default() };
        let channels = Channels {
            translation: new.translation.or(old.translation),
            rotation: new.rotation.or(old.rotation),
            scale: new.scale.or(old.scale),
        };
        *joint.change(dt) = Hold { channels, weight: 1.0 };
    }

    pub(crate) fn release(&mut self, index: usize, seconds: f64, dt: f64) {
        for joint in self.0.iter_mut().filter(|joint| joint.index == index) {
            match 1.0 / seconds {
                rate if rate > 0.0 && rate.is_finite() => joint.fade_rate = rate,
                _ => joint.change(dt).weight = 0.0,
            }
        }
    }

    /// Starts a tick of `dt` seconds, and says whether anything changes in it.
    pub(crate) fn begin_tick(&mut self, dt: f64) -> bool {
        self.0.retain_mut(|joint| {
            let (weight, loss) = (joint.now.weight, joint.fade_rate * dt);
            joint.before = None;
            if joint.fade_rate > 0.0 {
                joint.change(dt).weight = (weight - loss).max(0.0);
            }
            weight > 0.0
        });
        self.is_changing()
    }

    #[inline]
    pub(crate) fn apply(&self, seconds_ago: f64, pose: &mut Pose) {
        for joint in &self.0 {
            let Some(own) = pose.transforms_mut().get_mut(joint.index) else { continue };
            let now = joint.now.over(*own);
            *own = match joint.before {
                Some((before, dt)) if dt > 0.0 => {
                    now.blend(&before.over(*own), (seconds_ago / dt) as f32)
                }
                _ => now,
            };
        }
    }

    pub(crate) fn hash(&self, hasher: &mut Hasher) {
        for HeldJoint { index, now: Hold { channels, weight }, fade_rate, .. } in &self.0 {
            hasher.numbers([*index as f64, *weight, *fade_rate]);
            let Channels { translation, rotation, scale } = channels;
            let parts = [
                translation.as_ref().map(|it| &it[..]),
                rotation.as_ref().map(|it| &it[..]),
                scale.as_ref().map(|it| &it[..]),
            ];
            for numbers in parts.map(Option::unwrap_or_default) {
                hasher.count(numbers.len() as u64);
                hasher.numbers(numbers.iter().copied());
            }
        }
    }
}
