//! The brush in the viewport, and its tools.

use egui::{DragValue, Pos2, Response, Stroke, Ui};
use glam::{DVec3, DVec4};

use crate::brushes::{self, Stroke as BrushStroke};
use crate::editor::{ACCENT, DIM, Editor};
use crate::panels::markers::Pen;
use crate::values;

impl Editor {
    pub(super) fn brush_tools(&mut self, ui: &mut Ui) {
        let node = self.selection.last().copied();
        let (strokes, brushes) = (
            node.map_or(&[][..], |it| brushes::strokes(self.stage.runtime.state(), it)),
            &mut self.viewport.brushes,
        );
        let Some(first) = strokes.first() else {
            let shape =
                node.filter(|&it| self.written(it, "shape").is_some_and(|it| it.is_string()));
            if shape.is_none() {
                ui.colored_label(DIM, "Select a terrain, a scatter, a mesh or a shape.");
            } else if let Some(node) =
                shape.filter(|_| ui.button("Make It a Mesh to Paint").clicked())
            {
                let (fields, id) = (
                    brushes::paintable(self.state(), node),
                    self.stage.id_of(node).unwrap_or_default(),
                );
                self.write_as("Make a mesh", &id, "shape", None);
                fields.into_iter().flatten().for_each(|(key, value)| {
                    self.write_as(
                        "Make a mesh",
                        &id,
                        &format!("mesh.{key}"),
                        Some(values::to_json(&value)),
                    )
                });
            }
            return;
        };
        if strokes.iter().all(|it| it.0 != brushes.stroke) {
            brushes.stroke = first.0;
        }
        strokes.iter().for_each(|&(stroke, name)| {
            _ = ui
                .selectable_value(&mut brushes.stroke, stroke, name)
                .on_hover_text("With Shift it lowers or rubs out")
        });
        ui.add(
            DragValue::new(&mut brushes.radius).range(0.05..=200.0).speed(0.05).prefix("Radius "),
        );
        ui.add(
            DragValue::new(&mut brushes.strength).range(0.01..=1.0).speed(0.01).prefix("Strength "),
        );
        let [r, g, b, _] = values::bytes_of(brushes.color);
        let mut color = [r, g, b];
        if brushes.stroke == BrushStroke::Tint && ui.color_edit_button_srgb(&mut color).changed() {
            brushes.color = DVec4::from((DVec3::from(color.map(f64::from)) / 255.0, 1.0));
        }
    }

    /// A stroke changes the stage as it goes, and the document as it ends.
    pub(super) fn brush(&mut self, ui: &Ui, response: &Response, pen: &Pen, pointer: Option<Pos2>) {
        let Some(node) = self
            .selection
            .last()
            .copied()
            .filter(|&it| !brushes::strokes(self.state(), it).is_empty())
        else {
            return;
        };
        let (modifiers, seconds, is_down) = ui.input(|it| {
            (it.modifiers, f64::from(it.stable_dt.min(0.05)), it.pointer.primary_down())
        });
        let is_down = is_down && response.is_pointer_button_down_on() && !modifiers.alt;
        if let Some(center) =
            pointer.and_then(|it| self.viewport.brushes.aim(self.state(), node, pen.view.ray(it)))
        {
            let terrain = self.state().terrain(node).ok();
            let on_ground = |point: DVec3| {
                terrain
                    .as_ref()
                    .and_then(|it| it.surface_at(point))
                    .map_or(point, |ground| point.with_y(ground.0))
            };
            pen.path(
                &Vec::from_iter(
                    Pen::ring(center, DVec3::Y, self.viewport.brushes.radius)
                        .into_iter()
                        .map(on_ground),
                ),
                Stroke::new(2.0, ACCENT),
            );
            if is_down {
                let dabbed = self.viewport.brushes.dab(
                    self.stage.runtime.state_mut(),
                    node,
                    (center, seconds),
                    modifiers.shift,
                );
                self.attempt(dabbed);
                self.revision += 1;
                ui.ctx().request_repaint();
            }
        }
        if !is_down && self.viewport.brushes.began.take().is_some() {
            let ((component, fields), id) =
                (self.viewport.brushes.fields(), self.stage.id_of(node).unwrap_or_default());
            for field in fields {
                let value = self.state().get_named(node, component, field).ok();
                self.write_as(
                    "Brush",
                    &id,
                    &format!("{component}.{field}"),
                    value.as_ref().map(values::to_json),
                );
            }
        }
    }
}
