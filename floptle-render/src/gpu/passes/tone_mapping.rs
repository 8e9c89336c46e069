//! Brings the scene's light into the range that a screen can show.

use crate::gpu::shaders;
use crate::graph::{Bindings, Frame, Pass, Plan, Program, Slot, Style};
use crate::{DrawError, ToneMapping};

pub(super) struct ToneMap(Program);

impl ToneMap {
    pub(super) fn new() -> Self {
        Self(Program::built_in(&shaders::TONE_MAPPING))
    }
}

impl Pass for ToneMap {
    fn name(&self) -> &str {
        "tone mapping"
    }

    fn declare(&self, plan: &mut Plan) {
        plan.read(Slot::COLOR);
        plan.create(Slot::IMAGE, Slot::IMAGE_FORMAT, plan.view.scene_size());
    }

    fn record(&mut self, frame: &mut Frame) -> Result<(), DrawError> {
        let effects = frame.view.effects;
        let entry = match effects.tone_mapping {
            ToneMapping::None => "clipped",
            ToneMapping::Neutral => "neutral",
            ToneMapping::Filmic => "filmic",
        };
        let params = [effects.exposure, 0.0];
        let bindings = Bindings { source: frame.input(Slot::COLOR), ..Bindings::params(&params) };
        self.0.fill(frame, Slot::IMAGE, Style::screen(entry), &bindings)
    }
}
