//! Height fields: making and replacing one, and the queries that rapier lacks or gets wrong.
//!
//! rapier has no overlap test for one, and its rays slip between cells when they run along an edge.

use std::hint::black_box;

use rapier3d_f64::parry::bounding_volume::BoundingVolume;
use rapier3d_f64::parry::query::{
    DefaultQueryDispatcher as Usual, QueryDispatcher, ShapeCastHit, ShapeCastOptions,
};
use rapier3d_f64::parry::utils::Array2;
use rapier3d_f64::prelude::*;

use super::super::spec::{Geometry, Placed};
use super::{Rapier, node_of, placed};
use crate::{Error, NodeId};

/// How far outside a triangle a ray may pass and still hit it, as a share of its sides.
const OVERHANG: f64 = 1e-9;

/// The most lines each way that show a field.
const MOST_LINES: usize = 96;

static FLOPTLE_PART_TERRAIN: Option<&Part> =
    Some(&Part { shape, replace, outline, cast_ray, cast_shape });

type Outline = (Vec<Vector>, Vec<[u32; 2]>);
type Lifted = Vec<(NodeId, Placed)>;
type CastShape =
    fn(&HeightField, &Pose, Vector, &dyn Shape, ShapeCastOptions) -> Option<ShapeCastHit>;

pub(super) struct Part {
    pub(super) shape: fn(&Geometry) -> Result<SharedShape, Error>,
    pub(super) replace: fn(&mut Rapier, NodeId, SharedShape) -> Lifted,
    pub(super) outline: fn(&HeightField) -> Outline,
    /// In the field's own space.
    pub(super) cast_ray: fn(&HeightField, &Ray, f64) -> Option<RayIntersection>,
    pub(super) cast_shape: CastShape,
}

pub(super) fn part() -> Result<&'static Part, &'static str> {
    black_box(&FLOPTLE_PART_TERRAIN).ok_or(NO_TERRAIN)
}

const NO_TERRAIN: &str = "only a node with a terrain can collide as a height field";

fn shape(Geometry { field, scale, .. }: &Geometry) -> Result<SharedShape, Error> {
    let field = field.as_ref().ok_or(NO_TERRAIN)?;
    let size = Vector::new(field.size.x * scale.x, scale.y, field.size.z * scale.z);
    if size.min_element() < 1e-6 || size.max_element() > 1e9 {
        return Err("a height field's node cannot be mirrored, flat or so large".into());
    }
    let [columns, rows] = field.samples.size();
    let mut heights = Vec::with_capacity((columns * rows) as usize);
    (0..columns).for_each(|x| heights.extend((0..rows).map(|z| field.height([x, z]))));
    Ok(SharedShape::heightfield(Array2::new(rows as usize, columns as usize, heights), size))
}

/// Gives a body new heights. What stood above the old ones stands above these.
fn replace(solver: &mut Rapier, node: NodeId, shape: SharedShape) -> Lifted {
    solver.unpark(node);
    let Some(handle) = solver.members.get(node).map(|it| it.collider) else { return Vec::new() };
    let (old, pose) = (
        solver.world.colliders[handle].shared_shape().clone(),
        *solver.world.colliders[handle].position(),
    );
    solver.set_shape(node, shape.clone());
    let Some((old, new)) = old.as_heightfield().zip(shape.as_heightfield()) else {
        return Vec::new();
    };

    let mut lifted = Vec::new();
    let both = old.aabb(&pose).merged(&new.aabb(&pose));
    for other in solver.near(&both).collect::<Vec<_>>() {
        let (collider, ground) = (&solver.world.colliders[other], &solver.world.colliders[handle]);
        let (rider, body) = (node_of(collider.user_data), solver.body_of(other));
        let is_loose = body.is_dynamic() || solver.members[rider].character.is_some();
        if !is_loose
            || collider.is_sensor()
            || !collider.collision_groups().test(ground.collision_groups())
        {
            continue;
        }
        let bounds = collider.shape().compute_aabb(&pose.inv_mul(collider.position()));
        let height = |field: &HeightField| {
            let above = bounds.center().with_y(field.root_aabb().maxs.y + 1.0);
            cast_ray(field, &Ray::new(above, -Vector::Y), f64::MAX)
                .map(|hit| above.y - hit.time_of_impact)
        };
        let Some((was, is)) = height(old).zip(height(new)) else { continue };
        let lift = is - was.max(bounds.mins.y);
        if lift > 0.0 && bounds.center().y > was {
            solver.teleport(
                rider,
                body.position().append_translation(pose.rotation * Vector::Y * lift),
            );
            lifted.push((rider, placed(solver.body_of(other))));
        }
    }
    lifted
}

