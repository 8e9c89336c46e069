//! A widget for each kind of field.

use std::ops::RangeInclusive;

use egui::{
    Align, Color32, ComboBox, DragValue, Id, Label, Layout, Response, RichText, TextEdit, Ui, vec2,
};
use floptle_fs::GamePath;
use floptle_player::sim::{Field, Kind, Value};
use floptle_player::{FileKind, SceneFile};
use glam::{DQuat, DVec3, DVec4};

use crate::editor::{ACCENT, DIM};
use crate::gizmo::AXIS_COLORS;
use crate::values;

const LABEL_WIDTH: f32 = 98.0;
/// A longer list is only counted.
const LONGEST_LIST: usize = 12;

pub(super) enum Outcome {
    Set(Value),
    /// Back to what it would be if this scene said nothing.
    Revert,
}

/// `slopeLimit` as `Slope limit`.
pub(super) fn titled(name: &str) -> String {
    let letter = |(at, letter): (usize, char)| match at {
        0 => letter.to_uppercase().to_string(),
        _ if letter.is_uppercase() => format!(" {}", letter.to_lowercase()),
        _ => letter.to_string().replace('_', " "),
    };
    name.chars().enumerate().map(letter).collect()
}

/// A label, what `editor` shows, and a way back if the scene sets it.
pub(super) fn row(
    ui: &mut Ui,
    (name, about): (&str, &str),
    is_set: bool,
    editor: impl FnOnce(&mut Ui, Id) -> Option<Value>,
) -> Option<Outcome> {
    let contents = |ui: &mut Ui| {
        let text = RichText::new(titled(name)).color(if is_set {
            ui.visuals().strong_text_color()
        } else {
            DIM
        });
        let label = ui.allocate_ui_with_layout(
            vec2(LABEL_WIDTH, 21.0),
            Layout::left_to_right(Align::Center),
            |ui| {
                ui.set_min_width(LABEL_WIDTH);
                ui.add(Label::new(text).truncate())
            },
        );
        let label = if about.is_empty() { label.inner } else { label.inner.on_hover_text(about) };
        let width = ui.available_width() - 22.0;
        let value = ui.allocate_ui_with_layout(
            vec2(width, 21.0),
            Layout::left_to_right(Align::Min),
            |ui| {
                ui.set_width(width);
                ui.spacing_mut().item_spacing.x = 3.0;
                editor(ui, label.id)
            },
        );
        let revert = is_set.then(|| {
            ui.add(egui::Button::new(RichText::new("⟲").color(ACCENT)).frame(false))
                .on_hover_text("Revert")
        });
        revert
            .inspect(|it| {
                it.widget_info(|| {
                    egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Revert {name}"))
                })
            })
            .filter(Response::clicked)
            .map(|_| Outcome::Revert)
            .or(value.inner.map(Outcome::Set))
    };
    ui.push_id(name, |ui| ui.horizontal_top(contents).inner).inner
}

/// Gives the new value if it has been changed.
pub(super) fn field(
    ui: &mut Ui,
    label: Id,
    field: &Field,
    value: &Value,
    files: &[GamePath],
) -> Option<Value> {
    let has_own_none = matches!(
        field.kind,
        Kind::Picture | Kind::Shader | Kind::Model | Kind::Buffer | Kind::Heights
    );
    if field.is_optional && !has_own_none {
        let mut is_on = *value != Value::Nil;
        if field.kind == Kind::Bool && !is_on {
            return editor(ui, label, (field.kind, &field.range), &Value::Bool(false), files);
        } else if field.kind != Kind::Bool
            && ui.checkbox(&mut is_on, "").labelled_by(label).changed()
        {
            return Some(if is_on { usual(field.kind, &field.range) } else { Value::Nil });
        } else if !is_on {
            ui.horizontal(|ui| ui.colored_label(DIM, "Not set"));
            return None;
        }
    }
    editor(ui, label, (field.kind, &field.range), value, files)
}

