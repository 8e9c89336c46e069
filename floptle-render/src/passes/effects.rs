//! Runs a game's own shaders over the picture, one after another.

use std::sync::Arc;

use glam::Vec4;

use super::Recorded;
use crate::graph::{Bindings, Frame, Pass, Plan, Program, Slot, Style};
use crate::{CustomEffect, Shader, ShaderError, ShaderKind, Shading};

/// How many [`CustomEffect`]s stay compiled, for views that differ and games that switch among a few.
const KEPT: usize = 8;

/// What the chain takes turns with.
const SPARE: Slot = Slot("between effects");

pub(super) struct Chain {
    program: Program,
    /// The most recently used is last.
    custom: Vec<(Arc<str>, Result<Shader, ShaderError>)>,
}

impl Chain {
    pub(super) fn new() -> Self {
        Self { program: program!("effect"), custom: Vec::new() }
    }

    fn shading_of(&mut self, effect: &CustomEffect) -> Result<Shading, ShaderError> {
        let entry = match self.custom.iter().position(|(wgsl, _)| *wgsl == effect.wgsl) {
            Some(index) => self.custom.remove(index),
            None => (effect.wgsl.clone(), Shader::new(&effect.name, &effect.wgsl)),
        };
        self.custom.drain(..self.custom.len().saturating_sub(KEPT - 1));
        let mut shading = Shading::new(&self.custom.push_mut(entry).1.clone()?);
        // One that declares its own `Params` has no use for these.
        drop(shading.set("params", effect.params.map(Vec4::from)));
        Ok(shading)
    }

    fn run(
        &mut self,
        frame: &mut Frame,
        shading: &Shading,
        source: Option<&wgpu::TextureView>,
        output: Slot,
    ) -> Recorded {
        shading.shader().require(ShaderKind::Effect)?;
        let bindings = Bindings {
            source,
            depth: frame.input(Slot::DEPTH),
            shading: Some(shading),
            ..Bindings::NONE
        };
        self.program.fill(frame, output, Style::screen("run_effect"), &bindings)
    }
}

impl Pass for Chain {
    fn name(&self) -> &str {
        "custom effect"
    }

    fn declare(&self, plan: &mut Plan) {
        let count = plan.view.effects.chain.len() + usize::from(plan.view.effects.custom.is_some());
        if count > 0 {
            plan.read_shadows();
            plan.read(Slot::DEPTH);
            plan.filter(Slot::IMAGE);
        }
        if count > 1 {
            plan.create(SPARE, Slot::IMAGE_FORMAT, plan.view.scene_size());
        }
    }

    fn record(&mut self, frame: &mut Frame) -> Recorded {
        let effects = frame.view.effects;
        let custom = effects.custom.as_ref().map(|effect| self.shading_of(effect));
        let steps = custom.iter().map(Result::as_ref).chain(effects.chain.iter().map(Ok));
        let (mut source, mut left) = (frame.input(Slot::IMAGE), steps.clone().count());
        for step in steps {
            left -= 1;
            let output = if left % 2 == 0 { Slot::IMAGE } else { SPARE };
            let ran = step
                .map_err(|error| error.clone().into())
                .and_then(|it| self.run(frame, it, source, output));
            if let (Err(error), Some(from), Some(to)) = (ran, source, frame.output(output)) {
                frame.report(error);
                frame.copy(from, to);
            }
            source = frame.output(output);
        }
        Ok(())
    }
}
