//! Particles, as squares that face the camera or as ribbons.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::translucent::Quads;
use crate::graph::{Bindings, Depth, Frame, Frustum, Lens, Program, Ranking, Style};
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
    flags: u32,
    /// For a piece of a ribbon, the first of its four corners.
    corners: u32,
}

const ADDITIVE: u32 = 1;
const HAS_PICTURE: u32 = 2;
const RIBBON: u32 = 4;

pub(super) struct Particles {
    program: Program,
    order: Ranking,
    /// Each in sight, and the first emitter that looks as its own does.
    unsorted: Vec<(Item, usize)>,
    /// The corners of the ribbons, and then the particles and pieces of ribbon in order.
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
        items.clear();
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
            let flags = (u32::from(emitter.additive) * ADDITIVE)
                | (u32::from(emitter.image().is_some()) * HAS_PICTURE);
            let all = emitter.particles.alive().iter().map(|particle| Item {
                position: lens.relative(particle.position),
                size: emitter.size_of(particle),
                color: emitter.color_of(particle),
                angle: particle.angle,
                age: particle.age,
                flags,
                corners: 0,
            });
            if emitter.is_trail {
                join(all.collect(), lens, items, &mut |piece| unsorted.push((piece, look)));
            } else {
                let seen = all.filter(|item| frustum.touches(item.position, item.size));
                unsorted.extend(seen.map(|item| (item, look)));
            }
        }
        order.rank(
            unsorted
                .iter()
                .map(|(item, look)| sort_key(item.position.dot(forward), *look))
                .zip(0..),
        );
        let first = items.len();
        items.extend(order.indices().map(|at| unsorted[at].0));
        distances.clear();
        distances.extend(items[first..].iter().map(|item| item.position.dot(forward)));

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
            params: [first as f32, 0.0, 0.0, 0.0],
            items: frame.write(bytemuck::cast_slice(items))?,
            inputs: *inputs,
            groups: Default::default(),
        })
    }
}

/// Adds two corners for each point of a trail, and gives the pieces between them.
fn join(mut points: Vec<Item>, lens: &Lens, corners: &mut Vec<Item>, add: &mut dyn FnMut(Item)) {
    points.dedup_by_key(|point| point.position);
    for (at, point) in points.iter().enumerate() {
        let (before, after) = (points[at.saturating_sub(1)], points.get(at + 1).unwrap_or(point));
        let ray = if lens.orthographic { lens.forward() } else { point.position };
        let side =
            ray.cross(after.position - before.position).normalize_or_zero() * point.size * 0.5;
        corners
            .extend([-side, side].map(|side| Item { position: point.position + side, ..*point }));
        if at > 0 {
            let position = point.position.midpoint(before.position);
            add(Item {
                position,
                flags: point.flags | RIBBON,
                corners: corners.len() as u32 - 4,
                ..*point
            });
        }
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
