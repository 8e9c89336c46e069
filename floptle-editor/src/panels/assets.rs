//! The project's files, as tiles to drag into the scene.

use egui::{
    Align2, Color32, FontId, Id, Pos2, Rect, Role, ScrollArea, Sense, TextureId, Ui, WidgetInfo,
    pos2, vec2,
};
use floptle_fs::GamePath;
use floptle_player::{FileKind, Replay, SceneFile};

use super::{Dialog, Naming};
use crate::editor::{DIM, Editor};
use crate::preview::{Audition, Exhibit, Thumbnails};
use crate::{Result, error};

const TILE: egui::Vec2 = vec2(96.0, 104.0);
const WHOLE: Rect = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));

#[derive(Default)]
pub(crate) struct Assets {
    pub(super) search: String,
    pub(crate) selected: Option<GamePath>,
    pub(crate) thumbnails: Thumbnails,
    /// The selected model or scene, for the inspector.
    pub(crate) exhibit: Option<Exhibit>,
    audition: Option<Audition>,
}

impl Assets {
    pub(crate) const EXHIBIT: TextureId = TextureId::User(1);
}

/// Its place among the kinds, and its icon. `None` for a file that the editor has nothing to do with.
fn kind_of(path: &GamePath) -> Option<(u8, &'static str)> {
    Some(match FileKind::of(path) {
        _ if SceneFile::is_at(path) => (0, "🎬"),
        FileKind::Model => (1, "⬛"),
        FileKind::Picture => (2, "🖼"),
        FileKind::Sound => (3, "🔊"),
        FileKind::Script => (4, "📜"),
        FileKind::Shader => (5, "🎨"),
        FileKind::Font => (6, "🔤"),
        _ => (path.extension()? == "replay").then_some((7, "📼"))?,
    })
}

