//! Filters of the tone-mapped picture: edge smoothing and palette reduction.

use super::{Recorded, shader_pass};
use crate::Palette;
use crate::graph::{Bindings, Frame, Pass, Plan, Program, Slot, Stage, Style};

pub(super) fn fxaa_pass() -> Box<dyn Pass> {
    let declare = |plan: &mut Plan| {
        if plan.view.effects.fxaa {
            plan.filter(Slot::IMAGE);
        }
    };
    shader_pass("fxaa", Stage::Effects, program!("fxaa"), declare, smooth)
}

fn smooth(frame: &mut Frame, program: &mut Program, (): &mut ()) -> Recorded {
    let bindings = Bindings { source: frame.input(Slot::IMAGE), ..Bindings::NONE };
    program.fill(frame, Slot::IMAGE, Style::screen("soften"), &bindings)
}

pub(super) fn palette_pass() -> Box<dyn Pass> {
    let declare = |plan: &mut Plan| {
        if plan.view.effects.palette.as_ref().is_some_and(|palette| !palette.colors.is_empty()) {
            plan.filter(Slot::IMAGE);
        }
    };
    shader_pass("palette", Stage::Finish, program!("palette"), declare, reduce)
}

fn reduce(frame: &mut Frame, program: &mut Program, colors: &mut Vec<[f32; 4]>) -> Recorded {
    let Some(palette) = &frame.view.effects.palette else { return Ok(()) };
    colors.clear();
    colors.extend(palette.colors.iter().take(Palette::MAX_COLORS).map(|color| color.to_srgb()));
    let params = [colors.len() as f32, palette.dither];
    let (source, items) = (frame.input(Slot::IMAGE), bytemuck::cast_slice(colors));
    let bindings = Bindings { source, items, ..Bindings::params(&params) };
    program.fill(frame, Slot::IMAGE, Style::screen("reduce"), &bindings)
}
