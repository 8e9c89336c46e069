//! Drag and drop.

use std::rc::Rc;

use floptle_luau::Data;
use glam::Vec2;

use super::scroll::SLOP;
use crate::input::Input;
use crate::ui::pointing::Aim;
use crate::ui::{Id, Interface, Paint, State, paint};

/// Picks something up and puts it down, and leaves Enter and the south button to press it.
const PICK_UP: &[&str] = &["Space", "PadWest"];
/// Where something that keys are carrying is drawn, from the widget that has the focus.
const LIFT: Vec2 = Vec2::new(14.0, -14.0);

#[derive(Clone, Default)]
pub(super) struct Dragging {
    carried: Option<Carried>,
    /// What the keys are picking up in this tick.
    picked: Option<Id>,
}

#[derive(Clone)]
struct Carried {
    payload: Rc<Data>,
    source: Id,
    /// `None` for keys or a pad.
    pointer: Option<Carrier>,
    /// How it looked as it was picked up, and where its middle was.
    ghost: Option<(Rc<[Paint]>, Vec2)>,
    is_let_go: bool,
}

#[derive(Clone, Copy)]
struct Carrier {
    finger: Option<u32>,
    aim: Aim,
}

impl Dragging {
    pub(super) fn is_by_pointer(&self) -> bool {
        self.carried.as_ref().is_some_and(|it| it.pointer.is_some() && !it.is_let_go)
    }

    pub(super) fn is_busy(&self) -> bool {
        self.carried.is_some()
    }

    pub(super) fn begin_tick(
        &mut self,
        ui: &mut Interface,
        input: &Input,
        is_backing_out: &mut bool,
    ) {
        let focused = ui.focused().map(|at| &ui.shown.elements[at]);
        self.picked = None;
        self.carried = self.carried.take().filter(|it| !it.is_let_go).and_then(|mut carried| {
            match &mut carried.pointer {
                Some(carrier) => {
                    let press = ui
                        .pointing
                        .presses
                        .iter()
                        .find(|it| it.pointer.finger == carrier.finger)?;
                    (carrier.aim, carried.is_let_go) = (press.aim, press.pointer.was_released);
                }
                None if focused.is_none() || !ui.pointing.presses.is_empty() => return None,
                None => {
                    carried.is_let_go =
                        std::mem::take(&mut ui.focus.is_confirmed) || input.any_pressed(PICK_UP);
                }
            }
            (!std::mem::take(is_backing_out)).then_some(carried)
        });
        match (&self.carried, focused) {
            // A finger that carries something hovers, as the mouse does.
            (Some(carried), _) => {
                ui.pointing.mouse = carried.pointer.map(|it| it.aim).or(ui.pointing.mouse)
            }
            (None, Some(focused)) if focused.is_draggable && input.any_pressed(PICK_UP) => {
                (self.picked, ui.focus.is_confirmed) = (Some(focused.id), false);
            }
            _ => {}
        }
    }

    pub(super) fn paint(&mut self, ui: &mut Interface) {
        let Some(carried) = self.carried.as_mut().filter(|it| !it.is_let_go) else { return };
        let shown = &ui.shown;
        if let (None, Some(top)) = (&carried.ghost, shown.find(carried.source)) {
            let mut family =
                (top..shown.elements.len()).filter(|&at| shown.lineage(at).any(|it| it == top));
            let mut paints = Vec::new();
            shown.paint(&mut family, &mut paints);
            paints.retain(|paint| !matches!(paint, Paint::Surface(_)));
            paint::fade(&mut paints, 0.85);
            carried.ghost = Some((paints.into(), shown.elements[top].rect.center()));
        }
        let by_focus = || Some(shown.elements[ui.focused()?].rect.center() + LIFT);
        let to = carried.pointer.map(|it| it.aim.pos).or_else(by_focus);
        if let Some(((ghost, pivot), to)) = carried.ghost.clone().zip(to) {
            ui.paints.push(Paint::Transform {
                pivot,
                rotation: 0.0,
                scale: 1.0,
                shift: to - pivot,
            });
            ui.paints.extend(ghost.iter().cloned().chain([Paint::End]));
        }
    }
}

impl Interface {
    /// Lets pointers and the focus reach an element, whatever it was.
    fn make_reachable(&mut self, index: usize) {
        let element = &mut self.building.elements[index];
        element.covers = true;
        if !std::mem::replace(&mut element.is_interactive, true) && element.is_in(State::Focused) {
            element.highlight(State::Focused);
        }
    }

    /// Lets an element be dragged, and says whether it is being.
    pub(crate) fn offer(&mut self, index: usize, payload: Data) -> bool {
        self.make_reachable(index);
        self.with_toolkit(|kit, ui| {
            let (Dragging { carried, picked }, element) =
                (&mut kit.dragging, &mut ui.building.elements[index]);
            element.is_draggable = !element.is_disabled;
            let source = element.id;
            let press = ui.pointing.presses.iter_mut().find(|press| {
                let has_moved = press.pointer.pos.distance(press.pointer.origin) >= SLOP;
                press.target == Some(source)
                    && press.pointer.is_down
                    && has_moved
                    && !press.is_undecided
            });
            if carried.is_none()
                && element.is_draggable
                && (press.is_some() || *picked == Some(source))
            {
                let pointer = press.map(|press| {
                    press.target = None;
                    Carrier { finger: press.pointer.finger, aim: press.aim }
                });
                *carried = Some(Carried {
                    payload: payload.into(),
                    source,
                    pointer,
                    ghost: None,
                    is_let_go: false,
                });
            }
            carried.as_ref().is_some_and(|it| it.source == source)
        })
    }

    /// Lets things be dropped on an element. Gives what has just been, and what is held over it.
    pub(crate) fn accept(&mut self, index: usize) -> (Option<Data>, Option<Data>) {
        let element = &mut self.building.elements[index];
        element.covers = true;
        // A container with widgets of its own needs no place among them.
        let is_bare = !self.building.elements[index + 1..].iter().any(|it| it.is_interactive);
        if is_bare && self.top().element != Some(index) {
            self.make_reachable(index);
        }
        self.with_toolkit(|kit, ui| {
            let element = &ui.building.elements[index];
            let is_over = |carried: &Carried| match carried.pointer {
                _ if element.is_disabled => false,
                Some(carrier) => carrier.aim.is_on(element, &ui.shown),
                None => ui
                    .focused()
                    .is_some_and(|at| ui.shown.lineage(at).any(|it| Some(it) == element.earlier)),
            };
            let carried = &mut kit.dragging.carried;
            let payload =
                carried.as_ref().filter(|it| is_over(it)).map(|it| Data::clone(&it.payload));
            match carried.take_if(|it| it.is_let_go && payload.is_some()) {
                Some(_) => (payload, None),
                None => (None, payload),
            }
        })
    }
}
