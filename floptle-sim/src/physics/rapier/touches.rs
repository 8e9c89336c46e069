//! The pairs of bodies that have begun or ceased to touch, until the world takes them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rapier3d_f64::prelude::*;
use slotmap::KeyData;

use super::node_of;
use crate::NodeId;
use crate::physics::spec::Touch;

#[derive(Default)]
pub(super) struct Touches {
    /// The lock is only for rapier, which reports through a shared reference.
    list: Mutex<Vec<Touch>>,
    /// Pairs that touched as one was parked, and that rapier has not looked at since it came back.
    /// Each is here both ways round.
    resumed: BTreeSet<[NodeId; 2]>,
}

impl Clone for Touches {
    fn clone(&self) -> Self {
        Self { list: Mutex::new(self.list().clone()), resumed: self.resumed.clone() }
    }
}

fn sorted(&Touch { pair: [a, b], .. }: &Touch) -> [NodeId; 2] {
    [a.min(b), a.max(b)]
}

impl Touches {
    pub(super) fn list(&self) -> MutexGuard<'_, Vec<Touch>> {
        self.list.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn note(&self, a: NodeId, b: NodeId, has_begun: bool) {
        self.list().push(Touch { pair: [a, b], has_begun });
    }

    pub(super) fn resume(&mut self, a: NodeId, b: NodeId) {
        self.resumed.extend([[a, b], [b, a]]);
    }

    /// After rapier's step: a resumed pair that it has found is no news, and any other has parted.
    pub(super) fn settle_resumed(&mut self) {
        if !self.resumed.is_empty() {
            let (mut resumed, mut list) = (std::mem::take(&mut self.resumed), self.list());
            list.retain(|touch| !(touch.has_begun && resumed.remove(&sorted(touch))));
            let parted = resumed.into_iter().filter(|[a, b]| a < b);
            list.extend(parted.map(|pair| Touch { pair, has_begun: false }));
        }
    }

    /// Forgets what is owed to a body that has been removed, since its node may get another.
    pub(super) fn forget(&mut self, node: NodeId) {
        let least = NodeId::from(KeyData::from_ffi(0));
        while let Some(&[_, other]) =
            self.resumed.range([node, least]..).next().filter(|it| it[0] == node)
        {
            self.resumed.remove(&[node, other]);
            self.resumed.remove(&[other, node]);
        }
    }

    /// The pairs that have ceased to touch, each with its lesser node first.
    pub(super) fn parted(&self) -> BTreeSet<[NodeId; 2]> {
        self.list().iter().filter(|touch| !touch.has_begun).map(sorted).collect()
    }

    /// Keeps only the last news of each pair that `exists`.
    pub(super) fn condense(&self, exists: impl Fn(NodeId) -> bool) {
        let mut list = self.list();
        let last: BTreeMap<_, _> = list.drain(..).map(|touch| (sorted(&touch), touch)).collect();
        list.extend(last.into_values().filter(|touch| touch.pair.into_iter().all(&exists)));
    }
}

impl EventHandler for Touches {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        if let Some((a, b)) = colliders.get(event.collider1()).zip(colliders.get(event.collider2()))
        {
            self.note(node_of(a.user_data), node_of(b.user_data), event.started());
        }
    }

    fn handle_contact_force_event(
        &self,
        _: f64,
        _: &RigidBodySet,
        _: &ColliderSet,
        _: &ContactPair,
        _: f64,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}
