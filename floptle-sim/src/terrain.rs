//! Asks a node's terrain for its height, and edits it. Places and distances are in the world.

use std::ops::Range;

use floptle_model::{HeightField, Raster};
use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use crate::components::Terrain;
use crate::{Buffer, Error, FieldType, NodeId, State};

/// A round part of a terrain. What is done to it fades to nothing at its edge.
#[derive(Clone, Copy, Debug)]
pub struct Brush {
    /// Its middle, whose height counts for nothing.
    pub center: DVec3,
    /// How far it reaches.
    pub radius: f64,
}

/// What a [`Brush`] does to the heights in its middle. The default does nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sculpting {
    /// Adds this to them.
    pub raise: f64,
    /// Makes them this, over the inner half of the brush.
    pub level: Option<f64>,
    /// Takes them this share of the way to their neighbours' mean.
    pub smooth: f64,
}

/// A node's terrain, where it is.
#[derive(Clone, Debug)]
pub struct PlacedTerrain {
    /// Its shape.
    pub field: HeightField,
    /// From its space to the world's.
    pub matrix: DAffine3,
}

impl PlacedTerrain {
    /// The height and the normal above or below a point, unless that is outside it.
    pub fn surface_at(&self, point: DVec3) -> Option<(f64, DVec3)> {
        let inverse = self.matrix.inverse();
        let local = inverse.transform_point3(point);
        let (height, normal) = self.field.surface_at(local.xz())?;
        let normal = (inverse.matrix3.transpose() * normal).normalize_or(DVec3::Y);
        Some((self.matrix.transform_point3(local.with_y(height)).y, normal))
    }

    /// Where a sample is.
    pub fn point(&self, at: [u32; 2]) -> DVec3 {
        self.matrix.transform_point3(self.field.point(at))
    }

    /// The columns and rows that hold a brush, or all of them.
    pub fn area(&self, brush: Option<Brush>) -> [Range<u32>; 2] {
        let size = self.field.samples.size();
        let Some(Brush { center, radius }) = brush else { return size.map(|side| 0..side) };
        let middle = self.field.locate(self.matrix.inverse().transform_point3(center).xz());
        let scale = DVec2::new(self.matrix.x_axis.length(), self.matrix.z_axis.length());
        let reach = radius / (self.field.spacing() * scale);
        let [low, high] =
            [(middle - reach).ceil(), (middle + reach).floor() + 1.0].map(|it| it.as_uvec2());
        [0, 1].map(|axis| low[axis].min(size[axis])..high[axis].min(size[axis]))
    }

    /// How much of a brush falls on a point: 1 within the share `core` of its radius.
    fn strength(point: DVec3, brush: Brush, core: f64) -> f64 {
        let inside = (1.0 - point.xz().distance(brush.center.xz()) / brush.radius) / (1.0 - core);
        if inside > 0.0 {
            inside.min(1.0) * inside.min(1.0) * (3.0 - 2.0 * inside.min(1.0))
        } else {
            0.0
        }
    }

    /// Gives each sample in an area the height that `height` makes of it and where it is now.
    ///
    /// # Errors
    /// If one is not a number, or is absurd. Nothing is then changed.
    pub fn set_heights(
        &mut self,
        area: [Range<u32>; 2],
        height: &mut dyn FnMut([u32; 2], DVec3) -> f64,
    ) -> Result<(), Error> {
        let (mut samples, rise, mut fault) =
            (self.field.samples.clone(), self.matrix.y_axis.y * self.field.size.y, None);
        samples.edit(area, &mut |at, old| {
            let point = self.point(at);
            let wanted = height(at, point);
            let new = (f64::from(f32::from_bits(old)) + (wanted - point.y) / rise) as f32;
            fault = fault.or((!Terrain::is_height(new)).then_some((point, wanted)));
            new.to_bits()
        });
        if let Some((DVec3 { x, z, .. }, wanted)) = fault {
            return Err(format!("the height at x {x}, z {z} would be {wanted}; give a number from -1,000,000 to 1,000,000").into());
        }
        self.field.samples = samples;
        Ok(())
    }
}

/// Terrain. Each call fails if the node has none.
#[expect(clippy::missing_errors_doc, reason = "the line above says it for all")]
impl State {
    /// A node's terrain, where it is now.
    pub fn terrain(&self, id: NodeId) -> Result<PlacedTerrain, Error> {
        Ok(PlacedTerrain {
            field: self.terrain_of(id)?.field(),
            matrix: self.tree.world_matrix(id),
        })
    }

    fn terrain_of(&self, id: NodeId) -> Result<&Terrain, Error> {
        Ok(self.tree[id]
            .component()
            .ok_or("this node has no terrain; give it one with setTerrain")?)
    }

    /// Gives a terrain other heights.
    pub fn set_heights(&mut self, id: NodeId, samples: Raster) -> Result<(), Error> {
        self.terrain_of(id)?;
        self.set_named(id, "terrain", [("heights", Buffer::Raster(samples).to_value())])
    }

    /// Raises, levels or smooths a part of a terrain.
    pub fn sculpt(
        &mut self,
        id: NodeId,
        brush: Brush,
        Sculpting { raise, level, smooth }: Sculpting,
    ) -> Result<(), Error> {
        let mut terrain = self.terrain(id)?;
        let before = terrain.clone();
        terrain.set_heights(before.area(Some(brush)), &mut |[x, z], point| {
            let [soft, flat] = [0.0, 0.5].map(|core| PlacedTerrain::strength(point, brush, core));
            let beside =
                [[x.saturating_sub(1), z], [x + 1, z], [x, z.saturating_sub(1)], [x, z + 1]];
            let mean =
                || (beside.iter().map(|&at| before.point(at).y).sum::<f64>() + point.y) / 5.0;
            let height =
                if smooth > 0.0 { point.y + (mean() - point.y) * smooth * flat } else { point.y };
            level.map_or(height, |level| height + (level - height) * flat) + raise * soft
        })?;
        self.set_heights(id, terrain.field.samples)
    }

    /// Lays a share of one layer, from 0 to 3, over a part of a terrain. `None` rubs paint out.
    pub fn paint(
        &mut self,
        id: NodeId,
        brush: Brush,
        layer: Option<usize>,
        share: f64,
    ) -> Result<(), Error> {
        let terrain = self.terrain(id)?;
        let old = self.terrain_of(id)?.paint.as_ref().and_then(Buffer::raster).cloned();
        let mut paint = old.unwrap_or_else(|| Raster::new(terrain.field.samples.size()));
        paint.edit(terrain.area(Some(brush)), &mut |at, old| {
            let share =
                share.clamp(0.0, 1.0) * PlacedTerrain::strength(terrain.point(at), brush, 0.5);
            let mix = |at: usize| {
                let (old, full) =
                    (f64::from(old.to_le_bytes()[at]), if layer == Some(at) { 255.0 } else { 0.0 });
                // Away from what it was, so that many light strokes add up.
                let step = (full - old) * share;
                (old + step.abs().ceil().copysign(step)) as u8
            };
            u32::from_le_bytes(std::array::from_fn(mix))
        });
        self.set_named(id, "terrain", [("paint", Buffer::Raster(paint).to_value())])
    }
}
