//! Obstacles, areas and links: what nodes lay over the navmesh, and keeping that up with them.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Navigator;
use super::build::NavSettings;
use crate::components::{Body, NavArea, NavLink, NavObstacle};
use crate::{Node, NodeId, State};

/// What it costs to cross a metre of something, and the number of its name.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Toll {
    pub(super) cost: f32,
    pub(super) name: u32,
}

impl Toll {
    pub(super) const PLAIN: Self = Self { cost: 1.0, name: u32::MAX };
}

/// The box of an obstacle or an area, in the world.
#[derive(Clone, PartialEq)]
pub(super) struct Mark {
    center: DVec3,
    /// From there to the middles of three of its faces.
    arms: [DVec3; 3],
    /// An obstacle has none.
    pub(super) toll: Option<Toll>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Bridge {
    pub(super) node: NodeId,
    pub(super) ends: [DVec3; 2],
    pub(super) both_ways: bool,
    pub(super) arc: f64,
    pub(super) toll: Toll,
}

/// What one node laid when the navmesh was last cut for it.
#[derive(Clone, PartialEq)]
struct Laid {
    node: NodeId,
    boxes: [Option<Mark>; 2],
    bridge: Option<Bridge>,
}

#[derive(Clone, Default)]
pub(super) struct Marks {
    /// In the order of their nodes.
    laid: Vec<Laid>,
    /// Every name that an area or a link has had.
    names: Vec<Arc<str>>,
}

impl Mark {
    /// How far it reaches from its middle in a level direction.
    fn extent(&self, way: DVec2) -> f64 {
        self.arms.iter().map(|arm| arm.xz().dot(way).abs()).sum()
    }

    fn margin(&self, settings: &NavSettings) -> f64 {
        if self.toll.is_none() { settings.radius + settings.cell / 2.0 - 1e-6 } else { 0.0 }
    }

    /// Those of the middles of the cells that it may cover.
    pub(super) fn bounds(&self, settings: &NavSettings) -> [DVec2; 2] {
        let half = DVec2::from(DVec2::AXES.map(|axis| self.extent(axis))) + self.margin(settings);
        [self.center.xz() - half, self.center.xz() + half]
    }

    pub(super) fn may_reach(&self, [low, high]: [DVec2; 2], settings: &NavSettings) -> bool {
        let [least, most] = self.bounds(settings);
        least.cmplt(high).all() && most.cmpgt(low).all()
    }

    /// Whether it covers the cell with this middle and this floor.
    pub(super) fn covers(&self, middle: DVec2, floor: f64, settings: &NavSettings) -> bool {
        let (half, above) =
            (self.arms.iter().map(|arm| arm.y.abs()).sum::<f64>(), self.center.y - floor);
        let [least, most] = match self.toll {
            None => [settings.step_height, settings.height],
            Some(_) => [-settings.step_height, settings.step_height],
        };
        let (offset, margin) = (middle - self.center.xz(), self.margin(settings));
        let mut ways = self.arms.iter().map(|arm| arm.xz().perp()).chain(DVec2::AXES);
        above + half > least
            && above - half < most
            && ways.all(|way| {
                offset.dot(way).abs() <= self.extent(way) + margin * way.abs().element_sum()
            })
    }

    fn is_within(&self, slack: f64, other: &Self) -> bool {
        let turns: f64 =
            self.arms.iter().zip(other.arms).map(|(own, theirs)| own.distance(theirs)).sum();
        self.toll == other.toll && self.center.distance(other.center) + turns <= slack
    }
}

impl Laid {
    fn is_within(&self, slack: f64, other: &Self) -> bool {
        let are_near = |pair: (&Option<Mark>, &Option<Mark>)| match pair {
            (Some(own), Some(theirs)) => own.is_within(slack, theirs),
            (own, theirs) => own == theirs,
        };
        self.boxes.iter().zip(&other.boxes).all(are_near) && self.bridge == other.bridge
    }
}

impl Marks {
    pub(super) fn boxes(&self) -> impl Iterator<Item = &Mark> {
        self.laid.iter().flat_map(|laid| laid.boxes.iter().flatten())
    }

    pub(super) fn bridges(&self) -> impl Iterator<Item = &Bridge> {
        self.laid.iter().flat_map(|laid| &laid.bridge)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|name| &**name)
    }

    pub(super) fn number_of(&self, name: &str) -> Option<u32> {
        self.names().position(|own| own == name).map(|at| at as u32)
    }

