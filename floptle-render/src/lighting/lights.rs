//! A light, as the GPU reads it.

use glam::{Vec3, Vec4};

use crate::visibility::Lens;
use crate::{Light, LightKind};

/// Stands for an infinite range, and can still be squared.
const FURTHEST: f32 = 1e15;

/// A light's rows of `light_rows` in `lights.wgsl`.
///
/// | Row | `xyz` | `w` |
/// | --- | --- | --- |
/// | 0 | Its position | One over its range squared, or negative for a sun |
/// | 1 | Its direction | What turns a cosine into the cone's brightness |
/// | 2 | Its colour | What is then added |
/// | 3 | Its shadow's tile, or zeros | |
pub(super) type LightRows = [Vec4; 4];

pub(super) fn is_shining_sun(light: &Light) -> bool {
    light.kind == LightKind::Sun && light.intensity > 0.0
}

/// The sun that casts shadows.
pub(crate) fn sun_of(lights: &[Light]) -> Option<Light> {
    if lights.is_empty() {
        Some(Light::DEFAULT_SUN)
    } else {
        lights.iter().copied().find(is_shining_sun)
    }
}

pub(crate) fn to_sun(sun: Option<Light>) -> Vec3 {
    sun.map_or(Vec3::Y, |sun| -heading(&sun))
}

pub(super) fn heading(light: &Light) -> Vec3 {
    light.direction.normalize_or(Vec3::NEG_Y)
}

/// How far a light reaches.
pub(super) fn range_of(light: &Light) -> f32 {
    match light.kind {
        LightKind::Sun => FURTHEST,
        LightKind::Point { range } | LightKind::Spot { range, .. } => range.clamp(0.0, FURTHEST),
    }
}

/// A light's rows, and the sphere around all that it lights.
#[inline]
pub(super) fn pack(light: &Light, lens: &Lens) -> (LightRows, Vec3, f32) {
    let (position, range) = (lens.relative(light.position), range_of(light));
    let color = Vec3::new(light.color.r, light.color.g, light.color.b) * light.intensity;
    let place = position.extend((range * range).recip());
    match light.kind {
        LightKind::Point { .. } => {
            ([place, Vec4::ZERO, color.extend(1.0), Vec4::ZERO], position, range)
        }
        LightKind::Sun => {
            let (place, aim) = (Vec4::W * -1e-30, heading(light).extend(0.0));
            ([place, aim, color.extend(1.0), Vec4::ZERO], Vec3::ZERO, range)
        }
        LightKind::Spot { inner_angle, outer_angle, .. } => {
            let (inner, outer) = (libm::cosf(inner_angle), libm::cosf(outer_angle));
            let (aim, scale) = (heading(light), (inner - outer).max(1e-3).recip());
            let (ahead, radius) = match outer {
                // The sphere around a very long cone would lose its tip to rounding.
                _ if range > 1e4 => (0.0, 1.0),
                0.71.. => (0.5 / outer, 0.501 / outer),
                0.0.. => (outer, (1.0 - outer * outer).sqrt() * 1.01),
                _ => (0.0, 1.0),
            };
            let rows = [place, aim.extend(scale), color.extend(-outer * scale), Vec4::ZERO];
            (rows, position + aim * (ahead * range), radius * range)
        }
    }
}
