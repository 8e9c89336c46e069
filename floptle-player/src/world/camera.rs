use floptle_render::Projection;
use glam::{DVec2, DVec3};

use super::{Motion, Transform};

/// The point of view. Unturned, it looks along -Z.
pub(crate) struct Camera {
    pub(crate) motion: Motion,
    /// Degrees from the bottom of the picture to the top.
    pub(crate) fov: f64,
    /// The height of the view, if it has no perspective.
    pub(crate) orthographic: Option<f64>,
    near: f32,
}

impl Camera {
    /// Far enough back to show what is spawned at the origin.
    pub(crate) fn new(tick: u64) -> Self {
        let at = Transform { pos: DVec3::new(0.0, 1.0, 5.0), ..Transform::default() };
        Self { motion: Motion::new(at, tick), fov: 60.0, orthographic: None, near: 0.05 }
    }

    /// Stands back to show all of `bounds`.
    pub(crate) fn frame(&mut self, bounds: floptle_render::Bounds, tick: u64) {
        let framing = floptle_render::Camera::framing(bounds, 1.0);
        self.motion.set_pos(framing.position, tick);
        self.motion.set_rotation(framing.rotation.as_dquat().normalize(), tick);
        self.near = framing.near;
        self.set_lens(framing.projection);
    }

    pub(crate) fn set_lens(&mut self, lens: Projection) {
        match lens {
            Projection::Perspective { fov_y } => {
                (self.fov, self.orthographic) = (f64::from(fov_y).to_degrees(), None);
            }
            Projection::Orthographic { height } => self.orthographic = Some(height.into()),
        }
    }

    pub(crate) fn seen_from(&self, at: Transform) -> floptle_render::Camera {
        let projection = match self.orthographic {
            Some(height) => Projection::Orthographic { height: height as f32 },
            None => Projection::Perspective { fov_y: self.fov.to_radians() as f32 },
        };
        let (position, rotation) = (at.pos, at.rotation.as_quat());
        floptle_render::Camera {
            position,
            rotation,
            projection,
            near: self.near,
            ..Default::default()
        }
    }

    /// From the screen's units to the camera's own, one unit in front of it.
    fn spread(&self, screen: DVec2) -> DVec2 {
        let height =
            self.orthographic.unwrap_or_else(|| 2.0 * libm::tan(self.fov.to_radians() / 2.0));
        DVec2::new(height, -height) / screen.y
    }

    /// The origin and direction of the ray through a point of the screen.
    pub(crate) fn ray(&self, point: DVec2, screen: DVec2) -> (DVec3, DVec3) {
        let (Transform { pos, rotation, .. }, across) =
            (*self.motion.get(), (point - screen / 2.0) * self.spread(screen));
        match self.orthographic {
            Some(_) => (pos + rotation * across.extend(0.0), rotation * DVec3::NEG_Z),
            None => (pos, rotation * across.extend(-1.0).normalize()),
        }
    }

    /// Where a point of the world is on the screen, unless it is behind the camera.
    pub(crate) fn project(&self, point: DVec3, screen: DVec2) -> Option<DVec2> {
        let Transform { pos, rotation, .. } = *self.motion.get();
        let seen = rotation.inverse() * (point - pos);
        let depth = if self.orthographic.is_some() { 1.0 } else { -seen.z };
        (seen.z < 0.0).then(|| seen.truncate() / depth / self.spread(screen) + screen / 2.0)
    }
}
