use floptle_render::Projection;
use glam::DVec3;

use super::{Motion, Transform};

/// The point of view. Unturned, it looks along -Z.
pub(crate) struct Camera {
    pub(crate) motion: Motion,
    /// Degrees from the bottom of the picture to the top.
    pub(crate) fov: f64,
    pub(crate) near: f32,
}

impl Default for Camera {
    /// Far enough back to show what is spawned at the origin.
    fn default() -> Self {
        let at = Transform { pos: DVec3::new(0.0, 1.0, 5.0), ..Transform::default() };
        Self { motion: Motion::new(at, 0), fov: 60.0, near: 0.05 }
    }
}

impl Camera {
    /// Stands back to show all of `bounds`.
    pub(crate) fn frame(&mut self, bounds: floptle_render::Bounds, tick: u64) {
        let framing = floptle_render::Camera::framing(bounds, 1.0);
        self.motion.set_pos(framing.position, tick);
        self.motion.set_rotation(framing.rotation.as_dquat().normalize(), tick);
        self.near = framing.near;
        if let Projection::Perspective { fov_y } = framing.projection {
            self.fov = f64::from(fov_y).to_degrees();
        }
    }

    pub(crate) fn seen_from(&self, at: Transform) -> floptle_render::Camera {
        floptle_render::Camera {
            position: at.pos,
            rotation: at.rotation.as_quat(),
            projection: Projection::Perspective { fov_y: self.fov.to_radians() as f32 },
            near: self.near,
            ..Default::default()
        }
    }
}
