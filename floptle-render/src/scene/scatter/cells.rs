//! Keeps the batches of a scatter's cells near the cameras, and lets the rest go.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DAffine3, DVec2, DVec3, IVec2, Vec3Swizzles};

use super::source::{Grid, Source};
use super::{Batches, CellSphere, Rows, Scatter, rows_of};
use crate::scene::camera::Focus;
use crate::scene::object::split_position;
use crate::{Bounds, Camera};

/// How many items a frame makes that no camera can see yet.
pub(super) const ITEMS_AHEAD: u32 = 2048;

/// A rule may refuse every spot, so it is asked about only so many for a batch, and for a frame.
const BATCH_SPOTS: u32 = 4096;
const FRAME_SPOTS: usize = Scatter::MAX_ITEMS * 4;

/// An item is gone this many times as far as it starts to shrink. `scatter.wgsl` agrees.
pub(super) const FADE: f32 = 1.25;

/// A batch's rows begin with its place's cell and offset, and how it is thinned.
const HEADER: u32 = 3;

/// No batch starts past this row. That leaves the poses some of a binding of 128 MiB.
const LAST_ROW: u32 = 7 << 20;

struct Batch {
    /// From an even row, after any one that is spare.
    rows: Range<u32>,
    /// The first of its cell's numbers that it was made from.
    first: u32,
}

impl Batch {
    fn start(&self) -> usize {
        self.rows.start.next_multiple_of(2) as usize
    }
}

struct Cell {
    numbers: Range<u32>,
    /// The first that no batch has been made from.
    next: u32,
    batches: Vec<Batch>,
    /// Its first item's place. The others are measured from there.
    origin: DVec3,
    bounds: Bounds,
    sphere: CellSphere,
}

impl Cell {
    /// The share of its numbers that come before one.
    fn rank(&self, number: u32) -> f32 {
        (number - self.numbers.start) as f32 / self.numbers.len() as f32
    }

    fn keep_below(&mut self, rows: &mut Rows, rank: f32) -> bool {
        let kept = self.batches.iter().take_while(|batch| self.rank(batch.first) < rank).count();
        let Some(first) = self.batches.get(kept).map(|batch| batch.first) else { return false };
        self.next = first;
        self.batches.drain(kept..).for_each(|batch| rows.free.give_back(batch.rows));
        true
    }

    fn place(&mut self, rows: &mut Rows, (matrix, stretch): (&DAffine3, f32), from: usize) {
        self.sphere.center = matrix.transform_point3(self.origin + self.bounds.center().as_dvec3());
        self.sphere.radius = self.bounds.radius() * stretch;
        let (cell, offset) = split_position(matrix.transform_point3(self.origin));
        // A float holds a half of each of a cell's numbers exactly.
        let [high, low] = [cell >> 16_i32, cell & 0xFFFF].map(|half| half.as_vec3());
        for start in self.batches[from..].iter().map(Batch::start) {
            let header = rows.all.edit_run(start..start + HEADER as usize);
            (header[0], header[1]) = (low.extend(high.x).into(), offset.extend(high.y).into());
            header[2][0] = high.z;
        }
    }
}

pub(super) struct Cells {
    grid: Grid,
    near: f32,
    far: f32,
    batch_size: u32,
    all: BTreeMap<[i32; 2], Cell>,
    matrix: DAffine3,
    /// Where the cameras were when the cells were listed, and when they last had all that they could need.
    listed_for: Vec<Focus>,
    filled_for: Vec<Focus>,
    revision: u64,
}

impl Cells {
    pub(super) fn new(Scatter { source, near, far }: Scatter, triangles: usize) -> Self {
        // A batch is drawn whole, so the dearer an item the fewer it has.
        let batch_size = (4096 / triangles.max(1)).clamp(8, 64) as u32;
        let grid = Grid::new(source, [far / 16.0, far / 2.0].map(f64::from), batch_size * 4);
        let (all, matrix, listed_for, filled_for, revision) = Default::default();
        Self { grid, near, far, batch_size, all, matrix, listed_for, filled_for, revision }
    }

