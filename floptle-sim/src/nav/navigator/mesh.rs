//! The navmesh, and what can be asked of it without a search.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::build::NavSettings;
use super::marks::{Marks, Toll};
use super::path::Costs;
use super::tile::{Poly, Portal, SIDE, Tile};
use crate::NodeId;
use crate::nav::{Lines, NavLine};

/// A distance that is only rounding.
const EPSILON: f64 = 1e-7;

/// A tile's number, and a polygon's within it. It holds until that tile is cut again.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PolyId(u32);

impl PolyId {
    pub(super) const MOST_IN_A_TILE: usize = 1 << 16;

    pub(super) fn new(tile: usize, poly: usize) -> Self {
        Self((tile << 16 | poly) as u32)
    }

    #[inline(always)]
    pub(super) fn tile(self) -> usize {
        self.0 as usize >> 16
    }

    #[inline(always)]
    fn within_tile(self) -> usize {
        self.0 as usize & 0xffff
    }
}

/// A point on the navmesh.
#[derive(Clone, Copy, Default)]
pub(super) struct Spot {
    pub(super) poly: PolyId,
    pub(super) pos: DVec3,
}

/// One way across a link.
#[derive(Clone)]
pub(super) struct Link {
    pub(super) node: NodeId,
    pub(super) ends: [Spot; 2],
    pub(super) arc: f64,
    pub(super) toll: Toll,
}

/// How far a straight walk got.
pub(super) struct Walk {
    pub(super) poly: PolyId,
    pub(super) end: DVec2,
    /// The axis that a wall kept it from going further along.
    pub(super) blocked: Option<usize>,
}

#[derive(Clone, Default)]
pub(super) struct Mesh {
    pub(super) settings: NavSettings,
    /// By z and then x.
    pub(super) tiles: Vec<Arc<Tile>>,
    /// How many polygons come before each tile's, and at last how many there are.
    firsts: Vec<u32>,
    /// In the order of the polygons that they start in.
    pub(super) links: Vec<Link>,
    /// The least cost of any area or link, or else 1.
    pub(super) least_cost: f64,
    /// For each polygon, a number that it shares with all that it is joined to. Found when first needed.
    islands: OnceLock<Arc<[u32]>>,
}

pub(super) fn level(point: DVec2, height: f64) -> DVec3 {
    DVec3::new(point.x, height, point.y)
}

/// Unlike `f64::clamp`, it has no checks.
#[inline(always)]
pub(super) fn within(value: f64, least: f64, most: f64) -> f64 {
    if value < least {
        least
    } else if value > most {
        most
    } else {
        value
    }
}

impl Poly {
    #[inline(always)]
    pub(super) fn nearest(&self, point: DVec2) -> DVec2 {
        let [low, high] = self.bounds;
        DVec2::new(within(point.x, low.x, high.x), within(point.y, low.y, high.y))
    }
}

impl Mesh {
    pub(super) fn new(settings: NavSettings, tiles: Vec<Arc<Tile>>) -> Self {
        Self { settings, tiles, ..Self::default() }
    }

    pub(super) fn tile_at(&self, at: IVec2) -> Option<usize> {
        self.tiles.binary_search_by_key(&(at.y, at.x), |tile| (tile.at.y, tile.at.x)).ok()
    }

    pub(super) fn tiles_within(&self, bounds: [DVec2; 2]) -> impl Iterator<Item = usize> {
        let [first, last] = self.settings.tiles_of(bounds);
        let mut at = 0;
        std::iter::from_fn(move || {
            loop {
                let IVec2 { x, y } = self.tiles.get(at).filter(|tile| tile.at.y <= last.y)?.at;
                let wanted = match () {
                    () if y < first.y || x < first.x => (y.max(first.y), first.x),
                    () if x > last.x => (y + 1, first.x),
                    () => break,
                };
                at += self.tiles[at..].partition_point(|tile| (tile.at.y, tile.at.x) < wanted);
            }
            at += 1;
            Some(at - 1)
        })
    }

    /// Makes afresh the polygons of the `stale` tiles, the portals to them, and the links.
    pub(super) fn cut(&mut self, marks: &Marks, mut stale: Vec<usize>) {
        let mut over: Vec<_> = marks
            .boxes()
            .flat_map(|mark| {
                self.tiles_within(mark.bounds(&self.settings)).map(move |at| (at, mark))
            })
            .collect();
        over.sort_by_key(|it| it.0);
        stale.sort_unstable();
        stale.dedup();
        let mut around = stale.clone();
        for at in stale {
            let own =
                over[over.partition_point(|it| it.0 < at)..].iter().take_while(|it| it.0 == at);
            self.tiles[at] =
                self.tiles[at].cut(&own.map(|it| it.1).collect::<Vec<_>>(), &self.settings).into();
            let ways = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];
            around.extend(ways.into_iter().filter_map(|way| self.tile_at(self.tiles[at].at + way)));
        }
        around.sort_unstable();
        around.dedup();
        for at in around {
            let beside =
                |way| self.tile_at(self.tiles[at].at + way).map(|it| (it, &*self.tiles[it]));
            self.tiles[at] = self.tiles[at].joined(beside, &self.settings).into();
        }

