//! Which widget the keys and the pad act on.
//!
//! Only the topmost container that has widgets takes the focus. So a dialog holds it over a menu, and
//! a button on the bare screen never steals a key from the game.

use std::collections::HashMap;

use floptle_render::Rect;
use glam::Vec2;

use super::pointing::Pointing;
use super::{Element, Id, Kind, Screenful};
use crate::input::Input;

const CONFIRM: &[&str] = &["Enter", "NumpadEnter", "Space", "PadSouth"];
const WAYS: [(Vec2, [&str; 3]); 4] = [
    (Vec2::Y, ["ArrowDown", "PadDown", "LeftStickDown"]),
    (Vec2::NEG_Y, ["ArrowUp", "PadUp", "LeftStickUp"]),
    (Vec2::X, ["ArrowRight", "PadRight", "LeftStickRight"]),
    (Vec2::NEG_X, ["ArrowLeft", "PadLeft", "LeftStickLeft"]),
];

/// A direction that is held repeats after the first of these ticks, and then this often.
const REPEAT: [u32; 2] = [24, 5];
/// How far out of a scroll's sight a widget may be for the focus to go straight to it.
const SCROLL_REACH: f32 = 120.0;
const MOST_MENUS_BEHIND: usize = 16;

#[derive(Clone, Default)]
pub(crate) struct Focus {
    pub(super) id: Option<Id>,
    /// What a script has asked for.
    pub(crate) wanted: Option<Id>,
    /// Where it was in the menus that others have opened over.
    behind: Vec<Id>,
    /// The direction that is held, and for how many ticks it has been.
    held: Option<(usize, u32)>,
    /// A push in this tick that has not moved it, and is left to the widget or its scroll.
    pub(crate) push: Vec2,
    pub(super) is_confirmed: bool,
    /// Whether it has moved, and its scrolls have yet to show it.
    pub(super) has_moved: bool,
    /// Whether keys or a pad were used more lately than a pointer.
    pub(super) is_by_keys: bool,
    is_by_touch: bool,
}

impl Focus {
    pub(super) fn begin_tick(&mut self, shown: &Screenful, pointing: &Pointing, input: &Input) {
        (self.push, self.is_confirmed, self.is_by_touch) = (Vec2::ZERO, false, input.is_touch);
        self.is_by_keys &= input.motion == Vec2::ZERO && pointing.presses.is_empty();
        for press in pointing.presses.iter().filter(|press| press.ticks == 0) {
            let pressed = shown.focusable().find(|(_, element)| Some(element.id) == press.target);
            self.id = pressed.map_or(self.id, |(_, element)| Some(element.id));
        }
        let Some(index) = self.id.and_then(|id| shown.find(id)) else {
            self.held = None;
            return;
        };
        self.is_confirmed = input.any_pressed(CONFIRM);
        let next = if input.any_pressed(&["Tab"]) {
            in_order(shown, index, !any_down(input, &["ShiftLeft", "ShiftRight"]))
        } else if let Some((way, is_repeat)) = self.way(input) {
            let next = toward(shown, index, way, !is_repeat);
            self.push = if next.is_none() { way } else { Vec2::ZERO };
            next
        } else {
            return;
        };
        self.is_by_keys = true;
        if let Some(next) = next {
            (self.id, self.has_moved) = (Some(shown.elements[next].id), true);
        }
    }

    /// The direction that is pushed in this tick, and whether that is only by its being held.
    fn way(&mut self, input: &Input) -> Option<(Vec2, bool)> {
        let still = self.held.filter(|&(way, _)| any_down(input, &WAYS[way].1));
        let pressed = WAYS.iter().position(|(_, names)| input.any_pressed(names));
        self.held = pressed.map(|way| (way, 0)).or(still.map(|(way, ticks)| (way, ticks + 1)));
        let (way, ticks) = self.held?;
        let is_due =
            ticks == 0 || (ticks >= REPEAT[0] && (ticks - REPEAT[0]).is_multiple_of(REPEAT[1]));
        is_due.then_some((WAYS[way].0, ticks > 0))
    }

