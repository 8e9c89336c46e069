//! What is to happen later. Each timer belongs to a node, and ends with it.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::Arc;

use crate::components::own;
use crate::{ComponentId, Error, Hasher, NodeId, Setter, State, Tree, Value, choice};

const MAX_TIMERS: usize = 500_000;

/// Rounding in the sum of sixtieths must not make a wait of one second take 61 ticks.
const SLACK: f64 = 1e-9;

/// Names a timer. The first is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimerId(pub u64);

/// The number by which the game's logic knows a function or another value of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScriptValue(pub u64);

/// Something that is due at a time.
#[derive(Clone, Debug)]
pub struct Timer {
    /// The node that it ends with.
    pub owner: NodeId,
    /// In the game's time.
    pub due: f64,
    /// What is then to be done.
    pub action: Action,
}

/// What a timer does. It is for the game's logic to do.
#[derive(Clone, Debug)]
pub enum Action {
    /// Calls a function.
    Once(ScriptValue),
    /// Calls one again and again, this many seconds apart.
    Every(f64, ScriptValue),
    /// Resumes a task.
    Resume(ScriptValue),
    /// Moves fields, on every tick.
    Tween(Arc<Tween>),
}

choice! {
    /// How a tween's pace changes.
    pub enum Ease {
        /// Slow at both ends.
        Smooth = "smooth",
        /// Even.
        Linear = "linear",
        /// Slow at first.
        In = "in",
        /// Slow at last.
        Out = "out",
        /// Goes past its end, and comes back.
        Back = "back",
        /// Swings about its end.
        Elastic = "elastic",
    }
}

impl Ease {
    fn at(self, t: f64) -> f64 {
        let rest_cubed = (1.0 - t) * (1.0 - t) * (1.0 - t);
        match self {
            _ if t == 1.0 => 1.0,
            Self::Smooth => t * t * (3.0 - 2.0 * t),
            Self::Linear => t,
            Self::In => t * t * t,
            Self::Out => 1.0 - rest_cubed,
            Self::Back => 1.0 + (t - 1.0) * (t - 1.0) * (2.7 * t - 1.0),
            Self::Elastic => 1.0 - rest_cubed * libm::cos(t * TAU * 2.5),
        }
    }
}

/// Moves fields of its node to new values.
#[derive(Clone, Debug)]
pub struct Tween {
    /// The game's time at its start.
    pub began: f64,
    /// How long it takes.
    pub seconds: f64,
    /// How its pace changes.
    pub ease: Ease,
    /// From [`State::track`].
    pub tracks: Vec<Track>,
    /// To be called on each tick, with how far it has got.
    pub step: Option<ScriptValue>,
    /// To be called at its end.
    pub done: Option<ScriptValue>,
}

/// A component, and the part of it that a tween moves.
type Claim = (ComponentId, u64);

/// One field of a tween, with its first and last value.
#[derive(Clone, Debug)]
pub struct Track {
    field: (ComponentId, usize),
    from: Value,
    to: Value,
}

impl Track {
    /// What a newer tween takes over. A node's angles and its rotation are one thing, and each
    /// of a shader's parameters is a thing of its own.
    fn claim(&self) -> Claim {
        match (self.field, &self.to) {
            ((ComponentId::NODE, own::ANGLES), _) => (ComponentId::NODE, own::ROTATION as u64),
            ((component, _), Value::Table(entries)) => {
                let mut hasher = Hasher::default();
                entries.iter().for_each(|(name, _)| name.hash(&mut hasher));
                (component, hasher.finish().0)
            }
            ((component, field), _) => (component, field as u64),
        }
    }
}

/// A state's timers.
#[derive(Clone, Debug, Default)]
pub struct Timers {
    /// In order of making, which is the order in which those due in one tick run. Snapshots share
    /// these two until they change.
    all: Arc<BTreeMap<TimerId, Timer>>,
    /// For each field, the latest tween of it, which alone may move it.
    movers: Arc<BTreeMap<(NodeId, Claim), TimerId>>,
    /// Of each timer's hash, so that the digest pays only for those that change.
    sum: u64,
    /// None is due before this.
    earliest: f64,
    /// Whether a node has been destroyed since the timers were last looked through.
    pub(crate) may_have_orphans: bool,
    made: u64,
    /// In this tick.
    has_overflowed: bool,
    ended: Vec<TimerId>,
}

