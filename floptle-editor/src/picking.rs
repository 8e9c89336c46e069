//! What is under the pointer, and how much room a node takes.

use floptle_player::render::Model;
use floptle_player::sim::components::{Scatter, Terrain};
use floptle_player::sim::{NodeId, PlacedTerrain, State};
use glam::{DAffine3, DVec3};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ray {
    pub(crate) from: DVec3,
    pub(crate) way: DVec3,
}

impl Ray {
    pub(crate) fn at(self, distance: f64) -> DVec3 {
        self.from + self.way * distance
    }

    /// Where it meets a plane, if that is ahead.
    pub(crate) fn on_plane(self, point: DVec3, normal: DVec3) -> Option<DVec3> {
        let distance = (point - self.from).dot(normal) / self.way.dot(normal);
        (distance > 0.0 && distance < 1e6).then(|| self.at(distance))
    }

    /// Distances along it stay as they are.
    fn within(self, matrix: &DAffine3) -> Self {
        let inverse = matrix.inverse();
        Self { from: inverse.transform_point3(self.from), way: inverse.transform_vector3(self.way) }
    }

    /// Möller and Trumbore's test, of both sides.
    fn on_triangle(self, [a, b, c]: [DVec3; 3]) -> Option<f64> {
        let (first, second, offset) = (b - a, c - a, self.from - a);
        let (across, up) = (self.way.cross(second), offset.cross(first));
        let [u, v, distance] =
            [offset.dot(across), self.way.dot(up), second.dot(up)].map(|it| it / first.dot(across));
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
    }
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    pub(crate) min: DVec3,
    pub(crate) max: DVec3,
}

impl Extent {
    pub(crate) fn around(points: impl IntoIterator<Item = DVec3>) -> Option<Self> {
        points
            .into_iter()
            .map(|point| Self { min: point, max: point })
            .reduce(|a, b| Self { min: a.min.min(b.min), max: a.max.max(b.max) })
    }

    pub(crate) fn center(self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    pub(crate) fn radius(self) -> f64 {
        self.min.distance(self.max) / 2.0
    }

    /// Bits 1, 2 and 4 of each one's index say which end of x, y and z it is at.
    pub(crate) fn corners(self) -> [DVec3; 8] {
        std::array::from_fn(|at| {
            DVec3::select([1, 2, 4].map(|bit| at & bit > 0).into(), self.max, self.min)
        })
    }

    /// The distances at which a ray enters and leaves it.
    fn crossing(self, ray: Ray) -> Option<[f64; 2]> {
        let [a, b] = [self.min - 1e-6, self.max + 1e-6].map(|side| (side - ray.from) / ray.way);
        let [enters, leaves] = [a.min(b).max_element().max(0.0), a.max(b).min_element()];
        (enters <= leaves).then_some([enters, leaves])
    }
}

/// The model that a node shows once. A scatter's is shown elsewhere.
fn model_of(state: &State, node: NodeId) -> Option<&Model> {
    let node = &state.tree[node];
    node.model.as_ref().filter(|_| node.component::<Scatter>().is_none()).map(|own| &*own.model)
}

/// That of its own model or terrain, in its own space.
pub(crate) fn own_extent(state: &State, node: NodeId) -> Option<Extent> {
    if let Some(terrain) = state.tree[node].component::<Terrain>() {
        let half = terrain.size / 2.0;
        return Some(Extent { min: -half.with_y(0.0), max: half.with_y(terrain.size.y) });
    }
    let bounds = model_of(state, node)?.bounds();
    (!bounds.is_empty()).then(|| Extent { min: bounds.min.as_dvec3(), max: bounds.max.as_dvec3() })
}

/// That of all that some nodes and those inside them show, in the world, or else of their places.
pub(crate) fn extent(state: &State, tops: &[NodeId]) -> Option<Extent> {
    let corners = |node| {
        let (own, matrix) = (own_extent(state, node)?, state.tree.world_matrix(node));
        Some(own.corners().map(|corner| matrix.transform_point3(corner)))
    };
    let shown = Extent::around(
        tops.iter().flat_map(|&top| state.tree.family(top)).filter_map(corners).flatten(),
    );
    shown.or_else(|| {
        Extent::around(tops.iter().map(|&top| state.tree.world_matrix(top).translation))
    })
}

pub(crate) fn is_shown(state: &State, node: NodeId) -> bool {
    state.tree.lineage(node).all(|it| state.tree[it].is_visible)
}

/// The nearest surface along a ray among the nodes that `counts`, and the point on it.
pub(crate) fn cast(
    state: &State,
    ray: Ray,
    counts: impl Fn(NodeId) -> bool,
) -> Option<(NodeId, DVec3)> {
    let crossed = |(node, _)| {
        let own = own_extent(state, node)?;
        let local = ray.within(&state.tree.world_matrix(node));
        Some((own.crossing(local)?[0], node, local))
            .filter(|_| is_shown(state, node) && counts(node))
    };
    let mut candidates = Vec::from_iter(state.tree.iter().filter_map(crossed));
    // A terrain's heights may lie outside its size.
    let terrains = state.tree.iter().filter(|it| {
        it.1.component::<Terrain>().is_some() && is_shown(state, it.0) && counts(it.0)
    });
    let mut nearest = terrains
        .filter_map(|(node, _)| Some((on_terrain(&state.terrain(node).ok()?, ray)?, node)))
        .min_by(|a, b| a.0.total_cmp(&b.0));
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (enters, node, local) in candidates {
        if nearest.is_some_and(|it| it.0 < enters) {
            break;
        }
        let (points, triangles) =
            model_of(state, node).map(Model::triangles_at_rest).unwrap_or_default();
        let hits = triangles
            .iter()
            .filter_map(|corners| local.on_triangle(corners.map(|at| points[at as usize])));
        nearest =
            hits.map(|distance| (distance, node)).chain(nearest).min_by(|a, b| a.0.total_cmp(&b.0));
    }
    nearest.map(|(distance, node)| (node, ray.at(distance)))
}

/// Steps along the ray until it is under the ground, and then halves the last step.
pub(crate) fn on_terrain(terrain: &PlacedTerrain, ray: Ray) -> Option<f64> {
    let is_under =
        |distance| terrain.surface_at(ray.at(distance)).is_some_and(|it| it.0 > ray.at(distance).y);
    let mut steps = std::iter::successors(Some([0.0, 0.1]), |it: &[f64; 2]| {
        Some([it[1], it[1] * 1.005 + 0.05]).filter(|it| it[0] < 1e5)
    });
    let step = steps.find(|it| is_under(it[1]))?;
    Some(
        (0..20).fold(step, |[a, b], _| {
            if is_under(a.midpoint(b)) { [a, a.midpoint(b)] } else { [a.midpoint(b), b] }
        })[1],
    )
}
