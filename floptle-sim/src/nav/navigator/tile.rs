//! A square of the navmesh: its patches, the polygons that marks leave of them, and their portals.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use super::build::NavSettings;
use super::marks::{Mark, Toll};
use super::mesh::PolyId;
use super::patch::{Patch, Rect};

/// A tile's width in cells.
pub(super) const SIDE: usize = 64;

#[derive(Clone)]
pub(super) struct Tile {
    pub(super) at: IVec2,
    /// Stands for the settings and the bodies that its patches were made from.
    pub(super) key: u64,
    pub(super) patches: Arc<[Patch]>,
    pub(super) polys: Vec<Poly>,
    pub(super) portals: Vec<Portal>,
}

/// A rectangle of a patch, with one cost.
#[derive(Clone)]
pub(super) struct Poly {
    /// Its least and its greatest x and z, in the world.
    pub(super) bounds: [DVec2; 2],
    pub(super) toll: Toll,
    pub(super) patch: u32,
    /// Where its own start and end among the tile's.
    pub(super) portals: [u32; 2],
    rect: Rect,
}

/// A stretch of a polygon's side, through which another is reached.
#[derive(Clone, Copy)]
pub(super) struct Portal {
    pub(super) to: PolyId,
    /// The axis that is crossed: 0 for x, and 1 for z.
    pub(super) axis: u8,
    /// 1 if it is on the side where that is greatest, and otherwise 0.
    pub(super) end: u8,
    /// Its extent along the other axis.
    pub(super) span: [f64; 2],
}

/// What a cell of a patch that is being cut has become.
#[derive(Clone, Copy, PartialEq)]
enum Label {
    Gone,
    Ground(Toll),
}

impl Tile {
    pub(super) fn new(at: IVec2, key: u64, patches: Arc<[Patch]>) -> Self {
        Self { at, key, patches, polys: Vec::new(), portals: Vec::new() }
    }

    /// Where a corner of its cells is in the world. Two tiles agree exactly on those that they share.
    fn corner(&self, [x, z]: [u8; 2], cell: f64) -> DVec2 {
        (self.at * SIDE as i32 + IVec2::new(x.into(), z.into())).as_dvec2() * cell
    }

    /// The same tile with its polygons made afresh, and no portals.
    pub(super) fn cut(&self, marks: &[&Mark], settings: &NavSettings) -> Self {
        let mut polys = Vec::new();
        for (number, patch) in (0..).zip(self.patches.iter()) {
            let bounds = patch.rect.map(|corner| self.corner(corner, settings.cell));
            let mut add = |rect: Rect, toll| {
                let bounds = rect.map(|corner| self.corner(corner, settings.cell));
                polys.push(Poly { bounds, toll, patch: number, portals: [0; 2], rect });
            };
            let mut near = marks.iter().filter(|mark| mark.may_reach(bounds, settings)).peekable();
            if near.peek().is_none() {
                add(patch.rect, Toll::PLAIN);
                continue;
            }
            let [[left, front], [right, back]] = patch.rect;
            let mut labels = [[Label::Ground(Toll::PLAIN); SIDE]; SIDE];
            for mark in near {
                let [first, last] = mark
                    .bounds(settings)
                    .map(|it| (it - self.corner([0; 2], settings.cell)) / settings.cell);
                for z in front.max(first.y as u8)..back.min((last.y + 1.0) as u8) {
                    for x in left.max(first.x as u8)..right.min((last.x + 1.0) as u8) {
                        let middle = self.corner([x, z], settings.cell) + settings.cell / 2.0;
                        let label = &mut labels[usize::from(z)][usize::from(x)];
                        if mark.covers(middle, patch.cell_height([x, z]).into(), settings) {
                            *label = match (*label, mark.toll) {
                                (Label::Ground(old), Some(new))
                                    if old == Toll::PLAIN || new.cost > old.cost =>
                                {
                                    Label::Ground(new)
                                }
                                (old, Some(_)) => old,
                                (_, None) => Label::Gone,
                            };
                        }
                    }
                }
            }
            cover(&mut labels, patch.rect, &mut add);
        }
        polys.truncate(PolyId::MOST_IN_A_TILE);
        Self { polys, ..Self::new(self.at, self.key, Arc::clone(&self.patches)) }
    }

