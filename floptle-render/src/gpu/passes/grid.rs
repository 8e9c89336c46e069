//! Aids for seeing where things are: the ground grid and debug lines.

use glam::Vec4;

use super::{Recorded, shader_pass};
use crate::gpu::shaders;
use crate::graph::{Bindings, Depth, Frame, Pass, Plan, Program, Slot, Stage, Style};

/// The coarsest lines are this many spacings apart, after which the pattern repeats.
const PERIOD: f64 = 100.0;

pub(super) fn pass() -> Box<dyn Pass> {
    let declare = |plan: &mut Plan| declare_if(plan, plan.view.effects.grid.is_some());
    shader_pass("grid", Stage::Blended, &shaders::GRID, declare, draw_grid)
}

pub(super) fn lines_pass() -> Box<dyn Pass> {
    let declare = |plan: &mut Plan| declare_if(plan, !plan.scene.lines.is_empty());
    shader_pass("lines", Stage::Blended, &shaders::LINES, declare, draw_lines)
}

fn declare_if(plan: &mut Plan, wanted: bool) {
    if wanted {
        plan.read(Slot::DEPTH);
        plan.draw_on(Slot::COLOR);
    }
}

fn draw_grid(frame: &mut Frame, program: &mut Program, (): &mut ()) -> Recorded {
    let (grid, eye) = (frame.view.effects.grid.unwrap_or_default(), frame.view.camera.position);
    let spacing = grid.spacing.max(1e-6);
    let [x, z] = [eye.x, eye.z].map(|along| (along / f64::from(spacing) % PERIOD) as f32);
    let params = [grid.color.to_array(), [x, z, (grid.height - eye.y) as f32, spacing]];
    let bindings = Bindings { depth: frame.input(Slot::DEPTH), ..Bindings::params(&params) };
    program.fill(frame, Slot::COLOR, Style::screen("rule").blended(), &bindings)
}

fn draw_lines(frame: &mut Frame, program: &mut Program, lines: &mut Vec<[Vec4; 3]>) -> Recorded {
    let lens = &frame.drawing.lens;
    lines.clear();
    lines.extend(frame.scene.lines.iter().map(|line| {
        let [from, to] = [line.from, line.to].map(|end| lens.relative(end).extend(line.width));
        [from, to, line.color.to_array().into()]
    }));
    let style = Style::quads("stretch", "ink").with_depth(Depth::Test);
    let bindings = Bindings { items: bytemuck::cast_slice(lines), ..Bindings::NONE };
    let mut pass = program.start(frame, Slot::COLOR, style)?;
    frame.draw_quads(&mut pass, &bindings, lines.len())
}
