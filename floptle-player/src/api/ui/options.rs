//! Reads what the functions of `ui` have in common.

use std::borrow::Cow;
use std::rc::Rc;

use floptle_luau::{FromScript, Options, ScriptError, ScriptResult, Value};
use floptle_render::{Align, Color};
use glam::Vec2;

use super::skins;
use crate::FileKind;
use crate::api::Call;
use crate::api::arguments::{Path, within};
use crate::api::options::{OptionsExt, POSITIVE, SIGNED, want};
use crate::ui::{ANCHORS, Element, Id, Kind, Length, Lettering, Prop, Shadow, State, Words};
use crate::world::World;

const MAX_ELEMENTS: usize = 200_000;
const MAX_DEPTH: usize = 48;
pub(super) const MAX_TEXT: usize = 100_000;
pub(super) const WEIGHTS: std::ops::RangeInclusive<f64> = 1.0..=1000.0;

const COMMON: &[&str] = &[
    "x",
    "y",
    "width",
    "height",
    "anchor",
    "id",
    "minWidth",
    "minHeight",
    "maxWidth",
    "maxHeight",
    "grow",
    "label",
    "disabled",
    "selected",
    "style",
];
/// What any element's look takes, if only to pass it on to its contents.
pub(super) const MOTION: &[&str] = &[
    "opacity",
    "rotation",
    "scale",
    "transition",
    "whenSelected",
    "whenFocused",
    "whenHovered",
    "whenPressed",
    "whenDisabled",
    "whenNew",
];
pub(super) const LETTERING: &[&str] =
    &["color", "size", "font", "align", "weight", "outline", "outlineColor"];
pub(super) const BODY: &[&str] =
    &["radius", "border", "borderColor", "shadow", "crisp", "region", "slice", "sliceScale"];
/// What a box takes, and a picture does not.
pub(super) const FILLING: &[&str] = &["image", "gradient", "gradientAngle"];
pub(super) const WIDGET: &[&str] = &["fill", "accent"];

const ALIGNS: &[(&str, Align)] =
    &[("left", Align::Left), ("center", Align::Center), ("right", Align::Right)];

/// A size: units, `"fit"`, `"grow"` or a share such as `"50%"`. Less than none is none.
impl FromScript<'_> for Length {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        if value.is_number() {
            return Ok(Self::Units(within(value.read()?, SIGNED)?.max(0.0) as f32));
        }
        let length = match value.read::<&str>().unwrap_or_default() {
            "fit" => Some(Self::Fit),
            "grow" => Some(Self::Grow),
            other => (other.strip_suffix('%').and_then(|percent| percent.parse::<f64>().ok()))
                .filter(|percent| SIGNED.contains(percent))
                .map(|percent| Self::Share((percent / 100.0).max(0.0) as f32)),
        };
        length
            .ok_or_else(|| value.mismatch("a number, \"fit\", \"grow\" or a share such as \"50%\""))
    }
}

/// A string or a number.
pub(super) struct Wording<'a>(pub(super) Cow<'a, str>);

impl<'a> FromScript<'a> for Wording<'a> {
    fn from_script(value: Value<'a>) -> ScriptResult<Self> {
        if value.is_number() {
            return Ok(Self(value.read::<f64>()?.to_string().into()));
        }
        let text = Some(value.read::<&str>()?).filter(|text| text.len() <= MAX_TEXT);
        text.map(|text| Self(text.into()))
            .ok_or_else(|| ScriptError::new("the text is over 100,000 bytes long"))
    }
}

pub(super) fn words<'a>(call: &mut Call<'a>, name: &str) -> ScriptResult<Cow<'a, str>> {
    Ok(call.arg::<Wording>(name)?.0)
}

/// The next argument, which may have the common options and these.
pub(super) fn options<'a>(call: &mut Call<'a>, own: &[&[&str]]) -> ScriptResult<Options<'a>> {
    let has_fill = own.iter().any(|keys| keys.first() == Some(&"fill"));
    let mut keys = Vec::with_capacity(64);
    let groups = [COMMON]
        .into_iter()
        .chain(own.iter().copied())
        .chain([MOTION])
        .chain(has_fill.then_some(FILLING));
    groups.for_each(|group| keys.extend_from_slice(group));
    call.options(&keys)
}

/// The one place where the options of a look, a text's among them, are read.
pub(super) fn read_props(call: &mut Call, own: &Options) -> ScriptResult<Vec<Prop>> {
    let mut props = Vec::new();
    for key in own.keys() {
        let (color, length) = (|| own.color(key, Color::WHITE), || own.single(key, POSITIVE, 0.0));
        let prop = match key {
            "color" => Prop::Ink(color()?),
            "size" => Prop::TextSize(own.single(key, 0.0..=1000.0, 0.0)?),
            "font" => Prop::Fonts(want_fonts(call, font_paths(own)?)?),
            "weight" => Prop::Weight(own.single(key, WEIGHTS, 0.0)?),
            "outline" => Prop::Outline(length()?),
            "outlineColor" => Prop::OutlineColor(color()?),
            "align" => Prop::Align(own.choice(key, ALIGNS, Align::Left)?),
            "fill" => Prop::Fill(color()?),
            "accent" => Prop::Accent(color()?),
            "radius" => Prop::Radius(length()?),
            "border" => Prop::Border(length()?),
            "borderColor" => Prop::BorderColor(color()?),
            "crisp" => Prop::Crisp(own.get(key)?),
            "shadow" if !own.get::<Value>(key)?.is_table() => {
                Prop::Shadow(own.get::<bool>(key)?.then_some(Shadow::USUAL))
            }
            _ => match skins::read_prop(call, own, key)? {
                Some(prop) => prop,
                None => continue,
            },
        };
        // A picture sets a fill and a radius, which those that are given must follow.
        props.insert(if matches!(prop, Prop::Picture(_)) { 0 } else { props.len() }, prop);
    }
    Ok(props)
}

