//! Chooses the patches that cover a terrain: small ones near the cameras, and each twice as wide
//! twice as far away.

use std::ops::Range;

use glam::{DVec3, UVec2};

use crate::HeightField;

/// The cells along a patch's side. `terrain.wgsl` has the same number.
pub(super) const SIDE: u32 = 32;

/// A square of the field, whose cells each span `1 << level` samples.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Patch {
    pub(super) level: u32,
    /// Counted in patches of its level.
    pub(super) at: [u32; 2],
}

impl Patch {
    /// Its first column and row.
    pub(super) fn corner(self) -> [u32; 2] {
        self.at.map(|at| (at * SIDE) << self.level)
    }

    fn children(self) -> impl Iterator<Item = Self> {
        let Self { level, at: [x, z] } = self;
        (0..4).map(move |nth| Self { level: level - 1, at: [x * 2 + nth % 2, z * 2 + nth / 2] })
    }
}

/// For each level, its patches along each side, and the lowest and highest point of each.
pub(super) struct Quadtree(Vec<(UVec2, Vec<[f32; 2]>)>);

impl Quadtree {
    /// One whose heights have yet to be [measured](Self::measure).
    pub(super) fn new(samples: [u32; 2]) -> Self {
        let first = UVec2::from(samples.map(|side| (side - 1).div_ceil(SIDE)));
        let sizes = std::iter::successors(Some(first), |&size| {
            (size != UVec2::ONE).then(|| (size + 1) / 2)
        });
        Self(sizes.map(|size| (size, vec![[0.0; 2]; size.element_product() as usize])).collect())
    }

    pub(super) fn root(&self) -> Patch {
        Patch { level: self.0.len() as u32 - 1, at: [0, 0] }
    }

    /// A patch's lowest and highest point, unless it lies outside the field.
    pub(super) fn span(&self, Patch { level, at: [x, z] }: Patch) -> Option<[f32; 2]> {
        let (size, spans) = &self.0[level as usize];
        (x < size.x && z < size.y).then(|| spans[(z * size.x + x) as usize])
    }

    /// Takes up the heights of some columns and rows.
    pub(super) fn measure(&mut self, field: &HeightField, area: &[Range<u32>; 2]) {
        let join = |[low, high]: [f32; 2], [a, b]: [f32; 2]| [low.min(a), high.max(b)];
        for level in 0..self.0.len() as u32 {
            let size = self.0[level as usize].0;
            // A sample on an edge belongs to the patches on both sides.
            let [columns, rows] = [0, 1].map(|axis| {
                let (own, width) = (&area[axis], SIDE << level);
                own.start.saturating_sub(1) / width..own.end.div_ceil(width).min(size[axis])
            });
            for at in rows.flat_map(|z| columns.clone().map(move |x| [x, z])) {
                let (patch, empty) = (Patch { level, at }, [f32::MAX, f32::MIN]);
                let [x, z] = patch.corner();
                let samples = (z..=z + SIDE).flat_map(|z| (x..=x + SIDE).map(move |x| [x, z]));
                self.0[level as usize].1[(at[1] * size.x + at[0]) as usize] = match level {
                    0 => samples.map(|at| [field.height(at) as f32; 2]).fold(empty, join),
                    _ => patch.children().filter_map(|child| self.span(child)).fold(empty, join),
                };
            }
        }
    }

    /// Adds the patches within `patch`. A level reaches `reach` times its own spacing from the `eyes`.
    pub(super) fn choose(
        &self,
        field: &HeightField,
        (eyes, reach): (&[DVec3], f64),
        patch: Patch,
        chosen: &mut Vec<Patch>,
    ) {
        let Some([low, high]) = self.span(patch) else { return };
        let (corner, width) =
            (field.point(patch.corner()), field.spacing() * f64::from(SIDE << patch.level));
        let (low, high) = (
            corner.with_y(low.into()),
            DVec3::new(corner.x + width.x, high.into(), corner.z + width.y),
        );
        let finer = reach * f64::from(1 << patch.level) / 2.0;
        if patch.level > 0 && eyes.iter().any(|eye| eye.distance(eye.max(low).min(high)) < finer) {
            patch.children().for_each(|child| self.choose(field, (eyes, reach), child, chosen));
        } else {
            chosen.push(patch);
        }
    }
}
