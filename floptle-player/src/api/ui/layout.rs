//! Rows, columns, grids, scrolls and lists, and what can be asked about them.

use std::rc::Rc;

use floptle_luau::mlua::Function;
use floptle_luau::{Options, Record, ScriptError, ScriptResult, Value};
use glam::Vec2;
use taffy::{AlignContent, AlignItems};

use super::options::{
    BODY, LETTERING, Wording, add, describe, extent, options, read_props, ruler, words,
};
use super::skins::sides;
use super::{CONTAINER, PANEL_GAP, PANEL_PADDING, WIDGET_SIZE, pressing};
use crate::api::options::{OptionsExt, POSITIVE};
use crate::api::{Call, Library};
use crate::ui::toolkit::widgets::SCROLL_BAR;
use crate::ui::toolkit::{Arrangement, Flow, Rows, Wish};
use crate::ui::{Element, Id, Kind, Length};
use crate::world::World;

pub(super) const GAP: f32 = 10.0;
/// Room for a scroll's bar.
const GUTTER: f32 = 16.0;
const LIST_HEIGHT: f32 = 400.0;
const MOST_COLUMNS: usize = 1000;
/// taffy numbers a grid's lines in 16 bits.
const MOST_GRID_ROWS: usize = 9000;

pub(super) const FLOW: &[&str] = &["justify", "wrap"];
const SCROLL: &[&str] = &["justify", "direction", "scrollTo", "follow"];

const ALIGNS: &[(&str, AlignItems)] = &[
    ("start", AlignItems::START),
    ("center", AlignItems::CENTER),
    ("end", AlignItems::END),
    ("stretch", AlignItems::STRETCH),
];
const JUSTIFIES: &[(&str, AlignContent)] = &[
    ("start", AlignContent::START),
    ("center", AlignContent::SAFE_CENTER),
    ("end", AlignContent::SAFE_END),
    ("between", AlignContent::SPACE_BETWEEN),
    ("evenly", AlignContent::SPACE_EVENLY),
];

pub(super) fn add_to(library: Library) -> Library {
    library
        .function("row", |call| group(call, FLOW, |_| Ok(Arrangement::Row)))
        .function("column", |call| group(call, FLOW, |_| Ok(Arrangement::Column)))
        .function("grid", |call| group(call, &["justify", "columns"], columns))
        .function("scroll", |call| scroll(call, false))
        .function("list", |call| scroll(call, true))
        .function("measure", |call| {
            let super::RichText { text, pieces } = super::rich_text(call)?;
            let own = call.options(&[LETTERING, &["width"]].concat())?;
            let mut look = call.world.ui.theme.look.clone();
            look.set_all(&read_props(call, &own)?);
            look.lettering.pieces = pieces;
            let wrap = own.maybe_number("width", POSITIVE)?.map(|width| width as f32);
            Ok(<(f32, f32)>::from(extent(call.world, &text, &look.lettering, wrap)))
        })
        .function("state", |call| {
            let (name, ui) = (call.arg::<Option<Wording>>("id")?, &call.world.ui);
            let (building, shown) = (&ui.building, &ui.shown);
            let element = match name.map(|name| Id::named(&name.0)) {
                None => ui.latest().map(|at| &building.elements[at]),
                Some(id) => {
                    [building, shown].iter().find_map(|all| Some(&all.elements[all.find(id)?]))
                }
            };
            Ok(element.map(|element| {
                let (rect, touch) = (
                    shown.find(element.id).map_or(element.rect, |at| shown.elements[at].rect),
                    element.touch,
                );
                let (Vec2 { x, y }, size) = (rect.min, rect.size());
                let keys =
                    &[c"x", c"y", c"width", c"height", c"hovered", c"held", c"clicked", c"focused"];
                Record(
                    keys,
                    (
                        x,
                        y,
                        size.x,
                        size.y,
                        touch.is_hovered,
                        touch.is_held,
                        touch.is_clicked,
                        touch.has_focus,
                    ),
                )
            }))
        })
        .function("focus", |call| {
            call.world.ui.focus.wanted = Some(Id::named(&words(call, "id")?));
            Ok(())
        })
}