pub(super) fn font_paths(own: &Options) -> ScriptResult<Vec<Path>> {
    match own.get::<Value>("font")? {
        list if list.is_table() => own.get("font"),
        _ => Ok(vec![own.get("font")?]),
    }
}

pub(super) fn want_fonts(
    call: &mut Call,
    fonts: Vec<Path>,
) -> ScriptResult<Rc<[floptle_fs::GamePath]>> {
    let wanted = fonts.into_iter().map(|font| want(call, font, FileKind::Font));
    wanted.collect::<ScriptResult<Vec<_>>>().map(Rc::from)
}

/// An element as its options have it. Its id is its `id`, or else `usual_id`, or else follows from its place.
pub(super) fn describe(
    call: &mut Call,
    own: &Options,
    kind: Kind,
    usual_id: Option<Id>,
) -> ScriptResult<Element> {
    let ui = &mut call.world.ui;
    if ui.building.elements.len() >= MAX_ELEMENTS {
        return Err(ScriptError::new("a tick may draw only 200,000 things"));
    } else if ui.depth() >= MAX_DEPTH {
        return Err(ScriptError::new("panels and layouts may be only 48 deep"));
    }
    let name = own.get::<Option<Wording>>("id")?.map(|name| Id::named(&name.0));
    let mut element = ui.start(kind, name.or(usual_id));
    for key in own.keys() {
        let (Element { place, sizing, .. }, length) =
            (&mut element, || own.single(key, POSITIVE, 0.0));
        match key {
            "x" => place.offset.x = own.single(key, SIGNED, 0.0)?,
            "y" => place.offset.y = own.single(key, SIGNED, 0.0)?,
            "anchor" => place.anchor = Some(own.choice(key, ANCHORS, Vec2::ZERO)?),
            "width" => sizing.size[0] = own.get(key)?,
            "height" => sizing.size[1] = own.get(key)?,
            "minWidth" => sizing.min.x = length()?,
            "minHeight" => sizing.min.y = length()?,
            "maxWidth" => sizing.max.x = length()?,
            "maxHeight" => sizing.max.y = length()?,
            "grow" => sizing.weight = length()?,
            "label" => element.label = Some(own.get::<Wording>(key)?.0.as_ref().into()),
            "disabled" => element.is_disabled |= own.get::<bool>(key)?,
            "selected" => element.is_selected = own.get(key)?,
            _ => {}
        }
    }
    skins::style(call, own, &mut element)?;
    // A container's `align` is of its contents, and not of a text.
    let is_container = matches!(kind, Kind::Group | Kind::Scroll | Kind::Dialog | Kind::Tooltip);
    let others =
        (is_container && own.given("align").is_some()).then(|| own.filter(&|key| key != "align"));
    read_props(call, others.as_ref().unwrap_or(own))?
        .into_iter()
        .for_each(|prop| element.look.set(prop));
    Ok(element)
}

/// Adds an element with the look for what is being done to it, and gives its index.
pub(super) fn add(call: &mut Call, own: &Options, element: Element) -> ScriptResult<usize> {
    let index = call.world.ui.add(element);
    if !skins::dress(call, own, index)? {
        let element = &mut call.world.ui.building.elements[index];
        for state in State::ALL {
            if element.is_in(state) {
                element.highlight(state);
            }
        }
    }
    Ok(index)
}

/// The width and height of a text.
pub(super) fn extent(world: &World, text: &str, lettering: &Lettering, wrap: Option<f32>) -> Vec2 {
    ruler(&world.assets, &world.tools)(text, lettering, wrap)
}

pub(super) fn ruler<'a>(
    assets: &'a crate::assets::Assets,
    tools: &'a crate::world::Tools,
) -> impl Fn(&str, &Lettering, Option<f32>) -> Vec2 + 'a {
    |text, lettering, wrap| {
        if lettering.size == 0.0 || wrap == Some(0.0) {
            return Vec2::ZERO;
        }
        let (fonts, mut extent) = (assets.fonts(&lettering.fonts), Vec2::ZERO);
        lettering.with_spans(text, assets, &mut |_| None, &mut |spans| {
            extent = tools.ruler.borrow_mut().measure_spans(spans, &lettering.style(&fonts, wrap));
        });
        extent
    }
}

/// Gives an element its text. One that is as it was in the last tick is not measured again.
pub(super) fn measure(world: &World, element: &mut Element, text: &str, wrap: Option<f32>) {
    let own = &element.look.lettering;
    let fonts = own.fonts.iter().filter(|path| world.assets.get(path).is_some()).count();
    let is_same = |Element { words, look, .. }: &&Element| {
        let uncolored = Lettering { color: own.color, ..look.lettering.clone() };
        (&*words.text, words.wrap, words.fonts) == (text, wrap, fonts)
            && uncolored == *own
            && words.extent != Vec2::ZERO
    };
    element.words = match world.ui.earlier(element).filter(is_same) {
        Some(earlier) => earlier.words.clone(),
        None => Words { text: text.into(), wrap, extent: extent(world, text, own, wrap), fonts },
    };
}
