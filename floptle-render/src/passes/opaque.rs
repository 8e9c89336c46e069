//! Draws the solid surfaces and the sky, with four samples a pixel unless a view says otherwise.

use wgpu::BindingResource::TextureView;

use super::meshes::{self, DEPTH_ONLY, SHADED};
use super::{Recorded, sky};
use crate::View;
use crate::graph::{
    Attachment, Bindings, Depth, Frame, MeshProgram, MeshStyle, Pass, Phase, Plan, Preparation,
    Program, Resource, Slot, Stage, Style,
};

const SAMPLED_COLOR: Slot = Slot("multisampled color");
pub(super) const SAMPLED_DEPTH: Slot = Slot("multisampled depth");

const RESOLVE: Style = Style::screen("resolve").with_depth(Depth::Write);

fn depth_slot(view: &View) -> Slot {
    if view.samples() > 1 { SAMPLED_DEPTH } else { Slot::DEPTH }
}

fn write_depth(plan: &mut Plan, already_created: bool) {
    let (slot, size) = (depth_slot(plan.view), plan.view.scene_size());
    if already_created {
        plan.draw_on(slot);
    } else {
        let depth = Resource::texture(Slot::DEPTH_FORMAT, size);
        plan.provide(slot, depth.with_samples(plan.view.samples()));
    }
}

fn style(view: &View) -> MeshStyle {
    // A prepass has already given each cutout a hard edge.
    let covers = view.samples() > 1 && !view.effects.depth_prepass;
    if covers { SHADED.with_cutout_entry("shade_samples") } else { SHADED }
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
        for view in preparation.views.iter().filter(|view| view.effects.depth_prepass) {
            let formats = meshes::depth_formats().with_samples(view.samples());
            self.0.prepare(preparation, Phase::Opaque, DEPTH_ONLY, formats);
        }
    }

    fn declare(&self, plan: &mut Plan) {
        if plan.view.effects.depth_prepass {
            write_depth(plan, plan.view.host_depth.is_some());
        }
    }

    fn record(&mut self, frame: &mut Frame) -> Recorded {
        let solid = frame.draw_list(Phase::Opaque, &Bindings::NONE)?;
        let mut pass = frame.begin(None, Some(depth_slot(frame.view)))?;
        self.0.draw(frame, &mut pass, &solid, DEPTH_ONLY);
        Ok(())
    }
}

pub(super) struct Opaque {
    meshes: MeshProgram,
    sky: Program,
    depth: Program,
}

impl Opaque {
    pub(super) fn new() -> Self {
        const SAMPLES: &[wgpu::BindingType] = &[wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: true,
        }];
        let depth = program!("resolve_depth").with_trusted_bindings(SAMPLES);
        Self { meshes: meshes::program(), sky: sky::program(), depth }
    }
}

impl Pass for Opaque {
    fn name(&self) -> &str {
        "opaque"
    }

    fn stage(&self) -> Stage {
        Stage::Opaque
    }

    fn prepare(&mut self, preparation: &Preparation) {
        for view in preparation.views {
            let formats = meshes::formats().with_samples(view.samples());
            self.meshes.prepare(preparation, Phase::Opaque, style(view), formats);
            if view.samples() > 1 && preparation.gpu.compiles_in_background() {
                self.depth.prepare(preparation.gpu, RESOLVE, meshes::depth_formats());
            }
        }
    }

    fn declare(&self, plan: &mut Plan) {
        let (view, size) = (plan.view, plan.view.scene_size());
        plan.read_shadows();
        plan.create(Slot::COLOR, Slot::COLOR_FORMAT, size);
        if view.samples() > 1 {
            let color = Resource::texture(Slot::COLOR_FORMAT, size);
            plan.provide(SAMPLED_COLOR, color.with_samples(view.samples()));
            if plan.is_used_later(Slot::DEPTH) {
                plan.create(Slot::DEPTH, Slot::DEPTH_FORMAT, size);
            }
        }
        write_depth(plan, view.host_depth.is_some() || view.effects.depth_prepass);
    }

    fn record(&mut self, frame: &mut Frame) -> Recorded {
        let solid = frame.draw_list(Phase::Opaque, &Bindings::NONE)?;
        let mut depth = Attachment::new(depth_slot(frame.view));
        let color = match frame.output(SAMPLED_COLOR) {
            Some(_) => Attachment::new(SAMPLED_COLOR).resolved_to(Slot::COLOR).discarded(),
            None => Attachment::new(Slot::COLOR),
        };
        if frame.output(Slot::DEPTH).is_none() {
            depth = depth.discarded();
        }
        let color = color.cleared_to(sky::clear_color(frame));
        let mut pass = frame.begin_with(&[color], Some(depth))?;
        self.meshes.draw(frame, &mut pass, &solid, style(frame.view));
        sky::show(frame, &mut pass, &mut self.sky).unwrap_or_else(|error| frame.report(error));
        drop(pass);

        if let Some((samples, _)) = frame.output(SAMPLED_DEPTH).zip(frame.output(Slot::DEPTH)) {
            let bindings = Bindings { own: &[TextureView(samples)], ..Bindings::NONE };
            let outcome = self.depth.fill(frame, Slot::DEPTH, RESOLVE, &bindings);
            outcome.unwrap_or_else(|error| frame.report(error));
        }
        Ok(())
    }
}
