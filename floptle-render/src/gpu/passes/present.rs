//! Copies the finished picture to the view's target, scaling it up crisply if it is retro.

use wgpu::TextureFormat;

use crate::DrawError;
use crate::gpu::shaders;
use crate::graph::{Bindings, Frame, Pass, Plan, Program, Slot, Style};

pub(super) struct Present(Program);

impl Present {
    pub(super) fn new() -> Self {
        Self(Program::built_in(&shaders::PRESENT))
    }
}

impl Pass for Present {
    fn name(&self) -> &str {
        "present"
    }

    fn declare(&self, plan: &mut Plan) {
        let area = plan.view.area();
        plan.read(Slot::IMAGE);
        plan.create(Slot::TARGET, plan.view.format, [area.width, area.height]);
    }

    fn record(&mut self, frame: &mut Frame) -> Result<(), DrawError> {
        let (view, area) = (frame.view, frame.view.area());
        let params = [area.x, area.y, area.width, area.height, shader_encodes(view.format).into()];
        let style = Style::screen("present");
        let style = if view.overlay { style.blended() } else { style };
        let bindings = Bindings { source: frame.input(Slot::IMAGE), ..Bindings::params(&params) };
        self.0.fill(frame, Slot::TARGET, style, &bindings)
    }
}

/// Whether a target wants sRGB values and will not convert to them itself.
pub(super) fn shader_encodes(format: TextureFormat) -> bool {
    use TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm, Rgba16Unorm};
    matches!(format, Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm | Rgba16Unorm)
}
