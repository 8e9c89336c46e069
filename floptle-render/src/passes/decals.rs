//! Projects decals onto the surfaces that the depth buffer holds.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{Recorded, shader_pass};
use crate::Color;
use crate::graph::{Bindings, Frame, Frustum, Pass, Plan, Program, Slot, Stage, Style};

/// `Decal` in `decals.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct DecalItem {
    center: Vec3,
    roughness: f32,
    x_axis: Vec3,
    has_picture: u32,
    y_axis: Vec3,
    unlit: u32,
    z_axis: Vec3,
    padding: u32,
    color: Color,
}

pub(super) fn pass() -> Box<dyn Pass> {
    shader_pass("decals", Stage::Backdrop, program!("decals"), declare, record)
}

fn declare(plan: &mut Plan) {
    if !plan.scene.decals.is_empty() {
        plan.read_shadows();
        plan.read(Slot::DEPTH);
        plan.draw_on(Slot::COLOR);
    }
}

fn record(frame: &mut Frame, program: &mut Program, items: &mut Vec<DecalItem>) -> Recorded {
    let (lens, layers, depth) = (frame.lens, frame.view.layers, frame.input(Slot::DEPTH));
    let frustum = Frustum::new(&lens.clip_from_world);
    let mut pass = program.start(frame, Slot::COLOR, Style::quads("enclose", "project"))?;
    for alike in frame.scene.decals.chunk_by(|a, b| a.image == b.image) {
        items.clear();
        items.extend(alike.iter().filter_map(|own| {
            let (center, half) = (lens.relative(own.position), own.size * 0.5);
            let [x_axis, y_axis, z_axis] = Vec3::AXES.map(|axis| own.rotation * (axis * half));
            let is_seen = own.layers.meets(layers)
                && half.abs().min_element() > 0.0
                && frustum.touches(center, half.length());
            is_seen.then(|| DecalItem {
                center,
                roughness: own.roughness,
                x_axis,
                has_picture: own.image.is_some().into(),
                y_axis,
                unlit: own.unlit.into(),
                z_axis,
                padding: 0,
                color: own.color,
            })
        }));
        if items.is_empty() {
            continue;
        }
        match alike[0].image.as_ref().map(|image| frame.texture(image)).transpose() {
            Ok(source) => {
                let (source, bytes) = (source.as_ref(), bytemuck::cast_slice(items));
                let bindings = Bindings { source, depth, items: bytes, ..Bindings::NONE };
                frame.draw_quads(&mut pass, &bindings, items.len())?;
            }
            Err(error) => frame.report(error),
        }
    }
    Ok(())
}
