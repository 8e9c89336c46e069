//! Makes the mipmaps of what is behind glass, from which rough glass reads.

use super::Recorded;
use crate::graph::{Attachment, Bindings, Frame, Preparation, Program, Slot, Style, TargetFormats};

const HALVE: Style = Style::screen("halve");

pub(super) struct Frost(Program);

impl Frost {
    pub(super) fn new() -> Self {
        Self(Program::trusted("frost.wgsl", crate::include_wgsl!("shaders/frost.wgsl")))
    }

    pub(super) fn prepare(&mut self, preparation: &Preparation) {
        if preparation.has_glass() {
            self.0.prepare(preparation.gpu, HALVE, TargetFormats::new(&[Slot::COLOR_FORMAT], None));
        }
    }

    /// Fills whatever levels the slot has from its first.
    pub(super) fn record(&mut self, frame: &mut Frame, slot: Slot) -> Recorded {
        for mip in 1..frame.output(slot).map_or(0, |view| view.texture().mip_level_count()) {
            let bindings = Bindings { source: frame.level(slot, mip - 1, 0), ..Bindings::NONE };
            let mut pass = frame.begin_with(&[Attachment::new(slot).at(mip, 0)], None)?;
            self.0.set(frame, &mut pass, HALVE, None)?;
            frame.draw(&mut pass, &bindings, 3, 1)?;
        }
        Ok(())
    }
}
