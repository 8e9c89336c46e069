//! The static bodies as triangles, for a navmesh to be made of.

use std::any::Any;

use glam::{DAffine3, DQuat, DVec3};
use rapier3d_f64::parry::bounding_volume::BoundingVolume;
use rapier3d_f64::prelude::*;

use super::convex::pieces_of;
use super::{Rapier, is_of_kind, node_of, ours, theirs};
use crate::components::BodyKind;
use crate::physics::Layers;
use crate::{Digest, Error, Hasher, NodeId, State};

/// How many sides stand for something round.
const SIDES: u32 = 16;

/// Takes points, and triangles of them.
type Batch<'a> = &'a mut dyn FnMut(&[Vector], &[[u32; 3]]);

/// A static collider, or one piece of a compound one.
pub(crate) struct Solid<'a> {
    pub(crate) node: NodeId,
    pub(crate) bounds: [DVec3; 2],
    /// To the world, from the space of its triangles.
    pub(crate) matrix: DAffine3,
    pose: Pose,
    faces: Faces<'a>,
    /// Stands for its place, and for its triangles unless it is a height field.
    digest: Digest,
}

enum Faces<'a> {
    Convex(Vec<Vector>, Vec<[u32; 3]>),
    Mesh(&'a TriMesh),
    Field(&'a HeightField),
}

impl<'a> Solid<'a> {
    fn new(node: NodeId, shape: &'a dyn Shape, pose: Pose) -> Option<Self> {
        let convex = |(points, triangles)| Faces::Convex(points, triangles);
        let faces = match shape.as_typed_shape() {
            TypedShape::TriMesh(mesh) => Faces::Mesh(mesh),
            TypedShape::HeightField(field) => Faces::Field(field),
            TypedShape::Cuboid(it) => convex(it.to_trimesh()),
            TypedShape::Ball(it) => convex(it.to_trimesh(SIDES, SIDES / 2)),
            TypedShape::Capsule(it) => convex(it.to_trimesh(SIDES, SIDES / 2)),
            TypedShape::Cylinder(it) => convex(it.to_trimesh(SIDES)),
            TypedShape::ConvexPolyhedron(it) => convex(it.to_trimesh()),
            TypedShape::Triangle(it) => convex((it.vertices().to_vec(), vec![[0, 1, 2]])),
            _ => return None,
        };
        let matrix = DAffine3::from_rotation_translation(
            DQuat::from_array(pose.rotation.to_array()),
            ours(pose.translation),
        );
        let (points, triangles) = match &faces {
            Faces::Convex(points, triangles) => (&points[..], &triangles[..]),
            Faces::Mesh(mesh) => (mesh.vertices(), mesh.indices()),
            Faces::Field(_) => Default::default(),
        };
        let mut hasher = Hasher::default();
        hasher.numbers(matrix.to_cols_array());
        hasher.count(matches!(faces, Faces::Convex(..)).into());
        points.iter().for_each(|&point| hasher.vector(ours(point)));
        triangles.iter().for_each(|&[a, b, c]| {
            hasher.count(u64::from(a) ^ u64::from(b) << 21 ^ u64::from(c) << 42)
        });
        let Aabb { mins, maxs } = shape.compute_aabb(&pose);
        Some(Self {
            node,
            bounds: [ours(mins), ours(maxs)],
            matrix,
            pose,
            faces,
            digest: hasher.finish(),
        })
    }

    /// Whether all between its lowest face and its highest is inside it.
    pub(crate) fn is_convex(&self) -> bool {
        matches!(self.faces, Faces::Convex(..))
    }

    /// Stands for all of it that is within `bounds`.
    pub(crate) fn digest_within(&self, bounds: [DVec3; 2]) -> Digest {
        let mut hasher = Hasher::default();
        hasher.count(self.digest.0);
        if let Faces::Field(_) = self.faces {
            self.triangles(bounds, &mut |points, _| {
                points.iter().for_each(|it| hasher.vector(ours(*it)))
            });
        }
        hasher.finish()
    }

    /// Gives points and triangles of them, in batches that include all that reach into `bounds`.
    pub(crate) fn triangles(&self, [low, high]: [DVec3; 2], batch: Batch) {
        let local = Aabb::new(
            theirs(low.max(self.bounds[0] - 1.0)),
            theirs(high.min(self.bounds[1] + 1.0)),
        );
        let local = local.transform_by(&self.pose.inverse());
        match &self.faces {
            Faces::Convex(points, triangles) => batch(points, triangles),
            // Where much of a mesh is wanted, to search its tree costs more than it saves.
            Faces::Mesh(mesh)
                if local
                    .loosened(local.extents().x.max(local.extents().z))
                    .contains(&mesh.local_aabb()) =>
            {
                batch(mesh.vertices(), mesh.indices());
            }
            Faces::Mesh(mesh) => {
                mesh.bvh()
                    .intersect_aabb(&local)
                    .for_each(|at| batch(mesh.triangle(at).vertices(), &[[0, 1, 2]]));
            }
            Faces::Field(field) => field.map_elements_in_local_aabb(&local, &mut |_, it| {
                batch(it.vertices(), &[[0, 1, 2]])
            }),
        }
    }
}

impl State {
    /// Starts physics, and tells it where each body is now.
    pub(crate) fn settle_bodies(&mut self) -> Result<(), Error> {
        self.synced_solver().map(drop)
    }

    /// The static bodies on these layers, but for triggers.
    pub(crate) fn solids(&self, layers: Layers) -> Vec<Solid<'_>> {
        let solver = self
            .physics
            .simulation
            .as_deref()
            .and_then(|it| (it as &dyn Any).downcast_ref::<Rapier>());
        let (Some(solver), mut solids) = (solver, Vec::new()) else { return Vec::new() };
        let members = solver.world.all_colliders().map(|(_, it)| (it, it.position()));
        for (collider, pose) in
            members.chain(solver.parked.all().map(|it| (&it.collider, &it.pose)))
        {
            let is_on_layer = collider.collision_groups().memberships.bits() & layers.0 != 0;
            if is_on_layer && is_of_kind(collider, BodyKind::Static) && !collider.is_sensor() {
                let solid = |(within, shape)| {
                    Solid::new(node_of(collider.user_data), shape, *pose * within)
                };
                solids.extend(pieces_of(collider.shape()).filter_map(solid));
            }
        }
        solids
    }
}
