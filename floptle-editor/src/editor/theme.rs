//! The editor's colours.

use egui::{Color32, Context, CornerRadius, Frame, Margin, Stroke, TextStyle, Ui, Visuals};

pub(crate) const ACCENT: Color32 = Color32::from_rgb(112, 186, 250);
pub(crate) const PREFAB: Color32 = Color32::from_rgb(140, 205, 255);
pub(crate) const BAD: Color32 = Color32::from_rgb(255, 120, 107);
pub(crate) const DOUBTFUL: Color32 = Color32::from_rgb(255, 214, 102);
pub(crate) const DIM: Color32 = Color32::from_rgb(138, 147, 163);

const DARKEST: Color32 = Color32::from_rgb(24, 27, 34);
const DARK: Color32 = Color32::from_rgb(30, 34, 43);
const PANEL: Color32 = Color32::from_rgb(40, 45, 56);
const RAISED: Color32 = Color32::from_rgb(54, 61, 75);

pub(super) fn apply(ctx: &Context) {
    let mut visuals = Visuals::dark();
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color, visuals.faint_bg_color) =
        (PANEL, PANEL, DARKEST, RAISED);
    (visuals.selection.bg_fill, visuals.selection.stroke.color) =
        (Color32::from_rgb(58, 98, 145), Color32::WHITE);
    (visuals.hyperlink_color, visuals.window_stroke) = (ACCENT, Stroke::new(1.0, RAISED));
    let widgets = &mut visuals.widgets;
    for (state, fill, text) in [
        (&mut widgets.noninteractive, PANEL, 205),
        (&mut widgets.inactive, DARK, 220),
        (&mut widgets.hovered, RAISED, 245),
        (&mut widgets.active, Color32::from_rgb(66, 88, 120), 255),
        (&mut widgets.open, RAISED, 245),
    ] {
        (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) =
            (fill, fill, Color32::from_gray(text));
        (state.corner_radius, state.expansion) = (CornerRadius::same(3), 0.0);
    }
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, DARKEST);
    ctx.set_theme(egui::Theme::Dark);
    ctx.all_styles_mut(|style| {
        style.visuals = visuals.clone();
        (style.spacing.button_padding, style.spacing.item_spacing) =
            (egui::vec2(7.0, 3.0), egui::vec2(6.0, 4.0));
        (style.spacing.interact_size.y, style.interaction.selectable_labels) = (21.0, false);
        for kind in [TextStyle::Body, TextStyle::Button] {
            style.text_styles.entry(kind).and_modify(|font| font.size = 13.5);
        }
    });
}

pub(super) fn bar() -> Frame {
    Frame::NONE.fill(DARKEST).inner_margin(Margin::symmetric(8, 4))
}

pub(super) fn dock(ui: &Ui) -> Frame {
    Frame::NONE.fill(ui.visuals().panel_fill).inner_margin(8)
}
