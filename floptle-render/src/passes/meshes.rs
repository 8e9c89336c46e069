//! The passes that draw the scene's solid objects.

use super::{Recorded, sky};
use crate::graph::{
    Attachment, Bindings, Frame, MeshProgram, MeshStyle, Pass, Phase, Plan, Preparation, Slot,
    Stage, TargetFormats,
};

pub(super) const SHADED: MeshStyle = MeshStyle::new("shade").following_materials();
pub(super) const DEPTH_ONLY: MeshStyle = MeshStyle::new("cut_out");

pub(super) fn program() -> MeshProgram {
    MeshProgram::trusted("meshes.wgsl", include_str!("shaders/meshes.wgsl"))
}

/// Those of the scene's colour and depth.
pub(super) fn formats() -> TargetFormats {
    TargetFormats::new(&[Slot::COLOR_FORMAT], Some(Slot::DEPTH_FORMAT))
}

pub(super) fn depth_formats() -> TargetFormats {
    TargetFormats::new(&[], Some(Slot::DEPTH_FORMAT))
}

fn write_depth(plan: &mut Plan, already_created: bool) {
    if already_created {
        plan.draw_on(Slot::DEPTH);
    } else {
        plan.create(Slot::DEPTH, Slot::DEPTH_FORMAT, plan.view.scene_size());
    }
}

/// The depth of the solid surfaces, ahead of their colour.
pub(super) struct Prepass(pub(super) MeshProgram);

impl Pass for Prepass {
    fn name(&self) -> &str {
        "prepass"
    }

    fn stage(&self) -> Stage {
        Stage::Opaque
    }

    fn prepare(&mut self, preparation: &Preparation) {
        if preparation.views.iter().any(|view| view.effects.depth_prepass) {
            self.0.prepare(preparation, Phase::Opaque, DEPTH_ONLY, depth_formats());
        }
    }

    fn declare(&self, plan: &mut Plan) {
        if plan.view.effects.depth_prepass {
            write_depth(plan, plan.view.host_depth.is_some());
        }
    }

    fn record(&mut self, frame: &mut Frame) -> Recorded {
        let solid = frame.draw_list(Phase::Opaque, &Bindings::NONE)?;
        let mut pass = frame.begin(None, Some(Slot::DEPTH))?;
        self.0.draw(frame, &mut pass, &solid, DEPTH_ONLY);
        Ok(())
    }
}

/// The solid surfaces.
pub(super) struct Opaque(pub(super) MeshProgram);

impl Pass for Opaque {
    fn name(&self) -> &str {
        "opaque"
    }

    fn stage(&self) -> Stage {
        Stage::Opaque
    }

    fn prepare(&mut self, preparation: &Preparation) {
        self.0.prepare(preparation, Phase::Opaque, SHADED, formats());
    }

    fn declare(&self, plan: &mut Plan) {
        plan.read_shadows();
        plan.create(Slot::COLOR, Slot::COLOR_FORMAT, plan.view.scene_size());
        write_depth(plan, plan.view.host_depth.is_some() || plan.view.effects.depth_prepass);
    }

    fn record(&mut self, frame: &mut Frame) -> Recorded {
        let solid = frame.draw_list(Phase::Opaque, &Bindings::NONE)?;
        let color = Attachment::new(Slot::COLOR).cleared_to(sky::clear_color(frame));
        let mut pass = frame.begin_with(&[color], Some(Attachment::new(Slot::DEPTH)))?;
        self.0.draw(frame, &mut pass, &solid, SHADED);
        Ok(())
    }
}
