//! Blurs the sky and the probes for each roughness, when they have changed.

use super::{Recorded, sky};
use crate::graph::{
    Attachment, Bindings, Frame, Pass, Plan, Program, Resource, Slot, Style, TargetFormats,
};
use crate::{Sky, Viewport};

/// One sky or probe as an octahedral map, with mipmaps.
const SHARP: Slot = Slot("unblurred environment");
const MIPS: u32 = 7;

const HALVE: Style = Style::screen("halve");
const BLUR: Style = Style { blend: None, ..Style::quads("place", "blur") };

pub(super) struct EnvironmentMaps {
    sky: Program,
    filter: Program,
}

impl EnvironmentMaps {
    pub(super) fn new() -> Self {
        Self { sky: sky::program(), filter: program!("environment_maps") }
    }

    /// `effort` is how many samples the roughest level takes.
    fn fill_tile(&mut self, frame: &mut Frame, [x, y, side]: [u32; 3], effort: u32) -> Recorded {
        for mip in 1..MIPS {
            let mut pass = frame.begin_with(&[Attachment::new(SHARP).at(mip, 0)], None)?;
            self.filter.set(frame, &mut pass, HALVE, None)?;
            let source = frame.level(SHARP, mip - 1, 0);
            frame.draw(&mut pass, &Bindings { source, ..Bindings::NONE }, 3, 1)?;
        }
        let mut pass = self.filter.start(frame, Slot::ENVIRONMENT, BLUR)?;
        Viewport { x, y, width: side * 3 / 2, height: side }.confine(&mut pass);
        let params = [x, y, side, effort].map(|number| number as f32);
        let bindings = Bindings { source: frame.output(SHARP), ..Bindings::params(&params) };
        frame.draw_quads(&mut pass, &bindings, 8)
    }
}

impl Pass for EnvironmentMaps {
    fn name(&self) -> &str {
        "environment"
    }

    fn declare(&self, plan: &mut Plan) {
        if let Some(maps) = plan.environment {
            let (format, side) = (Slot::COLOR_FORMAT, maps.sky_side.max(256));
            plan.provide(Slot::ENVIRONMENT, Resource::texture(format, maps.size).shared());
            plan.provide(SHARP, Resource::texture(format, [side; 2]).with_mips(MIPS));
        }
    }

    fn record(&mut self, frame: &mut Frame) -> Recorded {
        let (Some(maps), Some(sharp)) = (frame.environment, frame.output(SHARP)) else {
            return Ok(());
        };
        if frame.is_new(Slot::ENVIRONMENT) && !maps.was_emptied.replace(true) {
            maps.sky_is_stale.set(maps.sky_side > 0);
            for style in [HALVE, BLUR] {
                let formats = TargetFormats::new(&[Slot::COLOR_FORMAT], None);
                self.filter.prepare(frame.gpu, style, formats);
            }
        }
        if maps.sky_is_stale.get() {
            let (mut pass, side) = (frame.begin(Some(SHARP), None)?, sharp.texture().width());
            let pipeline = (&mut self.sky, Style::screen("capture"));
            sky::draw(frame, &mut pass, pipeline, side, maps.sky_time)?;
            drop(pass);
            // Only a picture can have a small, bright sun, and it seldom changes.
            let around = &frame.scene.environment;
            let is_hard = matches!(around.sky, Sky::Picture(_)) && around.sky_shading.is_none();
            self.fill_tile(frame, [0, 0, maps.sky_side], if is_hard { 768 } else { 96 })?;
            maps.sky_is_stale.set(false);
        }
        if let Some((tile, faces)) = maps.probe.as_ref().filter(|_| maps.probe_is_stale.get()) {
            let bindings = Bindings { source: Some(faces), ..Bindings::NONE };
            self.filter.fill(frame, SHARP, Style::screen("unfold"), &bindings)?;
            self.fill_tile(frame, *tile, 192)?;
            maps.probe_is_stale.set(false);
        }
        Ok(())
    }
}
