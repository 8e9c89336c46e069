//! Layout, scrolling, dragging, layers and the further widgets. Only a game that uses them downloads them.

mod drag;
mod flex;
mod layers;
mod scroll;
pub(crate) mod widgets;

use std::any::Any;

use floptle_render::Align;
use glam::Vec2;

use drag::Dragging;
use flex::Flex;
pub(crate) use flex::{Arrangement, Flow, Ruler};
use layers::Tooltips;
use scroll::Scrolls;
pub(crate) use scroll::{Rows, Wish};

use super::{Extension, Id, Interface, Kind};
use crate::input::Input;

#[derive(Clone, Default)]
struct Toolkit {
    flex: Flex,
    scrolls: Scrolls,
    dragging: Dragging,
    tooltips: Tooltips,
    /// The targets that this tick has drawn to.
    surfaces: Vec<Id>,
    /// Whether Escape or the pad's east button has been pressed, and nothing has yet acted on that.
    is_backing_out: bool,
}

impl Extension for Toolkit {
    fn duplicate(&self) -> Box<dyn Extension> {
        Box::new(self.clone())
    }

    fn begin_tick(&mut self, ui: &mut Interface, input: &Input) {
        // In a field, the east button deletes.
        let is_in_field = ui.focused().is_some_and(|at| ui.shown.elements[at].kind == Kind::Field);
        let back = &["Escape", "PadEast"][..2 - usize::from(is_in_field)];
        self.is_backing_out = ui.shown.menu.is_some() && input.any_pressed(back);
        self.scrolls.begin_tick(ui, input);
        self.dragging.begin_tick(ui, input, &mut self.is_backing_out);
        self.tooltips.begin_tick();
    }

    fn paint(&mut self, ui: &mut Interface) {
        self.flex.drop_unused();
        let elements = &ui.shown.elements;
        let mut order = Vec::from_iter(0..elements.len());
        order.sort_by(|&a, &b| elements[a].layer.total_cmp(&elements[b].layer));
        ui.shown.paint(&mut order.into_iter(), &mut ui.paints);
        self.dragging.paint(ui);
        ui.is_carrying = self.dragging.is_by_pointer();
        self.surfaces.clear();
    }
}

impl Interface {
    fn with_toolkit<R>(&mut self, act: impl FnOnce(&mut Toolkit, &mut Self) -> R) -> R {
        let held = self.toolkit.take().and_then(|own| (own as Box<dyn Any>).downcast().ok());
        let mut toolkit: Box<Toolkit> = held.unwrap_or_default();
        let result = act(&mut toolkit, self);
        self.toolkit = Some(toolkit);
        result
    }

    fn focused(&self) -> Option<usize> {
        self.shown.find(self.focus.id?)
    }

    /// What was drawn last, or else the container that has just been opened.
    pub(crate) fn latest(&self) -> Option<usize> {
        self.top().latest.or(self.top().element)
    }

    /// How many things have been put in the open container.
    pub(crate) fn count_inside(&self) -> usize {
        self.top().counts.iter().sum::<u32>() as usize
    }

    /// An id for what a `line` of a script puts in the open container.
    pub(crate) fn id_by_line(&self, line: Id) -> Id {
        self.top().id.then(line)
    }

    /// Gathers what follows inside an element that has a [`Flow`], until [`Self::close_flow`].
    pub(crate) fn open_flow(&mut self, index: usize, is_menu: bool) {
        let flow = self.building.elements[index].sizing.flow.as_ref();
        self.open_with(index, None, flow.map_or(Align::Left, |flow| flow.text_align()), is_menu);
    }

    /// The outermost one is laid out now, with all that is in it. `corner` is given its size, and says
    /// where it goes in place of the screen or panel that it is on.
    pub(crate) fn close_flow(&mut self, ruler: Ruler, corner: Option<&dyn Fn(Vec2) -> Vec2>) {
        let Some(index) = self.open.pop().and_then(|open| open.element) else { return };
        if self.top().container.is_some() {
            self.with_toolkit(|kit, ui| {
                kit.flex.lay_out(ui, index, &mut kit.scrolls, ruler, corner)
            });
        }
    }
}
