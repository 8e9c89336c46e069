//! The passes that draw the scene's objects.

use std::convert::identity;

use glam::Mat4;

use crate::DrawError;
use crate::gpu::cascades::CASCADES;
use crate::gpu::lists::Command;
use crate::gpu::variants::Variant;
use crate::graph::{Bindings, Frame, Pass, Plan, Slot, Stage};

/// Draws commands through a matrix, which is the camera's or a cascade's.
fn paint_through(
    frame: &mut Frame,
    pass: &mut wgpu::RenderPass,
    clip_from_world: &Mat4,
    commands: &[Command],
    adapt: fn(Variant) -> Variant,
) -> Result<(), DrawError> {
    pass.set_bind_group(1, &frame.bind(&Bindings::params(clip_from_world))?, &[]);
    frame.painter().paint(pass, commands, adapt);
    Ok(())
}

/// Draws commands as the camera sees them, against the scene's depth.
pub(super) fn paint(
    frame: &mut Frame,
    color: Option<Slot>,
    commands: &[Command],
    adapt: fn(Variant) -> Variant,
) -> Result<(), DrawError> {
    let mut pass = frame.begin(color, Some(Slot::DEPTH))?;
    paint_through(frame, &mut pass, &frame.drawing.lens.clip_from_world, commands, adapt)
}

fn write_depth(plan: &mut Plan, already_created: bool) {
    if already_created {
        plan.draw_on(Slot::DEPTH);
    } else {
        plan.create(Slot::DEPTH, Slot::DEPTH_FORMAT, plan.view.scene_size());
    }
}

/// The depth of the casters, as the sun sees them.
pub(super) struct ShadowMaps;

impl Pass for ShadowMaps {
    fn name(&self) -> &str {
        "shadows"
    }

    fn declare(&self, plan: &mut Plan) {
        if let Some(cascades) = plan.drawing.cascades {
            let side = cascades.resolution;
            plan.create(Slot::SHADOWS, Slot::DEPTH_FORMAT, [side * CASCADES as u32, side]);
        }
    }

    fn record(&mut self, frame: &mut Frame) -> Result<(), DrawError> {
        let Some(cascades) = frame.drawing.cascades else { return Ok(()) };
        let mut pass = frame.begin(None, Some(Slot::SHADOWS))?;
        for (at, (cascade, casters)) in
            cascades.each.iter().zip(&frame.drawing.lists.shadows).enumerate()
        {
            cascades.area(at).confine(&mut pass);
            paint_through(frame, &mut pass, &cascade.clip_from_world, casters, identity)?;
        }
        Ok(())
    }
}

/// The depth of the solid surfaces, ahead of their colour.
pub(super) struct Prepass;

impl Pass for Prepass {
    fn name(&self) -> &str {
        "prepass"
    }

    fn stage(&self) -> Stage {
        Stage::Opaque
    }

    fn declare(&self, plan: &mut Plan) {
        if plan.view.effects.depth_prepass {
            write_depth(plan, plan.view.host_depth.is_some());
        }
    }

    fn record(&mut self, frame: &mut Frame) -> Result<(), DrawError> {
        paint(frame, None, &frame.drawing.lists.opaque, Variant::depth_only)
    }
}

/// The solid surfaces.
pub(super) struct Opaque;

impl Pass for Opaque {
    fn name(&self) -> &str {
        "opaque"
    }

    fn stage(&self) -> Stage {
        Stage::Opaque
    }

    fn declare(&self, plan: &mut Plan) {
        plan.read_shadows();
        plan.create(Slot::COLOR, Slot::COLOR_FORMAT, plan.view.scene_size());
        write_depth(plan, plan.view.host_depth.is_some() || plan.view.effects.depth_prepass);
    }

    fn record(&mut self, frame: &mut Frame) -> Result<(), DrawError> {
        paint(frame, Some(Slot::COLOR), &frame.drawing.lists.opaque, identity)
    }
}

/// The translucent surfaces, from far to near.
pub(super) struct Blended;

impl Pass for Blended {
    fn name(&self) -> &str {
        "blended"
    }

    fn stage(&self) -> Stage {
        Stage::Blended
    }

    fn declare(&self, plan: &mut Plan) {
        if !plan.drawing.lists.blended.is_empty() {
            plan.read_shadows();
            plan.read(Slot::DEPTH);
            plan.draw_on(Slot::COLOR);
        }
    }

    fn record(&mut self, frame: &mut Frame) -> Result<(), DrawError> {
        paint(frame, Some(Slot::COLOR), &frame.drawing.lists.blended, identity)
    }
}
