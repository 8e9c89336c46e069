//! What toggles, choices and tabs do, and how they are painted.

use floptle_render::{Align, Rect};
use glam::Vec2;

use crate::input::Input;
use crate::ui::paint::{self, Painter};
use crate::ui::{Element, Interface, Lettering};

/// How far across its switch a toggle's knob goes in a tick.
const KNOB_SPEED: f32 = 0.2;

pub(crate) const TOGGLE: Painter = |element, out| {
    let Element { rect, look, words, value, .. } = element;
    paint::body(element, out);
    let (height, ink) = (look.lettering.size, look.lettering.color);
    let end = Vec2::new(rect.max.x - height * 0.6, rect.center().y + height / 2.0);
    let switch = Rect { min: end - Vec2::new(height * 1.8, height), max: end };
    let beside = Rect { max: rect.max.with_x(switch.min.x), ..*rect };
    paint::label(beside, &words.text, Align::Left, &look.lettering, out);
    let knob = Rect::new(switch.min.x + height * 0.8 * value.x, switch.min.y, height, height);
    let fill = if value.x > 0.5 { look.accent } else { ink.with_alpha(0.25) };
    out.extend([
        paint::plain(switch, fill, height),
        paint::plain(knob.grown(-height / 8.0), ink, height),
    ]);
};

pub(crate) const CHOICE: Painter = |element, out| {
    let Element { rect, look, words, detail, .. } = element;
    paint::body(element, out);
    let start = rect.min.x + rect.size().x * choice_start(element);
    paint::label(
        Rect { max: rect.max.with_x(start), ..*rect },
        &words.text,
        Align::Left,
        &look.lettering,
        out,
    );
    let (zone, lettering) = (
        Rect { min: rect.min.with_x(start), ..*rect },
        Lettering { align: None, ..look.lettering.clone() },
    );
    paint::label(zone, &"<".into(), Align::Left, &lettering, out);
    paint::label(zone, &">".into(), Align::Right, &lettering, out);
    detail.iter().for_each(|chosen| paint::label(zone, chosen, Align::Center, &lettering, out));
};

pub(crate) const SCROLL_BAR: Painter = |Element { rect, look, touch, .. }, out| {
    let thinning = if touch.is_hovered || touch.is_held { 3.0 } else { 5.0 };
    let (rect, style) = (rect.grown(-thinning), look.body);
    out.push(paint::Paint::Box { rect, style, picture: look.picture.clone() });
};

/// How far across a choice its label gives way to what is chosen.
fn choice_start(element: &Element) -> f32 {
    if element.words.text.is_empty() { 0.0 } else { 0.45 }
}

impl Interface {
    /// Gives whether the toggle is now on.
    pub(crate) fn flip(&mut self, index: usize) -> bool {
        let element = &self.building.elements[index];
        let is_on = element.is_selected != element.touch.is_clicked;
        let goal = f32::from(is_on);
        let knob = self
            .earlier(element)
            .map_or(goal, |it| goal.clamp(it.value.x - KNOB_SPEED, it.value.x + KNOB_SPEED));
        let element = &mut self.building.elements[index];
        (element.is_selected, element.value.x) = (is_on, knob);
        is_on
    }

    /// Whether a choice goes to its previous item or its next: -1, 0 or 1.
    pub(crate) fn choice_turn(&self, index: usize) -> i32 {
        let element = &self.building.elements[index];
        let start = choice_start(element);
        let is_on_back = |(at, size): (Vec2, Vec2)| {
            (start..start + (1.0 - start) / 3.0).contains(&(at.x / size.x))
        };
        match element.touch {
            touch if touch.is_clicked && touch.grip.is_some_and(is_on_back) => -1,
            touch if touch.is_clicked => 1,
            touch if touch.has_focus => self.focus.push.x as i32,
            _ => 0,
        }
    }

    /// The same for tabs, which the bumpers turn from anywhere in their menu.
    pub(crate) fn tabs_turn(&self, index: usize, input: &Input) -> i32 {
        let element = &self.building.elements[index];
        let is_live = self.earlier(element).is_some_and(|it| Some(it.root) == self.shown.menu)
            && !element.is_disabled;
        let pressed = |name| i32::from(is_live && input.any_pressed(&[name]));
        pressed("PadRightBumper") - pressed("PadLeftBumper")
    }
}
