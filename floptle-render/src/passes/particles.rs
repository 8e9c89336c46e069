//! Particles, as squares that face the camera.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use super::translucent::Quads;
use crate::graph::{Bindings, Depth, Frame, Frustum, Program, Ranking, Style};
use crate::{Color, DrawError, Emitter};

/// `Particle` in `particles.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Item {
    position: Vec3,
    size: f32,
    color: Color,
    angle: f32,
    age: f32,
    additive: u32,
    has_picture: u32,
}

pub(super) struct Particles {
    program: Program,
    order: Ranking,
    /// Each in sight, and the first emitter that looks as its own does.
    unsorted: Vec<(Item, usize)>,
    items: Vec<Item>,
    distances: Vec<f32>,
}

impl Particles {
    pub(super) fn new() -> Self {
        let (order, unsorted, items, distances) = Default::default();
        Self { program: program!("particles"), order, unsorted, items, distances }
    }

    /// Sends those in sight, from far to near.
    pub(super) fn gather<'a, 'f: 'a>(
        &'a mut self,
        frame: &mut Frame<'f>,
        inputs: &Bindings<'a>,
    ) -> Result<Quads<'a>, DrawError> {
        let Self { program, order, unsorted, items, distances } = self;
        let (emitters, lens) = (&frame.scene.emitters, frame.lens);
        let (frustum, forward) = (Frustum::new(&lens.clip_from_world), lens.forward());
        let mut looks = Vec::<usize>::new();
        unsorted.clear();
        for (at, emitter) in
            emitters.iter().enumerate().filter(|it| it.1.layers.meets(frame.view.layers))
        {
            let known = looks
                .iter()
                .rev()
                .take(32)
                .copied()
                .find(|&other| look_alike(&emitters[other], emitter));
            let look = known.unwrap_or_else(|| *looks.push_mut(at));
            let (additive, has_picture) =
                (emitter.additive.into(), emitter.image().is_some().into());
            unsorted.extend(emitter.particles.alive().iter().filter_map(|particle| {
                let (position, age, angle) =
                    (lens.relative(particle.position), particle.age, particle.angle);
                let size = along(&emitter.sizes, age, |&size| Vec4::splat(size)).x;
                let color =
                    || along(&emitter.colors, age, |it| it.to_array().into()).to_array().into();
                frustum.touches(position, size).then(|| {
                    (
                        Item { position, size, color: color(), angle, age, additive, has_picture },
                        look,
                    )
                })
            }));
        }
        order.rank(
            unsorted
                .iter()
                .map(|(item, look)| sort_key(item.position.dot(forward), *look))
                .zip(0..),
        );
        items.clear();
        items.extend(order.indices().map(|at| unsorted[at].0));
        distances.clear();
        distances.extend(items.iter().map(|item| item.position.dot(forward)));

        let (mut runs, mut start) = (Vec::new(), 0);
        for (first, alike) in order.runs(|a, b| unsorted[a].1 == unsorted[b].1) {
            let emitter = &emitters[unsorted[first].1];
            runs.push((start, (emitter.image(), emitter.shading.as_deref())));
            start += alike.count() as u32;
        }
        Ok(Quads {
            program: (program, Style::quads("face_camera", "shade").with_depth(Depth::Test)),
            distances,
            runs,
            params: [0.0; 4],
            items: frame.write(bytemuck::cast_slice(items))?,
            inputs: *inputs,
            groups: Default::default(),
        })
    }
}

fn look_alike(a: &Emitter, b: &Emitter) -> bool {
    a.image() == b.image() && a.shading == b.shading
}

/// Far to near, but within a shell about 2% deep those that look alike stay together. Two clouds
/// that mingle would otherwise take a draw call for each particle.
fn sort_key(distance: f32, look: usize) -> u64 {
    // The sign, the exponent and five bits more.
    const SHELL: u64 = !0 << 47;
    let exact = Ranking::rising(-distance);
    (exact & SHELL) | ((look as u64 % (1 << 20)) << 27) | ((exact & !SHELL) >> 20)
}

/// The value `share` of the way along evenly spaced keys, or 1 if there are none.
fn along<T>(keys: &[T], share: f32, value: impl Fn(&T) -> Vec4) -> Vec4 {
    let place = share * keys.len().saturating_sub(1) as f32;
    match keys.get(place as usize..) {
        Some([from, to, ..]) => value(from).lerp(value(to), place.fract()),
        _ => keys.last().map_or(Vec4::ONE, value),
    }
}
