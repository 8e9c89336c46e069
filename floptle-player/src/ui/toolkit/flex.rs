//! Lays out rows, columns and grids, with taffy's flexbox and grid.
//!
//! taffy's tree is kept from tick to tick, so only what has changed is worked out again.

use std::collections::HashMap;
use std::rc::Rc;

use floptle_render::{Align, Rect};
use glam::Vec2;
use taffy::style_helpers::{auto, fr, length, minmax, percent};
use taffy::{
    AlignContent, AlignItems, AvailableSpace, Dimension, Display, FlexDirection, FlexWrap,
    GridTemplateComponent, NodeId, Overflow, Position, Size, Style, TaffyTree,
};

use super::scroll::Scrolls;
use crate::ui::layout::Sizing;
use crate::ui::{Element, Id, Interface, Kind, Length, Lettering, Screenful, Words};

/// A widget that is wider than its label may be squeezed to this.
const NARROWEST_WIDGET: f32 = 160.0;
/// A word that is wider than this many sizes may be broken, as text with no spaces has to be.
const WIDEST_WORD: f32 = 8.0;

/// Measures a text, wrapped at a width.
pub(crate) type Ruler<'a> = &'a dyn Fn(&str, &Lettering, Option<f32>) -> Vec2;

#[derive(Clone, PartialEq)]
pub(crate) enum Arrangement {
    Row,
    Column,
    /// With the width of each column.
    Grid(Vec<Length>),
}

/// How a container lays out its contents.
#[derive(Clone, PartialEq)]
pub(crate) struct Flow {
    pub(crate) arrangement: Arrangement,
    pub(crate) gap: f32,
    /// At the top left, and at the bottom right.
    pub(crate) padding: [Vec2; 2],
    /// Across its direction, and along it.
    pub(crate) align: AlignItems,
    pub(crate) justify: AlignContent,
    pub(crate) wraps: bool,
}

impl Flow {
    /// A row centres what is in it, and the others stretch it.
    pub(crate) fn new(arrangement: Arrangement, gap: f32, padding: f32) -> Self {
        let align =
            if arrangement == Arrangement::Row { AlignItems::CENTER } else { AlignItems::STRETCH };
        let padding = [Vec2::splat(padding); 2];
        Self { arrangement, gap, padding, align, justify: AlignContent::START, wraps: false }
    }

    /// The axis that it runs along. A grid has none.
    pub(super) fn axis(&self) -> Option<usize> {
        [Arrangement::Row, Arrangement::Column].iter().position(|own| *own == self.arrangement)
    }

    pub(super) fn text_align(&self) -> Align {
        match self.align {
            _ if self.arrangement == Arrangement::Row => Align::Left,
            AlignItems::CENTER => Align::Center,
            AlignItems::END => Align::Right,
            _ => Align::Left,
        }
    }
}

/// Where an element is, as far as its style goes.
#[derive(Clone, Copy, PartialEq)]
enum Setting {
    /// On a screen or a panel, with this much room, and at most this size.
    Outermost(Vec2, Vec2),
    Anchored,
    /// Along this axis or in a grid, and whether that scrolls.
    Flowing(Option<usize>, bool),
}

/// All that an element's layout depends on, but its contents.
#[derive(Clone, PartialEq)]
struct Spec {
    kind: Kind,
    sizing: Sizing,
    setting: Setting,
    /// Whether a scroll inside it can give way.
    has_scroll: bool,
    words: Option<Words>,
}

/// What taffy has been told of an element.
#[derive(Clone)]
struct Mirror {
    node: NodeId,
    spec: Spec,
    /// Stands for the ids of its children, in order.
    children: Id,
    round: u64,
}

#[derive(Clone)]
pub(super) struct Flex {
    /// Snapshots share it for as long as nothing changes.
    tree: Rc<TaffyTree<Id>>,
    mirrors: HashMap<Id, Mirror>,
    /// Counts the ticks, and the mirrors that this one has used.
    round: u64,
    used: usize,
}

impl Default for Flex {
    fn default() -> Self {
        let mut tree = TaffyTree::new();
        // A unit is not a pixel.
        tree.disable_rounding();
        Self { tree: Rc::new(tree), mirrors: HashMap::new(), round: 1, used: 0 }
    }
}

