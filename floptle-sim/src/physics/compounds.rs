//! Attached bodies, whose shapes are part of the body that they are inside.

use glam::{DQuat, DVec3};

use super::Placed;
use crate::components::{Body, BodyKind, ColliderShape};
use crate::{Changes, NodeId, State};

impl State {
    /// Finds an attached body's owner, and its place there. Neither depends on where the owner is.
    pub(super) fn follow_attached(&mut self, id: NodeId) {
        let (mut owner, mut local) = (None, Placed { pos: DVec3::ZERO, rotation: DQuat::IDENTITY });
        for each in self.tree.lineage(id) {
            if self.body(each).is_some_and(|it| it.kind != BodyKind::Attached) {
                owner = Some(each);
                break;
            }
            let own = self.tree[each].motion.get();
            let pos = own.pos + own.rotation * (local.pos * own.scale);
            local = Placed { pos, rotation: own.rotation * local.rotation };
        }
        let Some(body) = self.body(id).filter(|it| (it.owner, it.local) != (owner, local)) else {
            return;
        };
        self.physics.reshaped.extend([body.owner, owner].into_iter().flatten());
        if let Some(body) = self.physics.bodies.get_mut(id) {
            (body.owner, body.local) = (owner, local);
        }
    }

    /// Gives the solver the pieces of each body whose pieces have changed.
    pub(super) fn reshape_owners(&mut self) {
        let mut owners = std::mem::take(&mut self.physics.reshaped);
        owners.sort_unstable();
        owners.dedup();
        for owner in owners {
            let Some(spec) = self.tree.get(owner).and_then(|it| it.shared_component::<Body>())
            else {
                continue;
            };
            let scale = self.world_place(owner).1;
            let piece = |id| {
                let body = self.body(id).filter(|it| it.owner == Some(owner))?;
                let pos = body.local.pos * scale;
                (pos.length() < 1e9).then_some((id, Placed { pos, ..body.local }))
            };
            let pieces: Vec<_> = self.tree.family(owner).filter_map(piece).collect();
            let takes_pieces =
                spec.kind != BodyKind::Character && spec.shape != ColliderShape::HeightField;
            if let (true, Ok(tuning), Some(simulation)) =
                (takes_pieces, self.tuning(&spec, scale), &mut self.physics.simulation)
            {
                simulation.reshape(owner, &tuning, &pieces);
                self.tree.edit(owner, Changes::MOTION);
            }
        }
    }
}
