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

/// How many sides stand for a cylinder's round one. They lie within 0.5% of its radius.
const SIDES: u32 = 32;

/// A convex collider, one piece of a compound, or one triangle of a mesh or a height field.
pub(super) struct Piece<'a> {
    pub(super) collider: ColliderHandle,
    pub(super) pose: Pose,
    cloud: Cloud<'a>,
    /// In the world, at the pose that it was made with.
    pub(super) bounds: Aabb,
    shape: PieceShape<'a>,
}

/// A convex shape as points, and a radius round their hull.
pub(super) enum Cloud<'a> {
    Exact(ToiProxy<'a>),
    Prism(Vec<Vector>),
}

impl<'a> Cloud<'a> {
    /// `None` unless the shape is convex.
    #[inline]
    pub(super) fn of(shape: &'a dyn Shape) -> Option<Self> {
        ToiProxy::from_shape(shape).map(Self::Exact).or_else(|| {
            let &Cylinder { half_height, radius } = shape.as_cylinder()?;
            let rim = (0..SIDES)
                .map(|at| libm::sincos(std::f64::consts::TAU * f64::from(at) / f64::from(SIDES)));
            let ends = |(x, z): (f64, f64)| {
                [half_height, -half_height].map(|y| Vector::new(x * radius, y, z * radius))
            };
            Some(Self::Prism(rim.flat_map(ends).collect()))
        })
    }

    #[inline]
    pub(super) fn proxy(&self) -> ToiProxy<'_> {
        match self {
            Self::Exact(proxy) => ToiProxy::from_points(proxy.points(), proxy.radius),
            Self::Prism(points) => ToiProxy::from_points(points, 0.0),
        }
    }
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
    /// `None` unless the shape is convex.
    pub(super) fn whole(
        collider: ColliderHandle,
        shape: &'a dyn Shape,
        pose: Pose,
    ) -> Option<Self> {
        let cloud = Cloud::of(shape)?;
        let (bounds, shape) = (shape.compute_aabb(&pose), PieceShape::Whole(shape));
        Some(Self { collider, pose, cloud, bounds, shape })
    }

    pub(super) fn triangle(collider: ColliderHandle, triangle: Triangle, pose: Pose) -> Self {
        let proxy = ToiProxy::from_array([triangle.a, triangle.b, triangle.c], 0.0);
        let (bounds, shape) = (proxy.compute_aabb(&pose), PieceShape::Triangle(triangle));
        Self { collider, pose, cloud: Cloud::Exact(proxy), bounds, shape }
    }

    /// The piece of a collider at `pose` that rapier numbers so.
    pub(super) fn numbered(
        collider: ColliderHandle,
        shape: &'a dyn Shape,
        pose: Pose,
        number: u32,
    ) -> Option<Self> {
        match shape.as_typed_shape() {
            TypedShape::TriMesh(mesh) => {
                Some(Self::triangle(collider, mesh.triangle(number), pose))
            }
            TypedShape::HeightField(field) => {
                Some(Self::triangle(collider, field.triangle_at_id(number)?, pose))
            }
            TypedShape::Compound(compound) => {
                let (within, piece) = compound.shapes().get(number as usize)?;
                Self::whole(collider, &**piece, pose * *within)
            }
            _ => Self::whole(collider, shape, pose),
        }
    }

    #[inline]
    pub(super) fn proxy(&self) -> ToiProxy<'_> {
        self.cloud.proxy()
    }

    /// Adds those pieces of a collider at `pose` that may reach into `bounds`.
    pub(super) fn gather(
        collider: ColliderHandle,
        shape: &'a dyn Shape,
        pose: Pose,
        bounds: &Aabb,
        pieces: &mut Vec<Self>,
    ) {
        let local_bounds = || bounds.transform_by(&pose.inverse());
        let tree = match shape.as_typed_shape() {
            TypedShape::TriMesh(mesh) => mesh.bvh(),
            TypedShape::Compound(compound) => compound.bvh(),
            TypedShape::HeightField(field) => {
                let add = &mut |_, it: &Triangle| pieces.push(Self::triangle(collider, *it, pose));
                return field.map_elements_in_local_aabb(&local_bounds(), add);
            }
            _ => return pieces.extend(Self::whole(collider, shape, pose)),
        };
        pieces.extend(
            tree.intersect_aabb(&local_bounds())
                .filter_map(|it| Self::numbered(collider, shape, pose, it)),
        );
    }

    fn shape(&self) -> &dyn Shape {
        match &self.shape {
            PieceShape::Whole(shape) => *shape,
            PieceShape::Triangle(triangle) => triangle,
        }
    }

    /// How far it rises above the plane through `point`.
    pub(super) fn height_above(&self, point: Vector, normal: Vector) -> f64 {
        let proxy = self.proxy();
        let top = proxy.support(self.pose.rotation.inverse() * normal);
        (self.pose * proxy.points()[top as usize] - point).dot(normal) + proxy.radius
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
        let (cache, own, theirs) = (&mut SimplexCache::default(), self.proxy(), other.proxy());
        let cores = proxy_distance(&relative, &theirs, &own, false, cache);
        let (point, normal, distance) = if cores.distance > EPSILON {
            let distance = cores.distance - own.radius - theirs.radius;
            (cores.point_a + cores.normal * theirs.radius, cores.normal, distance)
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

/// The pieces of a compound, each with its place there, or else the shape itself.
pub(super) fn pieces_of(shape: &dyn Shape) -> impl Iterator<Item = (Pose, &dyn Shape)> {
    let pieces = shape.as_compound().map(Compound::shapes);
    let whole = pieces.is_none().then_some((Pose::IDENTITY, shape));
    whole.into_iter().chain(pieces.into_iter().flatten().map(|(within, piece)| (*within, &**piece)))
}
