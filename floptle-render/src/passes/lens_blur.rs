//! The blurs of a real camera: of what is out of focus, and of its own movement.

use glam::Mat4;

use super::{Recorded, shader_pass};
use crate::graph::Lens;
use crate::graph::{Bindings, Frame, Pass, Plan, Program, Slot, Stage, Style};

pub(super) fn depth_of_field_pass() -> Box<dyn Pass> {
    let declare = |plan: &mut Plan| declare_if(plan, plan.view.effects.depth_of_field.is_some());
    shader_pass("depth of field", Stage::Effects, program!("depth_of_field"), declare, defocus)
}

pub(super) fn motion_blur_pass() -> Box<dyn Pass> {
    let declare = |plan: &mut Plan| {
        let from = plan.view.effects.motion_blur_from;
        declare_if(plan, from.is_some_and(|from| from != plan.view.camera));
    };
    shader_pass("motion blur", Stage::Effects, program!("motion_blur"), declare, smear)
}

fn declare_if(plan: &mut Plan, wanted: bool) {
    if wanted {
        plan.read(Slot::DEPTH);
        plan.filter(Slot::COLOR);
    }
}

fn defocus(frame: &mut Frame, program: &mut Program, (): &mut ()) -> Recorded {
    let settings = frame.view.effects.depth_of_field.unwrap_or_default();
    blur(frame, program, Bindings::params(&[settings.focus, settings.range, settings.blur]))
}

fn smear(frame: &mut Frame, program: &mut Program, (): &mut ()) -> Recorded {
    let now = frame.lens;
    let camera = frame.view.effects.motion_blur_from.unwrap_or(frame.view.camera);
    let then = Lens::new(&camera, now.half_size.x / now.half_size.y);
    let earlier_clip = then.clip_from_world * Mat4::from_translation(then.relative(now.position));
    blur(frame, program, Bindings::params(&earlier_clip))
}

fn blur(frame: &mut Frame, program: &mut Program, params: Bindings) -> Recorded {
    let (source, depth) = (frame.input(Slot::COLOR), frame.input(Slot::DEPTH));
    program.fill(frame, Slot::COLOR, Style::screen("blur"), &Bindings { source, depth, ..params })
}
