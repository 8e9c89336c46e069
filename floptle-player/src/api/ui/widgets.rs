//! Toggles, choices, tabs, bars, image buttons, dialogs, tooltips, and drag and drop.

use floptle_luau::mlua::Function;
use floptle_luau::{Data, Finite, FromScript, ScriptError, ScriptResult, Value};
use glam::Vec2;
use taffy::AlignItems;

use super::layout::{FLOW, GAP, close, fill, flow, open, panel_flow};
use super::options::{BODY, LETTERING, WIDGET, Wording, add, describe, extent, options, words};
use super::{CONTAINER, add_text, picture_size, pressing, scale, widget};
use crate::FileKind;
use crate::api::options::{OptionsExt, POSITIVE, want};
use crate::api::{Call, Library};
use crate::timestep::DT;
use crate::ui::toolkit::widgets::{CHOICE, TOGGLE};
use crate::ui::toolkit::{Arrangement, Flow};
use crate::ui::widgets::{BAR, BUTTON, IMAGE};
use crate::ui::{Kind, Length};
use crate::world::World;

const ICON_BUTTON: f32 = 80.0;
const BAR_HEIGHT: f32 = 20.0;
const TOOLTIP_WIDTH: f32 = 420.0;

pub(super) fn add_to(library: Library) -> Library {
    library
        .function("toggle", |call| {
            let (label, is_on) = (words(call, "text")?, call.arg::<Option<bool>>("on")?);
            let own = options(call, &[LETTERING, BODY, WIDGET])?;
            let mut element = widget(call, &own, Kind::Toggle, &label)?;
            (element.paint, element.is_selected) = (TOGGLE, is_on.unwrap_or(false));
            add(call, &own, element).map(|index| call.world.ui.flip(index))
        })
        .function("choice", choice)
        .function("tabs", tabs)
        .function("progress", |call| {
            let Finite(value) = call.arg("value")?;
            let own = options(call, &[LETTERING, BODY, WIDGET, &["min", "max", "text"]])?;
            let text = own.get::<Option<Wording>>("text")?.map(|it| it.0).unwrap_or_default();
            let mut element = widget(call, &own, Kind::Progress, &text)?;
            element.sizing.natural.y =
                if text.is_empty() { BAR_HEIGHT } else { element.look.lettering.size * 1.4 };
            (element.paint, element.value.x) = (BAR, scale(&own)?.share(value) as f32);
            add(call, &own, element).map(drop)
        })
        .function("imageButton", image_button)
        .function("dialog", dialog)
        .function("tooltip", tooltip)
        .function("drag", |call| {
            let (payload, index) = (call.arg("payload")?, latest(call)?);
            match payload {
                Data::Nil => Ok(false),
                payload => Ok(call.world.ui.offer(index, payload)),
            }
        })
        .function("drop", |call| latest(call).map(|index| call.world.ui.accept(index)))
}

fn latest(call: &Call) -> ScriptResult<usize> {
    call.world
        .ui
        .latest()
        .ok_or_else(|| ScriptError::new("call this just after drawing the thing that it is for"))
}

struct Name(String);

impl FromScript<'_> for Name {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        Ok(Self(value.read::<Wording>()?.0.into_owned()))
    }
}

/// One of a list of names, which a script knows by the name or by its place.
struct Chosen {
    names: Vec<Name>,
    index: usize,
    is_by_name: bool,
}

impl Chosen {
    /// One that is not in the list, as from an old save, is the first.
    fn read(call: &mut Call) -> ScriptResult<Self> {
        let (given, names): (Value, Vec<Name>) = (call.arg("chosen")?, call.arg("names")?);
        if names.is_empty() {
            return Err(ScriptError::new("the list of names is empty"));
        }
        let index = match given.read::<&str>() {
            Ok(name) => names.iter().position(|other| other.0 == name),
            Err(_) => {
                let place = given
                    .read::<u32>()
                    .map_err(|_| given.mismatch("one of the names, or its place in the list"))?;
                (place as usize).checked_sub(1).filter(|&index| index < names.len())
            }
        };
        Ok(Self { index: index.unwrap_or(0), names, is_by_name: !given.is_number() })
    }

    fn turn(&mut self, by: i32) {
        self.index =
            (self.index as i64 + i64::from(by)).rem_euclid(self.names.len() as i64) as usize;
    }

    fn give(mut self) -> Data {
        match self.is_by_name {
            true => Data::Text(self.names.swap_remove(self.index).0.into()),
            false => Data::Number(self.index as f64 + 1.0),
        }
    }
}

fn choice(call: &mut Call) -> ScriptResult<Data> {
    let (label, mut chosen) = (words(call, "text")?, Chosen::read(call)?);
    let own = options(call, &[LETTERING, BODY, WIDGET])?;
    let mut element = widget(call, &own, Kind::Choice, &label)?.painted_by(CHOICE);
    if let Some(longest) = chosen.names.iter().map(|name| &name.0).max_by_key(|name| name.len()) {
        let lettering = &element.look.lettering;
        let [label, names] = [&*label, longest]
            .map(|text| extent(call.world, text, lettering, None).x + lettering.size);
        let names = names + lettering.size * 2.0;
        let needed =
            if element.words.text.is_empty() { names } else { (label / 0.45).max(names / 0.55) };
        element.sizing.natural.x = element.sizing.natural.x.max(needed);
    }
    let index = add(call, &own, element)?;
    chosen.turn(call.world.ui.choice_turn(index));
    call.world.ui.building.elements[index].detail =
        Some(chosen.names[chosen.index].0.as_str().into());
    Ok(chosen.give())
}

