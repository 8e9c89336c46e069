//! `ui.style`, and the options of a look that go beyond plain colours.

use std::hint::black_box;
use std::rc::Rc;

use floptle_luau::{Options, ScriptError, ScriptResult, Value};
use floptle_render::{Color, Rect};
use floptle_sim::suggestion::suggest;
use glam::Vec2;

use super::options::{BODY, FILLING, LETTERING, MOTION, WIDGET, read_props};
use crate::FileKind;
use crate::api::options::{OptionsExt, POSITIVE, SHARE, SIGNED};
use crate::api::{Call, Library};
use crate::ui::skins::{Style, style_name};
use crate::ui::{Element, Prop, Shadow};

static FLOPTLE_PART_SKINS: Option<&SkinsPart> = Some(&SkinsPart {
    add_functions: |library| library.function("style", define),
    read_prop: read_own_prop,
    style: apply_styles,
    dress: apply_states,
});

struct SkinsPart {
    add_functions: fn(Library) -> Library,
    read_prop: fn(&mut Call, &Options, &str) -> ScriptResult<Option<Prop>>,
    style: fn(&mut Call, &Options, &mut Element) -> ScriptResult<()>,
    dress: fn(&mut Call, &Options, usize) -> ScriptResult<bool>,
}

const MOST_STYLES: usize = 1000;

/// In the order of [`State::ALL`](crate::ui::State::ALL).
const STATES: [&str; 5] =
    ["whenSelected", "whenFocused", "whenHovered", "whenPressed", "whenDisabled"];
/// How many of [`MOTION`] come before the states.
const MOTION_PROPS: usize = 4;

pub(super) fn add_to(library: Library) -> Library {
    match black_box(&FLOPTLE_PART_SKINS) {
        Some(part) => (part.add_functions)(library),
        None => library,
    }
}

pub(super) fn read_prop(call: &mut Call, own: &Options, key: &str) -> ScriptResult<Option<Prop>> {
    black_box(&FLOPTLE_PART_SKINS).map_or(Ok(None), |part| (part.read_prop)(call, own, key))
}

/// Gives an element the style of its kind, and then the one that it names.
pub(super) fn style(call: &mut Call, own: &Options, element: &mut Element) -> ScriptResult<()> {
    black_box(&FLOPTLE_PART_SKINS).map_or(Ok(()), |part| (part.style)(call, own, element))
}

/// Gives an element its look for this tick, or says that it has no skin.
pub(super) fn dress(call: &mut Call, own: &Options, index: usize) -> ScriptResult<bool> {
    black_box(&FLOPTLE_PART_SKINS).map_or(Ok(false), |part| (part.dress)(call, own, index))
}

/// A number for all four sides, or a list for left, top, right and bottom, or for across and down.
pub(super) fn sides(own: &Options, key: &str, usual: f32) -> ScriptResult<[f32; 4]> {
    if !own.get::<Value>(key)?.is_table() {
        return Ok([own.single(key, POSITIVE, usual)?; 4]);
    }
    let sides = match own.get::<Vec<f32>>(key)?[..] {
        [across, down] => Some([across, down, across, down]),
        [left, top, right, bottom] => Some([left, top, right, bottom]),
        _ => None,
    };
    sides.filter(|sides| sides.iter().all(|&side| POSITIVE.contains(&side.into()))).ok_or_else(
        || {
            let expected =
                "a number, { across, down } or { left, top, right, bottom }, each from 0";
            ScriptError::new(format_args!("option `{key}`: expected {expected}"))
        },
    )
}

fn read_own_prop(call: &mut Call, own: &Options, key: &str) -> ScriptResult<Option<Prop>> {
    let number = |range| own.single(key, range, 0.0);
    Ok(Some(match key {
        "image" => Prop::Picture(own.file(call, key, FileKind::Picture, None)?),
        "region" => match own.get::<Vec<f32>>(key)?[..] {
            [x, y, width, height] => Prop::Region(Rect::new(x, y, width.max(0.0), height.max(0.0))),
            _ => {
                return Err(ScriptError::new(
                    "option `region`: expected { x, y, width, height }, in pixels",
                ));
            }
        },
        "slice" => Prop::Slice(sides(own, key, 0.0)?),
        "sliceScale" => Prop::SliceScale(number(0.01..=100.0)?),
        "gradient" if own.get(key) == Ok(false) => Prop::Gradient(None),
        "gradient" => Prop::Gradient(Some(own.color(key, Color::WHITE)?)),
        "gradientAngle" => Prop::GradientAngle(number(SIGNED)?),
        "rotation" => Prop::Rotation(number(-1e9..=1e9)?),
        "scale" => Prop::Scale(number(0.0..=1000.0)?),
        "opacity" => Prop::Opacity(number(SHARE)?),
        "transition" => Prop::Transition(number(0.0..=60.0)?),
        "shadow" => {
            let (own, usual) = (nested(own, key, &["x", "y", "blur", "color"])?, Shadow::USUAL);
            Prop::Shadow(Some(Shadow {
                offset: Vec2::new(
                    own.single("x", SIGNED, usual.offset.x)?,
                    own.single("y", SIGNED, usual.offset.y)?,
                ),
                blur: own.single("blur", 0.0..=1000.0, usual.blur)?,
                color: own.color("color", usual.color)?,
            }))
        }
        _ => return Ok(None),
    }))
}

