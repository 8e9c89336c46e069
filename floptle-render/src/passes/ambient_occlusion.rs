//! Darkens creases and corners.

use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState};

use super::{Recorded, shader_pass};
use crate::graph::{Bindings, Frame, Pass, Plan, Program, Slot, Stage, Style};

const OCCLUSION: Slot = Slot("occlusion");

const SCALE: BlendComponent = BlendComponent {
    src_factor: BlendFactor::Zero,
    dst_factor: BlendFactor::Src,
    operation: BlendOperation::Add,
};

pub(super) fn pass() -> Box<dyn Pass> {
    shader_pass("ambient occlusion", Stage::Backdrop, program!("ssao"), declare, record)
}

fn declare(plan: &mut Plan) {
    if plan.view.effects.ambient_occlusion.is_some() {
        plan.read(Slot::DEPTH);
        plan.create(OCCLUSION, wgpu::TextureFormat::R8Unorm, plan.view.scene_size());
        plan.draw_on(Slot::COLOR);
    }
}

fn record(frame: &mut Frame, program: &mut Program, (): &mut ()) -> Recorded {
    let settings = frame.view.effects.ambient_occlusion.unwrap_or_default();
    let params = [settings.radius, settings.strength];
    let bindings = Bindings { depth: frame.input(Slot::DEPTH), ..Bindings::params(&params) };
    program.fill(frame, OCCLUSION, Style::screen("measure"), &bindings)?;
    let blend = Some(BlendState { color: SCALE, alpha: SCALE });
    let bindings = Bindings { source: frame.output(OCCLUSION), ..bindings };
    program.fill(frame, Slot::COLOR, Style { blend, ..Style::screen("darken") }, &bindings)
}
