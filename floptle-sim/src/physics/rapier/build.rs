//! From a script's description to rapier's.

use std::hint::black_box;

use glam::DVec3;
use rapier3d_f64::prelude::*;

use super::super::spec::{Geometry, THINNEST, Tuning};
use super::decomposition::{self, Decompositions};
use super::{height_field, ours, theirs};
use crate::Error;
use crate::components::{Body, BodyKind, ColliderShape};

type Decompose = fn(&Decompositions, &Geometry) -> Option<SharedShape>;

static FLOPTLE_PART_CONCAVE: Option<Decompose> = Some(decomposition::shape);

pub(super) fn body(spec: &Body) -> RigidBodyBuilder {
    let body = match spec.kind {
        BodyKind::Static | BodyKind::Attached => RigidBodyBuilder::fixed(),
        BodyKind::Dynamic => RigidBodyBuilder::dynamic().linvel(theirs(spec.velocity)),
        BodyKind::Kinematic | BodyKind::Character => RigidBodyBuilder::kinematic_position_based(),
    };
    body.allow_fast_rotation(true)
}

/// Calls `then` with the sphere, capsule, cylinder or else box that fits `size`.
pub(super) fn primitive<T>(
    shape: ColliderShape,
    size: DVec3,
    then: impl FnOnce(&dyn Shape) -> T,
) -> T {
    let (half, radius) = (size / 2.0, size.min_element() / 2.0);
    let shape: &dyn Shape = match shape {
        ColliderShape::Sphere => &Ball::new(half.max_element()),
        ColliderShape::Capsule => &Capsule::new_y(half.y - radius, radius),
        ColliderShape::Cylinder => &Cylinder::new(half.y, half.x.min(half.z)),
        _ => &Cuboid::new(theirs(half)),
    };
    then(shape)
}

pub(super) fn shape(
    kind: ColliderShape,
    geometry: Geometry,
    known: &Decompositions,
) -> Result<SharedShape, Error> {
    let points =
        || geometry.points.iter().map(|&point| theirs(point * geometry.scale)).collect::<Vec<_>>();
    Ok(match kind {
        ColliderShape::Hull => {
            SharedShape::convex_hull(&points()).ok_or("the model is too flat for a hull")?
        }
        ColliderShape::Mesh => {
            // Not rapier's own mending of inner edges, which goes wrong where three faces meet.
            // `seams` does that.
            let flags = TriMeshFlags::MERGE_DUPLICATE_VERTICES
                | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES
                | TriMeshFlags::DELETE_DUPLICATE_TRIANGLES;
            let mesh = SharedShape::trimesh_with_flags(points(), geometry.triangles, flags);
            mesh.map_err(|error| format!("the model cannot be a collider: {error}"))?
        }
        ColliderShape::Concave => {
            let decompose = black_box(&FLOPTLE_PART_CONCAVE)
                .ok_or("this player was made without concave bodies")?;
            decompose(known, &geometry).ok_or("the model is too flat to be cut into hulls")?
        }
        ColliderShape::HeightField => (height_field::part()?.shape)(&geometry)?,
        // It stands in until something is attached.
        ColliderShape::Compound => SharedShape::ball(THINNEST / 2.0),
        _ => primitive(kind, geometry.size, |shape| SharedShape(shape.clone_dyn().into())),
    })
}

pub(super) fn collider(spec: &Body, shape: SharedShape, center: Vector) -> ColliderBuilder {
    // A trigger notices everything but scenery, where rapier would notice only dynamic bodies.
    let noticed = ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED;
    ColliderBuilder::new(shape)
        .translation(center)
        .sensor(spec.trigger)
        .restitution_combine_rule(CoefficientCombineRule::Max)
        .active_events(ActiveEvents::COLLISION_EVENTS)
        .active_collision_types(if spec.trigger {
            noticed
        } else {
            ActiveCollisionTypes::default()
        })
}

/// Applies the settings that can change while a body lasts.
pub(super) fn tune(body: &mut RigidBody, collider: &mut Collider, tuning: &Tuning) {
    let Tuning { spec, layers, center_of_mass } = *tuning;
    let [own, meets] = layers.map(|it| Group::from_bits_retain(it.0));
    collider.set_collision_groups(InteractionGroups::new(own, meets, InteractionTestMode::And));
    collider.set_friction(spec.friction);
    collider.set_restitution(spec.bounce);
    if body.is_dynamic() && (center_of_mass.is_some() || spec.inertia_scale != 1.0) {
        let mut spread = collider.shape().mass_properties(1.0);
        spread.set_mass(spec.mass, true);
        spread.inv_principal_inertia /= spec.inertia_scale;
        if let Some(center) = center_of_mass {
            let offset = collider.position_wrt_parent().unwrap_or(collider.position());
            spread.local_com = theirs(center) - offset.translation;
        }
        collider.set_mass_properties(spread);
    } else {
        collider.set_mass(spec.mass);
    }

    body.set_linear_damping(spec.drag);
    body.set_angular_damping(spec.drag);
    body.set_gravity_scale(spec.gravity_scale, false);
    // rapier's bits are in the order of `Lock`.
    let bits = spec.lock.iter().fold(0, |bits, &lock| bits | 1 << lock as u8);
    let upright = if spec.upright { LockedAxes::ROTATION_LOCKED } else { LockedAxes::empty() };
    body.set_locked_axes(LockedAxes::from_bits_truncate(bits) | upright, false);
    // Precession would turn it about a locked axis.
    body.enable_gyroscopic_forces(bits >> 3 == 0);
    if body.is_dynamic() {
        let [linear, angular] = spec.unlocked([body.linvel(), body.angvel()].map(ours));
        body.set_linvel(theirs(linear), false);
        body.set_angvel(theirs(angular), false);
    }
}

/// Gives the ends of each line that shows a shape.
pub(super) fn outline(shape: &dyn Shape, pose: &Pose, line: &mut dyn FnMut([Vector; 2])) {
    let wire = |points: Vec<Vector>, triangles: &[[u32; 3]]| {
        (points, triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect())
    };
    let (points, edges): (Vec<Vector>, Vec<[u32; 2]>) = match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => cuboid.to_outline(),
        TypedShape::Ball(ball) => ball.to_outline(20),
        TypedShape::Capsule(capsule) => capsule.to_outline(20),
        TypedShape::Cylinder(cylinder) => cylinder.to_outline(20),
        TypedShape::Triangle(triangle) => wire(triangle.vertices().to_vec(), &[[0, 1, 2]]),
        TypedShape::TriMesh(mesh) => wire(mesh.vertices().to_vec(), mesh.indices()),
        TypedShape::ConvexPolyhedron(hull) => {
            let (points, triangles) = hull.to_trimesh();
            wire(points, &triangles)
        }
        TypedShape::Compound(compound) => {
            let pieces = compound.shapes().iter();
            return pieces.for_each(|(at, piece)| outline(&**piece, &(*pose * *at), line));
        }
        TypedShape::HeightField(field) => {
            height_field::part().map(|it| (it.outline)(field)).unwrap_or_default()
        }
        _ => return,
    };
    edges.into_iter().for_each(|ends| line(ends.map(|end| *pose * points[end as usize])));
}
