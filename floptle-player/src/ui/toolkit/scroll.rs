//! Scrolling, by wheel, finger, bar, keys and pad.

use std::collections::BTreeMap;
use std::ops::Range;

use floptle_render::Rect;
use glam::Vec2;

use crate::input::Input;
use crate::ui::{Element, Id, Interface, Kind, Screenful};

/// In units: a notch of the wheel, a push of a key, and a tick of the right stick.
const NOTCH: f64 = 90.0;
const STEP: f64 = 60.0;
const STICK_SPEED: f64 = 20.0;
/// How far a finger moves before it is no longer a tap.
pub(super) const SLOP: f32 = 10.0;
/// A finger that has rested this many ticks on something that can be dragged is dragging it.
const TICKS_TO_PICK_UP: u32 = 18;
/// What a tick leaves of a fling's speed.
const FRICTION: f64 = 0.95;
/// How far inside its scroll the focus is kept.
const MARGIN: f32 = 8.0;
const BAR_WIDTH: f32 = 16.0;
const SHORTEST_BAR: f32 = 40.0;
/// A scroll that has not been drawn for this many ticks starts again from the top.
const TICKS_KEPT: u32 = 36_000;

/// A list's rows, which are all of one length.
#[derive(Clone, Copy)]
pub(crate) struct Rows {
    pub(crate) count: u32,
    /// From one row to the next.
    pub(crate) stride: f64,
}

/// What a script asks of a scroll.
#[derive(Clone, Copy)]
pub(crate) struct Wish {
    pub(crate) offset: Option<f64>,
    /// Whether it stays at its end as it grows.
    pub(crate) follows: bool,
    pub(crate) rows: Option<Rows>,
}

/// Lengths are 64-bit, as a long list runs past where 32 bits hold whole units.
#[derive(Clone, Copy, Default)]
struct Scroll {
    axis: usize,
    offset: f64,
    /// The greatest offset.
    range: f64,
    speed: f64,
    /// For a list: how far along the first row that is built stands, and where the last of all ends.
    rows: Option<(f64, f64)>,
    ticks_unseen: u32,
}

impl Scroll {
    /// Says whether it moved.
    fn shift(&mut self, by: f64) -> bool {
        let to = (self.offset + by).clamp(0.0, self.range);
        std::mem::replace(&mut self.offset, to) != to
    }
}

/// A pointer that is moving a scroll.
#[derive(Clone, Copy)]
struct Grab {
    scroll: Id,
    finger: Option<u32>,
    last: Vec2,
    /// How far the scroll goes for each unit. For a finger on its contents, that is -1.
    gain: f64,
}

#[derive(Clone, Default)]
pub(super) struct Scrolls {
    all: BTreeMap<Id, Scroll>,
    grabs: Vec<Grab>,
}

/// The scrolls that an element is or is in, from the innermost.
fn around(shown: &Screenful, index: Option<usize>) -> impl Iterator<Item = &Element> {
    let lineage = index.into_iter().flat_map(|index| shown.lineage(index));
    lineage.map(|at| &shown.elements[at]).filter(|element| element.kind == Kind::Scroll)
}

impl Scrolls {
    pub(super) fn begin_tick(&mut self, ui: &mut Interface, input: &Input) {
        self.all.retain(|_, scroll| {
            scroll.ticks_unseen += 1;
            scroll.ticks_unseen < if scroll.offset > 0.0 { TICKS_KEPT } else { 2 }
        });
        if self.all.is_empty() {
            ui.focus.has_moved = false;
            return;
        }
        self.grab(ui);
        self.follow_grabs(ui);
        if input.wheel != 0.0 {
            let under = around(&ui.shown, ui.pointing.mouse.and_then(|aim| aim.top));
            self.shift_first(under, None, |_| -f64::from(input.wheel) * NOTCH);
        }
        self.follow_keys(ui, input);
    }

