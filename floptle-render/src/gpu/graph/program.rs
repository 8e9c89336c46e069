//! A pass's WGSL, and the pipelines made from it.

use wgpu::{BlendState, PrimitiveTopology, TextureFormat};

use super::{Bindings, Frame, Gpu, Slot};
use crate::DrawError;
use crate::gpu::shaders::{self, BuiltIn};

/// A fault in a pass's WGSL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name}:{line}:{column}: {message}")]
#[non_exhaustive]
pub struct ShaderError {
    /// The name given to [`Program::new`].
    pub name: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
    /// What is wrong.
    pub message: String,
}

/// What a draw does with [`Slot::DEPTH`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Nothing.
    Ignore,
    /// It is hidden by nearer surfaces. The pass must read the slot.
    Test,
    /// It is hidden by nearer surfaces, and hides further ones. The pass must draw on the slot.
    Write,
}

impl Depth {
    pub(crate) fn state(self) -> Option<wgpu::DepthStencilState> {
        (self != Self::Ignore).then(|| wgpu::DepthStencilState {
            format: Slot::DEPTH_FORMAT,
            depth_write_enabled: Some(self == Self::Write),
            depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        })
    }
}

/// The entry points and fixed state of a draw. It has no vertex buffers: vertices come from
/// their index, and from [`Bindings::items`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    /// The vertex entry point.
    pub vertex: &'static str,
    /// The fragment entry point.
    pub fragment: &'static str,
    /// What the vertices make.
    pub topology: PrimitiveTopology,
    /// How the result is mixed with what is there, or `None` to replace it.
    pub blend: Option<BlendState>,
    /// What it does with depth.
    pub depth: Depth,
}

impl Style {
    /// Runs `fragment` for every pixel, on one triangle at the far plane.
    pub const fn screen(fragment: &'static str) -> Self {
        let topology = PrimitiveTopology::TriangleList;
        Self { vertex: "whole_screen", fragment, topology, blend: None, depth: Depth::Ignore }
    }

    /// The same, laid over what is there by its premultiplied alpha.
    #[must_use]
    pub const fn blended(self) -> Self {
        Self { blend: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..self }
    }

    /// The same with another use of depth.
    #[must_use]
    pub const fn with_depth(self, depth: Depth) -> Self {
        Self { depth, ..self }
    }

    pub(crate) fn pipeline(
        &self,
        device: &wgpu::Device,
        label: &str,
        module: &wgpu::ShaderModule,
        layout: Option<&wgpu::PipelineLayout>,
        format: Option<TextureFormat>,
        depth_stencil: Option<wgpu::DepthStencilState>,
    ) -> wgpu::RenderPipeline {
        let (blend, write_mask) = (self.blend, wgpu::ColorWrites::ALL);
        let target = [format.map(|format| wgpu::ColorTargetState { format, blend, write_mask })];
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(label),
            layout,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(self.vertex),
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: wgpu::PrimitiveState { topology: self.topology, ..Default::default() },
            depth_stencil,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(self.fragment),
                compilation_options: Default::default(),
                targets: if format.is_some() { &target } else { &[] },
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

enum Code {
    /// Compiled on first use, as most games leave most effects off.
    BuiltIn(&'static BuiltIn),
    Compiled(wgpu::ShaderModule),
}

/// A WGSL module that can use the renderer's view, lighting and screen functions, and the
/// pipelines made from it so far.
pub struct Program {
    name: String,
    code: Code,
    pipelines: Vec<(Style, Option<TextureFormat>, wgpu::RenderPipeline)>,
}

impl Program {
    /// Compiles `wgsl` together with [`Program::prelude`].
    ///
    /// # Errors
    /// With the `check` feature, if a browser would refuse the module. Without it, faults go to
    /// the device's error handler.
    pub fn new(gpu: &Gpu, name: &str, wgsl: &str) -> Result<Self, ShaderError> {
        // The prelude goes last, so that line numbers are the author's own.
        let source = [wgsl.trim_start_matches('\u{feff}'), &Self::prelude()].join("\n");
        let code = Code::Compiled(shaders::compile(&gpu.device, name, source));
        Ok(Self { name: name.into(), code, pipelines: Vec::new() })
    }

    /// The WGSL that every program can use.
    pub fn prelude() -> String {
        shaders::PRELUDE.join("\n")
    }

    pub(crate) fn built_in(shader: &'static BuiltIn) -> Self {
        Self { name: shader.name.into(), code: Code::BuiltIn(shader), pipelines: Vec::new() }
    }

    /// The pipeline for a style and a colour format, which is made the first time it is asked for.
    pub fn pipeline(
        &mut self,
        gpu: &Gpu,
        style: Style,
        format: Option<TextureFormat>,
    ) -> &wgpu::RenderPipeline {
        let known = self.pipelines.iter().position(|made| (made.0, made.1) == (style, format));
        let index = known.unwrap_or_else(|| {
            let module = match &self.code {
                Code::BuiltIn(shader) => shader.compile(&gpu.device),
                Code::Compiled(module) => module.clone(),
            };
            let layout = Some(&gpu.layouts.pass_pipeline);
            let pipeline = style.pipeline(
                &gpu.device,
                &self.name,
                &module,
                layout,
                format,
                style.depth.state(),
            );
            self.code = Code::Compiled(module);
            self.pipelines.push((style, format, pipeline));
            self.pipelines.len() - 1
        });
        &self.pipelines[index].2
    }

    /// Begins a render pass on `output` with the pipeline and bindings set, ready to draw.
    ///
    /// # Errors
    /// As [`Frame::begin`] and [`Frame::bind`].
    pub fn begin(
        &mut self,
        frame: &mut Frame,
        output: Slot,
        style: Style,
        bindings: &Bindings,
    ) -> Result<wgpu::RenderPass<'static>, DrawError> {
        let group = frame.bind(bindings)?;
        let color = Some(output).filter(|&output| output != Slot::DEPTH);
        let mut pass = frame.begin(color, (style.depth != Depth::Ignore).then_some(Slot::DEPTH))?;
        pass.set_pipeline(self.pipeline(
            frame.gpu,
            style,
            color.and_then(|slot| frame.format(slot)),
        ));
        pass.set_bind_group(1, &group, &[]);
        frame.stats.draw_calls += 1;
        Ok(pass)
    }

    /// Runs a [`Style::screen`] over the whole of `output`.
    ///
    /// # Errors
    /// As [`Program::begin`].
    pub fn fill(
        &mut self,
        frame: &mut Frame,
        output: Slot,
        style: Style,
        bindings: &Bindings,
    ) -> Result<(), DrawError> {
        self.begin(frame, output, style, bindings)?.draw(0..3, 0..1);
        Ok(())
    }
}
