//! Cuts a concave model into convex hulls, with V-HACD.

use std::sync::{Arc, Mutex, PoisonError};

use rapier3d_f64::parry::transformation::vhacd::{VHACD, VHACDParameters};
use rapier3d_f64::prelude::*;

use super::super::spec::{Geometry, THINNEST};
use super::theirs;
use crate::{Digest, Hasher};

/// How many models' hulls are remembered.
const REMEMBERED: usize = 64;

/// The corners of each hull, before the node's scale.
type Hulls = Arc<[Vec<Vector>]>;

/// Models that have been cut, by their digests. Snapshots share it, since it changes no result.
#[derive(Clone, Default)]
pub(super) struct Decompositions(Arc<Mutex<Vec<(Digest, Hulls)>>>);

/// `None` if the model has no inside at all.
pub(super) fn shape(known: &Decompositions, geometry: &Geometry) -> Option<SharedShape> {
    let mut hasher = Hasher::default();
    geometry.points.iter().for_each(|&point| hasher.vector(point));
    hasher.numbers(geometry.triangles.iter().flatten().copied());
    let (key, mut known) =
        (hasher.finish(), known.0.lock().unwrap_or_else(PoisonError::into_inner));
    let hulls = match known.iter().position(|it| it.0 == key) {
        Some(at) => known.remove(at).1,
        None => decompose(geometry)?,
    };
    known.truncate(REMEMBERED - 1);
    known.insert(0, (key, Arc::clone(&hulls)));

    let scaled = |corners: &Vec<Vector>| {
        let corners: Vec<_> = corners.iter().map(|&it| it * theirs(geometry.scale)).collect();
        Some((Pose::IDENTITY, SharedShape::new(solid_hull(&corners)?)))
    };
    let pieces: Vec<_> = hulls.iter().filter_map(scaled).collect();
    (!pieces.is_empty()).then(|| SharedShape::compound(pieces))
}

fn decompose(Geometry { points, triangles, .. }: &Geometry) -> Option<Hulls> {
    let points: Vec<_> = points.iter().copied().map(theirs).collect();
    let bounds = Aabb::from_points(triangles.iter().flatten().map(|&at| points[at as usize]));
    let (center, width) = (bounds.center(), bounds.extents().max_element());
    // One unit across, where V-HACD's tolerances hold.
    let points: Vec<_> = points.iter().map(|&point| (point - center) / width).collect();
    if width < 1e-6
        || ConvexPolyhedron::from_convex_hull(&points)?.mass_properties(1.0).mass() < 1e-5
    {
        return None;
    }
    // That many hulls asked for give at most 32.
    let parameters = VHACDParameters { resolution: 32, max_convex_hulls: 16, ..Default::default() };
    let pieces = VHACD::decompose(&parameters, &points, triangles, true);
    let corners = |surface: &Vec<Vector>| {
        let surface: Vec<_> = surface.iter().map(|&point| center + point * width).collect();
        Some(solid_hull(&surface)?.points().to_vec())
    };
    Some(
        pieces
            .compute_primitive_intersections(&points, triangles)
            .iter()
            .filter_map(corners)
            .collect(),
    )
}

/// A hull of some thickness, even of a piece that is one flat wall.
fn solid_hull(points: &[Vector]) -> Option<ConvexPolyhedron> {
    points.first()?;
    let area = Aabb::from_points(points.iter().copied()).extents().length_squared();
    let is_solid =
        |hull: &ConvexPolyhedron| hull.mass_properties(1.0).mass() > area * THINNEST / 100.0;
    let exact = (points.len() > 3).then(|| ConvexPolyhedron::from_convex_hull(points)).flatten();
    exact.filter(is_solid).or_else(|| {
        let ways = [Vector::X, Vector::Y, Vector::Z]
            .map(|axis| [axis, -axis].map(|it| it * THINNEST / 2.0));
        let around = points
            .iter()
            .flat_map(|&point| ways.as_flattened().iter().map(move |&way| point + way));
        ConvexPolyhedron::from_convex_hull(&around.collect::<Vec<_>>())
    })
}
