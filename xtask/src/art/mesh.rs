//! Meshes turned on a lathe, which is enough for everything in the game.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Quat, Vec3};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Vertex {
    pub(super) position: Vec3,
    pub(super) normal: Vec3,
    pub(super) color: Vec3,
    pub(super) joint: u8,
}

/// Three vertices for each triangle.
#[derive(Clone, Default)]
pub(super) struct Mesh(pub(super) Vec<Vertex>);

/// A linear colour from `0xRRGGBB`.
pub(super) fn color(hex: u32) -> Vec3 {
    (Vec3::from([hex >> 16, hex >> 8, hex].map(|channel| f32::from(channel as u8))) / 255.0)
        .powf(2.2)
}

impl Mesh {
    /// Flat-shaded quads between the points `at(ring, side)`. Rings go from the bottom up.
    pub(super) fn grid(rings: u32, sides: u32, at: impl Fn(u32, u32) -> Vec3) -> Self {
        let mut vertices = Vec::new();
        for (ring, side) in (0..rings - 1).flat_map(|ring| (0..sides).map(move |side| (ring, side)))
        {
            let next = (side + 1) % sides;
            let [a, b, c, d] =
                [at(ring, side), at(ring, next), at(ring + 1, next), at(ring + 1, side)];
            for corners @ [a, b, c] in [[a, b, c], [a, c, d]] {
                if a != b && b != c && a != c {
                    let (normal, color) = ((b - a).cross(c - a).normalize(), Vec3::ONE);
                    vertices.extend(corners.map(|position| Vertex {
                        position,
                        normal,
                        color,
                        joint: 0,
                    }));
                }
            }
        }
        Self(vertices)
    }

    /// A `profile` of radius and height, spun about the y axis.
    pub(super) fn lathe(sides: u32, profile: &[[f32; 2]]) -> Self {
        Self::grid(profile.len() as u32, sides, |ring, side| {
            let [radius, height] = profile[ring as usize];
            around(side, sides) * radius + Vec3::Y * height
        })
    }

    /// A smooth ellipsoid.
    pub(super) fn blob(center: [f32; 3], radii: [f32; 3]) -> Self {
        let down = |ring: u8| Quat::from_rotation_z(f32::from(ring) / 10.0 * PI) * Vec3::NEG_Y;
        let profile: Vec<_> = (0..=10).map(down).map(|at| [at.x.max(0.0), at.y]).collect();
        let mut ball = Self::lathe(16, &profile);
        ball.0.iter_mut().for_each(|vertex| vertex.normal = vertex.position);
        ball.moved(Affine3A::from_translation(center.into()) * Affine3A::from_scale(radii.into()))
    }

    pub(super) fn moved(mut self, matrix: Affine3A) -> Self {
        let for_normals = matrix.matrix3.inverse().transpose();
        for vertex in &mut self.0 {
            vertex.position = matrix.transform_point3(vertex.position);
            vertex.normal = (for_normals * vertex.normal).normalize();
        }
        self
    }

    pub(super) fn painted(self, hex: u32) -> Self {
        self.shaded(hex, hex, [0.0, 1.0])
    }

    /// Painted from `low` to `high` between two heights.
    pub(super) fn shaded(mut self, low: u32, high: u32, [bottom, top]: [f32; 2]) -> Self {
        for vertex in &mut self.0 {
            let up = ((vertex.position.y - bottom) / (top - bottom)).clamp(0.0, 1.0);
            vertex.color = color(low).lerp(color(high), up);
        }
        self
    }

    pub(super) fn on_joint(mut self, joint: u8) -> Self {
        self.0.iter_mut().for_each(|vertex| vertex.joint = joint);
        self
    }
}

impl FromIterator<Mesh> for Mesh {
    fn from_iter<I: IntoIterator<Item = Mesh>>(parts: I) -> Self {
        Self(parts.into_iter().flat_map(|part| part.0).collect())
    }
}

/// The level direction of one of `sides` equal steps round a circle.
pub(super) fn around(side: u32, sides: u32) -> Vec3 {
    Quat::from_rotation_y(side as f32 / sides as f32 * TAU) * Vec3::Z
}
