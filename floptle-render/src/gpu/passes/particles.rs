//! Draws each emitter's particles as one batch of squares that face the camera.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use super::{Recorded, shader_pass};
use crate::gpu::lens::{Frustum, Lens};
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
    distance: f32,
    padding: [f32; 2],
}

#[derive(Default)]
struct Kept {
    /// Each emitter's distance and index.
    order: Vec<(f32, usize)>,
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

fn record(frame: &mut Frame, program: &mut Program, Kept { order, items }: &mut Kept) -> Recorded {
    let (emitters, drawing) = (&frame.scene.emitters, frame.drawing);
    let distance =
        |emitter: &Emitter| drawing.lens.relative(emitter.position).dot(drawing.lens.forward());
    order.clear();
    order.extend(emitters.iter().map(distance).zip(0..));
    order.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));

    let style = Style::quads("face_camera", "puff").with_depth(Depth::Test);
    let mut pass = program.start(frame, Slot::COLOR, style)?;
    for emitter in order.iter().map(|&(_, index)| &emitters[index]) {
        let source = emitter.picture.as_ref().and_then(|picture| drawing.store.picture(picture));
        gather(emitter, &drawing.lens, items);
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

/// Fills `items` with the particles in sight, in the order to draw them.
fn gather(emitter: &Emitter, lens: &Lens, items: &mut Vec<Item>) {
    let frustum = Frustum::new(&lens.clip_from_world);
    items.clear();
    items.extend(emitter.particles.alive.iter().filter_map(|particle| {
        let position = lens.relative(particle.position);
        let size = along(&emitter.sizes, particle.age, |&size| Vec4::splat(size)).x;
        frustum.touches(position, size).then(|| Item {
            position,
            size,
            color: along(&emitter.colors, particle.age, |c| c.to_array().into()).to_array().into(),
            angle: particle.angle,
            distance: position.dot(lens.forward()),
            padding: [0.0; 2],
        })
    }));
    if !emitter.additive {
        items.sort_unstable_by(|a, b| b.distance.total_cmp(&a.distance));
    }
}

/// The value `share` of the way along evenly spaced keys, or 1 if there are none.
fn along<T>(keys: &[T], share: f32, value: impl Fn(&T) -> Vec4) -> Vec4 {
    let place = share * keys.len().saturating_sub(1) as f32;
    match keys.get(place as usize..) {
        Some([from, to, ..]) => value(from).lerp(value(to), place.fract()),
        _ => keys.last().map_or(Vec4::ONE, value),
    }
}