impl Timers {
    /// Starts a timer.
    ///
    /// # Errors
    /// If too many are waiting. Those of the node with most are then cancelled.
    pub fn add(&mut self, timer: Timer) -> Result<TimerId, Error> {
        if self.all.len() >= MAX_TIMERS {
            self.cancel_runaways();
            let message =
                "500,000 timers were waiting, so those of the node with most are cancelled";
            return Err(message.into());
        }
        self.made += 1;
        let id = TimerId(self.made);
        if let Action::Tween(tween) = &timer.action {
            Arc::make_mut(&mut self.movers)
                .extend(tween.tracks.iter().map(|track| ((timer.owner, track.claim()), id)));
        }
        (self.sum, self.earliest) =
            (self.sum.wrapping_add(timer.hash(id)), self.earliest.min(timer.due));
        Arc::make_mut(&mut self.all).insert(id, timer);
        Ok(id)
    }

    /// A timer that has not ended.
    pub fn get(&self, id: TimerId) -> Option<&Timer> {
        self.all.get(&id)
    }

    /// Whether none is waiting.
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Has a timer fall due again.
    pub fn postpone(&mut self, id: TimerId, due: f64) {
        if let Some(timer) = Arc::make_mut(&mut self.all).get_mut(&id) {
            self.sum =
                self.sum.wrapping_sub(hash_due(id, timer.due)).wrapping_add(hash_due(id, due));
            (timer.due, self.earliest) = (due, self.earliest.min(due));
        }
    }

    /// Ends a timer, unless it has ended.
    pub fn cancel(&mut self, id: TimerId) {
        let Some(timer) = Arc::make_mut(&mut self.all).remove(&id) else { return };
        self.sum = self.sum.wrapping_sub(timer.hash(id));
        let Timer { owner, action, .. } = timer;
        self.ended.push(id);
        let Action::Tween(tween) = action else { return };
        for key in tween.tracks.iter().map(|track| (owner, track.claim())) {
            if self.movers.get(&key) == Some(&id) {
                Arc::make_mut(&mut self.movers).remove(&key);
            }
        }
    }

    /// Those that have ended since the last call.
    pub fn take_ended(&mut self) -> Vec<TimerId> {
        std::mem::take(&mut self.ended)
    }

    /// Every value of the game's logic that a timer holds.
    pub fn script_values(&self) -> impl Iterator<Item = ScriptValue> {
        let of = |timer: &Timer| match timer.action {
            Action::Once(function) | Action::Every(_, function) => [Some(function), None],
            Action::Resume(task) => [Some(task), None],
            Action::Tween(ref tween) => [tween.step, tween.done],
        };
        self.all.values().flat_map(of).flatten()
    }

    fn matching(&self, test: impl Fn(&Timer) -> bool) -> Vec<TimerId> {
        self.all.iter().filter(|(_, timer)| test(timer)).map(|(&id, _)| id).collect()
    }

    fn cancel_matching(&mut self, test: impl Fn(&Timer) -> bool) {
        self.matching(test).into_iter().for_each(|id| self.cancel(id));
    }

    /// Timers that breed would otherwise stay at the limit, and slow every tick from now on.
    fn cancel_runaways(&mut self) {
        if std::mem::replace(&mut self.has_overflowed, true) {
            return;
        }
        let mut counts = BTreeMap::<NodeId, usize>::new();
        self.all.values().for_each(|timer| *counts.entry(timer.owner).or_default() += 1);
        let worst = counts.into_iter().max_by_key(|entry| entry.1).map(|entry| entry.0);
        self.cancel_matching(|timer| Some(timer.owner) == worst);
    }

    pub(crate) fn cancel_all(&mut self) {
        self.cancel_matching(|_| true);
    }

    pub(crate) fn cancel_orphans(&mut self, tree: &Tree) {
        if std::mem::take(&mut self.may_have_orphans) {
            self.cancel_matching(|timer| tree.get(timer.owner).is_none());
        }
    }

    pub(crate) fn begin_tick(&mut self) {
        self.has_overflowed = false;
    }

    pub(crate) fn hash(&self, hasher: &mut Hasher) {
        hasher.count(self.made);
        hasher.count(self.sum);
    }
}

/// Apart from the rest of a timer's hash, since it alone changes.
fn hash_due(id: TimerId, due: f64) -> u64 {
    let mut hasher = Hasher::default();
    hasher.count(id.0);
    hasher.number(due);
    hasher.finish().0
}