/// One element of the family that is being laid out. Places count from the family's first.
#[derive(Clone, Copy)]
struct Member {
    node: Option<NodeId>,
    first_child: Option<usize>,
    next: Option<usize>,
    children: Id,
    has_scroll: bool,
    /// What scrolling adds to the places of its contents.
    shift: Vec2,
}

impl Flex {
    /// Gives a place to the element at `top`, and to all that is in it.
    pub(super) fn lay_out(
        &mut self,
        ui: &mut Interface,
        top: usize,
        scrolls: &mut Scrolls,
        ruler: Ruler,
        corner: Option<&dyn Fn(Vec2) -> Vec2>,
    ) -> Option<()> {
        let screen =
            ui.open.iter().rfind(|open| open.element.is_none())?.container.as_ref()?.size();
        let (container, all) = (ui.open.last_mut()?.container.as_mut()?, &mut ui.building);
        let room = container.room(all.elements[top].place);
        let mut members = self.mirror(all, top, Setting::Outermost(room, room.with_y(screen.y)))?;
        let root = members[0].node?;
        if self.tree.dirty(root).ok()? {
            self.compute(root, room, all, ruler)?;
        }

        for (index, place) in (top..).zip(0..members.len()) {
            let Some(node) = members[place].node else { continue };
            let layout = self.tree.unrounded_layout(node);
            let size = Vec2::new(layout.size.width, layout.size.height);
            let (before, rest) = all.elements.split_at_mut(index);
            let element = &mut rest[0];
            let (min, clip) = match element.parent.filter(|_| index > top) {
                None => {
                    let usual = container.place(element.place, size).min;
                    (corner.map_or(usual, |corner| corner(size)), container.clip)
                }
                Some(at) => {
                    let (outer, [near, far]) =
                        (&before[at], before[at].sizing.flow.as_ref()?.padding);
                    let within = match element.place.anchor {
                        Some(anchor) => near + (outer.rect.size() - near - far - size) * anchor,
                        None => {
                            Vec2::new(layout.location.x, layout.location.y)
                                + members[at - top].shift
                        }
                    };
                    let clip =
                        if outer.clips() { outer.clip.overlap(outer.rect) } else { outer.clip };
                    (outer.rect.min + within + element.place.offset, clip)
                }
            };
            (element.rect, element.clip) = (Rect { min, max: min + size }, clip);
            match element.kind {
                Kind::Scroll => members[place].shift = scrolls.fit(element, self.extent(node)?)?,
                Kind::ScrollBar => element.rect = scrolls.bar(&before[element.parent?])?,
                _ => {}
            }
        }
        Some(())
    }

    /// Brings taffy's tree up to date with the elements from `top` on.
    fn mirror(&mut self, all: &Screenful, top: usize, outermost: Setting) -> Option<Vec<Member>> {
        let (children, shift) = (Id::SCREEN, Vec2::ZERO);
        let blank = Member {
            node: None,
            first_child: None,
            next: None,
            children,
            has_scroll: false,
            shift,
        };
        let mut members = vec![blank; all.elements.len() - top];
        // Backwards, so that each is reached after its contents. A layer inside it has a root of its own.
        let family = all.elements[top..].iter().enumerate().rev();
        for (place, element) in family.filter(|it| it.1.root == all.elements[top].root) {
            let parent = element.parent.filter(|_| place > 0);
            let setting = match parent.map(|at| &all.elements[at]) {
                None => outermost,
                Some(_) if element.place.anchor.is_some() => Setting::Anchored,
                Some(outer) => {
                    Setting::Flowing(outer.sizing.flow.as_ref()?.axis(), outer.kind == Kind::Scroll)
                }
            };
            let has_scroll = members[place].has_scroll || element.kind == Kind::Scroll;
            let words = (element.kind == Kind::Text).then(|| element.words.clone());
            let spec = Spec {
                kind: element.kind,
                sizing: element.sizing.clone(),
                setting,
                has_scroll,
                words,
            };
            members[place].node = Some(self.update(element.id, spec, &members, place)?);
            if let Some(at) = parent {
                let outer = &mut members[at - top];
                (outer.children, outer.has_scroll) =
                    (outer.children.then(element.id), outer.has_scroll || has_scroll);
                members[place].next = outer.first_child.replace(place);
            }
        }
        Some(members)
    }