impl Editor {
    pub(super) fn assets(&mut self, ui: &mut Ui) {
        let wanted = self.assets.search.trim().to_lowercase();
        let mut files = Vec::from_iter(
            self.files
                .iter()
                .filter(|it| kind_of(it).is_some() && it.folded().contains(&wanted))
                .cloned(),
        );
        files.sort_by_cached_key(kind_of);
        let columns = (((ui.available_width() - 10.0) / (TILE.x + ui.spacing().item_spacing.x))
            as usize)
            .max(1);
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            TILE.y,
            files.len().div_ceil(columns),
            |ui, rows| {
                for row in files.chunks(columns).skip(rows.start).take(rows.len()) {
                    ui.horizontal(|ui| row.iter().for_each(|path| self.tile(ui, path)));
                }
            },
        );
    }

    fn tile(&mut self, ui: &mut Ui, path: &GamePath) {
        let (_, rect) = ui.allocate_space(TILE);
        let (response, is_selected) = (
            ui.interact(rect, Id::unique(path), Sense::click_and_drag()),
            self.assets.selected.as_ref() == Some(path),
        );
        response.widget_info(|| {
            WidgetInfo::selected(Role::Button, true, is_selected, format!("File {path}"))
        });
        if is_selected || response.hovered() {
            ui.painter().rect_filled(
                rect,
                4.0,
                if is_selected {
                    ui.visuals().selection.bg_fill
                } else {
                    ui.visuals().faint_bg_color
                },
            );
        }
        let (square, name) = (
            Rect::from_min_size(rect.min + vec2(10.0, 5.0), vec2(76.0, 76.0)),
            path.as_str().rsplit('/').next().unwrap_or_default(),
        );
        ui.painter().rect_filled(square, 4.0, ui.visuals().extreme_bg_color);
        let icon = kind_of(path).unwrap_or_default().1;
        match self.assets.thumbnails.of(ui.ctx(), &self.blank, path) {
            Some(texture) => {
                egui::Image::new((texture, square.size())).corner_radius(4).paint_at(ui, square)
            }
            None => {
                _ = ui.painter().text(
                    square.center(),
                    Align2::CENTER_CENTER,
                    icon,
                    FontId::proportional(32.0),
                    DIM,
                )
            }
        }
        let mut text = egui::text::LayoutJob::simple_singleline(
            name.into(),
            FontId::proportional(12.0),
            ui.visuals().text_color(),
        );
        text.wrap = egui::text::TextWrapping::truncate_at_width(TILE.x - 4.0);
        let text = ui.painter().layout_job(text);
        ui.painter().galley(
            pos2(rect.center().x - text.size().x / 2.0, rect.bottom() - 19.0),
            text,
            Color32::WHITE,
        );

        response.dnd_set_drag_payload(path.clone());
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
            let painter =
                ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Tooltip, response.id));
            painter.text(
                pointer + vec2(14.0, 8.0),
                Align2::LEFT_TOP,
                format!("{icon} {name}"),
                FontId::proportional(14.0),
                Color32::WHITE,
            );
        }
        if response.clicked() {
            self.assets.selected = Some(path.clone());
        }
        if response.double_clicked() {
            self.open_asset(path);
        }
        response.on_hover_text(path.as_str()).context_menu(|ui| self.asset_buttons(ui, path));
    }

    fn open_asset(&mut self, path: &GamePath) {
        match FileKind::of(path) {
            _ if SceneFile::is_at(path) => self.ask_to_leave(Some(path.clone())),
            FileKind::Model => self.add_file(path, None, Some(self.viewport.camera.focus)),
            FileKind::Sound => {
                self.assets.audition = self.attempt(Audition::new(&self.blank, path))
            }
            FileKind::Other => {
                let read = || -> Result<_> {
                    Replay::parse(
                        &std::fs::read_to_string(self.workspace.locate(path)).map_err(error)?,
                    )
                    .map_err(error)
                };
                self.attempt(read()).into_iter().for_each(|replay| self.open_replay(replay.into()));
            }
            _ => self.open_outside(path.as_str(), 1),
        }
    }

    fn asset_buttons(&mut self, ui: &mut Ui, path: &GamePath) {
        let verb = match FileKind::of(path) {
            FileKind::Model => "Place",
            FileKind::Sound => "Listen",
            _ => "Open",
        };
        if ui.button(verb).clicked() {
            self.open_asset(path);
        }
        if SceneFile::is_at(path) && ui.button("Place as a Prefab").clicked() {
            self.add_file(path, None, Some(self.viewport.camera.focus));
        }
        if FileKind::of(path) == FileKind::Model
            && self.play.is_none()
            && ui.button("Place as a Level").clicked()
        {
            self.add_node(None, None, "Level", &[("level", path.as_str().into())]);
        }
        if ui.button("Rename…").clicked() {
            self.dialog = Some(Dialog::Name(Naming::Rename(path.clone()), path.to_string(), None));
        }
    }

    pub(super) fn inspect_asset(&mut self, ui: &mut Ui, path: &GamePath) {
        ui.heading(path.as_str().rsplit('/').next().unwrap_or_default());
        let bytes = self.workspace.locate(path).metadata().map_or(0, |about| about.len());
        ui.colored_label(DIM, format!("{path}, {:.1} kB", bytes as f64 / 1e3));
        ui.horizontal_wrapped(|ui| self.asset_buttons(ui, path));
        let is_shown = FileKind::of(path) == FileKind::Model || SceneFile::is_at(path);
        if is_shown && self.assets.exhibit.as_ref().is_none_or(|it| it.path != *path) {
            self.assets.exhibit = self.attempt(Exhibit::new(self.blank.clone(), path));
            self.assets.selected.take_if(|_| self.assets.exhibit.is_none());
        }
        let size = egui::Vec2::splat(ui.available_width().min(360.0));
        let Some(exhibit) = self.assets.exhibit.as_mut().filter(|_| is_shown) else {
            self.assets
                .thumbnails
                .of(ui.ctx(), &self.blank, path)
                .inspect(|&texture| _ = ui.image((texture, size / 2.0)));
            return;
        };
        let (rect, response) = ui.allocate_exact_size(size, Sense::DRAG);
        exhibit.camera.yaw -= f64::from(response.drag_delta().x) * 0.01;
        ui.painter().image(Assets::EXHIBIT, rect, WHOLE, Color32::WHITE);
        let clip = ui
            .horizontal_wrapped(|ui| {
                exhibit
                    .clips()
                    .into_iter()
                    .filter(|clip| ui.button(format!("▶ {clip}")).clicked())
                    .last()
            })
            .inner;
        if exhibit.is_playing() {
            let ticks =
                |seconds: f64| (seconds * f64::from(floptle_player::TICKS_PER_SECOND)) as u64;
            let due = ui.input(|it| {
                ticks(it.time) - ticks((it.time - f64::from(it.stable_dt.min(0.1))).max(0.0))
            });
            (0..due).for_each(|_| drop(exhibit.runtime.frame(Default::default(), [])));
            ui.ctx().request_repaint();
        }
        if let Some(played) = clip.map(|clip| exhibit.play(&clip)) {
            self.attempt(played);
        }
    }

    pub(super) fn keep_listening(&mut self, ctx: &egui::Context) {
        self.assets.audition.take_if(|audition| {
            audition.advance(ctx.input(|it| it.stable_dt).into());
            ctx.request_repaint();
            audition.seconds_left < 0.0
                || self
                    .assets
                    .selected
                    .as_ref()
                    .is_none_or(|it| FileKind::of(it) != FileKind::Sound)
        });
    }
}
