//! `graphics`: the sky, the effects and debug lines.

use floptle_fs::GamePath;
use floptle_luau::{Options, ScriptError, ScriptResult, Value};
use floptle_render::{
    Color, Effects, Environment, Fog, HeightFog, Line, Palette, Shadows, Sky, ToneMapping,
};
use floptle_sim::components::View;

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
    ("agx", ToneMapping::AgX),
];

const KEYS: &[&str] = &[
    "sky",
    "skyBrightness",
    "skyRotation",
    "ambient",
    "ambientBelow",
    "spriteAmbient",
    "fog",
    "heightFog",
    "shadows",
    "depthPrepass",
    "grid",
    "ambientOcclusion",
    "depthOfField",
    "motionBlur",
    "animationLod",
    "bloom",
    "exposure",
    "vignette",
    "toneMapping",
    "saturation",
    "contrast",
    "temperature",
    "tint",
    "lookupTable",
    "outlineWidth",
    "msaa",
    "fxaa",
    "shader",
    "shaderParams",
    "effects",
    "skyShader",
    "palette",
    "retroHeight",
    "resolution",
    "minResolution",
    "lodThreshold",
];

pub(super) fn library() -> Library {
    Library::new("graphics")
        .function("set", |call| {
            let given: Value = call.arg("options")?;
            let options = given.options(KEYS).map_err(|error| error.within("argument 1"))?;
            let mut look = call.world.look.clone();
            surroundings(call, &options, &mut look)?;
            effects(&options, &mut look.effects)?;
            if let Some(table) = options.given("lookupTable") {
                let file = match table.read() == Ok(false) {
                    true => Ok(None),
                    false => table.read().and_then(|path| picture_file(call, path)).map(Some),
                };
                look.lookup_table = file.map_err(|error| error.within("lookupTable"))?;
            }
            shaders::set(call, &options, &mut look)?;
            look.motion_blur = options.number("motionBlur", 0.0..=4.0, look.motion_blur)?;
            look.min_resolution =
                options.single("minResolution", 0.25..=1.0, look.min_resolution)?;
            look.animation_lod = options.or("animationLod", look.animation_lod)?;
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
    around.sky_brightness = options.single("skyBrightness", 0.0..=1000.0, around.sky_brightness)?;
    around.sky_rotation = options.single("skyRotation", SIGNED, around.sky_rotation)?;
    if options.given("ambient").is_some_and(|value| value.read() == Ok(false)) {
        let usual = Environment::default();
        (around.ambient_above, around.ambient_below) = (usual.ambient_above, usual.ambient_below);
    } else if let Some(Rgba(color)) = options.or("ambient", None)? {
        around.ambient_above = color.with_alpha(1.0);
        around.ambient_below = color.scaled(0.5).with_alpha(1.0);
    }
    if let Some(Rgba(color)) = options.or("ambientBelow", None)? {
        around.ambient_below = color.with_alpha(1.0);
    }
    look.sprite_ambient = options.color("spriteAmbient", look.sprite_ambient)?;

    let horizon = match around.sky {
        Sky::Color(horizon) | Sky::Gradient { horizon, .. } => horizon,
        _ => Color::WHITE.with_alpha(0.0),
    };
    let keys = ["color", "height", "density", "thickness"];
    switch(options, "heightFog", &keys, &mut around.height_fog, |own, old| {
        let mut fog = old.unwrap_or(HeightFog { color: horizon, ..HeightFog::default() });
        fog.color = own.color("color", fog.color)?;
        fog.height = own.number("height", SIGNED, fog.height)?;
        fog.density = own.single("density", POSITIVE, fog.density)?;
        fog.thickness = own.single("thickness", 0.001..=1e6, fog.thickness)?;
        Ok(fog)
    })?;
    switch(options, "fog", &["color", "near", "far"], &mut around.fog, |own, fog| {
        let Fog { color, start, end } =
            fog.unwrap_or(Fog { color: horizon, start: 10.0, end: 100.0 });
        let (start, end) =
            (own.single("near", POSITIVE, start)?, own.single("far", POSITIVE, end)?);
        Ok(Fog { color: own.color("color", color)?, start, end })
    })
}

fn picture_file(call: &mut Call, path: Path) -> ScriptResult<GamePath> {
    match View::is_target(&path.0) {
        true => Err(ScriptError::new("give a picture's file, and not a view's target")),
        false => want(call, path, FileKind::Picture),
    }
}

/// A colour, three colours, daylight, or the name of a panorama.
fn sky(call: &mut Call, value: Value, look: &mut Look) -> ScriptResult<()> {
    const LAND: Color = Color::linear(0.2, 0.2, 0.17);
    look.sky_picture = None;
    if value.read::<&str>().is_ok_and(|text| text.contains('.')) {
        look.sky_picture = Some(picture_file(call, value.read()?)?);
    } else if value.read::<&str>() == Ok("daylight") {
        look.environment.sky = Sky::Daylight { haze: 0.1, ground: LAND };
    } else if value.type_name() == "table" {
        let own = value.options(&["top", "horizon", "bottom", "haze"])?;
        if own.given("haze").is_some() {
            let (haze, ground) = (own.single("haze", SHARE, 0.0)?, own.color("bottom", LAND)?);
            look.environment.sky = Sky::Daylight { haze, ground };
            return value.options(&["haze", "bottom"]).map(drop);
        }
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
    effects.msaa = options.or("msaa", effects.msaa)?;
    effects.fxaa = options.or("fxaa", effects.fxaa)?;
    effects.resolution = options.single("resolution", 0.25..=1.0, effects.resolution)?;
    effects.lod_threshold = options.single("lodThreshold", 0.0..=100.0, effects.lod_threshold)?;
    let grading = &mut effects.grading;
    grading.saturation = options.single("saturation", 0.0..=4.0, grading.saturation)?;
    grading.contrast = options.single("contrast", 0.1..=4.0, grading.contrast)?;
    grading.temperature = options.single("temperature", -1.0..=1.0, grading.temperature)?;
    grading.tint = options.single("tint", -1.0..=1.0, grading.tint)?;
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