    fn update(&mut self, id: Id, spec: Spec, members: &[Member], place: usize) -> Option<NodeId> {
        let mirror = match self.mirrors.get_mut(&id) {
            Some(mirror) => {
                if mirror.spec != spec {
                    Rc::make_mut(&mut self.tree).set_style(mirror.node, spec.style()).ok()?;
                    mirror.spec = spec;
                }
                mirror
            }
            None => {
                let node =
                    Rc::make_mut(&mut self.tree).new_leaf_with_context(spec.style(), id).ok()?;
                self.mirrors.entry(id).or_insert(Mirror {
                    node,
                    spec,
                    children: Id::SCREEN,
                    round: 0,
                })
            }
        };
        self.used += usize::from(std::mem::replace(&mut mirror.round, self.round) != self.round);
        let Member { children, first_child, .. } = members[place];
        if std::mem::replace(&mut mirror.children, children) != children {
            let places = std::iter::successors(first_child, |&at| members[at].next);
            let nodes = Vec::from_iter(places.filter_map(|at| members[at].node));
            Rc::make_mut(&mut self.tree).set_children(mirror.node, &nodes).ok()?;
        }
        Some(mirror.node)
    }

    fn compute(&mut self, root: NodeId, room: Vec2, all: &Screenful, ruler: Ruler) -> Option<()> {
        let space = Size { width: room.x, height: room.y }.map(AvailableSpace::Definite);
        let tree = Rc::make_mut(&mut self.tree);
        let measured = tree.compute_layout_with_measure(root, space, |inputs, _, id, style| {
            taffy::compute_leaf_layout(
                inputs,
                style,
                |_, _| 0.0,
                |known, space| {
                    let space = known.width.map_or(space.width, AvailableSpace::Definite);
                    let index = id.and_then(|id| all.find(*id));
                    let Vec2 { x, y } =
                        index.map_or(Vec2::ZERO, |at| measure(all, at, space, ruler));
                    Size { width: x, height: y }
                },
            )
        });
        measured.ok()
    }

    /// How far a node's contents reach.
    fn extent(&self, node: NodeId) -> Option<Vec2> {
        let flows = |child: &NodeId| {
            self.tree.style(*child).is_ok_and(|it| it.position != Position::Absolute)
        };
        let ends = self.tree.children(node).ok()?.into_iter().filter(flows).map(|child| {
            let taffy::Layout { location, size, .. } = self.tree.unrounded_layout(child);
            Vec2::new(location.x + size.width, location.y + size.height)
        });
        Some(ends.fold(Vec2::ZERO, Vec2::max))
    }

    /// Ends a tick. The order in which nodes go changes only the numbers of later ones.
    pub(super) fn drop_unused(&mut self) {
        if std::mem::take(&mut self.used) < self.mirrors.len() {
            let unused = self.mirrors.extract_if(|_, mirror| mirror.round != self.round);
            let (unused, tree) =
                (Vec::from_iter(unused.map(|it| it.1.node)), Rc::make_mut(&mut self.tree));
            // A node that still had a parent would be searched for among that parent's children.
            unused.iter().for_each(|&node| drop(tree.set_children(node, &[])));
            unused.iter().for_each(|&node| drop(tree.remove(node)));
        }
        self.round += 1;
    }
}

/// The size of something with nothing in it, given this much width.
fn measure(all: &Screenful, index: usize, space: AvailableSpace, ruler: Ruler) -> Vec2 {
    let element = &all.elements[index];
    let (Element { words, look, .. }, natural) = (element, element.sizing.natural);
    // taffy finds a column's height before it holds the column to its greatest width.
    let (mut most, mut padding) = (space.into_option().unwrap_or(f32::INFINITY), 0.0);
    for Element { sizing, .. } in all.lineage(index).map(|at| &all.elements[at]) {
        padding += sizing.flow.as_ref().map_or(0.0, |flow| flow.padding[0].x + flow.padding[1].x);
        most = most.min((sizing.max.x - padding).max(0.0));
    }
    match (element.kind, space) {
        (Kind::Text, AvailableSpace::MinContent) => {
            let longest = words.text.split_whitespace().max_by_key(|word| word.len()).unwrap_or("");
            let width = if longest.len() == words.text.len() {
                natural.x
            } else {
                ruler(longest, &look.lettering, None).x
            };
            natural.with_x(width.min(look.lettering.size * WIDEST_WORD))
        }
        (Kind::Text, _) if most + 0.01 < natural.x => {
            ruler(&words.text, &look.lettering, Some(most))
        }
        (Kind::Slider | Kind::Field | Kind::Progress, AvailableSpace::MinContent) => {
            natural.with_x(natural.x.min(NARROWEST_WIDGET))
        }
        _ => natural,
    }
}

