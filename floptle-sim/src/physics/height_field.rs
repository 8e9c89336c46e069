//! Ground that is a grid of heights.

use std::sync::Arc;

use glam::DVec2;

use crate::components::{Body, ColliderShape};
use crate::{Error, NodeId, State};

/// A grid of heights, centred on its node in x and z, and scaled with it.
///
/// Each cell is two triangles, whose shared edge runs from the corner of least x and greatest z to
/// that of greatest x and least z.
#[derive(Clone, Debug)]
pub struct HeightField {
    /// How many heights there are along z: at least 2.
    pub rows: usize,
    /// How many there are along x: at least 2.
    pub columns: usize,
    /// Row after row, from the least z and the least x.
    pub heights: Arc<[f32]>,
    /// From the first height to the last, along x and along z.
    pub size: DVec2,
}

impl HeightField {
    fn check(&self) -> Result<(), Error> {
        let Self { rows, columns, ref heights, size } = *self;
        Err(match () {
            () if rows.min(columns) < 2 || rows.checked_mul(columns) != Some(heights.len()) => {
                "a height field needs at least 2 rows and 2 columns, and a height for each"
            }
            () if !size.cmpge(DVec2::splat(1e-3)).all() || size.max_element() > 1e9 => {
                "a height field must be from a millimetre to a million kilometres across"
            }
            () if !heights.iter().all(|height| height.abs() <= 1e9) => {
                "a height is not a number, or is over a million kilometres"
            }
            () => return Ok(()),
        }
        .into())
    }
}

impl State {
    /// Has a node collide as these heights.
    ///
    /// If its body is a height field already, that keeps its settings, its joints and what it
    /// touches, and lifts whatever the new heights would bury. Otherwise it gets a static body, whose
    /// other settings [`update_body`](Self::update_body) can change. The solver copies the heights,
    /// so cut ground that is often edited into tiles.
    ///
    /// # Errors
    /// If physics is off, the grid is not whole, or the node is mirrored.
    pub fn set_height_field(&mut self, id: NodeId, field: HeightField) -> Result<(), Error> {
        field.check()?;
        self.synced_solver()?;
        let sides = [id.slot() as f64, field.rows as f64, field.size.x, field.size.y];
        self.physics.remember(sides.into_iter().chain(field.heights.iter().map(|&it| it.into())));
        self.physics.height_fields.insert(id, field.clone());
        let old = self.tree[id].shared_component::<Body>();
        let Some(body) = old.filter(|it| it.shape == ColliderShape::HeightField) else {
            let fields = [("kind", "static".into()), ("shape", "heightField".into())];
            return self.set_named(id, "body", fields);
        };
        let geometry = body.geometry(None, Some(&field), self.world_place(id).1)?;
        let lifted = self.physics.simulation()?.replace_heights(id, &geometry)?;
        lifted.into_iter().for_each(|(node, placed)| self.put_node(node, placed));
        Ok(())
    }

    pub(crate) fn copy_height_field(&mut self, original: NodeId, copy: NodeId) {
        if let Some(field) = self.physics.height_fields.get(original).cloned() {
            self.physics.height_fields.insert(copy, field);
        }
    }
}
