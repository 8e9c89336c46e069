//! `graphics`: the sky, the effects and debug lines.

use floptle_luau::{Options, ScriptError, ScriptResult, Value};
use floptle_render::{Color, Effects, Fog, Line, Palette, Shadows, Sky, ToneMapping};

use super::arguments::{Path, Rgba};
use super::options::{OptionsExt, POSITIVE, SHARE, SIGNED, want};
use super::{Call, Library, shaders};
use crate::FileKind;
use crate::world::Look;

const MAX_LINES: usize = 1_000_000;

const TONE_MAPPINGS: &[(&str, ToneMapping)] = &[
    ("none", ToneMapping::None),
    ("neutral", ToneMapping::Neutral),
    ("filmic", ToneMapping::Filmic),
];

const KEYS: &[&str] = &[
    "sky",
    "ambient",
    "ambientBelow",
    "spriteAmbient",
    "fog",
    "shadows",
    "depthPrepass",
    "grid",
    "ambientOcclusion",
    "depthOfField",
    "motionBlur",
    "bloom",
    "exposure",
    "vignette",
    "toneMapping",
    "outlineWidth",
    "fxaa",
    "shader",
    "shaderParams",
    "effects",
    "skyShader",
    "palette",
    "retroHeight",
];

pub(super) fn library() -> Library {
    Library::new("graphics")
        .function("set", |call| {
            let given: Value = call.arg("options")?;
            let options = given.options(KEYS).map_err(|error| error.within("argument 1"))?;
            let mut look = call.world.look.clone();
            surroundings(call, &options, &mut look)?;
            effects(&options, &mut look.effects)?;
            shaders::set(call, &options, &mut look)?;
            look.motion_blur = options.number("motionBlur", 0.0..=4.0, look.motion_blur)?;
            call.world.look = look;
            let mut bytes = Vec::new();
            crate::data_bytes::write(&given.read()?, &mut bytes);
            call.world.remember(&bytes);
            Ok(())
        })
        .function("line", |call| {
            let (from, to) = (call.arg("from")?, call.arg("to")?);
            let color = call.arg::<Option<Rgba>>("color")?.map_or(Color::WHITE, |color| color.0);
            if call.world.lines.len() == MAX_LINES {
                return Err(ScriptError::new("a tick may draw only a million lines"));
            }
            call.world.lines.push(Line::new(from, to, color));
            Ok(())
        })
}

/// An effect is turned off by `false`, on by `true`, and on and adjusted by a table.
fn switch<T>(
    options: &Options,
    key: &str,
    keys: &[&str],
    effect: &mut Option<T>,
    adjust: impl FnOnce(&Options, Option<T>) -> ScriptResult<T>,
) -> ScriptResult<()> {
    let Some(value) = options.given(key) else { return Ok(()) };
    let adjusted =
        value.switch(keys).and_then(|own| own.map(|own| adjust(&own, effect.take())).transpose());
    *effect = adjusted.map_err(|error| error.within(key))?;
    Ok(())
}

fn surroundings(call: &mut Call, options: &Options, look: &mut Look) -> ScriptResult<()> {
    if let Some(value) = options.given("sky") {
        sky(call, value, look).map_err(|error| error.within("sky"))?;
    }
    let around = &mut look.environment;
    let ambient = options.or::<Option<Rgba>>("ambient", None)?.map(|color| color.0);
    around.ambient_above = ambient.unwrap_or(around.ambient_above);
    let below = ambient.map_or(around.ambient_below, |color| color.scaled(0.5));
    around.ambient_below = options.color("ambientBelow", below)?;
    look.sprite_ambient = options.color("spriteAmbient", look.sprite_ambient)?;

    let horizon = match around.sky {
        Sky::Color(horizon) | Sky::Gradient { horizon, .. } => horizon,
        _ => Color::WHITE,
    };
    switch(options, "fog", &["color", "near", "far"], &mut around.fog, |own, fog| {
        let Fog { color, start, end } =
            fog.unwrap_or(Fog { color: horizon, start: 10.0, end: 100.0 });
        let (start, end) =
            (own.single("near", POSITIVE, start)?, own.single("far", POSITIVE, end)?);
        Ok(Fog { color: own.color("color", color)?, start, end })
    })
}

