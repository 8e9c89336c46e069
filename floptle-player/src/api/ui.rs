//! `ui`: each call draws one thing for this tick, and says what is being done to it.

use floptle_luau::mlua::Function;
use floptle_luau::{Options, ScriptError, ScriptResult};
use floptle_render::{Align, BoxStyle, Color, Filter, Rect, TextStyle};
use glam::{DVec3, Vec2};

use super::arguments::Path;
use super::options::{OptionsExt, POSITIVE, SIGNED, want};
use super::{Call, Library};
use crate::ui::{ANCHORS, LINE_HEIGHT, Look, Paint, Place, Text};
use crate::world::World;
use crate::{Asset, FileKind};

const MAX_PAINTS: usize = 200_000;
const MAX_TEXT: usize = 100_000;

const PLACE: [&str; 5] = ["anchor", "x", "y", "width", "height"];
const LOOK: [&str; 6] = ["fill", "accent", "color", "radius", "size", "font"];
const WIDGET_SIZE: Vec2 = Vec2::new(320.0, 60.0);

pub(super) fn library() -> Library {
    Library::new("ui")
        .function("size", |call| Ok(<(f32, f32)>::from(call.world.input.screen())))
        .function("insets", |call| {
            let [near, far] = call.world.input.insets();
            Ok((near.x, near.y, far.x, far.y))
        })
        .function("hit", |call| {
            Ok(Vec2::new(call.arg("x")?, call.arg("y")?)).map(|at| call.world.ui.is_at(at))
        })
        .function("theme", |call| {
            let own = call.options(&[&LOOK[..], &["panel"]].concat())?;
            call.world.ui.theme.look = look(call, &own)?;
            call.world.ui.theme.panel = own.color("panel", call.world.ui.theme.panel)?;
            Ok(())
        })
        .function("text", text)
        .function("image", image)
        .function("panel", panel)
        .function("button", |call| {
            let label = words(call, "text")?;
            let (rect, look, _) = widget(call, &[], WIDGET_SIZE)?;
            let World { ui, input, .. } = call.world;
            Ok(ui.button(rect, label, &look, input))
        })
        .function("slider", |call| {
            let (label, value) =
                (words(call, "text")?, call.arg::<floptle_luau::Finite>("value")?.0);
            let (rect, look, _) = widget(call, &[], WIDGET_SIZE)?;
            let World { ui, input, .. } = call.world;
            Ok(ui.slider(rect, label, value, &look, input))
        })
        .function("field", |call| {
            let mut text = words(call, "text")?;
            let (rect, look, own) = widget(call, &["limit"], WIDGET_SIZE)?;
            let longest = own.number("limit", 0.0..=1000.0, 24.0)? as usize;
            let World { ui, input, .. } = call.world;
            let is_confirmed = ui.field(rect, &mut text, longest, &look, input);
            Ok((text, is_confirmed))
        })
        .function("stick", |call| {
            let (rect, look, _) = widget(call, &[], Vec2::splat(240.0))?;
            let World { ui, input, .. } = call.world;
            let push = ui.stick(rect, &look, input);
            Ok(DVec3::new(push.x.into(), 0.0, push.y.into()))
        })
}

fn words(call: &mut Call, name: &str) -> ScriptResult<String> {
    let value: floptle_luau::Value = call.arg(name)?;
    if let Ok(number) = value.read::<f64>() {
        return Ok(number.to_string());
    }
    let text: &str =
        value.read().map_err(|error| error.within(format_args!("argument 1 ({name})")))?;
    (text.len() <= MAX_TEXT)
        .then(|| text.into())
        .ok_or_else(|| ScriptError::new("the text is over 100,000 bytes long"))
}

fn options<'a>(call: &mut Call<'a>, own: &[&[&str]]) -> ScriptResult<Options<'a>> {
    if call.world.ui.paints.len() >= MAX_PAINTS {
        return Err(ScriptError::new("a tick may draw only 200,000 things"));
    }
    call.options(&[&PLACE[..], &own.concat()].concat())
}

fn place(own: &Options) -> ScriptResult<Place> {
    let anchor =
        own.given("anchor").map(|_| own.choice("anchor", ANCHORS, Vec2::ZERO)).transpose()?;
    Ok(Place {
        anchor,
        offset: Vec2::new(own.single("x", SIGNED, 0.0)?, own.single("y", SIGNED, 0.0)?),
    })
}

fn rect(call: &mut Call, own: &Options, usual: Vec2) -> ScriptResult<Rect> {
    let size = Vec2::new(
        own.single("width", 1e-3..=1e6, usual.x)?,
        own.single("height", 1e-3..=1e6, usual.y)?,
    );
    Ok(call.world.ui.place(place(own)?, size))
}

