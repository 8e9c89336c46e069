//! Finds where in a tile's voxels an agent can stand, and covers that with rectangles.

use glam::DVec2;

use super::build::NavSettings;
use super::tile::SIDE;
use super::voxels::{NONE, Voxels};

/// Ground whose heights differ by no more than this is kept as level.
const LEVEL: f32 = 0.02;

/// The first cell along x and along z, and the one after the last, within a tile.
pub(super) type Rect = [[u8; 2]; 2];

/// A rectangle of ground, all of which can be walked.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Patch {
    pub(super) rect: Rect,
    pub(super) lowest: f32,
    /// The height that 1 stands for among `heights`.
    pub(super) unit: f32,
    /// Of each cell above the lowest, row after row. Level ground has none.
    pub(super) heights: Box<[u16]>,
}

impl Patch {
    fn new(rect: Rect, floors: &[f32]) -> Self {
        let [lowest, highest] =
            [f32::min, f32::max].map(|pick| floors.iter().copied().reduce(pick).unwrap_or(0.0));
        if highest - lowest <= LEVEL {
            return Self { rect, lowest: highest, unit: 0.0, heights: Box::default() };
        }
        let unit = ((highest - lowest) / f32::from(u16::MAX)).max(1.0 / 256.0);
        Self {
            rect,
            lowest,
            unit,
            heights: floors.iter().map(|floor| ((floor - lowest) / unit + 0.5) as u16).collect(),
        }
    }

    /// That of one of its cells.
    #[inline]
    pub(super) fn cell_height(&self, [x, z]: [u8; 2]) -> f32 {
        let [[left, near], [right, _]] = self.rect;
        let at = usize::from(z - near) * usize::from(right - left) + usize::from(x - left);
        self.lowest + self.heights.get(at).map_or(0.0, |&it| f32::from(it) * self.unit)
    }

    /// At a point that is measured in cells from its tile's corner.
    pub(super) fn height(&self, point: DVec2) -> f64 {
        // The two cells whose middles are nearest, and how far it is from the first to the second.
        let between = |axis: usize| {
            let (first, last) = (self.rect[0][axis], self.rect[1][axis] - 1);
            let before = ((point[axis] - 0.5) as u8).min(last.saturating_sub(1)).max(first);
            (before, last.min(before + 1), (point[axis] - 0.5 - f64::from(before)) as f32)
        };
        let ((left, right, across), (near, far, down)) = (between(0), between(1));
        let row = |z| {
            self.cell_height([left, z]) * (1.0 - across) + self.cell_height([right, z]) * across
        };
        f64::from(row(near) * (1.0 - down) + row(far) * down)
    }
}

/// A floor with headroom.
#[derive(Clone, Copy)]
struct Cell {
    floor: f32,
    ceiling: f32,
    /// The cells that can be walked to, along x and along z.
    next: [u32; 2],
    /// How many that are still usable lie before it, in the direction that is being eroded.
    run: u8,
    is_usable: bool,
}

pub(super) fn cover(voxels: &Voxels, settings: &NavSettings) -> Vec<Patch> {
    let (mut cells, starts) = cells(voxels, settings);
    let border = settings.border();
    [0, 1].into_iter().for_each(|axis| erode(&mut cells, axis, border as u8));

    let (mut patches, mut floors, mut row) = (Vec::new(), Vec::new(), Vec::new());
    for (z, x) in (0..SIDE).flat_map(|z| (0..SIDE).map(move |x| (z, x))) {
        let column = (z + border) * voxels.side + x + border;
        for first in starts[column]..starts[column + 1] {
            if !cells[first as usize].is_usable {
                continue;
            }
            let is_usable =
                |cells: &[Cell], at: u32| cells.get(at as usize).is_some_and(|it| it.is_usable);
            let along =
                |&at: &u32| Some(cells[at as usize].next[0]).filter(|&it| is_usable(&cells, it));
            row.clear();
            row.extend(std::iter::successors(Some(first), along).take(SIDE - x));
            floors.clear();
            // A row joins the rectangle only if all of it can, and its own cells are joined too.
            for depth in 1.. {
                for at in &mut row {
                    let cell = &mut cells[*at as usize];
                    floors.push(cell.floor);
                    (cell.is_usable, *at) = (false, cell.next[1]);
                }
                let is_whole = z + depth < SIDE
                    && row.iter().all(|&at| is_usable(&cells, at))
                    && row.windows(2).all(|pair| cells[pair[0] as usize].next[0] == pair[1]);
                if !is_whole {
                    let rect = [[x, z], [x + row.len(), z + depth]]
                        .map(|corner| corner.map(|it| it as u8));
                    patches.push(Patch::new(rect, &floors));
                    break;
                }
            }
        }
    }
    patches
}

/// The cells, column after column, and where each column's start among them.
fn cells(voxels: &Voxels, settings: &NavSettings) -> (Vec<Cell>, Vec<u32>) {
    let (climb, height) = (settings.climb(), settings.height as f32 - 1e-3);
    let (mut cells, mut starts) = (
        Vec::<Cell>::with_capacity(voxels.heads.len()),
        Vec::with_capacity(voxels.heads.len() + 1),
    );
    for (z, heads) in voxels.heads.chunks(voxels.side).enumerate() {
        for (x, &head) in heads.iter().enumerate() {
            let (column, mut at) = (starts.len(), head);
            starts.push(cells.len() as u32);
            while let Some(span) = voxels.spans.get(at as usize) {
                at = span.next;
                let (floor, ceiling) =
                    (span.floor, voxels.spans.get(at as usize).map_or(f32::INFINITY, |it| it.low));
                if !(span.high - floor <= climb && ceiling - floor >= height) {
                    continue;
                }
                let own = cells.len() as u32;
                let mut join = |before: usize, axis: usize| {
                    for other in &mut cells[starts[before] as usize..starts[before + 1] as usize] {
                        let room =
                            other.ceiling - floor >= height && ceiling - other.floor >= height;
                        if room && (other.floor - floor).abs() <= climb {
                            other.next[axis] = own;
                        }
                    }
                };
                if x > 0 {
                    join(column - 1, 0);
                }
                if z > 0 {
                    join(column - voxels.side, 1);
                }
                cells.push(Cell { floor, ceiling, next: [NONE; 2], run: 0, is_usable: true });
            }
        }
    }
    starts.push(cells.len() as u32);
    (cells, starts)
}

/// Leaves usable only the cells that have `border` usable ones on each side along an axis.
fn erode(cells: &mut [Cell], axis: usize, border: u8) {
    // A cell's next always comes later in the list.
    for at in 0..cells.len() {
        let Cell { next, run, is_usable, .. } = cells[at];
        if let (true, Some(next)) = (is_usable, cells.get_mut(next[axis] as usize)) {
            next.run = run.saturating_add(1);
        }
    }
    // Going back, `run` becomes the number of usable cells from this one on.
    for at in (0..cells.len()).rev() {
        let after = cells.get(cells[at].next[axis] as usize).map_or(0, |it| it.run);
        let cell = &mut cells[at];
        let before = std::mem::replace(
            &mut cell.run,
            if cell.is_usable { after.saturating_add(1) } else { 0 },
        );
        cell.is_usable &= before >= border && after >= border;
    }
    cells.iter_mut().for_each(|cell| cell.run = 0);
}
