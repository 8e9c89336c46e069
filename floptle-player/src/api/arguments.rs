//! Kinds of argument that many functions take.

use std::ops::RangeInclusive;

use floptle_fs::GamePath;
use floptle_luau::{Finite, FromScript, ScriptError, ScriptResult, Value};
use floptle_render::Color;
use glam::{DVec3, DVec4};

use crate::FileKind;

/// A file, named from the project's folder.
pub(super) struct Path(pub(super) GamePath);

impl FromScript<'_> for Path {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        Ok(Self(value.read::<&str>()?.parse()?))
    }
}

impl Path {
    pub(super) fn of_kind(self, kind: FileKind) -> ScriptResult<GamePath> {
        if FileKind::of(&self.0) == kind {
            return Ok(self.0);
        }
        Err(ScriptError::new(format_args!("{} is not {}", self.0, kind.description())))
    }
}

const COLOR: &str = "a colour such as \"#ff8800\" or vec3(1, 0.5, 0)";

/// In sRGB, with its opacity last: `"#f80"`, `"#ff8800"`, `"#ff880080"` or `vec3(1, 0.5, 0)`.
fn read_color(value: Value<'_>) -> ScriptResult<DVec4> {
    if let Ok(text) = value.read::<&str>() {
        return from_hex(text)
            .ok_or_else(|| ScriptError::new(format_args!("expected {COLOR}, got {text:?}")));
    }
    let color = value.read::<DVec3>().map_err(|_| value.mismatch(COLOR))?;
    Ok(color.clamp(DVec3::ZERO, DVec3::splat(100.0)).extend(1.0))
}

fn from_hex(text: &str) -> Option<DVec4> {
    let digits = text.trim().trim_start_matches('#').chars().map(|digit| digit.to_digit(16));
    let digits =
        digits.collect::<Option<Vec<u32>>>().filter(|all| [3, 4, 6, 8].contains(&all.len()))?;
    let channels = digits.chunks(if digits.len() < 6 { 1 } else { 2 });
    let mut color = DVec4::ONE;
    for (index, channel) in channels.enumerate() {
        color[index] = f64::from(channel[0] * 16 + channel[channel.len() - 1]) / 255.0;
    }
    Some(color)
}

/// A node's colour, kept as the script gave it.
#[derive(Clone, Copy)]
pub(super) struct Srgb(pub(super) DVec3);

impl FromScript<'_> for Srgb {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        match read_color(value)? {
            color if color.w == 1.0 => Ok(Self(color.truncate())),
            _ => Err(ScriptError::new("a node's colour has no alpha; set its opacity")),
        }
    }
}

/// A colour for the renderer.
#[derive(Clone, Copy)]
pub(super) struct Rgba(pub(super) Color);

impl FromScript<'_> for Rgba {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        let [r, g, b, a] = read_color(value)?.as_vec4().to_array();
        Ok(Self(Color::srgb(r, g, b).with_alpha(a)))
    }
}

pub(super) fn within(Finite(number): Finite, range: RangeInclusive<f64>) -> ScriptResult<f64> {
    if range.contains(&number) {
        return Ok(number);
    }
    let (least, most) = range.into_inner();
    Err(ScriptError::new(format_args!("expected a number from {least} to {most}, got {number}")))
}
