//! Draws each emitter's particles as one batch of squares that face the camera.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3, Vec4};

use super::{Recorded, shader_pass};
use crate::gpu::lens::{Frustum, Lens};
use crate::gpu::ranking::{Ranking, rising};
use crate::gpu::shaders;
use crate::graph::{Bindings, Depth, Frame, Pass, Plan, Program, Slot, Stage, Style};
use crate::{Color, Emitter};

/// `Particle` in `particles.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Item {
    position: Vec3,
    size: f32,
    color: Color,
    angle: f32,
    padding: [f32; 3],
}

#[derive(Default)]
struct Kept {
    emitters: Ranking,
    particles: Ranking,
    items: Vec<Item>,
}

pub(super) fn pass() -> Box<dyn Pass> {
    shader_pass("particles", Stage::Blended, &shaders::PARTICLES, declare, record)
}

fn declare(plan: &mut Plan) {
    if plan.scene.emitters.iter().any(|emitter| !emitter.particles.is_empty()) {
        plan.read(Slot::DEPTH);
        plan.draw_on(Slot::COLOR);
    }
}

fn record(frame: &mut Frame, program: &mut Program, kept: &mut Kept) -> Recorded {
    let (emitters, drawing, items) = (&frame.scene.emitters, frame.drawing, &mut kept.items);
    let keys = emitters.iter().map(|emitter| far_first(&drawing.lens, emitter.position));
    kept.emitters.rank(keys.zip(0..));

    let style = Style::quads("face_camera", "puff").with_depth(Depth::Test);
    let mut pass = program.start(frame, Slot::COLOR, style)?;
    for emitter in kept.emitters.indices().map(|index| &emitters[index]) {
        let source = emitter.picture.as_ref().and_then(|picture| drawing.store.picture(picture));
        gather(emitter, &drawing.lens, &mut kept.particles, items);
        if items.is_empty() || source.is_some() != emitter.picture.is_some() {
            continue;
        }
        let params = [emitter.additive, source.is_some()].map(u32::from);
        let (depth, bytes) = (frame.input(Slot::DEPTH), bytemuck::cast_slice(items));
        let bindings = Bindings { source, depth, items: bytes, ..Bindings::params(&params) };
        frame.draw_quads(&mut pass, &bindings, items.len())?;
    }
    Ok(())
}

fn far_first(lens: &Lens, position: DVec3) -> u64 {
    rising(-lens.relative(position).dot(lens.forward()))
}

/// Fills `items` with the particles in sight, in the order to draw them.
fn gather(emitter: &Emitter, lens: &Lens, order: &mut Ranking, items: &mut Vec<Item>) {
    let (frustum, alive) = (Frustum::new(&lens.clip_from_world), &emitter.particles.alive);
    // Light adds up the same in any order, and what is already in order costs little to sort.
    let key = |position| if emitter.additive { 0 } else { far_first(lens, position) };
    order.rank(alive.iter().map(|particle| key(particle.position)).zip(0..));
    items.clear();
    items.extend(order.indices().map(|index| &alive[index]).filter_map(|particle| {
        let position = lens.relative(particle.position);
        let size = along(&emitter.sizes, particle.age, |&size| Vec4::splat(size)).x;
        frustum.touches(position, size).then(|| Item {
            position,
            size,
            color: along(&emitter.colors, particle.age, |c| c.to_array().into()).to_array().into(),
            angle: particle.angle,
            padding: [0.0; 3],
        })
    }));
}

/// The value `share` of the way along evenly spaced keys, or 1 if there are none.
fn along<T>(keys: &[T], share: f32, value: impl Fn(&T) -> Vec4) -> Vec4 {
    let place = share * keys.len().saturating_sub(1) as f32;
    match keys.get(place as usize..) {
        Some([from, to, ..]) => value(from).lerp(value(to), place.fract()),
        _ => keys.last().map_or(Vec4::ONE, value),
    }
}
