//! Reads `KHR_lights_punctual`, so that lamps from Blender are as bright as they are there.

use std::f32::consts::{FRAC_PI_4, PI};

use glam::{DVec3, Vec3};

use super::document::{Document, Json, JsonExt};
use crate::{Color, Light, LightKind};

/// What Blender's Standard lighting mode multiplies by, though Blender's own picture does not.
const LUMENS_PER_WATT: f32 = 683.0;

/// Under this, the brightest light of a file in that mode would be too dim to see by.
const DIMMEST_STANDARD: f32 = 20.0;

pub(super) fn read(document: &Document) -> Vec<Light> {
    let all = document.extensions["KHR_lights_punctual"]["lights"].items();
    let is_blender = document.asset["generator"].as_str().is_some_and(|it| it.contains("Blender"));
    let is_standard = is_in_lumens(all, is_blender);
    // A white surface gives back one part in π of the lux that fall on it.
    let white = if is_standard { PI * LUMENS_PER_WATT } else { PI };
    all.iter().map(|json| light(json, white, is_blender || is_standard)).collect()
}

/// A file does not record its lighting mode, and an optimiser replaces the exporter's name. But people
/// type round numbers of watts, and only the right mode gives those back.
fn is_in_lumens(lights: &[Json], is_blender: bool) -> bool {
    let (mut standard, mut plain, mut shining, mut brightest) = (0, 0, 0, 0.0_f32);
    for json in lights {
        let intensity = json["intensity"].number_or(1.0);
        let watts = intensity * if json["type"] == "directional" { 1.0 } else { 4.0 * PI };
        if intensity > 0.0 {
            standard += usize::from(is_round(watts / LUMENS_PER_WATT));
            plain += usize::from(is_round(watts) || is_round(intensity));
            (shining, brightest) = (shining + 1, brightest.max(intensity));
        }
    }
    match is_blender {
        true => standard > 0 || (plain == 0 && brightest > DIMMEST_STANDARD),
        false => standard > 0 && standard == shining,
    }
}

/// Whether a number has at most three significant digits.
fn is_round(number: f32) -> bool {
    let shifted = std::iter::successors(Some(f64::from(number) * 1e6), |it| Some(it / 10.0));
    let digits = shifted.take(16).find(|it| *it < 999.5);
    digits.is_some_and(|it| it >= 1.0 && (it - it.round()).abs() < it * 1e-6)
}

/// Blender's lamps cast shadows unless they are told not to, which glTF cannot say.
fn light(json: &Json, white: f32, shadows: bool) -> Light {
    let range = json["range"].number_or(f32::INFINITY);
    let kind = match json["type"].as_str() {
        Some("directional") => LightKind::Sun,
        Some("spot") => LightKind::Spot {
            range,
            inner_angle: json["spot"]["innerConeAngle"].number_or(0.0),
            outer_angle: json["spot"]["outerConeAngle"].number_or(FRAC_PI_4),
        },
        _ => LightKind::Point { range },
    };
    Light {
        kind,
        position: DVec3::ZERO,
        direction: Vec3::NEG_Z,
        color: Color::from(json["color"].numbers_or([1.0; 3])),
        intensity: json["intensity"].number_or(1.0) / white,
        shadows,
        _more: crate::More::NONE,
    }
}
