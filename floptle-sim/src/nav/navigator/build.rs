//! Sorts the static bodies into tiles, and makes each tile that is not known already.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, IVec2, Vec3Swizzles};

use super::baked::BakedTiles;
use super::mesh::Mesh;
use super::patch;
use super::tile::{SIDE, Tile};
use super::voxels::Voxels;
use crate::components::NavObstacle;
use crate::physics::{Layers, Solid};
use crate::{Error, Hasher, State};

/// At the usual cell, 1.6 km square.
const MOST_TILES: usize = 1 << 14;

/// A tile that many bodies overlap counts once for each.
const MOST_OVERLAPS: f64 = 4e6;

/// The widest radius, in cells.
const MOST_BORDER: f64 = 16.0;

/// Goes into each tile's key. Raise it when the same bodies would give other patches.
const METHOD: f64 = 1.0;

/// Whom a navmesh is for, and what it is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NavSettings {
    /// How far it keeps from walls and edges.
    pub radius: f64,
    /// The headroom that it needs.
    pub height: f64,
    /// The highest step that it climbs.
    pub step_height: f64,
    /// The steepest slope, in radians.
    pub slope_limit: f64,
    /// The width of a voxel.
    pub cell: f64,
    /// The layers of the bodies that count.
    pub layers: Layers,
    /// The least and the greatest x and z to cover, to the nearest tile.
    pub bounds: Option<[DVec2; 2]>,
}

impl Default for NavSettings {
    fn default() -> Self {
        let slope_limit = std::f64::consts::FRAC_PI_4;
        Self {
            radius: 0.4,
            height: 1.8,
            step_height: 0.45,
            slope_limit,
            cell: 0.2,
            layers: Layers::ALL,
            bounds: None,
        }
    }
}

impl NavSettings {
    pub(super) fn check(&self) -> Result<(), Error> {
        let is_sound = (0.005..=100.0).contains(&self.cell)
            && (0.0..=1.5).contains(&self.slope_limit)
            && (0.01..=1e4).contains(&self.height);
        Err(match () {
            () if !is_sound => "the cell, the slope limit or the height is out of range",
            () if !(0.0..=MOST_BORDER).contains(&(self.radius / self.cell)) => {
                "the radius is over 16 cells; make the cell larger"
            }
            () if !(0.0..self.height).contains(&self.step_height) => {
                "the step height must be less than the height"
            }
            () => return Ok(()),
        }
        .into())
    }

    /// The radius, in whole cells.
    pub(super) fn border(&self) -> usize {
        (self.radius / self.cell - 1e-6).ceil() as usize
    }

    /// The most that the ground may rise from one cell to the next.
    pub(super) fn climb(&self) -> f32 {
        (self.step_height.max(self.cell * libm::tan(self.slope_limit)) + 1e-3) as f32
    }

    pub(super) fn tile_width(&self) -> f64 {
        self.cell * SIDE as f64
    }

    /// The first and the last tile that these bounds reach into.
    pub(super) fn tiles_of(&self, bounds: [DVec2; 2]) -> [IVec2; 2] {
        bounds.map(|corner| {
            (corner / self.tile_width())
                .floor()
                .clamp(DVec2::splat(-1e7), DVec2::splat(1e7))
                .as_ivec2()
        })
    }
}

/// A mesh whose tiles have their patches, and have yet to be cut into polygons.
pub(super) fn mesh(
    state: &State,
    settings: NavSettings,
    old: &Mesh,
    baked: &BakedTiles,
) -> Result<Mesh, Error> {
    let mut solids = state.solids(settings.layers);
    solids.retain(|solid| {
        state.tree.lineage(solid.node).all(|id| state.tree[id].component::<NavObstacle>().is_none())
    });
    let overlaps = overlaps(&solids, &settings)?;

    let (mut voxels, mut tiles) = (Voxels::new(&settings), Vec::new());
    let margin = settings.border() as f64 * settings.cell;
    for within in overlaps.chunk_by(|a, b| a.0 == b.0) {
        let at = IVec2::new(within[0].0[1], within[0].0[0]);
        let [low, high] = [
            at.as_dvec2() * settings.tile_width() - margin,
            (at + 1).as_dvec2() * settings.tile_width() + margin,
        ];
        let bounds = [DVec3::new(low.x, f64::MIN, low.y), DVec3::new(high.x, f64::MAX, high.y)];
        let solids = || within.iter().map(|it| &solids[it.1 as usize]);

        let mut hasher = Hasher::default();
        let NavSettings { radius, height, step_height, slope_limit, cell, .. } = settings;
        hasher.numbers([METHOD, radius, height, step_height, slope_limit, cell, low.x, low.y]);
        hasher
            .count(solids().fold(0, |sum, solid| solid.digest_within(bounds).0.wrapping_add(sum)));
        let key = hasher.finish().0;

        let kept = old
            .tile_at(at)
            .map(|it| &old.tiles[it])
            .filter(|tile| tile.key == key)
            .map(|tile| Arc::clone(&tile.patches));
        let patches = kept.or_else(|| baked.get(key)).unwrap_or_else(|| {
            let to_cells = DAffine3::from_scale(DVec3::new(1.0 / cell, 1.0, 1.0 / cell))
                * DAffine3::from_translation(DVec3::new(-low.x, 0.0, -low.y));
            voxels.clear();
            solids().for_each(|solid| voxels.add(solid, bounds, &(to_cells * solid.matrix)));
            patch::cover(&voxels, &settings).into()
        });
        tiles.push(Arc::new(Tile::new(at, key, patches)));
    }
    Ok(Mesh::new(settings, tiles))
}

/// Each tile's z and x, with each solid that reaches into it or its border, in order.
fn overlaps(solids: &[Solid], settings: &NavSettings) -> Result<Vec<([i32; 2], u32)>, Error> {
    let too_large = "the static bodies cover too much ground for one navmesh; give nav.build a pos and a size, or a larger cell";
    let (margin, mut overlaps) = (settings.border() as f64 * settings.cell, Vec::new());
    for (number, Solid { bounds: [low, high], .. }) in (0..).zip(solids) {
        let [mut first, mut last] = settings.tiles_of([low.xz() - margin, high.xz() + margin]);
        if let Some([least, most]) = settings.bounds.map(|bounds| settings.tiles_of(bounds)) {
            (first, last) = (first.max(least), last.min(most));
        }
        let count = (last - first + 1).max(IVec2::ZERO).as_dvec2().element_product();
        if count > MOST_TILES as f64 || count + overlaps.len() as f64 > MOST_OVERLAPS {
            return Err(too_large.into());
        }
        overlaps.extend(
            (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| ([z, x], number))),
        );
    }
    overlaps.sort_unstable();
    match overlaps.chunk_by(|a, b| a.0 == b.0).count() > MOST_TILES {
        true => Err(too_large.into()),
        false => Ok(overlaps),
    }
}