fn columns(own: &Options) -> ScriptResult<Arrangement> {
    let columns = match own.get::<Value>("columns")? {
        list if list.is_table() => own.get("columns")?,
        _ => vec![Length::Grow; own.number("columns", 1.0..=MOST_COLUMNS as f64, 2.0)? as usize],
    };
    match columns.len() {
        1..=MOST_COLUMNS => Ok(Arrangement::Grid(columns)),
        _ => Err(ScriptError::new("option `columns`: expected from 1 to 1,000 widths")),
    }
}

/// `usual`, with the changes that the options make.
pub(super) fn flow(own: &Options, usual: Flow) -> ScriptResult<Flow> {
    let padding = own.given("padding").map(|_| sides(own, "padding", 0.0)).transpose()?;
    Ok(Flow {
        gap: own.single("gap", POSITIVE, usual.gap)?,
        padding: padding.map_or(usual.padding, |[left, top, right, bottom]| {
            [Vec2::new(left, top), Vec2::new(right, bottom)]
        }),
        align: own.choice("align", ALIGNS, usual.align)?,
        justify: own.choice("justify", JUSTIFIES, usual.justify)?,
        wraps: own.or("wrap", usual.wraps)?,
        ..usual
    })
}

/// Adds a container, and has what follows go in it until [`close`].
pub(super) fn open(
    call: &mut Call,
    own: &Options,
    mut element: Element,
    flow: Flow,
) -> ScriptResult<usize> {
    element.sizing.flow = Some(Rc::new(flow));
    element.is_interactive |= own.or("interactive", false)?;
    let is_seen = element.look.body.fill.a > 0.0 && element.kind != Kind::Tooltip;
    element.covers |= element.is_interactive || is_seen;
    let is_menu = own.or("focusable", true)?;
    let index = add(call, own, element)?;
    call.world.ui.open_flow(index, is_menu);
    Ok(index)
}

pub(super) fn close(call: &mut Call, corner: Option<&dyn Fn(Vec2) -> Vec2>) {
    let World { ui, assets, tools, .. } = call.world;
    ui.close_flow(&ruler(assets, tools), corner);
}

/// Runs what a container holds, and closes it.
pub(super) fn fill(
    call: &mut Call,
    contents: Option<Function>,
    corner: Option<&dyn Fn(Vec2) -> Vec2>,
) {
    if let Some(contents) = contents {
        call.invoke(&contents, ());
    }
    close(call, corner);
}

/// A column down the middle, as a panel of a known size is.
pub(super) fn panel_flow() -> Flow {
    Flow { align: AlignItems::CENTER, ..Flow::new(Arrangement::Column, PANEL_GAP, PANEL_PADDING) }
}

pub(super) fn panel(
    call: &mut Call,
    own: &Options,
    element: Element,
    contents: Option<Function>,
) -> ScriptResult<usize> {
    let index = open(call, own, element, flow(own, panel_flow())?)?;
    fill(call, contents, None);
    Ok(index)
}

fn group(
    call: &mut Call,
    keys: &[&str],
    arrangement: fn(&Options) -> ScriptResult<Arrangement>,
) -> ScriptResult<(bool, bool)> {
    let own = options(call, &[CONTAINER, keys, BODY, LETTERING])?;
    let (contents, flow): (Option<Function>, _) =
        (call.arg("contents")?, flow(&own, Flow::new(arrangement(&own)?, GAP, 0.0))?);
    let most = if let Arrangement::Grid(columns) = &flow.arrangement {
        columns.len() * MOST_GRID_ROWS
    } else {
        usize::MAX
    };
    let element = describe(call, &own, Kind::Group, None)?;
    let index = open(call, &own, element, flow)?;
    if let Some(contents) = contents {
        call.invoke(&contents, ());
    }
    let is_too_long = call.world.ui.count_inside() > most;
    if is_too_long {
        call.world.ui.building.elements[index].sizing.flow =
            Some(Rc::new(Flow::new(Arrangement::Column, GAP, 0.0)));
    }
    close(call, None);
    match is_too_long {
        true => Err(ScriptError::new(
            "a grid may have only 9,000 rows; ui.list builds only those in sight",
        )),
        false => Ok(pressing(call, index)),
    }
}

