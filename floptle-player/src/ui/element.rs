//! One thing in the interface, and all those of a tick.

use std::collections::HashMap;
use std::rc::Rc;

use floptle_fs::GamePath;
use floptle_render::Rect;
use floptle_sim::Digest;
use glam::{BVec2, Mat3, Vec2, Vec3Swizzles};

use super::layout::{Place, Sizing};
use super::paint::{Painter, Pin};
use super::pointing::Touch;
use super::skins::Transition;
use super::{Look, paint};

/// What an element is known by from tick to tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id(u64);

impl Id {
    pub(crate) const SCREEN: Self = Self(0);

    pub(crate) fn named(name: &str) -> Self {
        Self(Digest(1).then(name.as_bytes()).0)
    }

    /// The id of something inside this one.
    pub(crate) fn with(self, number: u64) -> Self {
        Self(Digest(self.0).then(&number.to_le_bytes()).0)
    }

    pub(super) fn bits(self) -> u64 {
        self.0
    }

    pub(super) fn then(self, other: Self) -> Self {
        self.with(other.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Text,
    Image,
    Panel,
    /// A row, a column or a grid.
    Group,
    Button,
    Slider,
    Field,
    Stick,
    Toggle,
    Choice,
    Tab,
    Progress,
    Scroll,
    ScrollBar,
    Backdrop,
    Dialog,
    Tooltip,
}

impl Kind {
    pub(super) const COUNT: usize = Self::Tooltip as usize + 1;
}

/// Where in the world an element is, if it is not simply on the screen.
#[derive(Debug, PartialEq)]
pub(crate) enum Venue {
    Pin(Pin),
    Surface(Surface),
}

/// A screen of its own, which is drawn to a target and shown on a plane.
#[derive(Debug, PartialEq)]
pub(crate) struct Surface {
    pub(crate) target: GamePath,
    pub(crate) size: Vec2,
    pub(crate) pixels_per_unit: f32,
    /// Each takes `(x, y, 1)` of the real screen to the camera's ray, in the plane's own space.
    pub(crate) origin: Mat3,
    pub(crate) direction: Mat3,
    /// How far from the camera it can be pressed.
    pub(crate) reach: f32,
}

#[derive(Clone)]
pub(crate) struct Element {
    pub(crate) kind: Kind,
    pub(crate) id: Id,
    pub(super) is_named: bool,
    /// Its index in the last tick.
    pub(crate) earlier: Option<usize>,
    pub(super) parent: Option<usize>,
    /// The outermost element that it is in, or itself.
    pub(super) root: usize,
    /// The innermost scroll that it is in.
    pub(super) scroller: Option<usize>,
    /// Higher ones are drawn later. The screen's is 0.
    pub(super) layer: f32,
    pub(super) venue: Option<Rc<Venue>>,

    pub(crate) place: Place,
    pub(crate) sizing: Sizing,
    pub(crate) rect: Rect,
    /// What its containers leave to be seen.
    pub(super) clip: Rect,
    /// Whether it was given its `rect` as it was added.
    pub(super) is_placed: bool,
    /// How far its offset changed in this tick, and whether it is drawn on its way.
    pub(super) speed: Vec2,
    pub(super) slides: bool,
    /// How far a scroll can still go back, and forward.
    pub(super) slack: [Vec2; 2],

    pub(crate) look: Look,
    pub(crate) transition: Option<Rc<Transition>>,
    pub(crate) paint: Painter,
    pub(crate) words: Words,
    pub(crate) writing: Option<Rc<super::field::Writing>>,
    /// What a choice shows, or a slider reads.
    pub(crate) detail: Option<Rc<str>>,
    /// What a screen reader calls it, in place of its text.
    pub(crate) label: Option<Rc<str>>,
    /// How full it is, or how far it is pushed.
    pub(crate) value: Vec2,

    /// Whether it takes the pointer from what is below it.
    pub(crate) covers: bool,
    pub(crate) is_interactive: bool,
    pub(super) is_draggable: bool,
    pub(crate) may_focus: bool,
    pub(crate) is_disabled: bool,
    pub(crate) is_selected: bool,
    /// The axes along which it uses the arrows itself.
    pub(crate) keeps: BVec2,
    pub(crate) touch: Touch,
}

/// An element's text, as it was measured.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Words {
    pub(crate) text: Rc<str>,
    pub(crate) wrap: Option<f32>,
    pub(crate) extent: Vec2,
    /// How many of its fonts had arrived.
    pub(crate) fonts: usize,
}

impl Element {
    pub(super) fn new(kind: Kind, id: Id, look: Look) -> Self {
        use Kind::*;
        let is_interactive =
            matches!(kind, Button | Slider | Field | Stick | Toggle | Choice | Tab | ScrollBar);
        Self {
            kind,
            id,
            is_named: false,
            earlier: None,
            parent: None,
            root: 0,
            scroller: None,
            layer: 0.0,
            venue: None,
            place: Place::default(),
            sizing: Sizing::default(),
            rect: Rect::new(0.0, 0.0, 0.0, 0.0),
            clip: Rect::EVERYWHERE,
            is_placed: false,
            speed: Vec2::ZERO,
            slides: false,
            slack: [Vec2::ZERO; 2],
            look,
            transition: None,
            paint: paint::body,
            words: Words::default(),
            writing: None,
            detail: None,
            label: None,
            value: Vec2::ZERO,
            covers: is_interactive || matches!(kind, Panel | Scroll | Backdrop | Dialog),
            is_interactive,
            is_draggable: false,
            may_focus: false,
            is_disabled: false,
            is_selected: false,
            keeps: BVec2::new(matches!(kind, Slider | Field | Choice), false),
            touch: Touch::default(),
        }
    }

