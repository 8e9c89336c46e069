//! The editor's own camera, which orbits and flies.

use egui::{Key, PointerButton, Pos2, Rect, Response, Ui};
use floptle_player::render::{Camera, Projection};
use glam::{DQuat, DVec3, EulerRot};

use crate::picking::{Extent, Ray};

pub(crate) const FOV: f64 = 1.0;
/// Radians for each point that the pointer moves.
const TURN: f64 = 0.006;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FreeCamera {
    pub(crate) focus: DVec3,
    pub(crate) yaw: f64,
    pub(crate) pitch: f64,
    pub(crate) distance: f64,
}

impl Default for FreeCamera {
    fn default() -> Self {
        Self { focus: DVec3::ZERO, yaw: 0.6, pitch: -0.5, distance: 12.0 }
    }
}

impl FreeCamera {
    /// Where another camera is.
    pub(crate) fn at(pos: DVec3, rotation: DQuat) -> Self {
        let ((yaw, pitch, _), distance) = (rotation.to_euler(EulerRot::YXZ), 8.0);
        Self { focus: pos + rotation * DVec3::NEG_Z * distance, yaw, pitch, distance }
    }

    pub(crate) fn rotation(&self) -> DQuat {
        DQuat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0)
    }

    pub(crate) fn pos(&self) -> DVec3 {
        self.focus + self.rotation() * DVec3::Z * self.distance
    }

    pub(crate) fn lens(&self) -> Camera {
        let (position, rotation, near) =
            (self.pos(), self.rotation().as_quat(), (self.distance / 200.0) as f32);
        Camera {
            position,
            rotation,
            near,
            projection: Projection::Perspective { fov_y: FOV as f32 },
            ..Camera::default()
        }
    }

    pub(crate) fn frame(&mut self, extent: Extent) {
        self.focus = extent.center();
        self.distance = (extent.radius().max(0.4) / (FOV / 2.0).sin() * 1.05).min(1e5);
    }

    /// As in Godot: the middle button orbits, or with Shift pans, and the right one flies.
    pub(crate) fn steer(&mut self, ui: &Ui, response: &Response) {
        let (modifiers, moved) = (ui.input(|it| it.modifiers), response.drag_delta());
        let (right, down) = (f64::from(moved.x), f64::from(moved.y));
        let orbits = response.dragged_by(PointerButton::Middle)
            || modifiers.alt && response.dragged_by(PointerButton::Primary);
        let flies =
            response.is_pointer_button_down_on() && ui.input(|it| it.pointer.secondary_down());
        let eye = self.pos();
        if orbits && modifiers.shift {
            self.focus += self.rotation() * DVec3::new(-right, down, 0.0) * self.distance
                / f64::from(response.rect.height());
        } else if orbits || flies {
            (self.yaw, self.pitch) =
                (self.yaw - right * TURN, (self.pitch - down * TURN).clamp(-1.57, 1.57));
        }
        if flies {
            let axis = |less, more| {
                ui.input(|it| f64::from(i8::from(it.key_down(more)) - i8::from(it.key_down(less))))
            };
            let way = self.rotation() * DVec3::new(axis(Key::A, Key::D), 0.0, axis(Key::W, Key::S))
                + DVec3::Y * axis(Key::Q, Key::E);
            let speed = self.distance.max(2.0) * if modifiers.shift { 3.0 } else { 1.0 };
            self.focus +=
                eye - self.pos() + way * speed * f64::from(ui.input(|it| it.stable_dt).min(0.1));
            ui.ctx().request_repaint();
        }
        if response.hovered() {
            let (scroll, pinch) = ui.input(|it| (it.smooth_scroll_delta.y, it.zoom_delta()));
            self.distance =
                (self.distance * f64::from((-scroll * 0.003).exp() / pinch)).clamp(0.02, 1e5);
        }
    }
}

/// A camera and the part of the screen that it fills.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View {
    pub(crate) pos: DVec3,
    pub(crate) rotation: DQuat,
    pub(crate) projection: Projection,
    pub(crate) rect: Rect,
}

impl View {
    pub(crate) fn new(camera: &Camera, rect: Rect) -> Self {
        Self {
            pos: camera.position,
            rotation: camera.rotation.as_dquat(),
            projection: camera.projection,
            rect,
        }
    }

    /// How much of the world a point of the screen spans, this far ahead.
    fn spread(&self, depth: f64) -> f64 {
        let height = match self.projection {
            Projection::Perspective { fov_y } => 2.0 * (f64::from(fov_y) / 2.0).tan() * depth,
            Projection::Orthographic { height } => height.into(),
        };
        height / f64::from(self.rect.height().max(1.0))
    }

    fn depth(&self, point: DVec3) -> f64 {
        (point - self.pos).dot(self.rotation * DVec3::NEG_Z)
    }

    /// The same at a point of the world.
    pub(crate) fn spread_at(&self, point: DVec3) -> f64 {
        self.spread(self.depth(point).max(1e-3))
    }

    pub(crate) fn ray(&self, point: Pos2) -> Ray {
        let across = point - self.rect.center();
        let at = |depth: f64| {
            self.pos
                + self.rotation
                    * (DVec3::new(across.x.into(), (-across.y).into(), 0.0) * self.spread(depth)
                        - DVec3::Z * depth)
        };
        Ray { from: at(0.0), way: (at(1.0) - at(0.0)).normalize() }
    }

    /// `None` behind the camera.
    pub(crate) fn project(&self, point: DVec3) -> Option<Pos2> {
        let seen = self.rotation.inverse() * (point - self.pos);
        let across = (seen.z < -1e-4).then(|| seen.truncate() / self.spread(-seen.z))?;
        Some(self.rect.center() + egui::vec2(across.x as f32, -across.y as f32))
    }

    /// The part of a line that is in front of the camera.
    pub(crate) fn project_line(&self, [from, to]: [DVec3; 2]) -> Option<[Pos2; 2]> {
        let [a, b] = [from, to].map(|end| self.depth(end) - 0.05);
        let cut = |end, depth: f64| if depth < 0.0 { from.lerp(to, a / (a - b)) } else { end };
        (a.max(b) > 0.0).then_some([self.project(cut(from, a))?, self.project(cut(to, b))?])
    }
}
