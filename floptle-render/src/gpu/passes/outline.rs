//! Draws around what can be seen of chosen objects.

use std::convert::identity;

use super::{Recorded, meshes, shader_pass};
use crate::gpu::shaders;
use crate::graph::{Bindings, Frame, Pass, Plan, Program, Slot, Stage, Style};

/// Each outlined object's pixels, in its outline's colour.
const MARKS: Slot = Slot("outlined");

pub(super) fn pass() -> Box<dyn Pass> {
    shader_pass("outline", Stage::Effects, &shaders::OUTLINE, declare, record)
}

fn declare(plan: &mut Plan) {
    if !plan.drawing.lists.outlined.is_empty() && plan.view.effects.outline_width > 0.0 {
        plan.read(Slot::DEPTH);
        plan.create(MARKS, Slot::IMAGE_FORMAT, plan.view.scene_size());
        plan.draw_on(Slot::IMAGE);
    }
}

fn record(frame: &mut Frame, program: &mut Program, (): &mut ()) -> Recorded {
    meshes::paint(frame, Some(MARKS), &frame.drawing.lists.outlined, identity)?;
    let width = frame.view.effects.outline_width.min(8.0);
    let bindings = Bindings { source: frame.output(MARKS), ..Bindings::params(&width) };
    program.fill(frame, Slot::IMAGE, Style::screen("surround").blended(), &bindings)
}
