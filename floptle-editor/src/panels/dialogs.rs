//! The questions that the editor asks, and the project's settings.

use std::sync::Arc;

use egui::{Context, Id, Key, Modal, TextEdit, Ui};
use floptle_fs::GamePath;
use floptle_player::{Manifest, SceneFile};
use toml_edit::DocumentMut;

use super::widgets;
use crate::editor::{BAD, DIM, Editor};
use crate::workspace::write_atomically;
use crate::{Error, Result, error};

#[derive(Clone)]
pub(crate) enum Naming {
    NewScene,
    SaveAs,
    /// Of the node with this id.
    Prefab(Arc<str>),
    Rename(GamePath),
    Test,
}

#[derive(Clone)]
pub(crate) enum Dialog {
    /// With what has been typed, and why that was refused.
    Name(Naming, String, Option<Error>),
    /// With the scene to open next, or none to quit.
    Unsaved(Option<GamePath>),
    Settings,
    Export,
}

/// Each setting's name, what it is for, and its value unless told, which is the first of any choices.
const SETTINGS: &[(&str, &str, &[&str])] = &[
    ("title", "Shown on the window and the page", &["Floptle"]),
    ("physics", "Allows bodies, and makes the page larger", &[]),
    ("vec3", "Fast vectors have 32 bits and allocate nothing", &["exact", "fast"]),
    ("quality", "The level to start at", &["high", "medium", "low"]),
    ("debug_keys", "Turns on F2, F3 and F4 in an export", &[]),
];

impl Editor {
    pub(crate) fn dialogs(&mut self, ctx: &Context) {
        self.keep_listening(ctx);
        if self.document.has_clash() {
            Modal::new(Id::unique("clash")).show(ctx, |ui| self.ask_about_clash(ui));
        } else if let Some(mut dialog) = self.dialog.take() {
            let shown = Modal::new(Id::unique("dialog")).show(ctx, |ui| {
                ui.set_width(if matches!(dialog, Dialog::Export) { 640.0 } else { 380.0 });
                match &mut dialog {
                    Dialog::Name(naming, name, refusal) => {
                        self.ask_for_name(ui, naming, name, refusal)
                    }
                    Dialog::Unsaved(next) => self.ask_about_unsaved(ui, next),
                    Dialog::Settings => self.settings(ui),
                    Dialog::Export => self.export(ui),
                }
            });
            if !shown.inner && !shown.should_close() {
                self.dialog = Some(dialog);
            }
        }
    }

    fn ask_about_clash(&mut self, ui: &mut Ui) {
        ui.heading("The scene has changed outside");
        ui.label(format!(
            "{} was changed by another program, and you have unsaved work in it.",
            self.document.path()
        ));
        let answers = [("Keep Mine", true), ("Take Theirs", false)];
        if let Some((_, keeps_own)) = ui
            .horizontal(|ui| answers.into_iter().filter(|it| ui.button(it.0).clicked()).last())
            .inner
        {
            let settled = self.document.settle_clash(keeps_own);
            self.attempt(settled);
        }
        ui.colored_label(DIM, "If you take theirs, Undo brings yours back.");
    }

    /// Each of these gives whether it is done with.
    fn ask_about_unsaved(&mut self, ui: &mut Ui, next: &Option<GamePath>) -> bool {
        ui.heading(format!("Save {}?", self.document.path()));
        let [saves, discards, cancels] = ui
            .horizontal(|ui| {
                ["Save It", "Discard Changes", "Cancel"].map(|it| ui.button(it).clicked())
            })
            .inner;
        if discards || saves && self.save() {
            self.leave(next.clone());
        }
        saves || discards || cancels
    }

    fn ask_for_name(
        &mut self,
        ui: &mut Ui,
        naming: &Naming,
        name: &mut String,
        refusal: &mut Option<Error>,
    ) -> bool {
        let title = ui.heading(match naming {
            Naming::NewScene => "A new scene",
            Naming::SaveAs => "Save the scene as",
            Naming::Prefab(_) => "Save as a prefab",
            Naming::Rename(_) => "Rename, and mend the scenes that use it",
            Naming::Test => "Save as a test",
        });
        let is_entered = ui.input(|it| it.key_pressed(Key::Enter));
        ui.add(TextEdit::singleline(name).desired_width(f32::INFINITY))
            .labelled_by(title.id)
            .request_focus();
        refusal.iter().for_each(|why| _ = ui.colored_label(BAD, why.to_string()));
        let [agrees, cancels] =
            ui.horizontal(|ui| ["OK", "Cancel"].map(|it| ui.button(it).clicked())).inner;
        if agrees || is_entered {
            *refusal = self.take_name(naming, name).err();
            return refusal.is_none();
        }
        cancels
    }

    fn take_name(&mut self, naming: &Naming, name: &str) -> Result<()> {
        match naming {
            Naming::NewScene => {
                let path = self.new_file(name, "scene", &SceneFile::default().to_string())?;
                self.ask_to_leave(Some(path));
            }
            Naming::SaveAs => {
                let path = self.new_file(name, "scene", &self.document.text())?;
                self.leave(Some(path));
            }
            Naming::Prefab(id) => {
                let path = self.new_file(name, "scene", &self.document.as_prefab(id))?;
                self.document.become_prefab(id, path.as_str());
            }
            Naming::Rename(old) => self.rename(old, name)?,
            Naming::Test => self.save_as_test(name)?,
        }
        Ok(())
    }

    /// Each change is written at once, and leaves the rest of the file as it is.
    fn settings(&mut self, ui: &mut Ui) -> bool {
        ui.heading("Project settings");
        let file = self.workspace.root.join(Manifest::FILE);
        let read = std::fs::read_to_string(&file)
            .map_err(error)
            .and_then(|text| text.parse::<DocumentMut>().map_err(error));
        let Ok(mut manifest) = read.inspect_err(|why| _ = ui.colored_label(BAD, why.to_string()))
        else {
            return ui.button("Close").clicked();
        };
        for &(key, about, choices) in SETTINGS {
            let (own, mut new) = (manifest.get(key), None::<toml_edit::Value>);
            let text =
                own.and_then(|it| it.as_str()).or(choices.first().copied()).unwrap_or_default();
            widgets::row(ui, (key, about), false, |ui, label| {
                let mut is_on = own.and_then(|it| it.as_bool()).unwrap_or(false);
                new = match choices.len() {
                    0 => ui
                        .checkbox(&mut is_on, "")
                        .labelled_by(label)
                        .changed()
                        .then(|| is_on.into()),
                    1 => widgets::text(ui, label, text).map(Into::into),
                    _ => widgets::choice(ui, label, text, choices.iter().copied()).map(Into::into),
                };
                None
            });
            if let Some(mut new) = new {
                own.and_then(|it| it.as_value())
                    .inspect(|old| new.decor_mut().clone_from(old.decor()));
                manifest[key] = new.into();
                self.attempt(write_atomically(&file, manifest.to_string().as_bytes()));
            }
        }
        ui.horizontal(|ui| {
            if ui
                .button("Open floptle.toml")
                .on_hover_text("It has the settings of exports, pages and online play too")
                .clicked()
            {
                self.open_outside(Manifest::FILE, 1);
            }
            ui.button("Close").clicked()
        })
        .inner
    }
}
