//! Walks a body along walls and up steps.

use glam::DVec3;
use rapier3d_f64::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d_f64::prelude::*;

use super::{Member, Rapier, node_of, ours};
use crate::world::NodeId;

impl Rapier {
    /// Gives `None` if the node is not a character.
    pub(super) fn move_character(
        &mut self,
        node: NodeId,
        step: Vector,
        seconds: f64,
    ) -> Option<(DVec3, bool)> {
        let Member { body, collider, bumped } = self.members.get_mut(node)?;
        let (bumped, world) = (bumped.as_mut()?, &mut self.world);
        let own = &world.colliders[*collider];
        let (shape, at, mass) = (own.shared_shape().clone(), *own.position(), own.mass());
        let controller = KinematicCharacterController {
            autostep: Some(CharacterAutostep {
                max_height: CharacterLength::Relative(0.25),
                min_width: CharacterLength::Relative(0.25),
                include_dynamic_bodies: false,
            }),
            ..KinematicCharacterController::default()
        };
        let filter = QueryFilter::new().exclude_sensors().exclude_rigid_body(*body);
        let seconds = seconds.max(1e-6);
        let mut hits = Vec::new();
        let queries = world.query_pipeline_with_filter(filter);
        let moved =
            controller.move_shape(seconds, &queries, &*shape, &at, step, |hit| hits.push(hit));

        let dispatcher = world.narrow_phase.query_dispatcher();
        let mut queries = world.broad_phase.as_query_pipeline_mut(
            dispatcher,
            &mut world.bodies,
            &mut world.colliders,
            filter,
        );
        controller.solve_character_collision_impulses(seconds, &mut queries, &*shape, mass, &hits);

        // It stops just short of what it meets, so the solver never sees these contacts.
        let solid = hits.iter().map(|hit| &world.colliders[hit.handle]);
        let mut now: Vec<NodeId> = solid.map(|other| node_of(other.user_data)).collect();
        now.sort();
        now.dedup();
        now.iter()
            .filter(|other| !bumped.contains(other))
            .for_each(|&other| self.touches.note(node, other, true));
        bumped
            .iter()
            .filter(|other| !now.contains(other))
            .for_each(|&other| self.touches.note(node, other, false));
        *bumped = now;
        Some((ours(world.bodies[*body].translation() + moved.translation), moved.grounded))
    }
}