    pub(crate) fn painted_by(self, paint: Painter) -> Self {
        Self { paint, ..self }
    }

    pub(super) fn clips(&self) -> bool {
        matches!(self.kind, Kind::Panel | Kind::Scroll | Kind::Dialog)
    }

    pub(super) fn is_pressable(&self) -> bool {
        self.is_interactive && !self.is_disabled && self.kind != Kind::Stick
    }

    pub(super) fn takes_focus(&self) -> bool {
        let is_widget = self.is_pressable() && self.kind != Kind::ScrollBar;
        let scrolls = self.kind == Kind::Scroll && self.slack != [Vec2::ZERO; 2];
        self.may_focus && (is_widget || scrolls) && !self.rect.is_empty()
    }

    pub(super) fn is_visible(&self) -> bool {
        !self.rect.overlap(self.clip).is_empty()
    }

    pub(super) fn surface(&self) -> Option<&Surface> {
        if let Some(Venue::Surface(surface)) = self.venue.as_deref() { Some(surface) } else { None }
    }

    /// Where a point of the screen is in its own units. That is NaN if the point misses its surface.
    pub(super) fn local(&self, point: Vec2) -> Vec2 {
        let Some(surface) = self.surface() else { return point };
        let [from, way] = [surface.origin, surface.direction].map(|ray| ray * point.extend(1.0));
        let depth = -from.y / way.y;
        let is_facing = from.y > 0.0 && depth > 0.0 && depth < surface.reach;
        if is_facing { ((from + way * depth).xz() + 0.5) * surface.size } else { Vec2::NAN }
    }

    pub(super) fn is_at(&self, point: Vec2) -> bool {
        self.rect.overlap(self.clip).contains(self.local(point))
    }
}

/// The elements of one tick, each after its parent.
#[derive(Clone, Default)]
pub(crate) struct Screenful {
    pub(crate) elements: Vec<Element>,
    /// Only ever looked into, so its order shows nowhere.
    by_id: HashMap<u64, usize>,
    /// The outermost element that keys and pads work.
    pub(super) menu: Option<usize>,
}

impl Screenful {
    pub(super) fn clear(&mut self) {
        self.elements.clear();
        self.by_id.clear();
    }

    pub(super) fn push(&mut self, element: Element) {
        self.by_id.insert(element.id.0, self.elements.len());
        self.elements.push(element);
    }

    pub(crate) fn find(&self, id: Id) -> Option<usize> {
        self.by_id.get(&id.0).copied()
    }

    /// An element, and then each that it is in.
    pub(super) fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&at| self.elements[at].parent)
    }

    pub(super) fn is_over(&self, index: usize, other: usize) -> bool {
        (self.elements[index].layer, index) > (self.elements[other].layer, other)
    }

    /// The topmost element that covers `point`. A locked pointer reaches only surfaces.
    pub(super) fn top_at(&self, point: Vec2, is_locked: bool) -> Option<usize> {
        let mut top = None;
        for (index, element) in self.elements.iter().enumerate() {
            let is_hit = element.covers
                && (!is_locked || element.surface().is_some())
                && element.is_at(point);
            if is_hit && top.is_none_or(|top| self.is_over(index, top)) {
                top = Some(index);
            }
        }
        top
    }

    /// What keys and pads can reach, in order.
    pub(super) fn focusable(&self) -> impl DoubleEndedIterator<Item = (usize, &Element)> + Clone {
        let is_in_menu =
            |element: &Element| Some(element.root) == self.menu && element.takes_focus();
        self.elements.iter().enumerate().filter(move |(_, element)| is_in_menu(element))
    }
}