/// What a field starts as when it is set, or a new item of a list.
fn usual(kind: Kind, range: &RangeInclusive<f64>) -> Value {
    match kind {
        Kind::Bool => Value::Bool(true),
        Kind::Number | Kind::Whole => Value::Number(1.0_f64.clamp(*range.start(), *range.end())),
        Kind::Vector => Value::Vector(DVec3::ONE),
        Kind::Rgb | Kind::Rgba => Value::Color(DVec4::ONE),
        Kind::Rotation => Value::Rotation(DQuat::IDENTITY),
        Kind::Choice(names) => names[0].into(),
        Kind::List(_) => Value::List(Vec::new()),
        Kind::OneOrMore(item) => Value::List(vec![usual(*item, range)]),
        _ => "".into(),
    }
}

fn editor(
    ui: &mut Ui,
    label: Id,
    (kind, range): (Kind, &RangeInclusive<f64>),
    value: &Value,
    files: &[GamePath],
) -> Option<Value> {
    let (mut value, size) = (value.clone(), vec2(ui.available_width(), 21.0));
    let has_changed = match (kind, &mut value) {
        (_, Value::Bool(flag)) => ui.checkbox(flag, "").labelled_by(label).changed(),
        (_, Value::Number(number)) => {
            let speed = if range.end() - range.start() <= 10.0 {
                0.005
            } else {
                (number.abs() * 0.01).max(0.01)
            };
            let drag = DragValue::new(number)
                .range(range.clone())
                .clamp_existing_to_range(false)
                .update_while_editing(false);
            let drag = if kind == Kind::Whole {
                drag.speed(0.1).fixed_decimals(0)
            } else {
                drag.speed(speed).custom_formatter(|it, _| short(it))
            };
            let has_changed = ui.add_sized(size, drag).labelled_by(label).changed();
            *number = if kind == Kind::Whole { number.round() } else { *number };
            has_changed
        }
        (_, Value::Vector(own)) => vector(ui, label, own, 0.02),
        (_, Value::Color(color)) => {
            let mut bytes = values::bytes_of(*color);
            ui.spacing_mut().interact_size = size;
            let button = match bytes.first_chunk_mut().filter(|_| kind == Kind::Rgb) {
                Some(rgb) => ui.color_edit_button_srgb(rgb),
                None => ui.color_edit_button_srgba_unmultiplied(&mut bytes),
            };
            *color = DVec4::from(bytes.map(f64::from)) / 255.0;
            button.labelled_by(label).changed()
        }
        (Kind::Choice(names), Value::Text(own)) => {
            return choice(ui, label, own, names.iter().copied()).map(|name| name[..].into());
        }
        (Kind::Picture | Kind::Shader | Kind::Model, own) => {
            let wanted = match kind {
                Kind::Picture => FileKind::Picture,
                Kind::Shader => FileKind::Shader,
                _ => FileKind::Model,
            };
            let chosen = file(ui, label, values::to_json(own).as_str(), files, Some(wanted))?;
            return Some(chosen.map_or(Value::Nil, Value::File));
        }
        (_, Value::Text(own)) => return text(ui, label, own).map(|it| it[..].into()),
        (Kind::List(item) | Kind::OneOrMore(item), Value::List(items))
            if items.len() <= LONGEST_LIST =>
        {
            let least = usize::from(matches!(kind, Kind::OneOrMore(_)));
            ui.vertical(|ui| list(ui, label, (*item, range), (items, least), files)).inner
        }
        (_, other) => {
            let summary = match other {
                Value::List(items) => format!("{} items", items.len()),
                Value::Nil => "None".into(),
                Value::Buffer(_) => "Use the brush".into(),
                other => values::to_json(other).to_string(),
            };
            ui.colored_label(DIM, summary);
            false
        }
    };
    has_changed.then_some(value)
}

fn short(number: f64) -> String {
    ((number * 1e3).round() / 1e3 + 0.0).to_string()
}

pub(super) fn vector(ui: &mut Ui, label: Id, vector: &mut DVec3, speed: f64) -> bool {
    let size = vec2((ui.available_width() - 6.0) / 3.0, 21.0);
    let axis = |at: usize| {
        let drag = DragValue::new(&mut vector[at])
            .speed(speed)
            .update_while_editing(false)
            .custom_formatter(|it, _| short(it));
        let response = ui.add_sized(size, drag).labelled_by(label);
        ui.painter().rect_filled(
            response.rect.with_max_x(response.rect.left() + 2.5),
            1.0,
            AXIS_COLORS[at],
        );
        response.changed()
    };
    [0, 1, 2].map(axis).contains(&true)
}