fn tabs(call: &mut Call) -> ScriptResult<Data> {
    let mut chosen = Chosen::read(call)?;
    let own = options(call, &[CONTAINER, FLOW, BODY, LETTERING])?;
    let element = describe(call, &own, Kind::Group, None)?;
    let row = open(
        call,
        &own,
        element,
        flow(&own, Flow { wraps: true, ..Flow::new(Arrangement::Row, 6.0, 0.0) })?,
    )?;
    chosen.turn(call.world.ui.tabs_turn(row, &call.world.input));
    let (none, shown) = (own.filter(&|_| false), chosen.index);
    let added = chosen.names.iter().enumerate().try_for_each(|(place, name)| {
        let mut tab = widget(call, &none, Kind::Tab, &name.0)?;
        (tab.paint, tab.is_selected) = (BUTTON, place == shown);
        let index = add(call, &none, tab)?;
        chosen.index = if pressing(call, index).0 { place } else { chosen.index };
        Ok(())
    });
    close(call, None);
    added.map(|()| chosen.give())
}

/// Its `region` and `color` are the picture's, and its other options the button's.
fn image_button(call: &mut Call) -> ScriptResult<(bool, bool)> {
    let path = call
        .arg::<Option<_>>("image")?
        .map(|path| want(call, path, FileKind::Picture))
        .transpose()?;
    let own = options(call, &[BODY, WIDGET, &["color", "padding"]])?;
    let (button, padding) = (
        own.filter(&|key| !["region", "color"].contains(&key)),
        own.single("padding", POSITIVE, 10.0)?,
    );
    let mut element = describe(call, &button, Kind::Button, None)?;
    let side = |side| if let Length::Units(units) = side { Some(units) } else { None };
    let [width, height] = element.sizing.size.map(side);
    let size =
        Vec2::new(width.or(height).unwrap_or(ICON_BUTTON), height.or(width).unwrap_or(ICON_BUTTON));
    for (side, units) in element.sizing.size.iter_mut().zip(size.to_array()) {
        *side =
            if matches!(side, Length::Usual | Length::Fit) { Length::Units(units) } else { *side };
    }
    let index = open(
        call,
        &button,
        element,
        Flow::new(Arrangement::Row, 0.0, padding.min(size.min_element() / 2.0)),
    )?;
    let added = path.map(|path| {
        let own = own.filter(&|key| ["region", "color", "crisp"].contains(&key));
        let mut icon = describe(call, &own, Kind::Image, None)?;
        let natural = icon
            .look
            .region
            .map_or_else(|| picture_size(call.world, &path), |it| it.size())
            .max(Vec2::ONE);
        let fitted = natural * ((size - 2.0 * padding) / natural).min_element().max(0.0);
        (icon.sizing.natural, icon.place.anchor, icon.look.picture) =
            (fitted, Some(Vec2::splat(0.5)), Some(path));
        add(call, &own, icon.painted_by(IMAGE))
    });
    close(call, None);
    added.transpose().map(|_| pressing(call, index))
}

/// Gives whether the player has asked to leave it.
fn dialog(call: &mut Call) -> ScriptResult<bool> {
    let own = options(call, &[CONTAINER, FLOW, BODY, LETTERING])?;
    let (contents, flow) = (call.arg("contents")?, flow(&own, panel_flow())?);
    let World { ui, input, .. } = call.world;
    ui.open_dialog_layer(input);
    let build = || {
        let none = own.filter(&|_| false);
        let mut backdrop = describe(call, &none, Kind::Backdrop, None)?;
        backdrop.sizing.natural = call.world.input.screen();
        let index = add(call, &none, backdrop)?;
        call.world.ui.open_panel(index, 16.0, 0.0, true);
        let opened = describe(call, &own, Kind::Dialog, None).and_then(|mut element| {
            element.place.anchor.get_or_insert(Vec2::splat(0.5));
            open(call, &own, element, flow)
        });
        if opened.is_ok() {
            fill(call, contents, None);
        }
        call.world.ui.close();
        opened.map(|_| call.world.ui.is_dismissed(index))
    };
    let is_dismissed = build();
    call.world.ui.close();
    is_dismissed
}

fn tooltip(call: &mut Call) -> ScriptResult<()> {
    let given: Value = call.arg("contents")?;
    let own = options(call, &[CONTAINER, FLOW, BODY, LETTERING, &["delay"]])?;
    let (index, delay) =
        (latest(call)?, (own.number("delay", 0.0..=60.0, 0.4)? / DT).round() as u32);
    let is_function = !given.is_nil() && given.type_name() == "function";
    let text = if is_function { None } else { given.read::<Option<Wording>>()? };
    let usual =
        Flow { align: AlignItems::START, ..Flow::new(Arrangement::Column, GAP / 2.0, 14.0) };
    let (flow, World { ui, input, .. }) = (flow(&own, usual)?, &mut *call.world);
    let Some(corner) =
        (!given.is_nil()).then(|| ui.open_tooltip_layer(index, delay, input)).flatten()
    else {
        return Ok(());
    };
    let build = || {
        let contents: Option<Function> = is_function.then(|| given.read()).transpose()?;
        let mut element = describe(call, &own, Kind::Tooltip, None)?;
        if own.given("maxWidth").or(own.given("width")).is_none() {
            element.sizing.max.x = TOOLTIP_WIDTH;
        }
        open(call, &own, element, flow)?;
        let added = text.map(|text| add_text(call, &own.filter(&|_| false), &text.0));
        fill(call, contents, Some(&corner));
        added.transpose().map(drop)
    };
    let built = build();
    call.world.ui.close();
    built
}
