//! Fits the sun's shadow maps to a view: a sharp one near the camera, and coarser ones beyond.

use glam::{DVec3, Mat3, Mat4, Vec3};

use super::lens::Lens;
use crate::{Shadows, Viewport};

pub(crate) const CASCADES: usize = 3;

/// Where each cascade ends, as a share of the shadow distance.
const PERSPECTIVE_ENDS: [f32; CASCADES] = [0.11, 0.33, 1.0];
const ORTHOGRAPHIC_ENDS: [f32; CASCADES] = [0.33, 0.67, 1.0];

/// How far towards the sun a caster may be, in shadow distances. Reversed depth makes this free:
/// the receivers all lie near 0, where a float is finest.
const CASTER_REACH: f32 = 64.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cascades {
    pub(crate) resolution: u32,
    pub(crate) each: [Cascade; CASCADES],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cascade {
    pub(crate) clip_from_world: Mat4,
    /// The distance along the view at which the next takes over.
    pub(crate) end: f32,
    /// The side of one of its pixels, in the world.
    pub(crate) texel: f32,
}

impl Cascades {
    pub(crate) fn new(lens: &Lens, to_sun: Vec3, shadows: Shadows) -> Self {
        let resolution = shadows.resolution.clamp(64, 2048);
        let distance = shadows.distance.min(lens.far).clamp(1e-3, 1e6);
        let (right, up) = to_sun.any_orthonormal_pair();
        let sun_from_world = Mat3::from_cols(right, up, to_sun).transpose();
        let ends = if lens.orthographic { ORTHOGRAPHIC_ENDS } else { PERSPECTIVE_ENDS };

        let mut start = lens.near.min(0.0);
        let each = ends.map(|share| {
            let end = distance * share;
            let (along, radius) = sphere_around(lens, start, end);
            start = end;
            // A margin leaves room for the snapping below and for the shader's filter.
            let radius = radius * (1.0 + 12.0 / resolution as f32);
            let texel = radius * 2.0 / resolution as f32;

            // Moving by whole pixels of a grid fixed in the world keeps the edges from crawling.
            let eye = sun_from_world.as_dmat3() * lens.position;
            let center = eye + (sun_from_world * (lens.forward() * along)).as_dvec3();
            let snapped = (center / f64::from(texel)).round() * f64::from(texel);
            let far_side = (snapped - eye - DVec3::Z * f64::from(radius)).as_vec3();
            let extent = Vec3::new(radius, radius, radius * 2.0 + distance * CASTER_REACH);
            let clip_from_world = Mat4::from_scale(extent.recip())
                * Mat4::from_translation(-far_side)
                * Mat4::from_mat3(sun_from_world);
            Cascade { clip_from_world, end, texel }
        });
        Self { resolution, each }
    }

    /// A cascade's part of the texture that they share.
    pub(crate) fn area(&self, index: usize) -> Viewport {
        let side = self.resolution;
        Viewport { x: index as u32 * side, y: 0, width: side, height: side }
    }
}

/// The smallest sphere around a slice of the view, as its distance along the view and its radius.
/// Unlike a box, it keeps its size as the camera turns.
fn sphere_around(lens: &Lens, start: f32, end: f32) -> (f32, f32) {
    let spread = lens.half_size.length_squared();
    let (along, corner_squared) = if lens.orthographic {
        ((start + end) / 2.0, spread)
    } else {
        (((start + end) * (1.0 + spread) / 2.0).min(end), spread * end * end)
    };
    (along, ((end - along) * (end - along) + corner_squared).sqrt())
}