/// Gives the text once it has been entered.
pub(super) fn text(ui: &mut Ui, label: Id, own: &str) -> Option<String> {
    let id = ui.next_auto_id().with("typed");
    let mut typed = ui.data(|it| it.get_temp::<String>(id)).unwrap_or_else(|| own.into());
    let response =
        ui.add(TextEdit::singleline(&mut typed).desired_width(f32::INFINITY)).labelled_by(label);
    match response.has_focus() {
        true => ui.data_mut(|it| _ = it.insert_temp(id, typed.clone())),
        false => ui.data_mut(|it| it.remove::<String>(id)),
    }
    (response.lost_focus() && typed != own).then_some(typed)
}

fn combo(ui: &Ui, own: RichText) -> ComboBox<'static> {
    ComboBox::from_id_salt(ui.next_auto_id())
        .selected_text(own)
        .width(ui.available_width())
        .height(400.0)
        .truncate()
}

pub(super) fn choice<'a>(
    ui: &mut Ui,
    label: Id,
    own: &str,
    names: impl Iterator<Item = &'a str>,
) -> Option<String> {
    let listing = |ui: &mut Ui| {
        names.filter(|name| ui.selectable_label(*name == own, *name).clicked()).last()
    };
    let shown = combo(ui, own.into()).show_ui(ui, listing);
    shown.response.labelled_by(label);
    shown.inner.flatten().map(String::from)
}

/// Gives the file that has been chosen or dropped here, or `Some(None)` for none. With no `kind` it is a scene.
pub(super) fn file(
    ui: &mut Ui,
    label: Id,
    own: Option<&str>,
    files: &[GamePath],
    kind: Option<FileKind>,
) -> Option<Option<GamePath>> {
    let suits =
        |path: &GamePath| kind.map_or(SceneFile::is_at(path), |kind| FileKind::of(path) == kind);
    let shown =
        combo(ui, own.map_or(RichText::new("None").color(DIM), RichText::new)).show_ui(ui, |ui| {
            let all = [None].into_iter().chain(files.iter().filter(|it| suits(it)).map(Some));
            all.filter(|path| {
                ui.selectable_label(
                    path.map(GamePath::as_str) == own,
                    path.map_or("None", GamePath::as_str),
                )
                .clicked()
            })
            .last()
        });
    let response = shown.response.labelled_by(label);
    if response.dnd_hover_payload::<GamePath>().is_some_and(|path| suits(&path)) {
        ui.painter().rect_filled(response.rect, 3.0, Color32::from_white_alpha(24));
        return response.dnd_release_payload::<GamePath>().map(|path| Some((*path).clone()));
    }
    shown.inner.flatten().map(Option::<&GamePath>::cloned)
}

fn list(
    ui: &mut Ui,
    label: Id,
    item: (Kind, &RangeInclusive<f64>),
    (items, least): (&mut Vec<Value>, usize),
    files: &[GamePath],
) -> bool {
    let (before, count) = (items.clone(), items.len());
    items.retain_mut(|value| {
        let shown = ui.horizontal(|ui| {
            let stays =
                !ui.add_enabled(count > least, egui::Button::new("×").frame(false)).clicked();
            editor(ui, label, item, value, files).into_iter().for_each(|new| *value = new);
            stays && *value != Value::Nil
        });
        shown.inner
    });
    match item.0 {
        Kind::Picture => items.extend(
            file(ui, label, None, files, Some(FileKind::Picture)).flatten().map(Value::File),
        ),
        Kind::Text => items.extend(text(ui, label, "").map(|it| it[..].into())),
        _ if ui.small_button("Add").clicked() => {
            items.push(items.last().cloned().unwrap_or_else(|| usual(item.0, item.1)))
        }
        _ => {}
    }
    *items != before
}
