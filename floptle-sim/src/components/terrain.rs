use floptle_fs::GamePath;
use floptle_model::{HeightField, Raster};
use glam::DVec3;

use super::SHARE;
use crate::{Buffer, Component, Edit, Error, Heights, NodeId, OneOrMore, Rgba, State, component};

component! {
    /// [Ground](worlds.md#terrain) that is a grid of heights, centred on the node, with four blended layers.
    /// The node's `color`, `visible` and `shadow` hold for it.
    pub struct Terrain("terrain") {
        /// Its width, what multiplies its heights, and its depth. A height map's white is that high.
        size: DVec3 = DVec3::new(128.0, 1.0, 128.0),
        /// A grey PNG or a `.r16` file, or 32-bit floats row after row from -Z. It is flat until it has some.
        heights: Option<Heights> = None,
        /// How many heights each row has. Unless told, a map's width, or a square buffer's side.
        columns: u32 = 129 => 2.0..=4097.0,
        /// The pictures of its layers, in order.
        images: Vec<GamePath> = Vec::new(),
        /// Their colours. Unless told, white where there is a picture, and otherwise grass, rock, snow and sand.
        colors: Vec<Rgba> = Vec::new(),
        /// How many units each picture spans. The last holds for the layers after it.
        tiling: OneOrMore<f64> = OneOrMore(vec![4.0]) => 0.001..=1e6,
        /// The second layer shows on slopes steeper than this, in radians. At 1.6 it never does.
        cliff: f64 = 0.7 => 0.0..=1.6,
        /// The third shows above this height over the node.
        peak: Option<f64> = None,
        /// The fourth shows below this height over the node.
        shore: Option<f64> = None,
        /// A picture that spans it, and covers those rules. Red, green and blue are the second, third and fourth layers.
        splat: Option<GamePath> = None,
        /// What `paint` has laid over all that, as `getPaint` gives it.
        paint: Option<Buffer> = None,
        /// 0 for a mirror, and 1 for chalk.
        roughness: f64 = 0.95 => SHARE,
        /// Whether the node gets a static body of its shape, in a game that has physics.
        collide: bool = true,
    }
}

impl Terrain {
    /// Its shape, within its node.
    pub fn field(&self) -> HeightField {
        let samples = self.heights.as_ref().and_then(|it| it.0.raster()).cloned();
        HeightField { samples: samples.unwrap_or_else(|| Raster::new([2, 2])), size: self.size }
    }

    /// The grid of what has been given as `heights`.
    fn grid(&self, old: Option<&Self>, edit: &Edit<'_>) -> Result<Raster, Error> {
        let rows = || (f64::from(self.columns - 1) * self.size.z / self.size.x).round() as u32 + 1;
        match self.heights.as_ref().map(|it| &it.0) {
            None => Ok(Raster::new([self.columns, rows().min(Raster::MAX_SIDE)])),
            Some(Buffer::Raster(own)) if edit.names("columns") && own.size()[0] != self.columns => {
                let (field, size) = (
                    self.field(),
                    Raster::new([self.columns, rows().min(Raster::MAX_SIDE)]).size(),
                );
                let even = HeightField { samples: Raster::new(size), size: self.size };
                Ok(Raster::filled(size, &mut |at| {
                    let point = even.point(at);
                    let height =
                        field.surface_at(glam::DVec2::new(point.x, point.z)).map_or(0.0, |it| it.0);
                    ((height / self.size.y) as f32).to_bits()
                }))
            }
            Some(Buffer::Raster(own)) => Ok(own.clone()),
            Some(Buffer::Bytes(bytes, _)) => {
                let count = bytes.len() / 4;
                let is_square = count.isqrt().pow(2) == count;
                let had = old.and_then(|old| old.heights.as_ref()?.0.raster()).map(Raster::size);
                let is_as_before =
                    had.is_some_and(|[columns, rows]| (columns * rows) as usize == count);
                let columns = if is_square && !is_as_before && !edit.names("columns") {
                    count.isqrt()
                } else {
                    self.columns as usize
                };
                let grid = words(bytes, columns).ok_or_else(|| {
                    format!("the heights take {} bytes; give 4 for each, in 2 to 4097 rows of `columns`", bytes.len())
                })?;
                match bytes
                    .as_chunks()
                    .0
                    .iter()
                    .position(|it| !Self::is_height(f32::from_le_bytes(*it)))
                {
                    Some(at) => Err(format!(
                        "height {} is not a number from -1,000,000 to 1,000,000",
                        at + 1
                    )
                    .into()),
                    None => Ok(grid),
                }
            }
        }
    }

    /// Whether a sample may hold this.
    pub(crate) fn is_height(sample: f32) -> bool {
        sample.abs() <= 1e6
    }
}

/// Bytes as a grid, if they fill whole rows.
fn words(bytes: &[u8], columns: usize) -> Option<Raster> {
    let rows =
        bytes.len().checked_div(columns * 4).filter(|rows| rows * columns * 4 == bytes.len())?;
    let size = [columns, rows].map(|side| side as u32);
    let word =
        &mut |[x, z]: [u32; 2]| u32::from_le_bytes(bytes.as_chunks().0[(z * size[0] + x) as usize]);
    size.iter()
        .all(|side| (2..=Raster::MAX_SIDE).contains(side))
        .then(|| Raster::filled(size, word))
}

impl Component for Terrain {
    fn prepare(&mut self, old: Option<&Self>, edit: Edit<'_>) -> Result<(), Error> {
        if self.size.min_element() < 1e-3 || self.size.max_element() > 1e6 {
            return Err("each side of the size must be from 0.001 to 1,000,000; give 1 as its y to keep heights as they are".into());
        } else if self.images.len().max(self.colors.len()).max(self.tiling.0.len()) > 4 {
            return Err(
                "a terrain has four layers, so give up to four images, colours and tilings".into(),
            );
        }
        let grid = self.grid(old, &edit)?;
        let size = grid.size();
        (self.columns, self.heights) = (size[0], Some(Heights(Buffer::Raster(grid))));
        self.paint = match self.paint.take() {
            Some(Buffer::Bytes(bytes, _)) => {
                let paint = words(&bytes, size[0] as usize).filter(|it| it.size() == size);
                Some(Buffer::Raster(paint.ok_or("the paint must have 4 bytes for each height")?))
            }
            // It follows the heights to another grid.
            Some(Buffer::Raster(paint)) if paint.size() != size => {
                let from = |at: [u32; 2]| {
                    [0, 1].map(|axis| at[axis] * (paint.size()[axis] - 1) / (size[axis] - 1))
                };
                Some(Buffer::Raster(Raster::filled(size, &mut |at| paint.get(from(at)))))
            }
            paint => paint,
        };
        Ok(())
    }

    fn attach(&self, state: &mut State, node: NodeId) -> Result<(), Error> {
        state.fit_terrain_body(node, self.collide)
    }

    fn detach(&self, state: &mut State, node: NodeId) {
        drop(state.fit_terrain_body(node, false));
    }
}
