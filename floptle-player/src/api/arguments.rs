//! Kinds of argument that many functions take.

use std::ops::RangeInclusive;

use floptle_fs::GamePath;
use floptle_luau::{Finite, FromScript, ScriptError, ScriptResult, Value};
use floptle_render::Color;
use glam::{DVec3, DVec4};

use crate::FileKind;
use crate::world::values::{COLOR, color_from_hex, color_from_vector};

/// A file, named from the project's folder.
pub(crate) struct Path(pub(super) GamePath);

impl FromScript<'_> for Path {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        Ok(Self(value.read::<&str>()?.parse()?))
    }
}

impl Path {
    pub(crate) fn of_kind(self, kind: FileKind) -> ScriptResult<GamePath> {
        Ok(kind.require(self.0)?)
    }
}

/// In sRGB, with its opacity last: `"#f80"`, `"#ff8800"`, `"#ff880080"` or `vec3(1, 0.5, 0)`.
pub(super) fn read_color(value: Value<'_>) -> ScriptResult<DVec4> {
    match value.read::<&str>() {
        Ok(text) => Ok(color_from_hex(text)?),
        Err(_) => value.read().map(color_from_vector).map_err(|_| value.mismatch(COLOR)),
    }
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
        Ok(Self(floptle_sim::Rgba(read_color(value)?).to_linear()))
    }
}

pub(super) fn within(Finite(number): Finite, range: RangeInclusive<f64>) -> ScriptResult<f64> {
    if range.contains(&number) {
        return Ok(number);
    }
    let (least, most) = range.into_inner();
    Err(ScriptError::new(format_args!("expected a number from {least} to {most}, got {number}")))
}