    /// One that is new in this tick has no focus, so the key that opens a menu presses nothing in it.
    pub(super) fn touch(&self, element: &mut Element) {
        let has_focus = self.id == Some(element.id) && !element.is_disabled;
        let touch = &mut element.touch;
        touch.has_focus = has_focus;
        touch.shows_focus = has_focus && (!self.is_by_touch || element.kind == Kind::Field);
        touch.is_clicked |= has_focus && self.is_confirmed;
        touch.is_held |= has_focus && self.is_confirmed;
    }

    /// Finds the menu among a tick's elements, and the focus's place in it.
    pub(super) fn settle(&mut self, old: &Screenful, new: &mut Screenful) {
        new.menu = None;
        for element in
            new.elements.iter().filter(|it| it.takes_focus() || it.kind == Kind::Backdrop)
        {
            if new.menu.is_none_or(|menu| new.is_over(element.root, menu)) {
                new.menu = Some(element.root);
            }
        }
        let in_menu = |id| {
            new.find(id).filter(|&at| {
                Some(new.elements[at].root) == new.menu && new.elements[at].takes_focus()
            })
        };
        let wanted = self.wanted.take().and_then(in_menu);
        self.has_moved |= wanted.is_some();
        let was = self.id.and_then(|id| old.find(id)).map(|index| &old.elements[index]);
        let found = wanted.or_else(|| follow(was?, in_menu(was?.id), old, new)).or_else(|| {
            self.behind.retain(|&id| old.find(id).is_some() && Some(id) != self.id);
            self.behind.truncate(MOST_MENUS_BEHIND);
            let back = self.behind.iter().rev().find_map(|&id| in_menu(id));
            self.behind.extend(self.id);
            let first = new.focusable().find(|it| it.1.is_visible()).or(new.focusable().next());
            back.or(first.map(|it| it.0))
        });
        self.id = found.map(|index| new.elements[index].id);
    }
}

fn any_down(input: &Input, names: &[&str]) -> bool {
    names.iter().any(|name| input.read(name, None).is_ok_and(|reading| reading.is_down))
}

/// What has become of the widget that had the focus, unless this is another menu altogether.
/// `same` is the one that has its id.
fn follow(was: &Element, same: Option<usize>, old: &Screenful, new: &Screenful) -> Option<usize> {
    let is_alike = |other: &Element| {
        other.kind == was.kind && (other.kind == Kind::Field || other.words.text == was.words.text)
    };
    if same.is_some_and(|at| was.is_named || is_alike(&new.elements[at])) {
        return same;
    }
    let scroll = was.scroller.and_then(|at| new.find(old.elements[at].id));
    let scroll = scroll.filter(|&at| Some(new.elements[at].root) == new.menu);
    if scroll.is_none() && !is_same_menu(old, new) {
        return None;
    }
    let by_order = || {
        let place = old.focusable().position(|it| it.1.id == was.id)?;
        new.focusable().nth(place).filter(|_| old.focusable().count() == new.focusable().count())
    };
    let has_label = !was.words.text.is_empty();
    nearest(new, was.rect, &|other| has_label && is_alike(other))
        .or(same)
        .or_else(|| by_order().filter(|_| scroll.is_none()).map(|it| it.0))
        .or_else(|| {
            nearest(new, was.rect, &|it| {
                it.is_visible() && (scroll.is_none() || it.scroller == scroll)
            })
        })
        .or_else(|| nearest(new, was.rect, &|_| true))
}

/// Whether two menus share most of their labels, or have the same kinds of widget in the same places.
fn is_same_menu(old: &Screenful, new: &Screenful) -> bool {
    // A menu that is still there has had another opened over it, or the other way about.
    let root = |screen: &Screenful| screen.menu.map(|at| screen.elements[at].layer);
    if root(old) != root(new) {
        return false;
    }
    let key = |element: &Element| {
        floptle_sim::Digest(element.kind as u64).then(element.words.text.as_bytes()).0
    };
    let mut labels = HashMap::new();
    for (index, element) in new.focusable() {
        labels.insert(key(element), index);
    }
    let kept = old.focusable().filter(|it| labels.contains_key(&key(it.1))).count();
    let shape = |(_, element): (_, &Element)| (element.kind, element.rect.min.y.round());
    kept * 2 > old.focusable().count() || old.focusable().map(shape).eq(new.focusable().map(shape))
}