    /// The same tile with its portals made afresh. `beside` gives the tile at an offset, and its number.
    pub(super) fn joined<'a>(
        &self,
        beside: impl Fn(IVec2) -> Option<(usize, &'a Tile)>,
        settings: &NavSettings,
    ) -> Self {
        // For each side of a polygon: the polygons that might be across it, in the order of the line they start on.
        let facing = [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(axis, end)| {
            let way = end as i32 * 2 - 1;
            let mut found = Vec::new();
            for step in [0, way] {
                let Some((number, tile)) = beside(IVec2::AXES[axis] * step) else { continue };
                let line = |poly: &Poly| i32::from(poly.rect[1 - end][axis]) + step * SIDE as i32;
                let polys = tile
                    .polys
                    .iter()
                    .enumerate()
                    .filter(|(_, poly)| (0..=SIDE as i32).contains(&line(poly)));
                found.extend(
                    polys.map(|(at, poly)| (line(poly) as u8, PolyId::new(number, at), tile, poly)),
                );
            }
            found.sort_unstable_by_key(|it| (it.0, it.1));
            (axis, end, found)
        });

        let (mut polys, mut portals, climb) = (self.polys.clone(), Vec::new(), settings.climb());
        for poly in &mut polys {
            poly.portals[0] = portals.len() as u32;
            for &(axis, end, ref found) in &facing {
                let (line, along) = (poly.rect[end][axis], 1 - axis);
                for &(_, to, tile, other) in found[found.partition_point(|it| it.0 < line)..]
                    .iter()
                    .take_while(|it| it.0 == line)
                {
                    // The height of a polygon's cell on one of its sides.
                    let height = |tile: &Tile, poly: &Poly, end: usize, at: u8| {
                        let mut cell = [at; 2];
                        cell[axis] = poly.rect[end][axis] - end as u8;
                        tile.patches[poly.patch as usize].cell_height(cell)
                    };
                    let is_open = |at| {
                        (height(self, poly, end, at) - height(tile, other, 1 - end, at)).abs()
                            <= climb + 0.02
                    };
                    let (mut at, last) = (
                        poly.rect[0][along].max(other.rect[0][along]),
                        poly.rect[1][along].min(other.rect[1][along]),
                    );
                    while let Some(first) = (at..last).find(|&it| is_open(it)) {
                        at = (first..last).find(|&it| !is_open(it)).unwrap_or(last);
                        let span = [first, at].map(|it| self.corner([it; 2], settings.cell)[along]);
                        portals.push(Portal { to, axis: axis as u8, end: end as u8, span });
                    }
                }
            }
            poly.portals[1] = portals.len() as u32;
        }
        Self { polys, portals, ..Self::new(self.at, self.key, Arc::clone(&self.patches)) }
    }
}

/// Covers the ground that is left within `whole` with rectangles of one toll each.
fn cover(labels: &mut [[Label; SIDE]; SIDE], whole: Rect, add: &mut dyn FnMut(Rect, Toll)) {
    let [[left, front], [right, back]] = whole.map(|corner| corner.map(usize::from));
    for (z, x) in (front..back).flat_map(|z| (left..right).map(move |x| (z, x))) {
        let label @ Label::Ground(toll) = labels[z][x] else { continue };
        let last_x = (x..right).find(|&at| labels[z][at] != label).unwrap_or(right);
        let last_z = (z..back)
            .find(|&at| labels[at][x..last_x].iter().any(|&it| it != label))
            .unwrap_or(back);
        labels[z..last_z].iter_mut().for_each(|row| row[x..last_x].fill(Label::Gone));
        add([[x, z], [last_x, last_z]].map(|corner| corner.map(|it| it as u8)), toll);
    }
}
