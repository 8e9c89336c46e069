//! The picture of the world, and what the pointer does in it.

mod brushing;
mod selecting;

use egui::{
    Align2, Color32, DragValue, FontId, Pos2, Rect, Response, Sense, Stroke, TextureId, Ui, pos2,
    vec2,
};
use floptle_fs::GamePath;
use floptle_luau::Data;
use floptle_player::FileKind;
use floptle_player::render::Camera;
use floptle_player::sim::NodeId;
use glam::DVec3;

use super::markers::{self, Pen};
use crate::brushes::Brushes;
use crate::camera::{FreeCamera, View};
use crate::editor::{ACCENT, Command, Editor};
use crate::gizmo::{self, AXIS_COLORS, Drag, Mode};
use crate::picking::{self, Extent};

pub(crate) struct Viewport {
    pub(crate) camera: FreeCamera,
    pub(crate) pixels: [u32; 2],
    pub(crate) mode: Mode,
    pub(crate) snaps: bool,
    step: f64,
    pub(crate) is_brushing: bool,
    brushes: Brushes,
    pub(crate) shows_grid: bool,
    pub(crate) shows_colliders: bool,
    shows_icons: bool,
    pub(crate) has_navmesh: bool,
    /// Whether to stand back and show all of the scene, once it has loaded.
    pub(crate) frames_all: bool,
    pub(crate) drag: Option<Drag>,
    /// The game's camera, as it was last drawn.
    pub(crate) game_camera: Camera,
    rect: Rect,
    /// The nodes with icons, as of a structure.
    marked: (Option<u64>, Vec<NodeId>),
    /// The room that each selected node takes, as of a revision.
    outlined: (u64, Vec<(NodeId, Option<Extent>)>),
}

impl Default for Viewport {
    fn default() -> Self {
        Self {
            camera: FreeCamera::default(),
            pixels: [1280, 720],
            mode: Mode::Move,
            snaps: false,
            step: 0.5,
            is_brushing: false,
            brushes: Brushes::default(),
            shows_grid: true,
            shows_colliders: false,
            shows_icons: true,
            has_navmesh: false,
            frames_all: false,
            drag: None,
            game_camera: Camera::default(),
            rect: Rect::ZERO,
            marked: Default::default(),
            outlined: Default::default(),
        }
    }
}

impl Viewport {
    pub(crate) const TEXTURE: TextureId = TextureId::User(0);
}

impl Editor {
    /// Whether the viewport looks through the editor's camera.
    pub(crate) fn is_free(&self) -> bool {
        self.play.as_ref().is_none_or(|play| play.is_free)
    }

    fn view(&self) -> View {
        View::new(
            &if self.is_free() { self.viewport.camera.lens() } else { self.viewport.game_camera },
            self.viewport.rect,
        )
    }