    /// Takes another rule and forgets the cells in `areas`, unless the two are cut differently.
    pub(super) fn change(&mut self, rows: &mut Rows, new: &Scatter, areas: &[[DVec2; 2]]) -> bool {
        let layout = |source: &Source| match *source {
            Source::Rule { half, density, seed, .. } => Some((half, density, seed)),
            Source::Items { .. } => None,
        };
        let is_alike = layout(&new.source).is_some_and(|it| Some(it) == layout(&self.grid.source));
        if !is_alike || (new.near, new.far) != (self.near, self.far) {
            return false;
        }
        self.grid.source = new.source.clone();
        for [low, high] in areas.iter().map(|area| area.map(|end| self.grid.cell_at(end))) {
            let between = self.all.range_mut([low.x.min(high.x), i32::MIN]..=[high.x, i32::MAX]);
            for (_, cell) in between.filter(|(at, _)| (low.y..=high.y).contains(&at[1])) {
                cell.keep_below(rows, 0.0);
                cell.next = cell.numbers.start;
            }
        }
        self.filled_for.clear();
        self.revision += 1;
        true
    }

    /// The share of a cell's items that show from a distance.
    fn share_at(&self, distance: f32) -> f32 {
        let share = self.near * FADE / distance.max(1e-9);
        if distance < self.far { (share * share).min(1.0) } else { 0.0 }
    }

    pub(super) fn update(
        &mut self,
        rows: &mut Rows,
        placed: (&DAffine3, f32),
        cameras: &[Camera],
        budget: &mut u32,
    ) {
        let (matrix, inverse) = (placed.0, placed.0.inverse());
        if !inverse.is_finite() {
            return;
        }
        if std::mem::replace(&mut self.matrix, *matrix) != *matrix {
            self.all.values_mut().for_each(|cell| cell.place(rows, placed, 0));
            self.revision += 1;
        }
        let first = self.all.values().find(|cell| !cell.batches.is_empty());
        let level = first.map_or(0.0, |cell| cell.origin.y);
        let mut eyes = Vec::from_iter(cameras.iter().map(|camera| camera.focus(&inverse, level)));
        eyes.retain(|eye| eye.position.is_finite());
        if eyes == self.filled_for {
            return;
        }
        // How many of the world's units one along the ground is, at the least.
        let unit = matrix.x_axis.length().min(matrix.z_axis.length());
        let side = self.grid.side;
        let has_strayed = |(now, then): (&Focus, &Focus)| {
            now.position.distance(then.position) > side / 2.0 || now.flat != then.flat
        };
        if eyes.len() != self.listed_for.len() || eyes.iter().zip(&self.listed_for).any(has_strayed)
        {
            self.list(&eyes, unit);
        }

        let (mut all, mut asked) = (std::mem::take(&mut self.all), 0);
        all.retain(|&at, cell| {
            // What shows if the cameras come this much nearer.
            let [now, soon, later] = [0.0, side, side * 2.0].map(|nearer| {
                let distances = eyes.iter().map(|eye| distance(eye, at.into(), side, nearer));
                self.share_at((distances.fold(f64::MAX, f64::min) * unit) as f32)
            });
            self.revision += u64::from(cell.keep_below(rows, later));
            let had = cell.batches.len();
            while cell.next < cell.numbers.end
                && asked <= FRAME_SPOTS
                && cell.rank(cell.next) < if *budget > 0 { soon } else { now }
            {
                let first = cell.next;
                self.add_batch(rows, at.into(), cell);
                *budget = budget.saturating_sub(cell.next - first);
                asked += (cell.next - first).min(BATCH_SPOTS) as usize;
            }
            if asked > FRAME_SPOTS {
                cell.next = cell.numbers.end;
            }
            if cell.batches.len() > had {
                cell.place(rows, placed, had);
                self.revision += 1;
            }
            later > 0.0
        });
        self.all = all;
        self.filled_for = if *budget > 0 { eyes } else { Vec::new() };
    }

