//! The nodes, as a tree of which only the rows in sight are laid out.

use std::collections::HashSet;

use egui::{
    Align2, Rect, Role, ScrollArea, Sense, Stroke, StrokeKind, TextEdit, TextStyle, Ui, WidgetInfo,
    vec2,
};
use floptle_fs::GamePath;
use floptle_player::sim::NodeId;

use super::markers::icon_of;
use crate::document::title_of;
use crate::editor::{ACCENT, DIM, Editor, PREFAB};

const ROW: f32 = 21.0;
const INDENT: f32 = 14.0;

#[derive(Default)]
pub(crate) struct Tree {
    pub(crate) unfolded: HashSet<NodeId>,
    /// Whether to unfold and scroll to the selection.
    pub(crate) reveals: bool,
    search: String,
    /// Each with its depth.
    rows: Vec<(NodeId, u16)>,
    /// What the rows were made from.
    listed: Option<(u64, String)>,
}

/// The selection, as it is dragged to a new parent.
struct Moving;

impl Editor {
    pub(crate) fn tree(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.add_enabled_ui(self.play.is_none(), |ui| {
                ui.menu_button("➕ Add", |ui| self.add_menu(ui, None))
            });
            ui.add(
                TextEdit::singleline(&mut self.tree.search)
                    .hint_text("Find nodes")
                    .desired_width(f32::INFINITY),
            );
        });
        let (mut area, last) =
            (ScrollArea::vertical().auto_shrink(false), self.selection.last().copied());
        let revealed = last.filter(|_| std::mem::take(&mut self.tree.reveals));
        if let Some(node) = revealed {
            let above = Vec::from_iter(self.state().tree.lineage(node).skip(1));
            self.tree.unfolded.extend(above);
            self.tree.listed = None;
        }
        self.list_rows();
        if let Some(at) = self
            .tree
            .rows
            .iter()
            .position(|row| Some(row.0) == revealed)
            .filter(|_| revealed.is_some())
        {
            area = area
                .vertical_scroll_offset((at as f32 * ROW - ui.available_height() / 2.0).max(0.0));
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        area.show_rows(ui, ROW, self.tree.rows.len(), |ui, rows| {
            for at in rows {
                self.row(ui, at);
            }
        });
    }

    fn list_rows(&mut self) {
        let wanted = self.tree.search.trim().to_lowercase();
        if self.tree.listed.as_ref().is_some_and(|it| it.0 == self.structure && it.1 == wanted) {
            return;
        }
        let (state, mut rows) = (self.state(), Vec::new());
        let mut due = Vec::from_iter(
            (self.play.is_some() && state.tree[state.camera()].parent().is_none())
                .then(|| (state.camera(), 0)),
        );
        due.push((state.root(), 0));
        while let Some((node, depth)) = due.pop() {
            if wanted.is_empty() || state.tree[node].name.to_lowercase().contains(&wanted) {
                rows.push((node, if wanted.is_empty() { depth } else { 0 }));
            }
            if !wanted.is_empty() || node == state.root() || self.tree.unfolded.contains(&node) {
                let mut children = Vec::from_iter(state.tree.children(node));
                if self.play.is_none() {
                    let rank =
                        |id: &str| self.document.rank(&title_of(id)).filter(|_| !id.contains('/'));
                    children.sort_by_cached_key(|&child| {
                        self.stage.id_of(child).and_then(|id| rank(&id))
                    });
                }
                due.extend(children.into_iter().rev().map(|child| (child, depth + 1)));
            }
        }
        (self.tree.rows, self.tree.listed) = (rows, Some((self.structure, wanted)));
    }

    pub(super) fn name_of(&self, node: NodeId) -> String {
        let state = self.state();
        match &*state.tree[node].name {
            _ if node == state.root() && self.play.is_none() => {
                self.document.path().as_str().rsplit('/').next().unwrap_or_default().into()
            }
            "" if node == state.root() => "Root".into(),
            "" => "(no name)".into(),
            name => name.into(),
        }
    }

    fn row(&mut self, ui: &mut Ui, at: usize) {
        let (node, depth) = self.tree.rows[at];
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW));
        let (state, response) =
            (self.state(), ui.interact(rect, ui.scope_id().with(node), Sense::click_and_drag()));
        let Some(own) = state.tree.get(node) else { return };
        let (name, is_selected) = (self.name_of(node), self.selection.contains(&node));
        response.widget_info(|| WidgetInfo::selected(Role::TreeItem, true, is_selected, &name));
        if is_selected || response.hovered() {
            ui.painter().rect_filled(
                rect,
                3.0,
                if is_selected {
                    ui.visuals().selection.bg_fill
                } else {
                    ui.visuals().faint_bg_color
                },
            );
        }
        let is_inner = self.runtime().origin_of(node).is_some_and(|it| it.id.contains('/'));
        let is_prefab = ["scene", "level"]
            .iter()
            .any(|key| self.written(node, key).is_some_and(|it| it.is_string()));
        let color = if is_inner || !own.is_visible {
            DIM
        } else if is_prefab {
            PREFAB
        } else {
            ui.visuals().text_color()
        };
        let (left, font) = (
            rect.left_center() + vec2(f32::from(depth) * INDENT + 6.0, 0.0),
            TextStyle::Body.resolve(ui.style()),
        );
        let (icon, tint) = if is_prefab { ("🎬", PREFAB) } else { icon_of(own) };
        ui.painter().text(left + vec2(17.0, 0.0), Align2::CENTER_CENTER, icon, font.clone(), tint);
        ui.painter().text(left + vec2(29.0, 0.0), Align2::LEFT_CENTER, name, font.clone(), color);
        if self.written(node, "script").is_some_and(|it| it.is_string()) {
            ui.painter().text(
                rect.right_center() - vec2(14.0, 0.0),
                Align2::RIGHT_CENTER,
                "📜",
                font.clone(),
                DIM,
            );
        }
        if own.first_child().is_some() && node != state.root() {
            let arrow = ui.interact(
                Rect::from_center_size(left, vec2(16.0, ROW)),
                response.id.with("arrow"),
                Sense::click(),
            );
            arrow.widget_info(|| {
                WidgetInfo::labeled(Role::Button, true, format!("Unfold {}", own.name))
            });
            let is_unfolded = self.tree.unfolded.contains(&node);
            ui.painter().text(
                left,
                Align2::CENTER_CENTER,
                if is_unfolded { "⏷" } else { "⏵" },
                font,
                DIM,
            );
            if arrow.clicked() {
                _ = if is_unfolded {
                    self.tree.unfolded.remove(&node)
                } else {
                    self.tree.unfolded.insert(node)
                };
                self.tree.listed = None;
            }
        }

        if response.clicked()
            || (response.drag_started() || response.secondary_clicked()) && !is_selected
        {
            self.click_row(at, ui.input(|it| it.modifiers));
        }
        if response.double_clicked() {
            self.perform(crate::editor::Command::Frame, ui.ctx());
        }
        if self.play.is_none() {
            self.take_drops(ui, &response, node);
        }
    }

    fn click_row(&mut self, at: usize, modifiers: egui::Modifiers) {
        let (rows, node) = (&self.tree.rows, self.tree.rows[at].0);
        let anchor =
            self.selection.first().and_then(|first| rows.iter().position(|row| row.0 == *first));
        match anchor.filter(|_| modifiers.shift) {
            Some(from) if from <= at => {
                self.selection = rows[from..=at].iter().map(|row| row.0).collect()
            }
            Some(from) => self.selection = rows[at..=from].iter().rev().map(|row| row.0).collect(),
            None => self.pick(Some(node), modifiers.command),
        }
    }

    /// Selects a node alone, or else adds it to the selection or takes it out.
    pub(super) fn pick(&mut self, node: Option<NodeId>, toggles: bool) {
        let was_selected = toggles && node.is_some_and(|it| self.selection.contains(&it));
        self.selection.retain(|&it| toggles && Some(it) != node);
        self.selection.extend(node.filter(|_| !was_selected));
        self.assets.selected = None;
    }

    fn take_drops(&mut self, ui: &Ui, response: &egui::Response, node: NodeId) {
        response.dnd_set_drag_payload(Moving);
        let (is_moving, has_file) = (
            response.dnd_hover_payload::<Moving>().is_some(),
            response.dnd_hover_payload::<GamePath>().is_some(),
        );
        if is_moving || has_file {
            ui.painter().rect_stroke(
                response.rect,
                3.0,
                Stroke::new(1.5, ACCENT),
                StrokeKind::Inside,
            );
        }
        if is_moving && response.dnd_release_payload::<Moving>().is_some() {
            self.move_selection_into(node);
        } else if let Some(path) =
            has_file.then(|| response.dnd_release_payload::<GamePath>()).flatten()
        {
            self.add_file(&path, Some(node), None);
        }
        response.context_menu(|ui| {
            ui.menu_button("Add Inside", |ui| self.add_menu(ui, Some(node)));
            ui.separator();
            self.node_menu(ui);
        });
    }
}
