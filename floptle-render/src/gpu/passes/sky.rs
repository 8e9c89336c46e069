//! Fills what no solid surface covers.

use super::{Recorded, shader_pass};
use crate::gpu::shaders;
use crate::graph::{Bindings, Depth, Frame, Pass, Plan, Program, Slot, Stage, Style};
use crate::{Color, Sky};

pub(super) fn pass() -> Box<dyn Pass> {
    shader_pass("sky", Stage::Backdrop, &shaders::SKY, declare, record)
}

fn declare(plan: &mut Plan) {
    if !plan.view.overlay {
        plan.read(Slot::DEPTH);
        plan.draw_on(Slot::COLOR);
    }
}

fn record(frame: &mut Frame, program: &mut Program, (): &mut ()) -> Recorded {
    let (colors, source) = match &frame.scene.environment.sky {
        Sky::Color(color) => ([*color; 3], None),
        Sky::Gradient { zenith, horizon, ground } => ([*zenith, *horizon, *ground], None),
        Sky::Picture(picture) => ([Color::BLACK; 3], frame.drawing.store.picture(picture)),
    };
    let style = Style::screen(if source.is_some() { "panorama" } else { "gradient" });
    let bindings = Bindings { source, ..Bindings::params(&colors) };
    program.fill(frame, Slot::COLOR, style.with_depth(Depth::Test), &bindings)
}
