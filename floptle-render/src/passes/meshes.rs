//! The passes that draw the scene's solid objects.

use super::{Recorded, sky};
use crate::Color;
use crate::graph::{
    Attachment, Bindings, Culling, Frame, MeshProgram, MeshStyle, Pass, Phase, Plan, Preparation,
    Resource, Slot, Stage, TargetFormats,
};

pub(super) const SHADED: MeshStyle = MeshStyle::new("shade").following_materials();
const DEPTH_ONLY: MeshStyle = MeshStyle::new("cut_out");

pub(super) fn program() -> MeshProgram {
    MeshProgram::trusted("meshes.wgsl", include_str!("shaders/meshes.wgsl"))
}

/// Those of the scene's colour and depth.
pub(super) fn formats() -> TargetFormats {
    TargetFormats::new(&[Slot::COLOR_FORMAT], Some(Slot::DEPTH_FORMAT))
}

fn depth_formats() -> TargetFormats {
    TargetFormats::new(&[], Some(Slot::DEPTH_FORMAT))
}

fn write_depth(plan: &mut Plan, already_created: bool) {
    if already_created {
        plan.draw_on(Slot::DEPTH);
    } else {
        plan.create(Slot::DEPTH, Slot::DEPTH_FORMAT, plan.view.scene_size());
    }
}

/// The depth of the casters, as the sun sees them.
pub(super) struct ShadowMaps(pub(super) MeshProgram);

impl Pass for ShadowMaps {
    fn name(&self) -> &str {
        "shadows"
    }

    fn prepare(&mut self, preparation: &Preparation) {
        if preparation.views.iter().any(|view| view.effects.shadows.is_some()) {
            self.0.prepare_casters(preparation, DEPTH_ONLY, depth_formats());
        }
    }

    fn declare(&self, plan: &mut Plan) {
        if let Some(shadows) = plan.shadows {
            plan.provide(
                Slot::SHADOWS,
                Resource::texture(Slot::DEPTH_FORMAT, shadows.size).shared(),
            );
        }
    }

    fn record(&mut self, frame: &mut Frame) -> Recorded {
        let Some(shadows) = frame.shadows.filter(|it| it.cascades.iter().any(|it| !it.is_drawn))
        else {
            return Ok(());
        };
        let maps = Attachment::new(Slot::SHADOWS);
        let mut pass = frame.begin_with(
            &[],
            Some(if shadows.is_first { maps.cleared_to(Color::BLACK) } else { maps }),
        )?;
        for cascade in shadows.cascades.iter().filter(|cascade| !cascade.is_drawn) {
            let culling =
                Culling::new(cascade.clip_from_world).with_layers(frame.view.layers).of_casters();
            let casters = frame.cull(&culling, &Bindings::NONE)?;
            cascade.area.confine(&mut pass);
            self.0.draw(frame, &mut pass, &casters, DEPTH_ONLY);
        }
        Ok(())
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
