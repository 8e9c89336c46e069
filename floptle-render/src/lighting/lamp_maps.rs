//! The shadow maps of one point or spot. `lamp_shadows.wgsl` reads them by the same rules.
//!
//! A lamp has a block of the atlas, three squares wide and two high. A cube's faces take one square
//! each, and a spot's one map takes four.

use glam::{DVec3, Mat4, Vec3, Vec4};

use super::casters::Caster;
use super::lights::heading;
use crate::visibility::Lens;
use crate::{Light, LightKind, Viewport};

/// Depth is this over distance. A float is then as fine at any distance, so one plane suits all.
const NEAR: f32 = 1e-5;
/// The texels of a map's side that are left for the filter.
const MARGIN: f32 = 8.0;
/// A spot that is wider than this, in radians, is sharper as a cube.
const WIDEST_SPOT: f32 = 1.1;

/// The shadow maps of points and spots, as one view sees them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LampShadows {
    /// The size of [`Slot::SHADOWS`](crate::graph::Slot::SHADOWS), which all the views share.
    pub size: [u32; 2],
    /// The maps that this view must clear and draw. All the others are kept as they are.
    pub stale: Vec<LampMap>,
    /// For each light that has maps, in order, its index and its last row.
    pub(super) tiles: Vec<(usize, Vec4)>,
}

impl LampShadows {
    pub(super) fn tile_of(&self, light: usize) -> Vec4 {
        let found = self.tiles.binary_search_by_key(&light, |it| it.0);
        found.map_or(Vec4::ZERO, |at| self.tiles[at].1)
    }
}

/// A spot's shadow map, or one of a point's six.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LampMap {
    /// From positions that are relative to the view's camera.
    pub clip_from_world: Mat4,
    /// Its part of the texture.
    pub area: Viewport,
    /// Where the lamp is, from the camera.
    pub position: Vec3,
    /// How far from the lamp a caster matters.
    pub reach: f32,
    /// The side of one of its texels, one unit from the lamp.
    pub texel: f32,
}

/// All about a light that decides what its maps show, but for its range.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Lamp {
    pub(super) position: DVec3,
    /// A spot's direction and focal length, unless it has a cube.
    cone: Option<(Vec3, f32)>,
}

/// Where a lamp's block is.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub(super) corner: [u32; 2],
    pub(super) square: u32,
}

impl Lamp {
    pub(super) fn new(light: &Light) -> Self {
        let cone = match light.kind {
            LightKind::Spot { outer_angle, .. } if outer_angle.abs() <= WIDEST_SPOT => {
                Some((heading(light), libm::tanf(outer_angle.abs().max(1e-3)).recip()))
            }
            _ => None,
        };
        Self { position: light.position, cone }
    }

    /// A bit for each of its maps.
    pub(super) fn faces(&self) -> u8 {
        if self.cone.is_some() { 1 } else { 0b11_1111 }
    }

    /// The bits of the maps that may show some of a caster.
    pub(super) fn faces_touching(&self, block: Block, caster: &Caster) -> u8 {
        let (center, focal) = ((caster.center - self.position).as_vec3(), self.focal(block));
        let touches = |&face: &u32| {
            let [right, down, forward] = self.axes(face);
            let sides = [right, -right, down, -down, Vec3::ZERO].map(|side| forward + side * focal);
            sides.iter().all(|&inward| inward.dot(center) + caster.extent(inward) >= 0.0)
        };
        (0..self.faces().count_ones()).filter(touches).map(|face| 1 << face).sum()
    }

    /// Its last row in `light_rows`.
    pub(super) fn tile(&self, block: Block) -> Vec4 {
        let [x, y] = block.corner.map(|at| at as f32);
        Vec4::new(x, y, self.side(block) as f32, self.cone.map_or(0.0, |cone| cone.1))
    }

    pub(super) fn map(&self, block: Block, face: u32, reach: f32, lens: &Lens) -> LampMap {
        let ([right, down, forward], focal) = (self.axes(face), self.focal(block));
        let (position, side) = (lens.relative(self.position), self.side(block));
        let row = |axis: Vec3| axis.extend(-axis.dot(position));
        let rows =
            Mat4::from_cols(row(right * focal), row(down * -focal), Vec4::W * NEAR, row(forward));
        let (x, y) = (block.corner[0] + face % 3 * side, block.corner[1] + face / 3 * side);
        let area = Viewport { x, y, width: side, height: side };
        let texel = 2.0 / (focal * side as f32);
        LampMap { clip_from_world: rows.transpose(), area, position, reach, texel }
    }

    fn side(&self, block: Block) -> u32 {
        block.square << u32::from(self.cone.is_some())
    }

    fn focal(&self, block: Block) -> f32 {
        self.cone.map_or(1.0, |cone| cone.1) * (1.0 - MARGIN / self.side(block) as f32)
    }

    /// A map's right, down and forward.
    fn axes(&self, face: u32) -> [Vec3; 3] {
        let of_cube = Vec3::AXES[face as usize % 3] * if face < 3 { 1.0 } else { -1.0 };
        let forward = self.cone.map_or(of_cube, |cone| cone.0);
        let right =
            forward.cross(if forward.y.abs() < 0.7 { Vec3::Y } else { Vec3::X }).normalize();
        [right, forward.cross(right), forward]
    }
}
