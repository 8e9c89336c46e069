//! Keeps a terrain's body in step with its heights.

use std::hint::black_box;

use crate::components::{Body, ColliderShape, Terrain};
use crate::{Error, NodeId, State};

type Replace = fn(&mut State, NodeId) -> Result<(), Error>;

static FLOPTLE_PART_TERRAIN: Option<Replace> = Some(State::replace_heights);

impl State {
    /// Gives a node with a terrain a static body, or takes that away. A body that it has keeps its
    /// settings, its joints and what it touches. One of another shape is left alone.
    pub(crate) fn fit_terrain_body(&mut self, id: NodeId, collides: bool) -> Result<(), Error> {
        match self.tree[id].component().map(|body: &Body| body.shape) {
            None if collides && self.physics.is_allowed => self.set_named(id, "body", [])?,
            Some(ColliderShape::HeightField) if !collides => {
                self.remove(id, self.schema.find("body")?)
            }
            // The solver copies all the heights, so many edits wait for the next step or query.
            Some(ColliderShape::HeightField)
                if self.physics.edited_terrains.last() != Some(&id) =>
            {
                self.physics.edited_terrains.push(id);
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn follow_terrains(&mut self) {
        for id in std::mem::take(&mut self.physics.edited_terrains) {
            // A node that has since been made flat keeps the heights that it had.
            drop(black_box(&FLOPTLE_PART_TERRAIN).map(|replace| replace(self, id)));
        }
    }

    /// It lifts whatever the new heights would bury.
    fn replace_heights(&mut self, id: NodeId) -> Result<(), Error> {
        let Some(old) = self.physics.height_fields.get(id) else { return Ok(()) };
        let field = self.tree[id].component().map(Terrain::field).filter(|new| new != old);
        let body = self.tree[id]
            .shared_component::<Body>()
            .filter(|it| it.shape == ColliderShape::HeightField);
        let Some((field, body)) = field.zip(body) else { return Ok(()) };
        let geometry = body.geometry(None, Some(&field), self.world_place(id).1)?;
        let lifted = self.physics.simulation()?.replace_heights(id, &geometry)?;
        self.physics.height_fields.insert(id, field);
        lifted.into_iter().for_each(|(node, placed)| self.put_node(node, placed));
        Ok(())
    }
}
