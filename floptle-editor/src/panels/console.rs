//! The drawer along the bottom, and the console in it.

use egui::{Label, RichText, ScrollArea, Sense, TextEdit, Ui};

use crate::editor::{ACCENT, BAD, DIM, DOUBTFUL, Editor, Tab};
use crate::log::{Level, Line};

#[derive(Default)]
pub(crate) struct Console {
    pub(super) export: super::export::Exporting,
    search: String,
}

impl Editor {
    fn lines(&self) -> impl Iterator<Item = &Line> {
        self.log.iter().chain(self.session().into_iter().flat_map(|session| &session.lines))
    }

    /// The text of each line of the console.
    pub fn console(&self) -> Vec<&str> {
        self.lines().map(|line| &line.text[..]).collect()
    }

    pub(crate) fn drawer(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.tab, Tab::Assets, "Assets");
            let errors = self.lines().filter(|line| line.level == Level::Error).count();
            let title = if errors > 0 {
                RichText::new(format!("Console ({errors})")).color(BAD)
            } else {
                "Console".into()
            };
            ui.selectable_value(&mut self.tab, Tab::Console, title);
            ui.separator();
            let search = if self.tab == Tab::Assets {
                &mut self.assets.search
            } else {
                &mut self.console.search
            };
            ui.add(TextEdit::singleline(search).hint_text("Filter").desired_width(180.0));
            if self.tab == Tab::Console && ui.button("Clear").clicked() {
                self.log.clear();
                self.play.iter_mut().for_each(|play| play.session.lines.clear());
            }
        });
        match self.tab {
            Tab::Assets => self.assets(ui),
            Tab::Console => self.console_lines(ui),
        }
    }

    fn console_lines(&mut self, ui: &mut Ui) {
        let wanted = self.console.search.to_lowercase();
        let shown = self
            .lines()
            .filter(|line| wanted.is_empty() || line.text.to_lowercase().contains(&wanted));
        let rows =
            Vec::from_iter(shown.flat_map(|line| line.text.lines().map(move |text| (line, text))));
        let (mut opened, mut sought) = (None, None);
        ui.spacing_mut().interact_size.y = 16.0;
        ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show_rows(
            ui,
            16.0,
            rows.len(),
            |ui, range| {
                for &(line, text) in &rows[range] {
                    ui.horizontal(|ui| {
                        if let Some(tick) = line.tick {
                            let label = Label::new(
                                RichText::new(format!("{tick:>6}")).monospace().color(DIM),
                            )
                            .sense(Sense::click());
                            sought = ui
                                .add(label)
                                .on_hover_text("Go to just before this")
                                .clicked()
                                .then(|| tick.saturating_sub(1))
                                .or(sought);
                        }
                        let color =
                            [ui.visuals().text_color(), ACCENT, DOUBTFUL, BAD][line.level as usize];
                        let label = ui.add(
                            Label::new(RichText::new(text).monospace().color(color))
                                .truncate()
                                .sense(Sense::click()),
                        );
                        // A row of a stack has a place of its own.
                        let own = text
                            .rsplit_once("at ")
                            .and_then(|it| it.1.rsplit_once(':'))
                            .and_then(|(file, line)| Some((file.into(), line.parse().ok()?)));
                        if let Some(place) = line.place.clone().map(|place| own.unwrap_or(place)) {
                            opened = label
                                .on_hover_cursor(egui::CursorIcon::PointingHand)
                                .clicked()
                                .then_some(place)
                                .or(opened.take());
                        }
                    });
                }
            },
        );
        opened.into_iter().for_each(|(file, line)| self.open_outside(&file, line));
        self.play.iter_mut().zip(sought).for_each(|(play, tick)| play.seek(tick));
    }
}
