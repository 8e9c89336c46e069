//! What every shader knows about a view: `View` in `view.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

use super::cascades::{CASCADES, Cascades};
use super::lens::{Frustum, Lens};
use super::ranking::{Ranking, rising};
use crate::scene::object::split_position;
use crate::{Color, Light, LightKind, Scene};

/// The GPU's clock starts again after this many seconds, before a float grows coarse.
const TIME_PERIOD: f64 = 3600.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ViewUniforms {
    clip_from_world: Mat4,
    shadow_from_world: [Mat4; CASCADES],
    cascade_ends: [f32; 4],
    cascade_texels: [f32; 4],
    cell: [i32; 3],
    light_count: u32,
    offset: Vec3,
    time: f32,
    right: Vec3,
    orthographic: u32,
    up: Vec3,
    near: f32,
    forward: Vec3,
    fog_start: f32,
    size: [f32; 2],
    depth_terms: [f32; 2],
    to_sun: Vec3,
    shadows: u32,
    sun_color: Color,
    ambient_above: Color,
    ambient_below: Color,
    /// Its alpha is one over the fog's depth, or 0 for no fog.
    fog: Color,
    lights: [LightUniforms; Light::MAX_IN_VIEW],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LightUniforms {
    /// Ends with one over the range squared, or -1 for a sun.
    position: Vec4,
    /// Ends with the factor that turns a cosine into the cone's brightness…
    direction: Vec4,
    /// …and this with what is then added.
    color: Vec4,
}

/// The lights that shine in one view.
#[derive(Default)]
pub(crate) struct Lighting {
    pub(crate) sun: Option<Light>,
    /// The nearest of the others that reach the view.
    others: Ranking,
}

impl Lighting {
    pub(crate) fn choose(&mut self, lights: &[Light], lens: &Lens) {
        self.sun = lights.is_empty().then_some(Light::DEFAULT_SUN);
        let frustum = Frustum::new(&lens.clip_from_world);
        let shining = lights.iter().enumerate().filter(|(_, light)| light.intensity > 0.0);
        let others = shining.filter_map(|(index, light)| match light.kind {
            LightKind::Sun if self.sun.is_none() => {
                self.sun = Some(*light);
                None
            }
            LightKind::Sun => Some((0, index)),
            LightKind::Point { range } | LightKind::Spot { range, .. } => {
                let position = lens.relative(light.position);
                let reaches = range > 0.0 && frustum.touches(position, range);
                reaches.then(|| (rising(position.length()), index))
            }
        });
        self.others.rank(others).keep_first(Light::MAX_IN_VIEW);
    }

    pub(crate) fn to_sun(&self) -> Vec3 {
        self.sun.map_or(Vec3::Y, |sun| -heading(&sun))
    }
}

fn heading(light: &Light) -> Vec3 {
    light.direction.normalize_or(Vec3::NEG_Y)
}

impl ViewUniforms {
    pub(crate) fn new(
        scene: &Scene,
        lens: &Lens,
        size: [u32; 2],
        lighting: &Lighting,
        cascades: Option<&Cascades>,
    ) -> Self {
        let (cell, offset) = split_position(lens.position);
        let environment = &scene.environment;
        let mut uniforms = Self {
            clip_from_world: lens.clip_from_world,
            cell: cell.into(),
            light_count: lighting.others.indices().len() as u32,
            offset,
            time: (scene.time % TIME_PERIOD) as f32,
            right: lens.axes.x_axis * lens.half_size.x,
            orthographic: lens.orthographic.into(),
            up: lens.axes.y_axis * lens.half_size.y,
            near: lens.near,
            forward: lens.forward(),
            size: size.map(|side| side as f32),
            depth_terms: lens.depth_terms.into(),
            to_sun: lighting.to_sun(),
            shadows: cascades.is_some().into(),
            sun_color: lighting.sun.map_or(Color::BLACK, |sun| sun.color.scaled(sun.intensity)),
            ambient_above: environment.ambient_above,
            ambient_below: environment.ambient_below,
            ..Self::zeroed()
        };
        if let Some(fog) = environment.fog {
            uniforms.fog_start = fog.start;
            uniforms.fog = fog.color.with_alpha((fog.end - fog.start).max(1e-4).recip());
        }
        for (at, cascade) in cascades.iter().flat_map(|cascades| &cascades.each).enumerate() {
            uniforms.shadow_from_world[at] = cascade.clip_from_world;
            uniforms.cascade_ends[at] = cascade.end;
            uniforms.cascade_texels[at] = cascade.texel;
        }
        for (packed, index) in uniforms.lights.iter_mut().zip(lighting.others.indices()) {
            *packed = LightUniforms::new(&scene.lights[index], lens);
        }
        uniforms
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
        Self {
            position: lens.relative(light.position).extend(falloff),
            direction: heading(light).extend(cone_scale),
            color: light.color.scaled(light.intensity).with_alpha(cone_offset).to_array().into(),
        }
    }
}
