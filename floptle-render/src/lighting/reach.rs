//! Chooses the stretch of a view that the sun's shadows cover.

use std::cell::Cell;

use glam::{DVec3, Vec2, Vec3};

use super::Shot;
use crate::visibility::{Frustum, Lens};
use crate::{Layers, Shadows};

/// The automatic distance in a scene of about human size.
const USUAL_DISTANCE: f32 = 60.0;

/// Something that a shadow may fall on, from the camera.
struct Receiver {
    center: Vec3,
    radius: f32,
    /// The slot of an object whose own box holds it.
    boxed: Option<usize>,
}

/// The distance along a view at which its shadows start, and how far they go on from there.
pub(super) fn of_view(shot: Shot, lens: &Lens, layers: Layers, shadows: Shadows) -> (f32, f32) {
    let given = Some(shadows.distance.clamp(1e-3, 1e6)).filter(|_| shadows.distance > 0.0);
    if lens.orthographic {
        return of_orthographic(shot, lens, layers, given);
    }
    (0.0, given.unwrap_or_else(|| automatic_distance(shot, lens, layers)).min(lens.far))
}

/// Steps by threes, as the cascades do, so that at a step two of them stay exactly as they were. It
/// does not depend on the way that the camera faces.
fn automatic_distance(shot: Shot, lens: &Lens, layers: Layers) -> f32 {
    let found = Cell::new((f32::MAX, 0.0_f32));
    let is_too_short =
        |distance, nearest, furthest| nearest > distance / 4.0 && furthest > distance / 2.0;
    let is_too_long = |distance, furthest| furthest < distance / 6.0;
    let may_matter = |[low, high]: [DVec3; 2]| {
        let ((nearest, furthest), eye) = (found.get(), lens.position);
        let is_far_enough = furthest > (nearest * 2.0).max(USUAL_DISTANCE / 2.0);
        !is_far_enough || (eye.distance(eye.clamp(low, high)) as f32) < nearest
    };
    visit(shot, lens, layers, &may_matter, &mut |receiver| {
        let ((mut nearest, mut furthest), apart) = (found.get(), receiver.center.length());
        if apart - receiver.radius < nearest {
            let gaps = receiver.slabs(shot).map(|(_, middle, half)| middle.abs() - half);
            nearest = nearest.min(gaps.fold(apart - receiver.radius, f32::max));
        }
        furthest = furthest.max(apart + receiver.radius);
        found.set((nearest, furthest));
        // Most scenes are settled by their first few objects.
        nearest > USUAL_DISTANCE / 4.0 || is_too_long(USUAL_DISTANCE, furthest)
    });
    let ((nearest, furthest), mut distance) = (found.get(), USUAL_DISTANCE);
    while is_too_short(distance, nearest, furthest) && distance < 1e6 {
        distance *= 3.0;
    }
    while is_too_long(distance, furthest) && distance > 1e-3 && furthest > 0.0 {
        distance /= 3.0;
    }
    distance
}

/// How far back such a camera stands means nothing, so shadows start at the first thing in sight.
fn of_orthographic(shot: Shot, lens: &Lens, layers: Layers, given: Option<f32>) -> (f32, f32) {
    let (view_from_world, mut first, mut last) = (lens.axes.transpose(), f32::MAX, f32::MIN);
    let frustum = Frustum::new(&lens.clip_from_world);
    visit(
        shot,
        lens,
        layers,
        &|bounds| shot.inputs(lens).may_see(&frustum, bounds),
        &mut |receiver| {
            let (center, radius) = (view_from_world * receiver.center, receiver.radius);
            if ((center.truncate() - lens.shift).abs() - lens.half_size).max_element() > radius {
                return true;
            }
            let (mut front, mut back) =
                ((-center.z - radius).max(lens.near), (radius - center.z).min(lens.far));
            // The sphere around a wide floor reaches far nearer than the part of it in sight.
            if radius > lens.half_size.y {
                for (normal, middle, half) in receiver.slabs(shot) {
                    let normal = view_from_world * normal;
                    let middle = middle - normal.truncate().dot(lens.shift);
                    let half = half + normal.truncate().abs().dot(lens.half_size);
                    let ends = Vec2::new(middle - half, middle + half) / -normal.z;
                    (front, back) = (front.max(ends.min_element()), back.min(ends.max_element()));
                }
            }
            if front <= back {
                (first, last) = (first.min(front), last.max(back));
            }
            true
        },
    );
    let height = lens.half_size.y * 2.0;
    let (first, last) = if first <= last { (first, last) } else { (lens.near, lens.near) };
    // In a few fixed lengths, since a map that changes its size shimmers.
    let mut length = height * 2.0;
    while length * 0.75 < last - first && length < height * 32.0 {
        length *= 2.0;
    }
    let length = given.map_or(length, |given| length.min(given));
    (first - length / 16.0, length)
}

impl Receiver {
    /// Each pair of its box's sides: their normal, how far along that their middle is, and half their gap.
    fn slabs(&self, shot: Shot) -> impl Iterator<Item = (Vec3, f32, f32)> {
        let scene = shot.scene;
        let of_slot = |slot: usize| {
            let (basis, center) = (scene.records.items()[slot].basis(), self.center);
            [0, 1, 2].map(|axis| {
                let across = basis.col((axis + 1) % 3).cross(basis.col((axis + 2) % 3));
                let normal = across.normalize_or_zero();
                let half = normal.dot(basis.col(axis)).abs() * scene.details[slot].local_half[axis];
                (normal.into(), center.dot(normal.into()), half)
            })
        };
        self.boxed.map(of_slot).into_iter().flatten()
    }
}

/// Calls `go_on` with each receiver, for as long as it says so. It may leave out those in a box that
/// `enters` refuses.
fn visit(
    shot: Shot,
    lens: &Lens,
    layers: Layers,
    enters: &dyn Fn([DVec3; 2]) -> bool,
    go_on: &mut dyn FnMut(Receiver) -> bool,
) {
    let (scene, inputs) = (shot.scene, shot.inputs(lens));
    let mut go_on = |it: Receiver| !(it.center.is_finite() && it.radius.is_finite()) || go_on(it);
    inputs.visit(enters, &mut |slot, own| {
        let (object, details) = (&scene.objects[slot as usize], &scene.details[slot as usize]);
        !(object.visible && object.layers.meets(layers) && details.viewer.is_none()) || {
            let (center, radius) = inputs.sphere(own, slot);
            let boxed = own.has_plain_bounds.then_some(slot as usize);
            go_on(Receiver { center: lens.relative(object.position) + center, radius, boxed })
        }
    });
    for solid in scene.solids.iter().filter(|solid| solid.layers.meets(layers)) {
        let center = lens.relative(solid.position);
        go_on(Receiver { center, radius: solid.shape.radius(), boxed: None });
    }
}