impl Timer {
    fn hash(&self, id: TimerId) -> u64 {
        let mut hasher = Hasher::default();
        hasher.count(id.0 << 24 | self.owner.slot() as u64);
        match &self.action {
            Action::Every(period, _) => hasher.number(*period),
            Action::Tween(tween) => {
                hasher.numbers([tween.began, tween.seconds, tween.ease as u8 as f64]);
                for Track { field: (component, field), from, to } in &tween.tracks {
                    hasher.numbers([component.0 as f64, *field as f64]);
                    [from, to].into_iter().for_each(|value| value.hash(&mut hasher));
                }
            }
            Action::Once(_) | Action::Resume(..) => {}
        }
        hasher.finish().0.wrapping_add(hash_due(id, self.due))
    }
}

impl State {
    /// The timers that are due, and those whose nodes have gone.
    pub fn due_timers(&mut self) -> Vec<TimerId> {
        let (latest, timers, mut due) = (self.time.now + SLACK, &mut self.timers, Vec::new());
        let may_have_orphans = std::mem::take(&mut timers.may_have_orphans);
        if timers.earliest <= latest || may_have_orphans {
            timers.earliest = f64::INFINITY;
            for (&id, timer) in timers.all.iter() {
                timers.earliest = timers.earliest.min(timer.due);
                if timer.due <= latest || may_have_orphans && self.tree.get(timer.owner).is_none() {
                    due.push(id);
                }
            }
        }
        due
    }

    /// A track from a field's present value to `to`.
    ///
    /// # Errors
    /// If the field cannot hold that value, has none now, or is not one that a tween can move.
    pub fn track(
        &self,
        id: NodeId,
        component: ComponentId,
        field: usize,
        to: Value,
    ) -> Result<Track, Error> {
        let (description, from) = (&self.schema[component], self.get(id, component, field));
        let (name, own) = (description.name, &description.fields[field]);
        own.check(&to)?;
        match from {
            _ if description.setter == Setter::Replace => {
                Err(format!("a {name} is set whole, so no tween can move it").into())
            }
            _ if !own.kind.is_continuous() || to == Value::Nil => {
                Err("a tween moves only numbers, vectors, colours and rotations".into())
            }
            None => Err(format!("this node has no {name}; give it one first").into()),
            Some(Value::Nil) => Err("it has no value to start from; set it first".into()),
            Some(Value::Table(from)) if !can_move(&from, &to) => {
                Err("a parameter moves only from a number or vector that it has; set it first"
                    .into())
            }
            Some(from) => Ok(Track { field: (component, field), from, to }),
        }
    }

    /// Moves a tween's fields to where they are due. Gives its eased progress, and whether that is all.
    pub fn advance_tween(&mut self, id: TimerId, owner: NodeId, tween: &Tween) -> (f64, bool) {
        let elapsed = self.time.now - tween.began;
        let has_ended = elapsed + SLACK >= tween.seconds;
        let eased = tween.ease.at(if has_ended { 1.0 } else { elapsed / tween.seconds });
        for track @ &Track { field: (component, field), ref from, ref to } in &tween.tracks {
            if self.timers.movers.get(&(owner, track.claim())) != Some(&id) {
                continue;
            }
            let described = &self.schema[component].fields[field];
            let value = match from.toward(to, eased) {
                // An ease may go past either end.
                Value::Number(number) => {
                    Value::Number(number.clamp(*described.range.start(), *described.range.end()))
                }
                other => other,
            };
            if component == ComponentId::NODE {
                if described.check(&value).is_ok() {
                    self.write_own(owner, field, value);
                }
            } else if self.tree[owner].any_component(component).is_some() {
                // A value on the way that the component refuses is passed over.
                drop(self.set(owner, component, vec![(field, value)]));
            }
        }
        (eased, has_ended)
    }
}

/// Whether each parameter of `to` has a value of its kind to start from.
fn can_move(from: &[(Value, Value)], to: &Value) -> bool {
    let Value::Table(to) = to else { return false };
    to.iter().all(|(name, end)| {
        let is_alike = |start: &Value| std::mem::discriminant(start) == std::mem::discriminant(end);
        matches!(end, Value::Number(_) | Value::Vector(_) | Value::List(_))
            && from.iter().any(|(own, start)| own == name && is_alike(start))
    })
}
