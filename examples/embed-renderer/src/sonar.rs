//! A pass of the host's own.

use floptle_render::DrawError;
use floptle_render::graph::{
    Bindings, Frame, Gpu, Pass, Plan, Program, ShaderError, Slot, Stage, Style,
};

pub(crate) struct Sonar(Program);

impl Sonar {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self, ShaderError> {
        Program::new(gpu, "sonar.wgsl", include_str!("sonar.wgsl")).map(Self)
    }
}

impl Pass for Sonar {
    fn name(&self) -> &str {
        "sonar"
    }

    /// Before the effects, so that the ring blooms.
    fn stage(&self) -> Stage {
        Stage::Blended
    }

    fn declare(&self, plan: &mut Plan) {
        plan.read(Slot::DEPTH);
        plan.draw_on(Slot::COLOR);
    }

    fn record(&mut self, frame: &mut Frame) -> Result<(), DrawError> {
        let radius = (frame.scene.time * 4.0 % 16.0) as f32;
        let ping = (-frame.view.camera.position).as_vec3().extend(radius);
        let bindings = Bindings { depth: frame.input(Slot::DEPTH), ..Bindings::params(&ping) };
        self.0.fill(frame, Slot::COLOR, Style::screen("sonar").blended(), &bindings)
    }
}
