//! Fits the sun's shadow maps to the views: for each a sharp one near the camera, and coarser ones
//! beyond. All lie in one texture, and views that look at about the same place share a map.

use glam::{DVec3, Mat3, Mat4, Vec3};

use super::{Shot, ViewShadows, reach};
use crate::visibility::Lens;
use crate::{Layers, View, Viewport};

pub(crate) const CASCADES: usize = 3;

/// Where each cascade ends, as a share of the shadow distance.
const PERSPECTIVE_ENDS: [f32; CASCADES] = [1.0 / 9.0, 1.0 / 3.0, 1.0];
const ORTHOGRAPHIC_ENDS: [f32; CASCADES] = [0.4, 0.72, 1.0];

/// A cascade fades into the next over this much of the way to its end. `shadows.wgsl` agrees.
const FADE: f32 = 1.0 / 8.0;

/// How far towards the sun a caster may be, in shadow distances. Reversed depth makes this free:
/// the receivers all lie near 0, where a float is finest.
const CASTER_REACH: f32 = 64.0;

/// The least shadow distance that [`CASTER_REACH`] is counted in.
const SHORTEST_DISTANCE: f32 = 1.0;

/// How much coarser a shadow may be for its map to be shared.
const SHARING_SLACK: f32 = 1.5;

/// The sun's shadow maps, as one view sees them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SunShadows {
    /// The size of [`Slot::SHADOWS`](crate::graph::Slot::SHADOWS), which all the views share.
    pub size: [u32; 2],
    /// Whether no earlier view of this frame has drawn to it.
    pub is_first: bool,
    /// The distance along the view at which the first cascade starts.
    pub start: f32,
    /// From near to far.
    pub cascades: [Cascade; CASCADES],
}

/// One of the sun's shadow maps.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Cascade {
    /// From positions that are relative to the view's camera.
    pub clip_from_world: Mat4,
    /// Its part of the texture.
    pub area: Viewport,
    /// The distance along the view at which the next takes over.
    pub end: f32,
    /// The side of one of its texels, in the world.
    pub texel: f32,
    /// Whether an earlier view has drawn it.
    pub is_drawn: bool,
}

/// What a map covers, whichever views read it.
#[derive(Clone, Copy)]
struct Map {
    center: DVec3,
    /// The radius of the sphere around what its views need.
    needed: f32,
    /// The radius that its first view needs. Any wider, it is a fixed step wider, or it would shimmer.
    own: f32,
    distance: f32,
    layers: Layers,
    area: Viewport,
}

impl Map {
    fn radius(&self) -> f32 {
        if self.needed > self.own { self.own * SHARING_SLACK } else { self.own }
    }

    /// Takes in what another view needs, if that leaves it sharp enough for both.
    fn absorb(&mut self, other: &Self) -> bool {
        let (offset, apart) =
            (other.center - self.center, self.center.distance(other.center) as f32);
        let needed =
            ((apart + self.needed + other.needed) / 2.0).max(self.needed).max(other.needed);
        let along = if apart > 0.0 { ((needed - self.needed) / apart).min(1.0) } else { 0.0 };
        let joint = Self { center: self.center + offset * f64::from(along), needed, ..*self };
        let texel = |map: &Self| map.radius() / map.area.width as f32;
        let fits = self.layers == other.layers
            && needed <= self.own * SHARING_SLACK
            && texel(&joint) <= texel(other) * SHARING_SLACK * 1.001;
        if fits {
            *self = joint;
        }
        fits
    }

