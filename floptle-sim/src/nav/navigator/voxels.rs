//! What is solid in each column of a tile and its border. x and z are in cells, and y is in metres.

use glam::{DAffine3, DVec3};

use super::build::NavSettings;
use super::tile::SIDE;
use crate::physics::Solid;

pub(super) const NONE: u32 = u32::MAX;

/// The share of a cell that a convex body may reach into without filling it, so that one whose face
/// lies between two cells fills only its own.
const GRAZE: f32 = 0.01;

type Point = [f32; 3];

/// A solid stretch of a column.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) low: f32,
    pub(super) high: f32,
    /// Its highest surface that is level enough to stand on, or else minus infinity.
    pub(super) floor: f32,
    /// The next one up.
    pub(super) next: u32,
}

const EMPTY: Span =
    Span { low: f32::INFINITY, high: f32::NEG_INFINITY, floor: f32::NEG_INFINITY, next: NONE };

// Unlike `f32::min`, these need not look for a NaN.
#[inline(always)]
fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn most(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

impl Span {
    #[inline(always)]
    fn absorb(&mut self, other: Span) {
        (self.low, self.high) = (least(self.low, other.low), most(self.high, other.high));
        self.floor = most(self.floor, other.floor);
    }

    #[inline(always)]
    fn reach(&mut self, y: f32) {
        (self.low, self.high) = (least(self.low, y), most(self.high, y));
    }
}

pub(super) struct Voxels {
    /// How many columns there are each way.
    pub(super) side: usize,
    /// The lowest span of each, row after row.
    pub(super) heads: Vec<u32>,
    pub(super) spans: Vec<Span>,
    cell: f32,
    /// The square of the least y of a walkable normal.
    least_upness: f32,
    /// Spans that are nearer than this are one.
    gap: f32,
    /// While a convex body is added, all of it in each column.
    filling: Option<Vec<Span>>,
    spare: Vec<Span>,
    row: Vec<Span>,
    points: Vec<Point>,
}

impl Voxels {
    pub(super) fn new(settings: &NavSettings) -> Self {
        let (side, upness) = (SIDE + 2 * settings.border(), libm::cos(settings.slope_limit + 1e-3));
        Self {
            side,
            heads: vec![NONE; side * side],
            spans: Vec::new(),
            cell: settings.cell as f32,
            least_upness: (upness * upness) as f32,
            gap: (settings.height / 8.0) as f32,
            filling: None,
            spare: vec![EMPTY; side * side],
            row: vec![EMPTY; side],
            points: Vec::new(),
        }
    }

    pub(super) fn clear(&mut self) {
        self.heads.fill(NONE);
        self.spans.clear();
    }

    /// Adds what a solid has within `bounds`. `matrix` takes its points to these columns.
    pub(super) fn add(&mut self, solid: &Solid, bounds: [DVec3; 2], matrix: &DAffine3) {
        let mut points = std::mem::take(&mut self.points);
        solid.triangles(bounds, &mut |corners, triangles| {
            points.clear();
            points.extend(
                corners
                    .iter()
                    .map(|it| matrix.transform_point3(it.to_array().into()).as_vec3().to_array()),
            );
            let filled = solid.is_convex().then(|| self.start_filling(&mut points));
            for &[a, b, c] in triangles {
                self.add_triangle(points[a as usize], points[b as usize], points[c as usize]);
            }
            filled.inspect(|&filled| self.end_filling(filled));
        });
        self.points = points;
    }

    /// Gives the first and the last column of the body with these corners, along x and along z.
    fn start_filling(&mut self, points: &mut [Point]) -> [[usize; 2]; 2] {
        self.filling = Some(std::mem::take(&mut self.spare));
        [0, 2].map(|axis| {
            let [low, high] = [least, most]
                .map(|pick| points.iter().map(|it| it[axis]).reduce(pick).unwrap_or(0.0));
            let graze = least(GRAZE, (high - low) / 2.0);
            points
                .iter_mut()
                .for_each(|it| it[axis] = least(most(it[axis], low + graze), high - graze));
            [self.column(low - 1.0), self.column(high + 1.0)]
        })
    }

    fn end_filling(&mut self, [across, down]: [[usize; 2]; 2]) {
        let Some(mut filling) = self.filling.take() else { return };
        for z in down[0]..=down[1] {
            let [first, last] = across.map(|x| z * self.side + x);
            for (column, span) in (first..).zip(&mut filling[first..=last]) {
                let span = std::mem::replace(span, EMPTY);
                if span.low <= span.high {
                    self.add_span(column, span);
                }
            }
        }
        self.spare = filling;
    }

    /// The nearest that there is.
    #[inline(always)]
    fn column(&self, at: f32) -> usize {
        (at as usize).min(self.side - 1)
    }

    #[inline(always)]
    fn add_triangle(&mut self, a: Point, b: Point, c: Point) {
        let side = self.side as f32;
        let (left, right) = (least(a[0], least(b[0], c[0])), most(a[0], most(b[0], c[0])));
        let (near, far) = (least(a[2], least(b[2], c[2])), most(a[2], most(b[2], c[2])));
        if !(right >= 0.0 && left < side && far >= 0.0 && near < side) {
            return;
        }
        let (u, v) =
            ([b[0] - a[0], b[1] - a[1], b[2] - a[2]], [c[0] - a[0], c[1] - a[1], c[2] - a[2]]);
        let normal =
            [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        // A mesh is solid from both sides, so either may be up.
        let up = normal[1] * normal[1] * self.cell * self.cell;
        let is_walkable =
            up > self.least_upness * (up + normal[0] * normal[0] + normal[2] * normal[2]);
        // Its height at the middle of the first column, and its rise for each one along x and z.
        let plane = is_walkable.then(|| {
            let (along, down) = (-normal[0] / normal[1], -normal[2] / normal[1]);
            [a[1] + along * (0.5 - a[0]) + down * (0.5 - a[2]), along, down]
        });

        let (x, z) = (left as usize, near as usize);
        if left >= 0.0 && near >= 0.0 && right < (x + 1) as f32 && far < (z + 1) as f32 {
            let (low, high) = (least(a[1], least(b[1], c[1])), most(a[1], most(b[1], c[1])));
            self.add_surface([x, z], Span { low, high, ..EMPTY }, plane);
        } else {
            self.add_rows([a, b, c], [z, self.column(far)], plane);
        }
    }

    /// In each row a triangle is a polygon, whose highest and lowest points in a column are on its edges.
    fn add_rows(&mut self, corners: [Point; 3], [first, last]: [usize; 2], plane: Option<Point>) {
        let [mut a, mut b, mut c] = corners;
        if a[2] > b[2] {
            (a, b) = (b, a);
        }
        if b[2] > c[2] {
            (b, c) = (c, b);
        }
        if a[2] > b[2] {
            (a, b) = (b, a);
        }
        // The x and y at which the long side and the two short ones cross a z.
        let cross = |z: f32| {
            let along = |from: Point, to: Point, flat: Point| {
                let share = (z - from[2]) / (to[2] - from[2]);
                if share.is_finite() {
                    [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share]
                } else {
                    [flat[0], flat[1]]
                }
            };
            [along(a, c, a), if z < b[2] { along(a, b, b) } else { along(b, c, b) }]
        };
        let mut top = if a[2] < first as f32 { cross(first as f32) } else { [[a[0], a[1]]; 2] };
        for z in first..last + 1 {
            let (from, to) = (z as f32, (z + 1) as f32);
            let bottom = if c[2] > to { cross(to) } else { [[c[0], c[1]]; 2] };
            let bend = if from <= b[2] && b[2] <= to { [b[0], b[1]] } else { top[1] };
            self.add_row(z, [top[0], top[1], bend, bottom[1], bottom[0]], plane);
            top = bottom;
        }
    }

    /// `polygon` has the x and y of each corner.
    #[inline(always)]
    fn add_row(&mut self, z: usize, polygon: [[f32; 2]; 5], plane: Option<Point>) {
        let (mut left, mut right, mut whole) = (f32::INFINITY, f32::NEG_INFINITY, EMPTY);
        for [x, y] in polygon {
            (left, right) = (least(left, x), most(right, x));
            whole.reach(y);
        }
        if !(right >= 0.0 && left < self.side as f32) {
            return;
        }
        let (first, last) = (left as usize, self.column(right));
        // Heights that differ so little would make one span anyway.
        if whole.high - whole.low < self.gap / 8.0
            || right < (first + 1) as f32 && left >= 0.0 && first == last
        {
            return (first..last + 1).for_each(|x| self.add_surface([x, z], whole, plane));
        }

        let mut before = polygon[4];
        for corner in polygon {
            let (from, to) =
                if before[0] < corner[0] { (before, corner) } else { (corner, before) };
            before = corner;
            if to[0] < 0.0 || from[0] >= self.side as f32 {
                continue;
            }
            let rise = (to[1] - from[1]) / most(to[0] - from[0], 1e-9);
            let mut y = if from[0] < 0.0 { from[1] - from[0] * rise } else { from[1] };
            for x in from[0] as usize..self.column(to[0]) + 1 {
                self.row[x].reach(y);
                y = if to[0] <= (x + 1) as f32 {
                    to[1]
                } else {
                    from[1] + ((x + 1) as f32 - from[0]) * rise
                };
                self.row[x].reach(y);
            }
        }
        for x in first..last + 1 {
            let span = std::mem::replace(&mut self.row[x], EMPTY);
            self.add_surface([x, z], span, plane);
        }
    }

    #[inline(always)]
    fn add_surface(&mut self, [x, z]: [usize; 2], mut span: Span, plane: Option<Point>) {
        if let Some([base, along, down]) = plane {
            span.floor =
                least(most(base + along * x as f32 + down * z as f32, span.low), span.high);
        }
        match &mut self.filling {
            Some(filling) => filling[z * self.side + x].absorb(span),
            None => self.add_span(z * self.side + x, span),
        }
    }

    /// The result does not depend on the order in which spans come.
    #[inline(always)]
    fn add_span(&mut self, column: usize, new: Span) {
        let (mut below, mut at) = (NONE, self.heads[column]);
        while let Some(span) = self.spans.get_mut(at as usize) {
            if span.high + self.gap < new.low {
                (below, at) = (at, span.next);
            } else if new.high + self.gap < span.low {
                break;
            } else {
                let has_risen = new.high > span.high;
                span.absorb(new);
                if has_risen && span.next != NONE {
                    self.absorb_those_above(at as usize);
                }
                return;
            }
        }
        let added = self.spans.len() as u32;
        self.spans.push(Span { next: at, ..new });
        *self.spans.get_mut(below as usize).map_or(&mut self.heads[column], |it| &mut it.next) =
            added;
    }

    fn absorb_those_above(&mut self, at: usize) {
        while let Some(&above) = self
            .spans
            .get(self.spans[at].next as usize)
            .filter(|it| it.low <= self.spans[at].high + self.gap)
        {
            self.spans[at].absorb(above);
            self.spans[at].next = above.next;
        }
    }
}
