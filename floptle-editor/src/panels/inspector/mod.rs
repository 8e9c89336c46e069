//! Shows and changes the selection's fields, by their descriptions.

mod graphics;
mod parameters;

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use egui::collapsing_header::CollapsingState;
use egui::{Align, Layout, RichText, ScrollArea, Ui};
use floptle_fs::GamePath;
use floptle_player::FileKind;
use floptle_player::sim::{ComponentId, Kind, NodeId, Value};

use super::widgets::{self, Outcome, titled};
use crate::declared::Parameter;
use crate::document::title_of;
use crate::editor::{DIM, Editor, Key};

const SHAPES: [&str; 5] = ["none", "box", "sphere", "plane", "cylinder"];
/// A node shows just one of these.
const SHOWN: [&str; 4] = ["shape", "model", "level", "scene"];
/// A component shows this many of its fields, and those that are set, until it is asked for all.
const USUAL_FIELDS: usize = 8;

#[derive(Default)]
pub(crate) struct Inspector {
    /// What each script and shader declares.
    pub(crate) declared: HashMap<String, Rc<[Parameter]>>,
    shows_all: Vec<ComponentId>,
    new_attribute: String,
}

/// A heading that folds. Gives whether its cross was clicked.
fn section(
    ui: &mut Ui,
    (name, about): (&str, &str),
    has_cross: bool,
    body: impl FnOnce(&mut Ui),
) -> bool {
    ui.add_space(4.0);
    let (mut state, mut is_crossed) =
        (CollapsingState::load_with_default_open(ui.ctx(), ui.scope_id().with(name), true), false);
    egui::Frame::NONE
        .fill(ui.visuals().faint_bg_color)
        .corner_radius(3)
        .inner_margin(egui::Margin::symmetric(4, 1))
        .show(ui, |ui| {
            ui.horizontal(|ui| {
                state.show_toggle_button(ui, egui::collapsing_header::paint_default_icon);
                let title = ui.add(
                    egui::Label::new(RichText::new(titled(name)).strong())
                        .sense(egui::Sense::click()),
                );
                if if about.is_empty() { title } else { title.on_hover_text(about) }.clicked() {
                    state.toggle(ui);
                }
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let cross = has_cross.then(|| {
                        ui.add(egui::Button::new("🗑").frame(false)).on_hover_text("Remove")
                    });
                    cross.iter().for_each(|it| {
                        it.widget_info(|| {
                            egui::WidgetInfo::labeled(
                                egui::Role::Button,
                                true,
                                format!("Remove {name}"),
                            )
                        })
                    });
                    is_crossed = cross.is_some_and(|it| it.clicked());
                });
            });
        });
    state.show_body_unindented(ui, body);
    is_crossed
}