    /// What a node lays now.
    fn of(&self, state: &State, id: NodeId) -> Laid {
        let Some(node) = state.tree.get(id).filter(|node| lays_any(node)) else {
            return Laid { node: id, boxes: [None, None], bridge: None };
        };
        let matrix = state.tree.world_matrix(id);
        let toll = |cost: f64, name: &str| Toll {
            cost: cost as f32,
            name: self.number_of(name).unwrap_or(Toll::PLAIN.name),
        };
        let mark = |size: Option<DVec3>, toll| {
            let (center, size) = size.map_or_else(|| own_box(node), |size| (DVec3::ZERO, size));
            let arms = DVec3::AXES.map(|axis| matrix.transform_vector3(axis * size / 2.0));
            let mark = Mark { center: matrix.transform_point3(center), arms, toll };
            (mark.center.length() + arms.iter().map(|it| it.length()).sum::<f64>() < 1e12)
                .then_some(mark)
        };
        let obstacle = node.component().and_then(|it: &NavObstacle| mark(it.size, None));
        let area =
            node.component().and_then(|it: &NavArea| mark(it.size, Some(toll(it.cost, &it.name))));
        let bridge = node.component().map(|it: &NavLink| {
            let ends = [matrix.translation, matrix.transform_point3(it.to)];
            Bridge {
                node: id,
                ends,
                both_ways: it.both_ways,
                arc: it.arc,
                toll: toll(it.cost, &it.name),
            }
        });
        Laid {
            node: id,
            boxes: [obstacle, area],
            bridge: bridge.filter(|it| it.ends.iter().all(|end| end.is_finite())),
        }
    }
}

fn lays_any(node: &Node) -> bool {
    node.component::<NavObstacle>().is_some()
        || node.component::<NavArea>().is_some()
        || node.component::<NavLink>().is_some()
}

/// The middle and the size of a node's body or else its model, in its own space.
fn own_box(node: &Node) -> (DVec3, DVec3) {
    if let Some(&Body { size: Some(size), offset, .. }) = node.component() {
        return (offset.unwrap_or_default(), size);
    }
    node.model.as_ref().map_or((DVec3::ZERO, DVec3::ONE), |own| {
        let bounds = own.model.bounds();
        let [low, high] = [bounds.min, bounds.max].map(|corner| corner.as_dvec3());
        ((low + high) / 2.0, high - low)
    })
}

impl Navigator {
    /// Cuts afresh the tiles under each mark that has come, gone, or moved by half a cell.
    pub(super) fn follow_marks(&mut self, state: &mut State, told: &[NodeId]) {
        let mut nodes: Vec<_> =
            told.iter().copied().filter(|&id| state.tree.get(id).is_some_and(lays_any)).collect();
        for &id in &nodes {
            state.watch_lineage(id);
            let node = &state.tree[id];
            let names = [
                node.component().map(|it: &NavArea| &it.name),
                node.component().map(|it: &NavLink| &it.name),
            ];
            for name in names.into_iter().flatten() {
                if !name.is_empty() && self.marks.number_of(name).is_none() {
                    Arc::make_mut(&mut self.marks).names.push(Arc::clone(name));
                }
            }
        }
        nodes.extend(self.marks.laid.iter().map(|laid| laid.node));
        nodes.sort_unstable();
        nodes.dedup();

        let (settings, mut olds) = (self.mesh.settings, self.marks.laid.iter().peekable());
        let (mut laid, mut stale, mut has_changed) = (Vec::new(), Vec::new(), false);
        for id in nodes {
            let (old, new) = (olds.next_if(|old| old.node == id), self.marks.of(state, id));
            if let Some(old) = old.filter(|old| {
                old.is_within(settings.cell / 2.0, &new) && state.tree.get(id).is_some()
            }) {
                laid.push(old.clone());
                continue;
            }
            for mark in old.into_iter().chain([&new]).flat_map(|it| it.boxes.iter().flatten()) {
                stale.extend(self.mesh.tiles_within(mark.bounds(&settings)));
            }
            has_changed = true;
            laid.extend(state.tree.get(id).is_some_and(lays_any).then_some(new));
        }
        if has_changed {
            Arc::make_mut(&mut self.marks).laid = laid;
            Arc::make_mut(&mut self.mesh).cut(&self.marks, stale);
        }
    }
}
