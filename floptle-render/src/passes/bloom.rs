//! Spreads bright light: it is halved again and again, then each size is added to the one above.

use super::{Recorded, shader_pass};
use crate::View;
use crate::graph::{Bindings, Frame, Pass, Plan, Program, Slot, Stage, Style};

const LEVELS: [Slot; 8] = [
    Slot("bloom 1"),
    Slot("bloom 2"),
    Slot("bloom 3"),
    Slot("bloom 4"),
    Slot("bloom 5"),
    Slot("bloom 6"),
    Slot("bloom 7"),
    Slot("bloom 8"),
];

pub(super) fn pass() -> Box<dyn Pass> {
    shader_pass("bloom", Stage::Effects, program!("bloom"), declare, record)
}

/// The smallest has 8 to 15 rows, so the glow covers as much of the picture at any size.
fn levels(view: &View) -> &'static [Slot] {
    &LEVELS[..(view.scene_size()[1].ilog2().saturating_sub(3) as usize).clamp(1, LEVELS.len())]
}

fn declare(plan: &mut Plan) {
    if plan.view.effects.bloom.is_some() {
        plan.draw_on(Slot::COLOR);
        for (halvings, &slot) in (1..).zip(levels(plan.view)) {
            plan.create(
                slot,
                Slot::COLOR_FORMAT,
                plan.view.scene_size().map(|side| side >> halvings),
            );
        }
    }
}

fn record(frame: &mut Frame, program: &mut Program, (): &mut ()) -> Recorded {
    let (bloom, levels) = (frame.view.effects.bloom.unwrap_or_default(), levels(frame.view));
    let mut draw = |from, to, style, params: [f32; 2]| {
        let bindings = Bindings { source: frame.output(from), ..Bindings::params(&params) };
        program.fill(frame, to, style, &bindings)
    };
    // With no alpha of its own, what is blended is simply added.
    let (shrink, grow) = (Style::screen("shrink"), Style::screen("grow").blended());
    draw(Slot::COLOR, levels[0], shrink, [bloom.threshold, 1.0])?;
    for pair in levels.windows(2) {
        draw(pair[0], pair[1], shrink, [0.0, 1.0])?;
    }
    for pair in levels.windows(2).rev() {
        draw(pair[1], pair[0], grow, [0.0, 1.0])?;
    }
    draw(levels[0], Slot::COLOR, grow, [0.0, bloom.strength / levels.len() as f32])
}