    /// Adds the cells that may come into sight before it is next called.
    fn list(&mut self, eyes: &[Focus], unit: f64) {
        let (far, side) = (f64::from(self.far) / unit, self.grid.side);
        for eye in eyes.iter().filter(|eye| eye.flat.is_none_or(|[distance, _]| distance < far)) {
            // A scale that is far from 1 must not make this take for ever.
            let reach = (eye.flat.map_or(far, |[_, reach]| reach) + side * 1.5).min(side * 128.0);
            let [low, high] = [-reach, reach].map(|to| self.grid.cell_at(eye.position.xz() + to));
            let (low, high) = (low.max(self.grid.ends[0]), high.min(self.grid.ends[1]));
            for at in (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |z| [x, z])) {
                if distance(eye, at.into(), side, side * 1.5) < far && !self.all.contains_key(&at) {
                    let numbers = self.grid.numbers(at.into());
                    let sphere = CellSphere { center: DVec3::ZERO, radius: 0.0, scale: 0.0 };
                    let (next, (batches, origin, bounds)) = (numbers.start, Default::default());
                    if !numbers.is_empty() {
                        self.all
                            .insert(at, Cell { numbers, next, batches, origin, bounds, sphere });
                    }
                }
            }
        }
        eyes.clone_into(&mut self.listed_for);
    }

    /// Makes a cell's next items, until a batch is full or there are no more.
    fn add_batch(&self, rows: &mut Rows, at: IVec2, cell: &mut Cell) {
        let (first, mut items, mut count) = (cell.next, [[[0.0; 4]; 2]; 64], 0);
        let end = cell.numbers.end.min(first.saturating_add(BATCH_SPOTS));
        while count < self.batch_size as usize && cell.next < end {
            let item = self.grid.item(at, cell.next);
            cell.next += 1;
            let Some(item) = item.filter(|it| it.position.is_finite() && it.scale > 0.0) else {
                continue;
            };
            if count == 0 && cell.batches.is_empty() {
                (cell.origin, cell.bounds, cell.sphere.scale) = (item.position, Bounds::EMPTY, 0.0);
            }
            let from = (item.position - cell.origin).as_vec3();
            (cell.bounds, cell.sphere.scale) =
                (cell.bounds.including(from), cell.sphere.scale.max(item.scale));
            items[count] = rows_of(&item, from);
            count += 1;
        }
        let length = HEADER + self.batch_size * 2;
        let Some(taken) = (count > 0).then(|| rows.free.take(length + 1)).flatten() else { return };
        if taken.start > LAST_ROW {
            cell.next = cell.numbers.end;
            return rows.free.give_back(taken);
        }
        // An item shows as far as `near` over the root of its rank, so the ranks carry `near`.
        let [first_rank, end] =
            [first, cell.next].map(|it| cell.rank(it) / (self.near * FADE).powi(2));
        let start = cell.batches.push_mut(Batch { rows: taken, first }).start();
        let own = rows.all.edit_run(start..start + length as usize);
        own[2] = [0.0, self.far, first_rank, (end - first_rank) / count as f32];
        own[HEADER as usize..].copy_from_slice(items[..self.batch_size as usize].as_flattened());
    }
}

/// How far along the ground a cell is from a camera that has come `nearer`.
fn distance(eye: &Focus, cell: IVec2, side: f64, nearer: f64) -> f64 {
    let outside = ((cell.as_dvec2() + 0.5) * side - eye.position.xz()).abs() - side / 2.0;
    let gap = (outside.max(DVec2::ZERO).length() - nearer).max(0.0);
    eye.flat.map_or(gap, |[distance, reach]| if gap <= reach { distance } else { f64::MAX })
}

impl Batches for Cells {
    fn size(&self) -> u32 {
        self.batch_size
    }

    fn revision(&self) -> u64 {
        self.revision
    }

    fn visit(
        &self,
        distance: &mut dyn FnMut(&CellSphere) -> Option<f32>,
        show: &mut dyn FnMut(&CellSphere, f32, u32),
    ) {
        for cell in self.all.values().filter(|cell| !cell.batches.is_empty()) {
            let Some(distance) = distance(&cell.sphere) else { continue };
            let share = self.share_at(distance);
            for batch in cell.batches.iter().take_while(|batch| cell.rank(batch.first) < share) {
                show(&cell.sphere, distance, batch.start() as u32 / 2);
            }
        }
    }

    fn release(&mut self, rows: &mut Rows) {
        for cell in self.all.values_mut() {
            cell.keep_below(rows, 0.0);
        }
    }
}