    fn cascade(&self, lens: &Lens, to_sun: Vec3, end: f32, is_drawn: bool) -> Cascade {
        let (right, up) = to_sun.any_orthonormal_pair();
        let sun_from_world = Mat3::from_cols(right, up, to_sun).transpose();
        // A margin leaves room for the snapping below and for the shader's filter.
        let radius = self.radius() * (1.0 + 12.0 / self.area.width as f32);
        let texel = radius * 2.0 / self.area.width as f32;

        // Moving by whole texels of a grid fixed in the world keeps the edges from crawling.
        let [eye, center] =
            [lens.position, self.center].map(|point| sun_from_world.as_dmat3() * point);
        let snapped = (center / f64::from(texel)).round() * f64::from(texel);
        let far_side = (snapped - eye - DVec3::Z * f64::from(radius)).as_vec3();
        let extent = Vec3::new(radius, radius, radius * 2.0 + self.distance * CASTER_REACH);
        let clip_from_world = Mat4::from_scale(extent.recip())
            * Mat4::from_translation(-far_side)
            * Mat4::from_mat3(sun_from_world);
        Cascade { clip_from_world, area: self.area, end, texel, is_drawn }
    }
}

/// Gives each view its cascades, and says how much of the `room` in the texture they take.
pub(super) fn fit(
    shot: Shot,
    to_sun: Vec3,
    room: [u32; 2],
    fitted: &mut [ViewShadows],
) -> [u32; 2] {
    let views = shot.views;
    let tallest = views.iter().map(|(view, _)| view.target.texture().height()).max().unwrap_or(1);
    let with_shadows =
        views.iter().filter(|(view, _)| view.effects.shadows.is_some()).count() as u32;
    let (mut maps, mut size) = (Vec::<Map>::new(), [0, 0]);
    let mut choose = |(view, lens): &(&View, Lens)| {
        let shadows = view.effects.shadows?;
        // A view that has half the screen needs half the detail.
        let halvings = (tallest / view.area().height.max(1)).max(1).ilog2();
        let side = (shadows.resolution.min(2048) >> halvings)
            .max(64)
            .min((room[0] / 3).min(room[1] / with_shadows));
        let (top, (first, length)) = (size[1], reach::of_view(shot, lens, view.layers, shadows));
        let distance = length.max(SHORTEST_DISTANCE);
        size = [size[0].max(side * CASCADES as u32), top + side];

        let shares = if lens.orthographic { ORTHOGRAPHIC_ENDS } else { PERSPECTIVE_ENDS };
        let mut start = 0.0;
        let chosen: [_; CASCADES] = std::array::from_fn(|index| {
            let end = length * shares[index];
            let (along, radius) = sphere_around(lens, start, end);
            start = end * (1.0 - FADE);
            let (along, end) = (first + along, first + end);
            let center = lens.position + (lens.forward() * along).as_dvec3();
            let area = Viewport { x: index as u32 * side, y: top, width: side, height: side };
            let map =
                Map { center, needed: radius, own: radius, distance, layers: view.layers, area };
            let shared =
                maps.iter_mut().position(|earlier| earlier.area.y != top && earlier.absorb(&map));
            if shared.is_none() {
                maps.push(map);
            }
            (shared.unwrap_or(maps.len() - 1), end, shared.is_some())
        });
        Some((chosen, top == 0, first))
    };
    let chosen: Vec<_> = views.iter().map(&mut choose).collect();
    for ((chosen, (_, lens)), fitted) in chosen.into_iter().zip(views).zip(fitted) {
        fitted.sun = chosen.map(|(chosen, is_first, start)| {
            let cascades =
                chosen.map(|(map, end, is_drawn)| maps[map].cascade(lens, to_sun, end, is_drawn));
            SunShadows { size, is_first, start, cascades }
        });
    }
    size
}

/// The smallest sphere around a slice of the view, as its distance along the view and its radius.
/// Unlike a box, it keeps its size as the camera turns.
fn sphere_around(lens: &Lens, start: f32, end: f32) -> (f32, f32) {
    let spread = (lens.half_size + lens.shift.abs()).length_squared();
    let (along, corner_squared) = if lens.orthographic {
        ((start + end) / 2.0, spread)
    } else {
        (((start + end) * (1.0 + spread) / 2.0).min(end), spread * end * end)
    };
    (along, ((end - along) * (end - along) + corner_squared).sqrt())
}
