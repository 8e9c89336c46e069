//! Draws debug lines.

use glam::Vec4;

use super::{Recorded, shader_pass};
use crate::graph::{Bindings, Depth, Frame, Pass, Plan, Program, Slot, Stage, Style};

pub(super) fn pass() -> Box<dyn Pass> {
    let declare = |plan: &mut Plan| {
        if !plan.scene.lines.is_empty() && plan.view.layers.meets(crate::Layers::FIRST) {
            plan.read(Slot::DEPTH);
            plan.draw_on(Slot::COLOR);
        }
    };
    shader_pass("lines", Stage::Blended, program!("lines"), declare, draw_lines)
}

fn draw_lines(frame: &mut Frame, program: &mut Program, lines: &mut Vec<[Vec4; 3]>) -> Recorded {
    let lens = frame.lens;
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
