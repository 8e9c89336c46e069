//! Which widget the keys and the pad act on.

use crate::input::Input;

const NEXT: &[&str] = &["ArrowDown", "Tab", "PadDown", "LeftStickDown"];
const PREVIOUS: &[&str] = &["ArrowUp", "PadUp", "LeftStickUp"];

/// The widgets of one outermost panel, each as the kind that it is and where it stands.
#[derive(Clone, Debug, Default, PartialEq)]
struct Menu {
    panel: usize,
    widgets: Vec<(&'static str, i32)>,
}

/// Only the last panel that has widgets takes the focus, so a dialogue holds it over a menu, and
/// a button on the bare screen never steals a key from the game.
#[derive(Clone, Default)]
pub(super) struct Focus {
    index: usize,
    panels: usize,
    /// As the last tick drew it, and as this one has so far.
    shown: Menu,
    building: Menu,
}

impl Focus {
    pub(super) fn begin_tick(&mut self, input: &Input) {
        let built = std::mem::take(&mut self.building);
        if built != self.shown {
            self.index = 0;
        }
        (self.shown, self.panels) = (built, 0);
        let count = self.shown.widgets.len();
        if self.shown.widgets.is_empty() {
            return;
        }
        let back = if input.any_pressed(PREVIOUS) { count - 1 } else { 0 };
        self.index = (self.index + usize::from(input.any_pressed(NEXT)) + back) % count;
    }

    pub(super) fn begin_panel(&mut self) {
        self.panels += 1;
    }

    /// Adds a widget `depth` units down its panel, and says whether it has the focus. One that is
    /// new in this tick has not, so the key that opens a menu does not also press its first button.
    pub(super) fn add(&mut self, kind: &'static str, depth: f32, is_pointed_at: bool) -> bool {
        if self.building.panel != self.panels {
            self.building = Menu { panel: self.panels, widgets: Vec::new() };
        }
        let (index, widget) = (self.building.widgets.len(), (kind, depth.round() as i32));
        self.building.widgets.push(widget);
        let is_known =
            self.shown.panel == self.panels && self.shown.widgets.get(index) == Some(&widget);
        if is_known && is_pointed_at {
            self.index = index;
        }
        is_known && self.index == index
    }
}