/// A colour, three colours, or the name of a panorama.
fn sky(call: &mut Call, value: Value, look: &mut Look) -> ScriptResult<()> {
    look.sky_picture = None;
    if value.read::<&str>().is_ok_and(|text| text.contains('.')) {
        look.sky_picture = Some(want(call, value.read::<Path>()?, FileKind::Picture)?);
    } else if value.type_name() == "table" {
        let own = value.options(&["top", "horizon", "bottom"])?;
        let horizon = own.get::<Rgba>("horizon")?.0;
        let (zenith, ground) = (own.color("top", horizon)?, own.color("bottom", horizon)?);
        look.environment.sky = Sky::Gradient { zenith, horizon, ground };
    } else {
        look.environment.sky = Sky::Color(value.read::<Rgba>()?.0);
    }
    Ok(())
}

fn effects(options: &Options, effects: &mut Effects) -> ScriptResult<()> {
    effects.depth_prepass = options.or("depthPrepass", effects.depth_prepass)?;
    effects.fxaa = options.or("fxaa", effects.fxaa)?;
    effects.exposure = options.single("exposure", 0.0..=1000.0, effects.exposure)?;
    effects.vignette = options.single("vignette", SHARE, effects.vignette)?;
    effects.outline_width = options.single("outlineWidth", 0.0..=8.0, effects.outline_width)?;
    effects.tone_mapping = options.choice("toneMapping", TONE_MAPPINGS, effects.tone_mapping)?;
    effects.retro_height = match options.given("retroHeight") {
        Some(value) if value.read() == Ok(false) => None,
        _ => options
            .maybe_number("retroHeight", 1.0..=4096.0)?
            .map(|rows| rows as u32)
            .or(effects.retro_height),
    };

    switch(options, "shadows", &["distance", "resolution"], &mut effects.shadows, |own, old| {
        let Shadows { distance, resolution } = old.unwrap_or_default();
        let resolution = own.number("resolution", 64.0..=2048.0, resolution.into())? as u32;
        Ok(Shadows { distance: own.single("distance", 0.0..=1e6, distance)?, resolution })
    })?;
    switch(options, "grid", &["height", "spacing", "color"], &mut effects.grid, |own, old| {
        let mut grid = old.unwrap_or_default();
        grid.height = own.number("height", SIGNED, grid.height)?;
        grid.spacing = own.single("spacing", 0.001..=1e6, grid.spacing)?;
        grid.color = own.color("color", grid.color)?;
        Ok(grid)
    })?;
    switch(
        options,
        "ambientOcclusion",
        &["radius", "strength"],
        &mut effects.ambient_occlusion,
        |own, old| {
            let mut shade = old.unwrap_or_default();
            shade.radius = own.single("radius", POSITIVE, shade.radius)?;
            shade.strength = own.single("strength", 0.0..=10.0, shade.strength)?;
            Ok(shade)
        },
    )?;
    switch(
        options,
        "depthOfField",
        &["focus", "range", "blur"],
        &mut effects.depth_of_field,
        |own, old| {
            let mut lens = old.unwrap_or_default();
            lens.focus = own.single("focus", POSITIVE, lens.focus)?;
            lens.range = own.single("range", POSITIVE, lens.range)?;
            lens.blur = own.single("blur", 0.0..=0.1, lens.blur)?;
            Ok(lens)
        },
    )?;
    switch(options, "bloom", &["threshold", "strength"], &mut effects.bloom, |own, old| {
        let mut bloom = old.unwrap_or_default();
        bloom.threshold = own.single("threshold", POSITIVE, bloom.threshold)?;
        bloom.strength = own.single("strength", 0.0..=10.0, bloom.strength)?;
        Ok(bloom)
    })?;
    switch(options, "palette", &["colors", "levels", "dither"], &mut effects.palette, palette)
}

fn palette(own: &Options, old: Option<Palette>) -> ScriptResult<Palette> {
    let levels =
        own.maybe_number("levels", 2.0..=6.0)?.map(|levels| Palette::levels(levels as u32));
    let mut palette = levels.or(old).unwrap_or_else(|| Palette::levels(4));
    if let Some(colors) = own.or::<Option<Vec<Rgba>>>("colors", None)? {
        if !(1..=Palette::MAX_COLORS).contains(&colors.len()) {
            return Err(ScriptError::new("give from 1 to 256 colours"));
        }
        palette.colors = colors.into_iter().map(|color| color.0).collect();
    }
    palette.dither = own.single("dither", SHARE, palette.dither)?;
    Ok(palette)
}
