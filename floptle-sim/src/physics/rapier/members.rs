//! What is kept beside rapier for each body, and the contacts that it rules out.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rapier3d_f64::prelude::*;

use super::ccd::Core;
use super::character::Character;
use super::node_of;
use super::seams::Verdict;
use crate::NodeId;

/// rapier gives the contacts of a mesh one normal where the cosine between theirs is above this.
const MERGED: f64 = 0.996;

#[derive(Clone)]
pub(super) struct Member {
    pub(super) body: RigidBodyHandle,
    pub(super) collider: ColliderHandle,
    pub(super) core: Arc<Core>,
    /// Where its collider was after the last step, or the last teleport.
    pub(super) swept_from: Pose,
    pub(super) teleports: u32,
    /// The nearest dynamic body or character that it is inside, and so moves with.
    pub(super) carrier: Option<NodeId>,
    pub(super) verdicts: Vec<Verdict>,
    pub(super) character: Option<Box<Character>>,
    /// How many searches for bodies to park have found it at rest, since one did not.
    pub(super) rests: u8,
    pub(super) times_parked: u8,
}

/// Packed together, so that a copy costs almost nothing for the nodes that are not among them.
#[derive(Clone, Default)]
pub(super) struct Members {
    all: Vec<(NodeId, Member)>,
    /// Where in `all` each node's slot was last put.
    places: Vec<u32>,
}

impl Index<NodeId> for Members {
    type Output = Member;

    #[inline]
    fn index(&self, node: NodeId) -> &Member {
        self.get(node).expect("the node's body is in rapier")
    }
}

impl IndexMut<NodeId> for Members {
    #[inline]
    fn index_mut(&mut self, node: NodeId) -> &mut Member {
        self.get_mut(node).expect("the node's body is in rapier")
    }
}

impl Members {
    pub(super) fn len(&self) -> usize {
        self.all.len()
    }

    #[inline]
    fn place(&self, node: NodeId) -> Option<usize> {
        let at = *self.places.get(node.slot())? as usize;
        (self.all.get(at)?.0 == node).then_some(at)
    }

    pub(super) fn contains_key(&self, node: NodeId) -> bool {
        self.place(node).is_some()
    }

    #[inline]
    pub(super) fn get(&self, node: NodeId) -> Option<&Member> {
        self.place(node).map(|at| &self.all[at].1)
    }

    #[inline]
    pub(super) fn get_mut(&mut self, node: NodeId) -> Option<&mut Member> {
        self.place(node).map(|at| &mut self.all[at].1)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &(NodeId, Member)> {
        self.all.iter()
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut (NodeId, Member)> {
        self.all.iter_mut()
    }

    pub(super) fn insert(&mut self, node: NodeId, member: Member) {
        self.places.resize(self.places.len().max(node.slot() + 1), 0);
        self.places[node.slot()] = self.all.len() as u32;
        self.all.push((node, member));
    }

    pub(super) fn remove(&mut self, node: NodeId) -> Option<Member> {
        let at = self.place(node)?;
        self.places[self.all.last()?.0.slot()] = at as u32;
        Some(self.all.swap_remove(at).1)
    }

    pub(super) fn carries(&self, carrier: NodeId, node: NodeId) -> bool {
        let carrier_of = |&node: &NodeId| self.get(node)?.carrier;
        std::iter::successors(carrier_of(&node), carrier_of).any(|each| each == carrier)
    }

    /// A body is not pushed by what it carries, which would push it on for ever.
    pub(super) fn may_collide(&self, a: NodeId, b: NodeId) -> bool {
        let rides = |rider: NodeId, mount| {
            let character = self.get(rider).and_then(|member| member.character.as_ref());
            self.carries(mount, rider) || character.is_some_and(|it| it.ground() == Some(mount))
        };
        !rides(a, b) && !rides(b, a)
    }
}

impl PhysicsHooks for Members {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        let [a, b] = [pair.collider1, pair.collider2].map(|it| pair.colliders[it].user_data);
        self.may_collide(node_of(a), node_of(b)).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, pair: &mut ContactModificationContext) {
        let (colliders, first, second) = (pair.colliders, pair.collider1, pair.collider2);
        let Some(manifold) = pair.rigid_mut() else { return };
        for (own, scenery, sign) in [(second, first, 1.0), (first, second, -1.0)] {
            let normal = *manifold.normal * sign;
            let Some(member) = self.get(node_of(colliders[own].user_data)) else { continue };
            // The solver has merged a mesh's contacts, so only the normal tells which this is.
            let nearest = |is_ghost| {
                let verdicts = member.verdicts.iter();
                (verdicts.filter(|it| it.scenery == scenery && it.is_ghost == is_ghost))
                    .map(|verdict| (verdict.normal.dot(normal), verdict.normal))
                    .max_by(|a, b| a.0.total_cmp(&b.0))
            };
            match (nearest(true), nearest(false)) {
                (None, _) => {}
                (Some((ghost, _)), Some((real, _))) if real >= ghost => {}
                (_, Some((real, right))) if real >= MERGED => *manifold.normal = right * sign,
                _ => manifold.solver_contacts.clear(),
            }
        }
    }
}
