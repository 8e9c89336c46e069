//! The interface. Scripts describe it afresh each tick, and it becomes a list of things to paint.

mod focus;
mod layout;
mod widgets;

use floptle_fs::GamePath;
use floptle_render::{Align, BoxStyle, Color, Rect};
use glam::Vec2;

use focus::Focus;
use layout::Container;
pub(crate) use layout::{ANCHORS, Place};
pub(crate) use widgets::Look;
use widgets::Theme;

use crate::input::Input;

/// The height of a line of text, in sizes.
pub(crate) const LINE_HEIGHT: f32 = 1.25;

/// In the interface's units.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Paint {
    Box { rect: Rect, style: BoxStyle, picture: Option<GamePath> },
    Text(Text),
    Clip(Rect),
    Unclip,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Text {
    /// The top of the first line, at its left, middle or right.
    pub(crate) at: Vec2,
    pub(crate) text: String,
    pub(crate) size: f32,
    pub(crate) color: Color,
    pub(crate) align: Align,
    pub(crate) wrap: Option<f32>,
    pub(crate) fonts: Vec<GamePath>,
}

#[derive(Clone, Default)]
pub(crate) struct Interface {
    pub(crate) paints: Vec<Paint>,
    pub(crate) theme: Theme,
    /// Whether the mouse is over something that can be pressed.
    pub(crate) is_hovering: bool,
    /// Whether a text field has the focus.
    pub(crate) is_typing: bool,
    /// The screen, then each panel that is open.
    containers: Vec<Container>,
    /// What takes the pointer from whatever is below it, in this tick and the last.
    covers: Vec<Rect>,
    earlier_covers: Vec<Rect>,
    focus: Focus,
}

impl Interface {
    pub(crate) fn begin_tick(&mut self, input: &Input) {
        self.paints.clear();
        (self.is_hovering, self.is_typing) = (false, false);
        self.containers.clear();
        self.containers.push(Container::screen(input.screen(), input.insets()));
        std::mem::swap(&mut self.covers, &mut self.earlier_covers);
        self.covers.clear();
        self.focus.begin_tick(input);
    }

    /// Whether a panel or a widget was at `point` when the last tick ended.
    pub(crate) fn is_at(&self, point: Vec2) -> bool {
        self.earlier_covers.iter().any(|cover| contains(cover, point))
    }

    /// The same between ticks.
    pub(crate) fn is_now_at(&self, point: Vec2) -> bool {
        self.covers.iter().any(|cover| contains(cover, point))
    }

    /// Claims the part of `rect` that can be seen.
    fn cover(&mut self, rect: Rect) {
        let clip = self.container().clip;
        self.covers.push(Rect { min: rect.min.max(clip.min), max: rect.max.min(clip.max) });
    }

    /// Whether `point` is on the latest cover, with nothing over it.
    fn is_on_top(&self, point: Vec2) -> bool {
        // What will be drawn over it is not known yet, so the last tick's order stands in.
        let later = self.earlier_covers.get(self.covers.len()..).unwrap_or_default();
        self.covers.last().is_some_and(|seen| contains(seen, point))
            && !later.iter().any(|other| contains(other, point))
    }

    pub(crate) fn open_panel(&mut self, rect: Rect, style: BoxStyle, gap: f32, padding: f32) {
        if self.containers.len() == 1 {
            self.focus.begin_panel();
        }
        self.cover(rect);
        self.paints.extend([Paint::Box { rect, style, picture: None }, Paint::Clip(rect)]);
        let inner = self.container().inside(rect, padding, gap);
        self.containers.push(inner);
    }

    pub(crate) fn close_panel(&mut self) {
        self.paints.push(Paint::Unclip);
        self.containers.pop();
    }

    /// Where something of this `size` goes in the panel that is open.
    pub(crate) fn place(&mut self, place: Place, size: Vec2) -> Rect {
        self.container().place(place, size)
    }

    pub(crate) fn is_stacking(&self) -> bool {
        self.containers.len() > 1
    }

    /// The size of the space inside that panel.
    pub(crate) fn room(&mut self) -> Vec2 {
        self.container().room()
    }

    fn container(&mut self) -> &mut Container {
        let last = self.containers.len() - 1;
        &mut self.containers[last]
    }
}

fn contains(rect: &Rect, point: Vec2) -> bool {
    point.cmpge(rect.min).all() && point.cmplt(rect.max).all()
}