impl Editor {
    pub(crate) fn inspector(&mut self, ui: &mut Ui) {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let node =
                self.selection.last().copied().filter(|&it| self.state().tree.get(it).is_some());
            match (self.assets.selected.clone(), node) {
                (Some(path), _) => self.inspect_asset(ui, &path),
                (None, Some(node)) => _ = ui.push_id(node, |ui| self.inspect_node(ui, node)),
                (None, None) if self.play.is_some() => {
                    _ = ui.colored_label(
                        DIM,
                        "Select a node to see it and tune it as the game plays.",
                    )
                }
                (None, None) => {
                    ui.heading("Scene");
                    _ = section(
                        ui,
                        ("graphics", "Options of graphics.set, which this scene starts with"),
                        false,
                        |ui| self.inspect_graphics(ui),
                    );
                }
            }
        });
    }

    /// Whether the open scene itself gives a node this field.
    fn is_set(&self, node: NodeId, key: &str) -> bool {
        let section = self
            .stage
            .id_of(node)
            .filter(|_| self.play.is_none())
            .and_then(|id| self.document.section(&title_of(&id)));
        section.is_some_and(|section| {
            section.entries.iter().any(|it| {
                it.is_within(key)
                    && (&*it.key != key
                        || it.value != true
                        || self.state().schema().find(key).is_err())
            })
        })
    }

    fn inspect_node(&mut self, ui: &mut Ui, node: NodeId) {
        let (schema, is_editing) = (Arc::clone(self.state().schema()), self.play.is_none());
        ui.horizontal(|ui| {
            ui.heading(self.name_of(node));
            if self.selection.len() > 1 {
                ui.colored_label(DIM, format!("and {} more", self.selection.len() - 1));
            }
            let can_keep = self.session().is_some_and(|it| !it.tuned(node).is_empty())
                && self.runtime().origin_of(node).is_some();
            if can_keep
                && ui
                    .button("Keep in the Scene")
                    .on_hover_text("Writes what you have tuned on this node to its scene")
                    .clicked()
            {
                self.keep_tuned(node);
            }
        });
        section(ui, ("node", ""), false, |ui| self.inspect_fields(ui, node, ComponentId::NODE));
        if is_editing {
            section(ui, ("shows", ""), false, |ui| self.inspect_shown(ui, node));
        }
        if is_editing || self.written(node, "script").is_some() {
            section(ui, ("script", ""), false, |ui| {
                _ = ui.add_enabled_ui(is_editing, |ui| self.inspect_script(ui, node))
            });
        }
        let components = Vec::from_iter(self.state().tree[node].components());
        for &component in &components {
            let description = &schema[component];
            if section(ui, (description.name, description.about), is_editing, |ui| {
                self.inspect_fields(ui, node, component)
            }) {
                self.selection
                    .clone()
                    .into_iter()
                    .for_each(|it| self.take_away(it, description.name));
            }
        }
        if is_editing || self.state().tree[node].attributes().next().is_some() {
            section(ui, ("attributes", "Values of your own, for getAttribute"), false, |ui| {
                self.inspect_attributes(ui, node)
            });
        }
        if is_editing {
            ui.add_space(8.0);
            let mut lacking = Vec::from_iter(
                schema
                    .components()
                    .filter(|it| !components.contains(&it.0) && it.1.name != "mesh")
                    .map(|it| it.1),
            );
            lacking.sort_by_key(|it| it.name);
            let listing = |ui: &mut Ui| {
                lacking
                    .into_iter()
                    .filter(|it| ui.button(titled(it.name)).on_hover_text(it.about).clicked())
                    .last()
            };
            let chosen = ui.menu_button("➕ Add Component", |ui| {
                ScrollArea::vertical().max_height(600.0).show(ui, listing).inner
            });
            if let Some(description) = chosen.inner.flatten() {
                // What is placed stays where it is, unless told.
                let (key, value) = if description.name == "body" {
                    ("body.kind", "static".into())
                } else {
                    (description.name, serde_json::Value::Bool(true))
                };
                self.selection
                    .clone()
                    .into_iter()
                    .for_each(|it| self.write(it, key, Some(value.clone())));
            }
        }
    }

    fn inspect_fields(&mut self, ui: &mut Ui, node: NodeId, component: ComponentId) {
        let schema = Arc::clone(self.state().schema());
        let fields = &schema[component].fields;
        let shows_all = component == ComponentId::NODE
            || fields.len() <= USUAL_FIELDS + 2
            || self.inspector.shows_all.contains(&component);
        for (at, field) in fields
            .iter()
            .enumerate()
            .filter(|it| it.1.kind != Kind::Rotation || component != ComponentId::NODE)
        {
            let (key, value) = (
                self.key_name((component, at)),
                self.state().get(node, component, at).unwrap_or_default(),
            );
            if field.kind == Kind::Params {
                let shader = fields
                    .iter()
                    .position(|it| it.kind == Kind::Shader)
                    .and_then(|it| self.state().get(node, component, it));
                self.inspect_shader_params(
                    ui,
                    node,
                    (component, at),
                    shader.unwrap_or_default(),
                    &value,
                );
                continue;
            }
            let is_set = self.is_set(node, &key);
            if !(shows_all || at < USUAL_FIELDS || is_set || field.kind == Kind::Shader) {
                continue;
            }
            let outcome =
                widgets::row(ui, (&field.name, field.about), is_set, |ui, label| match value {
                    Value::Vector(angles) if key == "angles" => {
                        let mut degrees = angles.map(f64::to_degrees);
                        widgets::vector(ui, label, &mut degrees, 0.5)
                            .then(|| Value::Vector(degrees.map(f64::to_radians)))
                    }
                    _ => widgets::field(ui, label, field, &value, &self.files),
                });
            outcome
                .into_iter()
                .for_each(|outcome| self.apply_to_selection((component, at), &value, outcome));
        }
        if !shows_all && ui.link("All fields").clicked() {
            self.inspector.shows_all.push(component);
        }
    }

    /// Of a vector, just the part that has changed goes to the others.
    fn apply_to_selection(&mut self, key: Key, old: &Value, outcome: Outcome) {
        for node in self.selection.clone() {
            match (&outcome, old, self.state().get(node, key.0, key.1)) {
                (_, _, None) => {}
                (Outcome::Revert, ..) => self.write(node, &self.key_name(key), None),
                (
                    Outcome::Set(Value::Vector(new)),
                    Value::Vector(old),
                    Some(Value::Vector(own)),
                ) => {
                    let has_changed = (*new - *old).abs().cmpgt(glam::DVec3::splat(1e-9));
                    self.set_field(
                        node,
                        key,
                        Value::Vector(glam::DVec3::select(has_changed, *new, own)),
                    );
                }
                (Outcome::Set(value), ..) => self.set_field(node, key, value.clone()),
            }
        }
    }

    fn written_text(&self, node: NodeId, key: &str) -> Option<String> {
        self.written(node, key)?.as_str().map(String::from)
    }

    fn inspect_shown(&mut self, ui: &mut Ui, node: NodeId) {
        let own = SHOWN.map(|key| self.written_text(node, key));
        for (key, text) in SHOWN.into_iter().zip(&own) {
            let mut chosen = None;
            let about =
                if key == "level" { "A model whose nodes become this one's children" } else { "" };
            widgets::row(
                ui,
                (if key == "scene" { "prefab" } else { key }, about),
                false,
                |ui, label| {
                    chosen = match key {
                        "shape" => widgets::choice(
                            ui,
                            label,
                            text.as_deref().unwrap_or(SHAPES[0]),
                            SHAPES.into_iter(),
                        )
                        .map(|it| Some(it).filter(|it| it != SHAPES[0])),
                        _ => widgets::file(
                            ui,
                            label,
                            text.as_deref(),
                            &self.files,
                            (key != "scene").then_some(FileKind::Model),
                        )
                        .map(|it| it.as_ref().map(GamePath::to_string)),
                    };
                    None
                },
            );
            for (node, file) in chosen
                .iter()
                .flat_map(|file| self.selection.clone().into_iter().map(move |node| (node, file)))
                .collect::<Vec<_>>()
            {
                let others = SHOWN
                    .into_iter()
                    .filter(|other| *other == key || file.is_some() && self.is_set(node, other));
                Vec::from_iter(others).into_iter().for_each(|other| self.take_away(node, other));
                file.iter().for_each(|file| self.write(node, key, Some(file[..].into())));
            }
        }
        if let Some(Ok(prefab)) = own[3].as_ref().map(|it| it.parse())
            && ui.link("Open the prefab").clicked()
        {
            self.ask_to_leave(Some(prefab));
        }
        if self.state().tree[node].component::<floptle_player::sim::components::Lens>().is_some() {
            let is_on = Value::Bool(self.written(node, "camera").is_some_and(|it| it == true));
            let field =
                floptle_player::sim::Field::new::<bool>("camera", "The game's camera starts here");
            if let Some(Outcome::Set(value)) =
                widgets::row(ui, (&field.name, field.about), false, |ui, label| {
                    widgets::field(ui, label, &field, &is_on, &[])
                })
            {
                self.write(node, "camera", Some(crate::values::to_json(&value)));
            }
        }
    }
}