        let sums = self.tiles.iter().scan(0, |sum, tile| {
            *sum += tile.polys.len() as u32;
            Some(*sum)
        });
        self.firsts = [0].into_iter().chain(sums).collect();
        let mut links = Vec::new();
        for bridge in marks.bridges() {
            if let [Some(a), Some(b)] = bridge.ends.map(|end| self.locate(end, &Costs::default())) {
                let ways = [[a, b], [b, a]].into_iter().take(1 + usize::from(bridge.both_ways));
                links.extend(ways.map(|ends| Link {
                    node: bridge.node,
                    ends,
                    arc: bridge.arc,
                    toll: bridge.toll,
                }));
            }
        }
        links.sort_by_key(|link| link.ends[0].poly);
        let tolls =
            marks.boxes().filter_map(|mark| mark.toll).chain(links.iter().map(|link| link.toll));
        self.least_cost = tolls.fold(1.0, |least, toll| f64::from(toll.cost).min(least));
        (self.links, self.islands) = (links, OnceLock::new());
    }

    #[inline(always)]
    pub(super) fn poly(&self, id: PolyId) -> &Poly {
        &self.tiles[id.tile()].polys[id.within_tile()]
    }

    /// With its portals.
    #[inline(always)]
    pub(super) fn open(&self, id: PolyId) -> (&Poly, &[Portal]) {
        let tile = &*self.tiles[id.tile()];
        let poly = &tile.polys[id.within_tile()];
        (poly, &tile.portals[poly.portals[0] as usize..poly.portals[1] as usize])
    }

    /// A polygon's place among all of them.
    #[inline(always)]
    pub(super) fn index(&self, id: PolyId) -> usize {
        self.firsts[id.tile()] as usize + id.within_tile()
    }

    pub(super) fn poly_count(&self) -> usize {
        self.firsts.last().map_or(0, |&count| count as usize)
    }

    fn all_polys(&self) -> impl Iterator<Item = PolyId> {
        let tiles = self.tiles.iter().enumerate();
        tiles
            .flat_map(|(number, tile)| (0..tile.polys.len()).map(move |at| PolyId::new(number, at)))
    }

    /// The point of a polygon that is at this x and z.
    #[inline]
    pub(super) fn spot(&self, id: PolyId, point: DVec2) -> Spot {
        let tile = &*self.tiles[id.tile()];
        let patch = &tile.patches[tile.polys[id.within_tile()].patch as usize];
        let height = match patch.heights.is_empty() {
            true => patch.lowest.into(),
            false => patch.height(point / self.settings.cell - tile.at.as_dvec2() * SIDE as f64),
        };
        Spot { poly: id, pos: level(point, height) }
    }

    /// Where something at `point` stands, if it is on the navmesh or just beside it.
    pub(super) fn locate(&self, point: DVec3, costs: &Costs) -> Option<Spot> {
        let NavSettings { radius, cell, .. } = self.settings;
        self.nearest(point, 2.0 * (radius + cell), costs)
    }

    /// The nearest spot that is not forbidden. Up to an agent's height, being above one counts for little.
    pub(super) fn nearest(&self, point: DVec3, reach: f64, costs: &Costs) -> Option<Spot> {
        let (flat, height, width) = (point.xz(), self.settings.height, self.settings.tile_width());
        let (mut least, mut best) = (reach * reach + EPSILON, None);
        // Its own tile nearly always has the answer, which then rules out the rest.
        let own = self.tile_at(self.settings.tiles_of([flat; 2])[0]);
        for number in own
            .into_iter()
            .chain(self.tiles_within([flat - reach, flat + reach]).filter(|&it| Some(it) != own))
        {
            let (tile, corner) = (&*self.tiles[number], self.tiles[number].at.as_dvec2() * width);
            if flat.max(corner).min(corner + width).distance_squared(flat) >= least {
                continue;
            }
            for (at, poly) in tile.polys.iter().enumerate() {
                let near = poly.nearest(flat);
                let apart = near.distance_squared(flat);
                if apart < least && costs.of(poly.toll).is_finite() {
                    let spot = self.spot(PolyId::new(number, at), near);
                    let above = point.y - spot.pos.y;
                    let rise = above - 0.75 * within(above, 0.0, height);
                    if apart + rise * rise < least {
                        (least, best) = (apart + rise * rise, Some(spot));
                    }
                }
            }
        }
        best
    }

    /// Goes straight toward `to`, and into no polygon that costs more than `most`.
    pub(super) fn walk(
        &self,
        mut id: PolyId,
        from: DVec2,
        to: DVec2,
        (costs, most): (&Costs, f64),
    ) -> Walk {
        let way = (to - from).to_array();
        let (ends, rates) =
            ([usize::from(way[0] > 0.0), usize::from(way[1] > 0.0)], [1.0 / way[0], 1.0 / way[1]]);
        'polygons: loop {
            let (poly, portals) = self.open(id);
            if poly.nearest(to) == to {
                return Walk { poly: id, end: to, blocked: None };
            }
            let leaves = |axis: usize, side: f64, from: f64| {
                if way[axis] == 0.0 { f64::MAX } else { (side - from) * rates[axis] }
            };
            let times = [
                leaves(0, poly.bounds[ends[0]].x, from.x),
                leaves(1, poly.bounds[ends[1]].y, from.y),
            ];
            let first = usize::from(times[1] < times[0]);
            if times[first] >= 1.0 {
                return Walk { poly: id, end: poly.nearest(to), blocked: None };
            }
            let exit = from + DVec2::from(way) * times[first];
            for portal in portals {
                // Through a corner, either side will do.
                let (axis, along) =
                    (usize::from(portal.axis & 1), if portal.axis == 0 { exit.y } else { exit.x });
                if usize::from(portal.end) == ends[axis]
                    && times[axis] <= times[first] + EPSILON * EPSILON
                    && portal.span[0] - EPSILON <= along
                    && along <= portal.span[1] + EPSILON
                    // One that it only grazes on its way out of that stretch leads nowhere.
                    && (way[1 - axis] == 0.0 || times[1 - axis] <= times[first] + EPSILON || (portal.span[ends[1 - axis]] - along).abs() > EPSILON)
                    && costs.of(self.poly(portal.to).toll) <= most
                {
                    id = portal.to;
                    continue 'polygons;
                }
            }
            return Walk { poly: id, end: poly.nearest(exit), blocked: Some(first) };
        }
    }

    /// Whether a straight walk reaches `to`, and not the floor above it or below.
    pub(super) fn sees(&self, from: Spot, to: DVec3, costs: (&Costs, f64)) -> bool {
        let Walk { poly, end, blocked } = self.walk(from.poly, from.pos.xz(), to.xz(), costs);
        blocked.is_none() && (self.spot(poly, end).pos.y - to.y).abs() < self.settings.height / 2.0
    }

    /// Takes a step, along any wall that is in its way.
    pub(super) fn slide(&self, from: Spot, step: DVec2, costs: &Costs) -> Spot {
        let (mut poly, mut at, mut to) = (from.poly, from.pos.xz(), from.pos.xz() + step);
        for _ in 0..2 {
            let walk = self.walk(poly, at, to, (costs, f64::MAX));
            (poly, at) = (walk.poly, walk.end);
            let Some(axis) = walk.blocked else { break };
            to[axis] = at[axis];
        }
        self.spot(poly, at)
    }

    /// False if no way could lead from one to the other, whatever the costs.
    pub(super) fn may_connect(&self, a: PolyId, b: PolyId) -> bool {
        let islands = self.islands.get_or_init(|| {
            let mut leaders: Vec<_> = (0..self.poly_count() as u32).collect();
            let find = |leaders: &mut [u32], mut at: usize| {
                while leaders[at] as usize != at {
                    leaders[at] = leaders[leaders[at] as usize];
                    at = leaders[at] as usize;
                }
                at
            };
            let portals =
                self.all_polys().flat_map(|id| self.open(id).1.iter().map(move |it| [id, it.to]));
            for pair in portals.chain(self.links.iter().map(|link| link.ends.map(|end| end.poly))) {
                let [a, b] = pair.map(|id| find(&mut leaders, self.index(id)));
                leaders[a.max(b)] = a.min(b) as u32;
            }
            (0..leaders.len()).map(|at| find(&mut leaders, at) as u32).collect()
        });
        islands[self.index(a)] == islands[self.index(b)]
    }

    pub(super) fn outline(&self, line: Lines) {
        for id in self.all_polys() {
            let Poly { bounds: [low, high], toll, patch, .. } = *self.poly(id);
            let kind = if toll == Toll::PLAIN { NavLine::Ground } else { NavLine::Area };
            let corners = [low, low.with_x(high.x), high, high.with_x(low.x), low];
            let is_level = self.tiles[id.tile()].patches[patch as usize].heights.is_empty();
            for side in corners.windows(2) {
                let pieces = if is_level {
                    1.0
                } else {
                    (side[0].distance(side[1]) / self.settings.cell / 8.0).ceil()
                };
                let point =
                    |at: u32| self.spot(id, side[0].lerp(side[1], f64::from(at) / pieces)).pos;
                (0..pieces as u32).for_each(|at| line([point(at), point(at + 1)], kind));
            }
        }
        self.links.iter().for_each(|link| line(link.ends.map(|end| end.pos), NavLine::Link));
    }
}