fn outline(field: &HeightField) -> Outline {
    let lines = |cells: usize| (0..cells).step_by(cells.div_ceil(MOST_LINES)).chain([cells]);
    let (mut points, mut edges) = (Vec::new(), Vec::new());
    let across = lines(field.ncols()).count() as u32;
    for row in lines(field.nrows()) {
        for column in lines(field.ncols()) {
            let (at, height) =
                (points.len() as u32, field.heights()[(row, column)] * field.scale().y);
            points.push(Vector::new(field.x_at(column), height, field.z_at(row)));
            edges.extend((column > 0).then(|| [at - 1, at]));
            edges.extend((row > 0).then(|| [at - across, at]));
        }
    }
    (points, edges)
}

/// The earliest hit that `test` finds among the triangles that a box of this `half` size passes.
fn march<T>(
    field: &HeightField,
    (way, reach): (&Ray, f64),
    half: Vector,
    test: impl Fn(&Triangle) -> Option<(f64, T)>,
) -> Option<(f64, T)> {
    let (half, bounds) = (half + 1e-6, field.root_aabb());
    let (mut from, last) =
        Aabb::new(bounds.mins - half, bounds.maxs + half).clip_ray_parameters(way)?;
    let last = last.min(reach);
    let stride = (2.0 * field.cell_width().max(field.cell_height())).max(2.0 * half.x.max(half.z));
    let (stride, mut best) = (stride / way.dir.with_y(0.0).length(), None::<(f64, T)>);
    while from <= last {
        let to = (from + stride).min(last);
        let [a, b] = [from, to].map(|time| way.point_at(time));
        field.map_elements_in_local_aabb(
            &Aabb::new(a.min(b) - half, a.max(b) + half),
            &mut |_, triangle| {
                let is_better = |hit: &(f64, T)| {
                    hit.0 <= reach && best.as_ref().is_none_or(|best| hit.0 < best.0)
                };
                if let Some(hit) = test(triangle).filter(is_better) {
                    best = Some(hit);
                }
            },
        );
        // From very far away, a stride is lost in rounding.
        if to == last || to == from || best.as_ref().is_some_and(|best| best.0 <= to) {
            break;
        }
        from = to;
    }
    best
}

fn cast_ray(field: &HeightField, ray: &Ray, reach: f64) -> Option<RayIntersection> {
    let hit = |&Triangle { a, b, c }: &Triangle| {
        let (normal, start) = ((b - a).cross(c - a), ray.origin - a);
        let (closing, sweep) = (-normal.dot(ray.dir), start.cross(ray.dir));
        let (u, v) = ((c - a).dot(sweep) / closing, -(b - a).dot(sweep) / closing);
        let time = start.dot(normal) / closing;
        let is_within = u >= -OVERHANG && v >= -OVERHANG && u + v <= 1.0 + OVERHANG;
        (is_within && time >= 0.0).then(|| (time, normal.normalize() * closing.signum()))
    };
    let (time, normal) = march(field, (ray, reach), Vector::ZERO, hit)?;
    Some(RayIntersection::new(time, normal, FeatureId::Unknown))
}

fn cast_shape(
    field: &HeightField,
    pose: &Pose,
    velocity: Vector,
    shape: &dyn Shape,
    options: ShapeCastOptions,
) -> Option<ShapeCastHit> {
    let bounds = shape.compute_aabb(pose);
    let hit = |triangle: &Triangle| {
        let hit = Usual.cast_shapes(pose, velocity, triangle, shape, options).ok()??;
        Some((hit.time_of_impact, hit))
    };
    let way = Ray::new(bounds.center(), velocity);
    Some(march(field, (&way, options.max_time_of_impact), bounds.half_extents(), hit)?.1)
}
