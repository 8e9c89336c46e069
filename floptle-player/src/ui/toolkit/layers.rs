//! What is drawn over the rest or under it: dialogs, tooltips, and things in the world.

use std::rc::Rc;

use floptle_render::Rect;
use glam::Vec2;

use super::scroll::SLOP;
use crate::input::Input;
use crate::ui::layout::Container;
use crate::ui::pointing::Press;
use crate::ui::{Id, Interface, Kind, Open, Venue};

/// Over any number of dialogs that could be open.
const TOOLTIP_LAYER: f32 = 1000.0;
/// Between a tooltip and its widget, and the edge of the screen.
const TOOLTIP_GAP: f32 = 8.0;
/// A finger must rest for this many ticks, or every tap would bring a tooltip.
const LONG_PRESS: u32 = 30;

#[derive(Clone, Default)]
pub(super) struct Tooltips {
    /// Whose is due, and for how many ticks it has been.
    owner: Option<(Id, u32)>,
    is_claimed: bool,
}

impl Tooltips {
    pub(super) fn begin_tick(&mut self) {
        self.owner = self.owner.filter(|_| self.is_claimed);
        self.is_claimed = false;
    }
}

impl Interface {
    /// Begins a screen of its own, until [`Self::close`]. Its id follows from `key`.
    fn open_layer(
        &mut self,
        key: Id,
        container: Container,
        layer: f32,
        is_menu: bool,
    ) -> &mut Open {
        // The toolkit paints the layers in their order.
        self.with_toolkit(|_, _| ());
        self.open.push_mut(Open { layer, is_menu, ..Open::screen(key, container) })
    }

    /// An id for the next layer of a `kind` that the open container asks for.
    fn next_layer(&mut self, kind: Kind) -> Id {
        self.start(kind, None).id
    }

    pub(crate) fn open_dialog_layer(&mut self, input: &Input) {
        let (key, layer) = (self.next_layer(Kind::Backdrop), self.top().layer.max(0.0) + 1.0);
        self.open_layer(key, Container::screen(input.screen(), input.insets()), layer, true);
    }

    /// Whether the player has asked to leave the dialog whose backdrop is at `index`.
    pub(crate) fn is_dismissed(&mut self, index: usize) -> bool {
        let backdrop = &self.building.elements[index];
        let (is_clicked, is_on_top) =
            (backdrop.touch.is_clicked, backdrop.earlier == self.shown.menu);
        is_clicked
            || (is_on_top && self.with_toolkit(|kit, _| std::mem::take(&mut kit.is_backing_out)))
    }

    /// Begins the layer for an element's tooltip, if that has been due for `delay` ticks. Gives where
    /// a tooltip of some size goes.
    pub(crate) fn open_tooltip_layer(
        &mut self,
        index: usize,
        delay: u32,
        input: &Input,
    ) -> Option<impl Fn(Vec2) -> Vec2 + use<>> {
        let (owner, is_above) = self.with_toolkit(|kit, ui| {
            let element = &ui.building.elements[index];
            let seen = &ui.shown.elements[element.earlier?];
            let is_resting = |it: &&mut Press| {
                let is_still = it.pointer.pos.distance(it.pointer.origin) < SLOP;
                it.pointer.finger.is_some() && is_still && it.aim.is_on(element, &ui.shown)
            };
            let finger = ui.pointing.presses.iter_mut().find(is_resting);
            let is_pointed_at = if ui.focus.is_by_keys {
                element.touch.has_focus && seen.is_visible()
            } else {
                element.touch.is_hovered
            };
            let Tooltips { owner, is_claimed } = &mut kit.tooltips;
            if *is_claimed || kit.dragging.is_busy() || !(is_pointed_at || finger.is_some()) {
                return None;
            }
            let ticks =
                owner.filter(|it| it.0 == element.id).map_or(0, |it| it.1.saturating_add(1));
            (*owner, *is_claimed) = (Some((element.id, ticks)), true);
            let by_finger = finger.is_some();
            if ticks < if by_finger { delay.max(LONG_PRESS) } else { delay } {
                return None;
            }
            if let Some(press) = finger {
                press.is_long = true;
            }
            let middle = ui.pointing.mouse.map_or(input.pointers.mouse.pos, |aim| aim.pos);
            let at_pointer = Rect { min: middle, max: middle }.grown(16.0);
            Some((
                if seen.surface().is_some() { at_pointer } else { seen.rect.overlap(seen.clip) },
                by_finger,
            ))
        })?;
        let (key, [near, far]) = (self.building.elements[index].id.with(0), input.insets());
        let bounds = Rect { min: near, max: input.screen() - far }.grown(-TOOLTIP_GAP);
        self.open_layer(
            key,
            Container::screen(bounds.size(), [Vec2::ZERO; 2]).unclipped(),
            TOOLTIP_LAYER,
            false,
        );
        Some(move |size: Vec2| {
            let [above, below] = [owner.min.y - TOOLTIP_GAP - size.y, owner.max.y + TOOLTIP_GAP];
            let [fits_above, fits_below] = [above >= bounds.min.y, below + size.y <= bounds.max.y];
            let y = if fits_above && (is_above || !fits_below) { above } else { below };
            Vec2::new(owner.center().x - size.x / 2.0, y).min(bounds.max - size).max(bounds.min)
        })
    }

    /// Notes a surface's target, and gives how many this tick has had.
    pub(crate) fn count_surface(&mut self, target: Id) -> usize {
        self.with_toolkit(|kit, _| {
            if !kit.surfaces.contains(&target) {
                kit.surfaces.push(target);
            }
            kit.surfaces.len()
        })
    }

    /// Begins a screen of this `size` for something that is `distance` from the camera. Nearer ones
    /// are drawn later, and all before the screen's own.
    pub(crate) fn open_in_world(
        &mut self,
        key: Id,
        venue: Venue,
        size: Vec2,
        distance: f32,
        is_menu: bool,
    ) {
        // Two for one node are told apart by their order.
        let is_taken = |key: Id| self.building.find(key).is_some();
        let key = std::iter::successors(Some(key), |key| Some(key.with(0)))
            .take(8)
            .find(|&it| !is_taken(it));
        let key = key.unwrap_or_else(|| self.next_layer(Kind::Tooltip));
        let container = Container::screen(size, [Vec2::ZERO; 2]);
        let container =
            if matches!(venue, Venue::Pin(_)) { container.unclipped() } else { container };
        self.open_layer(key, container, -1.0 - distance, is_menu).venue = Some(Rc::new(venue));
        // This holds the key, and has a surface cleared even if nothing is drawn on it.
        let marker = self.start(Kind::Group, Some(key));
        self.add(marker);
    }
}
