//! What every shader knows about a view.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Mat4, Vec2, Vec3, Vec4};

use crate::lighting::{CASCADES, SunShadows, sun_of, to_sun};
use crate::lighting::{SurroundingsUniforms, ambient_of, through_the_air};
use crate::scene::object::split_position;
use crate::visibility::Lens;
use crate::{Color, Scene};

/// The GPU's clock starts again after this many seconds, before a float grows coarse.
const TIME_PERIOD: f64 = 3600.0;

/// `View` in `view.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ViewUniforms {
    clip_from_world: Mat4,
    shadow_from_world: [Mat4; CASCADES],
    shadow_tiles: [Vec4; CASCADES],
    cascade_ends: Vec4,
    cascade_texels: Vec4,
    cell: IVec3,
    light_count: u32,
    offset: Vec3,
    time: f32,
    right: Vec3,
    orthographic: u32,
    up: Vec3,
    near: f32,
    forward: Vec3,
    fog_start: f32,
    shift: Vec3,
    fog_of_sky: f32,
    world_position: Vec3,
    padding: u32,
    size: Vec2,
    depth_terms: Vec2,
    to_sun: Vec3,
    shadows: u32,
    /// Its alpha is 0 if there is no sun.
    sun_color: Color,
    ambient_above: Color,
    ambient_below: Color,
    around: SurroundingsUniforms,
    fog_color: Vec3,
    /// One over the fog's depth, or 0 for no fog.
    fog_scale: f32,
}

impl ViewUniforms {
    pub(crate) fn new(
        scene: &Scene,
        lens: &Lens,
        size: [u32; 2],
        light_count: u32,
        shadows: Option<&SunShadows>,
    ) -> Self {
        let [ambient_above, ambient_below] = ambient_of(&scene.environment);
        let (cell, offset) = split_position(lens.position);
        let (environment, sun) = (&scene.environment, sun_of(&scene.lights));
        let mut uniforms = Self {
            clip_from_world: lens.clip_from_world,
            cell,
            light_count,
            offset,
            time: (scene.time % TIME_PERIOD) as f32,
            right: lens.axes.x_axis * lens.half_size.x,
            orthographic: lens.orthographic.into(),
            up: lens.axes.y_axis * lens.half_size.y,
            near: lens.near,
            forward: lens.forward(),
            shift: lens.axes * lens.shift.extend(0.0),
            world_position: lens.position.as_vec3(),
            size: size.map(|side| side as f32).into(),
            depth_terms: lens.depth_terms,
            to_sun: to_sun(sun),
            shadows: shadows.is_some().into(),
            sun_color: sun.map_or(Color::zeroed(), |own| {
                let color = own.color.scaled(own.intensity);
                through_the_air(color, &environment.sky, to_sun(sun)).with_alpha(1.0)
            }),
            ambient_above,
            ambient_below,
            around: SurroundingsUniforms::new(environment, lens),
            ..Self::zeroed()
        };
        let haze = environment.fog.map(|fog| fog.color);
        if let Some(color) = haze.or(environment.height_fog.map(|fog| fog.color)) {
            uniforms.fog_color = Vec3::from_slice(&color.to_array());
            uniforms.fog_of_sky = 1.0 - color.a.clamp(0.0, 1.0);
        }
        if let Some(fog) = environment.fog {
            uniforms.fog_start = fog.start;
            uniforms.fog_scale = (fog.end - fog.start).max(1e-4).recip();
        }
        if let Some(&SunShadows { size: [width, height], ref cascades, start, .. }) = shadows {
            uniforms.cascade_ends.w = start;
            let floats = |numbers: [u32; 4]| Vec4::from(numbers.map(|number| number as f32));
            for (at, cascade) in cascades.iter().enumerate() {
                let area = cascade.area;
                uniforms.shadow_from_world[at] = cascade.clip_from_world;
                uniforms.shadow_tiles[at] = floats([area.x, area.y, area.width, area.height])
                    / floats([width, height, width, height]);
                uniforms.cascade_ends[at] = cascade.end;
                uniforms.cascade_texels[at] = cascade.texel;
            }
        }
        uniforms
    }
}
