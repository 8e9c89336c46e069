//! Kinds of argument that many functions take.

use std::ops::RangeInclusive;

use floptle_fs::GamePath;
use floptle_luau::{Finite, FromScript, ScriptError, ScriptResult, Value};
use glam::DVec3;

use crate::FileKind;
use crate::suggestion::suggest;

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

/// An sRGB colour: `"#f80"`, `"#ff8800"` or `vec3(1, 0.5, 0)`.
#[derive(Clone, Copy)]
pub(super) struct Srgb(pub(super) DVec3);

impl FromScript<'_> for Srgb {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        const EXPECTED: &str = "a colour such as \"#ff8800\" or vec3(1, 0.5, 0)";
        if let Ok(text) = value.read::<&str>() {
            let wrong = || ScriptError::new(format_args!("expected {EXPECTED}, got {text:?}"));
            return from_hex(text).map(Self).ok_or_else(wrong);
        }
        let color = value.read::<DVec3>().map_err(|_| value.mismatch(EXPECTED))?;
        Ok(Self(color.clamp(DVec3::ZERO, DVec3::splat(100.0))))
    }
}

fn from_hex(text: &str) -> Option<DVec3> {
    let digits = text.trim().trim_start_matches('#').chars().map(|digit| digit.to_digit(16));
    let channels = match digits.collect::<Option<Vec<u32>>>()?[..] {
        [r, g, b] => [r, g, b].map(|digit| digit * 17),
        [a, b, c, d, e, f] => [a * 16 + b, c * 16 + d, e * 16 + f],
        _ => return None,
    };
    Some(DVec3::from(channels.map(f64::from)) / 255.0)
}

/// The value that `name` stands for.
pub(super) fn choose<T: Copy>(name: &str, what: &str, choices: &[(&str, T)]) -> ScriptResult<T> {
    let found = choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1);
    found.ok_or_else(|| {
        let hint = suggest(name, choices.iter().map(|choice| choice.0));
        ScriptError::new(format_args!("there is no {what} `{name}`{hint}"))
    })
}

pub(super) fn within(Finite(number): Finite, range: RangeInclusive<f64>) -> ScriptResult<f64> {
    if range.contains(&number) {
        return Ok(number);
    }
    let (least, most) = range.into_inner();
    Err(ScriptError::new(format_args!("expected a number from {least} to {most}, got {number}")))
}
