//! Draws the interface over the whole target, at full resolution.

use super::{Recorded, vital_pass};
use crate::Viewport;
use crate::graph::{Bindings, Frame, Pass, Plan, Program, Slot, Stage, Style};

const STYLE: Style = Style::quads("position", "paint");

pub(super) fn pass() -> Box<dyn Pass> {
    vital_pass("ui", Stage::Blended, (program!("ui"), STYLE), declare, record)
}

fn declare(plan: &mut Plan) {
    if plan.has_ui && plan.scene.ui.batches_on(plan.view.surface).next().is_some() {
        plan.draw_on(Slot::TARGET);
    }
}

fn record(frame: &mut Frame, program: &mut Program, (): &mut ()) -> Recorded {
    let (glyphs, quads, encodes) = (frame.glyphs(), frame.ui_quads()?, frame.blend_in_srgb());
    let wgpu::Extent3d { width, height, .. } = frame.view.target.texture().size();
    let mut pass = program.start(frame, Slot::TARGET, STYLE)?;
    Viewport { x: 0, y: 0, width, height }.confine(&mut pass);
    for (image, run) in frame.scene.ui.batches_on(frame.view.surface) {
        let source =
            image.and_then(|image| frame.texture(image).map_err(|error| frame.report(error)).ok());
        let params = [width, height, encodes.into(), source.is_some().into()];
        let (source, second, written_items) = (source.as_ref(), glyphs.as_ref(), Some(&quads));
        let group =
            frame.bind(&Bindings { source, second, written_items, ..Bindings::params(&params) })?;
        frame.draw_bound(&mut pass, &group, 4, run);
    }
    Ok(())
}
