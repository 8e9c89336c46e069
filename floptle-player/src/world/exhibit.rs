//! A model that is shown with no script, framed by the camera.

use floptle_fs::GamePath;
use floptle_luau::Location;
use floptle_sim::{Playing, Value};

use super::level::lens_field;
use super::{WantedModel, World};

impl World {
    /// Asks for the model, if the game is one.
    pub(crate) fn show_exhibit(&mut self) {
        let wanted = |path: GamePath| WantedModel {
            path,
            is_level: false,
            loaded: None,
            asked_at: Location::default(),
        };
        if let Some(wanted) = self.app.exhibit.clone().map(wanted) {
            self.give_model(self.state.root(), wanted);
        }
    }

    /// Stands back to show all of it, and plays its first clip.
    pub(crate) fn frame_exhibit(&mut self) {
        let (root, camera, tick) = (self.state.root(), self.state.camera(), self.state.tick);
        let Some(own) = self.state.tree[root].model.clone().filter(|_| self.app.exhibit.is_some())
        else {
            return;
        };
        let framing = floptle_render::Camera::framing(own.model.bounds(), 1.0);
        let motion = &mut self.state.tree[camera].motion;
        motion.set_pos(framing.position, tick);
        motion.set_rotation(framing.rotation.as_dquat().normalize(), tick);
        let near = Value::Number(f64::from(framing.near).clamp(1e-6, 1e6));
        // The usual lens will do for a model that no other can frame.
        drop(self.state.set_named(
            camera,
            "lens",
            [lens_field(framing.projection), ("near", near)],
        ));
        if let Some(clip) = own.model.clips().first() {
            drop(self.state.play(root, clip.name(), Playing::default()));
        }
    }
}
