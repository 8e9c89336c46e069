//! What the mouse and the fingers are doing to each element.

use glam::Vec2;

use super::{Element, Id, Kind, Screenful};
use crate::input::{Input, Pointer};

/// What is being done to one element.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Touch {
    pub(crate) is_hovered: bool,
    pub(crate) is_held: bool,
    pub(crate) is_clicked: bool,
    pub(crate) has_focus: bool,
    /// Someone who plays by touch is not shown a focus that they do not use.
    pub(crate) shows_focus: bool,
    /// Where the pointer that went down on it is, from its top left corner, and the size that it had.
    pub(crate) grip: Option<(Vec2, Vec2)>,
}

/// A point of the screen, and what was on top there.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    pub(super) pos: Vec2,
    pub(super) top: Option<usize>,
    is_locked: bool,
}

/// A pointer that is down, or has just come up.
#[derive(Clone, Copy)]
pub(super) struct Press {
    pub(super) pointer: Pointer,
    pub(super) aim: Aim,
    /// What it went down on, and the widget that this is part of.
    pub(super) on: Option<Id>,
    pub(super) target: Option<Id>,
    pub(super) ticks: u32,
    /// Whether it may yet turn out to be scrolling.
    pub(super) is_undecided: bool,
    /// Whether it has brought up a tooltip, and so is no click.
    pub(super) is_long: bool,
}

#[derive(Clone, Default)]
pub(super) struct Pointing {
    pub(super) mouse: Option<Aim>,
    pub(super) presses: Vec<Press>,
}

impl Pointing {
    pub(super) fn begin_tick(&mut self, shown: &Screenful, input: &Input) {
        // A locked mouse points through the middle of the screen.
        let aim = |pointer: &Pointer, pos| {
            let is_locked = input.is_locked && pointer.finger.is_none();
            let pos = if is_locked { input.screen() / 2.0 } else { pos };
            Aim { pos, top: shown.top_at(pos, is_locked), is_locked }
        };
        let mouse = &input.pointers.mouse;
        self.mouse = (!input.is_touch).then(|| aim(mouse, mouse.pos));

        let earlier = std::mem::take(&mut self.presses);
        for &pointer in input.pointers.all().filter(|it| it.is_pressing() || it.was_released) {
            let now = aim(&pointer, pointer.pos);
            if pointer.was_pressed {
                let top = aim(&pointer, pointer.origin).top;
                let family = top.into_iter().flat_map(|top| shown.lineage(top));
                let target = family.map(|at| &shown.elements[at]).find(|element| {
                    element.is_interactive || matches!(element.kind, Kind::Dialog | Kind::Backdrop)
                });
                let (on, target) = (top.map(|top| shown.elements[top].id), target.map(|it| it.id));
                self.presses.push(Press {
                    pointer,
                    aim: now,
                    on,
                    target,
                    ticks: 0,
                    is_undecided: false,
                    is_long: false,
                });
            } else if let Some(old) =
                earlier.iter().rfind(|old| old.pointer.finger == pointer.finger)
            {
                self.presses.push(Press { pointer, aim: now, ticks: old.ticks + 1, ..*old });
            }
        }
    }

    pub(super) fn touch(&mut self, element: &Element, shown: &Screenful) -> Touch {
        let is_hovered = self.mouse.is_some_and(|aim| aim.is_on(element, shown));
        let mut touch = Touch { is_hovered, ..Touch::default() };
        let seen = element.earlier.map_or(element, |index| &shown.elements[index]);
        for press in self.presses.iter_mut().filter(|_| !element.is_disabled) {
            // A stick may first be drawn in answer to the very touch that lands on it.
            let is_new =
                element.earlier.is_none() && element.is_interactive && !press.aim.is_locked;
            let (origin, is_stick) = (press.pointer.origin, element.kind == Kind::Stick);
            // It also takes a thumb that was down before it appeared.
            let is_under = |at| shown.top_at(origin, press.aim.is_locked) == Some(at);
            if (is_new && press.on.is_none() && element.is_at(origin))
                || (is_stick && element.earlier.is_some_and(is_under))
            {
                (press.on, press.target) = (Some(element.id), Some(element.id));
            }
            if press.target == Some(element.id) {
                let Pointer { was_released, .. } = press.pointer;
                touch.is_held |= press.pointer.is_pressing();
                touch.is_clicked |=
                    was_released && !press.is_long && press.aim.is_on(element, shown);
                let grip = seen.local(press.aim.pos) - seen.rect.min;
                if grip.is_finite() && (was_released || !press.is_undecided) {
                    touch.grip = Some((grip, seen.rect.size()));
                }
            }
        }
        touch
    }
}

impl Aim {
    /// Whether it is on an element of this tick or on something inside that, with nothing between.
    pub(super) fn is_on(self, element: &Element, shown: &Screenful) -> bool {
        let is_in_reach = !self.is_locked || element.surface().is_some();
        let Some(index) = element.earlier else {
            return is_in_reach && self.top.is_none() && element.is_at(self.pos);
        };
        let is_hidden_by =
            |top| shown.is_over(top, index) && !shown.lineage(top).any(|at| at == index);
        is_in_reach && shown.elements[index].is_at(self.pos) && !self.top.is_some_and(is_hidden_by)
    }
}
