//! What is to happen later. Each belongs to a node, and ends with it.

use std::collections::BTreeMap;

use floptle_luau::mlua::{Function, Thread};
use glam::DVec3;

use super::{NodeId, World};
use crate::digest::Hasher;

const MAX_TIMERS: usize = 500_000;

/// Rounding in the sum of sixtieths must not make a wait of one second take 61 ticks.
const SLACK: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TimerId(pub(crate) u64);

pub(crate) struct Timer {
    pub(crate) owner: NodeId,
    /// In the game's time.
    pub(crate) due: f64,
    pub(crate) action: Action,
}

#[derive(Clone)]
pub(crate) enum Action {
    Once(Function),
    Every(f64, Function),
    /// A task, and the function that it began as.
    Resume(Thread, Function),
    Tween(Box<Tween>),
}

#[derive(Clone)]
pub(crate) struct Tween {
    pub(crate) began: f64,
    pub(crate) seconds: f64,
    pub(crate) ease: fn(f64) -> f64,
    /// Each field, with its first and last value.
    pub(crate) tracks: Vec<(Field, DVec3, DVec3)>,
    pub(crate) step: Option<Function>,
    pub(crate) done: Option<Function>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Pos,
    Angles,
    Scale,
    Color,
    Opacity,
}

#[derive(Default)]
pub(crate) struct Timers {
    /// In order of making, which is the order in which those due in one tick run.
    pub(crate) all: BTreeMap<TimerId, Timer>,
    made: u64,
    /// In this tick.
    pub(super) has_overflowed: bool,
    /// Those that have ended since the last tick, whose handles can be let go.
    pub(crate) ended: Vec<TimerId>,
}

impl Timers {
    pub(crate) fn add(&mut self, timer: Timer) -> Result<TimerId, &'static str> {
        if self.all.len() >= MAX_TIMERS {
            self.cancel_runaways();
            return Err(
                "500,000 timers were waiting, so those of the node with most are cancelled",
            );
        }
        self.made += 1;
        self.all.insert(TimerId(self.made), timer);
        Ok(TimerId(self.made))
    }

    /// Timers that breed would otherwise stay at the limit, and slow every tick from now on.
    fn cancel_runaways(&mut self) {
        if std::mem::replace(&mut self.has_overflowed, true) {
            return;
        }
        let mut counts = BTreeMap::<NodeId, usize>::new();
        self.all.values().for_each(|timer| *counts.entry(timer.owner).or_default() += 1);
        let worst = counts.into_iter().max_by_key(|entry| entry.1).map(|entry| entry.0);
        let runaways = self.all.extract_if(.., |_, timer| Some(timer.owner) == worst);
        self.ended.extend(runaways.map(|(id, _)| id));
    }

    pub(crate) fn cancel(&mut self, id: TimerId) {
        self.ended.extend(self.all.remove(&id).map(|_| id));
    }

    pub(super) fn hash(&self, hasher: &mut Hasher) {
        hasher.count(self.made);
        for (id, timer) in &self.all {
            hasher.count(id.0);
            hasher.numbers([timer.due]);
        }
    }
}

impl Tween {
    /// How far through it is at `time`, from 0 to exactly 1.
    pub(crate) fn progress(&self, time: f64) -> f64 {
        let elapsed = time - self.began;
        if elapsed + SLACK >= self.seconds { 1.0 } else { elapsed / self.seconds }
    }
}

impl World {
    /// The timers that are due, and those whose nodes have gone.
    pub(crate) fn due_timers(&self) -> Vec<TimerId> {
        let is_due = |timer: &Timer| {
            timer.due <= self.time.now + SLACK || self.tree.get(timer.owner).is_none()
        };
        self.timers.all.iter().filter(|(_, timer)| is_due(timer)).map(|(&id, _)| id).collect()
    }

    pub(super) fn cancel_orphaned_timers(&mut self) {
        let Timers { all, ended, .. } = &mut self.timers;
        let orphans = all.extract_if(.., |_, timer| self.tree.get(timer.owner).is_none());
        ended.extend(orphans.map(|(id, _)| id));
    }

    pub(crate) fn field(&self, id: NodeId, field: Field) -> DVec3 {
        let node = &self.tree[id];
        match field {
            Field::Pos => node.motion.get().pos,
            Field::Angles => node.motion.angles(),
            Field::Scale => node.motion.get().scale,
            Field::Color => node.color,
            Field::Opacity => DVec3::splat(node.opacity),
        }
    }

    pub(crate) fn set_field(&mut self, id: NodeId, field: Field, value: DVec3) {
        let tick = self.tick;
        let Some(node) = self.restyling(id).filter(|_| value.is_finite()) else { return };
        match field {
            Field::Pos => node.motion.set_pos(value, tick),
            Field::Angles => node.motion.set_angles(value, tick),
            Field::Scale => node.motion.set_scale(value, tick),
            Field::Color => node.color = value.max(DVec3::ZERO),
            Field::Opacity => node.opacity = value.x.clamp(0.0, 1.0),
        }
    }
}
