//! Draws the endless ground grid.

use super::{Recorded, shader_pass};
use crate::graph::{Bindings, Frame, Pass, Plan, Program, Slot, Stage, Style};

/// The coarsest lines are this many spacings apart, after which the pattern repeats.
const PERIOD: f64 = 100.0;

pub(super) fn pass() -> Box<dyn Pass> {
    let declare = |plan: &mut Plan| {
        if plan.view.effects.grid.is_some() {
            plan.read(Slot::DEPTH);
            plan.draw_on(Slot::COLOR);
        }
    };
    shader_pass("grid", Stage::Blended, program!("grid"), declare, draw_grid)
}

fn draw_grid(frame: &mut Frame, program: &mut Program, (): &mut ()) -> Recorded {
    let (grid, eye) = (frame.view.effects.grid.unwrap_or_default(), frame.view.camera.position);
    let spacing = grid.spacing.max(1e-6);
    let [x, z] = [eye.x, eye.z].map(|along| (along / f64::from(spacing) % PERIOD) as f32);
    let params = [grid.color.to_array(), [x, z, (grid.height - eye.y) as f32, spacing]];
    let bindings = Bindings { depth: frame.input(Slot::DEPTH), ..Bindings::params(&params) };
    program.fill(frame, Slot::COLOR, Style::screen("rule").blended(), &bindings)
}
