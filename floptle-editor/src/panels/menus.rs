//! The bar along the top.

use egui::{Align, Button, Layout, RichText, Ui};
use floptle_player::SceneFile;
use glam::DVec3;
use serde_json::{Value as Json, json};

use crate::editor::Command::{self, *};
use crate::editor::{ACCENT, BAD, DIM, Editor};
use crate::{gizmo, values};

type Fields = Vec<(&'static str, Json)>;

/// What can be added: its name, its fields, and how high above the ground its middle goes.
fn kinds() -> Vec<(&'static str, Fields, f64)> {
    let shape = |name, shape: &str, height| (name, vec![("shape", shape.into())], height);
    // A sun or a spot that is not turned shines along the ground.
    let lamp = |name, kind: &str, angles| {
        (name, vec![("angles", angles), ("light.kind", kind.into())], 3.0)
    };
    vec![
        ("Empty", vec![], 0.0),
        shape("Box", "box", 0.5),
        shape("Sphere", "sphere", 0.5),
        shape("Cylinder", "cylinder", 0.5),
        shape("Plane", "plane", 0.0),
        lamp("Sun", "sun", values::vector(DVec3::new(50.0, -150.0, 0.0).map(f64::to_radians))),
        ("Point Light", vec![("light.kind", "point".into())], 2.0),
        lamp("Spot Light", "spot", values::vector(DVec3::X * 80_f64.to_radians())),
        ("Particles", vec![("particles", true.into())], 0.5),
        (
            "Terrain",
            vec![("terrain.size", json!([64, 8, 64])), ("terrain.columns", 65.into())],
            0.0,
        ),
        (
            "Scatter",
            vec![
                ("shape", "cylinder".into()),
                ("scale", json!([0.1, 0.6, 0.1])),
                ("scatter.points", json!([])),
            ],
            0.0,
        ),
    ]
}

impl Editor {
    pub(crate) fn menus(&mut self, ui: &mut Ui) {
        egui::MenuBar::new().ui(ui, |ui| {
            ui.menu_button("Scene", |ui| {
                self.items(ui, &[NewScene]);
                ui.menu_button("Open", |ui| {
                    for path in self.files.clone().into_iter().filter(SceneFile::is_at) {
                        if ui.button(path.as_str()).clicked() {
                            self.ask_to_leave(Some(path));
                        }
                    }
                });
                self.items(ui, &[Save, SaveAs]);
                ui.separator();
                self.items(ui, &[Quit]);
            });
            ui.menu_button("Edit", |ui| {
                self.items(ui, &[Undo, Redo]);
                ui.separator();
                self.node_menu(ui);
                ui.separator();
                self.items(ui, &[SelectAll, Deselect]);
            });
            ui.menu_button("Project", |ui| self.items(ui, &[Settings, Export]));
            ui.add_space(16.0);
            let mark = if self.document.is_unsaved() { " *" } else { "" };
            ui.label(RichText::new(format!("{}{mark}", self.document.path())).color(ACCENT));
            if !self.document.problems().is_empty() {
                ui.colored_label(BAD, "has lines that cannot be read, and will not be saved over");
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let is_paused = self.play.as_ref().is_some_and(|play| !play.is_running);
                for (command, icon) in
                    [(Stop, "⏹"), (Pause, "⏸"), (PlayScene, "🎬"), (PlayProject, "▶")]
                {
                    self.tool_button(
                        ui,
                        command,
                        &format!("{icon} {}", command.name()),
                        command == Pause && is_paused,
                    );
                }
                ui.add_space(12.0);
                ui.colored_label(DIM, &self.blank.manifest.title);
            });
        });
    }

    pub(super) fn tool_button(&mut self, ui: &mut Ui, command: Command, text: &str, is_on: bool) {
        let button = ui.add_enabled(self.can(command), Button::selectable(is_on, text));
        if button
            .on_hover_text(format!("{} ({})", command.name(), command.shortcut(ui.ctx())))
            .clicked()
        {
            self.perform(command, ui.ctx());
        }
    }

    fn items(&mut self, ui: &mut Ui, commands: &[Command]) {
        for &command in commands {
            let button = Button::new(command.name()).shortcut_text(command.shortcut(ui.ctx()));
            if ui.add_enabled(self.can(command), button).clicked() {
                self.perform(command, ui.ctx());
            }
        }
    }

    pub(super) fn node_menu(&mut self, ui: &mut Ui) {
        self.items(ui, &[Cut, Copy, Paste, Duplicate, Delete]);
        ui.separator();
        self.items(ui, &[Frame, DropToFloor, MakePrefab]);
    }

    /// A node goes inside `parent`, or else on what is in the middle of the view.
    pub(super) fn add_menu(&mut self, ui: &mut Ui, parent: Option<floptle_player::sim::NodeId>) {
        for (name, fields, height) in kinds() {
            if ui.button(name).clicked() {
                let camera = self.viewport.camera;
                let ahead = crate::picking::Ray {
                    from: camera.pos(),
                    way: camera.rotation() * DVec3::NEG_Z,
                };
                let ground = gizmo::surface(self.state(), ahead, |_| true).unwrap_or(camera.focus);
                let at = (ground * 2.0).round().with_y(ground.y * 2.0) / 2.0 + DVec3::Y * height;
                self.add_node(parent, parent.is_none().then_some(at), name, &fields);
            }
        }
        if ui
            .button("Camera")
            .on_hover_text("The game starts with its camera where the editor's is now")
            .clicked()
        {
            let camera = self.viewport.camera;
            let angles = values::vector(DVec3::new(camera.pitch, camera.yaw, 0.0));
            self.add_node(
                None,
                Some(camera.pos()),
                "Camera",
                &[("angles", angles), ("camera", true.into()), ("lens", true.into())],
            );
        }
    }
}
