//! Copies the finished picture to the view's target, scaling it up if it is smaller.

use super::{Recorded, vital_pass};
use crate::graph::{Bindings, Frame, Pass, Plan, Program, Slot, Stage, Style};

const STYLE: Style = Style::screen("present");

pub(super) fn pass() -> Box<dyn Pass> {
    vital_pass("present", Stage::Opaque, (program!("present"), STYLE), declare, record)
}

fn declare(plan: &mut Plan) {
    if plan.is_created_later(Slot::TARGET) {
        return;
    }
    let area = plan.view.area();
    plan.read(Slot::IMAGE);
    plan.create(Slot::TARGET, plan.view.format, [area.width, area.height]);
}

fn record(frame: &mut Frame, program: &mut Program, (): &mut ()) -> Recorded {
    let (view, area) = (frame.view, frame.view.area());
    let params = [
        area.x,
        area.y,
        area.width,
        area.height,
        view.needs_encoding().into(),
        view.mirrored.into(),
        (view.scene_size() != [area.width, area.height] && !view.has_hard_pixels()).into(),
        0,
    ];
    let style = if view.overlay { STYLE.blended() } else { STYLE };
    let bindings = Bindings { source: frame.input(Slot::IMAGE), ..Bindings::params(&params) };
    program.fill(frame, Slot::TARGET, style, &bindings)
}
