//! Selects nodes in the viewport, and drags their gizmo.

use std::collections::HashSet;

use egui::{PointerButton, Pos2, Rect, Response, Stroke, StrokeKind, Ui};
use floptle_player::sim::NodeId;

use crate::editor::{ACCENT, Editor};
use crate::gizmo::Gizmo;
use crate::panels::markers::{self, Pen};
use crate::picking;

impl Editor {
    pub(super) fn outline_selection(&mut self, pen: &Pen) {
        let shown = Vec::from_iter(
            self.selection
                .iter()
                .rev()
                .take(markers::MOST)
                .copied()
                .filter(|&it| it != self.state().root()),
        );
        if self.viewport.outlined.0 != self.revision
            || !self.viewport.outlined.1.iter().map(|it| it.0).eq(shown.iter().copied())
        {
            self.viewport.outlined = (
                self.revision,
                shown.iter().map(|&it| (it, picking::extent(self.state(), &[it]))).collect(),
            );
        }
        self.viewport
            .outlined
            .1
            .iter()
            .for_each(|&(node, whole)| pen.selected(self.state(), node, whole));
    }

    /// Gives whether the gizmo has the pointer.
    pub(super) fn drag_gizmo(
        &mut self,
        ui: &Ui,
        response: &Response,
        pen: &Pen,
        pointer: Option<Pos2>,
    ) -> bool {
        let (nodes, modifiers) = (self.selected_tops(), ui.input(|it| it.modifiers));
        let Some(gizmo) = Gizmo::new(self.viewport.mode, self.state(), &nodes) else {
            return false;
        };
        let hovered = pointer.and_then(|it| gizmo.handle_at(pen.view, it));
        gizmo.paint(
            pen.painter,
            pen.view,
            self.viewport.drag.as_ref().map(|drag| drag.handle).or(hovered),
        );
        if response.drag_started_by(PointerButton::Primary) && !modifiers.alt {
            let start = ui.input(|it| it.pointer.press_origin());
            self.viewport.drag = start.and_then(|start| {
                Some(gizmo.grab(gizmo.handle_at(pen.view, start)?, start, self.state(), &nodes))
            });
        }
        let Some(drag) = self.viewport.drag.take() else { return false };
        let grid = (self.viewport.snaps != modifiers.command).then_some(self.viewport.step);
        for (node, name, value) in pointer
            .and_then(|it| drag.follow(self.state(), pen.view, it, grid))
            .into_iter()
            .flatten()
        {
            self.set_own(node, name, value);
        }
        self.viewport.drag = response.dragged().then_some(drag);
        true
    }

    /// A click takes a prefab or a level whole, and another takes its part.
    fn whole_of(&self, node: NodeId) -> NodeId {
        let is_own = |it: &NodeId| {
            self.runtime()
                .origin_of(*it)
                .is_some_and(|origin| !origin.id.contains('/') && !origin.id.is_empty())
        };
        self.state().tree.lineage(node).find(is_own).unwrap_or(node)
    }

    pub(super) fn select_in_viewport(
        &mut self,
        ui: &Ui,
        response: &Response,
        pen: &Pen,
        icons: &[(NodeId, Pos2)],
    ) {
        let (modifiers, pointer) = (ui.input(|it| it.modifiers), response.interact_pointer_pos());
        let (adds, corner) = (modifiers.shift || modifiers.command, response.id.with("corner"));
        if let Some(pointer) = pointer.filter(|_| response.clicked()) {
            let hit = markers::under(icons, pointer).or_else(|| {
                picking::cast(self.state(), pen.view.ray(pointer), |_| true).map(|hit| hit.0)
            });
            let is_entered = |whole| {
                !adds && matches!(self.selection[..], [only] if self.whole_of(only) == whole)
            };
            let node = hit
                .map(|hit| if is_entered(self.whole_of(hit)) { hit } else { self.whole_of(hit) });
            self.pick(node, adds);
            self.tree.reveals = true;
        } else if response.drag_started_by(PointerButton::Primary) && !modifiers.alt {
            ui.input(|it| it.pointer.press_origin())
                .inspect(|start| _ = ui.data_mut(|it| it.insert_temp(corner, *start)));
        }
        let Some(area) =
            ui.data(|it| it.get_temp(corner)).zip(pointer).map(|(a, b)| Rect::from_two_pos(a, b))
        else {
            return;
        };
        pen.painter.rect(
            area,
            0.0,
            ACCENT.gamma_multiply(0.15),
            Stroke::new(1.0, ACCENT),
            StrokeKind::Inside,
        );
        if response.drag_stopped() {
            ui.data_mut(|it| it.remove::<Pos2>(corner));
            let state = self.state();
            let middle = |node| {
                Some(
                    state
                        .tree
                        .world_matrix(node)
                        .transform_point3(picking::own_extent(state, node)?.center()),
                )
            };
            let inside = state.tree.iter().map(|it| it.0).filter(|&it| {
                middle(it).and_then(|it| pen.view.project(it)).is_some_and(|it| area.contains(it))
                    && picking::is_shown(state, it)
            });
            let inside = inside
                .chain(icons.iter().filter(|it| area.contains(it.1)).map(|it| it.0))
                .map(|it| self.whole_of(it));
            let mut seen = HashSet::new();
            let all = Vec::from_iter(
                self.selection
                    .iter()
                    .copied()
                    .filter(|_| adds)
                    .chain(inside)
                    .filter(|it| seen.insert(*it)),
            );
            (self.selection, self.assets.selected, self.tree.reveals) = (all, None, true);
        }
    }
}
