//! Finds a path: A* for a corridor of polygons, a funnel for its corners, and then short cuts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::marks::Toll;
use super::mesh::{Mesh, PolyId, Spot, within};
use super::tile::{Poly, Portal};
use crate::{Hasher, NodeId};

/// A search that has opened this many polygons checks that its goal is on the same island.
const DOUBT: usize = 512;

/// How far a corner is inside its portal, as a share of a cell, so that a leg is clear of the wall.
const INSET: f64 = 0.005;

const NONE: u32 = u32::MAX;

/// Costs for areas and links, in place of their own. See [`State::nav_costs`](crate::State::nav_costs).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Costs(Option<Arc<[(u32, f64)]>>);

impl Costs {
    pub(super) const USUAL: Self = Self(None);

    pub(super) fn new(mut numbered: Vec<(u32, f64)>) -> Self {
        numbered.sort_by_key(|it| it.0);
        Self((!numbered.is_empty()).then(|| numbered.into()))
    }

    fn given(&self) -> &[(u32, f64)] {
        self.0.as_deref().unwrap_or_default()
    }

    #[inline(always)]
    pub(super) fn of(&self, toll: Toll) -> f64 {
        match &self.0 {
            None => toll.cost.into(),
            Some(given) => {
                given.iter().find(|it| it.0 == toll.name).map_or(toll.cost.into(), |it| it.1)
            }
        }
    }

