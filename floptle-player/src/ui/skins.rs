//! Named styles, looks for each state, and the changes between looks.

use std::rc::Rc;

use floptle_fs::GamePath;
use floptle_render::{Color, Gradient, NineSlice, Rect};
use glam::{Vec2, Vec4};

use super::{Element, Kind, Look, Prop, Shadow, State};
use crate::timestep::DT;

#[derive(Default)]
pub(crate) struct Style {
    pub(crate) name: String,
    pub(crate) props: Vec<Prop>,
    /// By [`State`]. One that is given takes the place of the usual highlight.
    pub(crate) states: [Option<Vec<Prop>>; State::ALL.len()],
    /// What an element starts from in its first tick.
    pub(crate) when_new: Vec<Prop>,
    pub(crate) files: Vec<GamePath>,
}

/// The name of the style that every element of a kind has.
pub(crate) fn style_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Text => "text",
        Kind::Image => "image",
        Kind::Panel => "panel",
        Kind::Group => "",
        Kind::Button => "button",
        Kind::Slider => "slider",
        Kind::Field => "field",
        Kind::Stick => "stick",
        Kind::Toggle => "toggle",
        Kind::Choice => "choice",
        Kind::Tab => "tab",
        Kind::Progress => "progress",
        Kind::Scroll => "scroll",
        Kind::ScrollBar => "scrollBar",
        Kind::Backdrop => "backdrop",
        Kind::Dialog => "dialog",
        Kind::Tooltip => "tooltip",
    }
}

/// A look that an element is on its way to, or has reached.
pub(crate) struct Transition {
    target: Look,
    ticks_left: u32,
}

impl Look {
    pub(crate) fn set_all(&mut self, props: &[Prop]) {
        props.iter().for_each(|prop| self.set(prop.clone()));
    }

    /// Fills in what the renderer takes, for a picture of this many pixels.
    pub(crate) fn resolve(&mut self, pixels: Vec2) {
        let direction = Vec2::from_angle(self.gradient_angle).perp();
        self.body.gradient = self.gradient.map(|to| Gradient { to, direction });
        let region = self.region.unwrap_or(Rect { min: Vec2::ZERO, max: pixels });
        self.body.region = Rect { min: region.min / pixels, max: region.max / pixels };
        let size = region.size().max(Vec2::splat(1e-3));
        self.body.slice = self.slice.map(|borders| NineSlice {
            source: (Vec4::from(borders) / Vec4::from((size, size))).min(Vec4::ONE).into(),
            size: size * self.slice_scale,
        });
    }

    /// Takes its colours and numbers `share` of the way back to those of `old`.
    fn hold_back(&mut self, old: &Self, share: f32) {
        let number = |own: &mut f32, old: f32| *own += (old - *own) * share;
        let color = |own: &mut Color, old: Color| *own = mix(*own, old, share);
        if self.gradient.or(old.gradient).is_some() {
            let old_end = old.gradient.unwrap_or(old.body.fill);
            color(self.gradient.get_or_insert(self.body.fill), old_end);
        }
        if let Some(either) = self.shadow.or(old.shadow) {
            let unseen = Shadow { color: either.color.with_alpha(0.0), ..either };
            let (own, old) = (self.shadow.get_or_insert(unseen), old.shadow.unwrap_or(unseen));
            own.offset = own.offset.lerp(old.offset, share);
            number(&mut own.blur, old.blur);
            color(&mut own.color, old.color);
        }
        color(&mut self.body.fill, old.body.fill);
        color(&mut self.body.border_color, old.body.border_color);
        color(&mut self.accent, old.accent);
        color(&mut self.lettering.color, old.lettering.color);
        number(&mut self.body.radius, old.body.radius);
        number(&mut self.body.border, old.body.border);
        number(&mut self.rotation, old.rotation);
        number(&mut self.scale, old.scale);
        number(&mut self.opacity, old.opacity);
    }
}

/// Weighs each colour by its opacity, so that a clear one adds no tint.
fn mix(from: Color, to: Color, share: f32) -> Color {
    let alpha = from.a + (to.a - from.a) * share;
    let share = if alpha > 0.0 { share * to.a / alpha } else { share };
    let [from, to] = [from, to].map(|color| Vec4::from(color.to_array()));
    Color::from((from + (to - from) * share).to_array()).with_alpha(alpha)
}

impl Element {
    /// Gives it the looks that `styles` have for its states, and moves it on from its `earlier` look.
    pub(crate) fn dress(&mut self, styles: &[&Style], earlier: Option<&Self>) {
        for state in State::ALL {
            let mut given =
                styles.iter().filter_map(|it| it.states[state as usize].as_ref()).peekable();
            match given.peek() {
                _ if !self.is_in(state) => {}
                Some(_) => given.for_each(|props| self.look.set_all(props)),
                None => self.highlight(state),
            }
        }
        let ticks = (f64::from(self.look.transition) / DT).round() as u32;
        if ticks == 0 {
            return;
        }
        let target = self.look.clone();
        let under_way =
            earlier.and_then(|it| it.transition.as_ref()).filter(|it| it.target == target);
        if let Some(ended) = under_way.filter(|it| it.ticks_left == 0) {
            self.transition = Some(Rc::clone(ended));
            return;
        }
        let left = under_way.map_or(ticks, |it| it.ticks_left);
        let from = earlier.map(|it| it.look.clone()).unwrap_or_else(|| {
            let mut first = target.clone();
            styles.iter().for_each(|style| first.set_all(&style.when_new));
            first
        });
        // What is left shrinks as the square of the time that is left, which eases out.
        let share = (left - 1) as f32 / left as f32;
        if left > 1 {
            self.look.hold_back(&from, share * share);
        }
        self.transition = Some(Rc::new(Transition { target, ticks_left: left - 1 }));
    }
}
