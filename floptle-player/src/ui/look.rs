//! How elements look.

use std::rc::Rc;

use floptle_fs::GamePath;
use floptle_render::{Align, BoxStyle, Color, Filter, Font, Rect, TextStyle};
use glam::Vec2;

use super::skins::Style;
use super::{Element, Kind};

/// The height of a line of text, in sizes.
pub(crate) const LINE_HEIGHT: f32 = 1.25;

const FOCUS_RING: f32 = 3.0;

/// How text is set.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Lettering {
    pub(crate) size: f32,
    pub(crate) color: Color,
    pub(crate) fonts: Rc<[GamePath]>,
    /// With none, it follows from where the text is.
    pub(crate) align: Option<Align>,
    pub(crate) weight: f32,
    pub(crate) outline: f32,
    pub(crate) outline_color: Color,
    pub(crate) has_shadow: bool,
    /// The spans of an element's own text.
    pub(crate) pieces: Option<Rc<[super::Piece]>>,
}

impl Lettering {
    /// For both measuring and drawing. `fonts` are those of its own that have arrived.
    pub(crate) fn style<'a>(&self, fonts: &'a [Font], wrap: Option<f32>) -> TextStyle<'a> {
        let (size, color, align) = (self.size, self.color, self.align.unwrap_or_default());
        TextStyle {
            fonts,
            size,
            line_height: LINE_HEIGHT,
            color,
            align,
            wrap,
            weight: self.weight,
            outline: self.outline,
            outline_color: self.outline_color.with_alpha(self.outline_color.a * color.a),
            shadow: self
                .has_shadow
                .then_some((Vec2::splat(size / 16.0), Color::BLACK.with_alpha(color.a * 0.6))),
            ..Default::default()
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shadow {
    pub(crate) offset: Vec2,
    pub(crate) blur: f32,
    pub(crate) color: Color,
}

impl Shadow {
    pub(crate) const USUAL: Self =
        Self { offset: Vec2::new(0.0, 6.0), blur: 12.0, color: Color::BLACK.with_alpha(0.5) };
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Look {
    pub(crate) body: BoxStyle,
    pub(crate) accent: Color,
    pub(crate) lettering: Lettering,
    pub(crate) picture: Option<GamePath>,
    /// The part of the picture that is shown and the borders that keep their size, in its pixels.
    pub(crate) region: Option<Rect>,
    pub(crate) slice: Option<[f32; 4]>,
    pub(crate) slice_scale: f32,
    pub(crate) gradient: Option<Color>,
    pub(crate) gradient_angle: f32,
    pub(crate) shadow: Option<Shadow>,
    pub(crate) rotation: f32,
    pub(crate) scale: f32,
    pub(crate) opacity: f32,
    /// How long a change of look takes, in seconds.
    pub(crate) transition: f32,
}

/// One option's change to a look.
#[derive(Clone, Debug)]
pub(crate) enum Prop {
    Fill(Color),
    Accent(Color),
    Radius(f32),
    Border(f32),
    BorderColor(Color),
    Crisp(bool),
    Shadow(Option<Shadow>),
    Ink(Color),
    TextSize(f32),
    Fonts(Rc<[GamePath]>),
    Align(Align),
    Weight(f32),
    Outline(f32),
    OutlineColor(Color),
    Picture(Option<GamePath>),
    Region(Rect),
    Slice([f32; 4]),
    SliceScale(f32),
    Gradient(Option<Color>),
    GradientAngle(f32),
    Rotation(f32),
    Scale(f32),
    Opacity(f32),
    Transition(f32),
}

impl Look {
    pub(crate) fn set(&mut self, prop: Prop) {
        match prop {
            Prop::Fill(color) => self.body.fill = color,
            Prop::Accent(color) => self.accent = color,
            Prop::Radius(radius) => self.body.radius = radius,
            Prop::Border(width) => self.body.border = width,
            Prop::BorderColor(color) => self.body.border_color = color,
            Prop::Crisp(is) => self.body.filter = if is { Filter::Nearest } else { Filter::Linear },
            Prop::Shadow(shadow) => self.shadow = shadow,
            Prop::Ink(color) => self.lettering.color = color,
            Prop::TextSize(size) => self.lettering.size = size,
            Prop::Fonts(fonts) => self.lettering.fonts = fonts,
            Prop::Weight(weight) => self.lettering.weight = weight,
            Prop::Outline(width) => self.lettering.outline = width,
            Prop::OutlineColor(color) => self.lettering.outline_color = color,
            Prop::Align(align) => self.lettering.align = Some(align),
            // A picture shows as it is, unless a fill or a radius follows.
            Prop::Picture(picture) => {
                if picture.is_some() {
                    (self.body.fill, self.body.radius) = (Color::WHITE, 0.0);
                }
                self.picture = picture;
            }
            Prop::Region(region) => self.region = Some(region),
            Prop::Slice(borders) => self.slice = Some(borders),
            Prop::SliceScale(scale) => self.slice_scale = scale,
            Prop::Gradient(color) => self.gradient = color,
            Prop::GradientAngle(angle) => self.gradient_angle = angle,
            Prop::Rotation(angle) => self.rotation = angle,
            Prop::Scale(scale) => self.scale = scale,
            Prop::Opacity(opacity) => self.opacity = opacity,
            Prop::Transition(seconds) => self.transition = seconds,
        }
    }

    fn lighten(&mut self, factor: f32) {
        self.body.fill = self.body.fill.scaled(factor);
        self.gradient = self.gradient.map(|color| color.scaled(factor));
    }
}

/// What an element may be in, each with a look of its own. Later ones win.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    Selected,
    Focused,
    Hovered,
    Pressed,
    Disabled,
}

impl State {
    pub(crate) const ALL: [Self; 5] =
        [Self::Selected, Self::Focused, Self::Hovered, Self::Pressed, Self::Disabled];
}

impl Element {
    pub(crate) fn is_in(&self, state: State) -> bool {
        match state {
            State::Selected => self.is_selected,
            State::Focused => self.touch.shows_focus,
            State::Hovered => self.touch.is_hovered && !self.touch.is_held && !self.is_disabled,
            State::Pressed => self.touch.is_held,
            State::Disabled => self.is_disabled,
        }
    }

    /// Shows a state in the usual way.
    pub(crate) fn highlight(&mut self, state: State) {
        let (is_pressable, look) = (self.is_pressable(), &mut self.look);
        match (state, self.kind) {
            (State::Selected, Kind::Button | Kind::Tab) => look.body.fill = look.accent,
            (State::Focused, Kind::Button) if look.picture.is_none() && !self.is_selected => {
                look.body.fill = look.accent;
            }
            (State::Focused, kind) => {
                let is_plain =
                    matches!(kind, Kind::Field | Kind::Scroll | Kind::Panel | Kind::Group);
                look.body.border_color = if is_plain { look.accent } else { look.lettering.color };
                look.body.border = look.body.border.max(FOCUS_RING);
            }
            (_, Kind::Slider | Kind::Field) if state != State::Disabled => {}
            (State::Hovered, _) if is_pressable => look.lighten(1.35),
            (State::Pressed, _) if is_pressable => look.lighten(0.6),
            (State::Disabled, _) if self.is_interactive => look.opacity *= 0.45,
            _ => {}
        }
    }
}

/// How elements look unless they are told otherwise.
#[derive(Clone)]
pub(crate) struct Theme {
    pub(crate) panel: Color,
    pub(crate) look: Look,
    pub(crate) styles: Vec<Rc<Style>>,
}

impl Default for Theme {
    fn default() -> Self {
        let look = Look {
            body: BoxStyle {
                fill: Color::srgb(0.2, 0.23, 0.32),
                radius: 12.0,
                ..Default::default()
            },
            accent: Color::srgb(0.33, 0.5, 0.95),
            lettering: Lettering {
                size: 28.0,
                color: Color::WHITE,
                fonts: Rc::default(),
                align: None,
                weight: 400.0,
                outline: 0.0,
                outline_color: Color::BLACK,
                has_shadow: false,
                pieces: None,
            },
            picture: None,
            region: None,
            slice: None,
            slice_scale: 1.0,
            gradient: None,
            gradient_angle: 0.0,
            shadow: None,
            rotation: 0.0,
            scale: 1.0,
            opacity: 1.0,
            transition: 0.0,
        };
        Self { panel: Color::srgb(0.08, 0.09, 0.13).with_alpha(0.9), look, styles: Vec::new() }
    }
}

impl Theme {
    /// The files that it keeps loaded.
    pub(crate) fn files(&self) -> impl Iterator<Item = &GamePath> {
        self.look.lettering.fonts.iter().chain(self.styles.iter().flat_map(|style| &style.files))
    }

    pub(super) fn look_of(&self, kind: Kind, inherited: Option<&Lettering>) -> Look {
        let mut look = self.look.clone();
        let Look { body, lettering, .. } = &mut look;
        body.border_color = self.look.accent;
        if let Some(inherited) = inherited {
            lettering.clone_from(inherited);
        }
        match kind {
            Kind::Image => (lettering.color, body.radius) = (Color::WHITE, 0.0),
            Kind::Group | Kind::Scroll => (body.fill.a, body.radius) = (0.0, 0.0),
            Kind::Panel => (body.fill, body.radius) = (self.panel, body.radius * 1.5),
            Kind::Dialog => {
                (body.fill, body.radius) = (self.panel.with_alpha(1.0), body.radius * 1.5)
            }
            Kind::Tooltip => {
                (body.fill, body.border) = (self.panel.with_alpha(1.0), 1.0);
                lettering.size *= 0.8;
            }
            Kind::Backdrop => (body.fill, body.radius) = (Color::BLACK.with_alpha(0.5), 0.0),
            Kind::ScrollBar => body.fill = lettering.color.with_alpha(0.4),
            _ => {}
        }
        look
    }
}
