//! Fills what no solid surface covers.

use crate::gpu::shaders;
use crate::graph::{Bindings, Depth, Frame, Pass, Plan, Program, Slot, Stage, Style};
use crate::{Color, DrawError, Sky};

pub(super) struct SkyPass(Program);

impl SkyPass {
    pub(super) fn new() -> Self {
        Self(Program::built_in(&shaders::SKY))
    }
}

impl Pass for SkyPass {
    fn name(&self) -> &str {
        "sky"
    }

    fn stage(&self) -> Stage {
        Stage::Backdrop
    }

    fn declare(&self, plan: &mut Plan) {
        if !plan.view.overlay {
            plan.read(Slot::DEPTH);
            plan.draw_on(Slot::COLOR);
        }
    }

    fn record(&mut self, frame: &mut Frame) -> Result<(), DrawError> {
        let (colors, source) = match &frame.scene.environment.sky {
            Sky::Color(color) => ([*color; 3], None),
            Sky::Gradient { zenith, horizon, ground } => ([*zenith, *horizon, *ground], None),
            Sky::Picture(picture) => ([Color::BLACK; 3], frame.drawing.store.picture(picture)),
        };
        let style = Style::screen(if source.is_some() { "panorama" } else { "gradient" });
        let bindings = Bindings { source, ..Bindings::params(&colors) };
        self.0.fill(frame, Slot::COLOR, style.with_depth(Depth::Test), &bindings)
    }
}
