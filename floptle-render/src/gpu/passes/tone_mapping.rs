//! Brings the scene's light into the range that a screen can show.

use super::{Recorded, shader_pass};
use crate::ToneMapping;
use crate::gpu::shaders;
use crate::graph::{Bindings, Frame, Pass, Plan, Program, Slot, Stage, Style};

pub(super) fn pass() -> Box<dyn Pass> {
    shader_pass("tone mapping", Stage::Effects, &shaders::TONE_MAPPING, declare, record)
}

fn declare(plan: &mut Plan) {
    plan.read(Slot::COLOR);
    plan.create(Slot::IMAGE, Slot::IMAGE_FORMAT, plan.view.scene_size());
}

fn record(frame: &mut Frame, program: &mut Program, (): &mut ()) -> Recorded {
    let effects = frame.view.effects;
    let entry = match effects.tone_mapping {
        ToneMapping::None => "clipped",
        ToneMapping::Neutral => "neutral",
        ToneMapping::Filmic => "filmic",
    };
    let params = [effects.exposure, effects.vignette];
    let bindings = Bindings { source: frame.input(Slot::COLOR), ..Bindings::params(&params) };
    program.fill(frame, Slot::IMAGE, Style::screen(entry), &bindings)
}
