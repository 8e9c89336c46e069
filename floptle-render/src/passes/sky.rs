//! Fills what no solid surface covers.

use super::{Recorded, shader_pass};
use crate::graph::{Bindings, Depth, Frame, Pass, Plan, Program, Slot, Stage, Style};
use crate::{Color, Image, ShaderKind, Sky};

pub(super) fn pass() -> Box<dyn Pass> {
    shader_pass("sky", Stage::Backdrop, program!("sky"), declare, record)
}

/// What the picture starts as. That is the whole of a plain sky, and stands in for another until it
/// is ready.
pub(super) fn clear_color(frame: &Frame) -> Color {
    match frame.scene.environment.sky {
        _ if !frame.view.has_sky() => Color::BLACK.with_alpha(0.0),
        Sky::Color(color) | Sky::Gradient { horizon: color, .. } => color.with_alpha(1.0),
        _ => Color::BLACK,
    }
}

fn declare(plan: &mut Plan) {
    let around = &plan.scene.environment;
    let is_plain =
        matches!(around.sky, Sky::Color(_)) && around.fog.is_none() && around.sky_shading.is_none();
    if plan.view.has_sky() && !is_plain {
        plan.read(Slot::DEPTH);
        plan.draw_on(Slot::COLOR);
    }
}

fn record(frame: &mut Frame, program: &mut Program, (): &mut ()) -> Recorded {
    let around = &frame.scene.environment;
    let (colors, source) = match &around.sky {
        Sky::Gradient { zenith, horizon, ground } => ([*zenith, *horizon, *ground], None),
        Sky::Picture(picture) => {
            ([Color::BLACK; 3], Some(frame.texture(&Image::Picture(picture.clone()))?))
        }
        _ => ([clear_color(frame); 3], None),
    };
    let style = Style::screen(if source.is_some() { "panorama" } else { "gradient" })
        .with_depth(Depth::Test);
    let mut pass = frame.begin(Some(Slot::COLOR), Some(Slot::DEPTH))?;
    super::set_shaded(
        frame,
        &mut pass,
        (program, style),
        around.sky_shading.as_ref(),
        ShaderKind::Sky,
    )?;
    frame.draw(&mut pass, &Bindings { source: source.as_ref(), ..Bindings::params(&colors) }, 3, 1)
}
