//! All that poses one node's model.

use std::any::Any;

use floptle_model::{Mixer, Model, Pose, Scratch};

use super::extension::{Extension, Slot, Slotted};
use super::held::HeldJoints;
use crate::Hasher;

#[derive(Debug)]
pub(super) struct Added(pub(super) Slot, pub(super) Box<dyn Extension>);

impl Clone for Added {
    fn clone(&self) -> Self {
        Self(self.0, self.1.duplicate())
    }
}

/// Holds times, and the joints that the game has posed. The pose is worked out when it is asked for, so a tick
/// costs almost nothing.
#[derive(Clone, Debug, Default)]
pub struct Animator {
    pub(super) mixer: Mixer,
    pub(super) held: HeldJoints,
    /// In the order of their slots.
    pub(super) extensions: Vec<Added>,
    /// Whether its node is among those that are advanced each tick.
    pub(super) is_listed: bool,
    /// Whether it has been changed since the last of those, in a way that may have left it at rest.
    pub(super) is_stirred: bool,
    /// Whether its clips stand still, as a ragdoll's do.
    pub(super) is_suspended: bool,
    /// The game's time when each layer was last asked to play.
    pub(super) asked_at: [f64; Mixer::LAYERS as usize],
    /// The length of the last tick that it took.
    pub(super) dt: f64,
}

impl Animator {
    /// What its layers are playing.
    pub fn mixer(&self) -> &Mixer {
        &self.mixer
    }

    /// Whether the last tick changed the pose, or another would.
    pub fn is_active(&self) -> bool {
        self.mixer.is_active()
            || self.held.is_changing()
            || self.extensions.iter().any(|it| it.1.is_active())
    }

    /// Forgets all that belonged to its last model.
    pub(crate) fn reset(&mut self) {
        *self = Self { is_listed: self.is_listed, ..Self::default() };
    }

    pub(super) fn extension<E: Slotted>(&self) -> Option<&E> {
        self.extensions.iter().find_map(|it| (&*it.1 as &dyn Any).downcast_ref())
    }

    /// It is added if there is none.
    pub(super) fn extension_mut<E: Slotted>(&mut self) -> &mut E {
        let at = self.extensions.partition_point(|it| it.0 < E::SLOT);
        if self.extensions.get(at).is_none_or(|it| it.0 != E::SLOT) {
            self.extensions.insert(at, Added(E::SLOT, Box::<E>::default()));
        }
        (&mut *self.extensions[at].1 as &mut dyn Any).downcast_mut().expect("a slot has one type")
    }

    /// These fix the pose.
    pub(crate) fn hash(&self, hasher: &mut Hasher) {
        self.mixer.digest(&mut |bits| hasher.count(bits));
        hasher.number(self.asked_at.iter().sum());
        self.held.hash(hasher);
        self.extensions.iter().for_each(|it| it.1.hash(hasher));
    }

    /// Overwrites `pose` with the one that held `seconds_ago`, which is less than a tick.
    pub fn pose(&self, model: &Model, seconds_ago: f64, pose: &mut Pose, scratch: &mut Scratch) {
        self.pose_below(None, model, seconds_ago, pose, scratch);
    }

    /// The same, with no extension from `slot` on.
    pub(super) fn pose_below(
        &self,
        slot: Option<Slot>,
        model: &Model,
        seconds_ago: f64,
        pose: &mut Pose,
        scratch: &mut Scratch,
    ) {
        let ticks_ago = if self.dt > 0.0 { (seconds_ago / self.dt).min(1.0) } else { 0.0 };
        self.mixer.pose(model, ticks_ago, pose, scratch);
        let wanted = self.extensions.iter().filter(|it| slot.is_none_or(|slot| it.0 < slot));
        wanted
            .clone()
            .filter(|it| it.0 < Slot::OVER_HELD)
            .for_each(|it| it.1.apply(ticks_ago, pose));
        self.held.apply(seconds_ago, pose);
        wanted.filter(|it| it.0 >= Slot::OVER_HELD).for_each(|it| it.1.apply(ticks_ago, pose));
    }
}