    /// Moves the first of `scrolls` that can move, by what `by` makes of its length.
    fn shift_first<'a>(
        &mut self,
        mut scrolls: impl Iterator<Item = &'a Element>,
        axis: Option<usize>,
        by: impl Fn(f64) -> f64,
    ) {
        scrolls.any(|element| {
            let scroll =
                self.all.get_mut(&element.id).filter(|it| axis.is_none_or(|axis| axis == it.axis));
            scroll.is_some_and(|scroll| {
                scroll.speed = 0.0;
                scroll.shift(by(element.rect.size()[scroll.axis].into()))
            })
        });
    }

    /// Decides which presses are scrolling.
    fn grab(&mut self, ui: &mut Interface) {
        let shown = &ui.shown;
        for press in &mut ui.pointing.presses {
            let Some(on) = press.on.and_then(|id| shown.find(id)) else { continue };
            let (element, finger) = (&shown.elements[on], press.pointer.finger);
            let origin = if finger.is_some() { press.pointer.origin } else { press.aim.pos };
            let last = element.local(origin);
            for outer in around(shown, Some(on)).filter(|_| press.ticks == 0) {
                let Some(scroll) = self.all.get_mut(&outer.id).filter(|it| it.range > 0.0) else {
                    continue;
                };
                if element.kind == Kind::ScrollBar {
                    let travel = (outer.rect.size() - element.rect.size())[scroll.axis].max(1.0);
                    let gain = scroll.range / f64::from(travel);
                    self.grabs.push(Grab { scroll: outer.id, finger, last, gain });
                    break;
                }
                press.is_undecided = finger.is_some();
                // The touch that stops a fling presses nothing.
                if std::mem::take(&mut scroll.speed).abs() > 2.0 {
                    press.target = None;
                }
            }
            let moved = (element.local(press.aim.pos) - last).abs();
            if !press.is_undecided || moved.max_element() < SLOP {
                continue;
            }
            press.is_undecided = false;
            let (axis, target) =
                (usize::from(moved.y > moved.x), press.target.and_then(|id| shown.find(id)));
            let has_own_use = target.map(|at| &shown.elements[at]).is_some_and(|target| {
                (target.kind == Kind::Slider && axis == 0)
                    || target.kind == Kind::Stick
                    || (target.is_draggable && press.ticks >= TICKS_TO_PICK_UP)
            });
            let goes_that_way = |it: &&Element| {
                self.all.get(&it.id).is_some_and(|it| it.axis == axis && it.range > 0.0)
            };
            if let Some(outer) =
                around(shown, Some(on)).find(goes_that_way).filter(|_| !has_own_use)
            {
                press.target = None;
                self.grabs.push(Grab { scroll: outer.id, finger, last, gain: -1.0 });
            }
        }
    }

    fn follow_grabs(&mut self, ui: &Interface) {
        let grabs = &self.grabs;
        for (_, scroll) in
            self.all.iter_mut().filter(|it| !grabs.iter().any(|grab| grab.scroll == *it.0))
        {
            let goes_on = scroll.speed.abs() > 0.2 && scroll.shift(scroll.speed);
            scroll.speed = if goes_on { scroll.speed * FRICTION } else { 0.0 };
        }
        let mut follow = |grab: &mut Grab| {
            let press =
                ui.pointing.presses.iter().find(|press| press.pointer.finger == grab.finger)?;
            let (scroll, index) = (self.all.get_mut(&grab.scroll)?, ui.shown.find(grab.scroll)?);
            let pos =
                Some(ui.shown.elements[index].local(press.aim.pos)).filter(|it| it.is_finite())?;
            let by =
                f64::from((pos - std::mem::replace(&mut grab.last, pos))[scroll.axis]) * grab.gain;
            scroll.shift(by);
            // A finger that lifts is often reported where it last was, which is no sign of stopping.
            if grab.gain < 0.0 && (by != 0.0 || press.pointer.is_down) {
                scroll.speed += (by - scroll.speed) * 0.5;
            }
            press.pointer.is_down.then_some(())
        };
        self.grabs.retain_mut(|grab| follow(grab).is_some());
    }

    fn follow_keys(&mut self, ui: &mut Interface, input: &Input) {
        let (has_moved, shown) = (std::mem::take(&mut ui.focus.has_moved), &ui.shown);
        let Some(index) = ui.focused() else { return };
        let focused = &shown.elements[index];
        let mut rect = focused.rect.grown(MARGIN);
        for outer in around(shown, focused.parent).filter(|_| has_moved) {
            let Some(scroll) = self.all.get_mut(&outer.id) else { continue };
            let by = (rect.max - outer.rect.max).max(Vec2::ZERO).min(rect.min - outer.rect.min)
                [scroll.axis];
            let before = scroll.offset;
            (scroll.speed, _) = (0.0, scroll.shift(by.into()));
            rect = rect.moved(Vec2::AXES[scroll.axis] * (before - scroll.offset) as f32);
        }

        // The keys that page also work a scroll beside the focus, such as a text above its buttons.
        let beside =
            shown.elements.iter().filter(|it| it.kind == Kind::Scroll && it.root == focused.root);
        let Some(nearest) = around(shown, Some(index)).chain(beside).next() else { return };
        let (push, one) = (ui.focus.push, || [nearest].into_iter());
        if push != Vec2::ZERO && !(focused.keeps & push.cmpne(Vec2::ZERO)).any() {
            let axis = Some(usize::from(push.y != 0.0));
            self.shift_first(around(shown, Some(index)), axis, |_| {
                f64::from(push.element_sum()) * STEP
            });
        }
        let jumps = [("PageUp", -0.9), ("PageDown", 0.9), ("Home", -1e12), ("End", 1e12)];
        for (key, pages) in &jumps[..if focused.kind == Kind::Field { 2 } else { 4 }] {
            if input.any_pressed(&[key]) {
                self.shift_first(one(), None, |length| length * pages);
            }
        }
        let tilt = |name| input.read(name, None).map_or(0.0, |reading| f64::from(reading.value));
        let sticks = [["RightStickLeft", "RightStickRight"], ["RightStickUp", "RightStickDown"]];
        for (axis, tilt) in sticks.map(|[back, on]| tilt(on) - tilt(back)).into_iter().enumerate() {
            if tilt != 0.0 {
                self.shift_first(one(), Some(axis), |_| tilt * STICK_SPEED);
            }
        }
    }

    /// Fits a scroll to contents that reach to `extent`, and gives what it adds to their places.
    pub(super) fn fit(&mut self, element: &mut Element, extent: Vec2) -> Option<Vec2> {
        let (scroll, padding) =
            (self.all.get_mut(&element.id)?, element.sizing.flow.as_ref()?.padding);
        let (axis, along) = (scroll.axis, Vec2::AXES[scroll.axis]);
        let (lead, end) = scroll.rows.unwrap_or((0.0, extent[axis].into()));
        let range = end + f64::from((padding[1] - element.rect.size())[axis]);
        scroll.range = if range > 0.01 { range } else { 0.0 };
        scroll.shift(0.0);
        element.slack =
            [scroll.offset, scroll.range - scroll.offset].map(|left| along * left as f32);
        Some(along * (lead - scroll.offset) as f32)
    }

    /// Where the bar of a scroll that has been fitted goes.
    pub(super) fn bar(&self, element: &Element) -> Option<Rect> {
        let (&Scroll { axis, offset, range, .. }, mut rect) =
            (self.all.get(&element.id)?, element.rect);
        if range == 0.0 {
            return Some(Rect { max: rect.min, ..rect });
        }
        let seen = rect.size()[axis];
        let length = (seen * seen / (seen + range as f32)).max(SHORTEST_BAR.min(seen / 2.0));
        rect.min[axis] += (seen - length) * (offset / range) as f32;
        rect.max[axis] = rect.min[axis] + length;
        rect.min[1 - axis] = rect.max[1 - axis] - BAR_WIDTH;
        Some(rect)
    }
}