fn look(call: &mut Call, own: &Options) -> ScriptResult<Look> {
    let usual = call.world.ui.theme.look.clone();
    let fonts = match own.given("font") {
        Some(one) if one.type_name() == "string" => Some(vec![one.read::<Path>()?]),
        _ => own.get::<Option<Vec<Path>>>("font")?,
    };
    let wanted =
        |fonts: Vec<Path>| fonts.into_iter().map(|font| want(call, font, FileKind::Font)).collect();
    Ok(Look {
        fill: own.color("fill", usual.fill)?,
        accent: own.color("accent", usual.accent)?,
        ink: own.color("color", usual.ink)?,
        radius: own.single("radius", POSITIVE, usual.radius)?,
        text_size: own.single("size", 1.0..=1000.0, usual.text_size)?,
        fonts: fonts.map_or(Ok(usual.fonts), wanted)?,
    })
}

fn widget<'a>(
    call: &mut Call<'a>,
    keys: &[&str],
    size: Vec2,
) -> ScriptResult<(Rect, Look, Options<'a>)> {
    let own = options(call, &[&LOOK, keys])?;
    let look = look(call, &own)?;
    Ok((rect(call, &own, size)?, look, own))
}

/// Lines are aligned as the text is anchored, so its width never has to be known.
fn text(call: &mut Call) -> ScriptResult<()> {
    let text = words(call, "text")?;
    let own = options(call, &[&["color", "size", "font", "shadow"]])?;
    let Look { ink: color, text_size: size, fonts, .. } = look(call, &own)?;
    let (place, wrap) =
        (place(&own)?, own.maybe_number("width", POSITIVE)?.map(|width| width as f32));
    let shadow = own.or("shadow", false)?;

    let World { ui, assets, tools, .. } = call.world;
    let height = match wrap {
        None => text.split('\n').count() as f32 * size * LINE_HEIGHT,
        Some(_) => {
            let style = TextStyle {
                fonts: &assets.fonts(&fonts),
                size,
                line_height: LINE_HEIGHT,
                wrap,
                ..TextStyle::default()
            };
            tools.ruler.borrow_mut().measure(&text, &style).y
        }
    };
    let align =
        match place.anchor.map_or(if ui.is_stacking() { 0.5 } else { 0.0 }, |anchor| anchor.x) {
            ..0.25 => Align::Left,
            ..0.75 => Align::Center,
            _ => Align::Right,
        };
    let at = ui.place(place, Vec2::new(0.0, own.single("height", POSITIVE, height)?)).min;
    let text = Text { at, text, size, color, align, wrap, fonts };
    let below = || Text {
        at: at + size / 16.0,
        color: Color::BLACK.with_alpha(color.a * 0.6),
        ..text.clone()
    };
    ui.paints.extend(shadow.then(below).into_iter().chain([text.clone()]).map(Paint::Text));
    Ok(())
}

fn image(call: &mut Call) -> ScriptResult<()> {
    let path = call.arg("image").and_then(|path| want(call, path, FileKind::Picture))?;
    let own = options(call, &[&["color", "radius", "crisp"]])?;
    let natural = match call.world.assets.get(&path) {
        Some(Asset::Picture(picture)) => picture.logical_size().map(|side| side as f32).into(),
        _ if floptle_sim::components::View::is_target(&path) => call.world.target_size(&path),
        _ => Vec2::ONE,
    };
    // One side given alone keeps the picture's shape.
    let side = |key, of: f32| {
        own.maybe_number(key, POSITIVE).map(|given| given.map(|given| given as f32 / of))
    };
    let scale = side("width", natural.x)?.or(side("height", natural.y)?).unwrap_or(1.0);
    let style = BoxStyle {
        fill: own.color("color", Color::WHITE)?,
        radius: own.single("radius", POSITIVE, 0.0)?,
        filter: if own.or("crisp", false)? { Filter::Nearest } else { Filter::Linear },
        ..BoxStyle::default()
    };
    let rect = rect(call, &own, natural * scale)?;
    call.world.ui.paints.push(Paint::Box { rect, style, picture: Some(path) });
    Ok(())
}

fn panel(call: &mut Call) -> ScriptResult<()> {
    let own = options(call, &[&["fill", "radius", "border", "borderColor", "padding", "gap"]])?;
    let contents: Option<Function> = call.arg("contents")?;
    let (theme, usual) = (&call.world.ui.theme, BoxStyle::default());
    let is_whole = own.given("width").or(own.given("height")).is_none();
    let style = BoxStyle {
        fill: own.color("fill", theme.panel)?,
        radius: own.single(
            "radius",
            POSITIVE,
            if is_whole { 0.0 } else { theme.look.radius * 1.5 },
        )?,
        border: own.single("border", POSITIVE, 0.0)?,
        border_color: own.color("borderColor", theme.look.accent)?,
        ..usual
    };
    let (padding, gap) =
        (own.single("padding", POSITIVE, 28.0)?, own.single("gap", POSITIVE, 14.0)?);
    let room = call.world.ui.room();
    let rect = rect(call, &own, room.max(Vec2::splat(1e-3)))?;
    call.world.ui.open_panel(rect, style, gap, padding);
    if let Some(contents) = contents {
        call.invoke(&contents, ());
    }
    call.world.ui.close_panel();
    Ok(())
}
