//! What is kept beside rapier for each body, and the contacts that it rules out.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use rapier3d_f64::prelude::*;
use slotmap::SecondaryMap;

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
}

#[derive(Clone, Default)]
pub(super) struct Members(SecondaryMap<NodeId, Member>);

impl Deref for Members {
    type Target = SecondaryMap<NodeId, Member>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Members {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl Members {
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
