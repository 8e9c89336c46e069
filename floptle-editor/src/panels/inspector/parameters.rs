//! The values that no component describes: a script's parameters, a shader's, and attributes.

use std::rc::Rc;

use egui::{TextEdit, Ui};
use floptle_player::FileKind;
use floptle_player::sim::{Field, Kind, NodeId, Value};
use glam::DVec3;

use crate::declared::{self, Parameter};
use crate::editor::{DIM, Editor, Key};
use crate::panels::widgets::{self, Outcome};
use crate::values;

impl Editor {
    fn declared_by(&mut self, file: &str) -> Rc<[Parameter]> {
        let read = || {
            let source = file.parse().ok().and_then(|path| self.blank.files.read(&path).ok());
            declared::parameters(&String::from_utf8_lossy(&source.unwrap_or_default())).into()
        };
        Rc::clone(self.inspector.declared.entry(file.into()).or_insert_with(read))
    }

    fn parameter_row(
        &self,
        ui: &mut Ui,
        Parameter { field, about, choices }: &Parameter,
        value: Option<Value>,
        is_set: bool,
    ) -> Option<Outcome> {
        widgets::row(ui, (&field.name, about), is_set, |ui, label| match value {
            None if field.kind != Kind::Picture => {
                ui.button("Set").labelled_by(label).clicked().then(|| field.default.clone())
            }
            Some(Value::Text(own)) if !choices.is_empty() => {
                widgets::choice(ui, label, &own, choices.iter().map(String::as_str))
                    .map(|it| it[..].into())
            }
            value => widgets::field(ui, label, field, &value.unwrap_or_default(), &self.files),
        })
    }

    fn write_to_selection(&mut self, key: &str, outcome: Option<Outcome>) {
        let Some(outcome) = outcome else { return };
        let value = if let Outcome::Set(value) = outcome {
            Some(value).filter(|it| *it != Value::Nil)
        } else {
            None
        };
        self.selection
            .clone()
            .into_iter()
            .for_each(|node| self.write(node, key, value.as_ref().map(values::to_json)));
    }

    pub(super) fn inspect_script(&mut self, ui: &mut Ui, node: NodeId) {
        let (script, mut chosen) = (self.written_text(node, "script"), None);
        widgets::row(ui, ("file", ""), false, |ui, label| {
            chosen =
                widgets::file(ui, label, script.as_deref(), &self.files, Some(FileKind::Script));
            None
        });
        match chosen {
            Some(None) => {
                self.selection.clone().into_iter().for_each(|it| self.take_away(it, "script"))
            }
            file => self.write_to_selection(
                "script",
                file.flatten().map(|it| Outcome::Set(Value::File(it))),
            ),
        }
        let Some(script) = script else { return };
        let declared = self.declared_by(&script);
        for parameter in &*declared {
            let key = format!("params.{}", parameter.field.name);
            let outcome = self.parameter_row(
                ui,
                parameter,
                self.written(node, &key).as_ref().map(values::guess),
                self.is_set(node, &key),
            );
            self.write_to_selection(&key, outcome);
        }
        ui.horizontal(|ui| {
            if ui.link("Open the script").clicked() {
                self.open_outside(&script, 1);
            }
            if declared.is_empty() {
                ui.colored_label(DIM, "It declares no type Params");
            }
        });
    }

    pub(super) fn inspect_shader_params(
        &mut self,
        ui: &mut Ui,
        node: NodeId,
        key: Key,
        shader: Value,
        all: &Value,
    ) {
        let (Value::File(shader), Value::Table(entries)) = (shader, all) else { return };
        for parameter in &*self.declared_by(shader.as_str()) {
            let (name, whole) = (
                Value::from(&parameter.field.name[..]),
                format!("{}.{}", self.key_name(key), parameter.field.name),
            );
            let value =
                entries.iter().find(|it| it.0 == name).map_or(&parameter.field.default, |it| &it.1);
            match self.parameter_row(ui, parameter, Some(value.clone()), self.is_set(node, &whole))
            {
                Some(Outcome::Set(value)) if self.play.is_some() => {
                    self.set_field(node, key, Value::Table(vec![(name, value)]))
                }
                outcome => self.write_to_selection(&whole, outcome),
            }
        }
    }

    pub(super) fn inspect_attributes(&mut self, ui: &mut Ui, node: NodeId) {
        let all = Vec::from_iter(
            self.state().tree[node]
                .attributes()
                .map(|(name, value)| (name.to_owned(), value.clone())),
        );
        let (field, is_editing) = (Field::new::<f64>("", ""), self.play.is_none());
        for (name, value) in all {
            let key = format!("attributes.{name}");
            let row = |ui: &mut Ui| {
                widgets::row(ui, (&name, ""), self.is_set(node, &key), |ui, label| {
                    widgets::field(ui, label, &field, &value, &[])
                })
            };
            let outcome = ui.add_enabled_ui(is_editing, row).inner;
            self.write_to_selection(&key, outcome);
        }
        if !is_editing {
            return;
        }
        ui.horizontal(|ui| {
            ui.add(
                TextEdit::singleline(&mut self.inspector.new_attribute)
                    .hint_text("A new one's name")
                    .desired_width(130.0),
            );
            let name = self.inspector.new_attribute.trim().replace('.', "_");
            let kinds = [
                ("Number", Value::Number(0.0)),
                ("Text", "".into()),
                ("Flag", Value::Bool(true)),
                ("Vector", Value::Vector(DVec3::ZERO)),
            ];
            let menu = |ui: &mut Ui| {
                ui.menu_button("Add as", |ui| {
                    kinds.into_iter().filter(|it| ui.button(it.0).clicked()).last()
                })
                .inner
            };
            if let Some((_, value)) = ui.add_enabled_ui(!name.is_empty(), menu).inner.flatten() {
                self.write_to_selection(&format!("attributes.{name}"), Some(Outcome::Set(value)));
                self.inspector.new_attribute.clear();
            }
        });
    }
}
