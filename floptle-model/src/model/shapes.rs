//! Simple shapes that need no file.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use super::MeshData;

/// How many sides stand for a circle.
const SIDES: u32 = 32;

/// A simple shape, one unit across and centred on the origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// A cube, with the whole texture on each face.
    Box,
    /// A ball.
    Sphere,
    /// A square that faces up.
    Plane,
    /// An upright cylinder, closed at both ends.
    Cylinder,
}

impl Shape {
    /// The shape's triangles, with normals and texture coordinates.
    pub fn mesh(self) -> MeshData {
        let mut mesh = MeshData::default();
        match self {
            Self::Box => {
                for normal in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
                    add_square(&mut mesh, normal * 0.5, normal, Vec3::Y);
                }
                add_square(&mut mesh, Vec3::Y * 0.5, Vec3::Y, Vec3::NEG_Z);
                add_square(&mut mesh, Vec3::NEG_Y * 0.5, Vec3::NEG_Y, Vec3::Z);
            }
            Self::Plane => add_square(&mut mesh, Vec3::ZERO, Vec3::Y, Vec3::NEG_Z),
            Self::Sphere => add_sheet(&mut mesh, SIDES, SIDES / 2, &|u, v| {
                let normal = outward(u) * libm::sinf(v * PI) + Vec3::Y * libm::cosf(v * PI);
                (normal * 0.5, normal)
            }),
            Self::Cylinder => {
                let (top, rim) = (Vec3::Y * 0.5, |u| outward(u) * 0.5);
                add_sheet(&mut mesh, SIDES, 1, &|u, v| (top + rim(u) * v, Vec3::Y));
                add_sheet(&mut mesh, SIDES, 1, &|u, v| (top + rim(u) - Vec3::Y * v, outward(u)));
                add_sheet(&mut mesh, SIDES, 1, &|u, v| (rim(u) * (1.0 - v) - top, Vec3::NEG_Y));
            }
        }
        mesh
    }
}

/// The level direction that is `turns` of the way round from the back.
fn outward(turns: f32) -> Vec3 {
    Vec3::new(-libm::sinf(turns * TAU), 0.0, -libm::cosf(turns * TAU))
}

fn add_square(mesh: &mut MeshData, center: Vec3, normal: Vec3, up: Vec3) {
    let right = up.cross(normal);
    add_sheet(mesh, 1, 1, &|u, v| (center + right * (u - 0.5) + up * (0.5 - v), normal));
}

/// Adds a grid of quads. `surface` gives the position and normal at a texture coordinate.
fn add_sheet(
    mesh: &mut MeshData,
    columns: u32,
    rows: u32,
    surface: &dyn Fn(f32, f32) -> (Vec3, Vec3),
) {
    for row in 0..=rows {
        for column in 0..=columns {
            let (u, v) = (column as f32 / columns as f32, row as f32 / rows as f32);
            let (position, normal) = surface(u, v);
            if row < rows && column < columns {
                let here = mesh.positions.len() as u32;
                let below = here + columns + 1;
                mesh.indices.extend([here, below, here + 1, here + 1, below, below + 1]);
            }
            mesh.positions.push(position.into());
            mesh.normals.push(normal.into());
            mesh.uvs.push([u, v]);
        }
    }
}