fn nested<'a>(own: &Options<'a>, key: &str, keys: &[&str]) -> ScriptResult<Options<'a>> {
    own.get::<Value>(key)?
        .options(keys)
        .map_err(|error| error.within(format_args!("option `{key}`")))
}

fn look_keys(motion: usize) -> Vec<&'static str> {
    [WIDGET, LETTERING, BODY, FILLING, &MOTION[..motion]].concat()
}

/// The looks that `own` has for each state, as a style with none of its own.
fn read_states(call: &mut Call, own: &Options) -> ScriptResult<Style> {
    let mut style = Style::default();
    for key in own.keys().filter(|key| key.starts_with("when")) {
        let props = read_props(call, &nested(own, key, &look_keys(MOTION_PROPS))?);
        let props = props.map_err(|error| error.within(format_args!("option `{key}`")))?;
        match STATES.iter().position(|state| *state == key) {
            Some(state) => style.states[state] = Some(props),
            None => style.when_new = props,
        }
    }
    Ok(style)
}

fn define(call: &mut Call) -> ScriptResult<()> {
    let name: String = call.arg("name")?;
    let own = call.options(&look_keys(MOTION.len()))?;
    let mut style = Style { name, props: read_props(call, &own)?, ..read_states(call, &own)? };
    for prop in style.states.iter().flatten().chain([&style.props, &style.when_new]).flatten() {
        match prop {
            Prop::Picture(picture) => style.files.extend(picture.clone()),
            Prop::Fonts(fonts) => style.files.extend(fonts.iter().cloned()),
            _ => {}
        }
    }
    let styles = &mut call.world.ui.theme.styles;
    match styles.binary_search_by(|other| other.name.cmp(&style.name)) {
        _ if style.name.is_empty() => return Err(ScriptError::new("a style needs a name")),
        Ok(at) => styles[at] = Rc::new(style),
        Err(_) if styles.len() >= MOST_STYLES => {
            return Err(ScriptError::new("a game may have only 1,000 styles"));
        }
        Err(at) => styles.insert(at, Rc::new(style)),
    }
    Ok(())
}

/// The style of an element's kind, and the one that it names.
fn styles_of<'a>(
    all: &'a [Rc<Style>],
    own: &Options,
    element: &Element,
) -> ScriptResult<[Option<&'a Style>; 2]> {
    let find =
        |name: &str| all.binary_search_by(|it| it.name.as_str().cmp(name)).ok().map(|at| &*all[at]);
    let named = own.get::<Option<&str>>("style")?.map(|name| {
        find(name).ok_or_else(|| {
            let hint = suggest(name, all.iter().map(|style| style.name.as_str()));
            let hint = if hint.is_empty() { "; make it first with ui.style" } else { &hint };
            ScriptError::new(format_args!("there is no style `{name}`{hint}"))
        })
    });
    Ok([find(style_name(element.kind)), named.transpose()?])
}

fn apply_styles(call: &mut Call, own: &Options, element: &mut Element) -> ScriptResult<()> {
    let styles = styles_of(&call.world.ui.theme.styles, own, element)?;
    styles.into_iter().flatten().for_each(|style| element.look.set_all(&style.props));
    Ok(())
}

fn apply_states(call: &mut Call, own: &Options, index: usize) -> ScriptResult<bool> {
    let inline = read_states(call, own)?;
    let ui = &mut call.world.ui;
    let element = &mut ui.building.elements[index];
    let blank = Style::default();
    let [by_kind, by_name] =
        styles_of(&ui.theme.styles, own, element)?.map(|it| it.unwrap_or(&blank));
    element.dress(&[by_kind, by_name, &inline], element.earlier.map(|at| &ui.shown.elements[at]));
    if element.look.picture.is_some() || element.look.gradient.is_some() {
        let picture = element.look.picture.clone();
        let pixels = picture.map_or(Vec2::ONE, |path| super::picture_size(call.world, &path));
        call.world.ui.building.elements[index].look.resolve(pixels);
    }
    Ok(true)
}
