//! From a script's description to rapier's.

use rapier3d_f64::prelude::*;

use super::super::spec::Geometry;
use super::theirs;
use crate::Error;
use crate::components::{Body, BodyKind, ColliderShape};
use crate::physics::spec::{JointKind, JointSpec};

pub(super) fn body(spec: &Body) -> RigidBodyBuilder {
    let body = match spec.kind {
        BodyKind::Static => RigidBodyBuilder::fixed(),
        BodyKind::Dynamic => RigidBodyBuilder::dynamic().linvel(theirs(spec.velocity)),
        BodyKind::Kinematic | BodyKind::Character => RigidBodyBuilder::kinematic_position_based(),
    };
    let body = body.linear_damping(spec.drag).angular_damping(spec.drag).allow_fast_rotation(true);
    if spec.upright { body.lock_rotations() } else { body }
}

pub(super) fn collider(spec: &Body, geometry: Geometry) -> Result<ColliderBuilder, Error> {
    let half = geometry.size / 2.0;
    let points: Vec<Vector> = geometry.points.into_iter().map(theirs).collect();
    let shape = match spec.shape {
        ColliderShape::Box => ColliderBuilder::cuboid(half.x, half.y, half.z),
        ColliderShape::Sphere => ColliderBuilder::ball(half.max_element()),
        ColliderShape::Capsule => {
            let radius = half.x.min(half.z).min(half.y);
            ColliderBuilder::capsule_y(half.y - radius, radius)
        }
        ColliderShape::Hull => {
            ColliderBuilder::convex_hull(&points).ok_or("the model is too flat for a hull")?
        }
        ColliderShape::Mesh => {
            // Not rapier's own mending of inner edges, which goes wrong where three faces meet.
            // `seams` does that.
            let flags = TriMeshFlags::MERGE_DUPLICATE_VERTICES
                | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES
                | TriMeshFlags::DELETE_DUPLICATE_TRIANGLES;
            let mesh = ColliderBuilder::trimesh_with_flags(points, geometry.triangles, flags);
            mesh.map_err(|error| format!("the model cannot be a collider: {error}"))?
        }
    };
    // A trigger notices everything but scenery, where rapier would notice only dynamic bodies.
    let noticed = ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED;
    Ok(shape
        .translation(theirs(geometry.center))
        .sensor(spec.trigger)
        .mass(spec.mass)
        .friction(spec.friction)
        .restitution(spec.bounce)
        .restitution_combine_rule(CoefficientCombineRule::Max)
        .active_events(ActiveEvents::COLLISION_EVENTS)
        .active_collision_types(if spec.trigger {
            noticed
        } else {
            ActiveCollisionTypes::default()
        }))
}

/// A joint that is at rest with its two bodies where they are now.
pub(super) fn joint(spec: &JointSpec, [a, b]: [Pose; 2]) -> GenericJoint {
    let (locked, free) = match spec.kind {
        JointKind::Rope => return RopeJoint::new(spec.length).into(),
        JointKind::Spring => {
            return SpringJoint::new(spec.length, spec.stiffness, spec.stiffness.sqrt() * 0.3)
                .into();
        }
        JointKind::Fixed => (JointAxesMask::LOCKED_FIXED_AXES, None),
        JointKind::Ball => (JointAxesMask::LOCKED_SPHERICAL_AXES, None),
        JointKind::Hinge => (JointAxesMask::LOCKED_REVOLUTE_AXES, Some(JointAxis::AngX)),
        JointKind::Slider => (JointAxesMask::LOCKED_PRISMATIC_AXES, Some(JointAxis::LinX)),
    };
    let frame = Pose::from_parts(
        theirs(spec.anchor),
        Rotation::from_rotation_arc(Vector::X, theirs(spec.axis)),
    );
    let mut joint = GenericJoint::new(locked);
    joint
        .set_local_frame1(a.inverse() * frame)
        .set_local_frame2(b.inverse() * frame)
        .set_contacts_enabled(false);
    if let Some((axis, limits)) = free.zip(spec.limits) {
        joint.set_limits(axis, limits);
    }
    if let Some((axis, speed)) = free.zip(spec.motor) {
        joint.set_motor_velocity(axis, speed, spec.stiffness);
    }
    joint
}

/// Points, and the pairs of them to join with lines.
pub(super) fn outline(shape: &dyn Shape) -> (Vec<Vector>, Vec<[u32; 2]>) {
    let wire = |points: Vec<Vector>, triangles: &[[u32; 3]]| {
        (points, triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect())
    };
    match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => cuboid.to_outline(),
        TypedShape::Ball(ball) => ball.to_outline(20),
        TypedShape::Capsule(capsule) => capsule.to_outline(20),
        TypedShape::TriMesh(mesh) => wire(mesh.vertices().to_vec(), mesh.indices()),
        TypedShape::ConvexPolyhedron(hull) => {
            let (points, triangles) = hull.to_trimesh();
            wire(points, &triangles)
        }
        _ => Default::default(),
    }
}
