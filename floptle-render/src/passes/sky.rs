//! Draws the sky: behind the solid surfaces, or as a map of every direction.

use super::Recorded;
use crate::graph::{Bindings, Depth, Frame, Program, Style};
use crate::{Color, Image, ShaderKind, Sky};

pub(super) fn program() -> Program {
    program!("sky")
}

/// What the picture starts as. That is the whole of a plain sky, and stands in for another until it
/// is ready.
pub(super) fn clear_color(frame: &Frame) -> Color {
    let around = &frame.scene.environment;
    match around.sky {
        _ if !frame.view.has_sky() => Color::BLACK.with_alpha(0.0),
        Sky::Color(color) | Sky::Gradient { horizon: color, .. } => {
            color.scaled(around.sky_brightness).with_alpha(1.0)
        }
        _ => Color::BLACK,
    }
}

/// Fills what no solid surface covers.
pub(super) fn show(
    frame: &mut Frame,
    pass: &mut wgpu::RenderPass,
    program: &mut Program,
) -> Recorded {
    let around = &frame.scene.environment;
    let is_plain = matches!(around.sky, Sky::Color(_))
        && around.fog.is_none()
        && around.height_fog.is_none()
        && around.sky_shading.is_none();
    if is_plain || !frame.view.has_sky() {
        return Ok(());
    }
    draw(frame, pass, (program, Style::screen("show").with_depth(Depth::Test)), 1, 0.0)
}

/// `side` is that of the map, and `time` is what the sky's shader is told there.
pub(super) fn draw(
    frame: &mut Frame,
    pass: &mut wgpu::RenderPass,
    pipeline: (&mut Program, Style),
    side: u32,
    time: f64,
) -> Recorded {
    let around = &frame.scene.environment;
    let (kind, taps, source) = match &around.sky {
        // Every pixel is met, so that a small sun keeps its light.
        Sky::Picture(picture) => {
            let taps = picture.width().div_ceil(side).clamp(1, 12);
            (1, taps, Some(frame.texture(&Image::Picture(picture.clone()))?))
        }
        Sky::Daylight { .. } => (2, 1, None),
        _ => (0, 1, None),
    };
    super::set_shaded(frame, pass, pipeline, around.sky_shading.as_ref(), ShaderKind::Sky)?;
    let params = [kind, ((time % 3600.0) as f32).to_bits(), taps, side];
    frame.draw(pass, &Bindings { source: source.as_ref(), ..Bindings::params(&params) }, 3, 1)
}