    /// Where a point of the world is on the screen, unless it is behind the camera.
    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        self.view().project(point)
    }

    /// Has the editor's camera look from one point at another.
    pub fn look(&mut self, from: DVec3, at: DVec3) {
        let way = (from - at).normalize_or(DVec3::Z);
        self.viewport.camera = FreeCamera {
            focus: at,
            yaw: way.x.atan2(way.z),
            pitch: -way.y.asin(),
            distance: from.distance(at),
        };
        self.viewport.frames_all = false;
    }

    pub(crate) fn viewport(&mut self, ui: &mut Ui) {
        let bar = egui::Frame::NONE
            .fill(ui.visuals().panel_fill)
            .inner_margin(egui::Margin::symmetric(6, 4));
        egui::Panel::top("tools")
            .frame(bar)
            .show(ui, |ui| _ = ui.horizontal_wrapped(|ui| self.tools(ui)));
        let (rect, response) =
            ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Viewport"));
        let pixels = <[f32; 2]>::from(rect.size() * ui.pixels_per_point())
            .map(|side| (side.round() as u32).clamp(1, 8192));
        (self.viewport.rect, self.viewport.pixels) = (rect, pixels);
        ui.painter().image(
            Viewport::TEXTURE,
            rect,
            Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)),
            Color32::WHITE,
        );

        if self.play.is_none()
            && !self.stage.is_loading()
            && std::mem::take(&mut self.viewport.frames_all)
        {
            let extent = picking::extent(self.state(), &[self.state().root()])
                .filter(|it| it.radius() > 2.0);
            extent.into_iter().for_each(|extent| {
                self.viewport.camera.frame(Extent {
                    min: extent.min.lerp(extent.max, 0.12),
                    max: extent.max.lerp(extent.min, 0.12),
                })
            });
        }
        self.play.iter_mut().for_each(|play| play.hear(ui, &response, pixels));
        if self.is_free() {
            self.viewport.camera.steer(ui, &response);
        }
        if !self.play.as_ref().is_some_and(|play| play.has_input()) {
            self.work_in_viewport(ui, &response);
        }
    }

    fn tools(&mut self, ui: &mut Ui) {
        for mode in [Mode::Move, Mode::Turn, Mode::Scale] {
            self.tool_button(
                ui,
                Command::Tool(mode),
                Command::Tool(mode).name(),
                self.viewport.mode == mode && !self.viewport.is_brushing,
            );
        }
        self.tool_button(ui, Command::Brush, "Brush", self.viewport.is_brushing);
        ui.separator();
        if self.viewport.is_brushing {
            return self.brush_tools(ui);
        }
        self.tool_button(ui, Command::Snap, "Snap", self.viewport.snaps);
        ui.add(
            DragValue::new(&mut self.viewport.step).range(0.01..=100.0).speed(0.01).suffix(" m"),
        );
        ui.separator();
        ui.menu_button("View", |ui| {
            ui.checkbox(&mut self.viewport.shows_grid, "Grid");
            ui.checkbox(&mut self.viewport.shows_icons, "Lights and cameras");
            ui.checkbox(&mut self.viewport.shows_colliders, "Colliders and navmesh");
            let button = egui::Button::new(if self.viewport.has_navmesh {
                "Build the Navmesh Again"
            } else {
                "Build the Navmesh"
            });
            if ui
                .add_enabled(self.play.is_none(), button)
                .on_hover_text("To look at, as nav.build() would make it")
                .clicked()
            {
                self.stage.runtime.call("nav", "build", Data::Nil);
                self.document.touch(floptle_player::Section::GRAPHICS);
                (self.viewport.has_navmesh, self.viewport.shows_colliders) = (true, true);
            }
        });
        if let Some(play) = &mut self.play
            && ui
                .toggle_value(&mut play.is_free, "Free Camera")
                .on_hover_text("Leave the player's camera")
                .clicked()
        {
            let eye = play.session.runtime.state().eye();
            self.viewport.camera = if play.is_free {
                FreeCamera::at(eye.pos, eye.rotation)
            } else {
                self.viewport.camera
            };
            play.input.push(floptle_player::Event::FocusLost);
        }
    }

    fn work_in_viewport(&mut self, ui: &Ui, response: &Response) {
        let (view, painter) = (self.view(), ui.painter_at(response.rect));
        let pen = Pen { painter: &painter, view: &view };
        if self.viewport.marked.0.replace(self.structure) != Some(self.structure) {
            let camera = self.play.is_none().then(|| self.state().camera());
            self.viewport.marked.1 = markers::marked(self.state())
                .into_iter()
                .filter(|&it| Some(it) != camera)
                .collect();
        }
        let icons = if self.viewport.shows_icons {
            markers::in_sight(self.state(), &self.viewport.marked.1, &view)
        } else {
            Vec::new()
        };
        pen.icons(self.state(), &icons);
        self.outline_selection(&pen);
        if let Some([old, new]) = self.session().and_then(|session| session.paths()) {
            for (at, (path, name, color)) in (0_u8..).zip([
                (old, "Before the change", Color32::from_gray(235)),
                (new, "After it", Color32::from_rgb(90, 235, 140)),
            ]) {
                pen.trail(path, color);
                let place = Rect::from_min_size(
                    view.rect.left_top() + vec2(10.0, 10.0 + f32::from(at) * 24.0),
                    vec2(128.0, 22.0),
                );
                painter.rect_filled(place, 4.0, Color32::from_black_alpha(150));
                painter.text(
                    place.center(),
                    Align2::CENTER_CENTER,
                    name,
                    FontId::proportional(13.5),
                    color,
                );
            }
        }
        compass(&pen);

        let pointer = response.interact_pointer_pos().or(response.hover_pos());
        if self.viewport.is_brushing {
            self.brush(ui, response, &pen, pointer);
        } else if !self.drag_gizmo(ui, response, &pen, pointer) {
            self.select_in_viewport(ui, response, &pen, &icons);
        }
        if let Some((path, pointer)) =
            response.dnd_hover_payload::<GamePath>().zip(ui.input(|it| it.pointer.latest_pos()))
        {
            let at = gizmo::surface(self.state(), view.ray(pointer), |_| true)
                .unwrap_or(self.viewport.camera.focus);
            let at = if self.viewport.snaps {
                ((at / self.viewport.step).round() * self.viewport.step).with_y(at.y)
            } else {
                at
            };
            pen.path(&Pen::ring(at, DVec3::Y, view.spread_at(at) * 24.0), Stroke::new(2.0, ACCENT));
            if response.dnd_release_payload::<GamePath>().is_some() {
                let dresses = matches!(
                    FileKind::of(&path),
                    FileKind::Script | FileKind::Picture | FileKind::Shader
                );
                let hit = picking::cast(self.state(), view.ray(pointer), |_| dresses);
                self.add_file(&path, hit.map(|hit| hit.0), Some(at));
            }
        }
    }
}

/// The world's axes, in a corner.
fn compass(pen: &Pen) {
    let middle = pen.view.rect.right_top() + vec2(-46.0, 46.0);
    let mut axes = [0, 1, 2].map(|at| (at, pen.view.rotation.inverse() * DVec3::AXES[at]));
    axes.sort_by(|a, b| a.1.z.total_cmp(&b.1.z));
    for (at, way) in axes {
        let tip = middle + vec2(way.x as f32, -way.y as f32) * 28.0;
        pen.painter.line_segment([middle, tip], Stroke::new(2.0, AXIS_COLORS[at]));
        pen.painter.circle_filled(tip, 8.0, AXIS_COLORS[at]);
        pen.painter.text(
            tip,
            Align2::CENTER_CENTER,
            ["X", "Y", "Z"][at],
            FontId::proportional(11.0),
            Color32::BLACK,
        );
    }
}
