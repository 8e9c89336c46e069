//! A camera's matrices, and the volumes that cull for them.
//!
//! Everything here is relative to the camera's position. Depth is reversed, 1 at the near plane and
//! 0 at the far one, which spreads a float's precision evenly over any distance.

use glam::{DVec3, Mat3, Mat4, Quat, Vec2, Vec3, Vec4};

use crate::{Camera, Projection};

/// Where an orthographic camera's depth ends if its own far plane is infinite.
const ORTHOGRAPHIC_FAR: f32 = 10_000.0;

/// A camera, fitted to a picture.
#[derive(Clone, Copy, Debug)]
pub struct Lens {
    /// Where it is in the world.
    pub position: DVec3,
    /// Right, up and backward.
    pub axes: Mat3,
    /// Half the picture's width and height, one unit away.
    pub half_size: Vec2,
    /// How far right and up the picture's middle is, one unit away.
    pub shift: Vec2,
    /// Whether its rays are parallel.
    pub orthographic: bool,
    /// The distance of the near plane.
    pub near: f32,
    /// That of the far plane, which may be infinite.
    pub far: f32,
    /// Depth is `y / distance - x` in perspective, and `y - x * distance` otherwise.
    pub(crate) depth_terms: Vec2,
    /// From positions that are [relative](Self::relative) to it.
    pub clip_from_world: Mat4,
}

impl Lens {
    /// A camera, for a picture `aspect` times as wide as it is high.
    pub fn new(camera: &Camera, aspect: f32) -> Self {
        let rotation = Vec4::from(camera.rotation).try_normalize().unwrap_or(Vec4::W);
        let axes = Mat3::from_quat(Quat::from_vec4(rotation));
        let half_size = camera.half_size(aspect);
        let orthographic = matches!(camera.projection, Projection::Orthographic { .. });
        let (near, far) = match (orthographic, camera.far.is_finite()) {
            (true, true) => (camera.near, camera.far),
            (true, false) => (camera.near, ORTHOGRAPHIC_FAR),
            (false, _) => (camera.near.max(1e-6), camera.far),
        };
        let far = far.max(near + near.abs().max(1e-3) * 1e-3);
        let (depth_terms, w_by_z, w) = if orthographic {
            (Vec2::new(1.0, far) / (far - near), 0.0, 1.0)
        } else {
            let x = near / (far - near);
            (Vec2::new(x, near * (1.0 + x)), -1.0, 0.0)
        };
        let shifted = Mat4::from_translation(-camera.shift.extend(0.0));
        let projection = shifted
            * Mat4::from_cols(
                Vec4::X / half_size.x,
                Vec4::Y / half_size.y,
                Vec4::new(0.0, 0.0, depth_terms.x, w_by_z),
                Vec4::new(0.0, 0.0, depth_terms.y, w),
            );
        Self {
            position: camera.position,
            axes,
            half_size,
            shift: camera.shift * half_size,
            orthographic,
            near,
            far,
            depth_terms,
            clip_from_world: projection * Mat4::from_mat3(axes.transpose()),
        }
    }

    /// The way that it looks.
    pub fn forward(&self) -> Vec3 {
        -self.axes.z_axis
    }

    /// A position in the world, from the camera.
    #[inline]
    pub fn relative(&self, position: DVec3) -> Vec3 {
        (position - self.position).as_vec3()
    }

    /// How far in front of the camera a position in the world is.
    #[inline]
    pub fn distance(&self, position: DVec3) -> f32 {
        self.relative(position).dot(self.forward())
    }
}

/// The six planes around what a matrix shows, laid out to be tested four at a time.
#[derive(Clone, Copy, Debug)]
pub struct Frustum([Mat4; 2]);

impl Frustum {
    /// What a matrix shows.
    pub fn new(clip_from_world: &Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
        // An infinite far plane has no normal, and lets everything pass.
        let unit = |plane: Vec4| match plane.truncate().length() {
            length if length > 0.0 => plane / length,
            _ => Vec4::W,
        };
        let four = |planes: [Vec4; 4]| {
            let [a, b, c, d] = planes.map(unit);
            Mat4::from_cols(a, b, c, d).transpose()
        };
        Self([four([w + x, w - x, w + y, w - y]), four([z, w - z, Vec4::W, Vec4::W])])
    }

    /// The same, with another plane `reach` in front of a perspective matrix.
    pub(super) fn within(self, clip_from_world: &Mat4, reach: f32) -> Self {
        let mut planes = self.0[1].transpose();
        planes.w_axis = Vec4::W * reach - clip_from_world.row(3);
        Self([self.0[0], planes.transpose()])
    }

    /// Whether a box may be seen, given by its middle and half its size.
    pub(super) fn touches_box(&self, center: Vec3, half: Vec3) -> bool {
        let within = |planes: &Mat4| *planes * center.extend(1.0) + planes.abs() * half.extend(0.0);
        !self.0.iter().any(|planes| within(planes).cmplt(Vec4::ZERO).any())
    }

    /// Whether a sphere may be seen. One that is not a number is not.
    #[inline]
    pub fn touches(&self, center: Vec3, radius: f32) -> bool {
        let (point, reach) = (center.extend(1.0), Vec4::splat(-radius));
        (self.0[0] * point).cmpge(reach).all() && (self.0[1] * point).cmpge(reach).all()
    }
}
