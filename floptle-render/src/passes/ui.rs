//! Draws the interface over the whole target, at full resolution.

use super::{Recorded, vital_pass};
use crate::Viewport;
use crate::graph::{Bindings, Frame, Pass, Plan, Program, Slot, Stage, Style};

const STYLE: Style = Style::quads("position", "paint");

pub(super) fn pass() -> Box<dyn Pass> {
    vital_pass("ui", Stage::Blended, (program!("ui"), STYLE), declare, record)
}

fn declare(plan: &mut Plan) {
    if plan.has_ui && !plan.scene.ui.is_empty() {
        plan.draw_on(Slot::TARGET);
    }
}

fn record(frame: &mut Frame, program: &mut Program, (): &mut ()) -> Recorded {
    let glyphs = frame.glyphs();
    let wgpu::Extent3d { width, height, .. } = frame.view.target.texture().size();
    let mut pass = program.start(frame, Slot::TARGET, STYLE)?;
    Viewport { x: 0, y: 0, width, height }.confine(&mut pass);
    for (image, quads) in frame.scene.ui.batches() {
        let source =
            image.and_then(|image| frame.texture(image).map_err(|error| frame.report(error)).ok());
        let params = [width, height, frame.view.needs_encoding().into(), source.is_some().into()];
        let (source, second, items) = (source.as_ref(), glyphs.as_ref(), quads.as_flattened());
        frame.draw_quads(
            &mut pass,
            &Bindings { source, second, items, ..Bindings::params(&params) },
            quads.len(),
        )?;
    }
    Ok(())
}
