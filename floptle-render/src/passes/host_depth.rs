//! Shares depth with a host that draws things of its own.

use wgpu::CompareFunction;

use super::{Recorded, shader_pass};
use crate::graph::{Bindings, Depth, Frame, Pass, Plan, Program, Resource, Slot, Stage, Style};

const HOST: Slot = Slot("host depth");

fn params(frame: &Frame, reversed: bool) -> [f32; 5] {
    let area = frame.view.area();
    [area.x, area.y, area.width, area.height, reversed.into()].map(|number| number as f32)
}

/// Starts the scene's depth from the host's.
pub(super) fn import_pass() -> Box<dyn Pass> {
    let declare = |plan: &mut Plan| {
        if plan.view.host_depth.is_some() {
            plan.create(Slot::DEPTH, Slot::DEPTH_FORMAT, plan.view.scene_size());
        }
    };
    shader_pass("import depth", Stage::Opaque, program!("host_depth"), declare, import)
}

fn import(frame: &mut Frame, program: &mut Program, (): &mut ()) -> Recorded {
    let Some(host) = frame.view.host_depth else { return Ok(()) };
    let aspect = wgpu::TextureAspect::DepthOnly;
    let depth =
        host.texture.create_view(&wgpu::TextureViewDescriptor { aspect, ..Default::default() });
    let params = params(frame, host.reversed);
    let bindings = Bindings { depth: Some(&depth), ..Bindings::params(&params) };
    program.fill(
        frame,
        Slot::DEPTH,
        Style::screen("take_depth").with_depth(Depth::Write),
        &bindings,
    )
}

/// Gives the host the scene's depth, for whatever it draws next.
pub(super) fn export_pass() -> Box<dyn Pass> {
    let declare = |plan: &mut Plan| {
        if let Some(host) = plan.view.host_depth {
            plan.read(Slot::DEPTH);
            plan.provide(
                HOST,
                Resource::imported_texture(&host.texture.create_view(&Default::default())),
            );
        }
    };
    shader_pass("export depth", Stage::Opaque, program!("host_depth"), declare, export)
}

fn export(frame: &mut Frame, program: &mut Program, (): &mut ()) -> Recorded {
    let Some(host) = frame.view.host_depth else { return Ok(()) };
    let nearer = if host.reversed { CompareFunction::Greater } else { CompareFunction::Less };
    let mut pass = program.start(
        frame,
        HOST,
        Style::screen("give_depth").with_depth(Depth::WriteIf(nearer)),
    )?;
    frame.view.area().confine(&mut pass);
    let params = params(frame, host.reversed);
    frame.draw(
        &mut pass,
        &Bindings { depth: frame.input(Slot::DEPTH), ..Bindings::params(&params) },
        3,
        1,
    )
}
