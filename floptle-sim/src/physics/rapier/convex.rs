//! Colliders as convex pieces, and the distance and the linear cast between two of those.
//!
//! rapier's own shape casts end at a tolerance, and give normals that are off by enough to stall a
//! character on a flat floor. These are built on an exact distance between point clouds.

use rapier3d_f64::parry::bounding_volume::BoundingVolume;
use rapier3d_f64::parry::query::sweep_toi::{SimplexCache, ToiProxy, proxy_distance};
use rapier3d_f64::parry::query::{DefaultQueryDispatcher, QueryDispatcher};
use rapier3d_f64::prelude::*;

/// The gap that a cast leaves, in metres. Across it the normal between two shapes is exact.
pub(super) const SKIN: f64 = 0.002;

/// How far into the skin a cast may pass without a hit, so that a flush neighbour is never one.
pub(super) const SLACK: f64 = SKIN / 10.0;

/// A distance that is only rounding.
pub(super) const EPSILON: f64 = 1e-9;

/// A convex collider, or one triangle of a mesh.
pub(super) struct Piece<'a> {
    pub(super) collider: ColliderHandle,
    pub(super) pose: Pose,
    pub(super) proxy: ToiProxy<'a>,
    /// In the world, at the pose that it was made with.
    pub(super) bounds: Aabb,
    shape: PieceShape<'a>,
}

enum PieceShape<'a> {
    Whole(&'a dyn Shape),
    Triangle(Triangle),
}

/// Where a piece is nearest to another.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    pub(super) collider: ColliderHandle,
    /// On that collider.
    pub(super) point: Vector,
    /// Out of that collider.
    pub(super) normal: Vector,
    /// Negative where the two overlap.
    pub(super) distance: f64,
}

impl<'a> Piece<'a> {
    /// `None` for a mesh.
    pub(super) fn whole(
        collider: ColliderHandle,
        shape: &'a dyn Shape,
        pose: Pose,
    ) -> Option<Self> {
        let proxy = ToiProxy::from_shape(shape)?;
        let (bounds, shape) = (shape.compute_aabb(&pose), PieceShape::Whole(shape));
        Some(Self { collider, pose, proxy, bounds, shape })
    }

    pub(super) fn triangle(collider: ColliderHandle, triangle: Triangle, pose: Pose) -> Self {
        let proxy = ToiProxy::from_array([triangle.a, triangle.b, triangle.c], 0.0);
        let (bounds, shape) = (proxy.compute_aabb(&pose), PieceShape::Triangle(triangle));
        Self { collider, pose, proxy, bounds, shape }
    }

    /// Adds those pieces of a collider at `pose` that may reach into `bounds`.
    pub(super) fn gather(
        collider: ColliderHandle,
        shape: &'a dyn Shape,
        pose: Pose,
        bounds: &Aabb,
        pieces: &mut Vec<Self>,
    ) {
        let Some(mesh) = shape.as_trimesh() else {
            return pieces.extend(Self::whole(collider, shape, pose));
        };
        let local_bounds = bounds.transform_by(&pose.inverse());
        for index in mesh.bvh().intersect_aabb(&local_bounds) {
            pieces.push(Self::triangle(collider, mesh.triangle(index), pose));
        }
    }

    fn shape(&self) -> &dyn Shape {
        match &self.shape {
            PieceShape::Whole(shape) => *shape,
            PieceShape::Triangle(triangle) => triangle,
        }
    }

    /// How far it rises above the plane through `point`.
    pub(super) fn height_above(&self, point: Vector, normal: Vector) -> f64 {
        let top = self.proxy.support(self.pose.rotation.inverse() * normal);
        let top = self.pose * self.proxy.points()[top as usize];
        (top - point).dot(normal) + self.proxy.radius
    }

    pub(super) fn is_within(&self, distance: f64, point: Vector) -> bool {
        self.bounds.loosened(distance).contains_local_point(point)
            && self.shape().distance_to_point(&self.pose, point, true) <= distance
    }

    /// Its bounds after it has been moved by `offset`.
    pub(super) fn bounds_at(&self, offset: Vector) -> Aabb {
        Aabb::new(self.bounds.mins + offset, self.bounds.maxs + offset)
    }

    /// Its contact with `other`, after it has been moved by `offset`.
    pub(super) fn contact(&self, offset: Vector, other: &Piece) -> Option<Contact> {
        let relative = other.pose.inv_mul(&self.pose.append_translation(offset));
        let cache = &mut SimplexCache::default();
        let cores = proxy_distance(&relative, &other.proxy, &self.proxy, false, cache);
        let (point, normal, distance) = if cores.distance > EPSILON {
            let distance = cores.distance - self.proxy.radius - other.proxy.radius;
            (cores.point_a + cores.normal * other.proxy.radius, cores.normal, distance)
        } else {
            let deep = DefaultQueryDispatcher.contact(&relative, other.shape(), self.shape(), SKIN);
            deep.ok()?.map(|deep| (deep.point1, deep.normal1, deep.dist))?
        };
        let (point, normal) = (other.pose * point, other.pose.rotation * normal);
        normal.is_normalized().then_some(Contact {
            collider: other.collider,
            point,
            normal,
            distance,
        })
    }

    /// Its contacts with those of `others` that are within the skin.
    pub(super) fn contacts(
        &self,
        offset: Vector,
        others: &[Piece],
    ) -> impl Iterator<Item = Contact> {
        let bounds = self.bounds_at(offset).loosened(2.0 * SKIN);
        (others.iter().filter(move |other| other.bounds.intersects(&bounds)))
            .filter_map(move |other| self.contact(offset, other))
            .filter(|contact| contact.distance <= SKIN + SLACK)
    }

    /// The share of `path` that it can travel from `offset`, and the first of `others` that it hits.
    pub(super) fn cast(
        &self,
        offset: Vector,
        path: Vector,
        others: &[Piece],
    ) -> Option<(f64, Contact)> {
        let bounds = self.bounds_at(offset).merged(&self.bounds_at(offset + path)).loosened(SKIN);
        (others.iter().filter(|other| other.bounds.intersects(&bounds)))
            .filter_map(|other| self.cast_at(offset, path, other))
            .min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Newton's method on the distance, which is convex along a straight path. It therefore never
    /// steps past a hit, and its tangent proves a miss.
    fn cast_at(&self, offset: Vector, path: Vector, other: &Piece) -> Option<(f64, Contact)> {
        let (mut share, mut at_skin) = (0.0, None);
        for _ in 0..32 {
            let contact = self.contact(offset + path * share, other)?;
            let closing = -contact.normal.dot(path);
            if closing <= EPSILON || contact.distance - closing * (1.0 - share) >= SKIN - SLACK {
                return None;
            }
            if contact.distance <= SKIN + EPSILON {
                at_skin.get_or_insert((share, contact));
            }
            if contact.distance <= SKIN - SLACK / 2.0 {
                break;
            }
            let target = if at_skin.is_some() { SKIN - SLACK } else { SKIN };
            share += (contact.distance - target) / closing;
        }
        at_skin.or_else(|| Some((share, self.contact(offset + path * share, other)?)))
    }
}
