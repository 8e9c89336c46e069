//! A hash of a game's state, equal on every platform.
//!
//! Each node is hashed alone and the results are added up, so one that changes can be taken out of
//! the sum and put in again.

use std::fmt;

use glam::DVec3;
use xxhash_rust::xxh64::xxh64;

use crate::{Change, Changes, Node, NodeId, State};

/// Stands for the whole state of a game at one tick. It shows as sixteen hex digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest(pub u64);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl Digest {
    /// The digest of all that this one stands for, and then `bytes`.
    #[must_use]
    pub fn then(self, bytes: &[u8]) -> Self {
        Self(xxh64(bytes, self.0))
    }
}

/// Takes values in a form that no platform's word size or byte order changes.
#[derive(Clone, Debug, Default)]
pub struct Hasher(u64);

/// XXH64's. Its own round is used a word at a time, as a node has too few for a buffer to pay.
const PRIMES: [u64; 3] = [0x9e37_79b1_85eb_ca87, 0xc2b2_ae3d_27d4_eb4f, 0x1656_67b1_9e37_79f9];

impl Hasher {
    /// Takes a whole number.
    #[inline(always)]
    pub fn count(&mut self, number: u64) {
        // The last term keeps a run of zeros from leaving no trace.
        let sum = self.0.wrapping_add(number.wrapping_mul(PRIMES[1]).wrapping_add(PRIMES[2]));
        self.0 = sum.rotate_left(31).wrapping_mul(PRIMES[0]);
    }

    /// Takes a number.
    #[inline(always)]
    pub fn number(&mut self, number: f64) {
        // Processors disagree on the bits of a NaN.
        self.count(if number.is_nan() { u64::MAX } else { number.to_bits() });
    }

    /// Takes numbers.
    #[inline]
    pub fn numbers(&mut self, numbers: impl IntoIterator<Item = impl Into<f64>>) {
        numbers.into_iter().for_each(|number| self.number(number.into()));
    }

    /// Takes a vector.
    #[inline(always)]
    pub fn vector(&mut self, vector: DVec3) {
        self.number(vector.x);
        self.number(vector.y);
        self.number(vector.z);
    }

    /// Takes text.
    pub fn text(&mut self, text: &str) {
        self.count(xxh64(text.as_bytes(), 0));
    }

    /// The digest of all that it has taken since the last.
    #[inline]
    pub fn finish(&mut self) -> Digest {
        let mut bits = std::mem::take(&mut self.0);
        bits = (bits ^ bits >> 33).wrapping_mul(PRIMES[1]);
        bits = (bits ^ bits >> 29).wrapping_mul(PRIMES[2]);
        Digest(bits ^ bits >> 32)
    }
}

/// Gives the digest of a state again and again, at a cost in proportion to what changed.
#[derive(Clone, Debug, Default)]
pub struct Digester {
    slots: Vec<Hashed>,
    stale: Vec<Change>,
    sum: u64,
    hasher: Hasher,
}

#[derive(Clone, Copy, Debug, Default)]
struct Hashed {
    look: u64,
    /// Of that and the node's rotation and scale, as they were after this many turns.
    basis: u64,
    turns: u32,
    whole: u64,
}

impl Digester {
    /// One that is to [`note`](Self::note) each change that is taken from `state` from now on.
    pub fn new(state: &State) -> Self {
        let mut digester = Self::default();
        for (id, _) in state.tree.iter() {
            digester.note(Change { slot: id.slot(), node: Some(id), what: Changes::ALL });
        }
        digester
    }

    /// Notes a change from [`Tree::take_changes`](crate::Tree::take_changes).
    #[inline]
    pub fn note(&mut self, change: Change) {
        self.stale.push(change);
    }

    /// Equal to [`State::digest`], if every change has been taken and noted.
    pub fn digest(&mut self, state: &State) -> Digest {
        let Self { slots, stale, sum, hasher } = self;
        for Change { slot, node, what } in stale.drain(..) {
            if slots.len() <= slot {
                slots.resize(slot + 1, Hashed::default());
            }
            let hashed = &mut slots[slot];
            *sum = sum.wrapping_sub(hashed.whole);
            match node.and_then(|id| Some((id, state.tree.get(id)?))) {
                Some((id, node)) => hashed.update(state, id, node, what, hasher),
                None => *hashed = Hashed::default(),
            }
            *sum = sum.wrapping_add(hashed.whole);
        }

        let time = &state.time;
        hasher.numbers([time.now, time.dt, time.scale, time.is_paused.into()]);
        [*sum, state.tick, state.nodes_made].into_iter().for_each(|number| hasher.count(number));
        state.timers.hash(hasher);
        state.physics.hash(hasher);
        hasher.count(state.nav.digest.0);
        hasher.finish()
    }
}

impl Hashed {
    #[inline(always)]
    fn update(
        &mut self,
        state: &State,
        id: NodeId,
        node: &Node,
        what: Changes,
        hasher: &mut Hasher,
    ) {
        if what != Changes::MOTION {
            let parent = node.parent().map_or(u64::MAX, |parent| parent.slot() as u64);
            [node.serial, parent, node.links.order].into_iter().for_each(|it| hasher.count(it));
            node.hash_look(hasher, |component| state.schema[component].fields.len());
            self.look = hasher.finish().0;
        }
        if what != Changes::MOTION || self.turns != node.motion.turns() {
            hasher.count(self.look);
            node.motion.hash_basis(hasher);
            (self.basis, self.turns) = (hasher.0, node.motion.turns());
        }
        hasher.0 = self.basis;
        hasher.vector(node.motion.get().pos);
        node.animator.iter().for_each(|animator| animator.hash(hasher));
        state.hash_body(id, hasher);
        self.whole = hasher.finish().0;
    }
}

impl State {
    /// A hash of all of it. To take one on every tick, keep a [`Digester`].
    pub fn digest(&self) -> Digest {
        Digester::new(self).digest(self)
    }
}
