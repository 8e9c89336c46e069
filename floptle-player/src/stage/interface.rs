//! Paints the game's interface, the loading screen, and what a host shows over both.

use floptle_render::{Align, BoxStyle, Color, Line, Rect, TextStyle, Ui};
use glam::Vec2;

use super::Stage;
use super::library::Library;
use crate::assets::Assets;
use crate::input::pixels_per_unit;
use crate::ui::{LINE_HEIGHT, Paint, Text};
use crate::world::World;

/// What a host shows over the game, for the person who is making it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Overlay {
    /// Shown at the bottom.
    pub errors: String,
    /// Shown at the top right.
    pub statistics: String,
    /// Draws the edges of every collider.
    pub shows_colliders: bool,
    /// Leaves out the interface, and the text here.
    pub hides_interface: bool,
}

/// What the scene's interface was last made from. Most frames change none of it.
#[derive(Default)]
pub(super) struct Painted {
    paints: Vec<Paint>,
    around: Option<([u32; 2], Option<f32>, Overlay)>,
}

impl Painted {
    pub(super) fn forget(&mut self) {
        self.around = None;
    }
}

impl Stage {
    pub(crate) fn paint(
        &mut self,
        world: &World,
        size: [u32; 2],
        loading: Option<f32>,
        overlay: &Overlay,
    ) {
        if overlay.shows_colliders {
            let colors = [Color::linear(0.1, 1.0, 0.2), Color::linear(1.0, 0.7, 0.0)];
            world.state.collider_edges(&mut |[from, to], is_trigger| {
                self.scene.lines.push(Line::new(from, to, colors[usize::from(is_trigger)]))
            });
            // In the order of `NavLine`.
            let colors = [[0.0, 0.5, 1.0], [1.0, 0.1, 0.6], [1.0, 1.0, 0.0], [1.0, 1.0, 1.0]];
            world.state.nav_lines(&mut |[from, to], kind| {
                let [r, g, b] = colors[kind as usize];
                self.scene.lines.push(Line::new(from, to, Color::linear(r, g, b)));
            });
        }
        let Painted { paints, around } = &mut self.painted;
        let is_same =
            around.as_ref().is_some_and(|old| (old.0, old.1, &old.2) == (size, loading, overlay));
        if is_same && *paints == world.ui.paints {
            return;
        }
        self.stillness.is_stirred = true;
        paints.clone_from(&world.ui.paints);
        *around = Some((size, loading, overlay.clone()));

        let ui = &mut self.scene.ui;
        ui.clear();
        ui.scale = pixels_per_unit(size);
        let screen = Vec2::from(size.map(|side| side as f32)) / ui.scale;
        match loading {
            _ if overlay.hides_interface => return,
            Some(progress) => loading_screen(ui, screen, &self.title, progress),
            None => paints
                .iter()
                .for_each(|paint| paint_one(ui, paint, &mut self.objects.library, &world.assets)),
        }
        note(ui, screen, &overlay.errors, Vec2::Y, Color::srgb(1.0, 0.55, 0.5));
        note(ui, screen, &overlay.statistics, Vec2::X, Color::WHITE);
    }
}

fn paint_one(ui: &mut Ui, paint: &Paint, library: &mut Library, assets: &Assets) {
    match paint {
        Paint::Box { rect, style, picture: None } => ui.rect(*rect, style),
        Paint::Box { rect, style, picture: Some(path) } => {
            library.image(path, assets).into_iter().for_each(|image| ui.show(*rect, image, style));
        }
        &Paint::Text(Text { at, ref text, size, color, align, wrap, ref fonts }) => {
            let fonts = &assets.fonts(fonts);
            ui.text(
                at,
                text,
                &TextStyle {
                    fonts,
                    size,
                    line_height: LINE_HEIGHT,
                    color,
                    align,
                    wrap,
                    ..Default::default()
                },
            );
        }
        Paint::Clip(rect) => ui.push_clip(*rect),
        Paint::Unclip => ui.pop_clip(),
    }
}

fn filled(fill: Color, radius: f32) -> BoxStyle {
    BoxStyle { fill, radius, ..BoxStyle::default() }
}

/// As the page's own.
fn loading_screen(ui: &mut Ui, screen: Vec2, title: &str, progress: f32) {
    let Vec2 { x, y } = screen / 2.0;
    ui.rect(
        Rect { min: Vec2::splat(-1.0), max: screen + 1.0 },
        &filled(Color::srgb(0.08, 0.086, 0.11), 0.0),
    );
    ui.text(
        Vec2::new(x, y - 64.0),
        title,
        &TextStyle { size: 36.0, align: Align::Center, ..TextStyle::default() },
    );
    ui.rect(Rect::new(x - 180.0, y + 8.0, 360.0, 8.0), &filled(Color::srgb(0.25, 0.27, 0.33), 4.0));
    ui.rect(
        Rect::new(x - 180.0, y + 8.0, 360.0 * progress, 8.0),
        &filled(Color::srgb(0.48, 0.64, 1.0), 4.0),
    );
}

fn note(ui: &mut Ui, screen: Vec2, text: &str, corner: Vec2, color: Color) {
    if !text.is_empty() {
        let style =
            TextStyle { size: 20.0, color, wrap: Some(screen.x - 48.0), ..TextStyle::default() };
        let size = ui.measure(text, &style) + 24.0;
        let min = (screen - size - 24.0) * corner + 12.0;
        ui.rect(Rect { min, max: min + size }, &filled(Color::BLACK.with_alpha(0.85), 8.0));
        ui.text(min + 12.0, text, &style);
    }
}
