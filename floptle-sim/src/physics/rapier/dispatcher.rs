//! What rapier asks about two shapes. Its own answers serve, but for height fields and stale contacts.

use rapier3d_f64::parry::query::details::NormalConstraints;
use rapier3d_f64::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher as Usual,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, Unsupported,
};
use rapier3d_f64::prelude::*;

use super::height_field::part;

/// A contact that has gone this many metres deeper in a step is worked out afresh.
const STALE: f64 = 0.005;

pub(super) struct Dispatcher;

impl QueryDispatcher for Dispatcher {
    fn intersection_test(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
    ) -> Result<ShapeIntersection, Unsupported> {
        let (field, pose, other) = match (a.as_typed_shape(), b.as_typed_shape()) {
            (TypedShape::HeightField(field), _) => (field, *pose, b),
            (_, TypedShape::HeightField(field)) => (field, pose.inverse(), a),
            _ => return Usual.intersection_test(pose, a, b),
        };
        let mut meets = false;
        field.map_elements_in_local_aabb(&other.compute_aabb(&pose), &mut |_, triangle| {
            meets = meets
                || Usual.intersection_test(&pose, triangle, other).is_ok_and(|it| it.intersecting);
        });
        Ok(ShapeIntersection::new(meets))
    }

    fn cast_shapes(
        &self,
        pose: &Pose,
        velocity: Vector,
        a: &dyn Shape,
        b: &dyn Shape,
        options: ShapeCastOptions,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        match (a.as_typed_shape(), part()) {
            (TypedShape::HeightField(field), Ok(part)) => {
                Ok((part.cast_shape)(field, pose, velocity, b, options))
            }
            _ => Usual.cast_shapes(pose, velocity, a, b, options),
        }
    }

    fn contact(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        margin: f64,
    ) -> Result<Option<Contact>, Unsupported> {
        Usual.contact(pose, a, b, margin)
    }

    fn distance(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
    ) -> Result<ShapeDistance, Unsupported> {
        Usual.distance(pose, a, b)
    }

    fn closest_points(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        margin: f64,
    ) -> Result<ClosestPoints, Unsupported> {
        Usual.closest_points(pose, a, b, margin)
    }

    /// Only rapier's own CCD asks, and that is off.
    fn cast_shapes_nonlinear(
        &self,
        _: &NonlinearRigidMotion,
        _: &dyn Shape,
        _: &NonlinearRigidMotion,
        _: &dyn Shape,
        _: f64,
        _: f64,
        _: bool,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        Err(Unsupported)
    }
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Dispatcher {
    fn contact_manifolds(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        margin: f64,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        // rapier keeps a contact that has moved only along its normal. One with the edge of a seam,
        // which `seams` let a body pass, would then be a deep one with a wall.
        for manifold in manifolds.iter_mut() {
            let Some(last) = manifold.points.iter().find(|it| it.dist <= 0.0) else { continue };
            let [first, second] = [manifold.subshape_pos1(), manifold.subshape_pos2()];
            let point = *pose * second.map_or(last.local_p2, |it| *it * last.local_p2);
            let point = first.map_or(point, |it| it.inverse_transform_point(point));
            if (point - last.local_p1).dot(manifold.local_n1) < last.dist - STALE {
                manifold.clear();
            }
        }
        Usual.contact_manifolds(pose, a, b, margin, manifolds, workspace)
    }

    fn contact_manifold_convex_convex(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        of_a: Option<&dyn NormalConstraints>,
        of_b: Option<&dyn NormalConstraints>,
        margin: f64,
        manifold: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        Usual.contact_manifold_convex_convex(pose, a, b, of_a, of_b, margin, manifold)
    }
}
