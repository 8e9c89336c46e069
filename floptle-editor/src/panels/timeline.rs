//! Every tick that has been played, to go back to.

use egui::{Align2, Color32, FontId, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};
use floptle_player::TICKS_PER_SECOND;

use super::{Dialog, Naming};
use crate::editor::{ACCENT, BAD, Command, DIM, Editor};
use crate::log::Level;

const SECOND: u64 = TICKS_PER_SECOND as u64;

fn clock(tick: u64) -> String {
    format!("{}:{:02}", tick / SECOND / 60, tick / SECOND % 60)
}

impl Editor {
    pub(crate) fn timeline(&mut self, ui: &mut Ui) {
        let Some(play) = &self.play else { return };
        let (tick, end, is_running) = (
            play.session.goal().unwrap_or(play.session.tick()),
            play.session.end(),
            play.is_running,
        );
        ui.horizontal(|ui| {
            self.tool_button(ui, Command::StepBack, "⏮ Back", false);
            self.tool_button(
                ui,
                Command::Pause,
                if is_running { "⏸ Hold" } else { "▶ Go On" },
                false,
            );
            self.tool_button(ui, Command::StepOn, "⏭ Step", false);
            ui.monospace(format!("{}  tick {tick} of {end}", clock(tick)));
            let take_over = ui.add_enabled(tick < end, egui::Button::new("Play from Here"));
            if take_over
                .on_hover_text(
                    "Gives up the input that was recorded after this tick, and takes yours",
                )
                .clicked()
            {
                self.play.iter_mut().for_each(|play| play.take_over());
            }
            if ui
                .button("Save as a Test…")
                .on_hover_text("Writes the run up to this tick as a replay")
                .clicked()
            {
                self.play.iter_mut().for_each(|play| play.is_running = false);
                self.dialog = Some(Dialog::Name(Naming::Test, "tests/run.replay".into(), None));
            }
        });
        let Some(play) = &mut self.play else { return };
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), 34.0), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::slider(true, tick as f64, "Timeline"));
        let (span, track, painter) =
            (end.max(10 * SECOND), rect.shrink2(vec2(8.0, 0.0)), ui.painter_at(rect));
        let x_of = |tick: u64| track.left() + track.width() * (tick as f32 / span as f32);
        painter.rect_filled(rect, 4.0, ui.visuals().extreme_bg_color);
        for (until, share) in [(end, 0.18), (tick, 0.3)] {
            painter.rect_filled(
                Rect::from_x_y_ranges(
                    x_of(0)..=x_of(until),
                    rect.top() + 17.0..=rect.bottom() - 3.0,
                ),
                2.0,
                ACCENT.gamma_multiply(share),
            );
        }
        let step = [1, 5, 15, 60, 300, 1800]
            .map(|it| it * SECOND)
            .into_iter()
            .find(|&it| x_of(it) - x_of(0) > 48.0)
            .unwrap_or(span);
        for mark in (0..=span).step_by(step as usize) {
            painter.vline(x_of(mark), rect.top() + 3.0..=rect.top() + 15.0, Stroke::new(1.0, DIM));
            painter.text(
                pos2(x_of(mark) + 4.0, rect.top() + 2.0),
                Align2::LEFT_TOP,
                clock(mark),
                FontId::proportional(11.0),
                DIM,
            );
        }
        let diamond = |tick, color| {
            let middle = pos2(x_of(tick), rect.bottom() - 10.0);
            let corners = [vec2(0.0, -6.0), vec2(6.0, 0.0), vec2(0.0, 6.0), vec2(-6.0, 0.0)];
            painter.add(Shape::convex_polygon(
                corners.map(|it| middle + it).into(),
                color,
                Stroke::NONE,
            ));
            Rect::from_center_size(middle, vec2(13.0, 16.0))
        };
        play.session
            .changed_ticks()
            .for_each(|tick| _ = diamond(tick, Color32::from_rgb(90, 235, 140)));
        let mut wanted = response
            .interact_pointer_pos()
            .map(|it| ((it.x - track.left()) / track.width() * span as f32).round() as u64);
        for (at, line) in
            play.session.lines.iter().enumerate().filter(|it| it.1.level == Level::Error)
        {
            let Some(tick) = line.tick else { continue };
            let mark = ui.interact(diamond(tick, BAD), response.id.with(at), Sense::click());
            mark.widget_info(|| {
                egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Error at tick {tick}"))
            });
            wanted =
                mark.on_hover_text(&line.text).clicked().then(|| tick.saturating_sub(1)).or(wanted);
        }
        painter.vline(x_of(tick), rect.y_range(), Stroke::new(2.0, Color32::WHITE));
        if let Some(tick) = wanted {
            play.seek(tick);
            ui.ctx().request_repaint();
        }
    }
}