    pub(super) fn hash(&self, hasher: &mut Hasher) {
        self.given().iter().for_each(|&(name, cost)| hasher.numbers([name.into(), cost]));
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Corner {
    /// Its polygon holds only until the navmesh changes.
    pub(super) spot: Spot,
    /// The link that leads here from the corner before, and its arc.
    pub(super) link: Option<(NodeId, f64)>,
    /// The least and the most that a polygon on the way here from that corner costs.
    pub(super) costs: [f64; 2],
    /// The length of the path from here on.
    pub(super) rest: f64,
}

pub(super) struct Path {
    pub(super) corners: Vec<Corner>,
    /// False if it only gets as near as it can.
    pub(super) is_whole: bool,
}

/// How a search has reached a polygon.
#[derive(Clone, Copy, Default)]
struct Visit {
    /// The number of that search, which is odd while the polygon is open.
    stamp: u32,
    before: PolyId,
    /// The number of the portal of that one, or else of the link.
    portal: u32,
    link: u32,
    entry: DVec2,
    cost: f64,
}

/// One polygon of a corridor, and the way into it.
#[derive(Clone, Copy)]
struct Gate {
    poly: PolyId,
    /// Left and right, which are one point at the ends of a path and of a link.
    posts: [DVec2; 2],
    link: Option<(NodeId, f64)>,
}

#[derive(Default)]
pub(super) struct Search {
    visits: Vec<Visit>,
    /// The bits of each estimate, which sort as the numbers do.
    open: BinaryHeap<Reverse<(u32, PolyId)>>,
    stamp: u32,
    gates: Vec<Gate>,
    /// How many polygons have been opened since this was last set to 0.
    pub(super) work: usize,
}

/// The point of a portal through which the way from `from` to `to` is shortest.
#[inline(always)]
fn crossing(poly: &Poly, portal: &Portal, from: DVec2, to: DVec2) -> DVec2 {
    let side = poly.bounds[usize::from(portal.end & 1)];
    let on_line = |line: f64, from: DVec2, to: DVec2| {
        let (near, far) = ((line - from.x).abs(), (line - to.x).abs());
        DVec2::new(
            line,
            within(
                from.y + (to.y - from.y) * near / (near + far + 1e-12),
                portal.span[0],
                portal.span[1],
            ),
        )
    };
    let swap = |it: DVec2| DVec2::new(it.y, it.x);
    if portal.axis == 0 {
        on_line(side.x, from, to)
    } else {
        swap(on_line(side.y, swap(from), swap(to)))
    }
}

impl Search {
    pub(super) fn path(
        &mut self,
        mesh: &Mesh,
        start: Spot,
        to: DVec3,
        costs: &Costs,
        partial: bool,
    ) -> Option<Path> {
        let goal = mesh.locate(to, costs);
        let least = costs.given().iter().fold(mesh.least_cost, |least, it| least.min(it.1));
        self.work += 4;
        let is_direct = |goal: &Spot| {
            costs.of(mesh.poly(start.poly).toll) <= least
                && mesh.sees(start, goal.pos, (costs, least))
        };
        if let Some(goal) = goal.filter(is_direct) {
            let corner = |spot: Spot| Corner {
                spot,
                link: None,
                costs: [least; 2],
                rest: spot.pos.xz().distance(goal.pos.xz()),
            };
            return Some(Path { corners: vec![corner(start), corner(goal)], is_whole: true });
        }
        if goal.is_none() && !partial {
            return None;
        }
        let end = self.explore(
            mesh,
            start,
            (goal.map(|it| it.poly), goal.map_or(to, |it| it.pos)),
            (costs, least),
            partial,
        )?;
        self.trace(mesh, start, end);
        let mut corners = self.funnel(mesh, start, costs);
        shorten(mesh, &mut corners, costs);
        for at in (1..corners.len()).rev() {
            let Corner { spot, link, rest, .. } = corners[at];
            let leg = spot.pos - corners[at - 1].spot.pos;
            corners[at - 1].rest =
                rest + if link.is_some() { leg.length() } else { leg.xz().length() };
        }
        Some(Path { corners, is_whole: goal.is_some_and(|goal| goal.poly == end.poly) })
    }

    /// Gives the goal, or if that cannot be reached and `partial` is set, the spot nearest to it.
    fn explore(
        &mut self,
        mesh: &Mesh,
        start: Spot,
        (goal, to): (Option<PolyId>, DVec3),
        (costs, least): (&Costs, f64),
        partial: bool,
    ) -> Option<Spot> {
        if self.stamp > u32::MAX - 4 {
            (self.stamp, self.visits) = (0, Vec::new());
        }
        self.stamp += 2;
        self.visits.resize(self.visits.len().max(mesh.poly_count()), Visit::default());
        self.open.clear();
        let Self { visits, open, work, .. } = self;
        let (target, closed) = (to.xz(), self.stamp);
        visits[mesh.index(start.poly)] = Visit {
            stamp: closed - 1,
            before: start.poly,
            portal: NONE,
            link: NONE,
            entry: start.pos.xz(),
            cost: 0.0,
        };
        open.push(Reverse((0, start.poly)));

        let (mut opened, mut nearest) = (0, (f64::MAX, start));
        while let Some(Reverse((_, id))) = open.pop() {
            let visit = &mut visits[mesh.index(id)];
            if std::mem::replace(&mut visit.stamp, closed) == closed {
                continue;
            }
            if Some(id) == goal {
                return Some(Spot { poly: id, pos: to });
            }
            (opened, *work) = (opened + 1, *work + 1);
            if opened == DOUBT && !partial && goal.is_some_and(|goal| !mesh.may_connect(id, goal)) {
                return None;
            }
            let (Visit { entry: from, cost: so_far, .. }, (poly, portals)) =
                (*visit, mesh.open(id));
            if partial && poly.nearest(target).distance_squared(target) < nearest.0 {
                let spot = mesh.spot(id, poly.nearest(target));
                let apart = spot.pos.distance_squared(to);
                nearest = if apart < nearest.0 { (apart, spot) } else { nearest };
            }

            // One that stands where it may not is let out.
            let rate = within(costs.of(poly.toll), 0.0, 1e9);
            let mut reach = |next: PolyId, entry: DVec2, extra: f64, [portal, link]: [u32; 2]| {
                let visit = &mut visits[mesh.index(next)];
                let (own, left) = (costs.of(mesh.poly(next).toll), entry.distance(target));
                let cost = so_far + from.distance(entry) * rate + extra;
                // Two ways in end at different points, and so are compared with what is left of each.
                let is_better =
                    || cost + left * own < visit.cost + visit.entry.distance(target) * own;
                if visit.stamp != closed
                    && (own + cost).is_finite()
                    && (visit.stamp != closed - 1 || is_better())
                {
                    *visit = Visit { stamp: closed - 1, before: id, portal, link, entry, cost };
                    let estimate = cost + left * if Some(next) == goal { own } else { least };
                    open.push(Reverse(((estimate as f32).to_bits(), next)));
                }
            };
            for (at, portal) in portals.iter().enumerate() {
                reach(portal.to, crossing(poly, portal, from, target), 0.0, [at as u32, NONE]);
            }
            let first = mesh.links.partition_point(|link| link.ends[0].poly < id);
            for (at, link) in
                mesh.links.iter().enumerate().skip(first).take_while(|it| it.1.ends[0].poly == id)
            {
                let [near, far] = link.ends.map(|end| end.pos);
                let extra = (from.distance(near.xz()) - from.distance(far.xz())) * rate
                    + near.distance(far) * costs.of(link.toll);
                reach(link.ends[1].poly, far.xz(), extra, [NONE, at as u32]);
            }
        }
        partial.then_some(nearest.1)
    }

    /// Lists the gates from `start` to `end`.
    fn trace(&mut self, mesh: &Mesh, start: Spot, end: Spot) {
        let point = |spot: Spot, link| Gate { poly: spot.poly, posts: [spot.pos.xz(); 2], link };
        let (mut id, inset) = (end.poly, INSET * mesh.settings.cell);
        self.gates.clear();
        self.gates.push(point(end, None));
        while id != start.poly {
            let Visit { before, portal, link, .. } = self.visits[mesh.index(id)];
            if let Some(link) = mesh.links.get(link as usize) {
                self.gates.extend([
                    point(link.ends[1], Some((link.node, link.arc))),
                    point(link.ends[0], None),
                ]);
            } else {
                let (poly, portals) = mesh.open(before);
                let Portal { axis, end, span: [low, high], .. } = portals[portal as usize];
                let side = poly.bounds[usize::from(end)];
                let [low, high] = [low + inset, high - inset]
                    .map(|it| if axis == 0 { side.with_y(it) } else { side.with_x(it) });
                self.gates.push(Gate {
                    poly: id,
                    posts: if axis == end { [low, high] } else { [high, low] },
                    link: None,
                });
            }
            id = before;
        }
        self.gates.push(point(start, None));
        self.gates.reverse();
    }

    /// Pulls a string through the gates.
    fn funnel(&self, mesh: &Mesh, start: Spot, costs: &Costs) -> Vec<Corner> {
        let gates = &self.gates[..];
        let mut corners = vec![Corner { spot: start, ..Corner::default() }];
        let (mut apex, mut from) = (0, start.pos.xz());
        while apex + 1 < gates.len() {
            // The tightest post so far on each side, from the apex, and its gate.
            let (mut sides, mut next) = ([(DVec2::ZERO, apex); 2], None);
            'gates: for (at, gate) in gates.iter().enumerate().skip(apex + 1) {
                for (side, sign) in [(0, 1.0), (1, -1.0)] {
                    let (way, other) = (gate.posts[side] - from, sides[1 - side]);
                    if sides[side].0.perp_dot(way) * sign <= 0.0 {
                        if other.0.perp_dot(way) * sign < 0.0 {
                            next = Some((other.1, 1 - side));
                            break 'gates;
                        }
                        sides[side] = (way, at);
                    }
                }
                if gate.posts[0] == gate.posts[1] {
                    next = Some((at, 0));
                    break;
                }
            }
            let (at, side) = next.unwrap_or((gates.len() - 1, 0));
            let rates = gates[apex..at].iter().map(|gate| costs.of(mesh.poly(gate.poly).toll));
            let range = rates
                .fold([f64::MAX, 0.0], |[least, most], rate| [least.min(rate), most.max(rate)]);
            (apex, from) = (at, gates[at].posts[side]);
            corners.push(Corner {
                spot: mesh.spot(gates[at].poly, from),
                link: gates[at].link,
                costs: range,
                rest: 0.0,
            });
        }
        corners
    }
}

/// Drops each corner that only the choice of corridor made, where no wall or dearer ground is in the way.
fn shorten(mesh: &Mesh, corners: &mut Vec<Corner>, costs: &Costs) {
    let mut kept = 0;
    for at in 1..corners.len() {
        let next = corners[at];
        while kept > 0 && next.link.is_none() && corners[kept].link.is_none() {
            let least = corners[kept].costs[0].min(next.costs[0]);
            if !mesh.sees(corners[kept - 1].spot, next.spot.pos, (costs, least)) {
                break;
            }
            kept -= 1;
        }
        kept += 1;
        corners[kept] = next;
    }
    corners.truncate(kept + 1);
}