/// The widget for which `cost` is least. Of equals it is the first.
fn cheapest(screen: &Screenful, cost: &dyn Fn(&Element) -> Option<f32>) -> Option<usize> {
    let costs = screen.focusable().filter_map(|(index, element)| Some((index, cost(element)?)));
    costs.reduce(|best, other| if other.1 < best.1 { other } else { best }).map(|best| best.0)
}

fn nearest(screen: &Screenful, to: Rect, is_wanted: &dyn Fn(&Element) -> bool) -> Option<usize> {
    cheapest(screen, &|it| is_wanted(it).then(|| it.rect.center().distance_squared(to.center())))
}

fn in_order(screen: &Screenful, from: usize, is_forward: bool) -> Option<usize> {
    let mut all = screen.focusable().map(|it| it.0);
    match is_forward {
        true => all.clone().find(|&at| at > from).or(all.next()),
        false => all.clone().rfind(|&at| at < from).or(all.next_back()),
    }
}

/// How far it is to `to` along `way`, with straying to the side counted dearly. `None` if it is not that way.
fn distance(from: Rect, to: Rect, way: Vec2) -> Option<f32> {
    let (apart, sideways) = (to.center() - from.center(), way.perp().abs());
    let gap = apart.abs() - (from.size() + to.size()) / 2.0;
    let is_ahead = apart.dot(way) * 2.0 > from.size().max(to.size()).dot(way.abs());
    // Whatever is in line comes before whatever is not.
    let stray = gap.dot(sideways);
    let stray = if stray < 0.0 { 0.0 } else { stray * 3.0 + 200.0 };
    is_ahead.then(|| gap.dot(way.abs()) + stray + apart.abs().dot(sideways) * 0.01)
}

/// Where the focus goes from an element, unless that or its scroll has a use for the push.
fn toward(screen: &Screenful, index: usize, way: Vec2, may_wrap: bool) -> Option<usize> {
    let from = &screen.elements[index];
    let is_for_caret = from.writing.as_ref().is_some_and(|writing| writing.keeps(way));
    if (from.keeps & way.cmpne(Vec2::ZERO)).any() || is_for_caret {
        return None;
    }
    let scroll = if from.kind == Kind::Scroll { Some(index) } else { from.scroller };
    if let Some(at) = scroll {
        let is_beside = |other: &Element| other.scroller == scroll;
        let in_sight = || nearest(screen, from.rect, &|it| is_beside(it) && it.is_visible());
        let inside = (!from.is_visible()).then(in_sight).flatten().or_else(|| {
            let is_near = |it: &Element| !it.rect.overlap(it.clip.grown(SCROLL_REACH)).is_empty();
            cheapest(screen, &|it| {
                distance(from.rect, it.rect, way).filter(|_| is_beside(it) && is_near(it))
            })
        });
        let slack = screen.elements[at].slack[usize::from(way.max_element() > 0.0)];
        if inside.is_some() || slack.dot(way.abs()) > 0.5 {
            return inside;
        }
    }
    let ahead_of =
        |rect| cheapest(screen, &|it| distance(rect, it.rect, way).filter(|_| it.is_visible()));
    ahead_of(from.rect).or_else(|| {
        let is_long = scroll.is_some_and(|at| screen.elements[at].slack != [Vec2::ZERO; 2]);
        if way.y == 0.0 || !may_wrap || (is_long && from.kind != Kind::Scroll) {
            return None;
        }
        let is_behind = |it: &Element| distance(from.rect, it.rect, -way).is_some();
        let (height, wraps) =
            (screen.elements[from.root].rect.size().y, nearest(screen, from.rect, &is_behind));
        let round = wraps.and_then(|_| ahead_of(from.rect.moved(-way * (height * 2.0 + 1e3))));
        round.or_else(|| in_order(screen, index, way.y > 0.0))
    })
}
