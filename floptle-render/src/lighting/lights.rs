//! The lights that shine in one view.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::visibility::{Frustum, Lens, Ranking};
use crate::{Light, LightKind};

/// `Light` in `view.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LightUniforms {
    position: Vec3,
    /// One over the range squared, or -1 for a sun.
    falloff: f32,
    direction: Vec3,
    /// The factor that turns a cosine into the cone's brightness…
    cone_scale: f32,
    color: Vec3,
    /// …and what is then added.
    cone_offset: f32,
}

fn is_shining_sun(light: &Light) -> bool {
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

fn heading(light: &Light) -> Vec3 {
    light.direction.normalize_or(Vec3::NEG_Y)
}

/// Chooses the lights besides the first sun.
#[derive(Default)]
pub(crate) struct Lighting(Ranking);

impl Lighting {
    /// The nearest of those that reach the view.
    pub(crate) fn choose(
        &mut self,
        lights: &[Light],
        lens: &Lens,
    ) -> impl ExactSizeIterator<Item = LightUniforms> {
        let (frustum, sun) =
            (Frustum::new(&lens.clip_from_world), lights.iter().position(is_shining_sun));
        let shining = lights
            .iter()
            .enumerate()
            .filter(|(at, light)| light.intensity > 0.0 && Some(*at) != sun);
        let reaching = shining.filter_map(|(index, light)| match light.kind {
            LightKind::Sun => Some((0, index)),
            LightKind::Point { range } | LightKind::Spot { range, .. } => {
                let position = lens.relative(light.position);
                let reaches = range > 0.0 && frustum.touches(position, range);
                reaches.then(|| (Ranking::rising(position.length()), index))
            }
        });
        self.0.rank(reaching).keep_first(Light::MAX_IN_VIEW);
        self.0.indices().map(|index| LightUniforms::new(&lights[index], lens))
    }
}

impl LightUniforms {
    fn new(light: &Light, lens: &Lens) -> Self {
        let (falloff, cone_scale, cone_offset) = match light.kind {
            LightKind::Sun => (-1.0, 0.0, 1.0),
            LightKind::Point { range } => ((range * range).recip(), 0.0, 1.0),
            LightKind::Spot { range, inner_angle, outer_angle } => {
                let (inner, outer) = (libm::cosf(inner_angle), libm::cosf(outer_angle));
                let scale = (inner - outer).max(1e-3).recip();
                ((range * range).recip(), scale, -outer * scale)
            }
        };
        let color = Vec3::from_slice(&light.color.scaled(light.intensity).to_array());
        let (position, direction) = (lens.relative(light.position), heading(light));
        Self { position, falloff, direction, cone_scale, color, cone_offset }
    }
}