impl Spec {
    fn style(&self) -> Style {
        let Sizing { size: mut lengths, min, mut max, weight, natural, keeps_shape, .. } =
            self.sizing;
        let mut style = Style { position: Position::Relative, ..Style::DEFAULT };
        if let Some(flow) = &self.sizing.flow {
            flow.apply(&mut style);
        }
        if keeps_shape && lengths == [Length::Usual; 2] {
            lengths = natural.to_array().map(Length::Units);
        } else if keeps_shape && lengths.contains(&Length::Usual) && natural.min_element() > 0.0 {
            style.aspect_ratio = Some(natural.x / natural.y);
        }
        let mut size = lengths.map(|side| match side {
            Length::Usual | Length::Fit => Dimension::auto(),
            Length::Grow => percent(1.0),
            Length::Units(units) => length(units),
            Length::Share(share) => percent(share),
        });
        let mut least = min.to_array().map(|side| if side > 0.0 { length(side) } else { auto() });

        match self.setting {
            Setting::Outermost(room, most) => {
                for axis in 0..2 {
                    match self.sizing.side(axis, room) {
                        Some(side) => size[axis] = length(side),
                        None => max[axis] = max[axis].min(most[axis]),
                    }
                }
            }
            Setting::Anchored => style.position = Position::Absolute,
            Setting::Flowing(along, is_in_scroll) => {
                for axis in 0..2 {
                    let grows = lengths[axis] == Length::Grow;
                    if grows {
                        size[axis] = auto();
                    }
                    let own = match lengths[axis] {
                        Length::Grow => Some(AlignItems::STRETCH),
                        Length::Fit => Some(AlignItems::START),
                        _ => None,
                    };
                    match along {
                        Some(main) if main == axis => {
                            let is_loose =
                                matches!(lengths[axis], Length::Usual | Length::Fit | Length::Grow);
                            let yields = self.kind == Kind::Scroll || (is_loose && self.has_scroll);
                            let shrinks = !is_in_scroll && (yields || (is_loose && axis == 0));
                            style.flex_shrink = f32::from(shrinks);
                            if grows {
                                (style.flex_grow, style.flex_basis) = (weight, percent(0.0));
                            }
                            if yields && min[axis] == 0.0 {
                                least[axis] = length(0.0);
                            }
                        }
                        // What fits keeps its size, but is still aligned as its neighbours are.
                        Some(_) if lengths[axis] == Length::Fit && axis == 1 => {}
                        None if axis == 0 => style.justify_self = own,
                        _ => style.align_self = own,
                    }
                }
            }
        }
        if self.kind == Kind::Scroll {
            style.overflow = taffy::Point { x: Overflow::Scroll, y: Overflow::Scroll };
        }
        let most = max.to_array().map(|side| if side.is_finite() { length(side) } else { auto() });
        style.size = Size { width: size[0], height: size[1] };
        style.min_size = Size { width: least[0], height: least[1] };
        style.max_size = Size { width: most[0], height: most[1] };
        style
    }
}

impl Flow {
    fn apply(&self, style: &mut Style) {
        let [near, far] = self.padding;
        let [left, top, right, bottom] = [near.x, near.y, far.x, far.y].map(length);
        style.padding = taffy::Rect { left, right, top, bottom };
        style.gap = Size { width: length(self.gap), height: length(self.gap) };
        (style.align_items, style.justify_content) = (self.align, self.justify);
        if self.wraps {
            (style.flex_wrap, style.align_content) = (FlexWrap::Wrap, AlignContent::START);
        }
        match &self.arrangement {
            Arrangement::Row => {}
            Arrangement::Column => style.flex_direction = FlexDirection::Column,
            Arrangement::Grid(columns) => {
                let track = |width: &Length| match *width {
                    Length::Usual | Length::Grow => minmax(auto(), fr(1.0)),
                    Length::Fit => auto(),
                    Length::Units(units) => length(units),
                    Length::Share(share) => percent(share),
                };
                style.grid_template_columns =
                    columns.iter().map(track).map(GridTemplateComponent::Single).collect();
                (style.display, style.align_content) = (Display::Grid, AlignContent::START);
                let is_stretched = self.align == AlignItems::STRETCH;
                style.justify_items = self.align;
                style.align_items = if is_stretched { AlignItems::CENTER } else { self.align };
            }
        }
    }
}
