//! Draws around what can be seen of chosen objects.

use super::{Recorded, meshes};
use crate::graph::{
    Bindings, Depth, Frame, MeshProgram, MeshStyle, Pass, Phase, Plan, Program, Slot, Style,
};

/// Each outlined object's pixels, in its outline's colour.
const MARKS: Slot = Slot("outlined");

pub(super) struct Outline {
    meshes: MeshProgram,
    edges: Program,
}

impl Outline {
    pub(super) fn new() -> Self {
        Self { meshes: meshes::program(), edges: program!("outline") }
    }
}

impl Pass for Outline {
    fn name(&self) -> &str {
        "outline"
    }

    fn declare(&self, plan: &mut Plan) {
        if plan.sees(Phase::Outlined) && plan.view.effects.outline_width > 0.0 {
            plan.read(Slot::DEPTH);
            plan.create(MARKS, Slot::IMAGE_FORMAT, plan.view.scene_size());
            plan.draw_on(Slot::IMAGE);
        }
    }

    fn record(&mut self, frame: &mut Frame) -> Recorded {
        let outlined = frame.draw_list(Phase::Outlined, &Bindings::NONE)?;
        let mut pass = frame.begin(Some(MARKS), Some(Slot::DEPTH))?;
        self.meshes.draw(
            frame,
            &mut pass,
            &outlined,
            MeshStyle::new("mark").with_depth(Depth::Test),
        );
        drop(pass);
        let width = frame.view.effects.outline_width.min(8.0);
        let bindings = Bindings { source: frame.output(MARKS), ..Bindings::params(&width) };
        self.edges.fill(frame, Slot::IMAGE, Style::screen("surround").blended(), &bindings)
    }
}
