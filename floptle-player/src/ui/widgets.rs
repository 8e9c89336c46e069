//! What buttons, sliders and sticks do, and how they are painted.

use floptle_render::{Align, Rect};
use glam::Vec2;

use super::paint::{self, Painter};
use super::{Element, Interface, Paint};

/// How many presses of a key take a slider from end to end, unless it has a step.
const SLIDER_PRESSES: f64 = 20.0;
/// How much of a stick's radius its knob can move.
const STICK_REACH: f32 = 0.6;

pub(crate) const TEXT: Painter = paint::text;

pub(crate) const IMAGE: Painter =
    |element, out| paint::body_in(element, element.look.lettering.color, out);

pub(crate) const BUTTON: Painter = |element, out| {
    paint::body(element, out);
    paint_label(element, out);
};

/// A slider or a progress bar.
pub(crate) const BAR: Painter = |element, out| {
    paint::body(element, out);
    paint::filling(element, out);
    paint_label(element, out);
};

pub(crate) const STICK: Painter = |Element { rect, look, value, .. }, out| {
    let radius = rect.size().x / 2.0;
    let knob = rect.center() + *value * radius * STICK_REACH;
    let knob = Rect { min: knob, max: knob }.grown(radius * 0.4);
    let ink = look.lettering.color.with_alpha(0.7);
    out.push(paint::plain(*rect, look.body.fill.with_alpha(0.45), radius));
    out.push(paint::plain(knob, ink, radius));
};

fn paint_label(Element { rect, look, words, .. }: &Element, out: &mut Vec<Paint>) {
    paint::label(*rect, &words.text, Align::Center, &look.lettering, out);
}

/// The values that a slider can take.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub(crate) min: f64,
    pub(crate) max: f64,
    pub(crate) step: Option<f64>,
}

impl Scale {
    pub(crate) fn share(self, value: f64) -> f64 {
        let span = self.max - self.min;
        if span > 0.0 { ((value - self.min) / span).clamp(0.0, 1.0) } else { 0.0 }
    }
}

impl Interface {
    /// Gives the slider's new value.
    pub(crate) fn slide(&mut self, index: usize, value: f64, scale: Scale) -> f64 {
        let (Scale { min, max, step }, element) = (scale, &mut self.building.elements[index]);
        let push = if element.touch.has_focus { f64::from(self.focus.push.x) } else { 0.0 };
        // Dividing by ten gives 0.3, where multiplying by a tenth does not.
        let steps_to_one = step.map_or(SLIDER_PRESSES / (max - min), f64::recip);
        let stepped =
            |value: f64, by| min + (((value - min) * steps_to_one).round() + by) / steps_to_one;
        let value = match element.touch.grip {
            _ if max <= min => min,
            Some((at, size)) if size.x > 0.0 => {
                let value = min + f64::from(at.x / size.x) * (max - min);
                if step.is_some() && value < max { stepped(value, 0.0) } else { value }
            }
            _ if push != 0.0 => stepped(value, push),
            _ => value,
        };
        element.value.x = scale.share(value) as f32;
        value.clamp(min, max)
    }

    /// How far a stick is pushed, at most 1 long, with y down the screen.
    pub(crate) fn push_stick(&mut self, index: usize) -> Vec2 {
        let element = &mut self.building.elements[index];
        if let Some((at, size)) =
            element.touch.grip.filter(|it| element.touch.is_held && it.1.x > 0.0)
        {
            element.value =
                ((at - size / 2.0) / (size.x / 2.0 * STICK_REACH)).clamp_length_max(1.0);
        }
        element.value
    }
}
