//! Shares depth with a host that draws things of its own.

use wgpu::CompareFunction;

use super::{Recorded, shader_pass};
use crate::gpu::shaders;
use crate::graph::{Bindings, Depth, Frame, Pass, Plan, Program, Slot, Stage, Style};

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
    shader_pass("import depth", Stage::Opaque, &shaders::HOST_DEPTH, declare, import)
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
#[derive(Default)]
pub(super) struct Export {
    pipelines: Vec<(wgpu::DepthStencilState, wgpu::RenderPipeline)>,
}

impl Pass for Export {
    fn name(&self) -> &str {
        "export depth"
    }

    fn stage(&self) -> Stage {
        Stage::Opaque
    }

    fn declare(&self, plan: &mut Plan) {
        if plan.view.host_depth.is_some() {
            plan.read(Slot::DEPTH);
            // The host's depth is part of its target, as far as the graph is concerned.
            plan.draw_on(Slot::TARGET);
        }
    }

    fn record(&mut self, frame: &mut Frame) -> Recorded {
        let Some(host) = frame.view.host_depth else { return Ok(()) };
        let nearer = if host.reversed { CompareFunction::Greater } else { CompareFunction::Less };
        let state = wgpu::DepthStencilState {
            format: host.texture.format(),
            depth_write_enabled: Some(true),
            depth_compare: Some(nearer),
            stencil: Default::default(),
            bias: Default::default(),
        };
        let index = self.pipelines.iter().position(|(own, _)| *own == state).unwrap_or_else(|| {
            let (device, layout) = (&frame.gpu.device, Some(&frame.gpu.layouts.pass_pipeline));
            let (module, depth) = (shaders::HOST_DEPTH.compile(device), Some(state.clone()));
            let pipeline = Style::screen("give_depth").pipeline(
                device,
                "export depth",
                &module,
                layout,
                None,
                depth,
            );
            self.pipelines.push((state, pipeline));
            self.pipelines.len() - 1
        });

        let params = params(frame, host.reversed);
        let group = frame
            .bind(&Bindings { depth: frame.input(Slot::DEPTH), ..Bindings::params(&params) })?;
        let mut pass = frame.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(frame.name),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &host.texture.create_view(&Default::default()),
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Load,
                    store: wgpu::StoreOp::Store,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        frame.view.area().confine(&mut pass);
        pass.set_pipeline(&self.pipelines[index].1);
        pass.set_bind_group(0, frame.view_group, &[]);
        pass.set_bind_group(1, &group, &[]);
        pass.draw(0..3, 0..1);
        Ok(())
    }
}