/// Gives how far it has gone, and how far it can.
fn scroll(call: &mut Call, is_list: bool) -> ScriptResult<(f64, f64)> {
    let more: &[&str] = if is_list { &["count", "rowSize"] } else { &[] };
    let own = options(call, &[CONTAINER, SCROLL, more, BODY, LETTERING])?;
    let contents: Option<Function> = call.arg("contents")?;
    let axis = own.choice("direction", &[("column", 1), ("row", 0)], 1)?;
    let mut usual =
        Flow::new(if axis == 0 { Arrangement::Row } else { Arrangement::Column }, GAP, 0.0);
    (usual.padding[1][1 - axis], usual.align) = (GUTTER, AlignItems::STRETCH);
    let flow = flow(&own, usual)?;

    let row_size = own.single("rowSize", 1.0..=1e6, WIDGET_SIZE[axis])?;
    let stride = f64::from(row_size + flow.gap);
    let rows = is_list.then(|| own.get("count").map(|count| Rows { count, stride })).transpose()?;
    let offset = own
        .get::<Option<f64>>("scrollTo")?
        .map(|to| if is_list { (to - 1.0) * stride } else { to });
    let wish = Wish { offset, follows: own.or("follow", false)?, rows };

    // Scrolls that take turns in one place, as under tabs, each keep their own offset.
    let at = call.location();
    let id = call.world.ui.id_by_line(Id::named(&at.file).with(at.line.into()));
    let mut element = describe(call, &own, Kind::Scroll, Some(id))?;
    let (id, sizing) = (element.id, &mut element.sizing);
    let mut guess = call.world.input.screen();
    if let Some(Rows { count, .. }) = rows {
        let whole = (f64::from(count) * stride) as f32 - flow.gap
            + (flow.padding[0] + flow.padding[1])[axis];
        match sizing.size[axis] {
            Length::Usual => sizing.size[axis] = Length::Units(whole.clamp(0.0, LIST_HEIGHT)),
            Length::Fit => sizing.size[axis] = Length::Units(whole.clamp(0.0, guess[axis])),
            Length::Units(units) => guess[axis] = units.min(guess[axis]),
            _ => {}
        }
        if sizing.size[1 - axis] == Length::Usual && sizing.min[1 - axis] == 0.0 {
            sizing.min[1 - axis] = WIDGET_SIZE[1 - axis];
        }
    }
    let index = open(call, &own, element, flow)?;
    let built = call.world.ui.begin_scroll(index, wish, guess);
    match contents {
        Some(row) if is_list => build_rows(call, id, built, (axis, row_size), &row),
        Some(contents) => drop(call.invoke(&contents, ())),
        None => {}
    }
    call.world.ui.end_scroll(index);
    let added = add_bar(call, &own.filter(&|_| false));
    close(call, None);
    added.map(|_| call.world.ui.scrolled(id).unwrap_or_default())
}

fn build_rows(
    call: &mut Call,
    list: Id,
    rows: std::ops::Range<u32>,
    (axis, size): (usize, f32),
    row: &Function,
) {
    let flow = Rc::new(Flow::new(
        if axis == 0 { Arrangement::Column } else { Arrangement::Row },
        GAP,
        0.0,
    ));
    for number in rows.map(|row| row + 1) {
        let ui = &mut call.world.ui;
        let mut element = ui.start(Kind::Group, Some(list.with(u64::from(number) << 32)));
        (element.sizing.size[axis], element.sizing.flow) =
            (Length::Units(size), Some(Rc::clone(&flow)));
        let index = ui.add(element);
        ui.open_flow(index, true);
        let went_well = call.invoke(row, number);
        close(call, None);
        if !went_well {
            return;
        }
    }
}

fn add_bar(call: &mut Call, none: &Options) -> ScriptResult<usize> {
    let mut bar = describe(call, none, Kind::ScrollBar, None)?;
    (bar.paint, bar.place.anchor) = (SCROLL_BAR, Some(Vec2::ZERO));
    add(call, none, bar)
}
