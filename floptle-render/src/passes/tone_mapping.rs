//! Brings the scene's light into the range that a screen can show.

use std::sync::Arc;

use super::{Recorded, vital_pass};
use crate::graph::{Bindings, Frame, Pass, Plan, Program, Slot, Stage, Style};
use crate::{DrawError, Grading, Image, Picture, TextureError, ToneMapping};

const STYLE: Style = Style::screen("map_tones");

pub(super) fn pass() -> Box<dyn Pass> {
    vital_pass("tone mapping", Stage::Effects, (program!("tone_mapping"), STYLE), declare, record)
}

fn declare(plan: &mut Plan) {
    plan.read(Slot::COLOR);
    let (view, area) = (plan.view, plan.view.area());
    let is_plain_copy = !view.mirrored
        && !view.overlay
        && !view.needs_encoding()
        && view.scene_size() == [area.width, area.height];
    // Where nothing more is done to the picture, this saves a pass over every pixel.
    if is_plain_copy && !plan.is_used_later(Slot::IMAGE) {
        plan.create(Slot::TARGET, view.format, view.scene_size());
    } else {
        plan.create(Slot::IMAGE, Slot::IMAGE_FORMAT, view.scene_size());
    }
}

fn table(frame: &mut Frame, picture: &Arc<Picture>) -> Result<wgpu::TextureView, DrawError> {
    let (width, height) = (picture.width(), picture.height());
    let fits = |side: u32| side.pow(3) == width * height && width % side == 0 && height % side == 0;
    if !(2..=256).any(fits) {
        let cause = format!(
            "{width}×{height} is not N squares of N pixels a side; make it 256×16, 1024×32 or 512×512"
        );
        return Err(TextureError::new("the lookup table", cause).into());
    }
    frame.texture(&Image::Picture(Arc::clone(picture)))
}

fn record(frame: &mut Frame, program: &mut Program, (): &mut ()) -> Recorded {
    let effects = frame.view.effects;
    let curve = match effects.tone_mapping {
        ToneMapping::Neutral => 1,
        ToneMapping::Filmic => 2,
        ToneMapping::AgX => 3,
        _ => 0,
    };
    let table = effects.lookup_table.as_ref().map(|it| table(frame, it));
    let table = table.and_then(|it| it.map_err(|error| frame.report(error)).ok());
    let Grading { saturation, contrast, temperature, tint, .. } = effects.grading;
    let [exposure, vignette, saturation, contrast, temperature, tint] =
        [effects.exposure, effects.vignette, saturation, contrast, temperature, tint]
            .map(f32::to_bits);
    let flags = u32::from(effects.grading != Grading::NONE) | u32::from(table.is_some()) << 1;
    let params = [exposure, vignette, curve, flags, saturation, contrast, temperature, tint];
    let (source, second) = (frame.input(Slot::COLOR), table.as_ref());
    let bindings = Bindings { source, second, ..Bindings::params(&params) };
    let output = if frame.output(Slot::IMAGE).is_some() { Slot::IMAGE } else { Slot::TARGET };
    program.fill(frame, output, STYLE, &bindings)
}