impl Interface {
    /// Readies the scroll at `index`. For a list, gives the rows to build, from 0. In its first tick
    /// its length is taken to be `guess`.
    pub(crate) fn begin_scroll(&mut self, index: usize, wish: Wish, guess: Vec2) -> Range<u32> {
        self.with_toolkit(|kit, ui| {
            let element = &ui.building.elements[index];
            let Some(flow) = &element.sizing.flow else { return 0..0 };
            let scroll = kit.scrolls.all.entry(element.id).or_default();
            (scroll.axis, scroll.ticks_unseen, scroll.rows) = (flow.axis().unwrap_or(1), 0, None);
            if wish.follows && scroll.offset >= scroll.range - 1.0 {
                scroll.offset = f64::MAX;
            }
            if let Some(offset) = wish.offset {
                (scroll.offset, scroll.speed) = (offset.max(0.0), 0.0);
            }
            let Some(Rows { count, stride }) = wish.rows else { return 0..0 };
            let seen =
                f64::from(ui.earlier(element).map_or(guess, |it| it.rect.size())[scroll.axis]);
            let [near, far] = flow.padding.map(|side| f64::from(side[scroll.axis]));
            let end = near + (f64::from(count) * stride - f64::from(flow.gap)).max(0.0);
            let top = scroll.offset.min(end + far - seen).max(0.0) - near;
            // A row more at each end gives the focus somewhere to go.
            let first = ((top / stride) as u32).saturating_sub(1).min(count);
            let last = (((top + seen) / stride) as u32).saturating_add(2).min(count);
            scroll.rows = Some((f64::from(first) * stride, end));
            first..last
        })
    }

    /// Keys work a scroll itself only if it holds no widget to move among.
    pub(crate) fn end_scroll(&mut self, index: usize) {
        let is_menu = self.top().is_menu;
        let (scroll, inside) = self.building.elements[index..].split_at_mut(1);
        let is_widget = |it: &Element| {
            it.root == scroll[0].root && it.is_pressable() && it.kind != Kind::ScrollBar
        };
        scroll[0].may_focus = is_menu && !inside.iter().any(is_widget);
    }

    /// How far a scroll had gone when the last tick ended, and how far it can go.
    pub(crate) fn scrolled(&mut self, id: Id) -> Option<(f64, f64)> {
        self.with_toolkit(|kit, _| {
            kit.scrolls.all.get(&id).map(|it| (it.offset.min(it.range), it.range))
        })
    }
}
